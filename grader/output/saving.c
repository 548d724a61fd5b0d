#include "grader/output/saving.h"

#include "grader/text/paths.h"
#include "harness/findings/error.h"

bool output_save(const char *path, const GString *content, GError **error) {
    g_autoptr(GError) cause = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_usage(error, "cannot write %s: it is a folder or a device", path);
    if (path_write(path, content->str, content->len, &cause))
        return true;
    g_set_error_literal(error, CUDAGRADE_ERROR,
                        cause->code == G_FILE_ERROR_NOSPC ? ERROR_MACHINE : ERROR_USAGE, cause->message);
    return false;
}

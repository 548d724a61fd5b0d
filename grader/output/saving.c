#include "grader/output/saving.h"

#include <errno.h>
#include <string.h>

#include "harness/findings/error.h"

bool output_save(const char *path, const GString *content, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path), *old = NULL;
    g_autoptr(GError) cause = NULL;
    gsize old_size;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_usage(error, "cannot write %s: it is a folder or a device", path);
    /* Most pages of a regraded class are unchanged, and replacing a file waits for the disk. */
    if (g_file_get_contents(path, &old, &old_size, NULL) && old_size == content->len &&
        memcmp(old, content->str, old_size) == 0)
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        cause = g_error_new(G_FILE_ERROR, g_file_error_from_errno(errno), "cannot make the folder %s: %s",
                            folder, g_strerror(errno));
    else if (g_file_set_contents(path, content->str, (gssize)content->len, &cause))
        return true;
    g_set_error_literal(error, CUDAGRADE_ERROR,
                        cause->code == G_FILE_ERROR_NOSPC ? ERROR_MACHINE : ERROR_USAGE, cause->message);
    return false;
}

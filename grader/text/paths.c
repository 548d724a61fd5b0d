#include "grader/text/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool path_write(const char *path, const void *bytes, size_t size, GError **error) {
    g_autofree char *present = NULL, *folder = g_path_get_dirname(path);
    gsize present_size;
    if (g_file_get_contents(path, &present, &present_size, NULL) && present_size == size &&
        (size == 0 || memcmp(present, bytes, size) == 0))
        return true;
    if (g_mkdir_with_parents(folder, 0777) == 0)
        return g_file_set_contents(path, bytes, (gssize)size, error);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot make the folder %s: %s", folder,
                g_strerror(errno));
    return false;
}

bool path_lies_within(const char *path, const char *folder) {
    g_autofree char *real = realpath(path, NULL), *real_folder = realpath(folder, NULL);
    g_autofree char *prefix = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
    return real && prefix && g_str_has_prefix(real, prefix);
}

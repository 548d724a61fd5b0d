#include "grader/text/text_file.h"

#include <sys/stat.h>

#include "harness/build/decoding.h"
#include "harness/findings/error.h"

char *text_file_read(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > TEXT_FILE_MAX_MB << 20) {
        error_usage(error, "%s is larger than the limit of %d MiB", path, TEXT_FILE_MAX_MB);
        return NULL;
    }
    char *contents;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &contents, &size, &cause)) {
        error_usage(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GBytes) saved = g_bytes_new_take(contents, size), decoded = decode_text(saved);
    const char *text = g_bytes_get_data(decoded, &size);
    if (g_utf8_validate_len(text, size, NULL))
        return g_strndup(size ? text : "", size);
    error_usage(error,
                "%s is a binary file, or text in an encoding that cannot be read; save it as UTF-8 text",
                path);
    return NULL;
}

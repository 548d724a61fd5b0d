/* A file that staff write, such as a roster, a late policy or a course file, however it was saved. */
#pragma once

#include <glib.h>

enum { TEXT_FILE_MAX_MB = 16 };

/* Its text in valid UTF-8. The caller frees it. On failure, returns
 * NULL with an ERROR_USAGE that names the file. */
char *text_file_read(const char *path, GError **error);

/* Writing a file, and telling where a path leads. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Replaces the file in one step, making any folders on the way. One that has these bytes already is left
 * alone, since replacing a file waits for the disk. Fails with a G_FILE_ERROR. */
bool path_write(const char *path, const void *bytes, size_t size, GError **error);

/* Whether the path exists and, with every link followed, leads into the folder. */
bool path_lies_within(const char *path, const char *folder);

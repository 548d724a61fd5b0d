/* An Excel workbook as text. Debian 12 and Ubuntu 22.04 have no C library that reads one, so openpyxl does,
 * in a process whose time and memory are limited. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool workbook_is_named_like_one(const char *path);

/* Each visible sheet as its name, a newline, and its rows with commas, in valid UTF-8; the last entry is
 * empty. The caller frees the list. On failure, returns NULL with an ERROR_USAGE that names the file. */
GStrv workbook_read(const char *path, GError **error);

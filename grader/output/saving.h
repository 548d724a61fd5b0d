/* Puts what we have written on the disk. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Replaces the file in one step, making any folders on the way. */
bool output_save(const char *path, const GString *content, GError **error);

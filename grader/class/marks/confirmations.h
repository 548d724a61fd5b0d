/* confirmed.txt: the keys of the doubts that the instructor has looked at, one on each line. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A set of keys, which is empty without the file. The caller unrefs it. */
GHashTable *confirmations_read(const char *folder);

/* Replaces the file in one step. */
bool confirmations_add(const char *folder, const GPtrArray *keys, GError **error);

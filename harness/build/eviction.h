/* Keeps a folder of cached entries within its limits. An entry's time of change is that of its last use. */
#pragma once

#include <glib.h>

/* Removes the files whose names match the pattern, those that were used longest ago first, until the rest
 * fit. */
void eviction_run(const char *folder, const char *pattern, guint most_entries, gint64 most_bytes);

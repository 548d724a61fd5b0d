/* overrides.csv: scores that the instructor sets or adjusts by hand, each with a reason. */
#pragma once

#include "grader/class/marks/entries.h"

/* From the folder's file, if it has one. On failure, gives an ERROR_USAGE that names the line. */
bool overrides_read(const char *folder, StaffEntries *entries, GError **error);

/* Writes a file with only the header, unless there is one. */
bool overrides_start_file(const char *folder, GError **error);

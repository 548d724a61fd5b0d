/* The sheets in marks/, with the marks and comments for criteria that a person marks. All of them are read,
 * so that several people can each fill in a copy. */
#pragma once

#include "grader/class/marks/entries.h"

#define MARK_TITLE_FORMAT "%s (out of %d)"
#define VERSION_TITLE "note: version of the work"
#define COMMENT_TITLE_FORMAT "%s comment"

/* On failure, gives an ERROR_USAGE that names the sheet and the line. */
bool mark_sheets_read(const char *folder, StaffEntries *entries, GError **error);

/* A run without --update makes the folder hold that download alone. If that drops stored results, the last
 * scores.json is first set aside under replaced/, and `replaced` in the new one says where. The same download
 * with --update then starts from what was set aside, so forgetting the flag loses nothing. */
#pragma once

#include <stdbool.h>

#include "grader/class/folder/folder.h"

/* Adds `replaced` and a notice to the plan if it drops results, or if an earlier run of the same download
 * did. Returns what to tell the instructor at once, or NULL. */
char *replaced_note(const ResultsIndex *stored, const char *folder, const char *download, cJSON *plan);

/* Sets the stored scores aside, if the plan says so and they are not there yet. */
bool replaced_save(const ResultsIndex *stored, const char *folder, const cJSON *plan, GError **error);

/* The scores that a run of this download without --update has set aside, or NULL. */
ResultsIndex *replaced_open(const ResultsIndex *stored, const char *folder, const char *download);

/* While any scores are set aside, the copies in sources/ that they name must stay. */
bool replaced_exists(const char *folder);

/* Each adds a sentence for any scores that were set aside and have work that is now absent: the first to the
 * plan's notices, and the second, for a finished folder, to a list of texts. */
void replaced_remind(const char *folder, cJSON *plan);
void replaced_add_reminders(const char *folder, GPtrArray *notices);

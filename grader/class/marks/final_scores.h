/* From the automatic score to the final one: the marks of people, the late penalty and the override. */
#pragma once

#include "grader/class/marks/entries.h"

/* The members of a result that final_scores_settle() sets, besides the penalty in `late`. */
#define FINAL_SCORE_MEMBERS "manual", "override", "final_score", "final_max_score", "written_for", "doubts"

/* Reads the folder's overrides and marks, and settles each result of a plan or of a scores.json. `earlier` is
 * the scores.json that staff had before them: `scores` itself, or the one that it is to replace, or NULL. On
 * failure, gives an ERROR_USAGE that names the sheet and the line. */
bool final_scores_settle(const char *folder, cJSON *scores, const cJSON *earlier, GError **error);

/* The points before any late penalty and adjustment. */
double final_score_earned(const Result *result);

/* What lateness takes from those: a percentage of the maximum, to two decimals, and no more than there is. */
double final_score_penalty(double percent, int maximum, double earned);

/* Sets a parsed result's penalty and final score from its other members. */
void final_score_compute(Result *result);

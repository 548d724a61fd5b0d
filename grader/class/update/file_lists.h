/* Joins the stored lists of files that were not graded, and of work by strangers, to those of the download.
 */
#pragma once

#include "grader/class/update/enrolment.h"

/* Replaces the plan's `ignored` and `unmatched`. */
void file_lists_join(const GArray *class, const cJSON *stored, cJSON *plan);

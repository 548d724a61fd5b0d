/* Keeps the roster's rows of the students whom a newer roster leaves out. */
#pragma once

#include "grader/class/update/enrolment.h"

/* Appends their rows in the stored scores to the plan's roster, if the two are of one kind, and sets their
 * `roster_row`. */
void roster_rows_keep(const GArray *class, const cJSON *stored, cJSON *plan);

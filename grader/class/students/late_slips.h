/* Looks for slips of the pen in a late policy that is valid: a wrong year, a fraction for a percentage, or an
 * extension for part of a group. Each may also be meant, so it becomes a notice and stops nothing. */
#pragma once

#include "grader/class/batch/plan.h"

typedef struct {
    const char *deadline;
    GTimeZone *zone;        /* may be NULL */
    GHashTable *extensions; /* student -> moment */
    double percent_per_day;
} LateTerms;

/* The policy must have been applied to the plan. */
void late_slips_note(const LateTerms *terms, cJSON *plan);

/* Decides which of a student's attempts counts, and what the instructor should hear of the others.
 *
 * An attempt that has no score is never taken for a zero. It could be worth anything up to the maximum less
 * its penalty, so where the best counts, it holds the result back until another is known to be worth as much.
 */
#pragma once

#include "grader/class/batch/plan.h"
#include "grader/judge/outcome.h"

typedef struct {
    OutcomeStatus status;
    int score;
} AttemptScore;

typedef struct {
    unsigned counted; /* an index into the result's attempts */
    char *note;       /* may be NULL; the caller frees it */
} AttemptComparison;

/* `scores` has one for each of the first class_plan_count_compared() attempts. */
AttemptComparison comparison_of(const ClassPlan *plan, const PlannedResult *result,
                                const AttemptScore *scores);

/* What an attempt's lateness takes from its automatic score. Marks by people are not compared. */
double comparison_penalty(const PlannedResult *result, unsigned index, int score);

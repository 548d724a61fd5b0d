#include "grader/judge/rubric.h"

#include "harness/findings/error.h"

static bool has_finding_under(const Findings *findings, CriterionId criterion) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (criterion_of(findings_at(findings, i)->id) == criterion)
            return true;
    return false;
}

static Mark unless(bool tested, const char *reason) {
    return tested ? (Mark){.status = MARK_PASSED} : (Mark){.status = MARK_SKIPPED, .reason = reason};
}

/* The mark when no finding stands under the criterion. */
static Mark mark_without_finding(CriterionId criterion, const Evidence *evidence) {
    if (!evidence->built)
        return criterion == CRITERION_BUILDS ? (Mark){.status = MARK_FAILED}
                                             : unless(false, "the program does not build");
    switch (criterion) {
    case CRITERION_RESULT:
        return evidence->result_correct
                   ? (Mark){.status = MARK_PASSED}
                   : (Mark){.status = MARK_FAILED, .reason = "lost through another mistake"};
    case CRITERION_MEMORY_SAFETY:
        return unless(evidence->memory_tested, "no kernel used GPU memory in a run that finished");
    case CRITERION_ERROR_HANDLING:
        return unless(evidence->error_handling.tested,
                      "the program does not get as far as a finished launch");
    case CRITERION_EFFICIENCY:
        return unless(evidence->result_correct, "only a right result is measured");
    case CRITERION_CLEANUP:
        return unless(evidence->cleanup_tested, "the program does not run from a launch to its normal end");
    default:
        return (Mark){.status = MARK_PASSED};
    }
}

/* Points are never lost without a finding that says why. */
static void withdraw_if_unexplained(const Exercise *exercise, Outcome *outcome) {
    for (int criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const Mark *mark = &outcome->marks[criterion];
        if (outcome->status != OUTCOME_GRADED || findings_count(outcome->findings) > 0 ||
            mark->points == exercise->points[criterion])
            continue;
        g_autoptr(GError) error =
            g_error_new(CUDAGRADE_ERROR, ERROR_UNMODELLED, "no mistake was found, but %s could not be tested",
                        criterion_ids[criterion]);
        outcome_undecided(outcome, error);
    }
}

void rubric_mark(const Exercise *exercise, const Evidence *evidence, Outcome *outcome) {
    for (int criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        Mark *mark = &outcome->marks[criterion];
        *mark = evidence->built && has_finding_under(outcome->findings, criterion)
                    ? (Mark){.status = MARK_FAILED}
                    : mark_without_finding(criterion, evidence);
        mark->points = mark->status == MARK_PASSED ? exercise->points[criterion] : 0;
    }
    const ErrorHandling *errors = &evidence->error_handling;
    /* Rounded down, so that any finding costs at least a point. */
    if (errors->tested && errors->halves_possible > 0)
        outcome->marks[CRITERION_ERROR_HANDLING].points =
            (int)((unsigned)exercise->points[CRITERION_ERROR_HANDLING] * errors->halves_earned /
                  errors->halves_possible);
    withdraw_if_unexplained(exercise, outcome);
}

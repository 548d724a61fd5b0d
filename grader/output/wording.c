#include "grader/output/wording.h"

#include <string.h>

#include "harness/findings/findings.h"

char *wording_of_location(ResultLocation at) {
    return g_strdup_printf("line %d%s%s", at.line, *at.file ? " of " : "", at.file);
}

char *wording_of_case(const ResultCase *test) {
    return g_strconcat(test->id, test->is_hidden ? " (hidden)" : "", NULL);
}

char *wording_of_case_points(const ResultCase *test) {
    if (test->is_undecided)
        return g_strdup_printf("? / %d", test->mark.max_points);
    return g_strdup_printf("%d / %d", test->mark.points, test->mark.max_points);
}

char *wording_of_speed(const ResultCase *test) {
    return test->milliseconds > 0 ? g_strdup_printf(" (%.3g ms, against the reference's %.3g)",
                                                    test->milliseconds, test->reference_milliseconds)
                                  : g_strdup("");
}

char *wording_of_tally(const Result *result) {
    unsigned passed = 0, undecided = 0;
    FOR_EACH(test, result->cases) {
        passed += test->mark.status == RESULT_PASSED;
        undecided += test->is_undecided;
    }
    if (undecided > 0)
        return g_strdup_printf("%u of %u passed, and %u undecided", passed, result->cases.count, undecided);
    return g_strdup_printf("%u of %u passed", passed, result->cases.count);
}

char *wording_of_first_case(const Result *result, const ResultFinding *finding) {
    const ResultCase *test = result_case_of(result, finding);
    g_autofree char *mention = test ? g_strdup_printf("case `%s`", test->id) : NULL;
    if (!test || strstr(finding->remark.message, mention))
        return NULL;
    return g_strconcat("first seen in the ", test->is_hidden ? "hidden " : "", mention, NULL);
}

char *wording_of_manual_points(const ResultManual *criterion) {
    return criterion->is_marked ? g_strdup_printf("%g / %d", criterion->points, criterion->max_points)
                                : g_strdup_printf("? / %d", criterion->max_points);
}

char *wording_of_uncounted_manual(const Result *result) {
    if (result->manual.count == 0 || result_counts_manual(result))
        return NULL;
    GString *text = g_string_new("The course staff mark the rest, which is not in this score: ");
    FOR_EACH(criterion, result->manual)
        g_string_append_printf(text, "%s%s (%d point%s)", criterion == result->manual.items ? "" : ", ",
                               criterion->title, criterion->max_points,
                               plural((uint64_t)criterion->max_points));
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

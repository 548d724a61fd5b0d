#include "grader/output/export/tests.h"

#include "grader/output/feedback_text.h"
#include "grader/output/wording.h"

static void test_clear(void *test) {
    g_free(((ExportTest *)test)->name);
    g_free(((ExportTest *)test)->text);
}

static void add_cases(GArray *tests, const Result *result) {
    FOR_EACH(test, result->cases) {
        g_autofree char *name = wording_of_case(test);
        g_array_append_val(tests,
                           ((ExportTest){g_strconcat("Case ", name, NULL), text_of_case(result, test),
                                         test->mark.status, test->mark.points, test->mark.max_points, true}));
    }
}

static void add_automatic(GArray *tests, const Result *result) {
    bool awaits_cases = result->cases.count > 0;
    FOR_EACH(criterion, result->criteria) {
        if (awaits_cases && g_str_equal(criterion->id, criterion_kind_id(CRITERION_RESULT))) {
            add_cases(tests, result);
            awaits_cases = false;
        } else {
            g_array_append_val(tests,
                               ((ExportTest){g_strdup(criterion->title), text_of_criterion(result, criterion),
                                             criterion->mark.status, criterion->mark.points,
                                             criterion->mark.max_points, false}));
        }
    }
    /* A criterion that is worth nothing is not listed. */
    if (awaits_cases)
        add_cases(tests, result);
}

static void add_manual(GArray *tests, const Result *result) {
    FOR_EACH(criterion, result->manual) {
        ResultMarkStatus status = !criterion->is_marked                       ? RESULT_SKIPPED
                                  : criterion->points < criterion->max_points ? RESULT_FAILED
                                                                              : RESULT_PASSED;
        g_array_append_val(tests, ((ExportTest){g_strconcat(criterion->title, " (marked by staff)", NULL),
                                                g_strdup(criterion->comment), status, criterion->points,
                                                criterion->max_points, false}));
    }
}

GArray *export_tests_of(const Result *result) {
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(ExportTest));
    g_array_set_clear_func(tests, test_clear);
    if (result->status == OUTCOME_GRADED)
        add_automatic(tests, result);
    if (result_counts_manual(result))
        add_manual(tests, result);
    return tests;
}

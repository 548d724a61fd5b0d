/* JUnit XML, for CI systems: a suite for each result, and a test for each criterion and case. */
#include "grader/output/export/formats.h"

#include "grader/output/escaping.h"
#include "grader/output/export/tests.h"

typedef enum { TEST_PASSED, TEST_FAILURE, TEST_ERROR, TEST_SKIPPED, TEST_KINDS } TestKind;

typedef struct {
    const char *name;
    GString *cases;
    int total, counts[TEST_KINDS];
} Suite;

static void add_test(Suite *suite, const char *name, TestKind kind, const char *message, const char *text) {
    const char *element = (const char *[]){NULL, "failure", "error", "skipped"}[kind];
    suite->total++;
    suite->counts[kind]++;
    markup_append(suite->cases, "    <testcase classname=\"%s\" name=\"%s\" time=\"0\">", suite->name, name);
    if (element)
        markup_append(suite->cases, "<%s message=\"%s\">%s</%s>", element, message, text, element);
    else if (*text)
        markup_append(suite->cases, "<system-out>%s</system-out>", text);
    g_string_append(suite->cases, "</testcase>\n");
}

static void add_tests(Suite *suite, const Result *result) {
    static const TestKind kinds[] = {[STANDING_MISSING] = TEST_FAILURE,
                                     [STANDING_SCORED] = TEST_SKIPPED,
                                     [STANDING_AWAITING_MARKS] = TEST_SKIPPED,
                                     [STANDING_NEEDS_REVIEW] = TEST_SKIPPED,
                                     [STANDING_ERROR] = TEST_ERROR};
    if (result->status != OUTCOME_GRADED) {
        add_test(suite, "Graded", kinds[result_standing(result)], result_status_name(result->status),
                 result->reason);
    }
    g_autoptr(GArray) tests = export_tests_of(result);
    for (guint i = 0; i < tests->len; i++) {
        const ExportTest *test = &g_array_index(tests, ExportTest, i);
        g_autofree char *message = g_strdup_printf("%g of %g points", test->points, test->max_points);
        add_test(suite, test->name,
                 test->status == RESULT_PASSED   ? TEST_PASSED
                 : test->status == RESULT_FAILED ? TEST_FAILURE
                                                 : TEST_SKIPPED,
                 message, test->text);
    }
}

static void append_suite(GString *out, const Record *record, const Result *result) {
    /* By key, because GitLab drops cases whose names repeat, and students' names may. */
    g_autofree char *name = g_strconcat(record->key, *record->key ? "." : "", result->exercise, NULL);
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {.name = name, .cases = cases};
    add_tests(&suite, result);
    markup_append(out,
                  "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" "
                  "time=\"0\">\n    <properties>\n",
                  name, suite.total, suite.counts[TEST_FAILURE], suite.counts[TEST_ERROR],
                  suite.counts[TEST_SKIPPED]);
    if (result_standing(result) == STANDING_SCORED)
        markup_append(out, "      <property name=\"score\" value=\"%g\"/>\n", result->final_score);
    markup_append(out, "      <property name=\"max_score\" value=\"%d\"/>\n    </properties>\n",
                  result->final_max_score);
    g_string_append_printf(out, "%s  </testsuite>\n", cases->str);
}

bool export_junit(Export *export, GString *out, GError **error) {
    (void)error;
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cudagrade\">\n");
    for (guint i = 0; i < export->book->records->len; i++) {
        const Record *record = export->book->records->pdata[i];
        for (guint j = 0; j < record->results->len; j++)
            append_suite(out, record, record->results->pdata[j]);
        export->students_written++;
    }
    g_string_append(out, "</testsuites>\n");
    return true;
}

/* What an autograding service reads after one student's run: Gradescope, PrairieLearn and Autolab. */
#include "grader/output/export/formats.h"

#include <math.h>

#include "grader/output/escaping.h"
#include "grader/output/export/tests.h"
#include "grader/output/feedback_text.h"

/* PrairieLearn and Autolab take about 1 MB in all, and JSON may double a text. */
enum { OVERVIEW_BYTES = 100000, DETAIL_BYTES = 300000 };

static void add_clipped(cJSON *object, const char *key, char *text, size_t most_bytes) {
    g_autofree char *clipped = text_clipped(text, most_bytes);
    json_add_text(object, key, clipped);
}

/* What a service calls the members of a test. */
typedef struct {
    const char *points, *max_points;
    const char *status; /* NULL where it has none */
} TestKeys;

static cJSON *add_test(cJSON *tests, const char *name, TestKeys keys, double points, double max_points) {
    cJSON *test = json_append_object(tests);
    json_add_text(test, "name", name);
    cJSON_AddNumberToObject(test, keys.points, points);
    cJSON_AddNumberToObject(test, keys.max_points, max_points);
    return test;
}

/* With two decimals, the errors of many small cases would add up. */
static double scale_test(const Gradebook *book, const Result *result, double points) {
    return result->cases.count == 0
               ? gradebook_scale(book, points)
               : round(1e4 * points * gradebook_maximum(book) / gradebook_own_maximum(book)) / 1e4;
}

static void add_graded_tests(cJSON *json, const Gradebook *book, const Result *result, TestKeys keys,
                             size_t most_bytes) {
    g_autoptr(GArray) tests = export_tests_of(result);
    /* The cases have half of the room, so that many of them cannot crowd out a criterion. */
    size_t share = result->cases.count > 0 ? most_bytes / 2 : most_bytes;
    for (guint i = 0; i < tests->len; i++) {
        ExportTest *test = &g_array_index(tests, ExportTest, i);
        g_autofree char *name = g_strdup_printf("%s: %s", result->exercise, test->name);
        cJSON *added = add_test(json, name, keys, scale_test(book, result, test->points),
                                scale_test(book, result, test->max_points));
        add_clipped(
            added, "output", g_steal_pointer(&test->text),
            share /
                MAX(test->is_case ? result->cases.count : result->criteria.count + result->manual.count, 1));
        /* The points alone would not show that a case worth nothing has failed. */
        if (test->is_case && keys.status)
            json_add_text(added, keys.status, test->status == RESULT_PASSED ? "passed" : "failed");
    }
}

/* An exercise that was not graded is one test. None is marked hidden: that would hide its points from the
 * student, and a hidden case's text gives nothing away. */
static void add_tests(cJSON *document, const Gradebook *book, const Record *record, TestKeys keys) {
    cJSON *tests = cJSON_AddArrayToObject(document, "tests");
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        if (result->status == OUTCOME_GRADED)
            add_graded_tests(tests, book, result, keys, DETAIL_BYTES / record->results->len);
        else
            add_test(tests, result->exercise, keys, gradebook_scale(book, result->final_score),
                     gradebook_scale(book, result->final_max_score));
    }
}

bool export_gradescope(Export *export, const Record *record, GString *out, GError **error) {
    (void)error;
    const Gradebook *book = export->book;
    cJSON *document = cJSON_CreateObject();
    /* The default is HTML, which would swallow <<<1, 10>>>. */
    json_add_text(document, "output_format", "text");
    json_add_text(document, "test_output_format", "text");
    json_add_text(document, "test_name_format", "text");
    if (record_standing(record) <= STANDING_SCORED) {
        cJSON_AddNumberToObject(document, "score", gradebook_scale(book, record_score(record)));
        add_clipped(document, "output", text_of_overview(book, record), OVERVIEW_BYTES);
        add_tests(document, book, record, (TestKeys){"score", "max_score", "status"});
    } else {
        /* No tests either, because Gradescope would add them up. */
        add_clipped(document, "output", text_of_everything(book, record), DETAIL_BYTES);
    }
    json_add_text(cJSON_AddObjectToObject(document, "extra_data"), "status",
                  standing_name(record_standing(record)));
    json_append(out, document);
    return true;
}

bool export_prairielearn(Export *export, const Record *record, GString *out, GError **error) {
    (void)error;
    const Gradebook *book = export->book;
    Standing standing = record_standing(record);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddBoolToObject(document, "gradable", standing == STANDING_SCORED);
    if (standing == STANDING_SCORED) {
        cJSON_AddNumberToObject(document, "score",
                                MIN(1, record_score(record) / gradebook_own_maximum(book)));
        add_clipped(document, "message", text_of_overview(book, record), OVERVIEW_BYTES);
        add_tests(document, book, record, (TestKeys){"points", "max_points", NULL});
    } else {
        json_add_text(document, "format_errors", text_of_standing(standing));
        add_clipped(document, "message", text_of_everything(book, record), DETAIL_BYTES);
    }
    json_append(out, document);
    return true;
}

bool export_autolab(Export *export, const Record *record, GString *out, GError **error) {
    (void)error;
    cJSON *document = cJSON_CreateObject(), *scores = cJSON_AddObjectToObject(document, "scores");
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        /* Autolab gives 0 for every problem when the scores are absent or empty, but stores a null. */
        cJSON_AddItemToObject(scores, result->exercise,
                              result_standing(result) <= STANDING_SCORED
                                  ? cJSON_CreateNumber(gradebook_scale(export->book, result->final_score))
                                  : cJSON_CreateNull());
    }
    /* It reads the line before the last too, so that one must not be the student's. */
    g_autofree char *text = text_clipped(text_of_everything(export->book, record), DETAIL_BYTES);
    g_string_append_printf(out, "%s\n\nGraded by cudagrade.\n", text);
    json_append(out, document);
    return true;
}

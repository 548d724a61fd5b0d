/* Any bytes may be the overrides, up to the first form feed, and a sheet of marks after it. They are refused
 * with a reason, or give scores within bounds that a second run leaves as they are. */
#include <string.h>

#include "grader/class/marks/final_scores.h"
#include "harness/sandbox/scratch.h"
#include "tests/fuzz/target.h"

static const char class[] =
    "{'batch': {'exercises': [{'id': 'add', 'max_score': 100, 'manual': [{'id': 'style', 'max_points': 10}]},"
    "                         {'id': 'scan', 'max_score': 100}]},"
    " 'results': [{'student': 'ada', 'identity': {'name': 'Ada Okafor'}, 'exercise': 'add', 'status': "
    "'graded',"
    "              'score': 80, 'max_score': 100, 'late': {'days': 1, 'percent': 10}},"
    "             {'student': 'ada', 'exercise': 'scan', 'status': 'needs-review', 'max_score': 100},"
    "             {'student': '007', 'exercise': 'add', 'status': 'missing', 'max_score': 100}]}";

static void write_sheet(const char *folder, const char *name, const uint8_t *data, size_t size) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    g_assert_true(g_mkdir_with_parents(parent, 0700) == 0 &&
                  g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
}

static void check_scores(const char *folder, const cJSON *scores) {
    g_autoptr(ClassResults) parsed = class_results_parse(scores);
    for (guint i = 0; i < parsed->results->len; i++) {
        const Result *result = parsed->results->pdata[i];
        g_assert_true(result->final_score >= 0 && result->final_score <= 2 * result->final_max_score);
        FOR_EACH(criterion, result->manual)
            g_assert_true(criterion->points >= 0 && criterion->points <= criterion->max_points);
    }
    g_autoptr(cJSON) again = cJSON_Duplicate(scores, true);
    g_assert_true(final_scores_settle(folder, again, again, NULL) && cJSON_Compare(again, scores, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
    size_t first = feed ? (size_t)(feed - data) : size;
    char *folder = g_dir_make_tmp(NULL, NULL);
    write_sheet(folder, "overrides.csv", data, first);
    if (feed)
        write_sheet(folder, "marks/add.csv", feed + 1, size - first - 1);
    g_autofree char *text = g_strdelimit(g_strdup(class), "'", '"');
    g_autoptr(cJSON) scores = cJSON_Parse(text);
    g_autoptr(GError) error = NULL;
    bool is_settled = final_scores_settle(folder, scores, NULL, &error);
    g_assert_true(is_settled == !error);
    if (is_settled)
        check_scores(folder, scores);
    scratch_remove(folder);
    return 0;
}

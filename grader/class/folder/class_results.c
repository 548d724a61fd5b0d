#include "grader/class/folder/class_results.h"

#include <math.h>

static void read_code_file(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(CodeFile *)item = (CodeFile){json_text_at(json, "name"), json_text_at(json, "text")};
}

int class_final_max_score(int max_score, ResultManuals manual) {
    return (int)MIN((gint64)max_score + result_manual_points(manual), INT_MAX);
}

static void read_exercise(void *item, const cJSON *json, GPtrArray *pool) {
    ClassExercise *exercise = item;
    ResultManuals manual = result_manual_parse(json, pool);
    int max_score = json_int_at(json, "max_score");
    const cJSON *starter = cJSON_GetObjectItem(json, "starter");
    *exercise = (ClassExercise){.id = json_text_at(json, "id"),
                                .title = json_text_at(json, "title"),
                                .max_score = max_score,
                                .final_max_score = class_final_max_score(max_score, manual),
                                .manual = manual,
                                .has_starter = cJSON_IsArray(starter)};
    JSON_READ_LIST(exercise->starter, starter, read_code_file, pool);
}

static void read_row(void *item, const cJSON *json, GPtrArray *pool) {
    *(TextList *)item = json_read_texts(json, pool);
}

static void read_roster(ClassRoster *roster, const cJSON *json, GPtrArray *pool) {
    roster->json = cJSON_IsObject(json) ? json : NULL;
    roster->kind = json_text_at(json, "kind");
    roster->header = json_read_texts(cJSON_GetObjectItem(json, "header"), pool);
    JSON_READ_LIST(roster->rows, cJSON_GetObjectItem(json, "rows"), read_row, pool);
}

static void read_file_entry(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ClassFile *)item =
        (ClassFile){json_text_at(json, "student"), json_text_at(json, "path"), json_text_at(json, "reason")};
}

static void read_move(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ClassMove *)item = (ClassMove){json_text_at(json, "student"), json_text_at(json, "exercise"),
                                     cJSON_GetNumberValue(cJSON_GetObjectItem(json, "from")),
                                     cJSON_GetNumberValue(cJSON_GetObjectItem(json, "to"))};
}

ClassResults *class_results_parse(const cJSON *json) {
    const cJSON *batch = cJSON_GetObjectItem(json, "batch");
    GPtrArray *pool = json_pool_new();
    ClassResults *scores = g_new(ClassResults, 1);
    *scores = (ClassResults){.pool = pool,
                             .layout = json_text_at(batch, "layout"),
                             .junk_files = json_int_at(batch, "junk_files"),
                             .results = results_parse(cJSON_GetObjectItem(json, "results"))};
    JSON_READ_LIST(scores->exercises, cJSON_GetObjectItem(batch, "exercises"), read_exercise, pool);
    read_roster(&scores->roster, cJSON_GetObjectItem(json, "roster"), pool);
    JSON_READ_LIST(scores->ignored, cJSON_GetObjectItem(json, "ignored"), read_file_entry, pool);
    JSON_READ_LIST(scores->unmatched, cJSON_GetObjectItem(json, "unmatched"), read_file_entry, pool);
    JSON_READ_LIST(scores->moved, cJSON_GetObjectItem(json, "moved"), read_move, pool);
    scores->notices = json_read_texts(cJSON_GetObjectItem(json, "notices"), pool);
    return scores;
}

void class_results_free(ClassResults *scores) {
    if (!scores)
        return;
    g_ptr_array_unref(scores->results);
    g_ptr_array_unref(scores->pool);
    g_free(scores);
}

static char *describe_points(double points) {
    return isnan(points) ? g_strdup("no score") : g_strdup_printf("%g", points);
}

char *class_move_describe(const ClassMove *move, const char *arrow) {
    g_autofree char *from = describe_points(move->from), *to = describe_points(move->to);
    return g_strdup_printf("%s %s %s", from, arrow, to);
}

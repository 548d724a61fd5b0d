#include "grader/class/batch/plan.h"

#include <string.h>

static const char *const attempt_members[] = {"file",        "submission",          "late",      "problem",
                                              "kept_result", DOUBTFUL_FILE_MEMBERS, "is_stored", NULL};

static bool flag_at(const cJSON *object, const char *key) {
    return cJSON_IsTrue(cJSON_GetObjectItem(object, key));
}

static const char *text_or_null_at(const cJSON *object, const char *key) {
    const char *text = json_text_at(object, key);
    return *text ? text : NULL;
}

static const char *path_of(const cJSON *submission) {
    const char *graded = json_text_at(submission, "graded_file");
    const char *upload =
        json_text_at(cJSON_GetArrayItem(cJSON_GetObjectItem(submission, "uploads"), 0), "path");
    const char *candidate =
        cJSON_GetStringValue(cJSON_GetArrayItem(cJSON_GetObjectItem(submission, "candidates"), 0));
    return *graded ? graded : candidate ? candidate : upload;
}

static guint64 highest_attachment_id(const cJSON *uploads) {
    guint64 highest = 0;
    const cJSON *upload;
    cJSON_ArrayForEach(upload, uploads) {
        guint64 id = g_ascii_strtoull(json_text_at(upload, "canvas_attachment_id"), NULL, 10);
        highest = MAX(highest, id);
    }
    return highest;
}

static void add_attempt(GArray *attempts, cJSON *json) {
    const cJSON *submission = cJSON_GetObjectItem(json, "submission"),
                *uploads = cJSON_GetObjectItem(submission, "uploads"),
                *problem = cJSON_GetObjectItem(json, "problem"), *late = cJSON_GetObjectItem(json, "late");
    PlannedAttempt attempt = {.json = json,
                              .path = path_of(submission),
                              .group = json_text_at(submission, "group"),
                              .file = json_text_at(json, "file"),
                              .source = json_text_at(submission, "source"),
                              .other_files = json_text_at(submission, "other_files"),
                              .time = json_text_at(submission, "submitted_at"),
                              .canvas_attachment_id = highest_attachment_id(uploads),
                              .has_policys_time = cJSON_HasObjectItem(submission, "time_without_policy"),
                              .is_handed_in = cJSON_IsObject(submission),
                              .is_from_lms = cJSON_GetArraySize(uploads) > 0,
                              .marked_late = flag_at(submission, "marked_late"),
                              .problem = json_text_at(problem, "message"),
                              .problem_code = json_int_at(problem, "code"),
                              .kept_result = cJSON_GetObjectItem(json, "kept_result"),
                              .companions = json_text_at(json, "companions"),
                              .sealed = json_text_at(json, "sealed"),
                              .misnamed = json_text_at(json, "misnamed"),
                              .is_stored = flag_at(json, "is_stored"),
                              .is_late = cJSON_IsObject(late),
                              .late_days = json_int_at(late, "days"),
                              .late_percent = json_number_at(late, "percent")};
    g_array_append_val(attempts, attempt);
}

static void planned_result_free(void *result) {
    g_array_unref(((PlannedResult *)result)->attempts);
    g_free(result);
}

GPtrArray *planned_results_parse(const cJSON *array) {
    GPtrArray *results = g_ptr_array_new_with_free_func(planned_result_free);
    cJSON *json, *other;
    cJSON_ArrayForEach(json, array) {
        PlannedResult *result = g_new(PlannedResult, 1);
        *result = (PlannedResult){
            .json = json,
            .student = json_text_at(json, "student"),
            .exercise = json_text_at(json, "exercise"),
            .max_score = json_int_at(json, "max_score"),
            .final_max_score = MAX(json_int_at(json, "final_max_score"), json_int_at(json, "max_score")),
            .is_borrowed = flag_at(json, "is_borrowed"),
            .is_starter = flag_at(json, "is_starter"),
            .has_no_program = flag_at(json, "has_no_program"),
            .attempts = g_array_new(FALSE, FALSE, sizeof(PlannedAttempt))};
        add_attempt(result->attempts, json);
        cJSON_ArrayForEach(other, cJSON_GetObjectItem(json, "other_attempts")) {
            add_attempt(result->attempts, other);
        }
        g_ptr_array_add(results, result);
    }
    return results;
}

static ClassPlanOptions read_options(const cJSON *plan) {
    const cJSON *json = cJSON_GetObjectItem(plan, "options");
    return (ClassPlanOptions){.assignments = text_or_null_at(json, "assignments"),
                              .device = text_or_null_at(json, "device"),
                              .no_cache = flag_at(json, "no_cache"),
                              .cross_check = flag_at(json, "cross_check"),
                              .allow_unconfined = flag_at(json, "allow_unconfined"),
                              .shard_count = json_int_at(json, "shards")};
}

void class_plan_set_options(ClassPlan *plan, const ClassPlanOptions *options) {
    cJSON *json = cJSON_CreateObject();
    /* A path need not be UTF-8. */
    cJSON_AddStringToObject(json, "assignments", options->assignments ? options->assignments : "");
    json_add_text(json, "device", options->device);
    cJSON_AddBoolToObject(json, "no_cache", options->no_cache);
    cJSON_AddBoolToObject(json, "cross_check", options->cross_check);
    cJSON_AddBoolToObject(json, "allow_unconfined", options->allow_unconfined);
    cJSON_AddNumberToObject(json, "shards", options->shard_count);
    json_set(plan->json, "options", json);
    plan->options = read_options(plan->json);
}

bool class_plan_counts_best(const cJSON *plan) {
    const cJSON *policy = cJSON_GetObjectItem(cJSON_GetObjectItem(plan, "batch"), "late_policy");
    return g_str_equal(json_text_at(policy, "attempt"), "best");
}

ClassPlan *class_plan_parse(cJSON *json) {
    if (!json)
        return NULL;
    const cJSON *batch = cJSON_GetObjectItem(json, "batch");
    ClassPlan *plan = g_new(ClassPlan, 1);
    *plan = (ClassPlan){.json = json,
                        .seed = (uint64_t)json_number_at(batch, "seed"),
                        .has_late_policy = cJSON_IsObject(cJSON_GetObjectItem(batch, "late_policy")),
                        .counts_best = class_plan_counts_best(json),
                        .options = read_options(json),
                        .results = planned_results_parse(cJSON_GetObjectItem(json, "results"))};
    return plan;
}

void class_plan_free(ClassPlan *plan) {
    if (!plan)
        return;
    g_ptr_array_unref(plan->results);
    cJSON_Delete(plan->json);
    g_free(plan);
}

void class_plan_add_notice(cJSON *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON_AddItemToArray(cJSON_GetObjectItem(plan, "notices"), json_text_value(text));
}

bool planned_attempts_are_alike(const PlannedAttempt *one, const PlannedAttempt *other) {
    /* The folder of an earlier release does not know the other files. */
    return strcmp(one->source, other->source) == 0 &&
           (*one->source || strcmp(one->problem, other->problem) == 0) &&
           (!*one->other_files || !*other->other_files || strcmp(one->other_files, other->other_files) == 0);
}

unsigned class_plan_count_compared(const ClassPlan *plan, const PlannedResult *result) {
    const PlannedAttempt *latest = planned_attempt(result, 0);
    return plan->counts_best || latest->is_late || latest->marked_late ? result->attempts->len : 1;
}

void planned_attempt_set_problem(cJSON *json, SourceError code, const char *message) {
    cJSON_DeleteItemFromObject(json, "problem");
    cJSON *problem = cJSON_AddObjectToObject(json, "problem");
    cJSON_AddNumberToObject(problem, "code", code);
    json_add_text(problem, "message", message);
}

cJSON *planned_attempt_copy(const cJSON *json) {
    return json_copy_members(cJSON_CreateObject(), json, attempt_members);
}

void planned_result_set_attempts(cJSON *result, cJSON *attempts) {
    g_autoptr(cJSON) first = cJSON_DetachItemFromArray(attempts, 0);
    for (const char *const *key = attempt_members; *key; key++)
        cJSON_DeleteItemFromObject(result, *key);
    json_copy_members(result, first, attempt_members);
    cJSON_DeleteItemFromObject(result, "other_attempts");
    if (attempts->child)
        cJSON_AddItemToObject(result, "other_attempts", attempts);
    else
        cJSON_Delete(attempts);
}

Layout class_plan_layout_of(const cJSON *scores) {
    Layout layout = LAYOUT_PLAIN;
    layout_named(json_text_at(cJSON_GetObjectItem(scores, "batch"), "layout"), &layout);
    return layout;
}

#include "grader/class/batch/scores.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "grader/class/batch/comparison.h"
#include "grader/class/batch/moves.h"
#include "grader/class/folder/contents.h"
#include "grader/class/marks/final_scores.h"
#include "grader/class/update/other_assignment.h"
#include "grader/judge/result/result.h"
#include "grader/text/json_fields.h"
#include "harness/findings/error.h"

/* What the class adds to the judge's result. */
static const char *const class_members[] = {
    "student",  "identity",     "submission",        "late",           DOUBTFUL_FILE_MEMBERS,
    "is_later", "attempt_note", FINAL_SCORE_MEMBERS, "other_attempts", NULL};

/* The attempt that counts comes first, and the others keep their order. */
static void put_first(const PlannedResult *planned, unsigned counted) {
    cJSON *attempts = cJSON_CreateArray();
    for (unsigned i = 0; i < planned->attempts->len; i++) {
        cJSON *attempt = planned_attempt_copy(planned_attempt(planned, i)->json);
        cJSON_AddBoolToObject(attempt, "is_later", i < counted);
        cJSON_InsertItemInArray(attempts, i == counted ? 0 : (int)i, attempt);
    }
    planned_result_set_attempts(planned->json, attempts);
}

static bool choose_attempt(const Jobs *jobs, const ClassPlan *plan, const PlannedResult *planned,
                           GHashTable *counted, GError **error) {
    unsigned count = class_plan_count_compared(plan, planned);
    g_autofree AttemptScore *scores = g_new(AttemptScore, count);
    for (unsigned i = 0; i < count; i++) {
        g_autoptr(cJSON) json = jobs_result(jobs, planned, planned_attempt(planned, i), error);
        if (!json)
            return false;
        g_autoptr(Result) result = result_parse(json);
        scores[i] = (AttemptScore){result->status, result->score};
    }
    AttemptComparison comparison = comparison_of(plan, planned, scores);
    if (comparison.note)
        json_add_text(planned->json, "attempt_note", comparison.note);
    g_free(comparison.note);
    if (comparison.counted > 0)
        g_hash_table_add(counted, g_strdup(planned_attempt(planned, comparison.counted)->path));
    put_first(planned, comparison.counted);
    return true;
}

/* Afterwards, a result's first attempt is the one that counts. */
static bool choose_attempts(const Jobs *jobs, ClassPlan *plan, GError **error) {
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->results->len; i++) {
        const PlannedResult *planned = plan->results->pdata[i];
        if (planned->attempts->len > 1 && !choose_attempt(jobs, plan, planned, counted, error))
            return false;
    }
    g_ptr_array_unref(plan->results);
    plan->results = planned_results_parse(cJSON_GetObjectItem(plan->json, "results"));
    /* Intake took an earlier attempt for one that is not graded. */
    cJSON *ignored = cJSON_GetObjectItem(plan->json, "ignored");
    for (cJSON *entry = ignored->child, *next; entry; entry = next) {
        next = entry->next;
        if (g_hash_table_contains(counted, json_text_at(entry, "path")))
            cJSON_Delete(cJSON_DetachItemViaPointer(ignored, entry));
    }
    return true;
}

static bool add_scores(const Jobs *jobs, const JobsRequest *request, GError **error) {
    const ClassPlan *plan = request->plan;
    for (guint i = 0; i < plan->results->len; i++) {
        const PlannedResult *planned = plan->results->pdata[i];
        g_autoptr(cJSON) result = jobs_result(jobs, planned, planned_attempt(planned, 0), error);
        if (!result)
            return false;
        g_autoptr(cJSON) brief = result_brief(result);
        json_copy_members(planned->json, brief,
                          (const char *[]){"status", "reason", "score", "findings", "cross_check", NULL});
    }
    return final_scores_settle(request->folders[0], plan->json,
                               request->earlier ? request->earlier->scores : NULL, error);
}

/* A result that stands from the last run may have been another student's. */
static cJSON *with_class_members(cJSON *result, const PlannedAttempt *attempt) {
    for (const char *const *key = class_members; *key; key++)
        cJSON_DeleteItemFromObject(result, *key);
    json_copy_members(result, attempt->json, JSON_KEYS("file"));
    return json_copy_members(result, attempt->json, class_members);
}

/* An attempt that is not compared has a result only if that takes no grading. */
static cJSON *other_attempt(const Jobs *jobs, const ClassPlan *plan, const PlannedResult *planned,
                            unsigned index, GError **error) {
    const PlannedAttempt *attempt = planned_attempt(planned, index);
    if (index >= class_plan_count_compared(plan, planned) && !*attempt->problem && !attempt->kept_result)
        return with_class_members(cJSON_CreateObject(), attempt);
    cJSON *result = jobs_result(jobs, planned, attempt, error);
    if (!result)
        return NULL;
    with_class_members(result, attempt);
    if (attempt->is_late)
        json_set(cJSON_GetObjectItem(result, "late"), "penalty",
                 cJSON_CreateNumber(comparison_penalty(planned, index, json_int_at(result, "score"))));
    return result;
}

static cJSON *whole_result(const Jobs *jobs, const ClassPlan *plan, const PlannedResult *planned,
                           GError **error) {
    g_autoptr(cJSON) result = jobs_result(jobs, planned, planned_attempt(planned, 0), error);
    if (!result)
        return NULL;
    with_class_members(result, planned_attempt(planned, 0));
    if (planned->attempts->len > 1)
        json_set(result, "other_attempts", cJSON_CreateArray());
    for (unsigned i = 1; i < planned->attempts->len; i++)
        if (!cJSON_AddItemToArray(cJSON_GetObjectItem(result, "other_attempts"),
                                  other_attempt(jobs, plan, planned, i, error)))
            return NULL;
    return g_steal_pointer(&result);
}

static void print_value(FILE *file, const cJSON *value) {
    g_autofree char *text = cJSON_PrintUnformatted(value);
    fputs(text, file);
}

static bool print_scores(FILE *file, const Jobs *jobs, const ClassPlan *plan, GError **error) {
    fputs("{", file);
    for (const char *const *key =
             JSON_KEYS("format", "batch", "roster", "ignored", "unmatched", "moved", "notices", "replaced");
         *key; key++) {
        if (!cJSON_HasObjectItem(plan->json, *key))
            continue;
        fprintf(file, "\"%s\": ", *key);
        print_value(file, cJSON_GetObjectItem(plan->json, *key));
        fputs(",\n", file);
    }
    fputs("\"results\": [\n", file);
    for (guint i = 0; i < plan->results->len; i++) {
        g_autoptr(cJSON) result = whole_result(jobs, plan, plan->results->pdata[i], error);
        if (!result)
            return false;
        print_value(file, result);
        fputs(i + 1 < plan->results->len ? ",\n" : "\n", file);
    }
    fputs("]}\n", file);
    return true;
}

static bool write_file(const char *folder, const Jobs *jobs, const ClassPlan *plan, GError **error) {
    g_autofree char *draft = work_path(folder, "scores.draft"),
                    *path = g_build_filename(folder, SCORES_FILE, NULL);
    FILE *file = fopen(draft, "we");
    bool printed = file && print_scores(file, jobs, plan, error);
    bool flushed = printed && fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    if (file && fclose(file) == 0 && flushed && rename(draft, path) == 0)
        return true;
    if (printed || !file)
        error_machine(error, "cannot write %s: %s", path, g_strerror(errno));
    unlink(draft);
    return false;
}

/* A run may replace scores.json and then be killed, or fail at the pages. The next must list its moves again.
 */
static bool add_moves(const JobsRequest *request, GError **error) {
    g_autoptr(cJSON) baseline = work_read_baseline(request->folders[0]);
    if (!baseline) {
        baseline = moves_baseline(request->earlier ? request->earlier->scores : NULL);
        if (!work_save_baseline(request->folders[0], baseline, error))
            return false;
    }
    json_set(request->plan->json, "moved", moves_between(baseline, request->plan->json));
    other_assignment_note_scores(request->plan);
    return true;
}

bool scores_write(const Jobs *jobs, const JobsRequest *request, GError **error) {
    const char *folder = request->folders[0];
    return choose_attempts(jobs, request->plan, error) && add_scores(jobs, request, error) &&
           add_moves(request, error) && write_file(folder, jobs, request->plan, error);
}

#include "grader/class/update/other_assignment.h"

#include "grader/class/batch/moves.h"

#define REMEDY "if it is another assignment's, grade this one's downloads again, the first without --update"

/* One student's worse attempt says nothing of the download. */
enum { FEWEST_FALLS = 2 };

void other_assignment_note_names(const ResultsIndex *stored, const Download *download,
                                 const Assignment *assignment, cJSON *plan) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_auto(Assignment) by_names = assignment_of(download, assignment->course, none, true);
    for (guint i = 0; i < by_names.expected->len; i++) {
        const Exercise *exercise = by_names.expected->pdata[i];
        if (moves_has_exercise(stored->scores, exercise->id) ||
            (assignment->was_asked && assignment_expects(assignment, exercise)))
            return;
    }
    if (by_names.expected->len > 0)
        class_plan_add_notice(
            plan, "this download's files are named after %s, which the folder had no results for; " REMEDY,
            ((const Exercise *)by_names.expected->pdata[0])->id);
}

static bool replaces_stored_work(const PlannedResult *result) {
    const PlannedAttempt *counted = planned_attempt(result, 0);
    for (guint i = 1; !counted->is_stored && i < result->attempts->len; i++)
        if (planned_attempt(result, i)->is_stored)
            return !planned_attempts_are_alike(counted, planned_attempt(result, i));
    return false;
}

static bool is_fall(const cJSON *move) {
    const cJSON *from = cJSON_GetObjectItem(move, "from"), *to = cJSON_GetObjectItem(move, "to");
    return cJSON_IsNumber(from) && (!cJSON_IsNumber(to) || to->valuedouble < from->valuedouble);
}

void other_assignment_note_scores(const ClassPlan *plan) {
    g_autoptr(GHashTable) renewed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->results->len; i++) {
        const PlannedResult *result = plan->results->pdata[i];
        if (replaces_stored_work(result))
            g_hash_table_add(renewed, moves_key_of(result->json));
    }
    unsigned falls = 0;
    const cJSON *move;
    cJSON_ArrayForEach(move, cJSON_GetObjectItem(plan->json, "moved")) {
        g_autofree char *key = moves_key_of(move);
        falls += is_fall(move) && g_hash_table_contains(renewed, key);
    }
    if (falls < FEWEST_FALLS || 2 * falls < g_hash_table_size(renewed))
        return;
    g_autofree char *notice = g_strdup_printf(
        "this download lowers or takes away the score of %u of the %u results that it replaces; " REMEDY,
        falls, g_hash_table_size(renewed));
    /* The summary shows only the first few. */
    cJSON_InsertItemInArray(cJSON_GetObjectItem(plan->json, "notices"), 0, cJSON_CreateString(notice));
}

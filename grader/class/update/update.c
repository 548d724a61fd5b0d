#include "grader/class/update/update.h"

#include "grader/class/update/file_lists.h"
#include "grader/class/update/history.h"
#include "grader/class/update/roster_rows.h"
#include "grader/class/update/stored.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

typedef struct {
    const UpdateRequest *request;
    cJSON *plan;
    GHashTable *sharers; /* the path of a stored attempt -> how many results it is the latest of */
    GArray *class;       /* Enrolled */
} Update;

Layout update_layout(const UpdateRequest *request) {
    Layout stored = class_plan_layout_of(request->stored->scores);
    return layout_is_lms(request->layout) || stored == LAYOUT_PLAIN ? request->layout : stored;
}

static bool check_stored(const Update *update, const Side *stored, GError **error) {
    const UpdateRequest *request = update->request;
    if (layout_is_lms(stored->layout) && layout_is_lms(request->layout) && stored->layout != request->layout)
        return error_usage(error,
                           "%s holds a %s download, and this is a %s one, whose ids mean other students",
                           request->folder, layout_names[stored->layout], layout_names[request->layout]);
    for (guint i = 0; i < stored->results->len; i++) {
        const PlannedResult *result = stored->results->pdata[i];
        if (!course_find(request->course, result->exercise, NULL))
            return error_usage(error,
                               "%s has results for %s, which is not in this course; give the --assignments "
                               "that it was graded with",
                               request->folder, result->exercise);
    }
    return true;
}

static bool is_shared(const Update *update, const PlannedResult *stored) {
    g_autofree char *work = g_strconcat(stored->exercise, " ", planned_attempt(stored, 0)->path, NULL);
    return GPOINTER_TO_UINT(g_hash_table_lookup(update->sharers, work)) > 1;
}

static void count_sharers(const Update *update, const Side *stored) {
    for (guint i = 0; i < stored->results->len; i++) {
        const PlannedResult *result = stored->results->pdata[i];
        if (!planned_attempt(result, 0)->is_handed_in)
            continue;
        char *work = g_strconcat(result->exercise, " ", planned_attempt(result, 0)->path, NULL);
        g_hash_table_insert(
            update->sharers, work,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(update->sharers, work)) + 1));
    }
}

/* Whether the download has work of this student's for the exercise. The roster's group may be a tutorial
 * group, so another member's work stands in only for work that was the group's before. */
static bool brings_work(const Update *update, const PlannedResult *stored, const PlannedResult *planned) {
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    return latest->is_handed_in && !planned_attempt_is_missing(latest) &&
           (!planned->is_borrowed || is_shared(update, stored));
}

static bool brings_any_work(const Member *planned) {
    for (guint i = 0; i < planned->results->len; i++)
        if (!planned_attempt_is_missing(planned_attempt(planned->results->pdata[i], 0)))
            return true;
    return false;
}

/* A student who hands in one exercise again has no need to hand in the others. */
static void explain_keeping(const Update *update, const Enrolled *student, const PlannedResult *stored,
                            const PlannedResult *planned) {
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    if (planned_attempt_is_missing(latest) ? latest->is_handed_in && !planned->is_borrowed &&
                                                 (*latest->file || !brings_any_work(student->planned))
                                           : !latest->is_handed_in && is_shared(update, stored))
        class_plan_add_notice(update->plan, "%s keeps the stored result for %s, because in this download %s",
                              student->key, stored->exercise, latest->problem);
}

/* A doubt over whose work a student should get is not settled by part of the group. */
static bool replaces_absence(const PlannedResult *stored, const PlannedResult *planned) {
    return !planned_result_holds_work(stored) && planned_attempt(planned, 0)->is_handed_in &&
           (!planned->is_borrowed || planned_attempt_is_missing(planned_attempt(stored, 0)));
}

static cJSON *joined_result(const Update *update, const Enrolled *student, const char *exercise) {
    const PlannedResult *stored = member_result(student->stored, exercise),
                        *planned = member_result(student->planned, exercise);
    if (!stored || (planned && replaces_absence(stored, planned)))
        return planned ? cJSON_Duplicate(planned->json, true) : NULL;
    cJSON *result = cJSON_Duplicate(stored->json, true);
    if (!planned || !planned_result_holds_work(stored))
        return result;
    if (!brings_work(update, stored, planned)) {
        explain_keeping(update, student, stored, planned);
        return result;
    }
    Layout layout = update->request->layout;
    if (history_is_behind(stored, planned, layout))
        class_plan_add_notice(
            update->plan, "%s does not replace the later attempt of %s that the folder holds, %s",
            planned_attempt(planned, 0)->path, student->key, planned_attempt(stored, 0)->path);
    planned_result_set_attempts(result, history_merge(stored, planned, layout));
    return result;
}

static cJSON *joined_results(const Update *update) {
    const Course *course = update->request->course;
    cJSON *results = cJSON_CreateArray();
    for (guint i = 0; i < update->class->len; i++) {
        const Enrolled *student = &g_array_index(update->class, Enrolled, i);
        for (const Exercise *exercise = course->exercises;
             exercise < course->exercises + course->exercise_count; exercise++) {
            cJSON *result = joined_result(update, student, exercise->id);
            if (!result)
                continue;
            json_set(result, "student", cJSON_CreateString(student->key));
            json_set(result, "identity", cJSON_Duplicate(student->identity, true));
            json_set(result, "max_score", cJSON_CreateNumber(exercise_max_score(exercise)));
            cJSON_AddItemToArray(results, result);
        }
    }
    return results;
}

/* Work with no copy cannot be graded again, so its score may come from another rubric. */
static bool check_kept(const Update *update, const cJSON *results, GError **error) {
    g_autoptr(GPtrArray) parsed = planned_results_parse(results);
    unsigned count = 0;
    for (guint i = 0; i < parsed->len; i++) {
        const PlannedResult *result = parsed->pdata[i];
        const cJSON *kept = planned_attempt(result, 0)->kept_result;
        count += kept != NULL;
        if (kept && json_int_at(kept, "max_score") != result->max_score)
            return error_usage(
                error,
                "%s is now out of %d points, but %s was scored out of %d and %s has no copy of "
                "that work; grade the whole download again, without --update",
                result->exercise, result->max_score, result->student, json_int_at(kept, "max_score"),
                update->request->folder);
    }
    if (count > 0)
        class_plan_add_notice(
            update->plan,
            "%u stored score%s cannot be checked against today's rubric, because the folder has no "
            "copy of the work; grading the whole download again mends that",
            count, plural(count));
    return true;
}

bool update_plan(const UpdateRequest *request, cJSON *plan, GError **error) {
    g_autoptr(cJSON) stored = stored_as_planned(request->stored, request->folder),
                     planned = cJSON_DetachItemFromObject(plan, "results");
    g_auto(Pairing) pairing =
        pairing_of((Side){.json = stored, .layout = class_plan_layout_of(request->stored->scores)},
                   (Side){.json = planned, .layout = request->layout});
    g_autoptr(GHashTable) sharers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) class = enrolment_of(&pairing, update_layout(request));
    Update update = {request, plan, sharers, class};
    if (!check_stored(&update, &pairing.stored, error))
        return false;
    count_sharers(&update, &pairing.stored);
    roster_rows_keep(class, request->stored->scores, plan);
    file_lists_join(class, request->stored->scores, plan);
    cJSON *results = joined_results(&update);
    json_set(plan, "results", results);
    return check_kept(&update, results, error);
}

#include "grader/class/update/update.h"

#include "grader/class/update/file_lists.h"
#include "grader/class/update/history.h"
#include "grader/class/update/roster_rows.h"
#include "grader/class/update/stored.h"
#include "grader/text/json_fields.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

typedef struct {
    const UpdateRequest *request;
    cJSON *plan;
    GHashTable *split_groups; /* the names of those whose members have handed in different work */
    GArray *class;            /* Enrolled */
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

static GHashTable *find_split_groups(const Side *stored) {
    GHashTable *split = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < stored->results->len; i++) {
        const PlannedResult *result = stored->results->pdata[i];
        const PlannedAttempt *latest = planned_attempt(result, 0);
        if (!*latest->group || !planned_result_holds_work(result))
            continue;
        char *work = g_strconcat(result->exercise, " ", latest->group, NULL);
        const char *known = g_hash_table_lookup(paths, work);
        if (known && !g_str_equal(known, latest->path))
            g_hash_table_add(split, (void *)latest->group);
        g_hash_table_insert(paths, work, (void *)latest->path);
    }
    return split;
}

/* The roster's group may be a tutorial group, in which only one student has handed in again. So another
 * member's work counts only if the group has worked as one until now. `stored` may be NULL. */
static bool is_anothers_work(const Update *update, const PlannedResult *stored,
                             const PlannedResult *planned) {
    const char *group = planned_attempt(planned, 0)->group;
    return planned->is_borrowed && (g_hash_table_contains(update->split_groups, group) ||
                                    (stored && planned_attempt(stored, 0)->is_handed_in &&
                                     !g_str_equal(planned_attempt(stored, 0)->group, group)));
}

/* For a student who is new to such a group. */
static cJSON *doubted_result(const PlannedResult *planned) {
    cJSON *result = cJSON_Duplicate(planned->json, true), *attempts = cJSON_CreateArray(),
          *attempt = json_append_object(attempts);
    for (const char *const *key = JSON_KEYS("file", "submission", "late"); *key; key++)
        cJSON_AddNullToObject(attempt, *key);
    planned_attempt_set_problem(attempt, SOURCE_UNSUITABLE, STUDENT_GROUP_DOUBT);
    planned_result_set_attempts(result, attempts);
    return result;
}

static bool brings_any_work(const Member *planned) {
    for (guint i = 0; i < planned->results->len; i++)
        if (!planned_attempt_is_missing(planned_attempt(planned->results->pdata[i], 0)))
            return true;
    return false;
}

/* For a download that has no work of this student's for the exercise. One who hands in one exercise again has
 * no need to hand in the others. */
static void explain_keeping(const Update *update, const Enrolled *student, const PlannedResult *stored,
                            const PlannedResult *planned) {
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    const char *group = planned_attempt(stored, 0)->group;
    if (planned_attempt_is_missing(latest)
            ? latest->is_handed_in && (*latest->file || !brings_any_work(student->planned))
            : !g_hash_table_contains(update->split_groups, group))
        class_plan_add_notice(update->plan, "%s keeps the stored result for %s, because in this download %s",
                              student->key, stored->exercise, latest->problem);
}

/* Both have work for the exercise. */
static cJSON *joined_attempts(const Update *update, const Enrolled *student, const PlannedResult *stored,
                              const PlannedResult *planned) {
    Layout layout = update->request->layout;
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    if (history_is_behind(stored, planned, layout))
        class_plan_add_notice(update->plan,
                              "%s does not replace the later attempt of %s that the folder holds, %s",
                              latest->path, student->key, planned_attempt(stored, 0)->path);
    else if (planned->is_borrowed)
        class_plan_add_notice(update->plan, "%s counts for %s too, as a member of the group %s", latest->path,
                              student->key, latest->group);
    return history_merge(stored, planned, layout);
}

/* As when both attempts come in one download, a report alone does not take the program's place. */
static void pass_over(cJSON *result, const char *path) {
    cJSON *submission = cJSON_GetObjectItem(result, "submission"),
          *paths = cJSON_GetObjectItem(submission, "passed_over");
    const cJSON *known;
    cJSON_ArrayForEach(known, paths) {
        if (g_strcmp0(cJSON_GetStringValue(known), path) == 0)
            return;
    }
    cJSON_AddItemToArray(paths ? paths : cJSON_AddArrayToObject(submission, "passed_over"),
                         json_text_value(path));
}

/* Nor does an untouched starter, which was most likely handed in by mistake. */
static void doubt_starter(cJSON *result, const PlannedResult *stored, const PlannedAttempt *starter) {
    for (guint i = 0; i < stored->attempts->len; i++) {
        const PlannedAttempt *earlier = planned_attempt(stored, i);
        if (!*earlier->source || g_str_equal(earlier->source, starter->source))
            continue;
        g_autofree char *problem =
            g_strdup_printf("%s is the untouched starter, but the earlier %s could be meant instead",
                            starter->path, earlier->path);
        planned_attempt_set_problem(result, SOURCE_UNSUITABLE, problem);
        return;
    }
}

/* A Gradescope account is known by its email address, and its SID is whatever somebody typed. */
static void doubt_account(const Update *update, const Enrolled *student, cJSON *result) {
    const char *one = student->stored->key, *other = student->planned->key;
    if (update->request->layout != LAYOUT_GRADESCOPE || !strchr(one, '@') ||
        g_ascii_strcasecmp(one, other) == 0)
        return;
    g_autofree char *problem = g_strdup_printf(
        "the accounts %s and %s both seem to be this student's, but may be two people's", one, other);
    planned_attempt_set_problem(result, SOURCE_UNSUITABLE, problem);
}

static cJSON *joined_result(const Update *update, const Enrolled *student, const char *exercise) {
    const PlannedResult *stored = member_result(student->stored, exercise),
                        *planned = member_result(student->planned, exercise);
    if (!planned || is_anothers_work(update, stored, planned))
        return stored ? cJSON_Duplicate(stored->json, true) : planned ? doubted_result(planned) : NULL;
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    if (!stored || !planned_result_holds_work(stored))
        return cJSON_Duplicate(
            (stored && !latest->is_handed_in && planned_attempt_is_missing(latest) ? stored : planned)->json,
            true);
    cJSON *result = cJSON_Duplicate(stored->json, true);
    bool is_later = !history_is_behind(stored, planned, update->request->layout);
    if (!latest->is_handed_in || planned_attempt_is_missing(latest))
        explain_keeping(update, student, stored, planned);
    else if (planned->has_no_program && is_later && *planned_attempt(stored, 0)->source)
        pass_over(result, latest->path);
    else
        planned_result_set_attempts(result, joined_attempts(update, student, stored, planned));
    if (planned->is_starter && is_later && !history_is_covered(stored, planned))
        doubt_starter(result, stored, latest);
    if (latest->is_handed_in)
        doubt_account(update, student, result);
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
    g_autoptr(GHashTable) split_groups = find_split_groups(&pairing.stored);
    g_autoptr(GArray) class = enrolment_of(&pairing, update_layout(request));
    Update update = {request, plan, split_groups, class};
    if (!check_stored(&update, &pairing.stored, error))
        return false;
    roster_rows_keep(class, request->stored->scores, plan);
    file_lists_join(class, request->stored->scores, plan);
    cJSON *results = joined_results(&update);
    json_set(plan, "results", results);
    return check_kept(&update, results, error);
}

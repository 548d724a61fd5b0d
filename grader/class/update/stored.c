#include "grader/class/update/stored.h"

#include "grader/class/batch/plan.h"
#include "grader/judge/result/result_json.h"

static void add_problem(cJSON *attempt, const cJSON *brief, const char *source) {
    const char *reason = json_text_at(brief, "reason");
    g_autofree char *lost = g_strdup_printf("its copy, %s, is gone from the results folder", source);
    planned_attempt_set_problem(attempt,
                                result_has_status(brief, OUTCOME_MISSING) ? SOURCE_MISSING
                                : result_has_status(brief, OUTCOME_ERROR) ? SOURCE_UNREADABLE
                                                                          : SOURCE_UNSUITABLE,
                                *reason ? reason : lost);
}

static cJSON *attempt_of(const ResultsIndex *stored, const cJSON *brief, const char *folder) {
    cJSON *attempt = planned_attempt_copy(brief);
    json_set(attempt, "late", cJSON_CreateNull());
    cJSON_AddTrueToObject(attempt, "is_stored");
    const char *source = json_text_at(cJSON_GetObjectItem(brief, "submission"), "source");
    g_autofree char *copy = g_build_filename(folder, source, NULL);
    /* A doubt about files that were left out has no fingerprint, and the files are not here to raise it
     * again.
     */
    bool is_in_doubt = result_has_status(brief, OUTCOME_NEEDS_REVIEW) && !*json_text_at(brief, "fingerprint");
    if (*source && g_file_test(copy, G_FILE_TEST_EXISTS) && !is_in_doubt)
        return attempt;
    if (result_has_status(brief, OUTCOME_GRADED))
        cJSON_AddItemToObject(attempt, "kept_result", results_index_whole(stored, brief));
    else
        add_problem(attempt, brief, source);
    return attempt;
}

/* The attempt that counts goes back to its place in time. */
static cJSON *attempts_of(const ResultsIndex *stored, const cJSON *brief, const char *folder) {
    cJSON *attempts = cJSON_CreateArray();
    const cJSON *other = cJSON_GetArrayItem(cJSON_GetObjectItem(brief, "other_attempts"), 0);
    for (; cJSON_IsTrue(cJSON_GetObjectItem(other, "is_later")); other = other->next)
        cJSON_AddItemToArray(attempts, attempt_of(stored, other, folder));
    cJSON_AddItemToArray(attempts, attempt_of(stored, brief, folder));
    for (; other; other = other->next)
        cJSON_AddItemToArray(attempts, attempt_of(stored, other, folder));
    return attempts;
}

cJSON *stored_as_planned(const ResultsIndex *stored, const char *folder) {
    cJSON *results = cJSON_CreateArray();
    const cJSON *brief;
    cJSON_ArrayForEach(brief, cJSON_GetObjectItem(stored->scores, "results")) {
        cJSON *result =
            json_copy_members(json_append_object(results), brief,
                              (const char *[]){"student", "exercise", "max_score", "identity", NULL});
        planned_result_set_attempts(result, attempts_of(stored, brief, folder));
    }
    return results;
}

static unsigned count_submitters(const Download *download) {
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < download->attempts->len; i++)
        g_hash_table_add(ids, ((Attempt *)download->attempts->pdata[i])->id);
    return g_hash_table_size(ids);
}

void stored_expect_assignment(const ResultsIndex *stored, const Download *download, Assignment *assignment) {
    const Course *course = assignment->course;
    g_autoptr(GHashTable) students = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree unsigned *takers = g_new0(unsigned, course->exercise_count);
    const cJSON *brief;
    cJSON_ArrayForEach(brief, cJSON_GetObjectItem(stored->scores, "results")) {
        g_hash_table_add(students, (void *)json_text_at(brief, "student"));
        const Exercise *exercise = course_find(course, json_text_at(brief, "exercise"), NULL);
        if (exercise)
            takers[exercise - course->exercises]++;
    }
    unsigned student_count = g_hash_table_size(students);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (unsigned i = 0; i < course->exercise_count; i++)
        if (takers[i] > 0 && takers[i] == student_count)
            g_ptr_array_add(known, &course->exercises[i]);
    if (known->len > 0 && 2 * count_submitters(download) < student_count)
        g_ptr_array_set_size(assignment->expected, 0);
    for (guint i = 0; i < known->len; i++)
        if (!assignment_expects(assignment, known->pdata[i]))
            g_ptr_array_add(assignment->expected, known->pdata[i]);
}

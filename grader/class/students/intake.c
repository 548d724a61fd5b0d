#include "grader/class/students/intake.h"

#include <string.h>

#include "grader/class/batch/plan.h"
#include "grader/class/download/moment.h"
#include "grader/class/folder/stored_code.h"
#include "grader/class/students/ignored.h"
#include "grader/class/students/late.h"
#include "grader/class/students/other_files.h"
#include "grader/class/students/other_work.h"
#include "grader/class/students/sources.h"
#include "grader/class/update/other_assignment.h"
#include "grader/class/update/stored.h"
#include "grader/class/update/update.h"
#include "grader/judge/result/result_json.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

struct Intake {
    const IntakeRequest *request;
    Download *download;
    Roster *roster;
    cJSON *late_policy;
    Assignment assignment;
    GPtrArray *students;
    GPtrArray *choices; /* a GArray of Choice for each student */
};

static void complain_of_nothing(const Intake *intake, GError **error) {
    cJSON *ignored = ignored_list(intake->download, &intake->assignment, intake->students, NULL);
    g_autofree char *example = ignored->child
                                   ? g_strdup_printf(" (%s: %s)", json_text_at(ignored->child, "path"),
                                                     json_text_at(ignored->child, "reason"))
                                   : g_strdup("");
    error_usage(
        error, "found nothing to grade in %s%s; %s", intake->request->download.path, example,
        layout_is_lms(intake->download->layout)
            ? "say which exercise it is for with --exercise"
            : "it should be an LMS's download, or hold NAME/EXERCISE.cu or, with --exercise, NAME.cu");
    cJSON_Delete(ignored);
}

static bool read_late_policy(Intake *intake, GError **error) {
    const IntakeRequest *request = intake->request;
    if (request->late_policy)
        return (intake->late_policy = late_policy_read(request->late_policy, error));
    if (request->stored)
        intake->late_policy = cJSON_Duplicate(
            cJSON_GetObjectItem(cJSON_GetObjectItem(request->stored->scores, "batch"), "late_policy"), true);
    return true;
}

static bool read_roster(Intake *intake, GError **error) {
    const IntakeRequest *request = intake->request;
    const cJSON *stored = request->stored ? cJSON_GetObjectItem(request->stored->scores, "roster") : NULL;
    if (request->roster)
        return (intake->roster = roster_read(request->roster, intake->download->layout, error));
    return !cJSON_IsObject(stored) || (intake->roster = roster_from_json(stored, error));
}

Intake *intake_read(const IntakeRequest *request, GError **error) {
    g_autoptr(Intake) intake = g_new0(Intake, 1);
    intake->request = request;
    if (!read_late_policy(intake, error))
        return NULL;
    Download *download = intake->download = download_open(&request->download, error);
    if (!download || !read_roster(intake, error))
        return NULL;
    g_autoptr(GHashTable) listed = students_listed(intake->roster, download->layout);
    if (!download_sort(download, listed, error) ||
        !(intake->students = students_gather(download, intake->roster,
                                             request->stored ? request->stored->scores : NULL, error)))
        return NULL;

    intake->assignment =
        assignment_of(download, request->download.course, request->exercises, intake->roster);
    if (request->stored && !intake->assignment.was_asked)
        stored_expect_assignment(request->stored, download, &intake->assignment);
    intake->choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    unsigned result_count = 0;
    for (guint i = 0; i < intake->students->len; i++) {
        GArray *choices = choices_for(&intake->assignment, intake->students->pdata[i]);
        g_ptr_array_add(intake->choices, choices);
        result_count += choices->len;
    }
    if (result_count > 0 && download->attempts->len > 0)
        return g_steal_pointer(&intake);
    complain_of_nothing(intake, error);
    return NULL;
}

void intake_free(Intake *intake) {
    if (!intake)
        return;
    g_clear_pointer(&intake->choices, g_ptr_array_unref);
    g_clear_pointer(&intake->students, g_ptr_array_unref);
    assignment_clear(&intake->assignment);
    cJSON_Delete(intake->late_policy);
    roster_free(intake->roster);
    download_free(intake->download);
    g_free(intake);
}

static bool holds(const File *upload, const File *file) {
    return file && g_str_has_prefix(file->path, upload->path) &&
           strchr("/", file->path[strlen(upload->path)]);
}

static cJSON *uploads_of(const Choice *choice, Layout layout) {
    enum { MOST_UPLOADS = 20 };
    cJSON *uploads = cJSON_CreateArray();
    for (guint i = 0, count = 0; layout_is_lms(layout) && i < choice->attempt->files->len; i++) {
        const File *file = choice->attempt->files->pdata[i];
        if (!file->is_upload || (!holds(file, choice->file) && count++ >= MOST_UPLOADS))
            continue;
        cJSON *upload = cJSON_CreateObject();
        json_add_text(upload, "path", file->path);
        json_add_text(upload, "name", file->own_path);
        if (file->attachment_id)
            json_add_text(upload, "canvas_attachment_id", file->attachment_id);
        cJSON_InsertItemInArray(uploads, holds(file, choice->file) ? 0 : MOST_UPLOADS + 1, upload);
    }
    return uploads;
}

static cJSON *submission_of(const Student *student, const Choice *choice, const Copy *copy, Layout layout) {
    if (!choice->attempt)
        return cJSON_CreateNull();
    g_autofree char *listed_time =
        student->person ? moment_parse(student->person->submitted, MOMENT_START) : NULL;
    const char *time = copy->latest ? copy->latest : choice->attempt->time;
    cJSON *submission = cJSON_CreateObject();
    json_add_text(submission, "group", student->group);
    json_add_text(submission, "submitted_at", time ? time : listed_time);
    cJSON_AddBoolToObject(submission, "marked_late", choice->attempt->marked_late);
    cJSON_AddNumberToObject(submission, "attempts", student->attempts->len);
    cJSON_AddItemToObject(submission, "uploads", uploads_of(choice, layout));
    json_add_text(submission, "graded_file", choice->file ? choice->file->path : NULL);
    cJSON *candidates = cJSON_AddArrayToObject(submission, "candidates");
    for (guint i = 0; i < choice->candidates->len; i++) {
        File *file = choice->candidates->pdata[i];
        cJSON_AddItemToArray(candidates, json_text_value(file->path));
        file->accounted_for = true;
    }
    json_add_text(submission, "source", copy->path);
    g_autofree char *other_files = other_files_digest(choice->attempt, copy->path != NULL);
    json_add_text(submission, "other_files", other_files);
    cJSON *passed_over =
        choice->passed_over->len > 0 ? cJSON_AddArrayToObject(submission, "passed_over") : NULL;
    for (guint i = 0; i < choice->passed_over->len; i++)
        cJSON_AddItemToArray(passed_over, json_text_value(choice->passed_over->pdata[i]));
    return submission;
}

static void add_what_is_left_out(cJSON *result, const Choice *choice) {
    g_autofree char *companions = files_listed(choice->companions);
    if (*companions)
        json_add_text(result, "companions", companions);
    if (choice->sealed)
        json_add_text(result, "sealed", choice->sealed->path);
    for (guint i = 0; i < choice->files->len; i++)
        if (((File *)choice->files->pdata[i])->form == FORM_MISNAMED)
            json_set(result, "misnamed", json_text_value(((File *)choice->files->pdata[i])->path));
}

static cJSON *planned_result(const Intake *intake, const Student *student, const Choice *choice,
                             GHashTable *shared, GError **error) {
    Layout layout = intake->download->layout;
    Copy copy = {0};
    g_autoptr(GError) problem = choice->problem ? g_error_copy(choice->problem) : NULL;
    if (!problem &&
        !sources_copy(intake->request->download.results_folder, &intake->assignment, student, choice, shared,
                      &copy, &problem) &&
        problem->domain != SOURCE_ERROR) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    if (choice->file && g_error_matches(problem, SOURCE_ERROR, SOURCE_MISSING))
        other_work_doubt_empty(&intake->assignment, student, choice, &problem);
    for (guint i = 0; i < choice->files->len; i++)
        ((File *)choice->files->pdata[i])->accounted_for = true;
    cJSON *result = cJSON_CreateObject();
    json_add_text(result, "student", student->key);
    json_add_text(result, "exercise", choice->exercise->id);
    cJSON_AddNumberToObject(result, "max_score", exercise_max_score(choice->exercise));
    json_add_text(result, "file",
                  copy.name      ? copy.name
                  : choice->file ? basename(choice->file->own_path)
                                 : NULL);
    cJSON_AddItemToObject(result, "identity", cJSON_Duplicate(student->identity, true));
    cJSON_AddItemToObject(result, "submission", submission_of(student, choice, &copy, layout));
    cJSON_AddNullToObject(result, "late");
    g_free(copy.path);
    g_free(copy.name);
    if (problem)
        planned_attempt_set_problem(result, problem->code, problem->message);
    add_what_is_left_out(result, choice);
    if (student->is_borrowing)
        cJSON_AddTrueToObject(result, "is_borrowed");
    if (choice->is_starter && !problem)
        cJSON_AddTrueToObject(result, "is_starter");
    if (choice->has_no_program)
        cJSON_AddTrueToObject(result, "has_no_program");
    return result;
}

static bool add_results(const Intake *intake, cJSON *results, GError **error) {
    g_autoptr(GHashTable) shared = sources_shared(intake->download);
    for (guint i = 0; i < intake->students->len; i++) {
        const GArray *choices = intake->choices->pdata[i];
        for (guint j = 0; j < choices->len; j++)
            if (!cJSON_AddItemToArray(results,
                                      planned_result(intake, intake->students->pdata[i],
                                                     &g_array_index(choices, Choice, j), shared, error)))
                return false;
    }
    return true;
}

/* Leaves the student with the attempts that came before this one. Returns whether there are any. */
static bool go_back_before(Student *student, const cJSON *planned) {
    const char *time = json_text_at(cJSON_GetObjectItem(planned, "submission"), "submitted_at");
    GPtrArray *attempts = student->attempts;
    if (attempts->len == 0 || !((Attempt *)attempts->pdata[attempts->len - 1])->time)
        return false;
    /* The first goes in any case, so that this ends. */
    do
        g_ptr_array_remove_index(attempts, 0);
    while (attempts->len > 0 && strcmp(((Attempt *)attempts->pdata[0])->time, time) >= 0);
    return attempts->len > 0;
}

/* Each is what would have been graded, had the student stopped there. */
static bool add_earlier_attempts_of(const Intake *intake, const Student *student, const Exercise *exercise,
                                    cJSON *result, GHashTable *shared, GError **error) {
    g_autoptr(GPtrArray) remaining = g_ptr_array_copy(student->attempts, NULL, NULL);
    Student earlier = *student;
    earlier.attempts = remaining;
    g_autoptr(cJSON) attempts = cJSON_CreateArray();
    cJSON *last = planned_attempt_copy(result);
    cJSON_AddItemToArray(attempts, last);
    while (go_back_before(&earlier, last)) {
        g_autoptr(GArray) choices = choices_for(&intake->assignment, &earlier);
        const Choice *choice = NULL;
        for (guint i = 0; i < choices->len; i++)
            if (g_array_index(choices, Choice, i).exercise == exercise)
                choice = &g_array_index(choices, Choice, i);
        if (!choice || g_error_matches(choice->problem, SOURCE_ERROR, SOURCE_MISSING))
            break;
        g_autoptr(cJSON) planned = planned_result(intake, &earlier, choice, shared, error);
        if (!planned)
            return false;
        cJSON_AddItemToArray(attempts, last = planned_attempt_copy(planned));
    }
    if (attempts->child->next)
        planned_result_set_attempts(result, g_steal_pointer(&attempts));
    return true;
}

static bool add_earlier_attempts(const Intake *intake, cJSON *results, GError **error) {
    g_autoptr(GHashTable) shared = sources_shared(intake->download);
    cJSON *result = results->child;
    for (guint i = 0; i < intake->students->len; i++) {
        const GArray *choices = intake->choices->pdata[i];
        for (guint j = 0; j < choices->len; j++, result = result->next)
            if (!add_earlier_attempts_of(intake, intake->students->pdata[i],
                                         g_array_index(choices, Choice, j).exercise, result, shared, error))
                return false;
    }
    return true;
}

static cJSON *batch_of(const Intake *intake, const cJSON *results, Layout layout, uint64_t seed) {
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *result;
    cJSON_ArrayForEach(result, results) {
        g_hash_table_add(present, (void *)json_text_at(result, "exercise"));
    }
    cJSON *batch = cJSON_CreateObject();
    json_add_text(batch, "layout", layout_names[layout]);
    cJSON_AddNumberToObject(batch, "seed", (double)seed);
    cJSON *exercises = cJSON_AddArrayToObject(batch, "exercises");
    const Course *course = intake->assignment.course;
    for (unsigned i = 0; i < course->exercise_count; i++) {
        if (!g_hash_table_contains(present, course->exercises[i].id))
            continue;
        cJSON *exercise = json_append_object(exercises);
        json_add_text(exercise, "id", course->exercises[i].id);
        json_add_text(exercise, "title", course->exercises[i].title);
        cJSON_AddNumberToObject(exercise, "max_score", exercise_max_score(&course->exercises[i]));
        rubric_add_manual(exercise, &course->exercises[i].rubric);
        cJSON_AddItemToObject(exercise, "starter", stored_code_starter(&course->exercises[i]));
    }
    cJSON_AddItemToObject(batch, "late_policy",
                          intake->late_policy ? cJSON_Duplicate(intake->late_policy, true)
                                              : cJSON_CreateNull());
    cJSON_AddNumberToObject(batch, "junk_files", intake->download->junk_count);
    return batch;
}

static cJSON *unmatched_list(const GPtrArray *students) {
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        if (!student->unmatched)
            continue;
        cJSON *entry = json_append_object(list);
        json_add_text(entry, "student", student->key);
        json_add_text(entry, "path", ((Attempt *)student->attempts->pdata[0])->path);
        json_add_text(entry, "reason", student->unmatched);
    }
    return list;
}

/* What the roster was taken to mean, where that may be wrong. An update names each borrower itself. */
static void note_assumptions(const Intake *intake, cJSON *plan) {
    const Student *borrower = NULL, *padded = NULL;
    unsigned borrowers = 0, padded_count = 0;
    for (guint i = 0; i < intake->students->len; i++) {
        const Student *student = intake->students->pdata[i];
        if (student->is_borrowing && borrowers++ == 0)
            borrower = student;
        if (student->padded_id && padded_count++ == 0)
            padded = student;
    }
    if (borrower && !intake->request->stored)
        class_plan_add_notice(
            plan,
            "another member's work counts for %u student%s who handed in nothing, such as %s in the group "
            "%s; if the roster's groups do not share their work, remove that column",
            borrowers, plural(borrowers), borrower->key, borrower->group);
    if (padded)
        class_plan_add_notice(plan,
                              "the roster's ids have lost their zeros, so those of %u student%s not in the "
                              "download were made as long as the others, as in %s",
                              padded_count, plural(padded_count), padded->padded_id);
}

/* Someone who is not on the roster is listed already. */
static void note_guessed_owners(const Intake *intake, cJSON *plan) {
    const Attempt *first = NULL;
    unsigned count = 0;
    for (guint i = 0; i < intake->students->len; i++) {
        const Student *student = intake->students->pdata[i];
        const Attempt *attempt = student->attempts->len > 0 ? student->attempts->pdata[0] : NULL;
        if (attempt && attempt->is_owner_guessed && !student->unmatched && count++ == 0)
            first = attempt;
    }
    if (first)
        class_plan_add_notice(
            plan,
            "the Canvas id of %u student%s is a guess: %s was taken for user %s's, but that number may be "
            "part of a group's name; give Canvas's gradebook as --roster before you export",
            count, plural(count), first->path, first->id);
}

cJSON *intake_plan(const Intake *intake, uint64_t seed, GError **error) {
    const IntakeRequest *request = intake->request;
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    cJSON_AddNumberToObject(plan, "format", RESULT_FORMAT);
    cJSON *results = cJSON_AddArrayToObject(plan, "results");
    if (!add_results(intake, results, error))
        return NULL;
    cJSON_AddItemToObject(plan, "roster", roster_to_json(intake->roster));
    cJSON_AddItemToObject(
        plan, "ignored",
        ignored_list(intake->download, &intake->assignment, intake->students, intake->roster));
    cJSON_AddItemToObject(plan, "unmatched", unmatched_list(intake->students));
    cJSON_AddArrayToObject(plan, "notices");
    if (request->stored)
        other_assignment_note_names(request->stored, intake->download, &intake->assignment, plan);
    note_guessed_owners(intake, plan);
    note_assumptions(intake, plan);
    UpdateRequest update = {request->stored, request->download.results_folder, request->download.course,
                            intake->download->layout};
    /* The earlier attempts come after `ignored`, which lists their files as passed over. */
    if (!add_earlier_attempts(intake, results, error) ||
        (update.stored && !update_plan(&update, plan, error)))
        return NULL;
    cJSON_AddItemToObject(plan, "batch",
                          batch_of(intake, cJSON_GetObjectItem(plan, "results"),
                                   update.stored ? update_layout(&update) : update.layout, seed));
    return g_steal_pointer(&plan);
}

bool intake_apply_late_policy(const Intake *intake, cJSON *plan, GError **error) {
    const char *path = intake->request->late_policy;
    return late_policy_apply(path ? path : "the stored late policy", intake->roster, plan, error);
}

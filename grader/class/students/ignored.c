#include "grader/class/students/ignored.h"

#include <string.h>

#include "grader/text/json_values.h"

static void ignore(cJSON *list, const Student *student, const char *path, const char *reason) {
    cJSON *entry = json_append_object(list);
    json_add_text(entry, "path", path);
    json_add_text(entry, "reason", reason);
    if (student)
        json_add_text(entry, "student", student->key);
}

static char *reason_for_source(const Assignment *assignment, const File *file, bool is_superseded) {
    const Exercise *exercise = assignment_exercise_of(assignment, file);
    if (file->is_loose)
        return g_strdup("a file outside a student's folder is graded only with --exercise");
    if (exercise && assignment->was_asked && !g_ptr_array_find(assignment->expected, exercise, NULL))
        return g_strdup_printf("it is for %s, which --exercise leaves out", exercise->id);
    if (is_superseded)
        return g_strdup("there is a later attempt");
    if (file->form == FORM_DRAFT)
        return g_strdup("a later cell overwrites it");
    return exercise ? g_strdup_printf("another file was taken for %s", exercise->id)
                    : g_strdup("it is not named after an exercise");
}

/* What it holds stands for it. */
static bool is_opened_archive(const File *file) {
    return file->kind == ITEM_ARCHIVE && !file->item->problem;
}

static bool holds_only_junk(const Attempt *attempt) {
    for (guint i = 0; i < attempt->files->len; i++) {
        const File *file = attempt->files->pdata[i];
        if (file->kind != ITEM_JUNK && !is_opened_archive(file))
            return false;
    }
    return true;
}

static int by_excuse(const void *a, const void *b) {
    return strcmp((*(File *const *)a)->excuse, (*(File *const *)b)->excuse);
}

/* A copy of the staff's library may be hundreds of files with one excuse, so only the first few are named. */
static void ignore_excused(cJSON *list, const Student *student, GPtrArray *files) {
    enum { MOST_NAMED = 8 };
    g_ptr_array_sort(files, by_excuse);
    for (guint first = 0, end = 0; first < files->len; first = end) {
        while (end < files->len && by_excuse(&files->pdata[first], &files->pdata[end]) == 0)
            end++;
        for (guint i = first, last = MIN(end, first + MOST_NAMED) - 1; i <= last; i++) {
            const File *file = files->pdata[i];
            g_autofree char *folded = g_strdup_printf("%s, like %u more", file->excuse, end - i - 1);
            ignore(list, student, file->path, i == last && i + 1 < end ? folded : file->excuse);
        }
    }
}

/* Then a report is not left out: a person reads it. */
static bool has_manual_criteria(const Assignment *assignment) {
    for (guint i = 0; i < assignment->expected->len; i++)
        if (((const Exercise *)assignment->expected->pdata[i])->rubric.manual_count > 0)
            return true;
    return assignment->commonest && assignment->commonest->rubric.manual_count > 0;
}

/* A clone may hold thousands of files that are no source, so they share one entry. Junk is named only where
 * the student would otherwise seem to have handed in nothing. */
static void ignore_rest_of(cJSON *list, const Assignment *assignment, const Student *student,
                           const Attempt *attempt) {
    bool is_superseded = student_handed_in_later(student, student->attempts->pdata[0], attempt);
    bool only_junk = holds_only_junk(attempt);
    const File *first_other = NULL;
    g_autoptr(GPtrArray) excused = g_ptr_array_new();
    unsigned others = 0;
    for (guint i = 0; i < attempt->files->len; i++) {
        File *file = attempt->files->pdata[i];
        if (file->accounted_for || is_opened_archive(file) || (file->kind == ITEM_JUNK && !only_junk))
            continue;
        file->accounted_for = true;
        if (!is_superseded && !file->item->problem && file_is_document(file) &&
            has_manual_criteria(assignment))
            continue;
        if (file->excuse && !is_superseded) {
            g_ptr_array_add(excused, file);
            continue;
        }
        const GError *problem = file->item->problem;
        g_autofree char *reason = problem ? g_strconcat("it ", problem->message, NULL)
                                  : file->kind == ITEM_SOURCE
                                      ? reason_for_source(assignment, file, is_superseded)
                                      : NULL;
        if (reason)
            ignore(list, student, file->path, reason);
        else if (others++ == 0)
            first_other = file;
    }
    ignore_excused(list, student, excused);
    g_autoptr(GString) reason = g_string_new(only_junk ? "it is a hidden, backup or system file"
                                                       : "it is not a .cu file or a header in use");
    if (others > 1)
        g_string_append_printf(reason, ", like %u more", others - 1);
    if (first_other)
        ignore(list, student, first_other->path, reason->str);
    if (attempt->files->len == 0 && assignment->expected->len == 0)
        ignore(list, student, attempt->path, "the folder holds no .cu file");
}

cJSON *ignored_list(const Download *download, const Assignment *assignment, const GPtrArray *students,
                    const Roster *roster) {
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        for (guint j = 0; j < student->attempts->len; j++)
            ignore_rest_of(list, assignment, student, student->attempts->pdata[j]);
    }
    for (guint i = 0; i < download->unowned->len; i++) {
        const File *file = download->unowned->pdata[i];
        g_autofree char *reason = file->item->problem ? g_strconcat("it ", file->item->problem->message, NULL)
                                  : layout_is_lms(download->layout)
                                      ? g_strdup_printf("its name is not one that %s gives a student's work",
                                                        layout_names[download->layout])
                                      : g_strdup("it is not a .cu file");
        if (!file->accounted_for)
            ignore(list, NULL, file->path, reason);
    }
    for (guint i = 0; roster && i < roster->others->len; i++) {
        g_autofree char *reason = g_strdup_printf("line %d has no id, so it is not taken for a student",
                                                  g_array_index(roster->others, int, i));
        ignore(list, NULL, basename(roster->sheet->path), reason);
    }
    if (roster && roster->rounded_id)
        ignore(list, NULL, basename(roster->sheet->path), roster->rounded_id);
    return list;
}

#include "grader/class/students/other_work.h"

#include <string.h>

#include "grader/class/download/cuda_text.h"
#include "grader/class/students/asked_names.h"
#include "grader/class/students/offers.h"
#include "grader/class/students/starters.h"
#include "harness/build/source.h"

static bool is_for_another(const Question *question, const File *file) {
    const Assignment *assignment = question->assignment;
    const GArray *uses = asked_names_uses(assignment, file);
    bool is_ours = false;
    for (guint i = 0; uses && i < uses->len; i++)
        is_ours |= g_array_index(uses, NameUse, i).exercise == question->exercise;
    const Exercise *named = assignment_exercise_of(assignment, file),
                   *exercise = named ? named : assignment_exercise_around(assignment, file);
    return exercise ? exercise != question->exercise : uses && !is_ours && !question->is_sole;
}

static bool is_header(const File *file) {
    g_autofree char *ending = item_ending(file->own_path);
    return file->kind == ITEM_TEXT && !file_is_host_source(file) && strcmp(ending, ".txt") != 0;
}

/* Such as vector-add.cu~, lab.cu.pdf or lab.cuda. */
static bool is_named_like_a_copy(const File *file) {
    return file->kind != ITEM_ARCHIVE &&
           g_regex_match_simple("\\A[^.].*\\.cu(?:da)?\\b", basename(file->own_path),
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Such as a notebook that was saved as .py, or an LMS's text box. A course's README may have an example. */
static bool has_pasted_program(const File *file) {
    if (file->kind != ITEM_OTHER || g_ascii_strncasecmp(basename(file->own_path), "readme", 6) == 0)
        return false;
    g_autofree char *text = file_text(file);
    return cuda_text_has_kernel(text) && g_regex_match_simple("\\bmain\\s*+\\(", text, G_REGEX_RAW, 0);
}

bool other_work_may_be_program(const Question *question, const File *file) {
    if (is_for_another(question, file) || offer_is_in_staffs_folder(file) ||
        asked_names_is_support(question->assignment, question->exercise, file))
        return false;
    bool is_named = file_mentions(file, question->exercise->id);
    bool is_lms_upload = file->is_upload && layout_is_lms(question->assignment->layout);
    /* A build leaves files with such names too, so not every one counts. */
    if (file->kind != ITEM_SOURCE && file->kind != ITEM_TEXT)
        return ((is_named || (is_lms_upload && file->kind == ITEM_OTHER)) && is_named_like_a_copy(file)) ||
               has_pasted_program(file);
    if (file->kind == ITEM_SOURCE || (is_named && file_is_host_source(file)))
        return !starters_hold(question, file);
    g_autofree char *text = file_text(file);
    return cuda_text_has_main(text) || (!is_header(file) && cuda_text_has_kernel(text));
}

/* Whether the source is named after an exercise that is not part of the assignment, and so may be misnamed.
 * One in that exercise's own folder is not, and neither is that exercise's starter. */
static bool may_be_misnamed(const Question *question, const File *file, const File *chosen) {
    const Assignment *assignment = question->assignment;
    Exercise *named = file->kind == ITEM_SOURCE ? assignment_exercise_of(assignment, file) : NULL;
    if (!named || !assignment_expects(assignment, question->exercise) ||
        assignment_expects(assignment, named))
        return false;
    const Exercise *around = assignment_exercise_around(assignment, file);
    return (!around || around == question->exercise ||
            around == assignment_exercise_around(assignment, chosen)) &&
           !offer_is_in_staffs_folder(file) &&
           !asked_names_is_support(assignment, question->exercise, file) && !starters_hold(question, file) &&
           !starters_hold(&(Question){.assignment = assignment, .exercise = named}, file);
}

/* Adds those of the attempt's files that may be the program, and are not among the chosen. */
static void add_programs(const Question *question, const Attempt *attempt, const Choice *choice,
                         bool is_starter) {
    for (guint i = 0; i < attempt->files->len; i++) {
        File *file = attempt->files->pdata[i];
        if (!g_ptr_array_find(choice->files, file, NULL) &&
            (other_work_may_be_program(question, file) ||
             (is_starter && may_be_misnamed(question, file, choice->file))))
            g_ptr_array_add(choice->candidates, file);
    }
}

/* Where the student has worked on some of several files, only one that is named like it rivals a starter. */
static void doubt_starter(const Question *question, const Student *student, Choice *choice) {
    g_autoptr(GPtrArray) untouched = g_ptr_array_new();
    for (guint i = 0; i < choice->files->len; i++)
        if (starters_hold(question, choice->files->pdata[i]))
            g_ptr_array_add(untouched, choice->files->pdata[i]);
    if (untouched->len == 0)
        return;
    bool is_all = choice->is_starter = untouched->len == choice->files->len;
    for (guint i = 0; i < student->attempts->len; i++)
        add_programs(question, student->attempts->pdata[i], choice, is_all);
    for (guint i = choice->candidates->len; i-- > 0;) {
        const File *file = choice->candidates->pdata[i];
        bool is_rival = is_all;
        for (guint j = 0; j < untouched->len; j++)
            is_rival |= file_mentions(file, basename(((File *)untouched->pdata[j])->own_path));
        if (!is_rival || starters_have_other_file_named(question, file))
            g_ptr_array_remove_index(choice->candidates, i);
    }
    if (is_all && choice->sealed)
        g_ptr_array_add(choice->candidates, (File *)choice->sealed);
    g_autofree char *starters = files_listed(untouched), *list = files_listed(choice->candidates);
    if (*list)
        choice->problem =
            g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE,
                        "%s is the untouched starter, but %s could be meant instead", starters, list);
}

static void doubt_later(const Question *question, const Attempt *later, Choice *choice) {
    add_programs(question, later, choice, false);
    g_autofree char *list = files_listed(choice->candidates);
    if (*list || later->has_pasted_kernel)
        choice->problem = g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE,
                                      "%s was handed in after %s, and could be meant instead",
                                      *list ? list : later->path, choice->file->path);
}

/* Unless it is for another exercise, or mends a header, which the build takes from it. */
static void note_later(const Question *question, const Attempt *later, Choice *choice) {
    const char *path = later->files->len == 0 ? later->path : NULL;
    for (guint i = 0; i < later->files->len; i++) {
        const File *file = later->files->pdata[i];
        if (!question->is_sole && file->kind == ITEM_SOURCE && is_for_another(question, file))
            return;
        if (!path && !is_header(file))
            path = file->path;
    }
    if (path)
        g_ptr_array_add(choice->passed_over, (void *)path);
}

/* A notebook or a text file beside the source often holds the same program, and then it is of no interest. */
static void note_other_forms(const Question *question, Choice *choice) {
    for (guint i = 0; i < choice->attempt->files->len; i++) {
        const File *file = choice->attempt->files->pdata[i];
        if (file->kind == ITEM_SOURCE && file->form != choice->file->form &&
            (file->form != FORM_DRAFT || choice->file->form == FORM_CELL) &&
            !g_ptr_array_find(choice->files, file, NULL) && other_work_may_be_program(question, file) &&
            !starters_compare_equal(file, choice->file))
            g_ptr_array_add(choice->passed_over, (void *)file->path);
    }
}

void other_work_weigh(const Question *question, const Student *student, Choice *choice) {
    doubt_starter(question, student, choice);
    for (guint i = 0; i < student->attempts->len && !choice->problem; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        if (!student_handed_in_later(student, attempt, choice->attempt))
            continue;
        doubt_later(question, attempt, choice);
        note_later(question, attempt, choice);
    }
    if (choice->problem)
        g_ptr_array_set_size(choice->passed_over, 0);
    else
        note_other_forms(question, choice);
}

void other_work_doubt_empty(const Assignment *assignment, const Student *student, const Choice *choice,
                            GError **problem) {
    if (choice->files->len > 1)
        return;
    for (guint i = 0; i < student->attempts->len; i++)
        add_programs(&(Question){assignment, choice->exercise, true, false}, student->attempts->pdata[i],
                     choice, false);
    g_autofree char *list = files_listed(choice->candidates);
    if (!*list)
        return;
    g_clear_error(problem);
    g_set_error(problem, SOURCE_ERROR, SOURCE_UNSUITABLE, "%s is empty, but %s could be meant instead",
                choice->file->path, list);
}

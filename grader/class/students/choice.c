#include "grader/class/students/choice.h"

#include "grader/class/students/declared_choice.h"
#include "grader/class/students/inferred_choice.h"
#include "grader/class/students/other_work.h"
#include "harness/build/source.h"

static void choice_clear(void *data) {
    Choice *choice = data;
    g_ptr_array_unref(choice->files);
    g_ptr_array_unref(choice->candidates);
    g_ptr_array_unref(choice->companions);
    g_ptr_array_unref(choice->passed_over);
    g_clear_error(&choice->problem);
}

static void answer(const Question *question, const Student *student, GArray *choices) {
    Choice choice = {.exercise = question->exercise,
                     .files = g_ptr_array_new(),
                     .candidates = g_ptr_array_new(),
                     .companions = g_ptr_array_new(),
                     .passed_over = g_ptr_array_new()};
    bool found =
        (question->exercise->is_declared ? declared_choose : inferred_choose)(question, student, &choice);
    if (student->mix_up) {
        g_clear_error(&choice.problem);
        choice.problem = g_error_new_literal(SOURCE_ERROR, SOURCE_UNSUITABLE, student->mix_up);
    }
    if (choice.file && !choice.problem)
        other_work_weigh(question, student, &choice);
    if (found || question->is_expected)
        g_array_append_val(choices, choice);
    else
        choice_clear(&choice);
}

static bool has_sealed_file(const Student *student) {
    for (guint i = 0; i < student->attempts->len; i++)
        if (attempt_sealed_file(student->attempts->pdata[i]))
            return true;
    return false;
}

GArray *choices_for(const Assignment *assignment, const Student *student) {
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_set_clear_func(choices, choice_clear);
    for (unsigned i = 0; i < assignment->course->exercise_count; i++) {
        Exercise *exercise = &assignment->course->exercises[i];
        bool is_expected = assignment_expects(assignment, exercise);
        if (is_expected || !assignment->was_asked)
            answer(
                &(Question){assignment, exercise, is_expected, is_expected && assignment->expected->len == 1},
                student, choices);
    }
    /* Whoever is in the class gets some result, even when nothing in particular is expected. */
    bool is_in_class = student->person || layout_is_lms(assignment->layout) || has_sealed_file(student);
    if (choices->len == 0 && is_in_class && assignment->commonest)
        answer(&(Question){assignment, assignment->commonest, true, false}, student, choices);
    return choices;
}

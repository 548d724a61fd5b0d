/* The source is looked for in the latest attempt that has anything for the exercise. */
#include "grader/class/students/inferred_choice.h"

#include <string.h>

#include "grader/class/students/offers.h"
#include "grader/class/students/other_work.h"
#include "harness/build/source.h"

/* How well a source's path fits an exercise. */
typedef enum { FITS_NOT, FITS_UNNAMED, FITS_UNNAMED_AT_TOP, FITS_NAMED, FITS_NAMED_AT_TOP } Fit;

static Fit fit_of(const Question *question, const File *file) {
    const Exercise *by_name = assignment_exercise_of(question->assignment, file),
                   *by_folder = by_name ? NULL : assignment_exercise_around(question->assignment, file);
    /* In a plain folder, NAME/EXERCISE.cu is the file whatever the subfolders hold. */
    bool at_top = question->assignment->layout == LAYOUT_PLAIN && !strchr(file->own_path, '/');
    if (by_name == question->exercise || (file->is_loose && question->is_sole))
        return at_top && !g_regex_match_simple("\\(\\d+\\)", file->own_path, G_REGEX_RAW, 0)
                   ? FITS_NAMED_AT_TOP
                   : FITS_NAMED;
    if (by_name || (by_folder && by_folder != question->exercise))
        return FITS_NOT;
    if (!file->is_loose && question->is_expected && file_mentions(file, question->exercise->id))
        return FITS_NAMED;
    return at_top && question->is_sole ? FITS_UNNAMED_AT_TOP : FITS_UNNAMED;
}

/* What a student handed in at one time or, if their attempts cannot be ordered, at any. */
typedef struct {
    const Attempt *attempt;
    GArray *offers;
    File *sealed; /* an archive or a folder that could not be opened, or NULL */
    bool has_sources;
} Round;

/* Starts at the attempt `*next`, and leaves that at the next round's. */
static Round round_of(const Question *question, const Student *student, guint *next) {
    Round round = {student->attempts->pdata[*next], offers_new(), NULL, false};
    for (; *next < student->attempts->len; ++*next) {
        const Attempt *attempt = student->attempts->pdata[*next];
        if (student_handed_in_later(student, round.attempt, attempt))
            break;
        round.sealed = round.sealed ? round.sealed : attempt_sealed_file(attempt);
        for (guint i = 0; i < attempt->files->len; i++) {
            File *file = attempt->files->pdata[i];
            Fit fit = file->kind == ITEM_SOURCE ? fit_of(question, file) : FITS_NOT;
            round.has_sources |= file->kind == ITEM_SOURCE;
            if (fit != FITS_NOT)
                g_array_append_val(
                    round.offers,
                    ((Offer){.file = file, .attempt = attempt, .fit = fit, .is_named = fit >= FITS_NAMED}));
        }
    }
    return round;
}

static void settle(Choice *choice, const Round *round, bool is_meant) {
    g_autofree char *list = files_listed(choice->candidates);
    bool has_starter = false;
    for (guint i = 0; i < round->offers->len; i++)
        has_starter |= g_array_index(round->offers, Offer, i).is_starter;
    if (choice->candidates->len > 1)
        choice->problem =
            g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "several files could be the one to grade: %s", list);
    else if (!is_meant)
        choice->problem =
            g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "there is no %s.cu%s, but %s could be meant for it",
                        choice->exercise->id, has_starter ? " besides the untouched starter" : "", list);
    if (choice->problem)
        return;
    choice->file = g_ptr_array_steal_index(choice->candidates, 0);
    g_ptr_array_add(choice->files, choice->file);
    choice->sealed = round->sealed;
    if (choice->file->item->problem)
        choice->problem = file_problem(choice->file);
}

/* Whether the path says that it is for the exercise. */
static bool is_for(const Question *question, const Offer *offer) {
    return offer->is_named ||
           assignment_exercise_around(question->assignment, offer->file) == question->exercise;
}

/* Returns false if the round has nothing for the exercise, so that an earlier one should be tried. */
static bool choose_in(const Question *question, const Round *round, Choice *choice) {
    bool is_wanted = question->is_expected;
    for (guint i = 0; i < round->offers->len; i++)
        is_wanted |= is_for(question, &g_array_index(round->offers, Offer, i));
    const Offer *best = is_wanted ? offers_best(question, round->offers, choice->candidates) : NULL;
    if (is_wanted && round->sealed && !(best && best->is_named)) {
        choice->attempt = round->attempt;
        choice->problem = file_problem(round->sealed);
        round->sealed->accounted_for = true;
    } else if (best) {
        choice->attempt = best->attempt;
        settle(choice, round, question->is_sole || is_for(question, best));
    }
    return choice->file || choice->problem;
}

static bool may_be_companion(const Question *question, const File *file, const File *chosen) {
    if ((file->kind != ITEM_SOURCE && !file_is_host_source(file)) ||
        strcmp(file->own_path, chosen->own_path) == 0)
        return false;
    const Exercise *by_folder = assignment_exercise_around(question->assignment, file);
    return !assignment_exercise_of(question->assignment, file) &&
           (!by_folder || by_folder == question->exercise);
}

/* From every attempt, because files that are uploaded one by one may each make their own. */
static void find_companions(const Question *question, const Student *student, Choice *choice) {
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        for (guint j = 0; j < attempt->files->len; j++)
            if (may_be_companion(question, attempt->files->pdata[j], choice->file))
                g_ptr_array_add(choice->companions, attempt->files->pdata[j]);
    }
}

/* Work in another form, such as vector-add.cpp, vector-add.cu~ or a PDF alone, is for a person to look at. */
static bool may_be_the_work(const Question *question, const File *file, bool has_sources) {
    const Assignment *assignment = question->assignment;
    bool is_lms = layout_is_lms(assignment->layout);
    if (file->kind != ITEM_SOURCE)
        return (is_lms && !has_sources) || other_work_may_be_program(question, file) ||
               ((file->kind == ITEM_TEXT || file->kind == ITEM_JUNK) &&
                file_mentions(file, question->exercise->id));
    /* Most of the class handed in this exercise alone, so a source named after another may be misnamed. */
    const Exercise *named = assignment_exercise_of(assignment, file);
    return is_lms && question->is_sole && !assignment->was_asked && named && named != question->exercise;
}

static void explain_absence(const Question *question, const Student *student, bool has_sources,
                            Choice *choice) {
    choice->attempt = student->attempts->len > 0 ? student->attempts->pdata[0] : NULL;
    bool has_program = false;
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        has_program |= attempt->has_pasted_kernel;
        for (guint j = 0; j < attempt->files->len; j++) {
            File *file = attempt->files->pdata[j];
            if (!may_be_the_work(question, file, has_sources))
                continue;
            g_ptr_array_add(choice->candidates, file);
            has_program |= file_is_code(file) || other_work_may_be_program(question, file);
        }
    }
    choice->has_no_program = choice->candidates->len > 0 && !has_program && !student->mix_up;
    g_autofree char *list = files_listed(choice->candidates);
    if (*list)
        choice->problem = g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "there is no %s.cu, only %s",
                                      question->exercise->id, list);
    else if (choice->attempt)
        choice->problem =
            g_error_new(SOURCE_ERROR, SOURCE_MISSING, "there is no %s.cu", question->exercise->id);
    else
        choice->problem = student_absence(student);
}

bool inferred_choose(const Question *question, const Student *student, Choice *choice) {
    bool found = false, has_sources = false;
    for (guint next = 0; next < student->attempts->len && !found;) {
        Round round = round_of(question, student, &next);
        found = choose_in(question, &round, choice);
        has_sources |= round.has_sources;
        g_array_unref(round.offers);
    }
    if (choice->file)
        find_companions(question, student, choice);
    if (!found && question->is_expected)
        explain_absence(question, student, has_sources, choice);
    return found;
}

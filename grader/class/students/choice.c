#include "grader/class/students/choice.h"

#include <string.h>

#include "grader/class/students/asked_names.h"
#include "grader/class/students/declared_choice.h"
#include "grader/text/comparable.h"
#include "harness/build/source.h"

static Exercise *exercise_of_name(const Assignment *assignment, const char *name) {
    g_autofree char *restored = name_without_copy_mark(assignment->layout, name);
    g_autofree char *stem = item_stem(name), *restored_stem = item_stem(restored);
    Exercise *exercise = name_exercise(assignment->course, stem);
    return exercise || strcmp(stem, restored_stem) == 0 ? exercise
                                                        : name_exercise(assignment->course, restored_stem);
}

Exercise *assignment_exercise_around(const Assignment *assignment, const File *file) {
    g_auto(GStrv) parts = g_strsplit(file->own_path, "/", 0);
    Exercise *exercise = NULL;
    for (int i = (int)g_strv_length(parts) - 2; i >= 0 && !exercise; i--)
        exercise = exercise_of_name(assignment, parts[i]);
    return exercise;
}

Exercise *assignment_exercise_of(const Assignment *assignment, const File *file) {
    return file->is_loose ? NULL : exercise_of_name(assignment, basename(file->own_path));
}

/* A source, with what its path says. */
typedef struct {
    File *file;
    const Attempt *attempt;
    Exercise *by_name, *by_folder;
} Offer;

static void add_offers(GArray *offers, const Assignment *assignment, const Attempt *attempt) {
    for (guint i = 0; i < attempt->files->len; i++) {
        File *file = attempt->files->pdata[i];
        if (file->kind != ITEM_SOURCE)
            continue;
        Exercise *by_name = assignment_exercise_of(assignment, file);
        Offer offer = {file, attempt, by_name, by_name ? NULL : assignment_exercise_around(assignment, file)};
        g_array_append_val(offers, offer);
    }
}

/* Returns how many students or groups handed in any source. One's attempts are adjacent. */
static unsigned count_takers(const Assignment *assignment, const GPtrArray *attempts, unsigned *takers) {
    unsigned with_sources = 0;
    for (guint i = 0; i < attempts->len;) {
        g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));
        g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
        const char *id = ((Attempt *)attempts->pdata[i])->id;
        for (; i < attempts->len && strcmp(((Attempt *)attempts->pdata[i])->id, id) == 0; i++) {
            add_offers(offers, assignment, attempts->pdata[i]);
            declared_add_exercises_of(assignment, attempts->pdata[i], taken);
        }
        with_sources += offers->len > 0 || g_hash_table_size(taken) > 0;
        for (guint j = 0; j < offers->len; j++) {
            const Offer *offer = &g_array_index(offers, Offer, j);
            Exercise *exercise = offer->by_name ? offer->by_name : offer->by_folder;
            if (exercise && !exercise->is_declared)
                g_hash_table_add(taken, exercise);
        }
        for (unsigned j = 0; j < assignment->course->exercise_count; j++)
            takers[j] += g_hash_table_contains(taken, &assignment->course->exercises[j]);
    }
    return with_sources;
}

Assignment assignment_of(const Download *download, const Course *course, const GPtrArray *asked,
                         bool has_roster) {
    Assignment assignment = {
        course, download->layout,       g_ptr_array_copy((GPtrArray *)asked, NULL, NULL), asked->len > 0,
        NULL,   asked_names_new(course)};
    if (assignment.was_asked)
        return assignment;
    g_autofree unsigned *takers = g_new0(unsigned, course->exercise_count);
    unsigned with_sources = count_takers(&assignment, download->attempts, takers), most = 0;
    /* One student's stray file must not make the rest of the class `missing`. A bare folder expects nothing.
     */
    bool is_one_assignment = has_roster || layout_is_lms(download->layout);
    for (unsigned i = 0; i < course->exercise_count; i++) {
        if (is_one_assignment && takers[i] > 0 && 2 * takers[i] >= with_sources)
            g_ptr_array_add(assignment.expected, &course->exercises[i]);
        if (takers[i] > most) {
            most = takers[i];
            assignment.commonest = &course->exercises[i];
        }
    }
    return assignment;
}

void assignment_clear(Assignment *assignment) {
    g_clear_pointer(&assignment->expected, g_ptr_array_unref);
    g_clear_pointer(&assignment->names, g_hash_table_unref);
}

/* What a student handed in at one time or, if their attempts cannot be ordered, at any. */
typedef struct {
    const Attempt *attempt;
    GArray *offers;
    File *sealed; /* an archive or a folder that could not be opened, or NULL */
} Round;

static void round_clear(void *round) {
    g_array_unref(((Round *)round)->offers);
}

static GArray *rounds_of(const Assignment *assignment, const Student *student) {
    GArray *rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    g_array_set_clear_func(rounds, round_clear);
    Round *round = NULL;
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        if (!round || student_handed_in_later(student, round->attempt, attempt)) {
            g_array_append_val(rounds, ((Round){attempt, g_array_new(FALSE, FALSE, sizeof(Offer)), NULL}));
            round = &g_array_index(rounds, Round, rounds->len - 1);
        }
        add_offers(round->offers, assignment, attempt);
        for (guint j = 0; j < attempt->files->len; j++) {
            File *file = attempt->files->pdata[j];
            if (file->item->problem && (file->kind == ITEM_ARCHIVE || file->kind == ITEM_FOLDER))
                round->sealed = file;
        }
    }
    return rounds;
}

static bool mentions(const File *file, const Exercise *exercise) {
    g_autofree char *name = comparable_letters(basename(file->own_path)),
                    *id = comparable_letters(exercise->id);
    return strstr(name, id) != NULL;
}

/* How well a source's path fits an exercise. Only the best fits are candidates. */
typedef enum { FITS_NOT, FITS_UNNAMED, FITS_UNNAMED_AT_TOP, FITS_NAMED, FITS_NAMED_AT_TOP } Fit;

static Fit fit_of(const Question *question, const Offer *offer) {
    /* In a plain folder, NAME/EXERCISE.cu is the file whatever the subfolders hold. */
    const File *file = offer->file;
    bool at_top = question->assignment->layout == LAYOUT_PLAIN && !strchr(file->own_path, '/');
    if (offer->by_name == question->exercise || (file->is_loose && question->is_sole))
        return at_top && !g_regex_match_simple("\\(\\d+\\)", file->own_path, G_REGEX_RAW, 0)
                   ? FITS_NAMED_AT_TOP
                   : FITS_NAMED;
    if (offer->by_name || (offer->by_folder && offer->by_folder != question->exercise))
        return FITS_NOT;
    if (!file->is_loose && question->is_expected && mentions(file, question->exercise))
        return FITS_NAMED;
    return at_top && question->is_sole ? FITS_UNNAMED_AT_TOP : FITS_UNNAMED;
}

static void settle(Choice *choice, const Round *round, bool is_meant) {
    g_autofree char *list = files_listed(choice->candidates);
    if (choice->candidates->len > 1 || !is_meant) {
        choice->problem =
            choice->candidates->len > 1
                ? g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "several files could be the one to grade: %s",
                              list)
                : g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE,
                              "there is no %s.cu, but %s could be meant for it", choice->exercise->id, list);
        return;
    }
    choice->file = g_ptr_array_steal_index(choice->candidates, 0);
    g_ptr_array_add(choice->files, choice->file);
    choice->sealed = round->sealed;
    if (choice->file->item->problem)
        choice->problem = file_problem(choice->file);
}

/* Returns false if the round has nothing for the exercise, so that an earlier one should be tried. */
static bool choose_in(const Question *question, const Round *round, Choice *choice) {
    Fit best = FITS_UNNAMED;
    bool is_meant = question->is_sole;
    for (guint i = 0; i < round->offers->len; i++) {
        const Offer *offer = &g_array_index(round->offers, Offer, i);
        Fit fit = fit_of(question, offer);
        is_meant |= fit >= FITS_NAMED || offer->by_folder == question->exercise;
        if (fit > best) {
            best = fit;
            g_ptr_array_set_size(choice->candidates, 0);
        }
        if (fit == best) {
            g_ptr_array_add(choice->candidates, offer->file);
            choice->attempt = offer->attempt;
        }
    }
    bool is_wanted = question->is_expected || (is_meant && choice->candidates->len > 0);
    if (is_wanted && best < FITS_NAMED && round->sealed) {
        choice->attempt = round->attempt;
        choice->problem = file_problem(round->sealed);
        round->sealed->accounted_for = true;
    } else if (is_wanted && choice->candidates->len > 0) {
        settle(choice, round, is_meant);
    } else {
        g_ptr_array_set_size(choice->candidates, 0);
    }
    return choice->file || choice->problem;
}

static bool is_host_source(const File *file) {
    return file->kind == ITEM_TEXT &&
           g_regex_match_simple("\\.(c|cc|cpp|cxx)\\z", file->own_path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool may_be_companion(const Question *question, const File *file, const File *chosen) {
    if ((file->kind != ITEM_SOURCE && !is_host_source(file)) || strcmp(file->own_path, chosen->own_path) == 0)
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

/* Such as vector-add.cpp, which must not be passed over for an earlier attempt. */
static bool holds_misnamed_source(const Question *question, const Attempt *attempt) {
    for (guint i = 0; i < attempt->files->len; i++) {
        const File *file = attempt->files->pdata[i];
        if (is_host_source(file) && mentions(file, question->exercise))
            return true;
    }
    return false;
}

/* Work in another form, such as vector-add.cpp, vector-add.cu~ or a PDF alone, is for a person to look at. */
static bool may_be_the_work(const Question *question, const File *file, bool has_sources) {
    const Assignment *assignment = question->assignment;
    bool is_lms = layout_is_lms(assignment->layout);
    if (file->kind != ITEM_SOURCE)
        return (is_lms && !has_sources) ||
               ((file->kind == ITEM_TEXT || file->kind == ITEM_JUNK) && mentions(file, question->exercise));
    /* Most of the class handed in this exercise alone, so a source named after another may be misnamed. */
    const Exercise *named = assignment_exercise_of(assignment, file);
    return is_lms && question->is_sole && !assignment->was_asked && named && named != question->exercise;
}

static void explain_absence(const Question *question, const Student *student, bool has_sources,
                            Choice *choice) {
    choice->attempt = student->attempts->len > 0 ? student->attempts->pdata[0] : NULL;
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        for (guint j = 0; j < attempt->files->len; j++)
            if (may_be_the_work(question, attempt->files->pdata[j], has_sources))
                g_ptr_array_add(choice->candidates, attempt->files->pdata[j]);
    }
    g_autofree char *list = files_listed(choice->candidates);
    if (*list)
        choice->problem = g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "there is no %s.cu, only %s",
                                      question->exercise->id, list);
    else if (student->doubt && !choice->attempt)
        choice->problem = g_error_new_literal(SOURCE_ERROR, SOURCE_UNSUITABLE, student->doubt);
    else if (choice->attempt)
        choice->problem =
            g_error_new(SOURCE_ERROR, SOURCE_MISSING, "there is no %s.cu", question->exercise->id);
    else
        choice->problem = g_error_new_literal(SOURCE_ERROR, SOURCE_MISSING, "nothing was handed in");
}

static void choice_clear(void *data) {
    Choice *choice = data;
    g_ptr_array_unref(choice->files);
    g_ptr_array_unref(choice->candidates);
    g_ptr_array_unref(choice->companions);
    g_clear_error(&choice->problem);
}

static bool choose_inferred(const Question *question, const Student *student, const GArray *rounds,
                            Choice *choice) {
    bool found = false, has_sources = false;
    for (guint i = 0; i < rounds->len && !found; i++) {
        const Round *round = &g_array_index(rounds, Round, i);
        found = choose_in(question, round, choice);
        has_sources |= round->offers->len > 0;
        if (question->is_expected && holds_misnamed_source(question, round->attempt))
            break;
    }
    if (choice->file)
        find_companions(question, student, choice);
    if (!found && question->is_expected)
        explain_absence(question, student, has_sources, choice);
    return found;
}

static void answer(const Question *question, const Student *student, const GArray *rounds, GArray *choices) {
    Choice choice = {.exercise = question->exercise,
                     .files = g_ptr_array_new(),
                     .candidates = g_ptr_array_new(),
                     .companions = g_ptr_array_new()};
    bool found = question->exercise->is_declared ? declared_choose(question, student, &choice)
                                                 : choose_inferred(question, student, rounds, &choice);
    if (student->mix_up) {
        g_clear_error(&choice.problem);
        choice.problem = g_error_new_literal(SOURCE_ERROR, SOURCE_UNSUITABLE, student->mix_up);
    }
    if (found || question->is_expected)
        g_array_append_val(choices, choice);
    else
        choice_clear(&choice);
}

GArray *choices_for(const Assignment *assignment, const Student *student) {
    g_autoptr(GArray) rounds = rounds_of(assignment, student);
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_set_clear_func(choices, choice_clear);
    for (unsigned i = 0; i < assignment->course->exercise_count; i++) {
        Exercise *exercise = &assignment->course->exercises[i];
        bool is_expected = g_ptr_array_find(assignment->expected, exercise, NULL);
        if (is_expected || !assignment->was_asked)
            answer(
                &(Question){assignment, exercise, is_expected, is_expected && assignment->expected->len == 1},
                student, rounds, choices);
    }
    /* Whoever is in the class gets some result, even when nothing in particular is expected. */
    bool is_in_class = student->person || layout_is_lms(assignment->layout) ||
                       (rounds->len > 0 && g_array_index(rounds, Round, 0).sealed);
    if (choices->len == 0 && is_in_class && assignment->commonest)
        answer(&(Question){assignment, assignment->commonest, true, false}, student, rounds, choices);
    return choices;
}

void choice_doubt_empty(const Assignment *assignment, const Student *student, const Choice *choice,
                        GError **problem) {
    /* In a plain folder, NAME/EXERCISE.cu is the file whatever else is there. */
    if (assignment->layout == LAYOUT_PLAIN || choice->files->len > 1)
        return;
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    for (guint i = 0; i < student->attempts->len; i++)
        add_offers(offers, assignment, student->attempts->pdata[i]);
    for (guint i = 0; i < offers->len; i++) {
        const Offer *offer = &g_array_index(offers, Offer, i);
        bool is_spare =
            !choice->exercise->is_declared || g_ptr_array_find(choice->companions, offer->file, NULL);
        if (offer->file != choice->file && is_spare &&
            fit_of(&(Question){assignment, choice->exercise, true, false}, offer) != FITS_NOT)
            g_ptr_array_add(choice->candidates, offer->file);
    }
    g_autofree char *list = files_listed(choice->candidates);
    if (!*list)
        return;
    g_clear_error(problem);
    g_set_error(problem, SOURCE_ERROR, SOURCE_UNSUITABLE, "%s is empty, but %s could be meant instead",
                choice->file->path, list);
}

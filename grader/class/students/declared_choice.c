/* Each of the `submit` is looked for by itself, in the latest attempt that has anything for it. There the
 * best fit is taken. Two that fit equally, or one that another exercise could claim, are left to a person. */
#include "grader/class/students/declared_choice.h"

#include <string.h>

#include "grader/class/students/asked_names.h"
#include "grader/class/students/offers.h"
#include "grader/class/students/other_work.h"
#include "grader/class/students/starters.h"
#include "harness/build/source.h"

typedef enum {
    FITS_NOT,
    FITS_STAFFS_FOLDER, /* it has the name, but lies where a course keeps its starters or solutions */
    FITS_ENDING,        /* it has another name, which says nothing */
    FITS_CONTESTED,     /* it has the name, and so has a file of another exercise */
    FITS_ID,            /* it is named after the exercise instead */
    FITS_NAME,
    FITS_PLACE, /* it has the name, and lies at the top, at the path asked for or in the exercise's folder */
} Fit;

static bool is_expected(const Assignment *assignment, const Exercise *exercise) {
    return g_ptr_array_find(assignment->expected, exercise, NULL);
}

/* Of the student's work, or of an archive in it. */
static bool lies_at_top(const File *file) {
    g_autofree char *folder = g_path_get_dirname(file->own_path);
    return !strchr(file->own_path, '/') || item_kind_of(folder) == ITEM_ARCHIVE;
}

static bool has_its_folders(const File *file, const NameUse *use) {
    return strchr(use->path, '/') && asked_names_path_fits(file, use);
}

/* Another exercise that could mean this file too, or NULL. An expected one yields only to its like. */
static const Exercise *rival_for(const Question *question, const File *file, const NameUse *own) {
    const GArray *uses = asked_names_uses(question->assignment, file);
    for (guint i = 0; i < uses->len; i++) {
        const NameUse *use = &g_array_index(uses, NameUse, i);
        if (use->exercise != question->exercise &&
            (!has_its_folders(file, own) || has_its_folders(file, use)) &&
            (!question->is_expected ||
             (!use->is_support && is_expected(question->assignment, use->exercise))))
            return use->exercise;
    }
    return NULL;
}

/* NULL unless the file has the name of `wanted`, and does not lie at the path of a namesake. */
static const NameUse *use_as(const Question *question, const File *file, const char *wanted) {
    const GArray *uses = asked_names_uses(question->assignment, file);
    const NameUse *own = NULL;
    size_t own_length = 0, other_length = 0;
    for (guint i = 0; uses && i < uses->len; i++) {
        const NameUse *use = &g_array_index(uses, NameUse, i);
        size_t length = has_its_folders(file, use) ? strlen(use->path) : 0;
        if (use->path == wanted)
            own = use, own_length = length;
        else if (use->exercise == question->exercise || !use->is_support)
            other_length = MAX(other_length, length);
    }
    return own_length >= other_length ? own : NULL;
}

static bool lies_in_anothers_folder(const Question *question, const File *file) {
    const Exercise *around = assignment_exercise_around(question->assignment, file);
    return around && around != question->exercise;
}

/* Whether no exercise has a claim on it, by its name or its folder, unless this one by its id. */
static bool is_spare(const Question *question, const File *file) {
    const Assignment *assignment = question->assignment;
    const Exercise *named = assignment_exercise_of(assignment, file);
    const GArray *uses = asked_names_uses(assignment, file);
    bool is_claimed = false;
    for (guint i = 0; uses && i < uses->len; i++) {
        const NameUse *use = &g_array_index(uses, NameUse, i);
        /* A common name such as main.cu says little, if that exercise is not being graded. */
        is_claimed |= use->exercise == question->exercise || !question->is_sole;
    }
    return !is_claimed && (!named || named == question->exercise) && !lies_in_anothers_folder(question, file);
}

static bool ends_alike(const File *file, const char *wanted) {
    g_autofree char *ending = item_ending(file->own_path), *wanted_ending = item_ending(wanted);
    return file->kind == ITEM_SOURCE
               ? item_kind_of(wanted) == ITEM_SOURCE
               : file->kind != ITEM_JUNK && *ending && strcmp(ending, wanted_ending) == 0;
}

static Fit fit_under_another_name(const Question *question, const File *file, const char *wanted) {
    const Exercise *exercise = question->exercise;
    if (exercise->submit[1] || !ends_alike(file, wanted) || !is_spare(question, file) ||
        offer_is_in_staffs_folder(file))
        return FITS_NOT;
    if (assignment_exercise_of(question->assignment, file) == exercise &&
        !asked_names_uses(question->assignment, file))
        return FITS_ID;
    return question->is_sole || assignment_exercise_around(question->assignment, file) ? FITS_ENDING
                                                                                       : FITS_NOT;
}

static Fit fit_of(const Question *question, const File *file, const char *wanted) {
    const Exercise *exercise = question->exercise;
    if (file->is_loose)
        return question->is_sole && !exercise->submit[1] && file->kind == ITEM_SOURCE ? FITS_NAME : FITS_NOT;
    const NameUse *use = use_as(question, file, wanted);
    if (!use)
        return fit_under_another_name(question, file, wanted);
    bool has_path = has_its_folders(file, use);
    if (asked_names_is_support(question->assignment, exercise, file) ||
        (!has_path && lies_in_anothers_folder(question, file)))
        return FITS_NOT;
    if (!has_path && offer_is_in_staffs_folder(file))
        return FITS_STAFFS_FOLDER;
    bool is_in_own_folder = assignment_exercise_around(question->assignment, file) == exercise;
    if (!is_in_own_folder && rival_for(question, file, use))
        return lies_in_anothers_folder(question, file) ? FITS_NOT : FITS_CONTESTED;
    return has_path || is_in_own_folder || lies_at_top(file) ? FITS_PLACE : FITS_NAME;
}

void declared_add_exercises_of(const Assignment *assignment, const Attempt *attempt, GHashTable *exercises) {
    for (guint i = 0; i < attempt->files->len && g_hash_table_size(assignment->names) > 0; i++) {
        const File *file = attempt->files->pdata[i];
        const GArray *uses = asked_names_uses(assignment, file);
        Exercise *named =
            !uses && file->kind == ITEM_SOURCE ? assignment_exercise_of(assignment, file) : NULL;
        if (named && named->is_declared)
            g_hash_table_add(exercises, named);
        for (guint j = 0; uses && j < uses->len; j++) {
            const NameUse *use = &g_array_index(uses, NameUse, j);
            if (use->exercise->is_declared && !use->is_support &&
                fit_of(&(Question){assignment, use->exercise, false, false}, file, use->path) >= FITS_ID)
                g_hash_table_add(exercises, use->exercise);
        }
    }
}

/* What one of the `submit` could be. */
typedef struct {
    const char *wanted;
    Fit fit;
    GPtrArray *files; /* File *, which all fit equally */
    const Attempt *attempt;
    File *sealed; /* an archive or a folder, as late as these or later, that could not be opened; or NULL */
} Search;

static void search_clear(void *search) {
    g_ptr_array_unref(((Search *)search)->files);
}

static void excuse(File *file, const char *reason, const char *detail) {
    if (!file->excuse)
        file->excuse = g_strconcat(reason, detail, NULL);
}

static void add_offers(const Question *question, const Attempt *attempt, const char *wanted, GArray *offers) {
    for (guint i = 0; i < attempt->files->len; i++) {
        File *file = attempt->files->pdata[i];
        Fit fit = file->kind == ITEM_FOLDER ? FITS_NOT : fit_of(question, file, wanted);
        Offer offer = {.file = file,
                       .attempt = attempt,
                       .fit = fit,
                       .is_named = fit >= FITS_CONTESTED,
                       .is_doubtful = fit == FITS_CONTESTED};
        if (fit != FITS_NOT)
            g_array_append_val(offers, offer);
    }
}

static Search search_for(const Question *question, const Student *student, const char *wanted) {
    Search search = {.wanted = wanted, .files = g_ptr_array_new()};
    g_autoptr(GArray) offers = offers_new();
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        if (search.attempt && student_handed_in_later(student, search.attempt, attempt))
            break;
        search.sealed = search.sealed ? search.sealed : attempt_sealed_file(attempt);
        add_offers(question, attempt, wanted, offers);
        if (!search.attempt && (offers->len > 0 || search.sealed))
            search.attempt = attempt;
    }
    const Offer *best = offers_best(question, offers, search.files);
    search.fit = best ? best->fit : FITS_NOT;
    for (guint i = 0; i < offers->len; i++) {
        const Offer *offer = &g_array_index(offers, Offer, i);
        if (offer->fit != FITS_ENDING && !g_ptr_array_find(search.files, offer->file, NULL))
            excuse(offer->file, "another file was taken for ", question->exercise->id);
    }
    return search;
}

/* The folder of the student's that stands for the one where `wanted` starts. */
static char *root_of(const File *file, const char *wanted) {
    g_autoptr(GString) path = g_string_new(file->own_path);
    for (const char *part = wanted; part; part = strchr(part + 1, '/'))
        g_string_append(path, "/..");
    return g_canonicalize_filename(path->str, "/");
}

/* A repository may have a task1.cu in every folder. The one beside a file that is in no doubt is meant. */
static void follow_sibling(Search *search, const Search *sibling) {
    if (sibling->files->len != 1 || sibling->fit < FITS_NAME || search->fit < FITS_CONTESTED)
        return;
    g_autofree char *root = root_of(sibling->files->pdata[0], sibling->wanted);
    g_autoptr(GPtrArray) beside = g_ptr_array_new();
    for (guint i = 0; i < search->files->len; i++) {
        g_autofree char *own_root = root_of(search->files->pdata[i], search->wanted);
        if (strcmp(own_root, root) == 0)
            g_ptr_array_add(beside, search->files->pdata[i]);
    }
    if (beside->len != 1)
        return;
    g_ptr_array_set_size(search->files, 0);
    g_ptr_array_add(search->files, beside->pdata[0]);
    search->fit = MAX(search->fit, FITS_NAME);
}

/* A Search for each of the `submit`. */
static GArray *search_for_all(const Question *question, const Student *student) {
    GArray *searches = g_array_new(FALSE, FALSE, sizeof(Search));
    g_array_set_clear_func(searches, search_clear);
    for (char **wanted = question->exercise->submit; *wanted; wanted++) {
        Search search = search_for(question, student, *wanted);
        g_array_append_val(searches, search);
    }
    for (guint i = 0; i < searches->len; i++)
        for (guint j = 0; j < searches->len; j++)
            follow_sibling(&g_array_index(searches, Search, i), &g_array_index(searches, Search, j));
    return searches;
}

/* Work under another name or in another form, such as scan.cpp, scan.cu~ or a PDF alone. */
static void find_strays(const Question *question, const Student *student, const char *wanted,
                        GPtrArray *strays) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    bool has_sources = false;
    for (guint i = 0; i < student->attempts->len; i++)
        g_ptr_array_extend(all, ((Attempt *)student->attempts->pdata[i])->files, NULL, NULL);
    for (guint i = 0; i < all->len; i++) {
        File *file = all->pdata[i];
        bool is_source = file->kind == ITEM_SOURCE || source_is_named_like_one(file->own_path);
        has_sources |= is_source || asked_names_uses(question->assignment, file);
        if ((is_source || file->kind == ITEM_JUNK) && is_spare(question, file) &&
            !offer_is_in_staffs_folder(file) &&
            (file_mentions(file, basename(wanted)) || (question->is_sole && ends_alike(file, wanted))))
            g_ptr_array_add(strays, file);
    }
    if (strays->len > 0)
        return;
    bool takes_all = !has_sources && layout_is_lms(question->assignment->layout);
    for (guint i = 0; i < all->len; i++) {
        File *file = all->pdata[i];
        if (takes_all || (file->kind == ITEM_TEXT && question->is_sole && is_spare(question, file) &&
                          other_work_may_be_program(question, file)))
            g_ptr_array_add(strays, file);
    }
}

static GError *explain_absence(const Question *question, const Student *student, const char *wanted,
                               GPtrArray *strays) {
    const Exercise *exercise = question->exercise;
    find_strays(question, student, wanted, strays);
    g_autofree char *list = files_listed(strays), *all = g_strjoinv(", ", exercise->submit),
                    *expected = g_strdup_printf("%s expects the file%s %s", exercise->id,
                                                exercise->submit[1] ? "s" : "", all);
    if (*list)
        return g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "there is no %s, only %s; %s", wanted, list,
                           expected);
    if (student->attempts->len > 0)
        return g_error_new(SOURCE_ERROR, SOURCE_MISSING, "there is no %s; %s", wanted, expected);
    return student_absence(student);
}

static char *describe_contest(const Question *question, const File *file, const char *wanted) {
    return g_strdup_printf(
        "could be for %s or for %s; a folder named after the exercise, or --exercise, would tell",
        question->exercise->id, rival_for(question, file, use_as(question, file, wanted))->id);
}

/* Why the search does not settle which file to take, or NULL. The files in doubt join the candidates. */
static GError *doubt_about(const Question *question, const Student *student, const Search *search,
                           Choice *choice) {
    if (search->sealed && search->fit < FITS_ID) {
        search->sealed->accounted_for = true;
        return file_problem(search->sealed);
    }
    if (search->files->len == 0)
        return explain_absence(question, student, search->wanted, choice->candidates);
    const File *file = search->files->pdata[0];
    bool is_taken = g_ptr_array_find(choice->files, file, NULL);
    if (search->files->len == 1 && !is_taken && search->fit != FITS_CONTESTED &&
        search->fit != FITS_STAFFS_FOLDER)
        return file->item->problem ? file_problem(file) : NULL;
    g_ptr_array_extend(choice->candidates, search->files, NULL, NULL);
    g_autofree char *list = files_listed(search->files);
    if (search->files->len > 1)
        return g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "several files could be %s: %s", search->wanted,
                           list);
    g_autofree char *doubt = search->fit == FITS_CONTESTED ? describe_contest(question, file, search->wanted)
                             : is_taken ? g_strdup("could be either of two files that have its name")
                                        : g_strdup("lies in a folder that may be the staff's");
    return g_error_new(SOURCE_ERROR, SOURCE_UNSUITABLE, "%s %s", list, doubt);
}

/* Where the exercise is not expected, only a file that is plainly for it gives a result. */
static bool has_anything_for(const Question *question, const GArray *searches) {
    bool has_any = false;
    for (guint number = 0; number < searches->len; number++) {
        const Search *search = &g_array_index(searches, Search, number);
        has_any |= search->fit >= FITS_ID ||
                   (search->fit == FITS_ENDING && !starters_hold(question, search->files->pdata[0]));
        for (guint i = 0; search->fit == FITS_CONTESTED && i < search->files->len; i++) {
            g_autofree char *doubt = describe_contest(question, search->files->pdata[i], search->wanted);
            excuse(search->files->pdata[i], "it ", doubt);
        }
    }
    return has_any;
}

static void sort_the_rest(const Question *question, const Student *student, Choice *choice) {
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *attempt = student->attempts->pdata[i];
        for (guint j = 0; j < attempt->files->len; j++) {
            File *file = attempt->files->pdata[j];
            if (asked_names_is_support(question->assignment, question->exercise, file)) {
                g_clear_pointer(&file->excuse, g_free);
                excuse(file, "the staff's file of this name is used in its place", "");
            } else if (source_is_named_like_one(file->own_path) && file->kind != ITEM_JUNK &&
                       is_spare(question, file) && !offer_is_in_staffs_folder(file) &&
                       !g_ptr_array_find(choice->files, file, NULL)) {
                g_ptr_array_add(choice->companions, file);
                excuse(file, "it is neither asked for nor included", "");
            }
        }
    }
}

bool declared_choose(const Question *question, const Student *student, Choice *choice) {
    g_autoptr(GArray) searches = search_for_all(question, student);
    if (!question->is_expected && !has_anything_for(question, searches))
        return false;
    for (guint number = 0; number < searches->len; number++) {
        const Search *search = &g_array_index(searches, Search, number);
        if (search->attempt &&
            (!choice->attempt || student_handed_in_later(student, search->attempt, choice->attempt)))
            choice->attempt = search->attempt;
        if (search->sealed)
            choice->sealed = search->sealed;
        g_autoptr(GError) doubt = doubt_about(question, student, search, choice);
        if (!doubt)
            g_ptr_array_add(choice->files, search->files->pdata[0]);
        else if (!choice->problem)
            choice->problem = g_steal_pointer(&doubt);
    }
    bool found = choice->attempt != NULL;
    if (!found && student->attempts->len > 0)
        choice->attempt = student->attempts->pdata[0];
    if (!choice->problem)
        choice->file = choice->files->pdata[0];
    sort_the_rest(question, student, choice);
    return found;
}

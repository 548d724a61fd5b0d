#include "grader/class/marks/entries.h"

#include <string.h>
#include <sys/stat.h>

#include "grader/class/folder/directory.h"
#include "grader/text/comparable.h"
#include "harness/findings/error.h"

struct ResultFinder {
    const GPtrArray *results;
    Directory *directory;
    GHashTable *first_results; /* student -> index; that student's other results follow it */
};

static ResultFinder *finder_new(const GPtrArray *results) {
    ResultFinder *finder = g_new(ResultFinder, 1);
    *finder = (ResultFinder){results, NULL, g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = results->len; i-- > 0;)
        g_hash_table_insert(finder->first_results, (void *)((const Result *)results->pdata[i])->student,
                            GUINT_TO_POINTER(i));
    return finder;
}

static void finder_free(ResultFinder *finder) {
    directory_free(finder->directory);
    g_hash_table_unref(finder->first_results);
    g_free(finder);
}

static const ClassExercise *exercise_of(const ClassResults *scores, const Result *result) {
    static const ClassExercise unlisted;
    FOR_EACH(exercise, scores->exercises) {
        if (strcmp(exercise->id, result->exercise) == 0)
            return exercise;
    }
    return &unlisted;
}

StaffEntries *staff_entries_new(const ClassResults *scores, const ClassResults *earlier) {
    StaffEntries *entries = g_new(StaffEntries, 1);
    *entries = (StaffEntries){g_new0(ResultEntries, scores->results->len), scores->results->len,
                              g_ptr_array_new_with_free_func((GDestroyNotify)sheet_free),
                              finder_new(scores->results), finder_new(earlier->results)};
    for (unsigned i = 0; i < entries->count; i++) {
        ResultEntries *own = &entries->all[i];
        own->result = scores->results->pdata[i];
        own->exercise = exercise_of(scores, own->result);
        own->marks = g_new0(StaffEntry, own->exercise->manual.count);
    }
    return entries;
}

void staff_entries_free(StaffEntries *entries) {
    if (!entries)
        return;
    for (unsigned i = 0; i < entries->count; i++)
        g_free(entries->all[i].marks);
    g_free(entries->all);
    g_ptr_array_unref(entries->sheets);
    finder_free(entries->finder);
    finder_free(entries->earlier_finder);
    g_free(entries);
}

/* The id may have gained an apostrophe, be another's student number too, or have become 1.2E+11. */
static bool could_be_id_of(const char *typed, const char *student) {
    g_autofree char *ours = comparable_letters(student), *theirs = comparable_letters(typed);
    return strcmp(ours, theirs) == 0 || (g_ascii_isdigit(*typed) && strstr(typed, "E+"));
}

/* A name beside the id checks it, as when only one column has been sorted. */
static const char *find_student(ResultFinder *finder, const char *who, const char *name, GError **error) {
    /* Most classes have no row at all. */
    if (!finder->directory)
        finder->directory = directory_new(finder->results);
    const char *named = directory_find(finder->directory, name + (*name == '\''), NULL);
    if (named && (!*who || could_be_id_of(who, named)))
        return named;
    const char *student = directory_find(finder->directory, who, error);
    if (!student || !named || strcmp(student, named) == 0)
        return student;
    error_usage(error, "\"%s\" and \"%s\" are different students", who, name);
    return NULL;
}

/* Returns the result's index, or -1. */
static int find_result(ResultFinder *finder, const char *who, const char *name, const char *exercise,
                       GError **error) {
    const char *student = find_student(finder, who, name, error);
    if (!student)
        return -1;
    g_autofree char *wanted = comparable_letters(exercise);
    int found = -1, count = 0;
    for (guint i = GPOINTER_TO_UINT(g_hash_table_lookup(finder->first_results, student));
         i < finder->results->len; i++) {
        const Result *result = finder->results->pdata[i];
        if (strcmp(result->student, student) != 0)
            break;
        g_autofree char *id = comparable_letters(result->exercise);
        if (strcmp(result->exercise, exercise) == 0)
            return (int)i;
        if (!*exercise || strcmp(id, wanted) == 0) {
            found = (int)i;
            count++;
        }
    }
    if (count == 0)
        error_usage(error, "%s has no result for \"%s\"", who, exercise);
    if (count > 1)
        error_usage(error, "%s has several results; name the exercise", who);
    return count == 1 ? found : -1;
}

ResultEntries *staff_entries_of_row(const StaffEntries *entries, const Sheet *sheet, const SheetRow *row,
                                    const Result **earlier, GError **error) {
    const char *who = sheet_cell(row, sheet_column(sheet->header, STUDENT_TITLES)),
               *name = sheet_cell(row, sheet_column(sheet->header, "name")),
               *exercise = sheet_cell(row, sheet_column(sheet->header, "exercise"));
    g_autoptr(GError) cause = NULL;
    int index = find_result(entries->finder, who, name, exercise, &cause);
    if (index < 0) {
        sheet_complain(sheet, row->line, error, "%s", cause->message);
        return NULL;
    }
    /* Not by the key, which may change when someone on the roster first hands in. */
    int before = find_result(entries->earlier_finder, who, name, entries->all[index].result->exercise, NULL);
    *earlier = before < 0 ? NULL : entries->earlier_finder->results->pdata[before];
    return &entries->all[index];
}

GPtrArray *staff_sheets_in(const char *folder, const char *name_pattern) {
    /* Kinds that cannot be read are listed too, so that they are refused and not overlooked. */
    g_autofree char *pattern =
        g_strconcat("^", name_pattern, "\\.(csv|tsv|txt|xlsx?|xlsm|ods|numbers)\\z", NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_regex_match_simple(pattern, name, G_REGEX_RAW | G_REGEX_CASELESS, 0) &&
            (stat(path, &status) != 0 || status.st_size > 0))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, texts_in_order);
    return paths;
}

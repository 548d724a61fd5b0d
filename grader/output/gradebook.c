#include "grader/output/gradebook.h"

#include <math.h>
#include <string.h>

#include "grader/class/folder/directory.h"
#include "grader/class/marks/final_scores.h"
#include "harness/findings/error.h"

enum { MAX_STEM_CHARACTERS = 40, STEM_HASH_DIGITS = 10 };

static void record_free(void *data) {
    Record *record = data;
    g_ptr_array_unref(record->results);
    g_free(record);
}

Gradebook *gradebook_new(void) {
    Gradebook *book = g_new0(Gradebook, 1);
    book->documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    book->classes = g_ptr_array_new_with_free_func((GDestroyNotify)class_results_free);
    book->absences = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    book->exercises = g_ptr_array_new();
    book->records = g_ptr_array_new_with_free_func(record_free);
    book->records_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    book->records_by_row = g_hash_table_new(NULL, NULL);
    return book;
}

void gradebook_free(Gradebook *book) {
    if (!book)
        return;
    g_hash_table_unref(book->records_by_row);
    g_hash_table_unref(book->records_by_key);
    g_ptr_array_unref(book->records);
    g_ptr_array_unref(book->exercises);
    g_ptr_array_unref(book->absences);
    g_ptr_array_unref(book->classes);
    g_ptr_array_unref(book->documents);
    g_free(book);
}

static ClassExercise *find_exercise(const GPtrArray *exercises, const char *id) {
    for (guint i = 0; i < exercises->len; i++)
        if (strcmp(((const ClassExercise *)exercises->pdata[i])->id, id) == 0)
            return exercises->pdata[i];
    return NULL;
}

static Result *find_result(const GPtrArray *results, const char *exercise) {
    for (guint i = 0; i < results->len; i++)
        if (strcmp(((const Result *)results->pdata[i])->exercise, exercise) == 0)
            return results->pdata[i];
    return NULL;
}

const Result *record_result(const Record *record, const char *exercise) {
    return find_result(record->results, exercise);
}

static bool add_result(Gradebook *book, Result *result, GError **error) {
    const char *key = result->student, *name = result->identity.name;
    int row = result->identity.roster_row;
    /* A key may come from the download, and so differ in a folder for which nothing was handed in. */
    Record *record = row >= 0 ? g_hash_table_lookup(book->records_by_row, GINT_TO_POINTER(row)) : NULL;
    record = record ? record : g_hash_table_lookup(book->records_by_key, key);
    if (!record) {
        record = g_new(Record, 1);
        *record = (Record){key, *name ? name : key, &result->identity, g_ptr_array_new()};
        g_ptr_array_add(book->records, record);
    }
    g_hash_table_insert(book->records_by_key, (void *)key, record);
    if (row >= 0)
        g_hash_table_insert(book->records_by_row, GINT_TO_POINTER(row), record);
    if (record_result(record, result->exercise))
        return error_usage(error, "there are two results for %s%s%s; give each exercise once",
                           result->exercise, *key ? " by " : "", record->name);
    g_ptr_array_add(record->results, result);
    return true;
}

/* Takes a document in the form of scores.json. */
static ClassResults *keep_document(Gradebook *book, cJSON *json, const char *folder) {
    ClassResults *scores = class_results_parse(json);
    char *kept_folder = g_strdup(folder);
    g_ptr_array_add(scores->pool, kept_folder);
    for (guint i = 0; i < scores->results->len; i++)
        ((Result *)scores->results->pdata[i])->folder = kept_folder;
    g_ptr_array_add(book->documents, json);
    g_ptr_array_add(book->classes, scores);
    return scores;
}

static bool add_results(Gradebook *book, const ClassResults *scores, bool is_class, GError **error) {
    const cJSON *roster = scores->roster.json;
    if (book->classes->len == 1) {
        book->is_class = is_class;
        book->roster = &scores->roster;
    } else if (book->is_class != is_class) {
        return error_usage(error, "give results folders or the results of `check`, but not both");
    } else if ((roster || book->roster->json) && !cJSON_Compare(book->roster->json, roster, true)) {
        return error_usage(error, "the folders were graded with different rosters; use one for all");
    }
    FOR_EACH(exercise, scores->exercises) {
        if (!find_exercise(book->exercises, exercise->id))
            g_ptr_array_add(book->exercises, (void *)exercise);
    }
    for (guint i = 0; i < scores->results->len; i++)
        if (!add_result(book, scores->results->pdata[i], error))
            return false;
    return true;
}

bool gradebook_add_class(Gradebook *book, cJSON *scores, const char *folder, GError **error) {
    return add_results(book, keep_document(book, scores, folder), true, error);
}

/* It becomes a class of one student with no name. */
bool gradebook_add_checked(Gradebook *book, cJSON *result, const char *folder, GError **error) {
    if (!cJSON_HasObjectItem(result, "final_score"))
        json_set(result, "final_score", cJSON_Duplicate(cJSON_GetObjectItem(result, "score"), false));
    cJSON *json = cJSON_CreateObject();
    cJSON *exercise =
        json_append_object(cJSON_AddArrayToObject(cJSON_AddObjectToObject(json, "batch"), "exercises"));
    json_add_text(exercise, "id", json_text_at(result, "exercise"));
    json_copy_members(exercise, result, (const char *[]){"max_score", NULL});
    cJSON_AddItemToArray(cJSON_AddArrayToObject(json, "results"), result);

    const ClassResults *scores = keep_document(book, json, folder);
    Result *checked = scores->results->pdata[0];
    g_autofree char *beside = g_build_filename(folder, checked->file, NULL);
    checked->submission.source = checked->file;
    if (!g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        checked->folder = ".";
    return add_results(book, scores, false, error);
}

static char *exercise_list(const GPtrArray *exercises) {
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < exercises->len; i++)
        g_string_append_printf(list, "%s%s", i ? "," : "", ((const ClassExercise *)exercises->pdata[i])->id);
    return g_string_free(list, FALSE);
}

bool gradebook_keep_exercises(Gradebook *book, const char *ids, GError **error) {
    g_auto(GStrv) wanted = g_strsplit(*ids ? ids : " ", ",", 0);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **id = wanted; *id; id++) {
        ClassExercise *exercise = find_exercise(book->exercises, g_strstrip(*id));
        g_autofree char *present = exercise_list(book->exercises);
        if (!exercise)
            return error_usage(error, "there are no results for \"%s\", only for %s", *id, present);
        if (!g_ptr_array_find(kept, exercise, NULL))
            g_ptr_array_add(kept, exercise);
    }
    g_ptr_array_set_size(book->exercises, 0);
    g_ptr_array_extend(book->exercises, kept, NULL, NULL);
    for (guint i = 0; i < book->records->len; i++) {
        GPtrArray *results = ((Record *)book->records->pdata[i])->results;
        for (guint j = results->len; j-- > 0;)
            if (!find_exercise(kept, ((const Result *)results->pdata[j])->exercise))
                g_ptr_array_remove_index(results, j);
    }
    return true;
}

bool gradebook_keep_student(Gradebook *book, const char *who, GError **error) {
    const char *key = NULL;
    for (guint i = 0; i < book->classes->len && !key; i++) {
        g_autoptr(Directory) directory =
            directory_new(((const ClassResults *)book->classes->pdata[i])->results);
        key = directory_find(directory, who, i + 1 == book->classes->len ? error : NULL);
    }
    if (!key)
        return false;
    const Record *kept = g_hash_table_lookup(book->records_by_key, key);
    g_hash_table_remove_all(book->records_by_key);
    g_hash_table_remove_all(book->records_by_row);
    for (guint i = book->records->len; i-- > 0;)
        if (book->records->pdata[i] != kept)
            g_ptr_array_remove_index_fast(book->records, i);
    return true;
}

bool gradebook_keep_automatic(Gradebook *book, GError **error) {
    for (guint i = 0; i < book->exercises->len; i++) {
        ClassExercise *exercise = book->exercises->pdata[i];
        exercise->final_max_score = exercise->max_score;
    }
    for (guint i = 0; i < book->records->len; i++) {
        const Record *record = book->records->pdata[i];
        for (guint j = 0; j < record->results->len; j++) {
            Result *result = record->results->pdata[j];
            if (!result_counts_manual(result))
                continue;
            if (result_is_overridden(result, OVERRIDE_FINAL))
                return error_usage(error,
                                   "the override of %s for %s sets the whole score, which has no automatic "
                                   "part; write it like `automatic 85`",
                                   record->name, result->exercise);
            result->final_max_score = result->max_score;
            final_score_compute(result);
        }
    }
    return true;
}

static unsigned count_takers(const Gradebook *book, const ClassExercise *exercise) {
    unsigned takers = 0;
    for (guint i = 0; i < book->records->len; i++) {
        const Record *record = book->records->pdata[i];
        const Result *result = record_result(record, exercise->id);
        takers += result && result_standing(result) != STANDING_MISSING;
    }
    return takers;
}

bool gradebook_check_exercises_belong_together(const Gradebook *book, GError **error) {
    unsigned submitters = 0;
    for (guint i = 0; i < book->records->len; i++)
        submitters += record_standing(book->records->pdata[i]) != STANDING_MISSING;
    g_autoptr(GPtrArray) common = g_ptr_array_new();
    const ClassExercise *stray = NULL;
    for (guint i = 0; i < book->exercises->len; i++) {
        if (2 * count_takers(book, book->exercises->pdata[i]) > submitters)
            g_ptr_array_add(common, book->exercises->pdata[i]);
        else if (!stray)
            stray = book->exercises->pdata[i];
    }
    /* The example will be copied, so it leaves the strays out. */
    g_autofree char *example = exercise_list(common);
    return submitters <= 1 || !stray ||
           error_usage(error,
                       "only %u of %u students handed in %s; say which exercises make the assignment, as in "
                       "--exercise %s",
                       count_takers(book, stray), submitters, stray->id, *example ? example : "ID,ID");
}

static Result *missing_result(Gradebook *book, const ClassExercise *exercise) {
    Result *result = result_parse(NULL);
    result->status = OUTCOME_MISSING;
    result->reason = "it was not handed in";
    result->exercise = exercise->id;
    result->max_score = exercise->max_score;
    result->final_max_score = exercise->final_max_score;
    g_ptr_array_add(book->absences, result);
    return result;
}

void gradebook_make_assignment(Gradebook *book) {
    for (guint i = 0; i < book->records->len; i++) {
        Record *record = book->records->pdata[i];
        g_autoptr(GPtrArray) handed_in = record->results;
        record->results = g_ptr_array_new();
        for (guint j = 0; j < book->exercises->len; j++) {
            const ClassExercise *exercise = book->exercises->pdata[j];
            Result *result = find_result(handed_in, exercise->id);
            g_ptr_array_add(record->results, result ? result : missing_result(book, exercise));
        }
    }
    book->is_assignment = true;
}

const char *gradebook_exercise_title(const Gradebook *book, const char *id) {
    const ClassExercise *exercise = find_exercise(book->exercises, id);
    return exercise && *exercise->title ? exercise->title : id;
}

double gradebook_own_maximum(const Gradebook *book) {
    double sum = 0;
    for (guint i = 0; i < book->exercises->len; i++)
        sum += gradebook_exercise_at(book, i)->final_max_score;
    return sum;
}

double gradebook_maximum(const Gradebook *book) {
    return book->points > 0 ? book->points : gradebook_own_maximum(book);
}

double gradebook_scale(const Gradebook *book, double exercise_points) {
    double total = gradebook_own_maximum(book), maximum = gradebook_maximum(book);
    /* Rounding must neither pass the maximum, which Moodle refuses, nor fall short of it. */
    return exercise_points == total ? maximum : round(100 * exercise_points * maximum / total) / 100;
}

Standing result_standing(const Result *result) {
    return result->has_final_score                  ? STANDING_SCORED
           : result_awaits_marks(result)            ? STANDING_AWAITING_MARKS
           : result->status == OUTCOME_MISSING      ? STANDING_MISSING
           : result->status == OUTCOME_NEEDS_REVIEW ? STANDING_NEEDS_REVIEW
                                                    : STANDING_ERROR;
}

Standing record_standing(const Record *record) {
    Standing standing = STANDING_MISSING;
    for (guint i = 0; i < record->results->len; i++)
        standing = MAX(standing, result_standing(record->results->pdata[i]));
    return standing;
}

const char *standing_name(Standing standing) {
    return (const char *[]){"missing", "graded", "awaiting-marks", "needs-review", "error"}[standing];
}

double record_score(const Record *record) {
    double sum = 0;
    for (guint i = 0; i < record->results->len; i++)
        sum += ((const Result *)record->results->pdata[i])->final_score;
    return sum;
}

char *record_label(const Record *record) {
    return !g_str_equal(record->name, record->key) ? g_strdup_printf("%s (%s)", record->name, record->key)
                                                   : g_strdup(*record->name ? record->name : "the result");
}

char *record_file_stem(const Record *record) {
    g_autofree char *name = g_utf8_make_valid(record->name, -1);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, record->key, -1);
    GString *stem = g_string_new(NULL);
    const char *next = name;
    for (int i = 0; *next && i < MAX_STEM_CHARACTERS; i++, next = g_utf8_next_char(next)) {
        gunichar c = g_utf8_get_char(next);
        if (g_unichar_isalnum(c) || g_unichar_ismark(c))
            g_string_append_unichar(stem, c);
        else if (stem->len > 0 && stem->str[stem->len - 1] != '-')
            g_string_append_c(stem, '-');
    }
    if (stem->len > 0 && stem->str[stem->len - 1] != '-')
        g_string_append_c(stem, '-');
    return g_string_free(g_string_append_len(stem, hash, STEM_HASH_DIGITS), FALSE);
}

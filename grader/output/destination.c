#include "grader/output/destination.h"

#include <string.h>
#include <sys/stat.h>

#include "grader/class/folder/contents.h"
#include "grader/class/students/roster.h"
#include "harness/findings/error.h"

static const char *const kept_names[] = {RESULTS_KEPT_NAMES};

static bool is_same(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* The path with its links followed, as far as it exists. */
static char *resolved(const char *path) {
    char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (real || strcmp(parent, path) == 0)
        return real ? real : g_strdup(path);
    g_autofree char *real_parent = resolved(parent), *whole = g_canonicalize_filename(name, real_parent);
    real = realpath(whole, NULL);
    return real ? real : g_steal_pointer(&whole);
}

static bool is_at_or_below(const char *path, const char *place) {
    g_autofree char *real = resolved(path), *real_place = resolved(place);
    return is_same(path, place) ||
           (g_str_has_prefix(real, real_place) && strchr("/", real[strlen(real_place)]));
}

/* A sheet of marks may be a link to one that is shared. */
static bool has_entry_for(const char *folder, const char *path) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(folder, name, NULL);
        if (is_same(path, entry))
            return true;
    }
    return false;
}

static bool is_kept_in(const char *out, const char *folder) {
    for (size_t i = 0; i < G_N_ELEMENTS(kept_names); i++) {
        g_autofree char *kept = g_build_filename(folder, kept_names[i], NULL);
        if (is_at_or_below(out, kept) || has_entry_for(kept, out))
            return true;
    }
    return false;
}

/* `names` start at the folder. */
static bool is_among(const char *out, const char *folder, TextList names) {
    FOR_EACH(name, names) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (is_same(out, path))
            return true;
    }
    return false;
}

static bool is_read_for(const char *out, const ClassResults *scores, bool is_class) {
    const Result *first = scores->results->len > 0 ? scores->results->pdata[0] : NULL;
    if (!first || is_class)
        return first && is_kept_in(out, first->folder);
    return is_among(out, first->folder, (TextList){&first->file, 1}) ||
           is_among(out, first->folder, first->files);
}

static bool is_read(const char *out, char *const *inputs, const Gradebook *book) {
    for (; *inputs; inputs++)
        if (is_same(out, strcmp(*inputs, "-") == 0 ? "/dev/stdin" : *inputs) &&
            g_file_test(out, G_FILE_TEST_IS_REGULAR))
            return true;
    for (guint i = 0; i < book->classes->len; i++)
        if (is_read_for(out, book->classes->pdata[i], book->is_class))
            return true;
    return false;
}

static GHashTable *row_texts(const cJSON *roster) {
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(roster, "rows")) {
        g_hash_table_add(texts, cJSON_PrintUnformatted(row));
    }
    return texts;
}

/* A results folder keeps the roster's cells and not its path, so the file is known by them, wherever it has
 * been moved and even with a few rows changed. An export of ours has other columns, or other grades. */
static bool is_the_roster(const char *out, const ClassRoster *stored) {
    if (!stored->json || !g_file_test(out, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(Roster) roster =
        roster_read(out, strcmp(stored->kind, "moodle") == 0 ? LAYOUT_MOODLE : LAYOUT_PLAIN, &error);
    g_autoptr(cJSON) json = roster_to_json(roster);
    g_autoptr(GHashTable) old_rows = row_texts(stored->json), rows = row_texts(json);
    GHashTableIter next;
    void *row;
    unsigned unchanged = 0;
    for (g_hash_table_iter_init(&next, old_rows); g_hash_table_iter_next(&next, &row, NULL);)
        unchanged += g_hash_table_contains(rows, row);
    return 2 * unchanged > MIN(g_hash_table_size(old_rows), g_hash_table_size(rows));
}

bool destination_check(const char *out, char *const *inputs, const Gradebook *book, GError **error) {
    if (is_read(out, inputs, book))
        return error_usage(error, "%s is what is being exported; give --out another name", out);
    return !is_the_roster(out, book->roster) ||
           error_usage(error, "%s is the roster that the class was graded with; give --out another name",
                       out);
}

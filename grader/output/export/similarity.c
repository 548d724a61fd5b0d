/* The class's code as JPlag, MOSS and compare50 take it: for each exercise, a folder for each upload and one
 * for the starter. */
#include "grader/output/export/formats.h"

#include <string.h>

#include "grader/class/folder/stored_code.h"
#include "grader/output/escaping.h"
#include "grader/output/saving.h"
#include "grader/output/uploads.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

#define GUIDE_NAME "README.txt"
#define GUIDE_OPENING "cudagrade wrote this folder. Exporting again replaces submissions/ and starter/.\n"

enum { MAX_NAME_BYTES = 100 };

/* MOSS parts its messages at spaces, Java needs a locale for anything but ASCII, and a shell's `*` misses a
 * name that starts with a dot. The end of a long name is kept, since that tells it from others. */
static char *plain_name(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *ascii = g_str_to_ascii(valid, "C");
    g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    const char *start = ascii + strlen(ascii) - MIN(strlen(ascii), MAX_NAME_BYTES);
    return g_strdup(start + strspn(start, ".-"));
}

/* In one flat folder, since MOSS takes each folder for a program; and named *.cpp, since JPlag passes over a
 * .cu file. Appends " -b NAME" for each to `as_bases`, unless that is NULL. */
static bool write_files(const char *top, const char *inner, const CodeFile *files, unsigned count,
                        GString *as_bases, GError **error) {
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *stem = plain_name(files[i].name);
        const char *name = *stem ? stem : "file";
        g_autofree char *path = g_strdup_printf("%s/%s/%s.cpp", top, inner, name);
        for (unsigned twin = 2; g_file_test(path, G_FILE_TEST_EXISTS); twin++) {
            g_free(path);
            path = g_strdup_printf("%s/%s/%s-%u.cpp", top, inner, name, twin);
        }
        g_autoptr(GString) text = g_string_new(files[i].text);
        if (!output_save(path, text, error))
            return false;
        if (as_bases)
            g_string_append_printf(as_bases, " -b %s", path + strlen(top) + 1);
    }
    return true;
}

/* compare50 would otherwise write to results/, and offer to delete what is there. */
static bool write_guide(const char *top, const char *bases, GError **error) {
    g_autofree char *path = g_build_filename(top, GUIDE_NAME, NULL);
    g_autoptr(GString) guide = g_string_new(GUIDE_OPENING);
    g_string_append_printf(guide,
                           "students.csv says whose each folder is. Run one of these here:\n\n"
                           "compare50 submissions/*%s -o compare50-report\n"
                           "java -jar jplag.jar -l cpp%s submissions\n"
                           "moss -l cc -d%s submissions/*/*.cpp\n",
                           *bases ? " -d starter" : "", *bases ? " -bc starter" : "", bases);
    return output_save(path, guide, error);
}

/* Yesterday's copy of a student's work would match today's, so the folders are emptied; but only our own. */
static bool clear(const char *top, GError **error) {
    g_autofree char *path = g_build_filename(top, GUIDE_NAME, NULL), *guide = NULL;
    g_autoptr(GDir) entries = g_dir_open(top, 0, NULL);
    bool is_ours = g_file_get_contents(path, &guide, NULL, NULL) && g_str_has_prefix(guide, GUIDE_OPENING);
    if (!is_ours && entries && g_dir_read_name(entries))
        return error_usage(
            error, "%s holds files that `export similarity` did not write; give --out another name", top);
    scratch_remove(g_build_filename(top, "submissions", NULL));
    scratch_remove(g_build_filename(top, "starter", NULL));
    return write_guide(top, "", error);
}

static bool write_upload(const char *top, const Upload *upload, GString *index, GHashTable *written,
                         GError **error) {
    g_autoptr(GArray) files = stored_code_of(upload->result);
    g_autofree char *stem = record_file_stem(upload->records->pdata[0]), *name = plain_name(stem),
                    *inner = g_build_filename("submissions", name, NULL);
    for (guint i = 0; files->len > 0 && i < upload->records->len; i++) {
        Record *record = upload->records->pdata[i];
        g_hash_table_add(written, record);
        csv_append_row(
            index, (const char *[]){name, record->key, record->name, upload->result->submission.group, NULL});
    }
    return write_files(top, inner, (const CodeFile *)(void *)files->data, files->len, NULL, error);
}

static void note_gaps(Export *export, const ClassExercise *exercise, GHashTable *written) {
    for (guint i = 0; i < export->book->records->len; i++) {
        const Record *record = export->book->records->pdata[i];
        const Result *result = record_result(record, exercise->id);
        if (!result || result->status == OUTCOME_MISSING || g_hash_table_contains(written, record))
            continue;
        g_autofree char *why = g_strdup_printf("the results folder has no copy of their %s", exercise->id);
        export_leave_out(export, record, why);
    }
    if (!exercise->has_starter)
        export_notice(export,
                      "the results folder has no starter for %s, so the starter's code will "
                      "match everywhere; run `grade` again to store it",
                      exercise->id);
}

/* `everyone` gathers the records that have a folder for any exercise. */
static bool write_exercise(Export *export, const ClassExercise *exercise, const char *folder,
                           GHashTable *everyone, GError **error) {
    g_autofree char *name = plain_name(exercise->id),
                    *top = g_build_filename(folder, *name ? name : "exercise", NULL),
                    *index_path = g_build_filename(top, "students.csv", NULL);
    g_autoptr(GPtrArray) uploads = uploads_of_exercise(export->book, exercise->id);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) index = g_string_new(NULL), bases = g_string_new(NULL);
    csv_append_row(index, (const char *[]){"folder", "student", "name", "group", NULL});
    if (!clear(top, error))
        return false;
    for (guint i = 0; i < uploads->len; i++)
        if (!write_upload(top, uploads->pdata[i], index, written, error))
            return false;
    note_gaps(export, exercise, written);
    GHashTableIter next;
    void *record;
    for (g_hash_table_iter_init(&next, written); g_hash_table_iter_next(&next, &record, NULL);)
        g_hash_table_add(everyone, record);
    return write_files(top, "starter", exercise->starter.items, exercise->starter.count, bases, error) &&
           output_save(index_path, index, error) && write_guide(top, bases->str, error);
}

bool export_similarity(Export *export, const char *folder, GError **error) {
    const Gradebook *book = export->book;
    if (!export_check_class(export, error))
        return false;
    g_autoptr(GHashTable) everyone = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < book->exercises->len; i++)
        if (!write_exercise(export, gradebook_exercise_at(book, i), folder, everyone, error))
            return false;
    export->students_written = g_hash_table_size(everyone);
    return true;
}

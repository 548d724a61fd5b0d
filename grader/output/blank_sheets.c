#include "grader/output/blank_sheets.h"

#include "grader/class/folder/contents.h"
#include "grader/class/marks/basis.h"
#include "grader/class/marks/mark_sheets.h"
#include "grader/output/escaping.h"
#include "grader/output/saving.h"
#include "harness/build/decoding.h"

/* A bit for each criterion that has no cell for this student in any sheet. */
static guint64 unlisted_criteria(const ResultEntries *own) {
    guint64 bits = 0;
    for (unsigned i = 0; i < MIN(own->exercise->manual.count, MAX_MANUAL_CRITERIA); i++)
        bits |= (guint64)!own->marks[i].sheet << i;
    return bits;
}

/* With no result, appends the header. */
static void append_row(GString *csv, const ClassExercise *exercise, guint64 criteria, const Result *result) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (result)
        g_strv_builder_add_many(builder, result->student, result->identity.name, result->submission.group,
                                exercise->id, NULL);
    else
        g_strv_builder_add_many(builder, "student", "name", "group", "exercise", NULL);
    for (unsigned i = 0; criteria >> i; i++) {
        const ResultManual *criterion = &exercise->manual.items[i];
        g_autofree char *mark = g_strdup_printf(MARK_TITLE_FORMAT, criterion->id, criterion->max_points),
                        *comment = g_strdup_printf(COMMENT_TITLE_FORMAT, criterion->id);
        if (criteria >> i & 1)
            g_strv_builder_add_many(builder, result ? "" : mark, result ? "" : comment, NULL);
    }
    g_autofree char *version = result ? basis_version(result) : g_strdup(VERSION_TITLE);
    g_strv_builder_add(builder, version);
    g_auto(GStrv) cells = g_strv_builder_end(builder);
    csv_append_row(csv, (const char *const *)cells);
}

/* Empty if nobody lacks anything. */
static GString *sheet_for(const StaffEntries *entries, const ClassExercise *exercise) {
    guint64 criteria = 0;
    for (const ResultEntries *own = entries->all; own < entries->all + entries->count; own++)
        criteria |= own->exercise == exercise ? unlisted_criteria(own) : 0;
    /* With the byte order mark, Excel saves it back as UTF-8. */
    GString *csv = g_string_new(criteria ? BYTE_ORDER_MARK : "");
    if (criteria)
        append_row(csv, exercise, criteria, NULL);
    for (const ResultEntries *own = entries->all; own < entries->all + entries->count; own++)
        if (own->exercise == exercise && unlisted_criteria(own))
            append_row(csv, exercise, criteria, own->result);
    return csv;
}

static char *free_path(const char *folder, const char *exercise) {
    char *path = g_strdup_printf("%s/%s.csv", folder, exercise);
    for (int number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s-%d.csv", folder, exercise, number);
    }
    return path;
}

GPtrArray *blank_sheets_write(const char *results_folder, const ClassResults *scores, GError **error) {
    g_autoptr(StaffEntries) entries = staff_entries_new(scores, scores);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!mark_sheets_read(results_folder, entries, error))
        return NULL;
    g_autofree char *folder = g_build_filename(results_folder, MARKS_FOLDER, NULL);
    FOR_EACH(exercise, scores->exercises) {
        g_autoptr(GString) csv = sheet_for(entries, exercise);
        if (csv->len == 0)
            continue;
        g_ptr_array_add(paths, free_path(folder, exercise->id));
        if (!output_save(paths->pdata[paths->len - 1], csv, error))
            return NULL;
    }
    return g_steal_pointer(&paths);
}

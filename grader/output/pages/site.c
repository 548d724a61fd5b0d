#include "grader/output/pages/site.h"

#include <stdio.h>

#include "grader/class/folder/contents.h"
#include "grader/class/folder/folder.h"
#include "grader/output/pages/class_page.h"
#include "grader/output/pages/student_page.h"
#include "grader/output/saving.h"

/* With an index, the book holds only briefs. */
static void append_student(GString *page, const Gradebook *book, const ResultsIndex *index,
                           const char *folder, const Record *record, PassCounts *passes) {
    g_autoptr(cJSON) json = cJSON_CreateArray();
    for (guint i = 0; index && i < record->results->len; i++)
        cJSON_AddItemToArray(json,
                             results_index_whole(index, ((const Result *)record->results->pdata[i])->json));
    g_autoptr(GPtrArray) wholes = results_parse(json);
    for (guint i = 0; i < wholes->len; i++)
        ((Result *)wholes->pdata[i])->folder = folder;
    Record shown = *record;
    shown.results = index ? wholes : record->results;
    student_page_append(page, book, &shown);
    for (guint i = 0; i < shown.results->len; i++)
        pass_counts_add(passes, shown.results->pdata[i]);
}

static void remove_other_pages(const char *folder, GHashTable *current) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_hash_table_contains(current, path) &&
            g_regex_match_simple("(^|-)[0-9a-f]{10}\\.html$", name, G_REGEX_RAW, 0))
            remove(path);
    }
}

static bool write_all(const Gradebook *book, const ResultsIndex *index, const char *folder, GError **error) {
    g_autofree char *pages = g_build_filename(folder, STUDENT_PAGES_FOLDER, NULL),
                    *front = g_build_filename(folder, CLASS_PAGE_FILE, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(PassCounts) passes = pass_counts_new();
    for (guint i = 0; i < book->records->len; i++) {
        g_autofree char *stem = record_file_stem(book->records->pdata[i]);
        char *path = g_strdup_printf("%s/%s.html", pages, stem);
        g_hash_table_add(written, path);
        append_student(g_string_truncate(page, 0), book, index, folder, book->records->pdata[i], passes);
        if (!output_save(path, page, error))
            return false;
    }
    remove_other_pages(pages, written);
    class_page_append(g_string_truncate(page, 0), book, passes);
    return output_save(front, page, error);
}

bool site_write(const Gradebook *book, const char *folder, GError **error) {
    return write_all(book, NULL, folder, error);
}

bool site_write_results(const char *results_folder, GError **error) {
    g_autoptr(ResultsIndex) index = results_index_open(results_folder, error);
    g_autoptr(Gradebook) book = gradebook_new();
    return index &&
           gradebook_add_class(book, cJSON_CreateObjectReference(index->scores->child), results_folder,
                               error) &&
           write_all(book, index, results_folder, error);
}

#include "grader/output/uploads.h"

static void upload_free(void *upload) {
    g_ptr_array_unref(((Upload *)upload)->records);
    g_free(upload);
}

/* `of_groups` has the uploads so far that a group made. */
static Upload *upload_for(const Result *result, GPtrArray *uploads, GHashTable *of_groups) {
    const ResultSubmission *submission = &result->submission;
    g_autofree char *key = g_strconcat(submission->source, "\n", submission->graded_file, NULL);
    Upload *upload = *submission->group ? g_hash_table_lookup(of_groups, key) : NULL;
    if (upload)
        return upload;
    upload = g_new(Upload, 1);
    *upload = (Upload){result, g_ptr_array_new()};
    g_ptr_array_add(uploads, upload);
    if (*submission->group)
        g_hash_table_insert(of_groups, g_steal_pointer(&key), upload);
    return upload;
}

GPtrArray *uploads_of_exercise(const Gradebook *book, const char *exercise) {
    GPtrArray *uploads = g_ptr_array_new_with_free_func(upload_free);
    g_autoptr(GHashTable) of_groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < book->records->len; i++) {
        Record *record = book->records->pdata[i];
        const Result *result = record_result(record, exercise);
        if (result && *result->submission.source)
            g_ptr_array_add(upload_for(result, uploads, of_groups)->records, record);
    }
    return uploads;
}

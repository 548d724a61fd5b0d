#include "grader/class/folder/stored_code.h"

#include <string.h>

#include "grader/class/folder/contents.h"
#include "grader/course/handout.h"
#include "grader/text/paths.h"

static char *code_of(const SourceFile *file) {
    g_autoptr(GBytes) bytes = source_for_compiler(file->bytes);
    return g_strndup(g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "", g_bytes_get_size(bytes));
}

static void add_files(SourceSet *set, const char *copy, const char *inner) {
    g_autofree char *folder = g_build_filename(copy, inner, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *name = g_build_filename(inner, entry, NULL),
                        *path = g_build_filename(copy, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_files(set, copy, name);
        else
            source_set_add_header(set, name, path, NULL);
    }
}

static void code_file_clear(void *data) {
    CodeFile *file = data;
    g_free((char *)file->name);
    g_free((char *)file->text);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const CodeFile *)a)->name, ((const CodeFile *)b)->name);
}

GArray *stored_code_of(const Result *result) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(CodeFile));
    g_array_set_clear_func(files, code_file_clear);
    /* The source is the folder sources/HASH, or a file in it. */
    g_auto(GStrv) parts = g_strsplit(result->submission.source, "/", 3);
    if (!result->folder || g_strv_length(parts) < 2)
        return files;
    g_autofree char *copies = g_build_filename(result->folder, SOURCES_FOLDER, NULL),
                    *copy = g_build_filename(result->folder, parts[0], parts[1], NULL);
    g_autoptr(SourceSet) set = source_set_new(true);
    if (path_lies_within(copies, result->folder) && path_lies_within(copy, copies))
        add_files(set, copy, "");
    for (guint i = 0; i < set->files->len; i++) {
        const SourceFile *file = source_set_at(set, i);
        g_array_append_val(files, ((CodeFile){g_strdup(file->name), code_of(file)}));
    }
    g_array_sort(files, by_name);
    return files;
}

cJSON *stored_code_starter(const Exercise *exercise) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SourceSet) handout = handout_read(exercise, &error);
    cJSON *files = handout ? cJSON_CreateArray() : cJSON_CreateNull();
    for (guint i = 0; handout && i < handout->files->len; i++) {
        const SourceFile *file = source_set_at(handout, i);
        if (file->is_staffs ||
            !(source_is_named_like_one(file->path) || source_is_named_like_header(file->path)))
            continue;
        g_autofree char *text = code_of(file);
        cJSON *entry = json_append_object(files);
        json_add_text(entry, "name", file->name);
        json_add_text(entry, "text", text);
    }
    return files;
}

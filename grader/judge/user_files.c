#include "grader/judge/user_files.h"

#include <string.h>

#include "grader/text/shell_words.h"

#define MAX_NAMED 5

static void append_word(GString *text, const char *before, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *word = shell_word(valid);
    g_string_append_printf(text, "%s%s", before, word);
}

static void advise_on_writing(const UnopenedFile *file, Findings *findings) {
    g_autofree char *folder = g_path_get_dirname(file->name);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || strcmp(folder, ".") == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    append_word(text, "the program may not write ", file->name);
    if (g_path_is_absolute(folder))
        g_string_append(text, "; have it use a relative path, and add --save DIR to get the file");
    else
        append_word(text, ", because it was not given that folder; add --input ", folder);
    findings_advise(findings, "file-refused", file->location, "%s", text->str);
}

void user_files_name_missing(const Run *run, Findings *findings) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) names = g_string_new(NULL), flags = g_string_new(NULL);
    Location first = 0;
    for (guint i = 0; i < run->unopened_files->len && g_hash_table_size(named) < MAX_NAMED; i++) {
        const UnopenedFile *file = &g_array_index(run->unopened_files, UnopenedFile, i);
        bool exists = g_file_test(file->name, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
        if (file->is_write && (!exists || g_path_is_absolute(file->name))) {
            advise_on_writing(file, findings);
        } else if (exists && g_hash_table_add(named, file->name)) {
            first = first ? first : file->location;
            append_word(names, names->len ? ", " : "", file->name);
            append_word(flags, " --input ", file->name);
        }
    }
    if (names->len > 0)
        findings_advise(
            findings, "file-not-given", first,
            "the program could not open %s, because it sees only the files that it is given; add%s",
            names->str, flags->str);
}

/* From its working folder. For a file elsewhere, the path starts at the nearest folder that holds both. */
static const char *short_path(const char *path, const char *working_folder) {
    const char *start = path;
    for (size_t i = 0; path[i]; i++) {
        if (path[i] == '/' && (working_folder[i] == '/' || !working_folder[i]))
            start = path + i + 1;
        if (path[i] != working_folder[i])
            break;
    }
    return start;
}

static bool save(const char *folder, const char *name, GBytes *bytes, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    g_autoptr(GString) free_path = g_string_new(path);
    /* `../a` and `a` share a name here. */
    while (g_file_test(free_path->str, G_FILE_TEST_EXISTS))
        g_string_append_c(free_path, '~');
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_set_contents_full(free_path->str, data ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    0666, error);
}

void user_files_save_written(const Run *run, const Invocation *invocation, const char *save_folder,
                             Findings *findings) {
    if (!run->written_files)
        return;
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(run->written_files), (GCompareFunc)strcmp);
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;
    for (const GList *path = paths; path; path = path->next) {
        const char *name = short_path(path->data, invocation->subfolder ? invocation->subfolder : "");
        g_autoptr(GError) error = NULL;
        if (save_folder &&
            !save(save_folder, name, g_hash_table_lookup(run->written_files, path->data), &error))
            findings_advise(findings, "file-not-saved", 0, "%s", error->message);
        if (++count <= MAX_NAMED)
            append_word(names, count > 1 ? ", " : "", name);
    }
    if (count > MAX_NAMED)
        g_string_append_printf(names, " and %u more", count - MAX_NAMED);
    if (count > 0 && !save_folder)
        findings_advise(
            findings, "file-not-saved", 0,
            "the program wrote %s in a temporary folder, which is gone; add --save DIR to get what it writes",
            names->str);
}

#include "grader/class/marks/confirmations.h"

#include "grader/class/folder/contents.h"

static char *read_text(const char *path) {
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

GHashTable *confirmations_read(const char *folder) {
    g_autofree char *path = g_build_filename(folder, CONFIRMED_FILE, NULL), *text = read_text(path);
    g_autofree char **lines = g_strsplit_set(text, "\r\n", 0);
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = lines; *line; line++)
        g_hash_table_add(keys, *line);
    return keys;
}

bool confirmations_add(const char *folder, const GPtrArray *keys, GError **error) {
    g_autofree char *path = g_build_filename(folder, CONFIRMED_FILE, NULL), *earlier = read_text(path);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < keys->len; i++)
        g_string_append_printf(text, "%s\n", (char *)keys->pdata[i]);
    return g_file_set_contents(path, g_string_append(text, earlier)->str, -1, error);
}

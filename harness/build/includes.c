#include "harness/build/includes.h"

#include <string.h>

#include "harness/build/decoding.h"

static void include_clear(void *include) {
    g_free(((Include *)include)->name);
}

GArray *includes_list(GBytes *text) {
    static GRegex *include;
    if (!include)
        include = g_regex_new("(?://[^\\r\\n]*|/\\*(?s:.*?)(?:\\*/"
                              "|\\z)|\"(?:\\\\.|[^\"\\\\\\r\\n])*+\"?|'\\\\?\"')(*SKIP)(*FAIL)"
                              "|#\\s*include\\s*"
                              "(?|(\")([^\"\\r\\n]{1,250})\"|(<)([^<>\"\\r\\n]{1,250})>)",
                              G_REGEX_RAW, 0, NULL);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Include));
    g_array_set_clear_func(found, include_clear);
    gsize size;
    g_autoptr(GBytes) decoded = decode_text(text); /* as the compiler will see a name with an accent */
    const char *bytes = g_bytes_get_data(decoded, &size);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(include, bytes ? bytes : "", (gssize)size, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *opening = g_match_info_fetch(match, 1);
        Include entry = {g_match_info_fetch(match, 2), *opening == '<'};
        g_strdelimit(entry.name, "\\", '/');
        g_array_append_val(found, entry);
    }
    return found;
}

char *includes_resolve(const char *folder, const char *name) {
    /* No name in an #include has a quotation mark, so none can leave this root and enter it again. */
    static const char root[] = "/\"/";
    g_autofree char *rooted = g_strconcat(root, folder, NULL), *path = g_canonicalize_filename(name, rooted);
    return g_str_has_prefix(path, root) ? g_strdup(path + strlen(root)) : NULL;
}

static char *entry_in_any_case(const char *folder, const char *name) {
    g_autofree char *exact = g_build_filename(folder, name, NULL);
    g_autoptr(GDir) entries = g_file_test(exact, G_FILE_TEST_EXISTS) ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        if (g_ascii_strcasecmp(entry, name) == 0)
            return g_build_filename(folder, entry, NULL);
    return g_steal_pointer(&exact);
}

char *includes_find_in_any_case(const char *folder, const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", 0);
    char *path = g_strdup(folder);
    for (char **part = parts; *part; part++) {
        g_autofree char *parent = path;
        path = entry_in_any_case(parent, *part);
    }
    return path;
}

#include "grader/text/comparable.h"

#include <string.h>

char *comparable_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1), *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
}

char *comparable_letters(const char *text) {
    g_autofree char *composed = comparable_text(text);
    GString *kept = g_string_new(NULL);
    for (const char *at = composed; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)) || g_unichar_ismark(g_utf8_get_char(at)))
            g_string_append_unichar(kept, g_utf8_get_char(at));
    return g_string_free(kept, FALSE);
}

char *id_as_typed(const char *id) {
    const char *digits = id + strspn(id, "#'");
    size_t length = strspn(digits, "0123456789");
    const char *rest = digits + length;
    bool is_number =
        length > 0 && (!*rest || (strchr(".,", *rest) && rest[1] && !rest[1 + strspn(rest + 1, "0")]));
    return is_number ? g_strndup(digits, length) : g_strdup(id);
}

bool id_is_rounded(const char *id) {
    return g_regex_match_simple("^[0-9]([.,][0-9]+)?[eE]\\+[0-9]+$", id, G_REGEX_RAW, 0);
}

char *comparable_spelling(const char *id) {
    g_autofree char *typed = id_as_typed(id);
    return comparable_text(typed);
}

char *comparable_id(const char *id) {
    g_autofree char *typed = id_as_typed(id);
    size_t length = strlen(typed);
    bool is_number = length > 0 && strspn(typed, "0123456789") == length;
    return comparable_text(typed + (is_number ? MIN(strspn(typed, "0"), length - 1) : 0));
}

void owners_note(GHashTable *owners, char *text, const char *key) {
    void *earlier;
    bool is_shared =
        g_hash_table_lookup_extended(owners, text, NULL, &earlier) && g_strcmp0(earlier, key) != 0;
    g_hash_table_insert(owners, text, is_shared ? NULL : (void *)key);
}

int texts_in_order(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *comparable_words(const char *name) {
    /* This form also turns no-break and ideographic spaces into plain ones. */
    g_autofree char *plain = comparable_text(name);
    g_auto(GStrv) parts = g_strsplit_set(plain, " \t\n,_-", 0);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++)
        if (**part)
            g_ptr_array_add(words, comparable_letters(*part));
    return words;
}

char *comparable_name(const char *name) {
    g_autoptr(GPtrArray) words = comparable_words(name);
    g_ptr_array_sort(words, texts_in_order);
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (char **)words->pdata);
}

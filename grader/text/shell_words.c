#include "grader/text/shell_words.h"

char *shell_word(const char *text) {
    return g_regex_match_simple("^[\\w./-][\\w./,=-]*$", text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
               ? g_strdup(text)
               : g_shell_quote(text);
}

void shell_append_word(GString *line, const char *text) {
    g_autofree char *word = shell_word(text);
    g_string_append_printf(line, " %s", word);
}

void shell_append_words(GString *line, char *const *texts) {
    for (; texts && *texts; texts++)
        shell_append_word(line, *texts);
}

void shell_append_path(GString *line, const char *path) {
    g_autofree char *plain = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
    shell_append_word(line, plain);
}

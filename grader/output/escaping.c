#include "grader/output/escaping.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static bool is_unfit_for_markup(gunichar c) {
    return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

void markup_append(GString *markup, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar c = g_utf8_get_char(next);
        /* GLib writes control characters, and nothing else, as hexadecimal references. */
        bool is_control = strncmp(next, "&#x", 3) == 0;
        if (is_control)
            next = strchr(next, ';');
        g_string_append_unichar(markup, is_control || is_unfit_for_markup(c) ? REPLACEMENT_CHARACTER : c);
    }
}

void markup_append_text(GString *markup, const char *text) {
    const char *end = text;
    while (g_ascii_isprint(*end) && !strchr("<>&'\"", *end))
        end++;
    g_string_append_len(markup, text, end - text);
    if (*end)
        markup_append(markup, "%s", end);
}

/* Where a formula could start: a spreadsheet that expects another separator splits quoted cells too. */
static bool starts_formula(const GString *before, char next) {
    gsize end = before->len;
    while (end > 0 && (before->str[end - 1] == ' ' || before->str[end - 1] == '"'))
        end--;
    return strchr("=+-@", next) && (end == 0 || strchr(";\t\r\n", before->str[end - 1]));
}

char *csv_cell_of_html(const char *html) {
    GString *cell = g_string_new(NULL);
    for (const char *next = html; *next; next++) {
        if (starts_formula(cell, *next))
            g_string_append_printf(cell, "&#%d;", *next);
        else
            g_string_append_c(cell, *next);
    }
    return g_string_free(cell, FALSE);
}

void csv_append_row(GString *csv, const char *const *cells) {
    for (const char *const *cell = cells; *cell; cell++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (const char *next = *cell; *next; next++) {
            /* A lone dash is Moodle's "never". */
            if (starts_formula(text, *next) && strcmp(*cell, "-") != 0)
                g_string_append_c(text, '\'');
            g_string_append_c(text, *next);
        }
        g_string_replace(text, "\"", "\"\"", 0);
        g_string_append_printf(csv, "%s\"%s\"", cell == cells ? "" : ",", text->str);
    }
    g_string_append(csv, "\r\n");
}

void json_append(GString *text, cJSON *document) {
    g_autofree char *printed = cJSON_PrintUnformatted(document);
    g_string_append_c(g_string_append(text, printed), '\n');
    cJSON_Delete(document);
}

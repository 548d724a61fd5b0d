#include "grader/output/export/moodle_comment.h"

#include <string.h>

#include "grader/output/escaping.h"

/* Worksheets hold these for years, so they never change. */
#define OPENING "Graded by cudagrade"
#define CLOSING "End of the automatic comment. A regrade replaces it."

/* Our comment in a cell. */
typedef struct {
    const char *start, *end;
    bool is_whole;
} OldComment;

/* Where the first match ends; NULL if there is none. */
static const char *end_of_match(const char *pattern, const char *text) {
    g_assert(text);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end;
    return g_regex_match(regex, text, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &end) ? text + end
                                                                                                 : NULL;
}

/* Staff's words may follow the id with no space between. */
static const char *past_finding_id(const char *text) {
    size_t longest = 0;
    for (const char *const *id = finding_id_names; *id; id++)
        if (g_str_has_prefix(text, *id))
            longest = MAX(longest, strlen(*id));
    return text + longest;
}

/* Moves the span's end past one exercise's part of a comment that has no CLOSING. A graded exercise's part
 * ends with its score. Any other ends in free text, of which only the opening can be told from staff's. */
static void take_in_exercise(OldComment *span, const char *exercise) {
    static const struct {
        const char *pattern; /* of what follows the exercise's id, which is group 1 */
        bool is_whole;
    } parts[] = {{"[\\d.]+ / (\\d+)[;\\s].*?\\s\\1: \\d+ / \\2", true},
                 {"missing\\s+(?:(?:it was not|nothing was) handed in|there is no \\1\\.cu|\\S+ is empty; "
                  "was it saved\\?)",
                  true},
                 {"[\\d.]+ / \\d+(?=[;\\s])|missing", false}};
    g_autofree char *id = g_regex_escape_string(exercise, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *pattern = g_strdup_printf("\\s(%s): (?:%s)", id, parts[i].pattern);
        const char *end = end_of_match(pattern, span->start);
        if (end && end > span->end)
            *span = (OldComment){span->start, end, parts[i].is_whole};
        if (end)
            return;
    }
}

/* Earlier releases wrote no CLOSING. */
static OldComment find_unclosed(const char *start, const Gradebook *book) {
    const char *end = end_of_match("\\A" OPENING "</p>\\s*<pre>[^<]*</pre>", start);
    end = end ? end : end_of_match("\\[The rest is left out\\. `cudagrade check` shows it all\\.\\]", start);
    if (end)
        return (OldComment){start, end, true};
    OldComment span = {start, end_of_match("\\A" OPENING "\\s*(?:Score: [\\d.]+ / [\\d.]+)?", start), false};
    for (guint i = 0; i < book->exercises->len; i++)
        take_in_exercise(&span, gradebook_exercise_at(book, i)->id);
    end = end_of_match("\\A\\s+Start with the first error\\. For an example: cudagrade explain ", span.end);
    span.end = end ? past_finding_id(end) : span.end;
    return span;
}

/* From the first OPENING that a score follows to the last CLOSING, since staff may name the one, and the code
 * that we quote may hold either. */
static OldComment find_ours(const char *cell, const Gradebook *book) {
    const char *scored = end_of_match(OPENING "(?=</p>|\\s*Score: |\\s*Nothing that could be graded)", cell);
    const char *start = scored ? scored - strlen(OPENING) : strstr(cell, OPENING);
    const char *closing = start ? g_strrstr(start, CLOSING) : NULL, *end = strchr(cell, '\0');
    return closing  ? (OldComment){start, closing + strlen(CLOSING), true}
           : scored ? find_unclosed(start, book)
                    : (OldComment){end, end, true};
}

/* An entity stays, since Moodle leaves some undecoded. So does a line end, which outlasts its <br>. */
static void append_as_html(GString *html, const char *text) {
    g_string_append(html, "<p>");
    for (const char *at = text; *at; at++) {
        const char *after_name = at + 1 + (*at == '&' ? strspn(at + 1, G_CSET_a_2_z G_CSET_DIGITS "#") : 0);
        if (*at == '&' && (after_name == at + 1 || *after_name != ';'))
            g_string_append(html, "&amp;");
        else if (*at == '<' || *at == '>')
            g_string_append(html, *at == '<' ? "&lt;" : "&gt;");
        else if (*at == '\n')
            g_string_append(html, "<br>\n");
        else if (*at != '\r')
            g_string_append_c(html, *at);
    }
    g_string_append(html, "</p>");
}

/* A cell still has its tags if it is one of our own exports, or from a Moodle that strips none. A tag in the
 * code that we quote says nothing. */
static bool has_tags(const char *cell, OldComment ours) {
    return *ours.start ? g_str_has_prefix(ours.start, OPENING "</p>")
                       : end_of_match("\\A<(p|div|ul|ol)\\b.*</(?1)>\\z", cell) != NULL;
}

/* Takes the text. */
static void append_staffs(GString *html, char *text, bool is_html) {
    g_autofree char *trimmed = g_strstrip(text);
    if (!*trimmed)
        return;
    g_string_append(html, html->len ? "\n" : "");
    if (is_html)
        g_string_append(html, trimmed);
    else
        append_as_html(html, trimmed);
}

char *moodle_comment_renew(const char *cell, const char *feedback, const Gradebook *book,
                           bool *may_have_rest) {
    OldComment ours = find_ours(cell, book);
    bool is_html = has_tags(cell, ours);
    const char *tag = is_html && *ours.start ? g_strrstr_len(cell, ours.start - cell, "<p") : NULL;
    const char *after = ours.end + (is_html && g_str_has_prefix(ours.end, "</p>") ? strlen("</p>") : 0);
    *may_have_rest = !ours.is_whole && *after;

    g_autoptr(GString) html = g_string_new(NULL);
    append_staffs(html, g_strndup(cell, (gsize)((tag ? tag : ours.start) - cell)), is_html);
    markup_append(html, "%s<p>" OPENING "</p>\n<pre>%s</pre>\n<p>" CLOSING "</p>", html->len ? "\n" : "",
                  feedback);
    append_staffs(html, g_strdup(after), is_html);
    return csv_cell_of_html(html->str);
}

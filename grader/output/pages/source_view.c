#include "grader/output/pages/source_view.h"

#include <string.h>

#include "grader/output/pages/html.h"
#include "grader/output/pages/thread_view.h"
#include "grader/output/wording.h"

/* A longer line is not coloured. */
enum { MAX_COLOURED_BYTES = 500 };

typedef struct {
    GString *page;
    const Listings *listings;
    int index; /* of the listing that is shown */
    GRegex *tokens;
    bool in_comment;
} SourceView;

/* Groups 1 to 4 are a comment, a literal, a word of CUDA's and a keyword. */
static GRegex *token_pattern(void) {
    return g_regex_new(
        "(//.*|/\\*.*?(?:\\*/|$))|(\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)+'|\\b\\d[\\w.]*)"
        "|(<<<|>>>|\\b(?:cuda[A-Z]\\w*|__[a-z]\\w*|(?:thread|block)Idx|(?:block|grid)Dim|dim3)\\b)"
        "|(^\\s*#\\s*\\w+|\\b(?:if|else|for|while|do|return|break|continue|int|float|double|char|"
        "void|bool|long|short|unsigned|const|static|struct|sizeof|size_t|auto|enum)\\b)",
        G_REGEX_RAW, 0, NULL);
}

static void append_piece(GString *page, const char *style, const char *text, size_t size) {
    g_autofree char *piece = g_strndup(text, size);
    if (style)
        g_string_append(g_string_append(g_string_append(page, "<span class=\""), style), "\">");
    markup_append_text(page, piece);
    if (style)
        g_string_append(page, "</span>");
}

static void append_code(SourceView *view, const char *text) {
    static const char *const styles[] = {NULL, "comment", "literal", "cuda", "keyword"};
    int done = 0, start, end;
    if (view->in_comment) {
        const char *close = strstr(text, "*/");
        view->in_comment = !close;
        done = close ? (int)(close + 2 - text) : (int)strlen(text);
        append_piece(view->page, "comment", text, (size_t)done);
    }
    g_autoptr(GMatchInfo) match = NULL;
    for (bool found = strlen(text) <= MAX_COLOURED_BYTES &&
                      g_regex_match_full(view->tokens, text, -1, done, 0, &match, NULL);
         found; found = g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        append_piece(view->page, NULL, text + done, (size_t)(start - done));
        append_piece(view->page, styles[g_match_info_get_match_count(match) - 1], text + start,
                     (size_t)(end - start));
        view->in_comment = g_str_has_prefix(text + start, "/*") && !strstr(text + start + 2, "*/");
        done = end;
    }
    markup_append_text(view->page, text + done);
}

static void append_paragraph(GString *page, const char *style, const char *text) {
    if (!text || !*text)
        return;
    markup_append(page, "<p class=\"%s\">", style);
    html_message(page, text);
    g_string_append(page, "</p>");
}

static void append_related(const SourceView *view, const ResultRemark *related) {
    GString *page = view->page;
    listings_append_link(g_string_append(page, "<p>"), view->listings, related->at);
    html_message(g_string_append(page, ": "), related->message);
    if (listings_index_of(view->listings, related->at) < 0)
        markup_append(page, "<code class=\"quoted\">%s</code>",
                      related->source + strspn(related->source, " \t"));
    g_string_append(page, "</p>");
}

static void append_finding(const SourceView *view, const ResultFinding *finding, int number) {
    GString *page = view->page;

    markup_append(page, "<div class=\"finding\" id=\"e%u-finding%d\"><p><b class=\"number\">%d</b> <b>",
                  view->listings->section, number, number);
    html_message(page, finding->remark.message);
    g_string_append(page, "</b></p>");
    FOR_EACH(related, finding->related)
        append_related(view, related);
    g_autofree char *first_case = wording_of_first_case(view->listings->result, finding);
    append_paragraph(page, "note", first_case);
    FOR_EACH(item, finding->notes)
        append_paragraph(page, "note", *item);
    append_paragraph(page, "hint", finding->hint);
    g_autofree char *group = g_strdup_printf("e%u-thread%d", view->listings->section, number);
    thread_view_append(page, &finding->trace, group);
    markup_append(page, "<p><small>For an example: <code>cudagrade explain %s</code></small></p></div>\n",
                  finding->id);
}

static bool is_in_view(const SourceView *view, ResultLocation at) {
    return listings_index_of(view->listings, at) == view->index;
}

/* Line 0 holds those that have none. */
static void append_remarks(const SourceView *view, int line) {

    int number = 0;
    FOR_EACH(item, view->listings->result->findings) {
        number++;
        if (item->remark.at.line == line && is_in_view(view, item->remark.at))
            append_finding(view, item, number);
    }
    FOR_EACH(item, view->listings->result->advice) {
        if (item->at.line != line || !is_in_view(view, item->at))
            continue;
        g_string_append(view->page, "<div class=\"advice\"><b>Advice, which costs nothing:</b> ");
        html_message(view->page, item->message);
        g_string_append(view->page, "</div>\n");
    }
}

/* A line that the result quotes. */
typedef struct {
    const char *text, *style, *label;
} Quote;

static void add_quote(GTree *quotes, const SourceView *view, const ResultRemark *remark, const char *style,
                      const char *label) {
    Quote quote = {remark->source, style, label};
    if (remark->at.line > 0 && is_in_view(view, remark->at) &&
        !g_tree_lookup(quotes, GINT_TO_POINTER(remark->at.line)))
        g_tree_insert(quotes, GINT_TO_POINTER(remark->at.line), g_memdup2(&quote, sizeof quote));
}

static int by_line(const void *a, const void *b, void *unused) {
    (void)unused;
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

static GTree *quotes_of(const SourceView *view) {
    const Result *result = view->listings->result;
    GTree *quotes = g_tree_new_full(by_line, NULL, NULL, g_free);
    FOR_EACH(finding, result->findings)
        add_quote(quotes, view, &finding->remark, "faulty", finding->label);
    FOR_EACH(finding, result->findings) {
        FOR_EACH(related, finding->related)
            add_quote(quotes, view, related, "related", related->message);
    }
    FOR_EACH(advice, result->advice)
        add_quote(quotes, view, advice, "", "");
    return quotes;
}

static void append_line(SourceView *view, int line, const char *text, const Quote *quote) {
    g_autofree char *anchor = listings_anchor(view->listings, view->index, line);
    markup_append(view->page, "<div class=\"line %s\" id=\"%s\" data-line=\"%d\"><code>",
                  quote ? quote->style : "", anchor, line);
    append_code(view, text);
    g_string_append(view->page, "</code>");
    if (quote && *quote->label) {
        g_string_append(view->page, "<small>");
        html_message(view->page, quote->label);
        g_string_append(view->page, "</small>");
    }
    g_string_append(view->page, "</div>\n");
    if (quote)
        append_remarks(view, line);
}

static void append_whole(SourceView *view, const SourceFile *file, GTree *quotes) {
    for (int line = 1; line <= file->line_count; line++) {
        const Quote *quote = g_tree_lookup(quotes, GINT_TO_POINTER(line));
        if (line < file->line_count || quote || *source_line(file, line))
            append_line(view, line, source_line(file, line), quote);
    }
}

static void append_quotes(SourceView *view, GTree *quotes) {
    for (GTreeNode *node = g_tree_node_first(quotes); node; node = g_tree_node_next(node)) {
        const Quote *quote = g_tree_node_value(node);
        view->in_comment = false;
        append_line(view, GPOINTER_TO_INT(g_tree_node_key(node)), quote->text, quote);
    }
}

static bool has_remarks(const SourceView *view) {
    bool found = false;
    FOR_EACH(finding, view->listings->result->findings)
        found |= is_in_view(view, finding->remark.at);
    FOR_EACH(advice, view->listings->result->advice)
        found |= is_in_view(view, advice->at);
    return found;
}

static void append_listing(SourceView *view) {
    const Listing *listing = &g_array_index(view->listings->all, Listing, view->index);
    g_autoptr(GTree) quotes = quotes_of(view);
    if (!listing->file && g_tree_nnodes(quotes) == 0 && !has_remarks(view))
        return;
    markup_append(view->page, "<div class=\"card listing\"><h3><bdi>%s</bdi> <small>%s</small></h3>\n",
                  listing->name, listing->file ? "" : "only the lines concerned");
    append_remarks(view, 0);
    if (listing->file)
        append_whole(view, listing->file, quotes);
    else
        append_quotes(view, quotes);
    g_string_append(view->page, "</div>\n");
}

void source_view_append(GString *page, const Listings *listings) {
    g_autoptr(GRegex) tokens = token_pattern();
    for (guint i = 0; i < listings->all->len; i++)
        append_listing(&(SourceView){page, listings, (int)i, tokens, false});
}

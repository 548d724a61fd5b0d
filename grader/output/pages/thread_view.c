#include "grader/output/pages/thread_view.h"

#include <string.h>

#include "grader/output/escaping.h"
#include "grader/output/trace_text.h"

enum { MOST_REMEMBERED = 24 };

/* The value that a variable of a call was last seen to get. */
typedef struct {
    const ResultValue *value;
    int depth;
} Remembered;

static void remember(GArray *known, const ResultStep *step) {
    for (guint i = known->len; i-- > 0;)
        if (g_array_index(known, Remembered, i).depth > step->depth)
            g_array_remove_index(known, i);
    FOR_EACH(value, step->values) {
        for (guint i = known->len; i-- > 0;) {
            const Remembered *old = &g_array_index(known, Remembered, i);
            if (old->depth == step->depth && g_str_equal(old->value->name, value->name))
                g_array_remove_index(known, i);
        }
        g_array_append_vals(known, &(Remembered){value, step->depth}, 1);
        if (known->len > MOST_REMEMBERED)
            g_array_remove_index(known, 0);
    }
    /* What was left out may have changed any of them. */
    if (step->omitted > 0)
        g_array_set_size(known, 0);
}

static void append_known(GString *page, const GArray *known, int depth) {
    bool is_first = true;
    for (guint i = 0; i < known->len; i++) {
        const Remembered *item = &g_array_index(known, Remembered, i);
        if (item->depth != depth)
            continue;
        g_string_append(page, is_first ? "<span class=\"known\">Last set: " : " ");
        markup_append(page, "<code>%s = %s</code>", item->value->name, item->value->text);
        is_first = false;
    }
    g_string_append(page, is_first ? "" : "</span>");
}

static void append_step(GString *page, const ResultStep *step, const GArray *known, const char *group,
                        bool is_chosen) {
    g_autofree char *values = trace_text_of_values(step), *gap = trace_text_of_gap(step);
    markup_append(page, "<li%s><label><input type=\"radio\" name=\"%s\"%s>",
                  step->is_mistake ? " class=wrong" : "", group, is_chosen ? " checked" : "");
    if (step->folded > 0)
        markup_append(page, "<span class=\"step\"><small></small><i>%s</i><span>", gap);
    else
        markup_append(page,
                      "<span class=\"step\"><small title=\"%s\">%d</small>"
                      "<code style=\"padding-left:%dch\">%s</code><span>",
                      step->at.file, step->at.line, trace_text_indent(step),
                      step->source + strspn(step->source, " \t"));
    FOR_EACH(access, step->accesses) {
        g_autofree char *text = trace_text_of_access(access);
        markup_append(page, "<code class=\"%s\">%s</code>",
                      access->is_refused || access->is_unset ? "refused" : "access", text);
    }
    if (*values)
        markup_append(page, "<code><b>%s</b></code>", values);
    markup_append(page, "%s</span>", step->folded > 0 ? "" : gap);
    append_known(page, known, step->depth);
    g_string_append(page, "</span></label></li>\n");
}

static void append_steps(GString *page, const ResultTrace *trace, const char *group) {
    const ResultStep *chosen = NULL;
    FOR_EACH(step, trace->steps) {
        if (step->is_mistake && !chosen)
            chosen = step;
    }
    markup_append(page,
                  "<details class=\"thread\"%s><summary>Step through %s</summary>"
                  "<p><small>Choose a step, and move with the arrow keys.</small></p><ol>\n",
                  trace->steps.count <= 12 ? " open" : "", trace->name);
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Remembered));
    FOR_EACH(step, trace->steps) {
        remember(known, step);
        append_step(page, step, known, group, step == (chosen ? chosen : trace->steps.items));
    }
    markup_append(page, "</ol><p><small>%s</small></p></details>\n", trace_text_of_end(trace));
}

static void append_touchers(GString *page, const char *style, TextList threads, bool has_more,
                            const char *own) {
    markup_append(page, "<td class=\"%s\">", threads.count > 0 ? style : "");
    FOR_EACH(thread, threads) {
        if (g_str_equal(*thread, own))
            markup_append(page, "<mark>%s</mark>", *thread);
        else
            markup_append(page, "<span>%s</span>", *thread);
    }
    markup_append(page, "%s</td>", has_more ? "<span>…</span>" : "");
}

static void append_strip(GString *page, const ResultTrace *trace, const ResultElement *first,
                         const ResultElement *end) {
    g_string_append(page, "<table><tr><th scope=\"row\">element</th>");
    for (const ResultElement *element = first; element < end; element++)
        markup_append(page, "<th scope=\"col\" class=\"%s\">%.0f</th>",
                      element->index < 0 || element->index >= trace->array_length ? "o" : "", element->index);
    g_string_append(page, "</tr><tr><th scope=\"row\">read by</th>");
    for (const ResultElement *element = first; element < end; element++)
        append_touchers(page, "read", element->readers, element->has_more_readers, trace->short_name);
    g_string_append(page, "</tr><tr><th scope=\"row\">written by</th>");
    for (const ResultElement *element = first; element < end; element++)
        append_touchers(page, "written", element->writers, element->has_more_writers, trace->short_name);
    g_string_append(page, "</tr></table>\n");
}

static void append_elements(GString *page, const ResultTrace *trace) {
    enum { ACROSS = 8 };
    markup_append(
        page,
        "<details class=\"touches\" open><summary>Which thread touched which element of <code>%s</code>"
        "</summary><p><small>It has %.0f; a striped one lies outside it. Each thread is shown as "
        "block:thread, and this one is <mark>%s</mark>.</small></p>\n",
        trace->array, trace->array_length, trace->short_name);
    for (unsigned done = 0; done < trace->elements.count; done += ACROSS)
        append_strip(page, trace, trace->elements.items + done,
                     trace->elements.items + MIN(done + ACROSS, trace->elements.count));
    g_string_append(page, "</details>\n");
}

void thread_view_append(GString *page, const ResultTrace *trace, const char *group) {
    if (trace->steps.count > 0)
        append_steps(page, trace, group);
    if (trace->elements.count > 0)
        append_elements(page, trace);
    if (*trace->command)
        markup_append(page, "<p><small>To watch this thread: <code>%s</code></small></p>", trace->command);
}

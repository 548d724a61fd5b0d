#include "grader/output/trace_text.h"

#include <string.h>

char *trace_text_of_access(const ResultAccess *access) {
    const char *verb = g_str_equal(access->kind, "read")    ? "reads"
                       : g_str_equal(access->kind, "write") ? "writes"
                                                            : "atomically updates";
    const char *remark = access->is_refused ? ", which it may not"
                         : access->is_unset ? ", which has no value yet"
                                            : "";
    return g_strdup_printf("%s %s%s%s%s", verb, access->element.name, *access->element.text ? " = " : "",
                           access->element.text, remark);
}

char *trace_text_of_values(const ResultStep *step) {
    GString *text = g_string_new(NULL);
    FOR_EACH(value, step->values)
        g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", value->name, value->text);
    return g_string_free(text, FALSE);
}

char *trace_text_of_gap(const ResultStep *step) {
    if (step->folded > 0)
        return g_strdup_printf("... %.0f more step%s%s", step->folded, plural((uint64_t)step->folded),
                               step->values.count > 0 ? ", which leave" : "");
    return step->omitted > 0 ? g_strdup_printf("... and %.0f more", step->omitted) : g_strdup("");
}

int trace_text_indent(const ResultStep *step) {
    enum { DEEPEST_INDENT = 8 };
    return 2 * MIN(step->depth, DEEPEST_INDENT);
}

const char *trace_text_of_end(const ResultTrace *trace) {
    if (g_str_equal(trace->end, "returned"))
        return "The thread returns.";
    if (g_str_equal(trace->end, "left"))
        return "The thread goes on, further than cudagrade follows it.";
    return trace->steps.count > 0 ? "The launch stops while the thread is here."
                                  : "The launch stops before this thread has begun.";
}

static void print_detail(Terminal terminal, Style style, int gutter, int indent, const char *text) {
    if (!*text)
        return;
    terminal_print(terminal, BLUE, "%*s |", gutter, "");
    terminal_print(terminal, style, " %*s%s\n", indent, "", text);
}

static void print_step(Terminal terminal, const ResultStep *step, int gutter) {
    const int indent = trace_text_indent(step);
    g_autofree char *source = terminal_harmless(step->source), *values = trace_text_of_values(step),
                    *gap = trace_text_of_gap(step);
    if (step->folded > 0) {
        print_detail(terminal, YELLOW, gutter, indent, gap);
    } else {
        terminal_print(terminal, BLUE, "%*d |", gutter, step->at.line);
        terminal_print(terminal, step->is_mistake ? RED : PLAIN, " %*s%s\n", indent, "", g_strstrip(source));
    }
    FOR_EACH(access, step->accesses) {
        g_autofree char *text = trace_text_of_access(access);
        print_detail(terminal, access->is_refused || access->is_unset ? RED : GREEN, gutter, indent + 4,
                     text);
    }
    print_detail(terminal, BOLD, gutter, indent + 4, values);
    print_detail(terminal, YELLOW, gutter, indent + 4, step->folded > 0 ? "" : gap);
}

void trace_print(Terminal terminal, const ResultTrace *trace) {
    terminal_print(terminal, BOLD, "Launch %d, of `%s`: %s\n", trace->launch, trace->kernel, trace->name);
    int last_line = 1;
    FOR_EACH(step, trace->steps)
        last_line = MAX(last_line, step->at.line);
    const int gutter = snprintf(NULL, 0, "%d", last_line);
    const char *file = "";
    FOR_EACH(step, trace->steps) {
        if (step->folded == 0 && strcmp(step->at.file, file) != 0) {
            terminal_print(terminal, BLUE, "%*s--> ", gutter, "");
            terminal_print(terminal, PLAIN, "%s\n", file = step->at.file);
        }
        print_step(terminal, step, gutter);
    }
    terminal_print(terminal, PLAIN, "%s\n", trace_text_of_end(trace));
}

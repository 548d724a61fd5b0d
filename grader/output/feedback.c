#include "grader/output/feedback.h"

#include <string.h>

#include "grader/output/feedback_cases.h"
#include "grader/output/wording.h"

/* A source line with a remark under it. */
typedef struct {
    ResultLocation at;
    const char *source, *remark;
    bool is_primary, is_in_own_file;
} Annotation;

/* The finding's own file comes first. */
static int by_location(const void *left, const void *right) {
    const Annotation *a = left, *b = right;
    int order = a->is_in_own_file != b->is_in_own_file ? b->is_in_own_file - a->is_in_own_file
                                                       : strcmp(a->at.file, b->at.file);
    return order != 0                 ? order
           : a->at.line != b->at.line ? a->at.line - b->at.line
                                      : b->is_primary - a->is_primary;
}

static GArray *collect_annotations(const ResultFinding *finding) {
    GArray *annotations = g_array_new(FALSE, FALSE, sizeof(Annotation));
    Annotation primary = {finding->remark.at, finding->remark.source, finding->label, true, true};
    if (primary.at.line > 0)
        g_array_append_val(annotations, primary);
    FOR_EACH(other, finding->related) {
        Annotation related = {other->at, other->source, other->message, false,
                              strcmp(other->at.file, primary.at.file) == 0};
        g_array_append_val(annotations, related);
    }
    g_array_sort(annotations, by_location);
    return annotations;
}

static void print_annotation(Terminal terminal, const Annotation *annotation, int gutter, bool repeats_line) {
    g_autofree char *source = terminal_harmless(annotation->source);
    int indent = (int)strspn(g_strchomp(source), " ");
    if (!repeats_line) {
        terminal_print(terminal, BLUE, "%*d |", gutter, annotation->at.line);
        terminal_print(terminal, PLAIN, " %s\n", source);
    }
    g_autofree char *underline =
        g_strnfill((gsize)MAX(terminal_width_of(source) - indent, 1), annotation->is_primary ? '^' : '-');
    terminal_print(terminal, BLUE, "%*s |", gutter, "");
    terminal_print(terminal, annotation->is_primary ? RED : BLUE, " %*s%s%s%s\n", indent, "", underline,
                   *annotation->remark ? " " : "", annotation->remark);
}

/* As in rustc's messages, --> is the place of the mistake and ::: is another file. */
static void print_file_heading(Terminal terminal, const Annotation *first, ResultLocation mistake,
                               const char *main_file, int gutter) {
    int line = first->is_in_own_file ? mistake.line : first->at.line;
    const char *file = *first->at.file ? first->at.file : main_file;
    terminal_print(terminal, BLUE, "%*s%s ", gutter, "", first->is_in_own_file ? "-->" : ":::");
    if (line > 0)
        terminal_print(terminal, PLAIN, "%s:%d\n", file, line);
    else
        terminal_print(terminal, PLAIN, "%s\n", file);
    terminal_print(terminal, BLUE, "%*s |\n", gutter, "");
}

static void print_excerpt(Terminal terminal, const ResultFinding *finding, const char *main_file) {
    g_autoptr(GArray) sorted = collect_annotations(finding);
    const Annotation *annotations = (const Annotation *)sorted->data;
    int last_line = 0;
    for (guint i = 0; i < sorted->len; i++)
        last_line = MAX(last_line, annotations[i].at.line);
    int gutter = snprintf(NULL, 0, "%d", last_line), previous = 0;
    for (guint i = 0; i < sorted->len; i++) {
        ResultLocation at = annotations[i].at;
        if (previous == 0)
            print_file_heading(terminal, &annotations[i], finding->remark.at, main_file, gutter);
        else if (at.line > previous + 1)
            terminal_print(terminal, BLUE, "%*s...\n", gutter, "");
        print_annotation(terminal, &annotations[i], gutter, at.line == previous);
        bool ends_file = i + 1 == sorted->len || strcmp(annotations[i + 1].at.file, at.file) != 0;
        if (ends_file)
            terminal_print(terminal, BLUE, "%*s |\n", gutter, "");
        previous = ends_file ? 0 : at.line;
    }
}

static void print_labelled(Terminal terminal, Style style, const char *label, const char *text) {
    terminal_print(terminal, style, "%s: ", label);
    terminal_paragraph(terminal, PLAIN, (int)strlen(label) + 2, text);
}

void feedback_print_finding(Terminal terminal, const Result *result, const ResultFinding *finding) {
    terminal_print(terminal, RED, "error[%s]", finding->id);
    terminal_print(terminal, BOLD, ": %s\n", finding->remark.message);
    print_excerpt(terminal, finding, result->file);
    g_autofree char *first_case = wording_of_first_case(result, finding);
    if (first_case)
        print_labelled(terminal, BOLD, "note", first_case);
    FOR_EACH(note, finding->notes)
        print_labelled(terminal, BOLD, "note", *note);
    if (*finding->hint)
        print_labelled(terminal, GREEN, "help", finding->hint);
    /* On one line, so that it can be copied. */
    if (*finding->trace.command) {
        terminal_print(terminal, BOLD, "watch: ");
        terminal_print(terminal, PLAIN, "%s\n", finding->trace.command);
    }
    terminal_print(terminal, PLAIN, "\n");
}

static void print_piece_of_advice(Terminal terminal, const ResultRemark *advice) {
    g_autofree char *location = wording_of_location(advice->at);
    g_autofree char *text =
        advice->at.line > 0 ? g_strconcat(location, ": ", advice->message, NULL) : g_strdup(advice->message);
    print_labelled(terminal, YELLOW, "advice", text);
}

/* How many of the first `end` pieces have the id. */
static unsigned count_advice(const Result *result, const char *id, unsigned end) {
    unsigned count = 0;
    for (unsigned i = 0; i < end; i++)
        count += g_str_equal(result->advice.items[i].id, id);
    return count;
}

/* A short list stays whole, since its pieces often say different things, as a compiler's warnings do. */
void feedback_print_advice(Terminal terminal, const Result *result) {
    enum { LONGEST_WHOLE_LIST = 10, SHOWN_OF_A_LONGER = 5 };
    for (unsigned i = 0; i < result->advice.count; i++) {
        const ResultRemark *advice = &result->advice.items[i];
        unsigned earlier = count_advice(result, advice->id, i),
                 total = count_advice(result, advice->id, result->advice.count);
        if (total <= LONGEST_WHOLE_LIST || earlier < SHOWN_OF_A_LONGER) {
            print_piece_of_advice(terminal, advice);
        } else if (earlier == SHOWN_OF_A_LONGER) {
            g_autofree char *text =
                g_strdup_printf("and %u more of the kind `%s`", total - earlier, advice->id);
            print_labelled(terminal, YELLOW, "advice", text);
        }
    }
    if (result->advice.count > 0)
        terminal_print(terminal, PLAIN, "\n");
}

void feedback_print_findings(Terminal terminal, const Result *result) {
    FOR_EACH(finding, result->findings)
        feedback_print_finding(terminal, result, finding);
    feedback_print_advice(terminal, result);
}

static void print_criterion(Terminal terminal, const ResultCriterion *criterion) {
    const char *reason = criterion->mark.reason;
    feedback_print_status(terminal, criterion->mark.status);
    terminal_print(terminal, PLAIN, "%-15s %3d / %d%s%s\n", criterion->title, criterion->mark.points,
                   criterion->mark.max_points, *reason ? "  " : "", reason);
}

void feedback_print_score(Terminal terminal, const Result *result) {
    if (result_shows_cases(result))
        feedback_print_cases(terminal, result);
    if (result->status != OUTCOME_GRADED) {
        print_labelled(terminal, YELLOW, result_status_name(result->status), result->reason);
        terminal_print(terminal, PLAIN, "%s\n",
                       result->status == OUTCOME_ERROR
                           ? "There is no score. The fault is not your program's, and it costs no points."
                           : "There is no score. That need not be a mistake of yours: a person has to look.");
        return;
    }
    FOR_EACH(criterion, result->criteria)
        print_criterion(terminal, criterion);
    terminal_print(terminal, result_is_perfect(result) ? GREEN : BOLD, "%s: %d / %d%s\n", result->exercise,
                   result->score, result->max_score,
                   result->manual.count > 0 ? " for the automatic part" : "");
    if (result->findings.count > 0)
        terminal_print(terminal, PLAIN, "Start with the first error. For an example: cudagrade explain %s\n",
                       result->findings.items[0].id);
}

void feedback_print_manual(Terminal terminal, const Result *result) {
    g_autofree char *rest = wording_of_uncounted_manual(result);
    if (rest)
        terminal_paragraph(terminal, PLAIN, 0, rest);
    for (unsigned i = 0; !rest && i < result->manual.count; i++) {
        const ResultManual *criterion = &result->manual.items[i];
        g_autofree char *points = wording_of_manual_points(criterion);
        terminal_print(terminal, BOLD, "%s, marked by staff: %s\n", criterion->title, points);
        g_auto(GStrv) lines = g_strsplit(criterion->comment, "\n", 0);
        for (char **line = lines; *line; line++)
            terminal_print(terminal, PLAIN, "  %s\n", *line);
    }
}

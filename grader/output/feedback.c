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

void feedback_print_advice(Terminal terminal, const Result *result) {
    enum { MOST_OF_A_KIND = 5 };
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) cut_short = g_ptr_array_new();
    FOR_EACH(advice, result->advice) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, advice->id)) + 1;
        g_hash_table_insert(counts, (void *)advice->id, GUINT_TO_POINTER(count));
        if (count <= MOST_OF_A_KIND)
            print_piece_of_advice(terminal, advice);
        else if (count == MOST_OF_A_KIND + 1)
            g_ptr_array_add(cut_short, (void *)advice->id);
    }
    for (guint i = 0; i < cut_short->len; i++) {
        const char *id = cut_short->pdata[i];
        g_autofree char *text =
            g_strdup_printf("and %u more of the kind `%s`",
                            GPOINTER_TO_UINT(g_hash_table_lookup(counts, id)) - MOST_OF_A_KIND, id);
        print_labelled(terminal, YELLOW, "advice", text);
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

static void print_cross_check(Terminal terminal, const ResultCrossCheck *check) {
    if (check->verdict == CROSS_SKIPPED) {
        terminal_print(terminal, PLAIN, "No cross-check: %s\n", check->reason);
        return;
    }
    if (check->verdict == CROSS_AGREES)
        terminal_print(terminal, GREEN, "compute-sanitizer agrees:\n");
    else
        terminal_print(terminal, YELLOW, "compute-sanitizer disagrees (the score stands): %s\n",
                       check->verdict == CROSS_ONLY_CUDAGRADE ? "it misses the mistake above"
                                                              : "it sees a mistake that cudagrade does not");
    FOR_EACH(tool, check->tools) {
        int errors = tool->errors;
        terminal_print(terminal, PLAIN, "  %-10s %d error%s%s%s\n", tool->name, errors,
                       plural((uint64_t)errors), errors ? ", first: " : "", tool->first_error);
    }
}

static void print_speed(Terminal terminal, const char *whose, const ResultTiming *timing) {
    terminal_print(terminal, PLAIN, "  %-10s %9.4f ms %9.1f GB/s\n", whose, timing->milliseconds,
                   timing->gigabytes_per_second);
}

static void print_timing(Terminal terminal, const Result *result) {
    const ResultTiming *timing = &result->timing;
    if (*timing->reason) {
        terminal_print(terminal, PLAIN, "Not timed: %s\n", timing->reason);
        return;
    }
    int elements = timing->elements;
    terminal_print(terminal, BOLD, "The optimised kernel on %d element%s:\n", elements,
                   plural((uint64_t)elements));
    print_speed(terminal, "yours", timing);
    if (result->reference_timing.is_present)
        print_speed(terminal, "reference", &result->reference_timing);
}

void feedback_print_hardware(Terminal terminal, const Result *result) {
    if (*result->gpu_name)
        terminal_print(terminal, PLAIN, "%d launch%s ran on the GPU (%s).\n", result->gpu_launches,
                       result->gpu_launches == 1 ? "" : "es", result->gpu_name);
    if (result->cross_check.is_present)
        print_cross_check(terminal, &result->cross_check);
    if (result->timing.is_present)
        print_timing(terminal, result);
}

/* "3.50 (2.00)": sectors for each request, and the fewest that would do. */
static char *describe_sectors(ResultTraffic traffic) {
    return traffic.requests > 0 ? g_strdup_printf("%.2f (%.2f)", traffic.sectors / traffic.requests,
                                                  traffic.fewest_sectors / traffic.requests)
                                : g_strdup("");
}

static char *describe_part(double part, const char *word, double whole) {
    return whole > 0 ? g_strdup_printf("%.0f %s %.0f", part, word, whole) : g_strdup("");
}

void feedback_print_counts(Terminal terminal, const Result *result) {
#define COUNTS_ROW "%-15s %-15s %-18s %-18s %s\n"
    terminal_print(terminal, BOLD,
                   "      sectors a request (fewest)      bank conflicts     divergent          idle\n");
    terminal_print(terminal, BOLD, "line  " COUNTS_ROW, "loads", "stores", "in requests", "of branches",
                   "of threads");
    const char *file = "";
    FOR_EACH(row, result->efficiency) {
        if (strcmp(row->at.file, file) != 0)
            terminal_print(terminal, BOLD, "%s:\n", row->at.file);
        file = row->at.file;
        g_autofree char *loads = describe_sectors(row->loads), *stores = describe_sectors(row->stores),
                        *banks = describe_part(row->bank_conflicts, "in", row->shared_requests),
                        *branches = describe_part(row->divergent_branches, "of", row->branches),
                        *idle = describe_part(row->idle_threads, "of", row->threads);
        terminal_print(terminal, PLAIN, "%4d  " COUNTS_ROW, row->at.line, loads, stores, banks, branches,
                       idle);
    }
}

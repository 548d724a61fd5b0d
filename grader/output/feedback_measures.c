#include "grader/output/feedback_measures.h"

#include <string.h>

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

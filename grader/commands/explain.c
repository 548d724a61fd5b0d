/* cudagrade explain [FINDING] */
#include "grader/commands/command.h"

#include <string.h>

#include "grader/text/spelling.h"
#include "grader/text/terminal.h"

/* Every id that findings_advise() is given. */
// clang-format off
static const char *const advice_ids[] = {
    "bank-conflict", "call-failed", "child-order", "compiler-warning", "devices-differ", "divergent-branch",
    "file-not-given", "file-not-saved", "file-refused", "fork-refused", "free-after-reset",
    "harmless-failure", "host-only-format", "host-undefined-behaviour", "idle-threads", "lock-scope",
    "memset-value", "mismatched-free", "missing-argument", "needs-flag", "not-portable", "outside-capture",
    "parameter-order", "partly-checked", "pending-launches", "printf-overflow", "prints-unwritten",
    "racing-mark", "racing-write-back", "ran-on-cpu", "redundant-write", "removed-from-cuda",
    "repeated-work", "symbol-direction", "timing-without-wait", "uncoalesced-access", "unfenced-lock",
    "unset-value", "unsynchronized-volatile", "value-in-flight", NULL};
// clang-format on

static char *read_explanation(const char *id, GError **error) {
    g_autofree char *name = g_strdup_printf("findings/%s.md", id), *path = command_data_path(name);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

/* The pages are Markdown with only headings and fenced code. */
static void print_page(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    bool in_code = false;
    for (char **line = lines; line[0] && line[1]; line++) {
        if (g_str_has_prefix(*line, "```"))
            in_code = !in_code;
        else if (!in_code && **line == '#')
            terminal_print(terminal_on(stdout), BOLD, "%s\n", *line + strspn(*line, "# "));
        else
            terminal_print(terminal_on(stdout), PLAIN, "%s%s\n", in_code && **line ? "    " : "", *line);
    }
}

static int explain(const Options *options) {
    const char *const *ids = finding_id_names, *wanted = options->operands[0];
    if (wanted && g_strv_contains(advice_ids, wanted)) {
        g_autofree char *text = g_strdup_printf("%s is advice, and not a finding. It costs no points, so it "
                                                "has no page here. `cudagrade explain` lists the findings.",
                                                wanted);
        terminal_paragraph(terminal_on(stdout), PLAIN, 0, text);
        return EXIT_OK;
    }
    if (wanted && !g_strv_contains(ids, wanted))
        return command_bad_usage(
            "there is no finding \"%s\"; did you mean \"%s\"? `cudagrade explain` lists them all", wanted,
            spelling_nearest(wanted, ids));
    for (int id = 0; id < FINDING_COUNT; id++) {
        if (wanted && strcmp(wanted, ids[id]) != 0)
            continue;
        g_autoptr(GError) error = NULL;
        g_autofree char *page = read_explanation(ids[id], &error);
        if (!page)
            return command_fail(error);
        if (wanted)
            print_page(page);
        else
            printf("%.*s\n", (int)strcspn(page + 2, "\n"), page + 2);
    }
    return EXIT_OK;
}

const Command command_explain = {.name = "explain",
                                 .operands = "[FINDING]",
                                 .summary = "Show a broken example and its repair",
                                 .run = explain,
                                 .least_operands = 0,
                                 .most_operands = 1,
                                 .takes = 0};

/* The commands that only hand out what comes with the course: list, new and explain. */
#include "grader/cli/command.h"

#include <errno.h>
#include <string.h>

#include "grader/text/spelling.h"
#include "grader/text/terminal.h"

static int list(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    if (!course)
        return command_fail(error);
    int width = 0;
    for (unsigned i = 0; i < course->exercise_count; i++)
        width = MAX(width, (int)strlen(course->exercises[i].id));
    for (unsigned i = 0; i < course->exercise_count; i++) {
        terminal_print(terminal_on(stdout), BOLD, "%-*s", width, course->exercises[i].id);
        terminal_print(terminal_on(stdout), PLAIN, "  %s\n", course->exercises[i].title);
    }
    return EXIT_OK;
}

static int write_new_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        return command_bad_usage(
            "%s already exists, and is left as it is; name another file after the exercise", path);
    if (!file)
        return command_bad_usage("cannot write %s: %s", path, g_strerror(errno));
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return EXIT_OK;
    int cause = errno;
    remove(path);
    return command_bad_usage("cannot write %s: %s", path, g_strerror(cause));
}

static int write_starter(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    const Exercise *exercise = course ? course_find(course, options->operands[0], &error) : NULL;
    g_autofree char *starter_path = exercise ? g_build_filename(exercise->folder, "starter.cu", NULL) : NULL;
    g_autofree char *starter = NULL;
    if (!exercise || !g_file_get_contents(starter_path, &starter, NULL, &error))
        return command_fail(error);

    g_autofree char *path =
        options->operands[1] ? g_strdup(options->operands[1]) : g_strconcat(exercise->id, ".cu", NULL);
    int code = write_new_file(path, starter);
    if (code != EXIT_OK)
        return code;
    g_autofree char *folder = realpath(exercise->folder, NULL);
    g_autofree char *word =
        g_regex_match_simple("^[\\w./-]+$", path, G_REGEX_RAW, 0) ? g_strdup(path) : g_shell_quote(path);
    Terminal terminal = terminal_on(stdout);
    terminal_print(terminal, PLAIN, "Wrote %s. The task is in %s/README.md\n", path, folder);
    terminal_print(terminal, PLAIN, "To see how you are doing: cudagrade check %s %s\n", exercise->id, word);
    return EXIT_OK;
}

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

const Command command_list = {.name = "list",
                              .operands = "",
                              .summary = "List the exercises",
                              .run = list,
                              .least_operands = 0,
                              .most_operands = 0,
                              .takes = TAKES_COURSE};

const Command command_new = {.name = "new",
                             .operands = "EXERCISE [FILE]",
                             .summary = "Write an exercise's starter, never over a file",
                             .run = write_starter,
                             .least_operands = 1,
                             .most_operands = 2,
                             .takes = TAKES_COURSE};

const Command command_explain = {.name = "explain",
                                 .operands = "[FINDING]",
                                 .summary = "Show a broken example and its repair",
                                 .run = explain,
                                 .least_operands = 0,
                                 .most_operands = 1,
                                 .takes = 0};

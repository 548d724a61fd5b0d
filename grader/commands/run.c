/* cudagrade run [FLAGS] FILE... [-- ARGS] */
#include "grader/commands/command.h"

#include <errno.h>
#include <sys/stat.h>

#include "grader/commands/free_program.h"
#include "grader/output/editor_format.h"
#include "grader/output/feedback.h"
#include "grader/output/feedback_measures.h"
#include "grader/text/shell_words.h"
#include "harness/findings/error.h"
#include "harness/findings/progress.h"

typedef struct {
    char *report, *limits, *gpus, *save;
    gboolean counts;
} RunCommandOptions;

static const OwnOption own_options[] = {
    {"report", "OUT.json", "Also write the findings as JSON", offsetof(RunCommandOptions, report)},
    {"counts", NULL, "Show each line's efficiency counts", offsetof(RunCommandOptions, counts)},
    {"limits", "NAME=N,...", "Change limits, named as in a course file", offsetof(RunCommandOptions, limits)},
    {"gpus", "N", "Give the program so many virtual GPUs (default: 1)", offsetof(RunCommandOptions, gpus)},
    {"save", "DIR", "Save the files that the program writes in a new folder",
     offsetof(RunCommandOptions, save)},
    {0},
};

static const RunCommandOptions *own(const Options *options) {
    return options->own;
}

typedef struct {
    const FreeProgram *program;
    const char *save_folder;
} Job;

static Outcome *judge(const Submission *submission, void *data) {
    const Job *job = data;
    RunOptions options = job->program->options;
    options.may_hurry = true;
    return judge_any_program(submission, job->program->request, options, job->save_folder);
}

static bool is_among(const char *path, const SourceSet *source) {
    struct stat named, file;
    for (guint i = 0; stat(path, &named) == 0 && i < source->files->len; i++)
        if (stat(source_set_at(source, i)->origin, &file) == 0 && named.st_dev == file.st_dev &&
            named.st_ino == file.st_ino)
            return true;
    return false;
}

/* Written in place, since it may well be /dev/stdout. */
static FILE *open_report(const char *path, const SourceSet *source, GError **error) {
    bool is_source = is_among(path, source);
    FILE *file = is_source ? NULL : fopen(path, "we");
    if (!file)
        error_usage(error, "cannot write %s: %s", path,
                    is_source ? "it is the program itself" : g_strerror(errno));
    return file;
}

static int show_report(const Options *options, const cJSON *json, const SourceSet *source) {
    g_autoptr(Result) report = result_parse(json);
    Terminal terminal = terminal_on(stderr);
    if (options_suit_editor(options))
        editor_format_print(stderr, report, source);
    else
        feedback_print_findings(terminal, report);
    if (own(options)->counts)
        feedback_print_counts(terminal, report);
    if (options->cross_check)
        feedback_print_hardware(terminal, report);
    if (report->status != OUTCOME_GRADED)
        return free_program_fail(report);
    return report->exit_status < 0 ? EXIT_POINTS_LOST : report->exit_status;
}

static int run(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_auto(FreeProgram) program = {0};
    if (!free_program_gather(options, own(options)->limits, own(options)->save, &program, &error))
        return command_fail(error);
    if (!command_read_number("--gpus", own(options)->gpus, 1, RUN_MAX_GPUS, &program.options.limits.gpus))
        return EXIT_BAD_USAGE;
    FILE *report_file =
        own(options)->report ? open_report(own(options)->report, program.source, &error) : NULL;
    if (error)
        return command_fail(error);

    g_auto(Machine) machine = {.toolchain = command_find_toolchain(&error)};
    const ResultContext context = {.path = options->operands[0], .machine = &machine};
    progress_start();
    g_autoptr(cJSON) report =
        machine.toolchain && command_choose_device(options, &machine, 1, &error)
            ? free_program_judge(judge, &(Job){&program, own(options)->save}, program.source, &context)
            : result_of_error(error, &context);
    progress_stop();
    g_autoptr(GString) own_words = g_string_new(NULL);
    if (own(options)->limits)
        shell_append_words(own_words, (char *[]){"--limits", own(options)->limits, NULL});
    if (own(options)->gpus)
        shell_append_words(own_words, (char *[]){"--gpus", own(options)->gpus, NULL});
    command_name_program(report, options, program.source, options->operands, own_words->str);
    int code = show_report(options, report, program.source);
    g_autofree char *text = cJSON_Print(report);
    if (report_file && (fprintf(report_file, "%s\n", text) < 0 || fclose(report_file) != 0))
        return command_bad_usage("cannot write %s: %s", own(options)->report, g_strerror(errno));
    return code;
}

const Command command_run = {.name = "run",
                             .operands = "[NVCC-FLAGS] FILE... [-- ARGS]",
                             .summary = "Run any CUDA program under the checkers",
                             .run = run,
                             .least_operands = 1,
                             .most_operands = G_MAXUINT,
                             .takes = TAKES_DEVICE | TAKES_PROGRAM | TAKES_FORMAT,
                             .own_options = own_options,
                             .own_size = sizeof(RunCommandOptions)};

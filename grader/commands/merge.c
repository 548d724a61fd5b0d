/* cudagrade merge DIR [DIR...] */
#include "grader/commands/class_run.h"

#include "grader/class/folder/folder.h"
#include "grader/text/terminal.h"
#include "harness/sandbox/scratch.h"

static int explain_no_plan(const char *folder) {
    g_autoptr(ResultsIndex) finished = results_index_as_written(folder, NULL);
    if (!finished)
        return command_bad_usage("no shard has written to %s; run `grade --shard I/N --out %s` first", folder,
                                 folder);
    terminal_print(terminal_on(stdout), PLAIN, "No shard has run since the scores in %s were written\n",
                   folder);
    return EXIT_OK;
}

static int merge(const Options *given) {
    const char *folder = given->operands[0];
    g_autofree char *work = work_path(folder, NULL);
    g_autoptr(GError) error = NULL;
    if (g_file_test(work, G_FILE_TEST_IS_DIR) &&
        work_lock(folder, (Shard){0}, class_run_note_wait, &error) < 0)
        return command_fail(error);
    g_autoptr(ClassPlan) plan = work_read_plan(folder);
    if (!plan)
        return explain_no_plan(folder);
    scratch_clear_abandoned();

    /* The shards' options hold, but a merge that has no GPU can still finish their work. */
    Options options = *given;
    g_autofree char *assignments = g_strdup(plan->options.assignments);
    options.assignments = given->assignments ? given->assignments : assignments;
    options.device = g_strcmp0(plan->options.device, "cpu") == 0 ? "cpu" : NULL;
    options.no_cache = plan->options.no_cache;
    options.cross_check = plan->options.cross_check;
    g_autoptr(Course) course = command_open_course(&options, &error);
    if (!course)
        return command_fail(error);
    ClassRun run = {.options = &options,
                    .folders = given->operands,
                    .course = course,
                    .shards_ended = plan->options.shard_count};
    run.plan = g_steal_pointer(&plan);
    return class_run(&run);
}

const Command command_merge = {.name = "merge",
                               .operands = "DIR...",
                               .summary = "Put the shards of `grade --shard` together",
                               .run = merge,
                               .least_operands = 1,
                               .most_operands = UINT_MAX,
                               .takes = TAKES_COURSE | TAKES_JOBS};

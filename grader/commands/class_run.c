#include "grader/commands/class_run.h"

#include "grader/class/batch/scores.h"
#include "grader/class/folder/contents.h"
#include "grader/class/folder/summary.h"
#include "grader/class/students/sources.h"
#include "grader/class/update/replaced.h"
#include "grader/judge/result/result_json.h"
#include "grader/output/blank_sheets.h"
#include "grader/output/pages/site.h"
#include "harness/findings/error.h"

void class_run_note_wait(const char *message) {
    terminal_print(terminal_on(stderr), PLAIN, "cudagrade: waiting, because %s\n", message);
}

int class_run_fail(const GError *error) {
    if (error->domain == SOURCE_ERROR || g_error_matches(error, CUDAGRADE_ERROR, ERROR_USAGE))
        return command_fail(error);
    g_autoptr(GError) advised =
        g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE, "%s; once that is mended, the same command carries on",
                    error->message);
    return command_fail(advised);
}

static bool prepare_machine(const ClassRun *run, Machine *machine, GError **error) {
    SandboxLayers layers = 0;
    machine->toolchain = command_find_toolchain(error);
    if (!machine->toolchain || !sandbox_probe(&layers, error))
        return false;
    if (!sandbox_confines_files(layers) && !run->plan->options.allow_unconfined)
        return error_machine(
            error, "this machine has neither Landlock nor namespaces, so a submission could read and change "
                   "your files; in a container that holds nothing else, add --allow-unconfined");
    return command_choose_device(run->options, machine, MIN(run->options->jobs, run->plan->results->len),
                                 error);
}

/* Preparing may build and run a reference, so it is spared where every result stands. */
static bool prepare_exercises(const JobsRequest *request, const Jobs *jobs, Shard shard, GError **error) {
    for (unsigned i = 0; i < request->course->exercise_count; i++) {
        Exercise *exercise = &request->course->exercises[i];
        if (jobs_need(jobs, shard, exercise) &&
            !command_prepare(exercise, &request->batch.machine, request->batch.seed, !request->no_cache,
                             error))
            return false;
    }
    return true;
}

static void show_progress(unsigned done, unsigned total) {
    summary_show_progress(stderr, done, total);
}

static void report_unfinished(const ClassRun *run, const Jobs *jobs) {
    for (unsigned index = 1; index <= run->shards_ended; index++) {
        unsigned left = jobs_count(jobs, (Shard){index, run->shards_ended}).to_do;
        if (left > 0)
            terminal_print(terminal_on(stdout), YELLOW,
                           "Shard %u/%u left %u source%s ungraded; grading %s here\n", index,
                           run->shards_ended, left, plural(left), left == 1 ? "it" : "them");
    }
    unsigned saved = jobs_count(jobs, run->shard).saved;
    if (saved > 0 && run->shards_ended == 0)
        terminal_print(terminal_on(stdout), PLAIN, "Carrying on from %u saved result%s\n", saved,
                       plural(saved));
    fflush(stdout);
}

static void report_outcome(const ClassRun *run, JobCounts counts, unsigned errors) {
    Terminal terminal = terminal_on(stdout);
    g_autoptr(ClassResults) scores = class_results_parse(run->plan->json);
    if (run->shard.index)
        terminal_print(terminal, PLAIN,
                       "Shard %u/%u graded %u source%s, with %u error%s; `merge` follows the last shard\n",
                       run->shard.index, run->shard.count, counts.to_do, plural(counts.to_do), errors,
                       plural(errors));
    else
        summary_print(terminal, scores);
    if (counts.unchanged > 0)
        terminal_print(terminal, PLAIN,
                       "%u unchanged result%s kept from the last run; --no-cache grades all again\n",
                       counts.unchanged, counts.unchanged == 1 ? " was" : "s were");
    if (counts.outdated > 0 && !run->options->no_cache)
        terminal_print(terminal, PLAIN,
                       "%u result%s not in this download had to be graded again from the folder's copies\n",
                       counts.outdated, plural(counts.outdated));
}

static int run_jobs(const ClassRun *run, const Machine *machine, GError **error) {
    const char *folder = run->folders[0];
    const Options *options = run->options;
    g_autoptr(ResultsIndex) earlier = results_index_as_written(folder, NULL);
    JobsRequest request = {.folders = run->folders,
                           .plan = run->plan,
                           .course = run->course,
                           .batch = {*machine, run->plan->seed, options->jobs, show_progress},
                           .earlier = earlier,
                           .no_cache = options->no_cache,
                           .needs_gpu = g_strcmp0(options->device, "gpu") == 0,
                           .is_merge = run->shards_ended > 0};
    g_autoptr(Jobs) jobs = jobs_new(&request, error);
    if (!jobs || !prepare_exercises(&request, jobs, run->shard, error))
        return EXIT_UNDECIDED;
    report_unfinished(run, jobs);
    JobCounts counts = jobs_count(jobs, run->shard);
    unsigned errors;
    if (!jobs_run(jobs, run->shard, &errors, error) ||
        (!run->shard.index && !scores_write(jobs, &request, error)))
        return EXIT_UNDECIDED;
    report_outcome(run, counts, errors);
    /* A shard knows only its own errors, and a whole run also has those of the download. */
    for (guint i = 0; i < run->plan->results->len; i++)
        errors +=
            result_has_status(((const PlannedResult *)run->plan->results->pdata[i])->json, OUTCOME_ERROR);
    return errors > 0 ? EXIT_UNDECIDED : EXIT_OK;
}

static bool write_blank_sheets(const char *folder, const cJSON *plan, GError **error) {
    g_autoptr(ClassResults) scores = class_results_parse(plan);
    g_autoptr(GPtrArray) paths = blank_sheets_write(folder, scores, error);
    for (guint i = 0; paths && i < paths->len; i++)
        terminal_print(terminal_on(stdout), PLAIN, "A new sheet to fill in with marks is %s\n",
                       (char *)paths->pdata[i]);
    return paths != NULL;
}

int class_run(const ClassRun *run) {
    const char *folder = run->folders[0];
    g_autoptr(ClassPlan) plan = run->plan;
    g_autoptr(GError) error = NULL;
    g_auto(Machine) machine = {0};
    if (!prepare_machine(run, &machine, &error))
        return command_fail(error);
    int code = run_jobs(run, &machine, &error);
    if (error || run->shard.index)
        return error ? class_run_fail(error) : code;

    if (!write_blank_sheets(folder, plan->json, &error))
        return class_run_fail(error);
    if (!replaced_exists(folder))
        sources_prune(folder, plan);
    g_clear_pointer(&plan, class_plan_free);
    g_autofree char *scores = g_build_filename(folder, SCORES_FILE, NULL),
                    *page = g_build_filename(folder, CLASS_PAGE_FILE, NULL);
    terminal_print(terminal_on(stdout), PLAIN, "Scores are in %s\n", scores);
    if (!site_write_results(folder, &error))
        return class_run_fail(error);
    work_finish(folder);
    terminal_print(terminal_on(stdout), PLAIN, "The class page is %s\n", page);
    return code;
}

/* cudagrade grade DOWNLOAD --out DIR */
#include "grader/commands/class_run.h"

#include <string.h>
#include <unistd.h>

#include "grader/class/batch/slurm.h"
#include "grader/class/folder/contents.h"
#include "grader/class/folder/folder.h"
#include "grader/class/marks/final_scores.h"
#include "grader/class/marks/overrides.h"
#include "grader/class/students/intake.h"
#include "grader/class/update/forgotten.h"
#include "grader/class/update/replaced.h"
#include "grader/commands/assignment_options.h"
#include "grader/judge/result/result_json.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

enum { MAX_SHARDS = 1000, SOURCES_PER_SHARD = 25, MAX_DEFAULT_SHARDS = 40 };

typedef struct {
    char *out, *exercise, *roster, *late_policy, *layout;
    gboolean update, allow_unconfined, slurm;
    char *shard, *shards, *sbatch;
} GradeOptions;

static const OwnOption own_options[] = {
    {"out", "DIR", "The folder for the results", offsetof(GradeOptions, out)},
    {"exercise", "ID[,ID]", "Grade only these; with one, a file of any name counts",
     offsetof(GradeOptions, exercise)},
    {"roster", "FILE", "The LMS's gradebook or worksheet", offsetof(GradeOptions, roster)},
    {"late-policy", "JSON", "The deadline, penalty and extensions", offsetof(GradeOptions, late_policy)},
    {"update", NULL, "Grade these students, and keep the folder's other results",
     offsetof(GradeOptions, update)},
    {"layout", "NAME", "The kind of download, if it is not recognised", offsetof(GradeOptions, layout)},
    {"slurm", NULL, "Submit a job array and a merge to Slurm", offsetof(GradeOptions, slurm)},
    {"shards", "N", "With --slurm: the size of the array", offsetof(GradeOptions, shards)},
    {"sbatch", "OPTIONS", "With --slurm: more options for sbatch", offsetof(GradeOptions, sbatch)},
    {"shard", "I/N", "Do part I of N, for `merge` to put together", offsetof(GradeOptions, shard)},
    {"allow-unconfined", NULL, "Grade even if files cannot be protected",
     offsetof(GradeOptions, allow_unconfined)},
    {0},
};

static const GradeOptions *own(const Options *options) {
    return options->own;
}

/* The options that are more than text. */
typedef struct {
    Layout layout;
    Shard shard;
    uint64_t slurm_shards; /* 0 to suit the class */
    GStrv sbatch_options;
} Settings;

static void settings_clear(Settings *settings) {
    g_strfreev(settings->sbatch_options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static bool read_shard(const char *text, Shard *shard) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return false;
    *shard = (Shard){index, count};
    return true;
}

/* Prints any complaint itself. */
static bool read_settings(const GradeOptions *given, Settings *settings) {
    g_autofree char *layouts = g_strjoinv(", ", (char **)layout_names);
    if (!given->out || !*given->out)
        command_bad_usage("`grade` needs --out DIR, the folder for the results");
    else if (given->layout && !layout_named(given->layout, &settings->layout))
        command_bad_usage("--layout takes one of %s, not \"%s\"", layouts, given->layout);
    else if (given->shard && !read_shard(given->shard, &settings->shard))
        command_bad_usage("--shard takes I/N, with I from 1 to N and N at most %d, not \"%s\"", MAX_SHARDS,
                          given->shard);
    else if (given->slurm ? given->shard != NULL : given->shards || given->sbatch)
        command_bad_usage("--shards and --sbatch go with --slurm, and --shard without it");
    else if (given->sbatch && *given->sbatch &&
             !g_shell_parse_argv(given->sbatch, NULL, &settings->sbatch_options, NULL))
        command_bad_usage("--sbatch takes options as a shell would, not \"%s\"", given->sbatch);
    else
        return command_read_number("--shards", given->shards, 1, MAX_SHARDS, &settings->slurm_shards);
    return false;
}

/* That of the run to be carried on, or else of the last one. */
static uint64_t choose_seed(const Options *options, const ResultsIndex *stored) {
    if (options->seed_was_given)
        return options->seed;
    g_autoptr(ClassPlan) unfinished = work_read_plan(own(options)->out);
    return unfinished ? unfinished->seed
           : stored   ? (uint64_t)json_number_at(cJSON_GetObjectItem(stored->scores, "batch"), "seed")
                      : options->seed;
}

static unsigned count_slurm_shards(const Settings *settings, const ClassPlan *plan) {
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < plan->results->len; i++) {
        const PlannedResult *result = plan->results->pdata[i];
        for (unsigned j = 0; j < class_plan_count_compared(plan, result); j++)
            g_hash_table_add(sources, (void *)planned_attempt(result, j)->source);
    }
    return settings->slurm_shards
               ? settings->slurm_shards
               : MIN(1 + g_hash_table_size(sources) / SOURCES_PER_SHARD, MAX_DEFAULT_SHARDS);
}

static void record_options(ClassPlan *plan, const Options *options, const Settings *settings) {
    g_autofree char *assignments =
        options->assignments ? g_canonicalize_filename(options->assignments, NULL) : NULL;
    class_plan_set_options(plan, &(ClassPlanOptions){.assignments = assignments,
                                                     .device = options->device,
                                                     .no_cache = options->no_cache,
                                                     .cross_check = options->cross_check,
                                                     .allow_unconfined = own(options)->allow_unconfined,
                                                     .shard_count = own(options)->slurm
                                                                        ? count_slurm_shards(settings, plan)
                                                                        : settings->shard.count});
}

static GStrv shard_arguments(const Options *options, const ClassPlan *plan) {
    const GradeOptions *given = own(options);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, plan->seed);
    /* A flag's value is "". */
    const char *const pairs[][2] = {{"--out=", given->out},
                                    {"--exercise=", given->exercise},
                                    {"--roster=", given->roster},
                                    {"--late-policy=", given->late_policy},
                                    {"--layout=", given->layout},
                                    {"--assignments=", options->assignments},
                                    {"--device=", options->device},
                                    {"--seed=", seed},
                                    {"--update", given->update ? "" : NULL},
                                    {"--no-cache", options->no_cache ? "" : NULL},
                                    {"--cross-check", options->cross_check ? "" : NULL},
                                    {"--allow-unconfined", given->allow_unconfined ? "" : NULL},
                                    {"--", ""},
                                    {"", options->operands[0]}};
    GStrv arguments = g_new0(char *, G_N_ELEMENTS(pairs) + 1);
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][1])
            arguments[count++] = g_strconcat(pairs[i][0], pairs[i][1], NULL);
    return arguments;
}

static int submit(const Options *options, const Settings *settings, const ClassPlan *plan) {
    g_auto(GStrv) arguments = shard_arguments(options, plan);
    SlurmRequest request = {own(options)->out, arguments, plan->options.shard_count,
                            settings->sbatch_options ? settings->sbatch_options : (char *[]){NULL}};
    g_auto(SlurmJobs) jobs = {0};
    g_autoptr(GError) error = NULL;
    if (!slurm_submit(&request, &jobs, &error))
        return command_fail(error);
    g_autofree char *logs = work_path(request.folder, "slurm");
    terminal_print(terminal_on(stdout), PLAIN, "Queued %u shard%s as job %s, and the merge as job %s\n",
                   request.shard_count, plural(request.shard_count), jobs.array, jobs.merge);
    terminal_print(terminal_on(stdout), PLAIN, "The summary will be in %s/merge-%s.log\n", logs, jobs.merge);
    if (jobs.merge_failed)
        terminal_print(terminal_on(stderr), YELLOW,
                       "cudagrade: the merge did not end cleanly; that log says why\n");
    return jobs.merge_failed ? EXIT_UNDECIDED : EXIT_OK;
}

/* A --no-cache run carries on from one of its own kind, and from no other. */
static void drop_unwanted_results(const Options *options) {
    g_autoptr(ClassPlan) unfinished =
        options->no_cache && !own(options)->shard ? work_read_plan(own(options)->out) : NULL;
    if (unfinished && !unfinished->options.no_cache)
        work_drop_run(own(options)->out);
}

static bool take_lock(const GradeOptions *given, const Settings *settings, int *lock, GError **error) {
    return work_prepare(given->out, error) &&
           (*lock = work_lock(given->out, settings->shard, given->shard ? class_run_note_wait : NULL,
                              error)) >= 0;
}

static void warn(const char *message) {
    terminal_print(terminal_on(stderr), YELLOW, "cudagrade: %s\n", message);
}

/* The scores that --update starts from. */
static ResultsIndex *open_for_update(const Options *options, GError **error) {
    const char *folder = own(options)->out;
    g_autoptr(ResultsIndex) stored = results_index_as_written(folder, error);
    ResultsIndex *set_aside = stored ? replaced_open(stored, folder, options->operands[0]) : NULL;
    if (set_aside)
        warn("the results that this download dropped without --update are taken back");
    return set_aside ? set_aside : g_steal_pointer(&stored);
}

/* A mistake in the policy, the overrides or the marks is better found before the grading than after it. */
static bool check_plan(const Options *options, const Intake *intake, const ResultsIndex *stored, cJSON *plan,
                       GError **error) {
    const char *folder = own(options)->out;
    bool is_sound = intake_apply_late_policy(intake, plan, error);
    /* It may explain why the policy or an override names nobody. */
    g_autofree char *warning =
        stored && !own(options)->update ? replaced_note(stored, folder, options->operands[0], plan) : NULL;
    if (warning)
        warn(warning);
    replaced_remind(folder, plan);
    if (stored)
        forgotten_note(stored->scores, plan);
    return is_sound && overrides_start_file(folder, error) &&
           final_scores_settle(folder, plan, stored ? stored->scores : NULL, error) &&
           (!warning || replaced_save(stored, folder, plan, error));
}

/* An update reads the folder, and so locks it first. Any other run does so only once the download is known to
 * be usable, so that a refusal leaves no folder. */
static ClassPlan *make_plan(const Options *options, const Settings *settings, const Course *course, int *lock,
                            GError **error) {
    const GradeOptions *given = own(options);
    g_autofree char *scores = g_build_filename(given->out, SCORES_FILE, NULL);
    bool updates = given->update && g_file_test(scores, G_FILE_TEST_EXISTS);
    g_autoptr(GPtrArray) exercises = assignment_option_exercises(course, given->exercise, error);
    g_autoptr(ResultsIndex) stored = NULL;
    if (!exercises || (updates && (!take_lock(given, settings, lock, error) ||
                                   !(stored = open_for_update(options, error)))))
        return NULL;
    IntakeRequest request = {
        {options->operands[0], given->out, course, given->layout ? &settings->layout : NULL, options->jobs},
        exercises,
        given->roster,
        given->late_policy,
        stored};
    g_autoptr(Intake) intake = intake_read(&request, error);
    if (!intake || (!updates && !take_lock(given, settings, lock, error)))
        return NULL;
    if (!updates)
        stored = results_index_as_written(given->out, NULL);
    if (given->update && !stored)
        warn("the folder has no scores to update yet, so it will hold this download alone");
    g_autoptr(cJSON) json = intake_plan(intake, choose_seed(options, stored), error);
    if (!json || !check_plan(options, intake, stored, json, error))
        return NULL;
    g_autoptr(ClassPlan) plan = class_plan_parse(g_steal_pointer(&json));
    drop_unwanted_results(options);
    record_options(plan, options, settings);
    return work_save_plan(given->out, plan, error) ? g_steal_pointer(&plan) : NULL;
}

static int grade(const Options *options) {
    g_auto(Settings) settings = {0};
    if (!read_settings(own(options), &settings))
        return EXIT_BAD_USAGE;
    scratch_clear_abandoned();
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    int lock = -1;
    g_autoptr(ClassPlan) plan = course ? make_plan(options, &settings, course, &lock, &error) : NULL;
    if (!plan)
        return class_run_fail(error);
    if (own(options)->slurm) {
        close(lock); /* with --sbatch=--wait, the shards run before sbatch returns */
        return submit(options, &settings, plan);
    }
    return class_run(&(ClassRun){.options = options,
                                 .folders = (char *[]){own(options)->out, NULL},
                                 .course = course,
                                 .plan = g_steal_pointer(&plan),
                                 .shard = settings.shard});
}

const Command command_grade = {.name = "grade",
                               .operands = "INPUT --out DIR",
                               .summary = "Grade a class from an LMS's download or a folder",
                               .run = grade,
                               .least_operands = 1,
                               .most_operands = 1,
                               .takes = TAKES_COURSE | TAKES_DEVICE | TAKES_SEED | TAKES_JOBS,
                               .own_options = own_options,
                               .own_size = sizeof(GradeOptions)};

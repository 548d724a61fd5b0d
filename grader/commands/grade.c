/* cudagrade grade DOWNLOAD --out DIR */
#include "grader/commands/class_run.h"

#include <string.h>
#include <unistd.h>

#include "grader/class/batch/slurm.h"
#include "grader/class/folder/folder.h"
#include "grader/class/marks/final_scores.h"
#include "grader/class/marks/overrides.h"
#include "grader/class/students/intake.h"
#include "grader/commands/assignment_options.h"
#include "grader/judge/result/result_json.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

enum { MAX_SHARDS = 1000, SOURCES_PER_SHARD = 25, MAX_DEFAULT_SHARDS = 40 };

typedef struct {
    char *out, *exercise, *roster, *late_policy, *layout;
    gboolean allow_unconfined, slurm;
    char *shard, *shards, *sbatch;
} GradeOptions;

static const OwnOption own_options[] = {
    {"out", "DIR", "The folder for the results", offsetof(GradeOptions, out)},
    {"exercise", "ID[,ID]", "Grade only these; with one, a file of any name counts",
     offsetof(GradeOptions, exercise)},
    {"roster", "CSV", "The LMS's gradebook or worksheet", offsetof(GradeOptions, roster)},
    {"late-policy", "JSON", "The deadline, penalty and extensions", offsetof(GradeOptions, late_policy)},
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

static bool read_layout(const char *text, Layout *layout) {
    for (*layout = 0; *layout < LAYOUT_COUNT; ++*layout)
        if (g_ascii_strcasecmp(layout_names[*layout], text) == 0)
            return true;
    return false;
}

/* Prints any complaint itself. */
static bool read_settings(const GradeOptions *given, Settings *settings) {
    g_autofree char *layouts = g_strjoinv(", ", (char **)layout_names);
    if (!given->out || !*given->out)
        command_bad_usage("`grade` needs --out DIR, the folder for the results");
    else if (given->layout && !read_layout(given->layout, &settings->layout))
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
static uint64_t choose_seed(const Options *options) {
    if (options->seed_was_given)
        return options->seed;
    g_autoptr(cJSON) plan = work_read_plan(own(options)->out);
    g_autoptr(ResultsIndex) earlier = plan ? NULL : results_index_as_written(own(options)->out, NULL);
    const cJSON *batch = cJSON_GetObjectItem(earlier ? earlier->scores : plan, "batch");
    return batch ? (uint64_t)json_number_at(batch, "seed") : options->seed;
}

/* What `merge` must know to finish the run. */
static void record_options(cJSON *plan, const Options *options, unsigned shard_count) {
    g_autofree char *assignments =
        options->assignments ? g_canonicalize_filename(options->assignments, NULL) : NULL;
    cJSON *record = cJSON_AddObjectToObject(plan, "options");
    cJSON_AddStringToObject(record, "assignments", assignments ? assignments : "");
    json_add_text(record, "device", options->device);
    cJSON_AddBoolToObject(record, "no_cache", options->no_cache);
    cJSON_AddBoolToObject(record, "cross_check", options->cross_check);
    cJSON_AddBoolToObject(record, "allow_unconfined", own(options)->allow_unconfined);
    cJSON_AddNumberToObject(record, "shards", shard_count);
}

static unsigned count_slurm_shards(const Settings *settings, const cJSON *plan) {
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(plan, "results")) {
        g_hash_table_add(sources, (void *)json_text_at(cJSON_GetObjectItem(result, "submission"), "source"));
    }
    return settings->slurm_shards
               ? settings->slurm_shards
               : MIN(1 + g_hash_table_size(sources) / SOURCES_PER_SHARD, MAX_DEFAULT_SHARDS);
}

static GStrv shard_arguments(const Options *options, const cJSON *plan) {
    const GradeOptions *given = own(options);
    g_autofree char *seed =
        g_strdup_printf("%.0f", json_number_at(cJSON_GetObjectItem(plan, "batch"), "seed"));
    /* A flag's value is "". */
    const char *const pairs[][2] = {{"--out=", given->out},
                                    {"--exercise=", given->exercise},
                                    {"--roster=", given->roster},
                                    {"--late-policy=", given->late_policy},
                                    {"--layout=", given->layout},
                                    {"--assignments=", options->assignments},
                                    {"--device=", options->device},
                                    {"--seed=", seed},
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

static int submit(const Options *options, const Settings *settings, const cJSON *plan) {
    g_auto(GStrv) arguments = shard_arguments(options, plan);
    SlurmRequest request = {own(options)->out, arguments, count_slurm_shards(settings, plan),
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
    g_autoptr(cJSON) unfinished =
        options->no_cache && !own(options)->shard ? work_read_plan(own(options)->out) : NULL;
    if (unfinished &&
        !cJSON_IsTrue(cJSON_GetObjectItem(cJSON_GetObjectItem(unfinished, "options"), "no_cache")))
        work_drop_run(own(options)->out);
}

/* Takes the lock only once the download is known to be usable, so that a refusal leaves no folder. */
static cJSON *make_plan(const Options *options, const Settings *settings, const Course *course, int *lock,
                        GError **error) {
    const GradeOptions *given = own(options);
    g_autoptr(GPtrArray) exercises = assignment_option_exercises(course, given->exercise, error);
    IntakeRequest request = {
        {options->operands[0], given->out, course, given->layout ? &settings->layout : NULL, options->jobs},
        exercises,
        given->roster,
        given->late_policy};
    g_autoptr(Intake) intake = exercises ? intake_read(&request, error) : NULL;
    if (!intake || !work_prepare(given->out, error))
        return NULL;
    *lock = work_lock(given->out, settings->shard, given->shard ? class_run_note_wait : NULL, error);
    if (*lock < 0)
        return NULL;
    g_autoptr(cJSON) plan = intake_plan(intake, choose_seed(options), error);
    if (!plan)
        return NULL;
    drop_unwanted_results(options);
    record_options(plan, options, given->slurm ? count_slurm_shards(settings, plan) : settings->shard.count);
    /* A mistake in the overrides or marks is better found before the grading than after it. */
    g_autoptr(ResultsIndex) earlier = results_index_as_written(given->out, NULL);
    bool is_sound = overrides_start_file(given->out, error) &&
                    final_scores_settle(given->out, plan, earlier ? earlier->scores : NULL, error) &&
                    work_save_plan(given->out, plan, error);
    return is_sound ? g_steal_pointer(&plan) : NULL;
}

static int grade(const Options *options) {
    g_auto(Settings) settings = {0};
    if (!read_settings(own(options), &settings))
        return EXIT_BAD_USAGE;
    scratch_clear_abandoned();
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    int lock = -1;
    g_autoptr(cJSON) plan = course ? make_plan(options, &settings, course, &lock, &error) : NULL;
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
                                 .allow_unconfined = own(options)->allow_unconfined,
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

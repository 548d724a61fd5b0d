/* cudagrade trace [FLAGS] FILE... --block B --thread T [-- ARGS] */
#include "grader/commands/command.h"

#include "grader/commands/free_program.h"
#include "grader/course/submission.h"
#include "grader/judge/tracing.h"
#include "grader/output/feedback.h"
#include "grader/output/trace_text.h"
#include "harness/findings/error.h"
#include "harness/findings/progress.h"

enum { DEFAULT_ROUNDS = 16, MOST_ROUNDS = 10000, STEPS_FOR_A_ROUND = 32, MOST_STEPS = 20000 };
enum { MOST_INSTRUCTIONS = 1 << 23 };

typedef struct {
    char *block, *thread, *launch, *rounds, *exercise, *case_id, *limits, *gpus;
} TraceOptions;

static const OwnOption own_options[] = {
    {"block", "B", "The block, as one number or as x,y,z (default: 0)", offsetof(TraceOptions, block)},
    {"thread", "T", "The thread in it, likewise (default: 0)", offsetof(TraceOptions, thread)},
    {"launch", "N", "Which of the program's launches, counted from 1 (default: 1)",
     offsetof(TraceOptions, launch)},
    {"rounds", "N", "Fold a loop after so many rounds (default: 16)", offsetof(TraceOptions, rounds)},
    {"exercise", "ID", "Build and run it as this exercise does", offsetof(TraceOptions, exercise)},
    {"case", "ID", "That exercise's case (default: the first that is not hidden)",
     offsetof(TraceOptions, case_id)},
    {"limits", "NAME=N,...", "Change limits, named as in a course file", offsetof(TraceOptions, limits)},
    {"gpus", "N", "How many GPUs the program finds (default: 1)", offsetof(TraceOptions, gpus)},
    {0},
};

static const TraceOptions *own(const Options *options) {
    return options->own;
}

typedef struct {
    TraceRequest request;
    FreeProgram program;
    Exercise *exercise; /* NULL unless it has cases */
    unsigned case_index;
} Job;

static bool read_index(const char *option, const char *text, GridIndex *index) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "0", ",", 0);
    *index = (GridIndex){.count = g_strv_length(parts)};
    bool is_valid = index->count >= 1 && index->count <= G_N_ELEMENTS(index->parts);
    for (unsigned i = 0; is_valid && i < index->count; i++)
        is_valid = g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, INT64_MAX, &index->parts[i], NULL);
    if (!is_valid)
        command_bad_usage("%s takes a whole number from 0, or up to three as x,y,z, not \"%s\"", option,
                          text);
    return is_valid;
}

static bool read_request(const TraceOptions *options, TraceRequest *request) {
    uint64_t launch = 1, rounds = DEFAULT_ROUNDS;
    if (!read_index("--block", options->block, &request->block) ||
        !read_index("--thread", options->thread, &request->thread) ||
        !command_read_number("--launch", options->launch, 1, INT32_MAX, &launch) ||
        !command_read_number("--rounds", options->rounds, 1, MOST_ROUNDS, &rounds))
        return false;
    request->launch = (unsigned)launch;
    request->rounds = (unsigned)rounds;
    request->most_steps = (unsigned)MIN(STEPS_FOR_A_ROUND * MAX(rounds, DEFAULT_ROUNDS), MOST_STEPS);
    request->most_instructions = MOST_INSTRUCTIONS;
    return true;
}

static bool find_case(const Exercise *exercise, const char *id, unsigned *index, GError **error) {
    for (*index = 0; exercise->is_declared && *index < exercise->case_count; ++*index)
        if (id ? g_str_equal(exercise->cases[*index].id, id) : !exercise->cases[*index].is_hidden)
            return true;
    if (id)
        return error_usage(error, "the exercise %s has no case \"%s\"", exercise->id, id);
    return !exercise->is_declared ||
           error_usage(error, "every case of %s is hidden, so name one with --case", exercise->id);
}

static bool gather_exercise(const Options *options, const Course *course, Job *job, GError **error) {
    Exercise *exercise = command_find_exercise(options, course, own(options)->exercise, error);
    if (!exercise || !find_case(exercise, own(options)->case_id, &job->case_index, error))
        return false;
    if (*options->compiler_flags || options->program_arguments || options->input_paths ||
        own(options)->limits || own(options)->gpus)
        return error_usage(error,
                           "with --exercise, the flags, arguments, inputs and limits are the exercise's");
    job->exercise = exercise->is_declared ? exercise : NULL;
    job->program.request.limits = exercise->build_limits;
    job->program.options.limits = exercise->run_limits;
    job->program.source = submission_read(exercise, (const char *const *)options->operands, error);
    return job->program.source != NULL;
}

static bool gather_free_program(const Options *options, Job *job, GError **error) {
    if (own(options)->case_id)
        return error_usage(error, "--case needs --exercise");
    bool is_gathered = free_program_gather(options, own(options)->limits, NULL, &job->program, error);
    job->program.options.invocation.hides_output = true;
    return is_gathered;
}

static Outcome *follow(const Submission *submission, void *data) {
    const Job *job = data;
    return job->exercise
               ? tracing_follow_in_case(submission, job->exercise, job->case_index, &job->request)
               : tracing_follow_thread(submission, job->program.request, job->program.options, &job->request);
}

/* "4 x 2" */
static char *describe_size(const cJSON *json, const char *key) {
    int parts[3];
    for (int axis = 0; axis < 3; axis++)
        parts[axis] = (int)cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItem(json, key), axis));
    return parts[2] > 1   ? g_strdup_printf("%d x %d x %d", parts[0], parts[1], parts[2])
           : parts[1] > 1 ? g_strdup_printf("%d x %d", parts[0], parts[1])
                          : g_strdup_printf("%d", parts[0]);
}

static int explain_absence(const Result *result, const TraceRequest *request) {
    if (*result->trace.kernel) {
        g_autofree char *grid = describe_size(result->json, "grid_size"),
                        *block = describe_size(result->json, "block_size");
        return command_bad_usage(
            "launch %u has no such thread: its grid's size is %s, its block's size is %s, and "
            "blocks and threads are counted from 0",
            request->launch, grid, block);
    }
    const int launches = json_int_at(result->json, "launches");
    return command_bad_usage("there is no launch %u, because the program runs %d kernel%s", request->launch,
                             launches, plural((uint64_t)launches));
}

static int show(const Options *options, const Result *result, const TraceRequest *request) {
    const bool has_thread = *result->trace.name;
    if (options->json)
        command_print_json(result->json);
    else if (has_thread)
        trace_print(terminal_on(stdout), &result->trace);
    fflush(stdout);
    const bool is_whole =
        g_str_equal(result->trace.end, "returned") || g_str_equal(result->trace.end, "left");
    if (is_whole)
        return EXIT_OK;
    /* They say why the thread did not get any further. */
    Terminal terminal = terminal_on(stderr);
    FOR_EACH(finding, result->findings) {
        if (!g_str_equal(result->trace.end, "not-in-grid"))
            feedback_print_finding(terminal, result, finding);
    }
    if (result->status != OUTCOME_GRADED)
        return free_program_fail(result);
    return has_thread ? EXIT_OK : *result->trace.end ? explain_absence(result, request) : EXIT_POINTS_LOST;
}

static void job_clear(Job *job) {
    free_program_clear(&job->program);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static int trace(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = own(options)->exercise ? command_open_course(options, &error) : NULL;
    g_auto(Job) job = {0};
    if (!read_request(own(options), &job.request))
        return EXIT_BAD_USAGE;
    if (!(own(options)->exercise ? gather_exercise(options, course, &job, &error)
                                 : gather_free_program(options, &job, &error)))
        return command_fail(error);

    if (!command_read_number("--gpus", own(options)->gpus, 1, RUN_MAX_GPUS, &job.program.options.limits.gpus))
        return EXIT_BAD_USAGE;
    g_auto(Machine) machine = {.toolchain = command_find_toolchain(&error)};
    const ResultContext context = {.path = options->operands[0], .machine = &machine};
    progress_start();
    const bool is_ready =
        machine.toolchain &&
        (!job.exercise || command_prepare(job.exercise, &machine, options->seed, !options->no_cache, &error));
    g_autoptr(cJSON) json = is_ready ? free_program_judge(follow, &job, job.program.source, &context)
                                     : result_of_error(error, &context);
    progress_stop();
    g_autoptr(Result) result = result_parse(json);
    return show(options, result, &job.request);
}

const Command command_trace = {.name = "trace",
                               .operands = "FILE... --block B --thread T",
                               .summary = "Watch one thread go through a kernel",
                               .run = trace,
                               .least_operands = 1,
                               .most_operands = G_MAXUINT,
                               .takes = TAKES_COURSE | TAKES_SEED | TAKES_DEVICE | TAKES_PROGRAM | TAKES_JSON,
                               .own_options = own_options,
                               .own_size = sizeof(TraceOptions),
                               .unlisted = (const char *const[]){"device", "cross-check", NULL}};

#include "grader/commands/free_program.h"

#include "grader/judge/workers.h"
#include "grader/text/terminal.h"
#include "harness/build/gather.h"

/* Far above an exercise's, since any program may come. */
static const BuildLimits free_build_limits = {.cpu_seconds = 300, .memory_mb = 8192};
static const RunLimits free_run_limits = {.host_steps = 20000000000,
                                          .cpu_seconds = 300,
                                          .memory_mb = 8192,
                                          .device_memory_mb = 4096,
                                          .output_mb = 256,
                                          .cuda_calls = 1000000,
                                          .thread_steps = 100000000,
                                          .kernel_steps = 4000000000,
                                          .gpu_seconds = 120,
                                          .gpus = 1};

bool free_program_gather(const Options *options, const char *limits, const char *save_folder,
                         FreeProgram *program, GError **error) {
    *program = (FreeProgram){.request.limits = free_build_limits, .options.limits = free_run_limits};
    if (!run_inputs_gather(options->program_arguments, options->input_paths, save_folder, &program->inputs,
                           error) ||
        (limits && !course_set_limits(limits, &program->request.limits, &program->options.limits, error)))
        return false;
    program->options.invocation = program->inputs.invocation;
    program->source = gather_program(options->operands, options->compiler_flags, &program->flags, error);
    program->request.flags = program->flags;
    return program->source != NULL;
}

void free_program_clear(FreeProgram *program) {
    source_set_free(program->source);
    g_strfreev(program->flags);
    run_inputs_clear(&program->inputs);
}

typedef struct {
    Outcome *(*judge)(const Submission *submission, void *data);
    void *data;
    const SourceSet *source;
    const ResultContext *context;
    cJSON *result;
} Job;

static cJSON *judge_in_worker(void *data, G_GNUC_UNUSED unsigned number, const char *scratch) {
    const Job *job = data;
    g_autoptr(Outcome) outcome =
        job->judge(&(Submission){job->source, job->context->machine, scratch, 0}, job->data);
    return result_to_json(outcome, job->context);
}

static void keep_result(void *data, G_GNUC_UNUSED unsigned number, cJSON *result, const GError *error) {
    Job *job = data;
    job->result = result ? result : result_of_error(error, job->context);
}

cJSON *free_program_judge(Outcome *(*judge)(const Submission *submission, void *data), void *data,
                          const SourceSet *source, const ResultContext *context) {
    Job job = {judge, data, source, context, NULL};
    workers_run(&(Workload){judge_in_worker, keep_result, &job, 1, 1});
    return job.result;
}

int free_program_fail(const Result *result) {
    terminal_print(terminal_on(stderr), YELLOW, "%s: ", result_status_name(result->status));
    terminal_print(terminal_on(stderr), PLAIN, "%s\n", result->reason);
    return EXIT_UNDECIDED;
}

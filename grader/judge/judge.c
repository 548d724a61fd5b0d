#include "grader/judge/judge.h"

#include "grader/correctness/correctness.h"
#include "grader/judge/error_handling.h"
#include "grader/judge/hardware.h"
#include "grader/judge/rubric.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

static bool has_any(const Findings *findings, bool (*test)(FindingId)) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (test(findings_at(findings, i)->id))
            return true;
    return false;
}

static bool can_lose_result(FindingId id) {
    return criterion_of(id) != CRITERION_CLEANUP && criterion_of(id) != CRITERION_EFFICIENCY;
}

static bool can_spoil_result(FindingId id) {
    return can_lose_result(id) && id != FINDING_MISSING_SYNC && id != FINDING_HOST_OVERRUN &&
           id != FINDING_HOST_TOUCHES_DEVICE;
}

/* One file on its way to an outcome. */
typedef struct {
    const Machine *machine;
    Outcome *outcome;
    Program *program; /* NULL if it does not build */
    Run *run;
    Gpu *gpu; /* NULL on the CPU */
    GError *error;
} Hearing;

/* Builds the file and runs it once. */
static Hearing hearing_open(const Submission *submission, BuildLimits build_limits, RunOptions options) {
    const Machine *machine = submission->machine;
    Hearing hearing = {.machine = machine, .outcome = outcome_new()};
    Outcome *outcome = hearing.outcome;
    outcome->source = source_read(submission->path, &hearing.error);
    BuildRequest request = {outcome->source, machine->toolchain, submission->scratch, build_limits};
    if (outcome->source)
        hearing.program = program_build(&request, outcome->findings, &outcome->layers, &hearing.error);
    if (machine->pool)
        options.gpu = hearing.gpu =
            gpu_new(machine->pool, submission->number, (unsigned)options.limits.gpu_seconds,
                    hearing.program ? hearing.program->ptx : "");
    if (!hearing.program)
        return hearing;
    hearing.run = run_program(hearing.program, &options);
    hearing.error = g_steal_pointer(&hearing.run->error);
    outcome->layers &= hearing.run->layers;
    outcome->exit_status = hearing.run->status;
    if (hearing.run->refused_file_line && hearing.run->status != 0 && !hearing.error)
        g_set_error(&hearing.error, CUDAGRADE_ERROR, ERROR_UNMODELLED,
                    "the program fails after line %d, where the sandbox refused it a file; it can use files "
                    "only in its working folder",
                    hearing.run->refused_file_line);
    return hearing;
}

static void hearing_collect_findings(const Hearing *hearing) {
    if (hearing->run) {
        findings_merge(hearing->outcome->findings, hearing->run->findings);
        /* What is wrong comes first; a faulty kernel's counts mean little, and a missed threshold has said
         * it. */
        if (!has_any(hearing->outcome->findings, can_spoil_result) &&
            !findings_find(hearing->outcome->findings, FINDING_INEFFICIENT, FINDING_ANY_LINE))
            efficiency_advise(hearing->run->efficiency, hearing->outcome->findings);
        hearing->outcome->counts = efficiency_lines(hearing->run->efficiency);
    }
    if (hearing->error)
        outcome_undecided(hearing->outcome, hearing->error);
}

static void hearing_consult_hardware(const Hearing *hearing, char *const *arguments) {
    if (hearing->gpu)
        hardware_settle(hearing->outcome, hearing->gpu);
    if (hearing->machine->cross_check)
        hardware_cross_check(hearing->outcome, hearing->gpu, hearing->program, hearing->run, arguments);
}

static Outcome *hearing_close(Hearing *hearing) {
    run_free(hearing->run);
    program_free(hearing->program);
    gpu_free(hearing->gpu);
    g_clear_error(&hearing->error);
    return hearing->outcome;
}

/* Leaves only what is wrong with the result in its own right, and not because of a mistake in the run. */
static void drop_echoes(Findings *about_result, const Run *run) {
    bool stopped_on_error =
        run->end == RUN_ABORTED || (run->was_told_of_error && run->status != 0 && !run->refusal);
    if (stopped_on_error || has_any(run->findings, can_lose_result)) {
        findings_remove(about_result, FINDING_NO_LAUNCH);
        findings_remove(about_result, FINDING_NOT_COPIED_BACK);
    }
    if (!has_any(run->findings, can_spoil_result) && !run->data_went_astray)
        return;
    for (guint i = findings_count(about_result); i-- > 0;) {
        FindingId id = findings_at(about_result, i)->id;
        if (id != FINDING_MISSING_REQUIREMENT && id != FINDING_NOT_PARALLEL && id != FINDING_INEFFICIENT)
            g_ptr_array_remove_index(about_result->mistakes, i);
    }
}

static bool judge_result(const Judging *judging, Run *run, Answer *answer, GError **error) {
    if (run->end == RUN_CUT_SHORT)
        return false;
    Findings *about_result = findings_new();
    g_autoptr(GError) undecided = NULL;
    bool correct = correctness_judge(judging, run, about_result, answer, &undecided);
    bool is_faulty = has_any(run->findings, can_spoil_result);
    if (undecided && !is_faulty)
        g_propagate_error(error, g_steal_pointer(&undecided));
    /* It may want something, such as a second GPU, that the student's own machine has. */
    else if (run->refusal && !is_faulty && findings_find(about_result, FINDING_NO_LAUNCH, FINDING_ANY_LINE))
        g_set_error(error, CUDAGRADE_ERROR, ERROR_UNMODELLED, "the program launched nothing after %s",
                    run->refusal);
    else {
        drop_echoes(about_result, run);
        findings_merge(run->findings, about_result);
    }
    findings_free(about_result);
    return correct;
}

static void report_false_alarm(Findings *findings, const Run *run) {
    Finding *finding =
        findings_add(findings, FINDING_UNCHECKED_ERROR, 0,
                     "the program exits with status %d although its result is right, so its status "
                     "cannot tell failure from success",
                     run->status);
    if (run->refusal)
        finding_note(finding, "%s", run->refusal);
    finding_hint(finding, "end main with `return 0`; if it checks its own result, check that check");
}

static void judge_errors(const Exercise *exercise, const Program *program, const Run *run, Evidence *evidence,
                         GError **error) {
    if (run->end == RUN_CUT_SHORT || exercise->points[CRITERION_ERROR_HANDLING] == 0)
        return;
    bool has_cause = has_any(run->findings, can_lose_result) ||
                     (run->was_told_of_error && findings_count(run->findings) > 0);
    bool is_false_alarm = run->status != 0 && !has_cause;
    bool is_faulty = has_any(run->findings, can_spoil_result);
    g_autoptr(GError) undecided = NULL;
    evidence->error_handling = error_handling_judge(exercise, program, run->trace, run->findings, &undecided);
    if (undecided) {
        evidence->error_handling.tested = false;
        /* A rehearsal carries a faulty program on past its fault, to places that it never reaches. */
        if (!is_faulty || !g_error_matches(undecided, CUDAGRADE_ERROR, ERROR_UNMODELLED))
            g_propagate_error(error, g_steal_pointer(&undecided));
    } else if (is_false_alarm) {
        report_false_alarm(run->findings, run);
        evidence->error_handling.halves_possible *= 2;
    }
}

static void gather_evidence(const Judging *judging, const Program *program, Run *run, Evidence *evidence,
                            GError **error) {
    evidence->result_correct = judge_result(judging, run, &evidence->answer, error);
    if (*error)
        return;
    bool ended_as_planned = run_settle(run) && run->end == RUN_EXITED;
    evidence->memory_tested = run->kernel_used_memory && run->end != RUN_CUT_SHORT;
    evidence->cleanup_tested = ended_as_planned && run_attempted_work(run);
    judge_errors(judging->exercise, program, run, evidence, error);
}

Outcome *judge_staff_program(const Submission *submission, const Exercise *exercise, uint64_t seed) {
    Hearing hearing = hearing_open(submission, exercise->build_limits,
                                   (RunOptions){.limits = exercise->run_limits, .keep_trace = true});
    if (hearing.run && hearing.run->too_large)
        course_explain_step_limit(hearing.error);
    if (hearing.program && hearing.program->tampering && !hearing.error)
        g_set_error(&hearing.error, CUDAGRADE_ERROR, ERROR_UNMODELLED,
                    "the program uses `%s`, which can switch off the checks on its host code",
                    hearing.program->tampering);
    Evidence evidence = {.built = hearing.program != NULL};
    if (hearing.run && !hearing.error)
        gather_evidence(&(Judging){exercise, seed, hearing.run->findings, hearing.gpu}, hearing.program,
                        hearing.run, &evidence, &hearing.error);
    hearing_collect_findings(&hearing);
    hearing.outcome->map = evidence.answer.map;
    if (hearing.run)
        outcome_keep_calls(hearing.outcome, hearing.run->calls);
    rubric_mark(exercise, &evidence, hearing.outcome);
    hearing_consult_hardware(&hearing, NULL);
    if (hearing.machine->timing != TIME_NOTHING)
        hardware_time(hearing.outcome, hearing.gpu, exercise, hearing.program, &evidence.answer.plain,
                      hearing.machine->timing == TIME_AT_FULL_SIZE);
    return hearing_close(&hearing);
}

/* The first finding that rests on the exercise's oracle or entry, or NULL. */
static const Finding *finding_against_task(const Outcome *outcome) {
    for (guint i = 0; i < findings_count(outcome->findings); i++) {
        const Finding *finding = findings_at(outcome->findings, i);
        CriterionId criterion = criterion_of(finding->id);
        if ((criterion == CRITERION_RESULT || criterion == CRITERION_EFFICIENCY) &&
            finding->id != FINDING_NO_LAUNCH && finding->id != FINDING_BAD_LAUNCH)
            return finding;
    }
    return NULL;
}

/* If the author's own solution gets the same finding, the exercise is at fault. */
static void consult_reference(const Submission *submission, const Exercise *exercise, uint64_t seed,
                              Outcome *outcome) {
    const Finding *finding = finding_against_task(outcome);
    g_autofree char *path = exercise_reference_path(exercise);
    if (!finding || outcome->status != OUTCOME_GRADED || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GError) error = NULL;
    char *scratch = scratch_subfolder(submission->scratch, "reference", &error);
    Machine on_cpu = {.toolchain = submission->machine->toolchain};
    Outcome *theirs =
        scratch ? judge_staff_program(&(Submission){path, &on_cpu, scratch, 0}, exercise, seed) : NULL;
    if (theirs && findings_find(theirs->findings, finding->id, FINDING_ANY_LINE))
        g_set_error(&error, CUDAGRADE_ERROR, ERROR_MACHINE,
                    "the exercise is at fault: its reference solution gets `%s` too. The author should check "
                    "%s/oracle.c and the entry \"%s\" with `cudagrade verify`",
                    finding_id_name(finding->id), exercise->folder, exercise->id);
    if (error) {
        outcome_undecided(outcome, error);
        findings_remove_all(outcome->findings);
    }
    outcome_free(theirs);
    g_free(scratch);
}

Outcome *judge_exercise(const Submission *submission, const Exercise *exercise, uint64_t seed) {
    Outcome *outcome = judge_staff_program(submission, exercise, seed);
    if (!exercise->is_built_in)
        consult_reference(submission, exercise, seed, outcome);
    return outcome;
}

Outcome *judge_any_program(const Submission *submission, char *const *arguments, BuildLimits build_limits,
                           RunLimits run_limits) {
    Hearing hearing =
        hearing_open(submission, build_limits,
                     (RunOptions){.limits = run_limits, .arguments = arguments, .pass_output_through = true});
    if (hearing.run)
        run_settle(hearing.run);
    if (hearing.run && hearing.run->too_large)
        error_append(hearing.error, "; raise that with --limits kernel_steps=N, or try a smaller size");
    hearing_collect_findings(&hearing);
    hearing_consult_hardware(&hearing, arguments);
    return hearing_close(&hearing);
}

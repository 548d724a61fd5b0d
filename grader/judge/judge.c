#include "grader/judge/judge.h"

#include "grader/course/oracle_loader.h"
#include "grader/course/submission.h"
#include "grader/judge/declared/answer_key.h"
#include "grader/judge/declared/declared.h"
#include "grader/judge/echoes.h"
#include "grader/judge/hardware.h"
#include "grader/judge/inferred/inferred.h"
#include "grader/judge/inferred/replay/oracle_audit.h"
#include "grader/judge/marks.h"
#include "grader/judge/room.h"
#include "grader/judge/tracing.h"
#include "grader/judge/user_files.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

bool judge_prepare(Exercise *exercise, const Machine *machine, const char *include_folder, uint64_t seed,
                   bool uses_cache, GError **error) {
    if (exercise->oracle.answer || exercise->key)
        return true;
    if (!room_check(exercise, error))
        return false;
    bool is_ready =
        !exercise_has_oracle(exercise) || oracle_load(exercise, machine->toolchain, include_folder, error);
    exercise->free_key = (GDestroyNotify)answer_key_free;
    if (is_ready && exercise->is_declared)
        is_ready = (exercise->key = answer_key_new(exercise, machine->toolchain, machine->pool, seed,
                                                   uses_cache, error)) != NULL;
    else if (is_ready)
        is_ready = oracle_audit(exercise, 0, error);
    if (!is_ready)
        exercise->oracle = (Oracle){0};
    return is_ready;
}

/* `may_be_order` tells that a score was withdrawn for a difference that the order of threads may explain. */
static Outcome *judge_once(const Submission *submission, const Exercise *exercise, uint64_t seed,
                           bool *may_be_order) {
    BuildRequest request = exercise->is_declared ? answer_key_build_request(exercise->key, exercise)
                                                 : (BuildRequest){.limits = exercise->build_limits};
    Examination examination = examination_open(submission, request, exercise->run_limits.gpu_seconds);
    Outcome *outcome = examination.outcome;
    outcome->cases = g_new0(CaseOutcome, outcome->case_count = exercise->case_count);
    Observations observed = {.built = examination.program != NULL};
    if (observed.built && examination.program->tampering)
        error_unmodelled(&examination.error,
                         "the program uses `%s`, which can switch off the checks on its host code",
                         examination.program->tampering);
    PlainAnswer answer = {0};
    if (!examination.error && exercise->is_declared)
        declared_examine(&examination, submission, exercise, seed, &observed);
    else if (!examination.error && observed.built)
        inferred_examine(&examination, exercise, seed, &observed, &answer);
    examination_excuse(&examination);
    if (examination.error)
        outcome_undecided(outcome, examination.error);
    if (examination.run)
        outcome_keep_calls(outcome, examination.run->calls);
    marks_give(exercise, &observed, outcome);
    *may_be_order = examination.gpu && hardware_doubts_failure(outcome, examination.gpu);
    examination_consult_hardware(&examination);
    outcome_await_cases(outcome, exercise->cases);
    if (examination.machine->timing != TIME_NOTHING)
        hardware_time(outcome, examination.gpu, exercise, examination.program, &answer,
                      examination.machine->timing == TIME_AT_FULL_SIZE);
    return examination_close(&examination);
}

/* Atomics may fill a queue in another order on a card. A program that fails on both devices is wrong
 * whichever of them we trust, so it gets the verdict that it would get with no GPU. */
Outcome *judge_staff_program(const Submission *submission, const Exercise *exercise, uint64_t seed) {
    bool may_be_order;
    g_autoptr(Outcome) on_gpu = judge_once(submission, exercise, seed, &may_be_order);
    g_autofree char *scratch = may_be_order ? scratch_subfolder(submission->scratch, "on-cpu", NULL) : NULL;
    if (!scratch)
        return g_steal_pointer(&on_gpu);
    Machine machine = {.toolchain = submission->machine->toolchain};
    g_autoptr(Outcome) on_cpu =
        judge_once(&(Submission){submission->source, &machine, scratch, 0}, exercise, seed, &may_be_order);
    if (on_cpu->status != OUTCOME_GRADED || outcome_passes_every_case(on_cpu))
        return g_steal_pointer(&on_gpu);
    hardware_prefer_interpreter(on_cpu, on_gpu);
    return g_steal_pointer(&on_cpu);
}

/* The first finding that rests on the exercise's oracle or entry, or NULL. */
static const Finding *finding_against_task(const Outcome *outcome) {
    for (guint i = 0; i < findings_count(outcome->findings); i++) {
        const Finding *finding = findings_at(outcome->findings, i);
        CriterionKind criterion = criterion_of(finding->id);
        if ((criterion == CRITERION_RESULT || criterion == CRITERION_EFFICIENCY) &&
            finding->id != FINDING_NO_LAUNCH && finding->id != FINDING_BAD_LAUNCH &&
            finding->id != FINDING_BAD_ARGUMENT)
            return finding;
    }
    return NULL;
}

/* If the author's own solution gets the same finding, the exercise is at fault. */
static void consult_reference(const Submission *submission, const Exercise *exercise, uint64_t seed,
                              Outcome *outcome) {
    const Finding *finding = finding_against_task(outcome);
    g_autofree char *path = exercise_reference_path(exercise);
    g_autoptr(SourceSet) reference =
        finding && outcome->status == OUTCOME_GRADED ? submission_read_one(exercise, path, NULL) : NULL;
    if (!reference)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = scratch_subfolder(submission->scratch, "reference", &error);
    Machine on_cpu = {.toolchain = submission->machine->toolchain};
    g_autoptr(Outcome) theirs =
        scratch ? judge_staff_program(&(Submission){reference, &on_cpu, scratch, 0}, exercise, seed) : NULL;
    if (theirs && findings_find(theirs->findings, finding->id, FINDING_ANYWHERE))
        error_machine(
            &error,
            "the exercise is at fault: its reference solution gets `%s` too. The author should check "
            "%s/oracle.c and the entry \"%s\" with `cudagrade verify`",
            finding_id_name(finding->id), exercise->folder, exercise->id);
    if (error) {
        outcome_undecided(outcome, error);
        findings_remove_all(outcome->findings);
    }
}

Outcome *judge_exercise(const Submission *submission, const Exercise *exercise, uint64_t seed) {
    Outcome *outcome = judge_staff_program(submission, exercise, seed);
    if (!exercise->is_built_in && !exercise->is_declared)
        consult_reference(submission, exercise, seed, outcome);
    return outcome;
}

Outcome *judge_any_program(const Submission *submission, BuildRequest request, RunOptions options,
                           const char *save_folder) {
    Examination examination = examination_open(submission, request, options.limits.gpu_seconds);
    if (examination.program) {
        const Run *run = examination_run_once(&examination, options);
        if (run->too_large)
            error_append(examination.error,
                         "; raise that with --limits kernel_steps=N, or try a smaller size");
        g_autoptr(Findings) kept = echoes_drop_unfed(run, &examination.error);
        findings_merge(examination.outcome->findings, kept);
        examination_show_run(&examination, run);
        tracing_follow_findings(&examination, run, options);
        user_files_name_missing(run, examination.outcome->findings);
        user_files_save_written(run, &options.invocation, save_folder, examination.outcome->findings);
    }
    if (examination.error)
        outcome_undecided(examination.outcome, examination.error);
    examination_consult_hardware(&examination);
    return examination_close(&examination);
}

#include "grader/judge/judge.h"

#include "grader/judge/hardware.h"
#include "grader/judge/rubric.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

Outcome *judge_staff_program(const Submission *submission, const Exercise *exercise, uint64_t seed) {
    Hearing hearing = hearing_open(submission, exercise->build_limits,
                                   (RunOptions){.limits = exercise->run_limits, .keep_trace = true});
    if (hearing.run && hearing.run->too_large)
        course_explain_step_limit(hearing.error);
    if (hearing.program && hearing.program->tampering && !hearing.error)
        error_unmodelled(&hearing.error,
                         "the program uses `%s`, which can switch off the checks on its host code",
                         hearing.program->tampering);
    Evidence evidence = {.built = hearing.program != NULL};
    if (hearing.run && !hearing.error)
        evidence_gather(&(Judging){exercise, seed, hearing.run->findings, hearing.gpu}, hearing.program,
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
    g_autofree char *scratch = scratch_subfolder(submission->scratch, "reference", &error);
    Machine on_cpu = {.toolchain = submission->machine->toolchain};
    g_autoptr(Outcome) theirs =
        scratch ? judge_staff_program(&(Submission){path, &on_cpu, scratch, 0}, exercise, seed) : NULL;
    if (theirs && findings_find(theirs->findings, finding->id, FINDING_ANY_LINE))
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

#include "grader/judge/inferred/inferred.h"

#include "grader/judge/echoes.h"
#include "grader/judge/inferred/checks/correctness.h"
#include "grader/judge/library_rules.h"
#include "grader/judge/room.h"
#include "grader/judge/tracing.h"
#include "harness/findings/error.h"

static bool faults_the_way(FindingId id) {
    return criterion_of(id) == CRITERION_RESULT && id != FINDING_WRONG_RESULT &&
           id != FINDING_INCOMPLETE_RESULT;
}

/* Adds to `on_result` what is wrong with the result, and returns whether it is right. */
static bool judge_result(TrialSetup setup, const Run *run, Findings *on_result, Answer *answer,
                         GError **error) {
    if (library_rules_report_forbidden(setup.exercise, run, on_result))
        return false;
    g_autoptr(Findings) known = echoes_first_causes(run->findings), found = findings_new();
    setup.known = known;
    g_autoptr(GError) undecided = NULL, failure = NULL;
    setup.failure = &failure;
    bool correct = correctness_judge(&setup, run, found, answer, &undecided);
    /* Once a race that only a trial shows is known, trials judge the values alone. */
    if (findings_find(found, FINDING_RACE, FINDING_ANYWHERE)) {
        findings_keep_only(found, criteria_is_memory_mistake);
        findings_copy_all(on_result, found);
        findings_merge(known, found);
        g_clear_error(&undecided);
        correct = correctness_judge(&setup, run, found, answer, &undecided);
    }
    bool is_faulty = findings_have(known, criteria_can_spoil_result);
    Finding *idle = findings_find(found, FINDING_NO_LAUNCH, FINDING_ANYWHERE);
    if (idle)
        library_rules_note_uncredited(setup.exercise, run->library_uses, idle);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (!correct && !is_faulty && run->result_given_to_library)
        error_unmodelled(error,
                         "a library takes over the kernels' result on %s, where cudagrade cannot follow it",
                         location_text(run->result_given_to_library));
    else if (undecided && !is_faulty)
        g_propagate_error(error, g_steal_pointer(&undecided));
    /* The trials take the threads that the host launches for those that do the work. */
    else if (findings_count(found) > 0 && !is_faulty && !idle &&
             ptx_has(setup.program->module, PTX_USES_DEVICE_RUNTIME))
        error_unmodelled(
            error, "the program uses launches from kernels, and only an exercise with cases can judge those");
    /* It may want something, such as a second GPU, that the student's own machine has. */
    else if (run->refusal && !is_faulty && idle)
        error_unmodelled(error, "the program launched nothing after %s", run->refusal);
    else
        findings_merge(on_result, found);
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

static ErrorHandling judge_errors(Examination *examination, const Exercise *exercise, const Run *run) {
    Findings *findings = examination->outcome->findings;
    bool has_cause = findings_have(findings, criteria_can_lose_result) ||
                     (run->was_told_of_error && findings_count(findings) > 0);
    ErrorHandling handling = error_handling_judge(
        exercise, examination->program, NULL,
        (RunOptions){.limits = exercise->run_limits, .known = run->trace}, findings, &examination->error);
    if (handling.was_rehearsed && run->status != 0 && !has_cause) {
        report_false_alarm(findings, run);
        handling.halves_possible *= 2;
    }
    return handling;
}

void inferred_examine(Examination *examination, const Exercise *exercise, uint64_t seed,
                      Observations *observed, PlainAnswer *answer) {
    Outcome *outcome = examination->outcome;
    const Run *run =
        examination_run_once(examination, (RunOptions){.limits = exercise->run_limits,
                                                       .uncredited_libraries = exercise->uncredited_libraries,
                                                       .trace_mb = room_for_trace_mb(exercise)});
    if (run->too_large)
        course_explain_step_limit(examination->error);
    g_autoptr(Findings) on_result = findings_new();
    Answer found = {0};
    bool correct = !examination->error && run->end != RUN_CUT_SHORT &&
                   judge_result((TrialSetup){exercise, seed, NULL, examination->gpu, examination->program,
                                             arrays_input_bytes_in_memory(&exercise->arrays), NULL, NULL},
                                run, on_result, &found, &examination->error);
    g_autoptr(Findings) kept = echoes_drop(run, on_result);
    observed->memory_tested = (run->kernel_used_memory || correct) && run->end != RUN_CUT_SHORT;
    observed->cleanup_tested = echoes_ended_as_planned(run, kept) && run_attempted_work(run);
    findings_merge(outcome->findings, kept);
    tracing_follow_findings(examination, run, (RunOptions){.limits = exercise->run_limits});
    outcome->map = found.map;
    *answer = found.plain;
    CaseOutcome *only = &outcome->cases[0];
    only->passed = correct && !criteria_have_finding(outcome->findings, CRITERION_RESULT);
    /* The right values do not make up for a result that is reached in the wrong way. */
    if (!only->passed && !findings_have(outcome->findings, faults_the_way) && found.right_share < 1)
        only->right_share = found.right_share;
    if (!examination->error && run->end != RUN_CUT_SHORT)
        observed->error_handling = judge_errors(examination, exercise, run);
    examination_show_run(examination, run);
}

#include "grader/judge/hearing.h"

#include "grader/judge/hardware.h"
#include "harness/findings/error.h"

Hearing hearing_open(const Submission *submission, BuildLimits build_limits, RunOptions options) {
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
        error_unmodelled(
            &hearing.error,
            "the program fails after line %d, where the sandbox refused it a file; it can use files "
            "only in its working folder",
            hearing.run->refused_file_line);
    return hearing;
}

void hearing_collect_findings(const Hearing *hearing) {
    if (hearing->run) {
        findings_merge(hearing->outcome->findings, hearing->run->findings);
        /* A faulty kernel's counts mean little, and a missed threshold needs no advice beside it. */
        if (!findings_have(hearing->outcome->findings, criteria_can_spoil_result) &&
            !findings_find(hearing->outcome->findings, FINDING_INEFFICIENT, FINDING_ANY_LINE))
            efficiency_advise(hearing->run->efficiency, hearing->outcome->findings);
        hearing->outcome->counts = efficiency_lines(hearing->run->efficiency);
    }
    if (hearing->error)
        outcome_undecided(hearing->outcome, hearing->error);
}

void hearing_consult_hardware(const Hearing *hearing, char *const *arguments) {
    if (hearing->gpu)
        hardware_settle(hearing->outcome, hearing->gpu);
    if (hearing->machine->cross_check)
        hardware_cross_check(hearing->outcome, hearing->gpu, hearing->program, hearing->run, arguments);
}

Outcome *hearing_close(Hearing *hearing) {
    run_free(hearing->run);
    program_free(hearing->program);
    gpu_free(hearing->gpu);
    g_clear_error(&hearing->error);
    return hearing->outcome;
}

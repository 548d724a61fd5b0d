#include "grader/judge/examination.h"

#include "grader/judge/echoes.h"
#include "grader/judge/hardware.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"

Examination examination_open(const Submission *submission, BuildRequest request, uint64_t gpu_seconds) {
    const Machine *machine = submission->machine;
    Examination examination = {.machine = machine, .outcome = outcome_new()};
    Outcome *outcome = examination.outcome;
    request.source = outcome->source = submission->source;
    request.toolchain = machine->toolchain;
    request.scratch = submission->scratch;
    examination.program = program_build(&request, outcome->findings, &outcome->layers, &examination.error);
    if (machine->pool)
        examination.gpu = gpu_new(machine->pool, submission->number, (unsigned)gpu_seconds,
                                  examination.program ? examination.program->module : NULL);
    return examination;
}

Run *examination_run(Examination *examination, RunOptions options) {
    options.gpu = examination->gpu;
    Run *run = running_start(examination->program, &options);
    if (run->error && !examination->error)
        examination->error = g_error_copy(run->error);
    /* An input that is empty on purpose, or that the staff's driver reads, is part of the exercise. */
    if (!examination->missed_input && !options.invocation.input &&
        !location_is_staffs(run->input_request.location))
        echoes_note_missed_input(run, "nobody types while it is graded, so set the values in the code",
                                 &examination->missed_input);
    if (!examination->failed_call && run->stopping_failure)
        error_unmodelled(&examination->failed_call, "the program stops on its own check of %s",
                         run->stopping_failure);
    examination->outcome->layers &= run->layers;
    return run;
}

const Run *examination_run_once(Examination *examination, RunOptions options) {
    const Run *run = examination->run = examination_run(examination, options);
    examination->invocation = options.invocation;
    if (run->refused_file && run->status != 0 && !examination->error)
        error_unmodelled(
            &examination->error,
            "the program fails after %s, where the sandbox refused it a file, %s; it can use files "
            "only in its working folder",
            location_text(run->refused_file_location), run->refused_file);
    return run;
}

static bool can_follow_from_input(FindingId id) {
    return criteria_can_lose_result(id) && id != FINDING_UNCHECKED_ERROR;
}

void examination_excuse(Examination *examination) {
    Outcome *outcome = examination->outcome;
    GError **excuse = examination->missed_input ? &examination->missed_input : &examination->failed_call;
    bool went_wrong = examination->error || !outcome_passes_every_case(outcome) ||
                      findings_have(outcome->findings, can_follow_from_input) ||
                      (examination->run && examination->run->status != 0);
    if (!*excuse || !went_wrong || error_is_machines(examination->error))
        return;
    g_clear_error(&examination->error);
    examination->error = g_steal_pointer(excuse);
    findings_keep_only(outcome->findings, criteria_is_memory_mistake);
    if (excuse == &examination->missed_input) {
        findings_remove_all(outcome->findings);
        g_ptr_array_set_size(outcome->findings->advice, 0);
    }
}

void examination_show_run(const Examination *examination, const Run *run) {
    Outcome *outcome = examination->outcome;
    outcome->exit_status = run->status;
    outcome->counts = efficiency_lines(run->efficiency);
    /* A faulty kernel's counts mean little, and a missed threshold needs no advice beside it. */
    if (!findings_have(outcome->findings, criteria_can_spoil_result) &&
        !findings_find(outcome->findings, FINDING_INEFFICIENT, FINDING_ANYWHERE))
        efficiency_advise(run->efficiency, outcome->findings);
}

void examination_consult_hardware(const Examination *examination) {
    if (examination->gpu)
        hardware_settle(examination->outcome, examination->gpu);
    if (examination->machine->cross_check)
        hardware_cross_check(examination->outcome, examination->gpu, examination->program, examination->run,
                             &examination->invocation);
}

Outcome *examination_close(Examination *examination) {
    run_free(examination->run);
    program_free(examination->program);
    gpu_free(examination->gpu);
    g_clear_error(&examination->error);
    g_clear_error(&examination->missed_input);
    g_clear_error(&examination->failed_call);
    return examination->outcome;
}

#include "grader/judge/hardware.h"

#include "harness/findings/error.h"

bool hardware_doubts_failure(const Outcome *outcome, const Gpu *gpu) {
    return outcome->status == OUTCOME_GRADED && !gpu->failure && gpu_results_may_vary(gpu) &&
           gpu->differs_widely && !outcome_passes_every_case(outcome);
}

void hardware_prefer_interpreter(Outcome *on_cpu, Outcome *on_gpu) {
    on_cpu->card = on_gpu->card;
    on_cpu->gpu_launches = on_gpu->gpu_launches;
    on_cpu->cross_check = g_steal_pointer(&on_gpu->cross_check);
    on_cpu->untimed_reason = g_steal_pointer(&on_gpu->untimed_reason);
    findings_advise(
        on_cpu->findings, "devices-differ", 0,
        "the GPU and the interpreter compute different values, as they may with atomics, clocks or "
        "approximate functions; the result is wrong on both, and the interpreter's is shown");
}

void hardware_settle(Outcome *outcome, const Gpu *gpu) {
    outcome->card = gpu_pool_card(gpu->pool, gpu->worker);
    outcome->gpu_launches = gpu->launches;
    if (gpu->failure) {
        outcome_undecided(outcome, gpu->failure);
        return;
    }
    if (gpu->held_back)
        findings_advise(
            outcome->findings, "ran-on-cpu", 0,
            "only the interpreter ran some launches, because they call functions through pointers, use the "
            "kernels' heap, textures or cuda::barrier, launch other kernels, are cooperative, are built for "
            "a newer GPU than this card, or need over 64 KiB of shared memory");
    if (!gpu->difference || outcome->status != OUTCOME_GRADED)
        return;
    if (gpu_results_may_vary(gpu) && !hardware_doubts_failure(outcome, gpu)) {
        findings_advise(
            outcome->findings, "devices-differ", 0,
            "%s, as they may with atomics, clocks or approximate functions; the GPU's values were used",
            gpu->difference);
        return;
    }
    g_autoptr(GError) error = g_error_new(CUDAGRADE_ERROR, ERROR_UNMODELLED,
                                          "%s, which is most likely a bug in cudagrade", gpu->difference);
    outcome_undecided(outcome, error);
    /* They rest on values that are now in doubt. */
    findings_remove_all(outcome->findings);
}

/* compute-sanitizer knows nothing of the task, of error handling, or of the host's own memory. */
static bool sanitizer_could_see(FindingId id) {
    switch (id) {
    case FINDING_BAD_LAUNCH:
        return true;
    case FINDING_CRASH:
    case FINDING_HOST_OVERRUN:
    case FINDING_HOST_TOUCHES_DEVICE:
    case FINDING_MISSING_SYNC:
        return false;
    default:
        return criterion_of(id) == CRITERION_MEMORY_SAFETY || criterion_of(id) == CRITERION_CLEANUP;
    }
}

static CrossVerdict compare(const Findings *findings, const SanitizerReport *reports) {
    bool they_object = false, we_object = false;
    for (int i = 0; i < SANITIZER_TOOL_COUNT; i++)
        they_object |= reports[i].errors > 0;
    /* Any finding may have made the program stop early, which it would report as leaks. */
    for (guint i = 0; i < findings_count(findings); i++) {
        FindingId id = findings_at(findings, i)->id;
        we_object |= they_object ? id != FINDING_UNCHECKED_ERROR : sanitizer_could_see(id);
    }
    return they_object == we_object ? CROSS_AGREES
           : they_object            ? CROSS_ONLY_SANITIZER
                                    : CROSS_ONLY_CUDAGRADE;
}

void hardware_cross_check(Outcome *outcome, const Gpu *gpu, const Program *program, const Run *run,
                          const Invocation *invocation) {
    CrossCheck *check = outcome->cross_check = g_new0(CrossCheck, 1);
    g_autoptr(GError) error = NULL;
    if (!gpu || gpu->failure)
        check->reason = g_strdup("it needs a working GPU");
    else if (!run || run->end == RUN_CUT_SHORT || run->end == RUN_UNDECIDED)
        check->reason = g_strdup("only a program that the interpreter saw end is given the GPU");
    else if (!sanitizer_examine(program, outcome->card->capability, run_repetition(run, *invocation),
                                check->reports, &error))
        check->reason = g_strdup(error->message);
    else
        check->verdict = compare(outcome->findings, check->reports);
}

void hardware_time(Outcome *outcome, Gpu *gpu, const Exercise *exercise, const Program *program,
                   const PlainAnswer *answer, bool may_grow) {
    g_autoptr(GError) error = NULL;
    if (!gpu || gpu->failure)
        outcome->untimed_reason = g_strdup("it needs a working GPU");
    else if (outcome->status != OUTCOME_GRADED || !outcome_passes_every_case(outcome) ||
             criteria_have_finding(outcome->findings, CRITERION_MEMORY_SAFETY))
        outcome->untimed_reason = g_strdup("only a correct and safe kernel is timed");
    else if (!answer->launch || gpu->held_back)
        outcome->untimed_reason = g_strdup("only a result that one ordinary launch computes is timed");
    else if (!timing_measure(exercise, program, answer, may_grow, gpu, &outcome->timing, &error))
        outcome->untimed_reason = g_strdup(error->message);
}

#include "grader/judge/echoes.h"

#include "grader/judge/criteria.h"
#include "harness/findings/error.h"

/* A kernel trips over what an earlier call failed to do. */
static bool kernel_echoes(const Finding *finding, const Findings *earlier) {
    if (finding->id == FINDING_UNINITIALIZED_READ)
        return finding->follows_lost_data;
    for (guint i = 0; i < findings_count(earlier); i++) {
        const Finding *cause = findings_at(earlier, i);
        if (finding->id == FINDING_OUT_OF_BOUNDS && cause->id == FINDING_COPY_OVERRUN &&
            cause->allocation == finding->allocation)
            return true;
        if ((finding->id == FINDING_INVALID_POINTER || finding->id == FINDING_HOST_POINTER_IN_KERNEL) &&
            (cause->id == FINDING_INVALID_POINTER || cause->id == FINDING_RESOURCE_LIMIT))
            return true;
    }
    return false;
}

Findings *echoes_first_causes(const Findings *findings) {
    Findings *kept = findings_new();
    for (guint i = 0; i < findings_count(findings); i++) {
        const Finding *finding = findings_at(findings, i);
        bool follows_refused_allocation = finding->id == FINDING_INVALID_POINTER &&
                                          findings_find(kept, FINDING_RESOURCE_LIMIT, FINDING_ANYWHERE);
        if (finding->is_in_kernel ? !kernel_echoes(finding, kept) : !follows_refused_allocation)
            findings_copy(kept, finding);
    }
    findings_copy_advice(kept, findings);
    /* What one launch got away with, another did not. */
    if (findings_find(kept, FINDING_RACE, FINDING_ANYWHERE)) {
        findings_remove_advice(kept, "racing-mark");
        findings_remove_advice(kept, "racing-write-back");
    }
    return kept;
}

static bool holds_whatever_the_values(FindingId id) {
    return id == FINDING_MISSING_REQUIREMENT || id == FINDING_NOT_PARALLEL || id == FINDING_INEFFICIENT;
}

/* What is wrong with the result counts only in its own right, and not because of a mistake in the run. */
static bool result_echoes(FindingId id, const Run *run, const Findings *mistakes) {
    bool stopped_on_error =
        run->end == RUN_ABORTED || (run->was_told_of_error && run->status != 0 && !run->refusal);
    if ((id == FINDING_NO_LAUNCH || id == FINDING_NOT_COPIED_BACK) &&
        (stopped_on_error || findings_have(mistakes, criteria_can_lose_result)))
        return true;
    return !holds_whatever_the_values(id) &&
           (findings_have(mistakes, criteria_can_spoil_result) || run->data_went_astray);
}

/* An abort or a leak follows from a reported mistake, or a failed call, if the program stopped on a check of
 * its own. Some checks stop with status 0; what shows it is that the cleaning up never began. */
static bool ending_echoes(const Run *run, const Findings *kept) {
    bool stopped_itself =
        run->status != 0 || (run->was_told_of_error && run_count_calls(run, CALL_FREE) == 0);
    const Finding *first = findings_at(kept, 0);
    bool has_cause = first && !findings_find(run->aftermath, first->id, first->location);
    return findings_count(run->aftermath) > 0 && ((stopped_itself && has_cause) || run->stopping_failure);
}

Findings *echoes_drop(const Run *run, const Findings *on_result) {
    Findings *kept = echoes_first_causes(run->findings);
    /* A race that only a trial shows costs what any race does, and the run's advice would call it harmless.
     */
    const Finding *race = on_result ? findings_find(on_result, FINDING_RACE, FINDING_ANYWHERE) : NULL;
    if (race)
        findings_remove_advice_at(kept, race->location);
    for (guint i = 0; race && i < findings_count(on_result); i++)
        if (criteria_is_memory_mistake(findings_at(on_result, i)->id))
            findings_copy(kept, findings_at(on_result, i));
    g_autoptr(Findings) own_right = findings_new();
    for (guint i = 0; on_result && i < findings_count(on_result); i++)
        if (!result_echoes(findings_at(on_result, i)->id, run, kept))
            findings_copy(own_right, findings_at(on_result, i));
    findings_merge(kept, own_right);
    if (on_result)
        findings_copy_advice(kept, on_result);
    if (!ending_echoes(run, kept))
        findings_copy_all(kept, run->aftermath);
    return kept;
}

void echoes_note_missed_input(const Run *run, const char *advice, GError **error) {
    const InputRequest *request = &run->input_request;
    if (request->was_made && !request->is_pause)
        error_unmodelled(error, "the program asks for input%s%s, and gets none; %s",
                         request->location ? " on " : "",
                         request->location ? location_text(request->location) : "", advice);
}

Findings *echoes_drop_unfed(const Run *run, GError **error) {
    Findings *kept = echoes_drop(run, NULL);
    const InputRequest *request = &run->input_request;
    g_autoptr(GError) missed = NULL;
    echoes_note_missed_input(run, "type it in, or end the command with `< FILE`", &missed);
    if (!missed || g_error_matches(*error, CUDAGRADE_ERROR, ERROR_MACHINE))
        return kept;
    g_autoptr(Findings) earlier = findings_new();
    for (guint i = 0; i < request->findings_before && i < findings_count(run->findings); i++)
        findings_copy(earlier, findings_at(run->findings, i));
    Findings *unrelated = echoes_first_causes(earlier);
    if (findings_count(unrelated) == findings_count(kept) && !*error) {
        findings_free(unrelated);
        return kept;
    }
    findings_free(kept);
    g_clear_error(error);
    *error = g_steal_pointer(&missed);
    return unrelated;
}

bool echoes_ended_as_planned(const Run *run, const Findings *kept) {
    return run->end == RUN_EXITED && !ending_echoes(run, kept);
}

#include "harness/checkers/race_check.h"

static void hint_at_race(Finding *finding, const Check *check, bool is_same_block, bool is_same_line) {
    if (is_same_line || !is_same_block)
        finding_hint(finding,
                     "check that the index gives each thread elements of its own%s; if threads must "
                     "update the same element, use an atomic function such as atomicAdd",
                     is_same_block ? "" : " across all blocks");
    else
        finding_hint(finding,
                     "put __syncthreads() between the two accesses, where every thread reaches it; in "
                     "a loop, one round's accesses must also be kept from the next round's");
    if (!is_same_block)
        finding_note(finding,
                     "blocks run in any order, and __syncthreads() only orders threads of one block");
    else if (check->is_shared || !is_same_line)
        finding_note(finding, "threads do not run in step, not even those of one warp");
}

/* A place gets one finding: its other races are most often the same one, seen from the other side. */
void race_report(Check *check, unsigned lane, Stamp other, const char *other_verb) {
    const Access *access = check->access;
    Report *report = check->checker->report;
    bool is_first = !check->racing;
    check->racing |= lane_bit(lane);
    if (!is_first || report_find_about(report, FINDING_RACE, &access->place) ||
        report_fold(report, FINDING_RACE, access->line, access->warp.first_thread, lane_bit(lane)))
        return;
    /* A read that came too early found nothing there. That was this race. */
    report_remove_about(report, FINDING_UNINITIALIZED_READ, &access->place);

    uint64_t other_thread = stamp_thread(check, other);
    g_autofree char *other_name = launch_describe_thread(report->launch, other_thread);
    g_autofree char *element = place_describe_element(
        &access->place, access->addresses[lane] - access->place.address, access->size_bytes);
    bool is_same_line = stamp_line(other) == access->line;
    g_autofree char *where =
        is_same_line || !stamp_line(other) ? g_strdup("") : g_strdup_printf(" on line %d", stamp_line(other));
    Finding *finding = report_add(report, FINDING_RACE, access->line, access->warp.first_thread,
                                  lane_bit(lane), &access->place, "%s %s while %s %s it%s",
                                  access_verb(access->kind), element, other_name, other_verb, where);
    finding_label(finding, "%s", is_same_line ? "both threads are here" : "one thread is here");
    if (!is_same_line)
        finding_relate(finding, stamp_line(other), "%s %s it here", other_name, other_verb);
    finding_note(finding, "nothing makes one wait for the other, so the result can change from run to run");
    hint_at_race(finding, check, other_thread - check->view.block_first_thread < check->view.block_threads,
                 is_same_line);
}

void race_report_rest(const Check *check) {
    Report *report = check->checker->report;
    const Access *access = check->access;
    if (check->racing)
        report_fold(report, FINDING_RACE, access->line, access->warp.first_thread, check->racing);
    if (access->is_in_header)
        return; /* the student could not follow the advice */
    if (check->is_redundant)
        findings_advise(
            report->findings, "redundant-write", access->line,
            "several threads write the same value to the same element; that does no harm, but one "
            "thread would be enough");
    if (check->relies_on_volatile && !check->checker->has_advised_on_volatile)
        findings_advise(report->findings, "unsynchronized-volatile", access->line,
                        "threads pass values through volatile shared memory without waiting for each other; "
                        "current GPUs need not run even one warp in step, so put __syncwarp() or "
                        "__syncthreads() between each write and another thread's read");
    check->checker->has_advised_on_volatile |= check->relies_on_volatile;
}

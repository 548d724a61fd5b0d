/* Results that are absent, wrong, or never fetched. */
#include "grader/judge/inferred/checks/complaints.h"
#include "grader/judge/library_rules.h"

static const char hint_for_twice[] =
    "launch once, or give every element its first value again between the launches";

/* "from a[3] = 1 and b[3] = 2, c[3] should become 3, but becomes 2" */
static char *describe_wrong_element(const Exercise *exercise, const Trial *trial) {
    const Arrays *arrays = &exercise->arrays;
    GString *text = g_string_new(NULL);
    bool shows_inputs = exercise->elementwise || (arrays->resizable && exercise->size == 1);
    for (unsigned i = 0; shows_inputs && i < arrays->input_count; i++) {
        g_autofree char *input = array_name_element(&arrays->inputs[i], trial->index),
                        *value = element_format(arrays->inputs[i].type, trial->inputs[i]);
        g_string_append_printf(text, "%s %s = %s%s",
                               i == 0                        ? "from"
                               : i + 1 < arrays->input_count ? ","
                                                             : " and",
                               input, value, i + 1 == arrays->input_count ? ", " : "");
    }
    g_autofree char *output = array_name_element(&arrays->output, trial->index),
                    *expected = element_format(arrays->output.type, trial->expected),
                    *actual = element_format(arrays->output.type, trial->actual);
    g_string_append_printf(text, "%s should become %s, but becomes %s", output, expected, actual);
    return g_string_free(text, FALSE);
}

static char *describe_unwritten(const Exercise *exercise, const Proposal *proposal, const Trial *trial) {
    g_autofree char *first = array_name_element(&exercise->arrays.output, trial->index);
    if (trial->unwritten == 1)
        return g_strdup_printf("%s is never written", first);
    return g_strdup_printf("%zu of the %zu results are never written, starting with %s", trial->unwritten,
                           proposal->size, first);
}

static char *describe_failure(const Exercise *exercise, const Proposal *proposal, const Trial *trial) {
    if (findings_count(trial->findings) > 0)
        return g_strdup(findings_at(trial->findings, 0)->message);
    if (!trial->finished)
        return g_strdup("the kernel fails");
    return trial->wrong ? describe_wrong_element(exercise, trial)
                        : describe_unwritten(exercise, proposal, trial);
}

static Location failure_location(const Proposal *proposal, const Trial *trial) {
    Location location =
        findings_count(trial->findings) > 0 ? findings_at(trial->findings, 0)->location : trial->location;
    return location ? location : proposal_last_launch(proposal)->location;
}

void complain_no_launch(Findings *findings, const Run *run) {
    Finding *finding = findings_add(findings, FINDING_NO_LAUNCH, 0, "the program never launches a kernel%s",
                                    library_rules_any_used(run) ? " of its own" : "");
    if (run->status != 0)
        finding_note(finding, "it stopped with status %d; it is run with no arguments and an empty input",
                     run->status);
    finding_hint(
        finding,
        run->status != 0
            ? "if there is a launch, the program stops before it; `cudagrade run` shows what it prints"
            : "the work has to be done on the GPU: call a `__global__` function as "
              "`kernel<<<blocks, threads>>>(...)`");
}

void complain_no_output(Findings *findings, const TraceStep *launch) {
    Finding *finding = findings_add(findings, FINDING_INCOMPLETE_RESULT, launch->location,
                                    "`%s` runs, but writes no result to GPU memory",
                                    ptx_kernel_info(launch->launch.kernel)->name);
    complaint_show_launch(finding, launch);
    finding_hint(finding,
                 "store the result through a pointer: assigning to a parameter changes only the thread's "
                 "copy. If there is an `if`, check that some thread passes it");
}

void complain_too_few_inputs(Findings *findings, const Exercise *exercise, const Episode *episode) {
    const TraceStep *launch = episode_last_launch(episode);
    Finding *finding = findings_add(findings, FINDING_WRONG_RESULT, launch->location,
                                    "`%s` is not given %u separate inputs to compute `%s` from",
                                    episode_kernel_name(episode), exercise->arrays.input_count,
                                    exercise->arrays.output.name);
    complaint_show_launch(finding, launch);
    const char *names[MAX_INPUTS + 1] = {NULL};
    for (unsigned i = 0; i < exercise->arrays.input_count; i++)
        names[i] = exercise->arrays.inputs[i].name;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    finding_note(finding, "the task's inputs are: %s", list);
    finding_hint(finding, "the kernel itself must compute the result from its inputs, whatever their values; "
                          "check that each one is passed, and none twice");
}

void complain_unset_inputs(Findings *findings, const Proposal *proposal) {
    Finding *finding = findings_add(findings, FINDING_WRONG_RESULT, proposal_last_launch(proposal)->location,
                                    "the inputs of `%s` have no values yet when it is launched",
                                    episode_kernel_name(proposal->binding.episode));
    complaint_show_launch(finding, proposal_last_launch(proposal));
    finding_hint(finding, "set the inputs before this launch, on the host or with another kernel; this "
                          "kernel must work on whatever values it is given");
}

void complain_applied_twice(Findings *findings, const Exercise *exercise, const Proposal *proposal,
                            const TraceStep *other) {
    Finding *finding = findings_add(
        findings, FINDING_WRONG_RESULT, MAX(proposal_last_launch(proposal)->location, other->location),
        "the change to `%s` is made twice, the second time on the result of the first",
        exercise->arrays.output.name);
    finding_label(finding, "made here");
    finding_relate(finding, MIN(proposal_last_launch(proposal)->location, other->location), "and here");
    finding_hint(finding, "%s", hint_for_twice);
}

void complain_too_little_read(Findings *findings, const Exercise *exercise, const Episode *episode,
                              uint64_t read_bytes) {
    const TraceStep *launch = episode_last_launch(episode);
    g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
    Finding *finding = findings_add(findings, FINDING_WRONG_RESULT, launch->location,
                                    "the kernels read %" G_GUINT64_FORMAT
                                    " bytes, but the task's inputs have %" G_GUINT64_FORMAT,
                                    read_bytes, arrays_input_bytes(&exercise->arrays));
    complaint_show_launch(finding, launch);
    finding_note(finding, "the task has %s", dimensions);
    finding_hint(finding, "a kernel must compute the result from the inputs themselves; check their sizes "
                          "and types, and that each one is passed");
}

static const char *hint_for_incomplete(const Exercise *exercise, const Proposal *proposal) {
    if (exercise->arrays.output.rank > 1)
        return "check that the grid covers every row and every column (round both up), which of x and y goes "
               "with which, and that a row's length is the stride";
    if (exercise->threads == THREADS_FEWER_THAN_ELEMENTS)
        return "each thread has to go on to further elements, in steps of the whole grid's size, until the "
               "end";
    return launch_thread_count(&proposal_last_launch(proposal)->launch) < proposal->size
               ? "there are fewer threads than elements; when you work out the number of blocks, round up"
               : "there are enough threads, so check the index that each computes (threadIdx counts within a "
                 "block, blockIdx counts blocks) and any `if` around the write";
}

static bool is_launched_twice(const Episode *episode) {
    return episode->launches->len > 1 &&
           trace_same_launch(&episode_launch(episode, 0)->launch, &episode_last_launch(episode)->launch);
}

static const char *hint_for_wrong(const Exercise *exercise, const Episode *episode, const Trial *trial) {
    const Finding *cause = findings_at(trial->findings, 0);
    if (cause && cause->hint)
        return cause->hint;
    if (is_launched_twice(episode) && (exercise->arrays.in_place_input >= 0 || exercise->arrays.accumulated))
        return hint_for_twice;
    return arrays_are_reduced(&exercise->arrays) ? "check that the result starts at zero, and that every "
                                                   "input is counted exactly once, the last few too"
                                                 : "work through this line by hand for that element; check "
                                                   "the operator, the indices and the types";
}

static void note_hidden(Finding *finding) {
    finding_note(finding, "your own inputs hide this; it shows when the kernel is run on other values");
}

static bool is_race(FindingId id) {
    return id == FINDING_RACE;
}

void complain_hidden_race(Findings *findings, Trial *trial) {
    findings_keep_only(trial->findings, is_race);
    note_hidden(findings_at(trial->findings, 0));
    findings_merge(findings, trial->findings);
}

void complain_wrong_values(Findings *findings, const Exercise *exercise, const Proposal *proposal) {
    const Trial *trial = proposal->own_trial ? proposal->own_trial : proposal->failed_trial;
    g_assert(trial);
    const Episode *episode = proposal->binding.episode;
    bool only_incomplete = (trial == proposal->own_trial || proposal->written < proposal->size) &&
                           trial->unwritten > 0 && trial->wrong == 0;
    g_autofree char *failure = describe_failure(exercise, proposal, trial);
    Finding *finding =
        findings_add(findings, only_incomplete ? FINDING_INCOMPLETE_RESULT : FINDING_WRONG_RESULT,
                     failure_location(proposal, trial), "%s", failure);
    if (trial->wrong)
        finding_label(finding, "written here by %s", trial->writer);
    complaint_show_launch(finding, episode_last_launch(episode));
    g_autofree char *name = allocation_describe(proposal->binding.output.allocation);
    if (g_strcmp0(proposal->binding.output.allocation->name, exercise->arrays.output.name) != 0)
        finding_note(finding, "the task's %s is %s in your program", exercise->arrays.output.name, name);
    if (trial->wrong && trial->tolerance > 0)
        finding_note(finding, "rounding could explain a difference of %.2g at most", trial->tolerance);
    if (trial->wrong > 1)
        finding_note(finding, "%zu other result%s wrong too", trial->wrong - 1,
                     trial->wrong == 2 ? " is" : "s are");
    if (trial->wrong && trial->unwritten) {
        finding_note(finding, "%zu result%s never written", trial->unwritten,
                     trial->unwritten == 1 ? " is" : "s are");
    }
    if (trial != proposal->own_trial)
        note_hidden(finding);
    if (episode->launches->len > 1)
        finding_note(finding, "this is the outcome of %u launches together", episode->launches->len);
    finding_hint(finding, "%s",
                 only_incomplete ? hint_for_incomplete(exercise, proposal)
                                 : hint_for_wrong(exercise, episode, trial));
}

void complain_launch_dependent(Findings *findings, const Exercise *exercise, const Proposal *proposal,
                               const Trial *trial) {
    const TraceStep *launch = proposal_last_launch(proposal);
    g_autofree char *failure = describe_failure(exercise, proposal, trial);
    Location location = trial->wrong || !trial->finished || findings_count(trial->findings) > 0
                            ? failure_location(proposal, trial)
                            : proposal->first_trial->location;
    Finding *finding = findings_add(
        findings, FINDING_LAUNCH_DEPENDENT, location ? location : launch->location,
        "`%s` is right for your launch, but not for <<<%u, %u>>>: %s",
        episode_kernel_name(proposal->binding.episode), trial->shape.blocks, trial->shape.threads, failure);
    finding_label(finding, "depends on the shape of the launch");
    complaint_show_launch(finding, launch);
    finding_hint(finding,
                 "the kernel must not assume how many threads there are; it can ask, with gridDim and "
                 "blockDim, and loop until the array ends");
}

void complain_not_copied_back(Findings *findings, const Proposal *proposal) {
    const Delivery *delivery = &proposal->delivery;
    g_autofree char *name = allocation_describe(proposal->binding.output.allocation);
    Location location = delivery->location         ? delivery->location
                        : delivery->early_location ? delivery->early_location
                                                   : delivery->other_location;
    bool in_part = delivery->arrived->len > 0;
    Finding *finding = in_part ? findings_add(findings, FINDING_NOT_COPIED_BACK, location,
                                              "only %zu of the %zu results in %s reach the host",
                                              proposal->arrived, proposal->written, name)
                               : findings_add(findings, FINDING_NOT_COPIED_BACK,
                                              location ? location : proposal_last_launch(proposal)->location,
                                              "the result in %s never reaches the host", name);
    complaint_show_launch(finding, proposal_last_launch(proposal));
    if (delivery->unawaited) {
        finding_hint(finding,
                     "the program ends without waiting for the GPU; call cudaDeviceSynchronize(), and "
                     "then use the result");
    } else if (delivery->overwritten_location) {
        finding_relate(finding, delivery->overwritten_location, "overwritten here");
        finding_hint(finding,
                     "copy the result to the host before anything else writes over it; in cudaMemcpy the "
                     "destination comes first");
    } else if (in_part) {
        finding_label(finding, "copies too little");
        finding_hint(finding,
                     "the size of a copy is in bytes: the number of elements times sizeof(%s). sizeof a "
                     "pointer is only 8",
                     proposal->binding.output.array->type->name);
    } else {
        if (location)
            finding_label(finding, delivery->location         ? "this copy stays on the GPU"
                                   : delivery->early_location ? "copied before it is computed"
                                                              : "this copy fetches other memory");
        finding_hint(
            finding,
            "after the launch, copy from the memory that the kernel writes, with cudaMemcpyDeviceToHost");
    }
}

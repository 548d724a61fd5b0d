#include "grader/correctness/result_wording.h"

#include <string.h>

static const Episode *episode_of(const Attempt *attempt) {
    return attempt->binding.episode;
}

static int launch_line(const Attempt *attempt) {
    return episode_last_launch(episode_of(attempt))->line;
}

static void relate_launch(Finding *finding, const Step *launch) {
    uint64_t blocks = dim3_volume(launch->launch.grid), threads = dim3_volume(launch->launch.block);
    g_autofree char *text =
        g_strdup_printf("launched here with %" G_GUINT64_FORMAT " block%s of %" G_GUINT64_FORMAT " thread%s",
                        blocks, plural(blocks), threads, plural(threads));
    if (finding->line == launch->line)
        finding_label(finding, "%s", text);
    else
        finding_relate(finding, launch->line, "%s", text);
}

static const char *output_name(const Exercise *exercise) {
    return exercise->arrays.output.name;
}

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

static char *describe_unwritten(const Exercise *exercise, const Attempt *attempt, const Trial *trial) {
    g_autofree char *first = array_name_element(&exercise->arrays.output, trial->index);
    if (trial->unwritten == 1)
        return g_strdup_printf("%s is never written", first);
    return g_strdup_printf("%zu of the %zu results are never written, starting with %s", trial->unwritten,
                           attempt->size, first);
}

static char *describe_failure(const Exercise *exercise, const Attempt *attempt, const Trial *trial) {
    if (findings_count(trial->findings) > 0)
        return g_strdup(findings_at(trial->findings, 0)->message);
    if (!trial->finished)
        return g_strdup("the kernel fails");
    return trial->wrong ? describe_wrong_element(exercise, trial)
                        : describe_unwritten(exercise, attempt, trial);
}

static int failure_line(const Attempt *attempt, const Trial *trial) {
    int line = findings_count(trial->findings) > 0 ? findings_at(trial->findings, 0)->line : trial->line;
    return line ? line : launch_line(attempt);
}

void report_no_launch(Findings *findings, const Run *run) {
    Finding *finding = findings_add(findings, FINDING_NO_LAUNCH, 0, "the program never launches a kernel");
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

void report_no_output(Findings *findings, const Step *launch) {
    Finding *finding = findings_add(findings, FINDING_INCOMPLETE_RESULT, launch->line,
                                    "`%s` runs, but writes no result to GPU memory",
                                    ptx_kernel_info(launch->launch.kernel)->name);
    relate_launch(finding, launch);
    finding_hint(finding,
                 "store the result through a pointer: assigning to a parameter changes only the thread's "
                 "copy. If there is an `if`, check that some thread passes it");
}

void report_too_few_inputs(Findings *findings, const Exercise *exercise, const Episode *episode) {
    const Step *launch = episode_last_launch(episode);
    Finding *finding =
        findings_add(findings, FINDING_WRONG_RESULT, launch->line,
                     "`%s` is not given %u separate inputs to compute `%s` from",
                     episode_kernel_name(episode), exercise->arrays.input_count, output_name(exercise));
    relate_launch(finding, launch);
    const char *names[MAX_INPUTS + 1] = {NULL};
    for (unsigned i = 0; i < exercise->arrays.input_count; i++)
        names[i] = exercise->arrays.inputs[i].name;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    finding_note(finding, "the task's inputs are: %s", list);
    finding_hint(finding, "the kernel itself must compute the result from its inputs, whatever their values; "
                          "check that each one is passed, and none twice");
}

void report_unset_inputs(Findings *findings, const Attempt *attempt) {
    Finding *finding = findings_add(findings, FINDING_WRONG_RESULT, launch_line(attempt),
                                    "the inputs of `%s` have no values yet when it is launched",
                                    episode_kernel_name(episode_of(attempt)));
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(finding, "set the inputs before this launch, on the host or with another kernel; this "
                          "kernel must work on whatever values it is given");
}

void report_applied_twice(Findings *findings, const Exercise *exercise, const Attempt *attempt,
                          const Step *other) {
    Finding *finding =
        findings_add(findings, FINDING_WRONG_RESULT, MAX(launch_line(attempt), other->line),
                     "the change to `%s` is made twice, the second time on the result of the first",
                     output_name(exercise));
    finding_label(finding, "made here");
    finding_relate(finding, MIN(launch_line(attempt), other->line), "and here");
    finding_hint(finding, "launch once, or give every element its first value again between the launches");
}

void report_not_in_place(Findings *findings, const Exercise *exercise, const Attempt *attempt) {
    g_autofree char *name = allocation_describe(attempt->binding.output.allocation);
    Finding *finding =
        findings_add(findings, FINDING_MISSING_REQUIREMENT, launch_line(attempt),
                     "the result goes into a second array, %s, but the task asks to change `%s` in place",
                     name, output_name(exercise));
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(finding, "use one array, and store each result where its input was");
}

void report_repeated_work(Findings *findings, const Attempt *attempt) {
    findings_advise(findings, "repeated-work", attempt->first_trial->sharing.writer.line,
                    "each result is computed by about %" G_GUINT64_FORMAT
                    " threads, where one is enough; check that the index, and a loop's step, take the blocks "
                    "into account",
                    attempt->first_trial->sharing.times_computed);
}

void report_wrong_type(Findings *findings, const Attempt *attempt, const ElementType *used,
                       const Array *wanted, bool is_throughout) {
    const char *kernel = episode_kernel_name(episode_of(attempt));
    int line = ptx_kernel_info(episode_last_launch(episode_of(attempt))->launch.kernel)->line;
    Finding *finding = is_throughout
                           ? findings_add(findings, FINDING_MISSING_REQUIREMENT, line,
                                          "`%s` works on `%s` values, but the task asks for `%s`", kernel,
                                          used->name, wanted->type->name)
                           : findings_add(findings, FINDING_MISSING_REQUIREMENT, line,
                                          "`%s` has the task's %s as `%s`, but the task asks for `%s`",
                                          kernel, wanted->name, used->name, wanted->type->name);
    finding_label(finding, "the arithmetic is right");
    finding_hint(finding, "change the type of the data to `%s`, in the kernel and on the host",
                 wanted->type->name);
}

/* Takes the message. */
static Finding *add_wrong_size(Findings *findings, const Attempt *attempt, char *message) {
    const Allocation *output = attempt->binding.output.allocation;
    Finding *finding = findings_add(findings, FINDING_WRONG_SIZE,
                                    output->line ? output->line : launch_line(attempt), "%s", message);
    g_free(message);
    finding_label(finding, "the result's memory is allocated here (%" G_GUINT64_FORMAT " bytes)",
                  output->size_bytes);
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(finding, "use exactly the task's sizes; the grader's own inputs have them too");
    return finding;
}

void report_wrong_size(Findings *findings, const Exercise *exercise, const Attempt *attempt, size_t size) {
    Finding *finding =
        add_wrong_size(findings, attempt,
                       g_strdup_printf("the program works on %zu element%s, but the task asks for %zu", size,
                                       plural(size), exercise->size));
    finding_hint(finding, "use exactly %zu element%s; a size in bytes is that times sizeof(%s)",
                 exercise->size, plural(exercise->size), exercise->arrays.output.type->name);
}

void report_wrong_dimensions(Findings *findings, const Exercise *exercise, const Attempt *attempt) {
    g_autofree char *used = arrays_describe_dimensions(attempt->binding.arrays),
                    *wanted = arrays_describe_dimensions(&exercise->arrays);
    add_wrong_size(findings, attempt,
                   g_strdup_printf("the program works with %s, but the task asks for %s", used, wanted));
}

void report_larger_arrays(Findings *findings, const Exercise *exercise, const Attempt *attempt) {
    g_autofree char *wanted = arrays_describe_dimensions(&exercise->arrays);
    add_wrong_size(
        findings, attempt,
        g_strdup_printf("the program works on larger arrays than the task's, which has %s", wanted));
}

void report_cramped_output(Findings *findings, const Exercise *exercise, const Allocation *written) {
    const Array *output = &exercise->arrays.output;
    g_autofree char *name = allocation_describe(written),
                    *dimensions = arrays_describe_dimensions(&exercise->arrays);
    Finding *finding =
        findings_add(findings, FINDING_WRONG_SIZE, written->line,
                     "%s has %" G_GUINT64_FORMAT
                     " bytes, but the task's result is %zu `%s` value%s, or %" G_GUINT64_FORMAT " bytes",
                     name, written->size_bytes, output->count, output->type->name, plural(output->count),
                     array_bytes(output));
    finding_label(finding, "allocated here");
    finding_note(finding, "the task has %s", dimensions);
    finding_hint(finding, "a size in bytes is the number of elements times sizeof(%s)", output->type->name);
}

void report_too_little_read(Findings *findings, const Exercise *exercise, const Episode *episode,
                            uint64_t read_bytes) {
    const Step *launch = episode_last_launch(episode);
    g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
    Finding *finding = findings_add(findings, FINDING_WRONG_RESULT, launch->line,
                                    "the kernels read %" G_GUINT64_FORMAT
                                    " bytes, but the task's inputs have %" G_GUINT64_FORMAT,
                                    read_bytes, arrays_input_bytes(&exercise->arrays));
    relate_launch(finding, launch);
    finding_note(finding, "the task has %s", dimensions);
    finding_hint(finding, "a kernel must compute the result from the inputs themselves; check their sizes "
                          "and types, and that each one is passed");
}

void report_partial_results(Findings *findings, const Attempt *attempt, size_t parts) {
    g_autofree char *name = allocation_describe(attempt->binding.output.allocation);
    Finding *finding = findings_add(
        findings, FINDING_MISSING_REQUIREMENT,
        attempt->own_trial->line ? attempt->own_trial->line : launch_line(attempt),
        "the kernels leave %zu partial results in %s, but the task asks for their total on the GPU", parts,
        name);
    finding_label(finding, "the parts are right");
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(
        finding,
        "add the parts up on the GPU: with atomicAdd into memory that starts at zero, or in a second launch");
}

static const char *hint_for_incomplete(const Exercise *exercise, const Attempt *attempt) {
    if (exercise->arrays.output.rank > 1)
        return "check that the grid covers every row and every column (round both up), which of x and y goes "
               "with which, and that a row's length is the stride";
    if (exercise->threads == THREADS_FEWER_THAN_ELEMENTS)
        return "each thread has to go on to further elements, in steps of the whole grid's size, until the "
               "end";
    return launch_thread_count(&episode_last_launch(episode_of(attempt))->launch) < attempt->size
               ? "there are fewer threads than elements; when you work out the number of blocks, round up"
               : "there are enough threads, so check the index that each computes (threadIdx counts within a "
                 "block, blockIdx counts blocks) and any `if` around the write";
}

static const char *hint_for_wrong(const Exercise *exercise, const Trial *trial) {
    const Finding *cause = findings_count(trial->findings) > 0 ? findings_at(trial->findings, 0) : NULL;
    if (cause && cause->hint)
        return cause->hint;
    return arrays_are_reduced(&exercise->arrays) ? "check that the result starts at zero, and that every "
                                                   "input is counted exactly once, the last few too"
                                                 : "work through this line by hand for that element; check "
                                                   "the operator, the indices and the types";
}

void report_wrong_values(Findings *findings, const Exercise *exercise, const Attempt *attempt) {
    const Trial *trial = attempt->own_trial ? attempt->own_trial : attempt->failed_trial;
    g_assert(trial);
    const Episode *episode = episode_of(attempt);
    bool only_incomplete = (trial == attempt->own_trial || attempt->written < attempt->size) &&
                           trial->unwritten > 0 && trial->wrong == 0;
    g_autofree char *failure = describe_failure(exercise, attempt, trial);
    Finding *finding =
        findings_add(findings, only_incomplete ? FINDING_INCOMPLETE_RESULT : FINDING_WRONG_RESULT,
                     failure_line(attempt, trial), "%s", failure);
    if (trial->wrong)
        finding_label(finding, "written here by %s", trial->writer);
    relate_launch(finding, episode_last_launch(episode));
    g_autofree char *name = allocation_describe(attempt->binding.output.allocation);
    if (g_strcmp0(attempt->binding.output.allocation->name, output_name(exercise)) != 0)
        finding_note(finding, "the task's %s is %s in your program", output_name(exercise), name);
    if (trial->wrong && trial->tolerance > 0)
        finding_note(finding, "rounding could explain a difference of %.2g at most", trial->tolerance);
    if (trial->wrong > 1)
        finding_note(finding, "%zu other result%s wrong too", trial->wrong - 1,
                     trial->wrong == 2 ? " is" : "s are");
    if (trial->wrong && trial->unwritten) {
        finding_note(finding, "%zu result%s never written", trial->unwritten,
                     trial->unwritten == 1 ? " is" : "s are");
    }
    if (trial != attempt->own_trial)
        finding_note(finding, "your own inputs hide this; it shows when the kernel is run on other values");
    if (episode->launches->len > 1)
        finding_note(finding, "this is the outcome of %u launches together", episode->launches->len);
    finding_hint(finding, "%s",
                 only_incomplete ? hint_for_incomplete(exercise, attempt) : hint_for_wrong(exercise, trial));
}

void report_launch_dependent(Findings *findings, const Exercise *exercise, const Attempt *attempt,
                             const Trial *trial) {
    const Step *launch = episode_last_launch(episode_of(attempt));
    g_autofree char *failure = describe_failure(exercise, attempt, trial);
    int line = trial->wrong || !trial->finished || findings_count(trial->findings) > 0
                   ? failure_line(attempt, trial)
                   : attempt->first_trial->line;
    Finding *finding = findings_add(findings, FINDING_LAUNCH_DEPENDENT, line ? line : launch->line,
                                    "`%s` is right for your launch, but not for <<<%u, %u>>>: %s",
                                    episode_kernel_name(episode_of(attempt)), trial->shape.blocks,
                                    trial->shape.threads, failure);
    finding_label(finding, "depends on the shape of the launch");
    relate_launch(finding, launch);
    finding_hint(finding,
                 "the kernel must not assume how many threads there are; it can ask, with gridDim and "
                 "blockDim, and loop until the array ends");
}

void report_not_copied_back(Findings *findings, const Attempt *attempt) {
    const Delivery *delivery = &attempt->delivery;
    g_autofree char *name = allocation_describe(attempt->binding.output.allocation);
    int line = delivery->line         ? delivery->line
               : delivery->early_line ? delivery->early_line
                                      : delivery->other_line;
    bool in_part = delivery->arrived->len > 0;
    Finding *finding =
        in_part ? findings_add(findings, FINDING_NOT_COPIED_BACK, line,
                               "only %zu of the %zu results in %s reach the host", attempt->arrived,
                               attempt->written, name)
                : findings_add(findings, FINDING_NOT_COPIED_BACK, line ? line : launch_line(attempt),
                               "the result in %s never reaches the host", name);
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    if (delivery->unawaited) {
        finding_hint(finding,
                     "the program ends without waiting for the GPU; call cudaDeviceSynchronize(), and "
                     "then use the result");
    } else if (delivery->overwritten_line) {
        finding_relate(finding, delivery->overwritten_line, "overwritten here");
        finding_hint(finding,
                     "copy the result to the host before anything else writes over it; in cudaMemcpy the "
                     "destination comes first");
    } else if (in_part) {
        finding_label(finding, "copies too little");
        finding_hint(finding,
                     "the size of a copy is in bytes: the number of elements times sizeof(%s). sizeof a "
                     "pointer is only 8",
                     attempt->binding.output.array->type->name);
    } else {
        if (line)
            finding_label(finding, delivery->line         ? "this copy stays on the GPU"
                                   : delivery->early_line ? "copied before it is computed"
                                                          : "this copy fetches other memory");
        finding_hint(
            finding,
            "after the launch, copy from the memory that the kernel writes, with cudaMemcpyDeviceToHost");
    }
}

static void report_lone_reader(Findings *findings, const Attempt *attempt) {
    const Busiest *reader = &attempt->first_trial->sharing.reader;
    Finding *finding = findings_add(findings, FINDING_NOT_PARALLEL, reader->line,
                                    "%s reads %zu values by itself, where the input has %zu", reader->thread,
                                    reader->elements, arrays_largest_input(attempt->binding.arrays));
    finding_label(finding, "one thread goes through them all here");
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(finding,
                 "let each thread take its own share of the input, and then combine what the threads found");
}

void report_not_parallel(Findings *findings, const Exercise *exercise, const Attempt *attempt) {
    const Sharing *sharing = &attempt->first_trial->sharing;
    if (arrays_are_reduced(&exercise->arrays) && attempt_is_one_threads_work(attempt)) {
        report_lone_reader(findings, attempt);
        return;
    }
    Finding *finding =
        sharing->writer.elements > 1
            ? findings_add(findings, FINDING_NOT_PARALLEL, sharing->writer.line,
                           "%s computes %zu of the %zu results", sharing->writer.thread,
                           sharing->writer.elements, attempt->size)
            : findings_add(findings, FINDING_NOT_PARALLEL, launch_line(attempt),
                           "each launch computes a single result, so nothing runs in parallel");
    finding_label(finding, "one thread writes them all here");
    if (sharing->writer.elements < attempt->size)
        finding_label(finding, "one thread writes several here");
    relate_launch(finding, episode_last_launch(episode_of(attempt)));
    finding_hint(
        finding,
        exercise->threads == THREADS_ONE_PER_ELEMENT
            ? "launch a thread for each element, and let each find its own from its index"
        : sharing->most_writers > 1
            ? "each thread should start at its own index, and step by the number of threads in the whole grid"
            : "launch many threads, and let each find its share of the elements from its index");
}

void report_too_many_threads(Findings *findings, const Exercise *exercise, const Step *launch) {
    Finding *finding =
        findings_add(findings, FINDING_MISSING_REQUIREMENT, launch->line,
                     "the launch has %" G_GUINT64_FORMAT
                     " threads, but the task asks for fewer threads than its %zu elements",
                     launch_thread_count(&launch->launch), arrays_largest_input(&exercise->arrays));
    relate_launch(finding, launch);
    finding_hint(finding, "your kernel is right; launch fewer blocks, so that its loop has work to do");
}

void report_not_managed(Findings *findings, const Attempt *attempt) {
    const Allocation *output = attempt->binding.output.allocation;
    g_autofree char *name = allocation_describe(output);
    Finding *finding = findings_add(findings, FINDING_MISSING_REQUIREMENT, output->line,
                                    "%s does not come from cudaMallocManaged, as the task asks", name);
    finding_label(finding, "allocated here");
    finding_hint(finding,
                 "allocate it with cudaMallocManaged; the host and the GPU then share one pointer, and "
                 "need no copies");
}

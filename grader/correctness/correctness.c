#include "grader/correctness/correctness.h"

#include "grader/binding/grouping.h"
#include "grader/correctness/complaints.h"
#include "grader/correctness/misfits.h"
#include "grader/correctness/pieces.h"
#include "grader/correctness/requirements.h"
#include "harness/findings/error.h"

/* A kernel may also read a length or a few pointers from memory. */
#define INCIDENTAL_BYTES 64

typedef struct {
    Judging judging;
    const Trace *trace;
    Findings *findings;
    Answer *answer;
    GError **error;
} Verdict;

static void note_plain_answer(PlainAnswer *answer, const Binding *binding) {
    *answer = (PlainAnswer){0};
    if (binding->episode->launches->len > 1)
        return;
    answer->launch = episode_launch(binding->episode, 0);
    answer->output = binding->output.address;
    for (unsigned i = 0; i < binding->input_count; i++)
        (binding->inputs[i].allocation ? answer->inputs : answer->value_offsets)[i] =
            binding->inputs[i].address;
}

static void explain(const Verdict *verdict, Attempt *attempt) {
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    g_ptr_array_add(whole, attempt);
    requirements_check(&verdict->judging, whole, verdict->findings, verdict->error);
    note_plain_answer(&verdict->answer->plain, &attempt->binding);
    const Trial *shown = attempt->own_trial      ? attempt->own_trial
                         : attempt->failed_trial ? attempt->failed_trial
                                                 : attempt->first_trial;
    if (shown)
        verdict->answer->map = shown->map;
}

static bool explain_as_pieces(const Verdict *verdict, const Episode *episode) {
    g_autoptr(GPtrArray) launches =
        grouping_by_launch(verdict->trace, episode_last_launch(episode)->launch.kernel);
    g_autoptr(GPtrArray) pieces = launches->len > 1 ? pieces_find(&verdict->judging, launches) : NULL;
    if (pieces)
        requirements_check(&verdict->judging, pieces, verdict->findings, verdict->error);
    return pieces != NULL;
}

typedef enum { BLAMELESS, ONLY_INEFFICIENT, WRONG } Blame;

static Blame blame_of(const Findings *findings) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (findings_at(findings, i)->id != FINDING_INEFFICIENT)
            return WRONG;
    return findings_count(findings) > 0 ? ONLY_INEFFICIENT : BLAMELESS;
}

/* Puts a right attempt in the place of the verdict so far, if there is less to be said against it. */
static void prefer_if_better(const Verdict *verdict, Attempt *attempt) {
    g_autoptr(GError) undecided = NULL;
    g_autoptr(Findings) findings = findings_new();
    Answer answer = {0};
    explain(&(Verdict){verdict->judging, verdict->trace, findings, &answer, &undecided}, attempt);
    if (undecided || blame_of(findings) >= (*verdict->error ? WRONG : blame_of(verdict->findings)))
        return;
    g_clear_error(verdict->error);
    findings_remove_all(verdict->findings);
    findings_merge(verdict->findings, findings);
    *verdict->answer = answer;
}

/* A program may compute the result several times, say to compare launch shapes or a plain kernel with a tiled
 * one. The best time counts. */
static void prefer_better_episode(const Verdict *verdict, const GPtrArray *episodes, const Episode *blamed) {
    const Exercise *exercise = verdict->judging.exercise;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_extend(others, (GPtrArray *)episodes, NULL, NULL);
    while (blame_of(verdict->findings) != BLAMELESS && g_ptr_array_remove(others, (void *)blamed)) {
        g_autoptr(Attempt) attempt =
            attempt_find_best(&verdict->judging, others, &exercise->arrays, exercise->size);
        if (!attempt_succeeds(attempt, exercise->size))
            break;
        prefer_if_better(verdict, attempt);
        blamed = attempt->binding.episode;
    }
}

static bool is_settled(const Verdict *verdict) {
    return !*verdict->error && blame_of(verdict->findings) == BLAMELESS;
}

static void prefer_further_episode(const Verdict *verdict) {
    const Exercise *exercise = verdict->judging.exercise;
    g_autoptr(GPtrArray) further = grouping_further(verdict->trace);
    for (guint i = 0; i < further->len && !is_settled(verdict); i++) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, further->pdata[i]);
        g_autoptr(Attempt) attempt =
            attempt_find_best(&verdict->judging, alone, &exercise->arrays, exercise->size);
        if (attempt_succeeds(attempt, exercise->size))
            prefer_if_better(verdict, attempt);
    }
}

/* How much the episode touches outside the arrays as the attempt understands them. */
static uint64_t unexplained_bytes(const Attempt *attempt) {
    const Binding *binding = &attempt->binding;
    g_autoptr(GArray) arrays = binding_spans(binding, binding->capacity);
    g_autoptr(GArray) reads = spans_without(binding->episode->reads, arrays);
    g_autoptr(GArray) writes = spans_without(binding->episode->writes, arrays);
    const Allocation *output = binding->output.allocation;
    /* A stray write beside the output is never incidental, so each byte of one weighs the whole allowance. */
    return spans_total(reads) +
           spans_cover(writes, span_at(output->address, output->size_bytes)) * INCIDENTAL_BYTES;
}

/* The bytes that every launch of the episode's kernel writes, each counted once for each launch. */
static uint64_t all_written_by_kernel(const Episode *episode) {
    uint64_t total = 0;
    for (guint i = 0; i < episode->trace->steps->len; i++) {
        const Step *step = trace_step(episode->trace, i);
        if (step->kind == STEP_LAUNCH && step->launch.kernel == episode_last_launch(episode)->launch.kernel)
            total += spans_total(step->writes);
    }
    return total;
}

/* A failure is the student's only if the binding accounts for what the program did. Otherwise the program
 * may be right, in a layout that we did not think of. */
static bool is_understood(const Exercise *exercise, const Attempt *attempt) {
    const Binding *binding = &attempt->binding;
    uint64_t whole_bytes = array_bytes(&exercise->arrays.output);
    if (!attempt_is_conclusive(attempt))
        return false;
    if (attempt->computes_right && attempt->size >= exercise->size)
        return true;
    /* Enough is written, but not where we looked: rows with gaps, or pieces in several buffers. */
    bool may_be_scattered =
        attempt->written < exercise->size &&
        (binding->capacity < exercise->size ? all_written_by_kernel(binding->episode)
                                            : spans_total(binding->episode->writes)) >= whole_bytes;
    return !may_be_scattered && unexplained_bytes(attempt) <= INCIDENTAL_BYTES;
}

static const Step *last_launch(const Trace *trace) {
    for (guint i = trace->steps->len; i-- > 0;)
        if (trace_step(trace, i)->kind == STEP_LAUNCH)
            return trace_step(trace, i);
    return NULL;
}

static uint64_t all_read_by_kernels(const Trace *trace) {
    uint64_t total = 0;
    for (guint i = 0; i < trace->steps->len; i++)
        if (trace_step(trace, i)->kind == STEP_LAUNCH)
            total += spans_total(trace_step(trace, i)->reads);
    return total;
}

/* The largest allocation that the episodes write, if all of those together cannot hold the output. */
static const Allocation *find_cramped_output(const Exercise *exercise, const GPtrArray *episodes) {
    const Allocation *largest = NULL;
    g_autoptr(GArray) room = spans_new();
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = episodes->pdata[i];
        if (!exercise->arrays.accumulated &&
            all_written_by_kernel(episode) >= array_bytes(&exercise->arrays.output))
            return NULL;
        for (guint j = 0; j < episode->writes->len; j++) {
            const Allocation *written =
                snapshot_find(episode->after, spans_at(episode->writes, j).start)->allocation;
            spans_add(room, span_at(written->address, written->size_bytes));
            largest = largest && largest->size_bytes >= written->size_bytes ? largest : written;
        }
    }
    return spans_total(room) < array_bytes(&exercise->arrays.output) ? largest : NULL;
}

/* No binding can be proposed. That is a mistake if no kernel reads enough to have had all the inputs. */
static bool explain_as_unfed(const Verdict *verdict, const GPtrArray *episodes) {
    const Exercise *exercise = verdict->judging.exercise;
    const Arrays *arrays = &exercise->arrays;
    if (!arrays->resizable) {
        uint64_t read_bytes = all_read_by_kernels(verdict->trace), wanted_bytes = 0;
        for (unsigned i = 0; i < arrays->input_count; i++)
            wanted_bytes += arrays->inputs[i].by_value ? 0 : array_bytes(&arrays->inputs[i]);
        const Allocation *cramped = find_cramped_output(exercise, episodes);
        if (cramped)
            complain_cramped_output(verdict->findings, exercise, cramped);
        else if (read_bytes < wanted_bytes)
            complain_too_little_read(verdict->findings, exercise, episodes->pdata[0], read_bytes);
        return cramped || read_bytes < wanted_bytes;
    }
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = episodes->pdata[i];
        if (spans_total(episode->reads) * array_bytes(&arrays->output) >=
            arrays_input_bytes(arrays) * spans_total(episode->writes))
            return false;
    }
    complain_too_few_inputs(verdict->findings, exercise, episodes->pdata[0]);
    return true;
}

/* `best` may be NULL. */
static bool explain_as_misfit(const Verdict *verdict, const GPtrArray *episodes, const Attempt *best) {
    const Judging *judging = &verdict->judging;
    bool is_right = best && best->computes_right;
    if (best && best->inputs_unset && judging->exercise->arrays.resizable)
        return false;
    if (best && best->own_trial && misfit_in_partial_results(judging, best, verdict->findings))
        return true;
    if (!judging->exercise->arrays.resizable && (!is_right || best->is_corner) &&
        misfit_in_dimensions(judging, episodes, verdict->findings))
        return true;
    /* Passing the first trial settles the types, but for rows of small ints, which add up in pairs too. */
    bool has_types = is_right || (best && best->first_trial && !judging->exercise->arrays.resizable);
    return !has_types && misfit_in_type(judging, episodes, verdict->findings);
}

static void judge_episodes(const Verdict *verdict, const GPtrArray *episodes) {
    const Exercise *exercise = verdict->judging.exercise;
    g_autoptr(Attempt) best =
        attempt_find_best(&verdict->judging, episodes, &exercise->arrays, exercise->size);
    bool is_whole = best && best->computes_right && best->size >= exercise->size;
    if (!is_whole && best && exercise->elementwise && explain_as_pieces(verdict, best->binding.episode))
        return;
    if (explain_as_misfit(verdict, episodes, best))
        return;
    if (best && is_understood(exercise, best)) {
        explain(verdict, best);
        if (is_whole)
            prefer_better_episode(verdict, episodes, best->binding.episode);
    } else if (best || !explain_as_unfed(verdict, episodes)) {
        g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
        error_unmodelled(
            verdict->error,
            "cudagrade cannot tell where the kernels keep the task's inputs and result; they may "
            "be laid out in an unusual way, or not have the task's types and %s",
            dimensions);
    }
}

bool correctness_judge(const Judging *judging, const Run *run, Findings *findings, Answer *answer,
                       GError **error) {
    const Exercise *exercise = judging->exercise;
    const Trace *trace = run->trace;
    if (trace->overflowed) {
        g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
        return error_unmodelled(
            error,
            "the program's work is too large to examine: the limits are %d MiB of data and %d launches and "
            "copies, and the task needs only %s",
            TRACE_MAX_MB, TRACE_MAX_STEPS, dimensions);
    }
    g_autoptr(GPtrArray) episodes = grouping_likely(trace);
    GError *undecided = NULL;
    Verdict verdict = {*judging, trace, findings, answer, &undecided};
    if (episodes->len > 0)
        judge_episodes(&verdict, episodes);
    else if (last_launch(trace))
        complain_no_output(findings, last_launch(trace));
    else
        complain_no_launch(findings, run);
    if (!is_settled(&verdict))
        prefer_further_episode(&verdict);
    if (undecided)
        g_propagate_error(error, undecided);
    return !undecided && blame_of(findings) != WRONG;
}

#include "grader/judge/inferred/checks/correctness.h"

#include "grader/judge/inferred/binding/grouping.h"
#include "grader/judge/inferred/checks/complaints.h"
#include "grader/judge/inferred/checks/in_place.h"
#include "grader/judge/inferred/checks/misfits.h"
#include "grader/judge/inferred/checks/pieces.h"
#include "grader/judge/inferred/checks/requirements.h"
#include "harness/findings/error.h"

/* A kernel may also read a length or a few pointers from memory. */
#define INCIDENTAL_BYTES 64

typedef struct {
    TrialSetup setup;
    const Trace *trace;
    Findings *findings;
    Answer *answer;
    GError **error;
} ResultCheck;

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

/* The program's own inputs may flatter it, so a trial on random ones counts too. */
static double share_of_right(const TrialSetup *setup, const Proposal *proposal, const Trial *shown) {
    g_autoptr(Trial) random = proposal_try(setup, proposal, 0, (Variation){0});
    if (!random->finished || !shown->finished)
        return 0;
    size_t missed = MAX(random->unwritten + random->wrong, shown->unwritten + shown->wrong);
    return (double)MIN(proposal->size - MIN(missed, proposal->size), proposal->arrived) /
           (double)MAX(proposal->size, setup->exercise->size);
}

static void explain(const ResultCheck *check, Proposal *proposal) {
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    g_ptr_array_add(whole, proposal);
    requirements_check(&check->setup, whole, check->findings, check->error);
    note_plain_answer(&check->answer->plain, &proposal->binding);
    const Trial *shown = proposal->own_trial      ? proposal->own_trial
                         : proposal->failed_trial ? proposal->failed_trial
                                                  : proposal->first_trial;
    if (shown)
        check->answer->map = shown->map;
    if (shown && check->setup.exercise->rubric.partial_result)
        check->answer->right_share = share_of_right(&check->setup, proposal, shown);
}

static bool explain_as_pieces(const ResultCheck *check, const Episode *episode) {
    g_autoptr(GPtrArray) launches =
        grouping_by_launch(check->trace, episode_last_launch(episode)->launch.kernel);
    g_autoptr(GPtrArray) pieces = launches->len > 1 ? pieces_find(&check->setup, launches) : NULL;
    if (pieces)
        requirements_check(&check->setup, pieces, check->findings, check->error);
    return pieces != NULL;
}

/* The bytes that every launch of the episode's kernel writes, each counted once for each launch. */
static uint64_t all_written_by_kernel(const Episode *episode) {
    uint64_t total = 0;
    for (guint i = 0; i < episode->trace->steps->len; i++) {
        const TraceStep *step = trace_step(episode->trace, i);
        if (step->kind == STEP_LAUNCH && step->launch.kernel == episode_last_launch(episode)->launch.kernel)
            total += spans_total(step->writes) * dataflow_times_fed(step);
    }
    return total;
}

/* Launches that seem to build on each other may be separate attempts. */
static bool explain_as_reruns(const ResultCheck *check, const Proposal *together) {
    const Exercise *exercise = check->setup.exercise;
    const Episode *episode = together->binding.episode;
    if (exercise->arrays.in_place_input < 0 || episode->launches->len == 1 || together->own_mistakes == 0 ||
        spans_total(episode->writes) == all_written_by_kernel(episode))
        return false;
    if (!in_place_starts_anew(&check->setup, &together->binding, together->size, check->error))
        return *check->error != NULL;
    g_autoptr(GPtrArray) launches =
        grouping_by_launch(check->trace, episode_last_launch(episode)->launch.kernel);
    g_autoptr(Proposal) alone =
        proposal_find_best(&check->setup, launches, &exercise->arrays, exercise->size);
    if (proposal_succeeds(alone, exercise->size))
        explain(check, alone);
    return proposal_succeeds(alone, exercise->size);
}

typedef enum { BLAMELESS, ONLY_INEFFICIENT, WRONG } Blame;

static Blame blame_of(const Findings *findings) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (findings_at(findings, i)->id != FINDING_INEFFICIENT)
            return WRONG;
    return findings_count(findings) > 0 ? ONLY_INEFFICIENT : BLAMELESS;
}

/* Puts a right proposal in the place of the verdict so far, if there is less to be said against it. */
static void prefer_if_better(const ResultCheck *check, Proposal *proposal) {
    g_autoptr(GError) undecided = NULL;
    g_autoptr(Findings) findings = findings_new();
    Answer answer = {0};
    explain(&(ResultCheck){check->setup, check->trace, findings, &answer, &undecided}, proposal);
    if (undecided || blame_of(findings) >= (*check->error ? WRONG : blame_of(check->findings)))
        return;
    g_clear_error(check->error);
    findings_remove_all(check->findings);
    findings_merge(check->findings, findings);
    *check->answer = answer;
}

/* A program may compute the result several times, say to compare launch shapes or a plain kernel with a tiled
 * one. The best time counts. */
static void prefer_better_episode(const ResultCheck *check, const GPtrArray *episodes,
                                  const Episode *blamed) {
    const Exercise *exercise = check->setup.exercise;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_extend(others, (GPtrArray *)episodes, NULL, NULL);
    while (blame_of(check->findings) != BLAMELESS && g_ptr_array_remove(others, (void *)blamed)) {
        g_autoptr(Proposal) proposal =
            proposal_find_best(&check->setup, others, &exercise->arrays, exercise->size);
        if (!proposal_succeeds(proposal, exercise->size))
            break;
        prefer_if_better(check, proposal);
        blamed = proposal->binding.episode;
    }
}

static bool is_settled(const ResultCheck *check) {
    return !*check->error && blame_of(check->findings) == BLAMELESS;
}

static void prefer_further_episode(const ResultCheck *check) {
    const Exercise *exercise = check->setup.exercise;
    g_autoptr(GPtrArray) further = grouping_further(check->trace);
    for (guint i = 0; i < further->len && !is_settled(check); i++) {
        g_autoptr(Proposal) proposal = proposal_find_in(&check->setup, further->pdata[i], exercise->size);
        if (proposal_succeeds(proposal, exercise->size))
            prefer_if_better(check, proposal);
    }
}

/* How much the episode touches outside the arrays as the proposal understands them. */
static uint64_t unexplained_bytes(const Proposal *proposal) {
    const Binding *binding = &proposal->binding;
    g_autoptr(GArray) arrays = binding_spans(binding, binding->capacity);
    g_autoptr(GArray) reads = spans_without(binding->episode->reads, arrays);
    g_autoptr(GArray) writes = spans_without(binding->episode->writes, arrays);
    const Allocation *output = binding->output.allocation;
    /* A stray write beside the output is never incidental, so each byte of one weighs the whole allowance. */
    return spans_total(reads) + spans_cover(writes, span_of_allocation(output)) * INCIDENTAL_BYTES;
}

/* A failure is the student's only if the binding accounts for what the program did. Otherwise the program
 * may be right, in a layout that we did not think of. */
static bool is_understood(const Exercise *exercise, const Proposal *proposal) {
    const Binding *binding = &proposal->binding;
    uint64_t whole_bytes = array_bytes(&exercise->arrays.output);
    if (!proposal_is_conclusive(proposal))
        return false;
    if (proposal_is_right_answer(proposal) && proposal->size >= exercise->size)
        return true;
    if (!proposal->stands_alone)
        return false;
    /* Enough is written, but not where we looked: rows with gaps, or pieces in several buffers. */
    bool may_be_scattered =
        proposal->written < exercise->size &&
        (binding->capacity < exercise->size ? all_written_by_kernel(binding->episode)
                                            : spans_total(binding->episode->writes)) >= whole_bytes;
    return !may_be_scattered && unexplained_bytes(proposal) <= INCIDENTAL_BYTES;
}

static const TraceStep *last_launch(const Trace *trace) {
    for (guint i = trace->steps->len; i-- > 0;)
        if (trace_step(trace, i)->kind == STEP_LAUNCH)
            return trace_step(trace, i);
    return NULL;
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
            spans_add(room, span_of_allocation(written));
            largest = largest && largest->size_bytes >= written->size_bytes ? largest : written;
        }
    }
    return spans_total(room) < array_bytes(&exercise->arrays.output) ? largest : NULL;
}

/* No binding can be proposed. That is a mistake if no kernel reads enough to have had all the inputs. */
static bool explain_as_unfed(const ResultCheck *check, const GPtrArray *episodes) {
    const Exercise *exercise = check->setup.exercise;
    const Arrays *arrays = &exercise->arrays;
    if (!arrays->resizable) {
        uint64_t read_bytes = dataflow_bytes_consumed(check->trace), wanted_bytes = check->setup.input_bytes;
        const Allocation *cramped = find_cramped_output(exercise, episodes);
        if (cramped)
            complain_cramped_output(check->findings, exercise, cramped);
        else if (read_bytes < wanted_bytes)
            complain_too_little_read(check->findings, exercise, episodes->pdata[0], read_bytes);
        return cramped || read_bytes < wanted_bytes;
    }
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = episodes->pdata[i];
        if (spans_total(episode->reads) * array_bytes(&arrays->output) >=
            arrays_input_bytes(arrays) * spans_total(episode->writes))
            return false;
    }
    complain_too_few_inputs(check->findings, exercise, episodes->pdata[0]);
    return true;
}

/* `best` may be NULL. */
static bool explain_as_misfit(const ResultCheck *check, const GPtrArray *episodes, const Proposal *best) {
    const TrialSetup *setup = &check->setup;
    bool is_right = best && best->computes_right;
    if (best && best->inputs_unset && setup->exercise->arrays.resizable)
        return false;
    if (best && best->own_trial && misfit_in_partial_results(setup, best, check->findings))
        return true;
    if (!setup->exercise->arrays.resizable && (!is_right || best->is_corner) &&
        misfit_in_dimensions(setup, episodes, check->findings))
        return true;
    /* Passing the first trial settles the types, but for rows of small ints, which add up in pairs too. */
    bool has_types = is_right || (best && best->first_trial && !setup->exercise->arrays.resizable);
    return !has_types && misfit_in_type(setup, episodes, check->findings);
}

static void judge_episodes(const ResultCheck *check, const GPtrArray *episodes) {
    const Exercise *exercise = check->setup.exercise;
    g_autoptr(Proposal) best = proposal_find_best(&check->setup, episodes, &exercise->arrays, exercise->size);
    bool is_whole = best && best->computes_right && best->size >= exercise->size;
    if (!is_whole && best && exercise->elementwise && explain_as_pieces(check, best->binding.episode))
        return;
    if ((best && explain_as_reruns(check, best)) || explain_as_misfit(check, episodes, best))
        return;
    if (best && is_understood(exercise, best)) {
        explain(check, best);
        if (is_whole)
            prefer_better_episode(check, episodes, best->binding.episode);
    } else if (best && !best->stands_alone) {
        error_unmodelled(check->error,
                         "the work is spread over launches that cudagrade cannot put together, such as "
                         "chunks that pass through one buffer, or stages with arrays of other sizes");
    } else if (best || !explain_as_unfed(check, episodes)) {
        g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
        error_unmodelled(
            check->error,
            "cudagrade cannot tell where the kernels keep the task's inputs and result; they may "
            "be laid out in an unusual way, or not have the task's types and %s",
            dimensions);
    }
}

bool correctness_judge(const TrialSetup *setup, const Run *run, Findings *findings, Answer *answer,
                       GError **error) {
    const Exercise *exercise = setup->exercise;
    const Trace *trace = run->trace;
    if (trace->overflowed) {
        g_autofree char *dimensions = arrays_describe_dimensions(&exercise->arrays);
        return error_unmodelled(
            error,
            "the program's work is too large to examine: the limits are %d MiB of data and %d launches and "
            "copies, and the task needs only %s",
            (int)(trace->limit_bytes / MEBIBYTE), TRACE_MAX_STEPS, dimensions);
    }
    g_autoptr(GPtrArray) episodes = grouping_likely(trace);
    GError *undecided = NULL;
    ResultCheck check = {*setup, trace, findings, answer, &undecided};
    if (episodes->len > 0)
        judge_episodes(&check, episodes);
    else if (last_launch(trace))
        complain_no_output(findings, last_launch(trace));
    else
        complain_no_launch(findings, run);
    if (!is_settled(&check))
        prefer_further_episode(&check);
    if (undecided)
        g_propagate_error(error, undecided);
    return !undecided && blame_of(findings) != WRONG;
}

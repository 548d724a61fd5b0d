#include "grader/judge/inferred/replay/proposal.h"

#include "grader/judge/head_start.h"
#include "grader/judge/inferred/replay/own_seed.h"
#include "grader/judge/inferred/replay/replay.h"
#include "harness/findings/error.h"

/* Trials are the costly part, and only bindings that fit about equally well compete for them. */
#define MAX_BINDINGS_TRIED 24

/* A trial that is quicker than this is not worth a process. */
enum { SLOW_TRIAL_US = 20000 };

/* A program that reads so much is slow to try. */
enum { MUCH_READ_BYTES = 1 << 19 };

enum { LONG_LOOP_LAUNCHES = 32 };

void proposal_free(Proposal *proposal) {
    if (!proposal)
        return;
    g_clear_pointer(&proposal->delivery.arrived, g_array_unref);
    trial_free(proposal->own_trial);
    trial_free(proposal->first_trial);
    trial_free(proposal->failed_trial);
    g_free(proposal);
}

static bool is_in(const GArray *spans, const Binding *binding, size_t index) {
    return spans_cover(spans, place_element(&binding->output, index)) > 0;
}

/* In an accumulated output, what nothing is added to is a result too. */
static size_t count_written(const Binding *binding, size_t size) {
    size_t written = place_count_within(&binding->output, size, binding->episode->writes);
    return binding->arrays->accumulated && written > 0 ? size : written;
}

static bool holds_value(const Place *input, const uint8_t *first, size_t index, bool zeros_count) {
    return !place_is_unset(input, first, index) &&
           (zeros_count || element_load(input->array->type, first + place_offset(input, index)) != 0);
}

/* Whether any input among elements [first, end) was given a value; zeros count only if asked. */
static bool has_data(const Binding *binding, size_t first, size_t end, bool zeros_count) {
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Place *input = &binding->inputs[i];
        const uint8_t *bytes = place_first_bytes(input, binding->episode->before);
        for (size_t j = first; j < end && input->array->follows_size; j++)
            if (holds_value(input, bytes, j, zeros_count))
                return true;
    }
    return false;
}

static bool has_unset_input(const Binding *binding, size_t size) {
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Place *input = &binding->inputs[i];
        const uint8_t *bytes = place_first_bytes(input, binding->episode->before);
        for (size_t j = 0; j < array_count(input->array, size); j++)
            if (place_is_unset(input, bytes, j) &&
                (!input->array->follows_size || is_in(binding->episode->writes, binding, j)))
                return true;
    }
    return false;
}

/* Whether the arrays are only a corner of larger ones, with real data, whose results reach the host too. */
static bool is_corner(const Binding *binding, const Delivery *delivery) {
    const Episode *episode = binding->episode;
    g_autoptr(GArray) arrays = binding_spans(binding, binding->capacity);
    g_autoptr(GArray) other_results = spans_without(delivery->arrived, arrays);
    g_autoptr(GArray) other_reads = spans_without(episode->reads, arrays);
    if (other_results->len == 0)
        return false;
    for (unsigned i = 0; i < binding->input_count; i++) {
        Place place = binding->inputs[i];
        place.pitch = 0;
        for (guint j = 0; j < other_reads->len && place.allocation && place.array->count > 1; j++) {
            Span span = spans_at(other_reads, j);
            if (!allocation_holds(place.allocation, span.start, span_size(span)))
                continue;
            const uint8_t *bytes = snapshot_bytes(episode->before, span);
            for (size_t k = 0; k < span_size(span) / place.stride; k++)
                if (holds_value(&place, bytes, k, false))
                    return true;
        }
    }
    return false;
}

/* Allocations may be larger than the arrays, and a kernel may run on over zeroed padding. */
static size_t working_size(const Binding *binding, const Delivery *delivery, size_t wanted) {
    if (binding->capacity <= wanted && is_in(binding->episode->writes, binding, binding->capacity - 1))
        return binding->capacity;
    size_t end = binding->capacity;
    while (end > 0 && !is_in(binding->episode->writes, binding, end - 1))
        end--;
    if (end > wanted)
        return is_in(delivery->arrived, binding, wanted) &&
                       has_data(binding, wanted, end, !has_data(binding, 0, wanted, false))
                   ? end
                   : wanted;
    size_t most = MIN(wanted, binding->capacity);
    return end > 0 && end < most && !has_data(binding, end, most, true) ? end : most;
}

static bool is_retyped(const Exercise *exercise, const Proposal *proposal) {
    return proposal->binding.arrays != &exercise->arrays;
}

static size_t count_own_mistakes(const Exercise *exercise, const Proposal *proposal) {
    const Binding *binding = &proposal->binding;
    /* The oracle cannot follow values of another type. */
    if (is_retyped(exercise, proposal))
        return proposal->size - proposal->written;
    g_autoptr(Problem) problem = problem_of_program(exercise, binding, proposal->size);
    g_autofree double *actual = problem_allocate(proposal->size * sizeof(double));
    place_load(&binding->output, place_first_bytes(&binding->output, binding->episode->after), proposal->size,
               actual);
    size_t mistakes = 0;
    for (size_t i = 0; i < proposal->size; i++)
        mistakes += !problem_accepts(problem, i, actual[i]);
    return mistakes;
}

static size_t measure_fit(const Binding *binding, size_t wanted) {
    size_t count = MIN(wanted, binding->capacity);
    /* What is written says more than what is read. */
    size_t fit = 2 * count_written(binding, count);
    for (unsigned i = 0; i < binding->input_count; i++)
        fit += place_count_within(&binding->inputs[i], array_count(binding->inputs[i].array, count),
                                  binding->episode->reads);
    /* Of two that touch as much, the one with room for the task's size: a skipped element is no new size. */
    return 2 * fit + (count == wanted);
}

/* Whether the inputs, as the binding has them, fall short of the task's while the kernels read as much in
 * all. */
static bool may_be_chunk(const TrialSetup *setup, const Proposal *proposal) {
    const Binding *binding = &proposal->binding;
    uint64_t bound_bytes = 0;
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Array *array = binding->inputs[i].array;
        bound_bytes += array->by_value ? 0
                                       : array_count(array, proposal->size) *
                                             setup->exercise->arrays.inputs[i].type->size_bytes;
    }
    return MIN(bound_bytes, spans_total(binding->episode->reads)) < setup->input_bytes &&
           dataflow_bytes_consumed(binding->episode->trace) >= setup->input_bytes;
}

static void examine_surroundings(const TrialSetup *setup, Proposal *proposal) {
    const Binding *binding = &proposal->binding;
    const Episode *episode = binding->episode;
    g_autoptr(GArray) output = place_spans(&binding->output, proposal->size);
    /* Wrong values that stay on the GPU are only a stage if another kernel makes anything at all of them. */
    bool may_be_stage = proposal->own_mistakes > 0 && proposal->arrived < proposal->written;
    uint64_t telling_bytes = may_be_stage ? 1 : spans_total(output);
    if (may_be_stage &&
        place_count_within(&binding->output, proposal->size, proposal_last_launch(proposal)->writes) == 0)
        return;
    proposal->stands_alone =
        !may_be_chunk(setup, proposal) && !episode_is_fed_from_outside(episode) &&
        !dataflow_is_worked_further(episode->trace, episode->launches, episode->writes, telling_bytes);
    proposal->is_final =
        proposal->stands_alone ||
        !dataflow_is_worked_further(episode->trace, episode->launches, output, telling_bytes);
}

static void examine(const TrialSetup *setup, Proposal *proposal, size_t wanted) {
    const Binding *binding = &proposal->binding;
    proposal->delivery = delivery_follow(binding, binding->arrays->accumulated ? wanted : 0);
    proposal->size = binding->arrays->resizable ? working_size(binding, &proposal->delivery, wanted) : wanted;
    proposal->is_corner = !binding->arrays->resizable && is_corner(binding, &proposal->delivery);
    proposal->written = count_written(binding, proposal->size);
    proposal->arrived = place_count_within(&binding->output, proposal->size, proposal->delivery.arrived);
    proposal->own_mistakes = count_own_mistakes(setup->exercise, proposal);
    proposal->inputs_unset = has_unset_input(binding, proposal->size);
    examine_surroundings(setup, proposal);
}

Trial *proposal_try(const TrialSetup *setup, const Proposal *proposal, unsigned number, Variation variation) {
    g_autoptr(Problem) problem = problem_for_trial(setup->exercise, proposal->size, setup->seed, number);
    variation.has_live_host = proposal->has_live_host;
    return trial_run(setup, &proposal->binding, problem, variation);
}

bool proposal_is_one_threads_work(const Proposal *proposal) {
    const Sharing *sharing = &proposal->first_trial->sharing;
    const Arrays *arrays = proposal->binding.arrays;
    if (!arrays_are_reduced(arrays) && proposal->size > 1 && sharing->writer.elements == proposal->size)
        return true;
    return arrays_are_reduced(arrays) && sharing->reader.elements >= arrays_largest_input(arrays);
}

static Trial *try_own_seed(const TrialSetup *setup, const Proposal *proposal) {
    TrialSetup reseeded = *setup;
    reseeded.seed = own_seed_of(proposal->binding.episode, setup->seed);
    /* The last of the random trials has values from the whole range. */
    return proposal_try(&reseeded, proposal, setup->exercise->trials.random - 1, (Variation){0});
}

static Trial *try_numbered(const TrialSetup *setup, const Proposal *proposal, unsigned number) {
    return number < problem_trial_count(setup->exercise)
               ? proposal_try(setup, proposal, number, (Variation){0})
               : try_own_seed(setup, proposal);
}

typedef struct {
    const TrialSetup *setup;
    const Proposal *proposal;
} LaterTrials;

static cJSON *pass_ahead(void *context, unsigned job, const char *scratch) {
    const LaterTrials *later = context;
    TrialSetup setup = *later->setup;
    setup.scratch = scratch;
    g_autoptr(Trial) trial = try_numbered(&setup, later->proposal, job + 1);
    return trial->passed ? cJSON_CreateTrue() : NULL;
}

static void run_trials(const TrialSetup *setup, Proposal *proposal, size_t wanted) {
    const Exercise *exercise = setup->exercise;
    /* Large values need the task's types, and a program of the wrong size has lost the points already. */
    bool gets_all = !is_retyped(exercise, proposal) && proposal->size <= wanted && !proposal->is_corner;
    unsigned count = gets_all ? problem_trial_count(exercise) + 1
                     : spans_total(proposal->binding.episode->reads) < MUCH_READ_BYTES
                         ? problem_small_trials(exercise)
                         : 1;
    const gint64 start_us = g_get_monotonic_time();
    g_autoptr(GPtrArray) passed_ahead = NULL;
    for (unsigned number = 0; number < count && !proposal->failed_trial; number++) {
        if (number == 1 && !setup->gpu && g_get_monotonic_time() - start_us > SLOW_TRIAL_US)
            passed_ahead = head_start_take(count - 1, exercise, pass_ahead, &(LaterTrials){setup, proposal});
        if (passed_ahead && passed_ahead->pdata[number - 1])
            continue;
        Trial *trial = try_numbered(setup, proposal, number);
        if (!trial->passed)
            proposal->failed_trial = trial;
        else if (number == 0)
            proposal->first_trial = trial;
        else
            trial_free(trial);
        /* One thread that does it all has lost the points already, and is slow to simulate. */
        if (exercise->threads != THREADS_ANY && proposal->first_trial &&
            proposal_is_one_threads_work(proposal))
            break;
    }
    proposal->computes_right = !proposal->failed_trial;
    if (!proposal->computes_right || proposal->written == proposal->size)
        return;
    /* What it rightly left alone this time is a result too. */
    g_array_unref(proposal->delivery.arrived);
    proposal->delivery = delivery_follow(&proposal->binding, proposal->size);
    proposal->written = proposal->size;
    proposal->arrived =
        place_count_within(&proposal->binding.output, proposal->size, proposal->delivery.arrived);
}

/* No replay is held against a program unless it gives the recorded output on the program's own inputs. */
static Trial *replay_own_inputs(const TrialSetup *setup, const Proposal *proposal) {
    g_autoptr(Problem) problem = problem_of_program(setup->exercise, &proposal->binding, proposal->size);
    Trial *trial =
        trial_run(setup, &proposal->binding, problem, (Variation){.has_live_host = proposal->has_live_host});
    trial->map.own_inputs = true;
    if (!trial->is_as_recorded && !trial->error) {
        trial->passed = false;
        error_unmodelled(&trial->error, "%s",
                         proposal->has_live_host ? "the host works on the kernels' results between the "
                                                   "launches, and cudagrade cannot replay that"
                                                 : "a replay of the kernels on the program's own inputs "
                                                   "gives another output than the program got");
    }
    return trial;
}

/* Leaves the failure standing, or a success, or a failed trial with an error. */
static void confirm_failure(const TrialSetup *setup, Proposal *proposal, size_t wanted) {
    /* What a kernel writes besides the output may tell the host whether to launch again. */
    proposal->has_live_host =
        !replay_needs_no_host(proposal->binding.episode) || proposal->failed_trial->sharing.writes_elsewhere;
    g_autoptr(Trial) own = replay_own_inputs(setup, proposal);
    if (!own->error && !proposal->has_live_host)
        return;
    g_clear_pointer(&proposal->first_trial, trial_free);
    g_clear_pointer(&proposal->failed_trial, trial_free);
    if (own->error)
        proposal->failed_trial = g_steal_pointer(&own);
    else
        run_trials(setup, proposal, wanted);
}

static bool is_refuted(const Proposal *proposal) {
    return proposal->failed_trial && !proposal->failed_trial->error;
}

static bool has_same_places(const Binding *a, const Binding *b) {
    for (unsigned i = 0; i < a->input_count; i++)
        if (a->inputs[i].address != b->inputs[i].address)
            return false;
    return a->output.address == b->output.address;
}

/* Another round of the same work, which is known to be wrong. */
static Proposal *find_refuted_twin(const GPtrArray *proposals, const Proposal *proposal, bool anywhere) {
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *other = proposals->pdata[i];
        if (other != proposal && is_refuted(other) &&
            episode_has_same_kernels(other->binding.episode, proposal->binding.episode) &&
            (anywhere ? other->binding.episode != proposal->binding.episode
                      : has_same_places(&other->binding, &proposal->binding)))
            return other;
    }
    return NULL;
}

/* A timing loop that lacks a reset is wrong in every type, and each guess at one would replay all of it. */
static bool is_idle_guess(const Exercise *exercise, const Proposal *proposal) {
    const Episode *episode = proposal->binding.episode;
    const guint count = episode->launches->len;
    return is_retyped(exercise, proposal) && count > LONG_LOOP_LAUNCHES &&
           trace_same_launch(&episode_launch(episode, count - 2)->launch,
                             &episode_last_launch(episode)->launch);
}

static bool is_right_on_own_inputs(const Proposal *proposal) {
    return proposal->delivery.arrived && proposal->own_mistakes == 0 && !proposal->inputs_unset;
}

/* Nobody is blamed while another reading of the program, which fits as well, may yet be right. */
static Proposal *give_benefit_of_doubt(const GPtrArray *proposals, Proposal *best) {
    Proposal *twin = NULL;
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        if (!is_right_on_own_inputs(proposal) || is_refuted(proposal) || proposal->arrived < best->arrived)
            continue;
        Proposal *refuted = find_refuted_twin(proposals, proposal, proposal->failed_trial != NULL);
        if (!refuted)
            return proposal;
        twin = proposal == best ? refuted : twin;
    }
    return twin ? twin : best;
}

Trial *proposal_try_shapes(const TrialSetup *setup, const Proposal *proposal) {
    const Trials *trials = &setup->exercise->trials;
    for (unsigned i = 0; i < trials->shape_count; i++) {
        Trial *trial = proposal_try(setup, proposal, 0, (Variation){.shape = trials->shapes[i]});
        if (!trial->passed)
            return trial;
        trial_free(trial);
    }
    return NULL;
}

static int by_falling_fit(const void *a, const void *b) {
    size_t left = (*(Proposal *const *)a)->fit, right = (*(Proposal *const *)b)->fit;
    return (left < right) - (left > right);
}

/* Among bindings that fit equally well, the one that says most for the student. */
static bool is_better(const Proposal *proposal, const Proposal *best) {
    if (proposal->fit != best->fit)
        return proposal->fit > best->fit;
    if (proposal_is_right_answer(proposal) != proposal_is_right_answer(best))
        return proposal_is_right_answer(proposal);
    if (proposal->arrived != best->arrived)
        return proposal->arrived > best->arrived;
    if (proposal->stands_alone != best->stands_alone &&
        (proposal->own_mistakes > 0) == (best->own_mistakes > 0))
        return proposal->stands_alone;
    return proposal->own_mistakes < best->own_mistakes;
}

Proposal *proposal_find_best(const TrialSetup *setup, const GPtrArray *episodes, const Arrays *arrays,
                             size_t size) {
    g_autoptr(GArray) bindings = g_array_new(FALSE, FALSE, sizeof(Binding));
    for (guint i = 0; i < episodes->len; i++)
        bindings_propose(bindings, episodes->pdata[i], arrays, size);
    g_autoptr(GPtrArray) proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    for (guint i = 0; i < bindings->len; i++) {
        Proposal *proposal = g_new0(Proposal, 1);
        proposal->binding = g_array_index(bindings, Binding, i);
        proposal->fit = measure_fit(&proposal->binding, size);
        g_ptr_array_add(proposals, proposal);
    }
    g_ptr_array_sort(proposals, by_falling_fit);

    Proposal *best = NULL;
    unsigned tried = 0;
    for (guint i = 0; i < proposals->len && !proposal_succeeds(best, size); i++) {
        Proposal *proposal = proposals->pdata[i];
        /* A right answer touches all of every array, so nothing that fits worse can be one. */
        if (best && proposal->fit < best->fit)
            break;
        examine(setup, proposal, size);
        bool could_improve = !best || !best->computes_right || proposal->arrived > best->arrived ||
                             (proposal->size == size && best->size != size) ||
                             (best->is_corner && !proposal->is_corner);
        if (is_right_on_own_inputs(proposal) && could_improve && !is_idle_guess(setup->exercise, proposal) &&
            tried++ < MAX_BINDINGS_TRIED)
            run_trials(setup, proposal, size);
        /* Another type is only a guess at what is wrong, so its failure blames nobody. */
        if (is_refuted(proposal) && !is_retyped(setup->exercise, proposal) &&
            !find_refuted_twin(proposals, proposal, false))
            confirm_failure(setup, proposal, size);
        if (!best || proposal_succeeds(proposal, size) || is_better(proposal, best))
            best = proposal;
    }
    if (best && !best->computes_right)
        best = give_benefit_of_doubt(proposals, best);
    guint index;
    if (!best || !g_ptr_array_find(proposals, best, &index))
        return NULL;
    g_ptr_array_steal_index(proposals, index);
    if (best->own_mistakes > 0 && !best->inputs_unset && !is_retyped(setup->exercise, best))
        best->own_trial = replay_own_inputs(setup, best);
    return best;
}

Proposal *proposal_find_in(const TrialSetup *setup, const Episode *episode, size_t size) {
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)episode);
    return proposal_find_best(setup, alone, &setup->exercise->arrays, size);
}

#include "grader/judge/inferred/checks/pieces.h"

#include <string.h>

/* Where on the host an array came from or, if it was not copied in, where it is. */
static uint64_t origin_of(const Episode *launch, const Place *place) {
    uint64_t origin = place->address;
    const GPtrArray *steps = launch->trace->steps;
    for (guint i = 0; steps->pdata[i] != episode_launch(launch, 0); i++) {
        const TraceStep *step = steps->pdata[i];
        if (step->kind == STEP_COPY && place->address - step->to < step->size_bytes)
            origin = step->from + (place->address - step->to);
    }
    return origin;
}

/* Memory may be used again only for new values: not the same ones, and not the earlier piece's results. */
static bool is_refill(const Exercise *exercise, const Proposal *earlier, const Proposal *later) {
    g_autoptr(Problem) first = problem_of_program(exercise, &earlier->binding, earlier->size);
    g_autoptr(Problem) second = problem_of_program(exercise, &later->binding, later->size);
    size_t bytes = MIN(first->size, second->size) * sizeof(double);
    int input = MAX(exercise->arrays.in_place_input, 0);
    return memcmp(first->expected, second->expected, bytes) != 0 &&
           (!exercise->arrays.inputs[input].follows_size ||
            memcmp(first->expected, second->inputs[input], bytes) != 0);
}

static bool is_sent_between(const Proposal *earlier, const Proposal *later, const Place *place) {
    const Trace *trace = later->binding.episode->trace;
    for (guint i = trace_index_of(trace, proposal_last_launch(later));
         i-- > 0 && trace_step(trace, i) != proposal_last_launch(earlier);)
        if (place->address - trace_step(trace, i)->to < trace_step(trace, i)->size_bytes)
            return true;
    return is_shared_with_host(place->allocation);
}

/* The other inputs may be new while this one lacks its offset. Only one value throughout, which the host may
 * have put there again, hides nothing. */
static bool is_stale(const Exercise *exercise, const Proposal *earlier, const Proposal *later,
                     unsigned input) {
    g_autoptr(Problem) first = problem_of_program(exercise, &earlier->binding, earlier->size);
    g_autoptr(Problem) second = problem_of_program(exercise, &later->binding, later->size);
    const double *values = first->inputs[input];
    return memcmp(values, second->inputs[input], MIN(first->size, second->size) * sizeof(double)) == 0 &&
           (memcmp(values, values + 1, (first->size - 1) * sizeof(double)) != 0 ||
            !is_sent_between(earlier, later, &later->binding.inputs[input]));
}

static bool share_single_value(const GPtrArray *pieces, unsigned input) {
    double values[2];
    for (guint i = 0; i < pieces->len; i++) {
        const Binding *binding = &((Proposal *)pieces->pdata[i])->binding;
        const Place *place = &binding->inputs[input];
        place_load(place, place_first_bytes(place, binding->episode->before), 1, &values[i > 0]);
        if (values[i > 0] != values[0])
            return false;
    }
    return true;
}

/* Whether the pieces have different parts of the inputs, and of the result, on the host. `array` is the
 * number of an input or, past them, the output. */
static bool are_distinct(const Exercise *exercise, const GPtrArray *pieces, unsigned array) {
    g_autoptr(GArray) seen = spans_new();
    uint64_t previous = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const Proposal *piece = pieces->pdata[i];
        bool is_output = array == exercise->arrays.input_count;
        const Place *place = is_output ? &piece->binding.output : &piece->binding.inputs[array];

        uint64_t address = is_output ? piece->delivery.destination : origin_of(piece->binding.episode, place);
        Span span = span_at(address, piece->size * place->array->type->size_bytes);
        bool reuses = address == previous && i > 0 &&
                      (is_output || (is_refill(exercise, pieces->pdata[i - 1], piece) &&
                                     !is_stale(exercise, pieces->pdata[i - 1], piece, array)));
        if (!reuses && spans_cover(seen, span) > 0)
            return false;
        spans_add(seen, span);
        previous = address;
    }
    return true;
}

GPtrArray *pieces_find(const TrialSetup *setup, const GPtrArray *launches) {
    const Exercise *exercise = setup->exercise;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    size_t total = 0;
    for (guint i = 0; i < launches->len && total <= exercise->size; i++) {
        Episode *launch = launches->pdata[i];
        size_t size = spans_total(launch->writes) / exercise->arrays.output.type->size_bytes;
        Proposal *piece = size > 0 && size < exercise->size ? proposal_find_in(setup, launch, size) : NULL;
        if (!piece)
            return NULL;
        g_ptr_array_add(pieces, piece);
        total += piece->size;
        if (piece->written < piece->size || !proposal_is_conclusive(piece))
            return NULL;
    }
    for (unsigned array = 0; array <= exercise->arrays.input_count; array++) {
        bool is_single = array < exercise->arrays.input_count && !exercise->arrays.inputs[array].follows_size;
        if (total != exercise->size ||
            !(is_single ? share_single_value(pieces, array) : are_distinct(exercise, pieces, array)))
            return NULL;
    }
    return g_steal_pointer(&pieces);
}

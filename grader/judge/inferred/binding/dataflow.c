#include "grader/judge/inferred/binding/dataflow.h"

#include <string.h>

/* No copy comes near this. */
#define COPY_STEPS_PER_BYTE 1000

static GArray *written_by(const TraceStep *step) {
    return step->kind == STEP_LAUNCH ? g_array_ref(step->writes)
                                     : spans_of(span_at(step->to, step->size_bytes));
}

static GArray *shared_part(const TraceStep *launch, const GArray *spans) {
    GArray *shared = spans_new();
    for (guint i = 0; i < spans->len; i++)
        if (is_shared_with_host(snapshot_find(launch->after, spans_at(spans, i).start)->allocation))
            spans_add(shared, spans_at(spans, i));
    return shared;
}

static bool is_seen_by_host(const TraceStep *step) {
    if (step->kind != STEP_LAUNCH)
        return step->reaches_host;
    g_autoptr(GArray) shared = shared_part(step, step->writes);
    return shared->len > 0;
}

GPtrArray *dataflow_launches_behind(const Trace *trace, const TraceStep *last, const GArray *spans,
                                    Route route) {
    GPtrArray *behind = g_ptr_array_new();
    g_autoptr(GArray) wanted = g_array_copy((GArray *)spans);
    for (guint i = trace_index_of(trace, last) + 1; i-- > 0;) {
        const TraceStep *step = trace_step(trace, i);
        g_autoptr(GArray) written = written_by(step);
        if (!spans_remove(&wanted, written) && !(route == THROUGH_HOST && is_seen_by_host(step)))
            continue;
        if (step->kind == STEP_COPY &&
            (route != WITHIN_DEVICE || (step->origin && !is_shared_with_host(step->origin))))
            spans_add(wanted, span_at(step->from, step->size_bytes));
        if (step->kind == STEP_LAUNCH) {
            spans_add_all(wanted, step->reads);
            if (route == WITHIN_DEVICE) {
                g_autoptr(GArray) shared = shared_part(step, step->reads);
                spans_remove(&wanted, shared);
            }
            g_ptr_array_insert(behind, 0, (void *)step);
        }
    }
    return behind;
}

static bool reads_any(const TraceStep *step, const GArray *spans) {
    if (step->kind != STEP_LAUNCH)
        return step->kind == STEP_COPY && spans_cover(spans, span_at(step->from, step->size_bytes)) > 0;
    g_autoptr(GArray) common = spans_common(step->reads, spans);
    return common->len > 0;
}

bool dataflow_is_worked_further(const Trace *trace, const GPtrArray *launches, const GArray *spans,
                                uint64_t size_bytes) {
    g_autoptr(GArray) results = spans_new();
    for (guint i = trace_index_of(trace, launches->pdata[0]), own = 0; i < trace->steps->len; i++) {
        const TraceStep *step = trace_step(trace, i);
        bool is_own = own < launches->len && step == launches->pdata[own], carries = reads_any(step, results);
        own += is_own;
        g_autoptr(GArray) written = written_by(step);
        if (!is_own && carries && step->kind == STEP_LAUNCH && spans_total(written) >= size_bytes &&
            !dataflow_only_moves(step))
            return true;
        g_autoptr(GArray) added = is_own ? spans_common(written, spans) : g_array_ref(written);
        if (is_own || carries)
            spans_add_all(results, added);
        else
            spans_remove(&results, written);
    }
    return false;
}

uint64_t dataflow_times_fed(const TraceStep *launch) {
    g_autoptr(GArray) shared = shared_part(launch, launch->reads);
    return shared->len > 0 ? 1 + launch->repeats : 1;
}

uint64_t dataflow_bytes_consumed(const Trace *trace) {
    g_autoptr(GArray) counted = spans_new();
    uint64_t total = 0;
    for (guint i = 0; i < trace->steps->len; i++) {
        const TraceStep *step = trace_step(trace, i);
        if (step->kind == STEP_LAUNCH) {
            g_autoptr(GArray) fresh = spans_without(step->reads, counted), shared = shared_part(step, fresh);
            total += spans_total(fresh) * dataflow_times_fed(step);
            spans_add_all(counted, fresh);
            spans_remove(&counted, shared);
        }
        g_autoptr(GArray) written = written_by(step);
        spans_remove(&counted, written);
    }
    return total;
}

static GByteArray *joined(const GArray *snapshot, const GArray *spans) {
    GByteArray *all = g_byte_array_new();
    for (guint i = 0; i < spans->len; i++)
        g_byte_array_append(all, snapshot_bytes(snapshot, spans_at(spans, i)),
                            (guint)span_size(spans_at(spans, i)));
    return all;
}

/* The two sets have as many bytes. */
static bool hold_the_same(const GArray *snapshot, const GArray *spans, const GArray *other_snapshot,
                          const GArray *other_spans) {
    g_autoptr(GByteArray) one = joined(snapshot, spans), other = joined(other_snapshot, other_spans);
    return memcmp(one->data, other->data, one->len) == 0;
}

bool dataflow_only_moves(const TraceStep *launch) {
    if (launch->reads->len == 0)
        return true;
    g_autoptr(GArray) in_place = spans_common(launch->reads, launch->writes);
    if (in_place->len > 0 || spans_total(launch->reads) != spans_total(launch->writes))
        return false;
    return hold_the_same(launch->before, launch->reads, launch->after, launch->writes);
}

bool dataflow_is_copy(const TraceStep *launch) {
    if (launch->reads->len == 0 || !dataflow_only_moves(launch))
        return false;
    DeviceMemory *memory = memory_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(launch->number);
    for (guint i = 0; i < launch->before->len; i++)
        memory_allocate_like(memory, g_array_index(launch->before, Contents, i).allocation);
    for (guint i = 0; i < launch->reads->len; i++) {
        Span span = spans_at(launch->reads, i);
        g_autofree uint8_t *noise = g_malloc(span_size(span));
        for (uint64_t at = 0; at < span_size(span); at++)
            noise[at] = (uint8_t)g_rand_int(random);
        Allocation *holder = span_holder(memory, span);
        if (holder)
            allocation_write(holder, span.start, noise, span_size(span));
    }
    uint64_t steps =
        COPY_STEPS_PER_BYTE * (spans_total(launch->reads) + launch_thread_count(&launch->launch));
    g_autoptr(GError) error = NULL;
    bool finished =
        launch_run(&launch->launch, memory, &(LaunchOptions){.limits = {steps, steps}}, &error).end ==
        LAUNCH_FINISHED;
    g_autoptr(GArray) after = snapshot_of(memory);
    bool is_copy = finished && after->len == launch->before->len &&
                   hold_the_same(after, launch->reads, after, launch->writes);
    memory_free(memory);
    return is_copy;
}

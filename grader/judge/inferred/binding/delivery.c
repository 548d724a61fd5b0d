#include "grader/judge/inferred/binding/delivery.h"

#define MAX_HOLDERS 256

/* Somewhere on the device that holds part of the output: first the output itself, then copies of it. */
typedef struct {
    GArray *spans;  /* in the output's own addresses */
    uint64_t shift; /* added to those, gives where they are held */
} Holder;

static void holder_clear(void *holder) {
    g_array_unref(((Holder *)holder)->spans);
}

static void overwrite(Delivery *delivery, GArray *holders, Span span, Location location) {
    for (guint i = 0; i < holders->len; i++) {
        Holder *holder = &g_array_index(holders, Holder, i);
        Span lost = span_at(span.start - holder->shift, span_size(span));
        if (spans_cover(holder->spans, lost) == 0)
            continue;
        if (spans_cover(delivery->arrived, lost) == 0)
            delivery->overwritten_location = location;
        g_autoptr(GArray) removed = spans_of(lost);
        spans_remove(&holder->spans, removed);
    }
}

static void arrive(Delivery *delivery, const GArray *spans, const TraceStep *step, uint64_t shift) {
    delivery->unawaited |= !step->awaited;
    if (!step->awaited || spans->len == 0)
        return;
    if (delivery->arrived->len == 0)
        delivery->destination = spans_at(spans, 0).start + shift;
    spans_add_all(delivery->arrived, spans);
}

static void follow_copy(Delivery *delivery, GArray *holders, const TraceStep *copy) {
    g_autoptr(GArray) new_holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    for (guint i = 0; i < holders->len; i++) {
        const Holder *holder = &g_array_index(holders, Holder, i);
        g_autoptr(GArray) source = spans_of(span_at(copy->from - holder->shift, copy->size_bytes));
        g_autoptr(GArray) carried = spans_common(source, holder->spans);
        uint64_t shift = holder->shift + copy->to - copy->from;
        if (carried->len == 0)
            continue;
        delivery->location = copy->location;
        if (copy->reaches_host)
            arrive(delivery, carried, copy, shift);
        else if (holders->len < MAX_HOLDERS)
            g_array_append_val(new_holders, ((Holder){g_steal_pointer(&carried), shift}));
    }
    if (copy->reaches_host && delivery->location != copy->location && !delivery->other_location)
        delivery->other_location = copy->location;
    overwrite(delivery, holders, span_at(copy->to, copy->size_bytes), copy->location);
    g_array_append_vals(holders, new_holders->data, new_holders->len);
}

/* A kernel that copies is followed as the copies that it stands for. */
static void follow_other_launch(Delivery *delivery, GArray *holders, const TraceStep *launch) {
    bool reads_output = false;
    for (guint i = 0; i < holders->len; i++) {
        const Holder *holder = &g_array_index(holders, Holder, i);
        for (guint j = 0; j < launch->reads->len && !reads_output; j++)
            reads_output =
                spans_cover(holder->spans, span_at(spans_at(launch->reads, j).start - holder->shift,
                                                   span_size(spans_at(launch->reads, j)))) > 0;
    }
    bool is_copy = reads_output && dataflow_is_copy(launch);
    Span from = {0, 0};
    for (guint i = 0, next_read = 0; i < launch->writes->len; i++) {
        Span to = spans_at(launch->writes, i);
        if (!is_copy)
            overwrite(delivery, holders, to, launch->location);
        while (is_copy && span_size(to) > 0) {
            from = span_size(from) > 0 ? from : spans_at(launch->reads, next_read++);
            TraceStep copy = {.location = launch->location,
                              .awaited = launch->awaited,
                              .from = from.start,
                              .to = to.start,
                              .size_bytes = MIN(span_size(from), span_size(to)),
                              .reaches_host =
                                  is_shared_with_host(snapshot_find(launch->after, to.start)->allocation)};
            follow_copy(delivery, holders, &copy);
            from.start += copy.size_bytes;
            to.start += copy.size_bytes;
        }
    }
}

static void follow_own_launch(Delivery *delivery, GArray *holders, const TraceStep *launch,
                              const Binding *binding, size_t implied) {
    const Allocation *output = binding->output.allocation;
    g_autoptr(GArray) whole = spans_of(span_of_allocation(output));
    g_autoptr(GArray) produced = spans_common(whole, launch->writes);
    if (produced->len > 0 || binding->episode->writes->len == 0) {
        g_autoptr(GArray) all = place_spans(&binding->output, implied);
        spans_add_all(produced, all);
    }
    /* Whatever was fetched or copied earlier is now out of date. */
    uint64_t arrived_bytes = spans_total(delivery->arrived);
    spans_remove(&delivery->arrived, produced);
    if (delivery->location && spans_total(delivery->arrived) < arrived_bytes) {
        delivery->early_location = delivery->location;
        delivery->location = 0;
    }
    for (guint i = 1; i < holders->len; i++)
        spans_remove(&g_array_index(holders, Holder, i).spans, produced);
    spans_add_all(g_array_index(holders, Holder, 0).spans, produced);
    if (is_shared_with_host(output))
        arrive(delivery, produced, launch, 0);
}

static bool has_all_arrived(const Delivery *delivery, const GArray *holders) {
    bool has_all = delivery->arrived->len > 0;
    for (guint i = 0; i < holders->len && has_all; i++) {
        g_autoptr(GArray) missing = spans_without(g_array_index(holders, Holder, i).spans, delivery->arrived);
        has_all = missing->len == 0;
    }
    return has_all;
}

Delivery delivery_follow(const Binding *binding, size_t implied) {
    const Episode *episode = binding->episode;
    const Allocation *output = binding->output.allocation;
    Delivery delivery = {.arrived = spans_new()};
    g_autoptr(GArray) holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    g_array_set_clear_func(holders, holder_clear);
    g_array_append_val(holders, ((Holder){spans_new(), 0}));

    guint launches_seen = 0;
    for (guint i = 0; i < episode->trace->steps->len; i++) {
        /* Nothing after the episode can take back what has arrived. */
        if (launches_seen == episode->launches->len && has_all_arrived(&delivery, holders))
            break;
        const TraceStep *step = trace_step(episode->trace, i);
        if (launches_seen < episode->launches->len && step == episode_launch(episode, launches_seen)) {
            launches_seen++;
            follow_own_launch(&delivery, holders, step, binding, implied);
        } else if (launches_seen == 0) {
            if (step->kind == STEP_COPY && step->reaches_host && allocation_holds(output, step->from, 1))
                delivery.early_location = step->location;
        } else if (step->kind == STEP_COPY) {
            follow_copy(&delivery, holders, step);
        } else if (step->kind == STEP_FILL) {
            overwrite(&delivery, holders, span_at(step->to, step->size_bytes), step->location);
        } else {
            follow_other_launch(&delivery, holders, step);
        }
    }
    return delivery;
}

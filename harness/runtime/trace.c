#include "harness/runtime/trace.h"

#include <stdlib.h>
#include <string.h>

#include "harness/runtime/words.h"

/* Bounds the time spent on snapshots that turn out unchanged. */
enum { COMPARED_PER_KEPT_BYTE = 32 };

enum { MAX_REENACTMENT_CANDIDATES = 4, COMPARED_AT_ONCE = 16384 };

const Contents *snapshot_find(const GArray *snapshot, uint64_t address) {
    for (guint i = 0; i < snapshot->len; i++) {
        const Contents *contents = &g_array_index(snapshot, Contents, i);
        if (allocation_holds(contents->allocation, address, 1))
            return contents;
    }
    return NULL;
}

const uint8_t *snapshot_bytes(const GArray *snapshot, Span span) {
    const Contents *contents = snapshot_find(snapshot, span.start);
    if (!contents || !allocation_holds(contents->allocation, span.start, span_size(span)))
        return NULL;
    return (const uint8_t *)g_bytes_get_data(contents->bytes, NULL) +
           (span.start - contents->allocation->address);
}

Allocation *span_holder(const DeviceMemory *memory, Span span) {
    Allocation *allocation = memory_find_near(memory, span.start);
    return allocation && !allocation->freed && allocation_holds(allocation, span.start, span_size(span))
               ? allocation
               : NULL;
}

static void step_free(void *data) {
    TraceStep *step = data;
    if (step->kind == STEP_LAUNCH) {
        g_free((void *)step->launch.parameters);
        g_array_unref(step->reads);
        g_array_unref(step->writes);
        g_array_unref(step->before);
        g_array_unref(step->after);
    }
    g_bytes_unref(step->bytes);
    g_free(step);
}

/* g_bytes_hash() would take longer than the copy itself. */
static guint hash_quickly(const void *key) {
    Digest digest = {0};
    words_digest(&digest, g_bytes_get_data((GBytes *)key, NULL), g_bytes_get_size((GBytes *)key));
    return (guint)(digest.lanes[0] + 3 * digest.lanes[1] + 5 * digest.lanes[2] + 7 * digest.lanes[3]);
}

Trace *trace_new(uint64_t limit_mb) {
    Trace *trace = g_new0(Trace, 1);
    trace->limit_bytes = limit_mb << 20;
    trace->steps = g_ptr_array_new_with_free_func(step_free);
    trace->latest_contents = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    trace->carried_bytes =
        g_hash_table_new_full(hash_quickly, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return trace;
}

void trace_free(Trace *trace) {
    if (!trace)
        return;
    g_ptr_array_unref(trace->steps);
    g_hash_table_unref(trace->latest_contents);
    g_hash_table_unref(trace->carried_bytes);
    g_clear_pointer(&trace->latest_snapshot, g_array_unref);
    g_free(trace);
}

static TraceStep *add_step(Trace *trace, TraceStep step) {
    if (!trace)
        return NULL;
    trace->overflowed |= trace->steps->len == TRACE_MAX_STEPS;
    if (trace->overflowed)
        return NULL;
    TraceStep *kept = g_memdup2(&step, sizeof step);
    g_ptr_array_add(trace->steps, kept);
    return kept;
}

guint trace_index_of(const Trace *trace, const TraceStep *step) {
    guint index = 0;
    g_ptr_array_find(trace->steps, step, &index);
    return index;
}

/* A timing loop copies the same bytes again and again, so equal ones are shared. */
static GBytes *read_carried_bytes(Trace *trace, const TraceStep *copy) {
    void *data = g_malloc(copy->size_bytes);
    if (copy->target)
        allocation_read(copy->target, copy->to, data, copy->size_bytes);
    else
        allocation_read(copy->origin, copy->from, data, copy->size_bytes);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, copy->size_bytes);
    GBytes *earlier = g_hash_table_lookup(trace->carried_bytes, bytes);
    if (earlier)
        return g_bytes_ref(earlier);
    trace->kept_bytes += copy->size_bytes;
    g_hash_table_add(trace->carried_bytes, g_bytes_ref(bytes));
    return g_steal_pointer(&bytes);
}

void trace_add_transfer(Trace *trace, TraceStep step) {
    TraceStep *kept = add_step(trace, step);
    bool leaves_host = !step.origin || is_shared_with_host(step.origin);
    /* Past the limit, the next launch overflows the trace, and nothing after the last is replayed. */
    if (kept && step.kind == STEP_COPY && trace->launch_count > 0 && (step.origin || step.target) &&
        (leaves_host || step.reaches_host) && trace->kept_bytes <= trace->limit_bytes)
        kept->bytes = read_carried_bytes(trace, kept);
}

static bool still_holds(const Allocation *allocation, GBytes *contents) {
    gsize size_bytes;
    const uint8_t *then = g_bytes_get_data(contents, &size_bytes);
    bool is_same = size_bytes == allocation->size_bytes;
    for (uint64_t at = 0; is_same && at < size_bytes; at += COMPARED_AT_ONCE) {
        uint8_t now[COMPARED_AT_ONCE];
        const size_t size = MIN(size_bytes - at, sizeof now);
        allocation_read(allocation, allocation->address + at, now, size);
        is_same = memcmp(now, then + at, size) == 0;
    }
    return is_same;
}

/* Contents that have not changed are shared, so that a timing loop costs no more than one launch. Returns
 * NULL past the limits. */
static GBytes *read_contents(Trace *trace, const Allocation *allocation, bool may_have_changed) {
    GBytes *latest = g_hash_table_lookup(trace->latest_contents, allocation);
    trace->compared_bytes += may_have_changed ? allocation->size_bytes : 0;
    if (trace->compared_bytes > COMPARED_PER_KEPT_BYTE * trace->limit_bytes)
        return NULL;
    if (latest && (!may_have_changed || still_holds(allocation, latest)))
        return g_bytes_ref(latest);
    trace->kept_bytes += allocation->size_bytes;
    if (trace->kept_bytes > trace->limit_bytes)
        return NULL;
    GBytes *bytes = allocation_contents(allocation);
    g_hash_table_insert(trace->latest_contents, (void *)allocation, bytes);
    return g_bytes_ref(bytes);
}

static void contents_clear(void *contents) {
    g_bytes_unref(((Contents *)contents)->bytes);
}

GArray *snapshot_new(void) {
    GArray *snapshot = g_array_new(FALSE, FALSE, sizeof(Contents));
    g_array_set_clear_func(snapshot, contents_clear);
    return snapshot;
}

GArray *snapshot_of(const DeviceMemory *memory) {
    GArray *snapshot = snapshot_new();
    const GPtrArray *allocations = memory_allocations(memory);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = allocations->pdata[i];
        if (!allocation->freed)
            g_array_append_val(snapshot, ((Contents){allocation, allocation_contents(allocation)}));
    }
    return snapshot;
}

/* Unchanged contents are shared, so their addresses can be compared. */
static bool same_snapshot(const GArray *a, const GArray *b) {
    return a->len == b->len && (a->len == 0 || memcmp(a->data, b->data, a->len * sizeof(Contents)) == 0);
}

/* `writes` is all that the device has written since the latest snapshot, or NULL if that is not known. */
static GArray *take_snapshot(Trace *trace, const DeviceMemory *memory, const GArray *writes) {
    GArray *snapshot = snapshot_new();
    const GPtrArray *allocations = memory_allocations(memory);
    for (guint i = 0; i < allocations->len && !trace->overflowed; i++) {
        const Allocation *allocation = allocations->pdata[i];
        if (allocation->freed)
            continue;
        const bool may_have_changed = !writes || is_shared_with_host(allocation) ||
                                      allocation->kind == MEMORY_HEAP ||
                                      spans_cover(writes, span_of_allocation(allocation)) > 0;
        Contents contents = {allocation, read_contents(trace, allocation, may_have_changed)};
        trace->overflowed = !contents.bytes;
        if (contents.bytes)
            g_array_append_val(snapshot, contents);
    }
    if (trace->latest_snapshot && same_snapshot(trace->latest_snapshot, snapshot)) {
        g_array_unref(snapshot);
        return g_array_ref(trace->latest_snapshot);
    }
    trace->kept_bytes += snapshot->len * sizeof(Contents);
    g_clear_pointer(&trace->latest_snapshot, g_array_unref);
    trace->latest_snapshot = snapshot;
    return g_array_ref(snapshot);
}

TraceStep *trace_begin_launch(Trace *trace, const Launch *launch, Ticket ticket, const DeviceMemory *memory,
                              bool device_was_idle) {
    TraceStep *step = add_step(
        trace,
        (TraceStep){.kind = STEP_LAUNCH, .location = launch->location, .ticket = ticket, .launch = *launch});
    if (!step)
        return NULL;
    step->launch.parameters = g_memdup2(launch->parameters, ptx_kernel_info(launch->kernel)->parameter_bytes);
    step->number = trace->launch_count++;
    g_autoptr(GArray) nothing = spans_new();
    step->before = take_snapshot(trace, memory, device_was_idle ? nothing : NULL);
    return step;
}

static int by_number(const void *launch, const void *element) {
    const unsigned left = ((const TraceStep *)launch)->number,
                   right = (*(const TraceStep *const *)element)->number;
    return (left > right) - (left < right);
}

bool trace_is_among(const TraceStep *launch, const GPtrArray *launches) {
    return launch->kind == STEP_LAUNCH && launches->len > 0 &&
           bsearch(launch, launches->pdata, launches->len, sizeof *launches->pdata, by_number);
}

bool trace_same_launch(const Launch *a, const Launch *b) {
    size_t parameter_bytes = ptx_kernel_info(a->kernel)->parameter_bytes;
    return a->kernel == b->kernel && memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 &&
           memcmp(&a->block, &b->block, sizeof a->block) == 0 &&
           a->dynamic_shared_bytes == b->dynamic_shared_bytes &&
           (parameter_bytes == 0 || memcmp(a->parameters, b->parameters, parameter_bytes) == 0);
}

void trace_finish_launch(Trace *trace, TraceStep *step, bool finished, GArray *reads, GArray *writes,
                         const DeviceMemory *memory) {
    if (!step)
        return;
    step->finished = finished;
    step->reads = g_array_ref(reads);
    step->writes = g_array_ref(writes);
    step->after = take_snapshot(trace, memory, step->launch.grid_workspace ? NULL : writes);

    /* A timing loop's repeats add nothing. */
    guint count = trace->steps->len;
    TraceStep *previous = count > 1 ? trace->steps->pdata[count - 2] : NULL;
    if (previous && previous->kind == STEP_LAUNCH && trace_same_launch(&previous->launch, &step->launch) &&
        same_snapshot(previous->before, step->before) && same_snapshot(step->before, step->after)) {
        previous->repeats++;
        g_ptr_array_remove_index(trace->steps, count - 1);
    }
}

static bool memory_matches(const DeviceMemory *memory, const GArray *snapshot) {
    for (guint i = 0; i < snapshot->len; i++) {
        const Contents *then = &g_array_index(snapshot, Contents, i);
        const Allocation *now = memory_find_near(memory, then->allocation->address);
        if (!now || now->freed || now->address != then->allocation->address || !still_holds(now, then->bytes))
            return false;
    }
    return true;
}

void trace_repeat_writes(const TraceStep *launch, DeviceMemory *memory) {
    for (guint i = 0; i < launch->writes->len; i++) {
        Span span = spans_at(launch->writes, i);
        Allocation *target = span_holder(memory, span);
        if (target)
            allocation_write(target, span.start, snapshot_bytes(launch->after, span), span_size(span));
    }
}

const TraceStep *trace_reenact(const Trace *trace, const Launch *launch, DeviceMemory *memory,
                               guint *cursor) {
    unsigned compared = 0;
    for (guint i = 0; !trace->overflowed && i < trace->steps->len && compared < MAX_REENACTMENT_CANDIDATES;
         i++) {
        const guint index = (*cursor + i) % trace->steps->len;
        const TraceStep *step = trace_step(trace, index);
        if (step->kind != STEP_LAUNCH || !step->finished || !trace_same_launch(&step->launch, launch))
            continue;
        compared++;
        if (!memory_matches(memory, step->before))
            continue;
        trace_repeat_writes(step, memory);
        *cursor = index + (step->repeats == 0);
        return step;
    }
    return NULL;
}

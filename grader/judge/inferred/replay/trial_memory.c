#include "grader/judge/inferred/replay/trial_memory.h"

#include <string.h>

enum {
    WORD_BYTES = 4,
    /* Less than this says too little to be known again by its contents. */
    TELLING_BYTES = 16,
    MAX_FETCHES = 256,
    MAX_SEARCHES = 64, /* between two launches */
};

/* Data that the host was shown, beside what it stands for. */
typedef struct {
    Span at;
    uint8_t *shown, *actual;
} Fetch;

struct TrialMemory {
    const Binding *binding;
    DeviceMemory *device;
    DeviceMemory *host_view; /* the shared allocations, as the host last found or left them */
    GQueue fetches;          /* the latest first */
    unsigned searches;

    GArray *with_inputs; /* the episode's first snapshot, with the trial's inputs */
    GArray *all_inputs;  /* Span */
    GArray *inputs;      /* Span: where the program's inputs may still stand for themselves */
    GArray *unplaced;    /* Span: the inputs that do not hold the trial's values yet, or again */
    GArray *used;        /* Span: what the episode has read */
    GArray *computed;    /* Span: what the episode has written, and copies of that */
    bool is_ambiguous, has_second_copy;

    uint8_t *output;
    GArray *output_written;
};

static void fetch_free(void *data) {
    Fetch *fetch = data;
    g_free(fetch->shown);
    g_free(fetch->actual);
    g_free(fetch);
}

static void write_to(DeviceMemory *memory, Span span, const uint8_t *bytes) {
    Allocation *allocation = span_holder(memory, span);
    if (allocation)
        allocation_write(allocation, span.start, bytes, span_size(span));
}

static uint8_t *read_from(const DeviceMemory *memory, Span span) {
    const Allocation *allocation = span_holder(memory, span);
    uint8_t *bytes = allocation ? g_malloc(span_size(span)) : NULL;
    if (bytes)
        allocation_read(allocation, span.start, bytes, span_size(span));
    return bytes;
}

/* `bytes` may be NULL. */
static void allocate_once(DeviceMemory *memory, const Allocation *original, GBytes *bytes) {
    if (span_holder(memory, span_of_allocation(original)))
        return;
    if (!memory_allocate_like(memory, original))
        g_error("no memory is left for a trial");
    if (bytes)
        write_to(memory, span_of_allocation(original), g_bytes_get_data(bytes, NULL));
}

static void allocate(TrialMemory *self, const Allocation *original, GBytes *bytes) {
    allocate_once(self->device, original, bytes);
    if (is_shared_with_host(original))
        allocate_once(self->host_view, original, bytes);
}

/* All at once, since a kernel's own malloc would take their addresses. */
static void allocate_all(TrialMemory *self, const TraceStep *first) {
    const Trace *trace = self->binding->episode->trace;
    guint start = trace_index_of(trace, first),
          end = trace_index_of(trace, episode_last_launch(self->binding->episode));
    for (guint i = start; i <= end; i++) {
        const GArray *seen = trace_step(trace, i)->before;
        for (guint j = 0; seen && j < seen->len; j++)
            allocate(self, g_array_index(seen, Contents, j).allocation,
                     g_array_index(seen, Contents, j).bytes);
    }
    for (guint i = start; i < end; i++) {
        const TraceStep *step = trace_step(trace, i);
        if (step->origin)
            allocate(self, step->origin, NULL);
        if (step->target)
            allocate(self, step->target, NULL);
    }
}

static void store_input(TrialMemory *self, const Place *place, size_t count, const double *values) {
    const GArray *before = self->binding->episode->before;
    if (!snapshot_find(self->with_inputs, place->address)) {
        GBytes *own = snapshot_find(before, place->address)->bytes;
        Contents copy = {place->allocation, g_bytes_new(g_bytes_get_data(own, NULL), g_bytes_get_size(own))};
        g_array_append_val(self->with_inputs, copy);
    }
    place_store(place, (uint8_t *)place_first_bytes(place, self->with_inputs), count, values);
    g_autoptr(GArray) spans = place_spans(place, count);
    spans_add_all(self->inputs, spans);
}

/* The output starts as the program left it, which cannot be the answer to new inputs. But a maximum or the
 * like may start from the first input. */
static bool starts_from_first_input(const Binding *binding, size_t size) {
    const Place *output = &binding->output, *input = &binding->inputs[0];
    if (size > 1 || !arrays_are_reduced(binding->arrays) ||
        spans_cover(binding->episode->reads, place_element(output, 0)) == 0)
        return false;
    double start, first_input;
    place_load(output, place_first_bytes(output, binding->episode->before), 1, &start);
    place_load(input, place_first_bytes(input, binding->episode->before), 1, &first_input);
    return start == first_input && fabs(start) > 1;
}

TrialMemory *trial_memory_new(const Binding *binding, const Problem *problem, const TraceStep *first) {
    TrialMemory *self = g_new(TrialMemory, 1);
    *self = (TrialMemory){.binding = binding,
                          .device = memory_new(),
                          .host_view = memory_new(),
                          .with_inputs = snapshot_new(),
                          .inputs = spans_new(),
                          .used = spans_new(),
                          .computed = spans_new(),
                          .output = g_malloc(binding->output.allocation->size_bytes),
                          .output_written = spans_new()};
    allocate_all(self, first);
    if (starts_from_first_input(binding, problem->size))
        store_input(self, &binding->output, 1, problem->inputs[0]);
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Place *input = &binding->inputs[i];
        if (input->allocation)
            store_input(self, input, array_count(input->array, problem->size), problem->inputs[i]);
    }
    self->unplaced = g_array_copy(self->inputs);
    self->all_inputs = g_array_copy(self->inputs);
    return self;
}

void trial_memory_free(TrialMemory *self) {
    if (!self)
        return;
    memory_free(self->device);
    memory_free(self->host_view);
    g_queue_clear_full(&self->fetches, fetch_free);
    g_array_unref(self->with_inputs);
    g_array_unref(self->all_inputs);
    g_array_unref(self->inputs);
    g_array_unref(self->unplaced);
    g_array_unref(self->used);
    g_array_unref(self->computed);
    g_free(self->output);
    g_array_unref(self->output_written);
    g_free(self);
}

DeviceMemory *trial_memory_device(const TrialMemory *self) {
    return self->device;
}

bool trial_memory_is_ambiguous(const TrialMemory *self) {
    return self->is_ambiguous;
}

bool trial_memory_has_second_copy(const TrialMemory *self) {
    return self->has_second_copy;
}

static const Place *input_at(const TrialMemory *self, uint64_t address) {
    const Binding *binding = self->binding;
    const Place *nearest = &binding->output;
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Place *input = &binding->inputs[i];
        if (input->allocation && input->address <= address &&
            (nearest->address > address || input->address >= nearest->address))
            nearest = input;
    }
    return nearest;
}

/* An input that is sent again is an input again. But one that has been used may be cleared to serve as
 * scratch. */
static void note_overwritten(TrialMemory *self, Span span, bool looks_like_reset) {
    g_autoptr(GArray) whole = spans_of(span), inputs = spans_common(whole, self->inputs),
                      used = spans_common(inputs, self->used);
    spans_add_all(self->unplaced, inputs);
    spans_remove(&self->computed, whole);
    if (!looks_like_reset || used->len == 0 || input_at(self, span.start)->array->count == 1)
        return;
    Span first = spans_at(used, 0);
    g_autofree uint8_t *now = read_from(self->device, first);
    self->is_ambiguous |=
        memcmp(now, snapshot_bytes(self->binding->episode->before, first), span_size(first)) == 0;
    spans_remove(&self->inputs, used);
    spans_remove(&self->unplaced, used);
}

void trial_memory_fill(TrialMemory *self, Span to, uint8_t value) {
    DeviceMemory *both[] = {self->device, self->host_view};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        if (span_holder(both[i], to))
            allocation_fill(span_holder(both[i], to), to.start, value, span_size(to));
    note_overwritten(self, to, true);
}

/* Word by word, since the host may change a few. The latest fetch into a place is the one that it holds. */
static bool restore_in_place(const TrialMemory *self, Span from, const uint8_t *sent, uint8_t *restored) {
    g_autoptr(GArray) open = spans_of(from);
    bool any = false;
    for (const GList *link = self->fetches.head; link && open->len > 0; link = link->next) {
        const Fetch *fetch = link->data;
        if (spans_cover(open, fetch->at) == 0)
            continue;
        g_autoptr(GArray) fetched = spans_of(fetch->at), common = spans_common(fetched, open);
        for (guint i = 0; i < common->len; i++) {
            Span span = spans_at(common, i);
            for (uint64_t at = span.start; at < span.end; at += WORD_BYTES) {
                size_t size = MIN(WORD_BYTES, span.end - at), there = at - fetch->at.start,
                       here = at - from.start;
                if (memcmp(sent + here, fetch->shown + there, size) != 0)
                    continue;
                memcpy(restored + here, fetch->actual + there, size);
                any = true;
            }
        }
        spans_remove(&open, fetched);
    }
    return any;
}

static void restore_by_contents(TrialMemory *self, const uint8_t *sent, size_t size, uint8_t *restored) {
    if (size < TELLING_BYTES || memcmp(sent, sent + WORD_BYTES, size - WORD_BYTES) == 0 ||
        self->searches++ >= MAX_SEARCHES)
        return;
    for (const GList *link = self->fetches.head; link; link = link->next) {
        const Fetch *fetch = link->data;
        const uint8_t *found = memmem(fetch->shown, span_size(fetch->at), sent, size);
        if (found) {
            memcpy(restored, fetch->actual + (found - fetch->shown), size);
            return;
        }
    }
}

void trial_memory_upload(TrialMemory *self, Span to, uint64_t from, const uint8_t *bytes) {
    g_autofree uint8_t *restored = g_memdup2(bytes, span_size(to));
    if (!from || !restore_in_place(self, span_at(from, span_size(to)), bytes, restored))
        restore_by_contents(self, bytes, span_size(to), restored);
    write_to(self->device, to, restored);
    write_to(self->host_view, to, bytes);
    note_overwritten(self, to, span_size(to) < TELLING_BYTES);
}

static void notice_host_writes(TrialMemory *self, Span span, const uint8_t *now) {
    g_autofree uint8_t *then = read_from(self->host_view, span);
    if (!then || memcmp(then, now, span_size(span)) == 0)
        return;
    g_autoptr(GArray) changed = spans_new();
    for (uint64_t at = 0; at < span_size(span); at += WORD_BYTES) {
        size_t size = MIN(WORD_BYTES, span_size(span) - at);
        if (memcmp(then + at, now + at, size) != 0)
            spans_add(changed, span_at(span.start + at, size));
    }
    for (guint i = 0; i < changed->len; i++)
        trial_memory_upload(self, spans_at(changed, i), 0, now + (spans_at(changed, i).start - span.start));
}

static GArray *computed_part_of_copy(const TrialMemory *self, Span source, uint64_t to) {
    g_autoptr(GArray) whole = spans_of(source);
    GArray *part = spans_common(whole, self->computed);
    for (guint i = 0; i < part->len; i++) {
        Span *span = &g_array_index(part, Span, i);
        *span = span_at(span->start - source.start + to, span_size(*span));
    }
    return part;
}

void trial_memory_copy(TrialMemory *self, Span to, uint64_t from, const uint8_t *bytes) {
    Span source = span_at(from, span_size(to));
    Allocation *target = span_holder(self->device, to), *origin = span_holder(self->device, source);
    if (!target || !origin)
        return;
    if (bytes)
        notice_host_writes(self, source, bytes);
    allocation_copy(target, to.start, origin, from, span_size(to));
    /* A result that is copied over a used input is no input, even where it happens to equal one. */
    g_autoptr(GArray) results = computed_part_of_copy(self, source, to.start),
                      spent = spans_common(results, self->used);
    note_overwritten(self, to, false);
    spans_add_all(self->computed, results);
    spans_remove(&self->unplaced, spent);
    if (bytes && is_shared_with_host(target))
        trial_memory_show(self, to, to.start, bytes);
}

void trial_memory_show(TrialMemory *self, Span from, uint64_t to, const uint8_t *bytes) {
    if (to == from.start)
        write_to(self->host_view, from, bytes);
    else
        notice_host_writes(self, from, bytes);
    uint8_t *actual = read_from(self->device, from);
    if (!actual)
        return;
    Fetch fetch = {span_at(to, span_size(from)), g_memdup2(bytes, span_size(from)), actual};
    g_queue_push_head(&self->fetches, g_memdup2(&fetch, sizeof fetch));
    if (self->fetches.length > MAX_FETCHES)
        fetch_free(g_queue_pop_tail(&self->fetches));
}

/* An input may arrive late, or in chunks. Each element is replaced once it holds the value that the episode
 * read. */
static void place_inputs(TrialMemory *self, const GArray *snapshot) {
    g_autoptr(GArray) arrived = spans_new();
    for (guint i = 0; i < self->unplaced->len; i++) {
        Span span = spans_at(self->unplaced, i);
        const uint8_t *own = snapshot_bytes(self->binding->episode->before, span),
                      *programs = snapshot_bytes(snapshot, span);
        if (programs && memcmp(programs, own, span_size(span)) == 0) {
            spans_add(arrived, span);
            continue;
        }
        g_autofree uint8_t *ours = read_from(self->device, span);
        for (uint64_t at = 0, size; programs && at < span_size(span); at += size) {
            size = MIN(input_at(self, span.start + at)->array->type->size_bytes, span_size(span) - at);
            if (memcmp(programs + at, own + at, size) == 0 || memcmp(ours + at, own + at, size) == 0)
                spans_add(arrived, span_at(span.start + at, size));
        }
        /* Other data may equal a used input here and there by chance. */
        g_autoptr(GArray) whole = spans_of(span), used = spans_common(whole, self->used),
                          again = spans_common(used, arrived);
        self->is_ambiguous |= again->len > 0 && spans_total(again) < spans_total(used);
    }
    for (guint i = 0; i < arrived->len; i++)
        write_to(self->device, spans_at(arrived, i), snapshot_bytes(self->with_inputs, spans_at(arrived, i)));
    spans_remove(&self->unplaced, arrived);
}

void trial_memory_prepare(TrialMemory *self, const GArray *snapshot) {
    for (guint i = 0; i < snapshot->len; i++) {
        const Contents *contents = &g_array_index(snapshot, Contents, i);
        notice_host_writes(self, span_of_allocation(contents->allocation),
                           g_bytes_get_data(contents->bytes, NULL));
    }
    place_inputs(self, snapshot);
    self->searches = 0;
}

/* Whether the span holds a stretch of the program's own input, where the trial's is another. A few bytes, or
 * one value throughout, say too little unless they are all of it. */
static bool holds_own_input(const TrialMemory *self, Span span, Span input) {
    const uint8_t *own = snapshot_bytes(self->binding->episode->before, input);
    size_t size = MIN(span_size(span), span_size(input));
    if (size < TELLING_BYTES)
        return false;
    g_autofree uint8_t *now = read_from(self->device, span_at(span.start, size));
    if (!now || (size < span_size(input) && memcmp(now, now + WORD_BYTES, size - WORD_BYTES) == 0))
        return false;
    const uint8_t *found = memmem(own, span_size(input), now, size);
    return found && memcmp(snapshot_bytes(self->with_inputs, input) + (found - own), now, size) != 0;
}

void trial_memory_look_for_second_copy(TrialMemory *self, const GArray *reads) {
    g_autoptr(GArray) others = spans_without(reads, self->computed);
    for (guint i = 0; i < MIN(others->len, MAX_SEARCHES); i++)
        for (guint j = 0; j < MIN(self->all_inputs->len, MAX_INPUTS); j++)
            self->has_second_copy |=
                holds_own_input(self, spans_at(others, i), spans_at(self->all_inputs, j));
}

void trial_memory_note_launch(TrialMemory *self, const GArray *reads, const GArray *writes,
                              bool is_episodes) {
    g_autoptr(GArray) rewritten = spans_common(writes, self->inputs);
    if (!is_episodes) {
        spans_add_all(self->unplaced, rewritten);
        spans_remove(&self->computed, writes);
        return;
    }
    spans_add_all(self->used, reads);
    spans_add_all(self->computed, writes);
    spans_remove(&self->inputs, rewritten);
    spans_remove(&self->unplaced, rewritten);
    const Allocation *output =
        span_holder(self->device, span_of_allocation(self->binding->output.allocation));
    g_autoptr(GArray) whole = spans_of(span_of_allocation(output)), results = spans_common(whole, writes);
    for (guint i = 0; i < results->len; i++) {
        Span span = spans_at(results, i);
        allocation_read(output, span.start, self->output + (span.start - output->address), span_size(span));
    }
    spans_add_all(self->output_written, results);
}

uint8_t *trial_memory_output(const TrialMemory *self) {
    Span whole = span_of_allocation(self->binding->output.allocation);
    uint8_t *bytes = read_from(self->device, whole);
    for (guint i = 0; i < self->output_written->len; i++) {
        Span span = spans_at(self->output_written, i);
        memcpy(bytes + (span.start - whole.start), self->output + (span.start - whole.start),
               span_size(span));
    }
    return bytes;
}

/* Memory that the host shares with the device is written without any call. So before each launch it is
 * compared with a copy, and what has changed counts as supplied; what a launch stores there counts as
 * delivered. */
#include "grader/judge/declared/traffic.h"

#include <string.h>

#include "harness/memory/scramble.h"

enum { BLOCK_BYTES = 64, STRETCH_BYTES = 4096, LEAST_FED_WORDS = 1 << 24 };
#define WORD sizeof(uint32_t)

struct Traffic {
    DataTap tap;
    Tampering tampering;
    const TrafficSummary *model;
    size_t most_fed_words;
    TrafficSummary summary;
    GHashTable
        *copies;     /* Allocation * -> its bytes as the host supplied them, which a kernel may overwrite */
    GArray *stored;  /* Span: last written by a kernel */
    GArray *unread;  /* Span: supplied, and since then neither read nor written by a kernel */
    GArray *veiled;  /* Span: inputs that no kernel has overwritten */
    GPtrArray *lent; /* uint8_t *: while a library works, the true bytes of each span of `stored` */
};

static void forget(Traffic *traffic, Span span) {
    g_autoptr(GArray) gone = spans_of(span);
    GArray **const sets[] = {&traffic->stored, &traffic->unread, &traffic->veiled};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (spans_cover(*sets[i], span) > 0)
            spans_remove(sets[i], gone);
}

static uint8_t *copy_at(Traffic *traffic, const Allocation *allocation, uint64_t address) {
    uint8_t *copy = g_hash_table_lookup(traffic->copies, allocation);
    if (!copy)
        g_hash_table_insert(traffic->copies, (void *)allocation,
                            copy = g_malloc0(allocation->size_bytes + WORD));
    return copy + (address - allocation->address);
}

static void supply(Traffic *traffic, const Allocation *allocation, Span span) {
    forget(traffic, span);
    uint8_t *bytes = copy_at(traffic, allocation, span.start);
    allocation_read(allocation, span.start, bytes, span_size(span));
    spans_add(traffic->unread, span);
    const TrafficSummary *model = traffic->model;
    if (traffic->tampering == TAMPER_WITH_NOTHING)
        passages_note(traffic->summary.passages, model ? model->passages : NULL, bytes, span_size(span),
                      SHOWN_BY_HOST, (size_t[SHOWN_BY_COUNT]){0});
    if (traffic->tampering == TAMPER_TO_VEIL_INPUTS && bag_holds_most_of(model->fed, bytes, span_size(span)))
        spans_add(traffic->veiled, span);
}

static void scramble_bytes(uint8_t *bytes, Span span) {
    for (uint64_t i = 0; i < span_size(span); i++)
        bytes[i] ^= (uint8_t)(1 + scramble(span.start + i) % UINT8_MAX);
}

static void count_set_bytes(TrafficSummary *summary, const Allocation *origin, Span span) {
    for (uint64_t at = span.start; at < span.end; at += WORD) {
        bool is_set = cells_mark(origin->cells, at - origin->address) == MARK_DEFINED;
        *(is_set ? &summary->set_bytes : &summary->unset_bytes) += MIN(WORD, span.end - at);
    }
}

static void spoil(void *self, Span span, uint8_t *bytes) {
    const Traffic *traffic = self;
    const size_t size = span_size(span);
    if (traffic->tampering == TAMPER_TO_SCRAMBLE)
        scramble_bytes(bytes, span);
    for (size_t at = 0; traffic->tampering == TAMPER_TO_FLIP_ZEROS && at < size; at += WORD) {
        size_t length = MIN(WORD, size - at);
        memset(bytes + at, memcmp(bytes + at, &(uint32_t){0}, length) == 0 ? 0x41 : 0, length);
    }
}

/* Returns whether it changed the bytes. */
static bool deliver(Traffic *traffic, const Allocation *origin, Span span, uint8_t *bytes) {
    const size_t size = span_size(span);
    if (traffic->tampering == TAMPER_WITH_NOTHING)
        count_set_bytes(&traffic->summary, origin, span);
    if (traffic->tampering == TAMPER_WITH_NOTHING)
        passages_note(traffic->summary.passages, traffic->model ? traffic->model->passages : NULL, bytes,
                      size, SHOWN_BY_KERNEL, traffic->summary.delivered);
    spoil(traffic, span, bytes);
    return traffic->tampering == TAMPER_TO_SCRAMBLE || traffic->tampering == TAMPER_TO_FLIP_ZEROS;
}

static void on_download(void *self, const Allocation *origin, Span span, uint64_t to G_GNUC_UNUSED,
                        uint8_t *bytes) {
    Traffic *traffic = self;
    if (is_shared_with_host(origin))
        return;
    g_autoptr(GArray) whole = spans_of(span), stored = spans_common(traffic->stored, whole);
    for (guint i = 0; i < stored->len; i++)
        deliver(traffic, origin, spans_at(stored, i), bytes + (spans_at(stored, i).start - span.start));
    traffic->summary.returned_bytes += span_size(span) - spans_total(stored);
}

static void carry(GArray *spans, Span from, uint64_t to, const GArray *before) {
    g_autoptr(GArray) whole = spans_of(from), moved = spans_common(before, whole);
    for (guint i = 0; i < moved->len; i++)
        spans_add(spans, span_at(spans_at(moved, i).start - from.start + to, span_size(spans_at(moved, i))));
}

static void copy_on_device(Traffic *traffic, const Allocation *target, Span span, Span from) {
    g_autoptr(GArray) stored = spans_new(), whole = spans_of(from),
                      not_stored = spans_without(whole, traffic->stored), unread = spans_new(),
                      veiled = spans_new();
    carry(stored, from, span.start, traffic->stored);
    carry(unread, from, span.start, not_stored);
    carry(veiled, from, span.start, traffic->veiled);
    forget(traffic, span);
    spans_add_all(traffic->stored, stored);
    spans_add_all(traffic->unread, unread);
    spans_add_all(traffic->veiled, veiled);
    allocation_read(target, span.start, copy_at(traffic, target, span.start), span_size(span));
}

static void on_write(void *self, Allocation *target, Span span, const Allocation *origin, uint64_t from) {
    Traffic *traffic = self;
    if (!origin || is_shared_with_host(origin)) {
        supply(traffic, target, span);
    } else if (!is_shared_with_host(target)) {
        copy_on_device(traffic, target, span, span_at(from, span_size(span)));
    } else {
        uint8_t *bytes = copy_at(traffic, target, span.start);
        allocation_read(target, span.start, bytes, span_size(span));
        on_download(traffic, origin, span_at(from, span_size(span)), span.start, bytes);
        if (traffic->tampering != TAMPER_WITH_NOTHING)
            allocation_write(target, span.start, bytes, span_size(span));
        copy_on_device(traffic, target, span, span_at(from, span_size(span)));
    }
}

/* The first block from `offset` on that the host has changed, or else the end. Most stretches have none. */
static uint64_t find_change(const Allocation *allocation, const uint8_t *copy, uint64_t offset) {
    const uint8_t *bytes = allocation->cells->bytes;
    for (uint64_t step = STRETCH_BYTES; step >= BLOCK_BYTES; step /= STRETCH_BYTES / BLOCK_BYTES)
        while (offset < allocation->size_bytes &&
               memcmp(bytes + offset, copy + offset, MIN(step, allocation->size_bytes - offset)) == 0)
            offset += step;
    return MIN(offset, allocation->size_bytes);
}

static void notice_host_writes(Traffic *traffic, const Allocation *allocation) {
    const uint8_t *copy = copy_at(traffic, allocation, allocation->address);
    for (uint64_t start = 0, end; (start = find_change(allocation, copy, start)) < allocation->size_bytes;
         start = end) {
        for (end = start; end < allocation->size_bytes && find_change(allocation, copy, end) == end;)
            end = MIN(end + BLOCK_BYTES, allocation->size_bytes);
        supply(traffic, allocation, span_at(allocation->address + start, end - start));
    }
}

/* Doing it twice undoes it. */
static void veil(const Traffic *traffic, const DeviceMemory *memory) {
    for (guint i = 0; i < traffic->veiled->len; i++) {
        Span span = spans_at(traffic->veiled, i);
        Allocation *allocation = memory_find_near(memory, span.start);
        if (allocation->freed)
            continue;
        g_autofree uint8_t *bytes = g_malloc(span_size(span));
        allocation_read(allocation, span.start, bytes, span_size(span));
        scramble_bytes(bytes, span);
        allocation_write(allocation, span.start, bytes, span_size(span));
    }
}

static gboolean is_freed(void *allocation, void *copy, void *unused) {
    (void)copy, (void)unused;
    return ((const Allocation *)allocation)->freed;
}

static void before_launch(void *self, DeviceMemory *memory) {
    Traffic *traffic = self;
    traffic->summary.launches++;
    g_hash_table_foreach_remove(traffic->copies, is_freed, NULL);
    const GPtrArray *allocations = memory_allocations(memory);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = allocations->pdata[i];
        if (!allocation->freed && is_shared_with_host(allocation))
            notice_host_writes(traffic, allocation);
    }
    veil(traffic, memory);
}

/* Whole words, so that it does not matter which of a word's bytes a kernel reads. */
static void note_fed(Traffic *traffic, const DeviceMemory *memory, const GArray *reads) {
    g_autoptr(GArray) fed = spans_common(traffic->unread, reads), words = spans_new();
    for (guint i = 0; i < fed->len; i++)
        spans_add(words, (Span){spans_at(fed, i).start / WORD * WORD,
                                (spans_at(fed, i).end + WORD - 1) / WORD * WORD});
    for (guint i = 0; i < words->len; i++) {
        Span span = spans_at(words, i);
        bag_add(traffic->summary.fed, copy_at(traffic, memory_find_near(memory, span.start), span.start),
                span_size(span), traffic->most_fed_words);
    }
    spans_remove(&traffic->unread, words);
}

static void after_launch(void *self, DeviceMemory *memory, const GArray *reads, const GArray *writes) {
    Traffic *traffic = self;
    if (traffic->tampering == TAMPER_WITH_NOTHING)
        note_fed(traffic, memory, reads);
    spans_remove(&traffic->unread, writes);
    spans_remove(&traffic->veiled, writes);
    spans_add_all(traffic->stored, writes);
    veil(traffic, memory);
    for (guint i = 0; i < writes->len; i++) {
        Span span = spans_at(writes, i);
        Allocation *allocation = memory_find_near(memory, span.start);
        if (!is_shared_with_host(allocation))
            continue;
        uint8_t *bytes = copy_at(traffic, allocation, span.start);
        allocation_read(allocation, span.start, bytes, span_size(span));
        if (deliver(traffic, allocation, span, bytes))
            allocation_write(allocation, span.start, bytes, span_size(span));
    }
}

/* NULL where the host cannot be shown other bytes than a kernel stored, or already has been. */
static Allocation *private_holder(const DeviceMemory *memory, Span span) {
    Allocation *allocation = span_holder(memory, span);
    return allocation && !is_shared_with_host(allocation) ? allocation : NULL;
}

/* A library stands on the host's side, and may read anything that the kernels have stored. */
static void before_library(void *self, DeviceMemory *memory) {
    Traffic *traffic = self;
    for (guint i = 0; i < traffic->stored->len; i++) {
        Span span = spans_at(traffic->stored, i);
        Allocation *allocation = private_holder(memory, span);
        uint8_t *bytes = allocation ? g_malloc(span_size(span)) : NULL;
        g_ptr_array_add(traffic->lent, bytes);
        if (!allocation)
            continue;
        allocation_read(allocation, span.start, bytes, span_size(span));
        g_autofree uint8_t *shown = traffic->tampering ? g_memdup2(bytes, span_size(span)) : NULL;
        if (shown && deliver(traffic, allocation, span, shown))
            allocation_write(allocation, span.start, shown, span_size(span));
    }
}

static void after_library(void *self, DeviceMemory *memory, const GArray *reads, const GArray *writes) {
    Traffic *traffic = self;
    for (guint i = 0; i < traffic->stored->len; i++) {
        Span span = spans_at(traffic->stored, i);
        uint8_t *bytes = traffic->lent->pdata[i];
        if (!bytes)
            continue;
        Allocation *allocation = private_holder(memory, span);
        g_autoptr(GArray) whole = spans_of(span), parts = traffic->tampering ? spans_without(whole, writes)
                                                                             : spans_common(whole, reads);
        for (guint k = 0; k < parts->len; k++) {
            Span part = spans_at(parts, k);
            if (traffic->tampering)
                allocation_write(allocation, part.start, bytes + (part.start - span.start), span_size(part));
            else
                deliver(traffic, allocation, part, bytes + (part.start - span.start));
        }
    }
    g_ptr_array_set_size(traffic->lent, 0);
}

Traffic *traffic_new(Tampering tampering, const TrafficSummary *model, uint64_t input_bytes) {
    Traffic *traffic = g_new(Traffic, 1);
    *traffic = (Traffic){.tap = {.self = traffic,
                                 .on_write = on_write,
                                 .on_download = on_download,
                                 .before_launch = before_launch,
                                 .after_launch = after_launch,
                                 .before_library = before_library,
                                 .after_library = after_library,
                                 .on_library_result = spoil},
                         .tampering = tampering,
                         .model = model,
                         .most_fed_words = MAX(LEAST_FED_WORDS, 2 * input_bytes / WORD),
                         .summary = {.fed = bag_new(), .passages = passages_new()},
                         .copies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .stored = spans_new(),
                         .unread = spans_new(),
                         .veiled = spans_new(),
                         .lent = g_ptr_array_new_with_free_func(g_free)};
    return traffic;
}

const DataTap *traffic_tap(const Traffic *traffic) {
    return &traffic->tap;
}

bool traffic_answer_is_unset(const TrafficSummary *traffic, const TrafficSummary *model) {
    return model && traffic->unset_bytes > 0 && traffic->set_bytes < model->set_bytes;
}

TrafficSummary traffic_finish(Traffic *traffic) {
    TrafficSummary summary = traffic->summary;
    bag_close(summary.fed);
    g_hash_table_unref(traffic->copies);
    g_array_unref(traffic->stored);
    g_array_unref(traffic->unread);
    g_array_unref(traffic->veiled);
    g_ptr_array_unref(traffic->lent);
    g_free(traffic);
    return summary;
}

void traffic_summary_clear(TrafficSummary *summary) {
    g_clear_pointer(&summary->fed, g_array_unref);
    g_clear_pointer(&summary->passages, g_hash_table_unref);
}

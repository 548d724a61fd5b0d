#include "harness/runtime/footprint.h"

enum { WORD_BITS = 64 };

typedef enum { READ_FIRST, WRITTEN, FLAG_COUNT } Flag;

/* A bit of each flag for each byte of an allocation. Pages that are never touched cost nothing. */
typedef struct {
    const Allocation *allocation;
    uint64_t (*flags)[FLAG_COUNT];
    Span touched; /* offsets */
} Marks;

struct Footprint {
    GHashTable *marks; /* Allocation * -> Marks * */
    Marks *latest;
};

static void marks_free(void *marks) {
    g_free(((Marks *)marks)->flags);
    g_free(marks);
}

Footprint *footprint_new(void) {
    Footprint *footprint = g_new0(Footprint, 1);
    footprint->marks = g_hash_table_new_full(NULL, NULL, NULL, marks_free);
    return footprint;
}

static Marks *marks_for(Footprint *footprint, const Allocation *allocation) {
    Marks *marks = g_hash_table_lookup(footprint->marks, allocation);
    if (!marks) {
        marks = g_new(Marks, 1);
        *marks = (Marks){allocation,
                         g_malloc0_n(allocation->size_bytes / WORD_BITS + 1, sizeof *marks->flags),
                         {UINT64_MAX, 0}};
        g_hash_table_insert(footprint->marks, (void *)allocation, marks);
    }
    return marks;
}

static inline void mark(Marks *marks, const WarpAccess *access, uint64_t address, uint64_t size_bytes) {
    const Span offsets = span_at(address - access->allocation->address, size_bytes);
    for (uint64_t at = offsets.start, count; at < offsets.end; at += count) {
        count = MIN(offsets.end - at, WORD_BITS - at % WORD_BITS);
        const uint64_t bits = UINT64_MAX >> (WORD_BITS - count) << at % WORD_BITS;
        uint64_t *flags = marks->flags[at / WORD_BITS];
        flags[READ_FIRST] |= access->reads ? bits & ~flags[WRITTEN] : 0;
        flags[WRITTEN] |= access->writes ? bits : 0;
    }
    marks->touched = (Span){MIN(marks->touched.start, offsets.start), MAX(marks->touched.end, offsets.end)};
}

void footprint_watch(void *watcher, const WarpAccess *access) {
    Footprint *footprint = watcher;
    if (!footprint->latest || footprint->latest->allocation != access->allocation)
        footprint->latest = marks_for(footprint, access->allocation);
    if (access->is_consecutive) {
        __builtin_prefetch(footprint->latest->flags[access->next_offset / WORD_BITS]);
        mark(footprint->latest, access, access->addresses[0], (uint64_t)access->size_bytes * WARP_SIZE);
        return;
    }
    uint64_t previous = 0;
    FOR_EACH_LANE(lane, access->lanes) {
        if (access->addresses[lane] != previous)
            mark(footprint->latest, access, access->addresses[lane], access->size_bytes);
        previous = access->addresses[lane];
    }
}

/* The first offset from `at` on whose flag is so, or else the end of what was touched. */
static uint64_t find_flag(const Marks *marks, Flag flag, bool is_set, uint64_t at) {
    for (; at < marks->touched.end; at += WORD_BITS - at % WORD_BITS) {
        uint64_t word = marks->flags[at / WORD_BITS][flag];
        uint64_t matches = (is_set ? word : ~word) >> at % WORD_BITS;
        if (matches)
            return at + (uint64_t)__builtin_ctzll(matches);
    }
    return marks->touched.end;
}

static void add_flagged(const Marks *marks, Flag flag, GArray *spans) {
    for (uint64_t end = marks->touched.start; end < marks->touched.end;) {
        uint64_t start = find_flag(marks, flag, true, end);
        end = find_flag(marks, flag, false, start);
        spans_add(spans, span_at(marks->allocation->address + start, end - start));
    }
}

static int by_address(const void *a, const void *b) {
    return ((const Marks *)a)->allocation->address < ((const Marks *)b)->allocation->address ? -1 : 1;
}

void footprint_finish(Footprint *footprint, GArray *reads, GArray *writes) {
    /* In rising order, so that every span is appended. */
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(footprint->marks), by_address);
    for (GList *marks = all; marks; marks = marks->next) {
        add_flagged(marks->data, READ_FIRST, reads);
        add_flagged(marks->data, WRITTEN, writes);
    }
    g_hash_table_unref(footprint->marks);
    g_free(footprint);
}

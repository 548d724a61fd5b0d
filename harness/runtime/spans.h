/* Sets of device addresses: a GArray of Span, sorted, with no two touching. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end; /* end is exclusive */
} Span;

static inline Span span_at(uint64_t start, uint64_t size) {
    return (Span){start, start + size};
}

static inline uint64_t span_size(Span span) {
    return span.end > span.start ? span.end - span.start : 0;
}

/* May be empty. */
static inline Span span_overlap(Span a, Span b) {
    return (Span){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline Span spans_at(const GArray *spans, guint index) {
    return g_array_index(spans, Span, index);
}

GArray *spans_new(void);
GArray *spans_of(Span span);
void spans_add(GArray *spans, Span span);
void spans_add_all(GArray *spans, const GArray *more);

/* New sets. */
GArray *spans_common(const GArray *a, const GArray *b);
GArray *spans_without(const GArray *spans, const GArray *removed);

/* Puts a new set in place of `*spans`. Returns whether any of `removed` were there. */
bool spans_remove(GArray **spans, const GArray *removed);

/* How many of the span's addresses are in the set. */
uint64_t spans_cover(const GArray *spans, Span span);
uint64_t spans_total(const GArray *spans);

#include "harness/runtime/spans.h"

GArray *spans_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Span));
}

/* The index of the first span that ends at or after the address. */
static guint first_reaching(const GArray *spans, uint64_t address) {
    guint low = 0, high = spans->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (spans_at(spans, middle).end < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void spans_add(GArray *spans, Span span) {
    if (span_size(span) == 0)
        return;
    /* Most come in rising order. */
    if (spans->len == 0 || spans_at(spans, spans->len - 1).end < span.start) {
        g_array_append_val(spans, span);
        return;
    }
    guint first = first_reaching(spans, span.start), next = first;
    for (; next < spans->len && spans_at(spans, next).start <= span.end; next++)
        span = (Span){MIN(span.start, spans_at(spans, next).start), MAX(span.end, spans_at(spans, next).end)};
    if (next == first) {
        g_array_insert_val(spans, first, span);
        return;
    }
    g_array_index(spans, Span, first) = span;
    g_array_remove_range(spans, first + 1, next - first - 1);
}

void spans_add_all(GArray *spans, const GArray *more) {
    /* In rising order, since adding in the middle moves all that follows. */
    guint kept = more->len ? first_reaching(spans, spans_at(more, 0).start) : spans->len;
    g_autoptr(GArray) later = spans_new();
    if (kept < spans->len)
        g_array_append_vals(later, &g_array_index(spans, Span, kept), spans->len - kept);
    g_array_set_size(spans, kept);
    for (guint i = 0, k = 0; i < later->len || k < more->len;) {
        bool takes_own =
            k == more->len || (i < later->len && spans_at(later, i).start < spans_at(more, k).start);
        spans_add(spans, takes_own ? spans_at(later, i++) : spans_at(more, k++));
    }
}

GArray *spans_common(const GArray *a, const GArray *b) {
    GArray *common = spans_new();
    for (guint i = 0; i < a->len; i++) {
        Span span = spans_at(a, i);
        for (guint j = first_reaching(b, span.start); j < b->len && spans_at(b, j).start < span.end; j++)
            spans_add(common, span_overlap(span, spans_at(b, j)));
    }
    return common;
}

GArray *spans_without(const GArray *spans, const GArray *removed) {
    g_autoptr(GArray) rest = spans_new();
    uint64_t start = 0;
    for (guint i = 0; i < removed->len; i++) {
        spans_add(rest, (Span){start, spans_at(removed, i).start});
        start = spans_at(removed, i).end;
    }
    spans_add(rest, (Span){start, UINT64_MAX});
    return spans_common(spans, rest);
}

bool spans_remove(GArray **spans, const GArray *removed) {
    g_autoptr(GArray) old = *spans;
    *spans = spans_without(old, removed);
    return spans_total(*spans) < spans_total(old);
}

uint64_t spans_cover(const GArray *spans, Span span) {
    uint64_t covered = 0;
    for (guint i = first_reaching(spans, span.start); i < spans->len && spans_at(spans, i).start < span.end;
         i++)
        covered += span_size(span_overlap(span, spans_at(spans, i)));
    return covered;
}

uint64_t spans_total(const GArray *spans) {
    return spans_cover(spans, (Span){0, UINT64_MAX});
}

GArray *spans_of(Span span) {
    GArray *spans = spans_new();
    spans_add(spans, span);
    return spans;
}

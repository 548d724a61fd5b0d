#include "harness/runtime/fetches.h"

#include "harness/runtime/registered.h"

/* Each piece that is read takes a report of the sanitizer's. */
enum { MOST_PIECES = 1024, LEAST_PIECE_BYTES = 32 };

static bool is_watched(const Runtime *runtime, const Allocation *allocation) {
    return runtime->options->fetched_bytes && allocation && is_shared_with_host(allocation) &&
           !registered_is_mirror(runtime, allocation);
}

static Span pieces_around(const Allocation *allocation, Span span) {
    const uint64_t piece = (allocation->size_bytes / MOST_PIECES / LEAST_PIECE_BYTES + 1) * LEAST_PIECE_BYTES;
    return span_overlap((Span){span.start / piece * piece, (span.end + piece - 1) / piece * piece},
                        span_of_allocation(allocation));
}

/* Returns how many of their bytes had yet to be fetched. */
static uint64_t take_out(Runtime *runtime, const GArray *spans) {
    g_autoptr(GArray) rest = spans_without(runtime->unfetched, spans);
    const uint64_t bytes = spans_total(runtime->unfetched) - spans_total(rest);
    spans_add_all(g_array_set_size(runtime->unfetched, 0), rest);
    return bytes;
}

void fetches_note_stores(Runtime *runtime, const GArray *writes) {
    for (guint i = 0; runtime->options->fetched_bytes && i < writes->len; i++) {
        const Allocation *allocation = memory_find_near(runtime->run->memory, spans_at(writes, i).start);
        if (is_watched(runtime, allocation))
            spans_add(runtime->unfetched, pieces_around(allocation, spans_at(writes, i)));
    }
}

void fetches_note_copy(Runtime *runtime, const Transfer *transfer, const GArray *reads,
                       const GArray *writes) {
    const Allocation *from = transfer->from.allocation, *to = transfer->to.allocation;
    if (!runtime->options->fetched_bytes || !from)
        return;
    if (to && to->kind != MEMORY_PINNED)
        fetches_note_stores(runtime, writes);
    else
        *runtime->options->fetched_bytes +=
            is_shared_with_host(from) ? take_out(runtime, reads) : spans_total(reads);
}

void fetches_close(Runtime *runtime, const Allocation *allocation) {
    for (guint i = 0; i < runtime->unfetched->len; i++) {
        const Span span = span_overlap(spans_at(runtime->unfetched, i), span_of_allocation(allocation));
        if (span_size(span) > 0)
            host_command(&runtime->host, COMMAND_FORBID, span.start, span_size(span));
    }
}

bool fetches_note_access(Runtime *runtime, const Allocation *allocation, HostAccess access) {
    if (!is_watched(runtime, allocation) || !allocation_holds(allocation, access.address, access.size_bytes))
        return false;
    const Span pieces = pieces_around(allocation, span_at(access.address, access.size_bytes));
    g_autoptr(GArray) reached = spans_of(pieces);
    const uint64_t bytes = take_out(runtime, reached);
    if (bytes == 0)
        return false;
    *runtime->options->fetched_bytes += access.is_write ? 0 : bytes;
    host_command(&runtime->host, COMMAND_ALLOW, pieces.start, span_size(pieces));
    return true;
}

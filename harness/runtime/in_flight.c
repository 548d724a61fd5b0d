#include "harness/runtime/in_flight.h"

#include "harness/runtime/fetches.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/registered.h"

/* Past these, uses are forgotten or ignored, which can only let a mistake pass. */
enum { MAX_USES = 1024, MAX_SPANS_OF_ONE_CALL = 64 };

enum { SANITIZER_GRANULE_BYTES = 8 };

/* What the host may do with the memory meanwhile. */
typedef enum {
    SHARED_NEVER,
    SHARED_ATOMICALLY, /* read it, and update it atomically */
    SHARED_AS_SIGNAL,  /* likewise, and a read counts as a wait */
} UseKind;

typedef struct {
    const Allocation *allocation;
    Span span;
    Ticket ticket;
    Location location;
    UseKind kind;
    bool is_launch, is_library_call, is_write;
    bool is_update; /* by a launch that also reads it, perhaps atomically */
} Use;

GArray *in_flight_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Use));
}

static Use *use_at(const Runtime *runtime, guint index) {
    return &g_array_index(runtime->in_flight, Use, index);
}

static const char *work_name(const Use *use) {
    return use->is_launch ? "kernel" : use->is_library_call ? "library call" : "copy";
}

static uint64_t page_floor(uint64_t address) {
    return address / SHIM_PAGE_BYTES * SHIM_PAGE_BYTES;
}

static bool is_guarded(const Runtime *runtime, const Allocation *allocation) {
    return is_shared_with_host(allocation) && !allocation->freed && !runtime->options->rehearsal;
}

/* Memory that is only being read stays readable, which needs the processor's page-sized protection. */
static void close_to_host(Runtime *runtime, const Use *use) {
    if (!is_guarded(runtime, use->allocation) || (use->kind != SHARED_NEVER && !use->is_write))
        return;
    Span span =
        span_at(registered_host_address(runtime, use->allocation, use->span.start), span_size(use->span));
    if (use->is_write) {
        /* The sanitizer cannot forbid only the start of a granule. in_flight_host_access() excuses the rest.
         */
        uint64_t room = use->allocation->address + use->allocation->size_bytes - use->span.end;
        host_command(&runtime->host, COMMAND_FORBID, span.start,
                     span_size(span) + MIN(-span.end % SANITIZER_GRANULE_BYTES, room));
        return;
    }
    /* Nothing else lies in the last page of an allocation of ours. */
    bool to_the_end = span.end == use->allocation->address + use->allocation->size_bytes;
    Span pages = {page_floor(span.start + SHIM_PAGE_BYTES - 1),
                  page_floor(span.end + (to_the_end ? SHIM_PAGE_BYTES - 1 : 0))};
    if (span_size(pages) > 0)
        host_command(&runtime->host, COMMAND_READ_ONLY, pages.start, span_size(pages));
}

void in_flight_open(Runtime *runtime, const Allocation *allocation) {
    if (!is_guarded(runtime, allocation))
        return;
    host_command(&runtime->host, registered_is_mirror(runtime, allocation) ? COMMAND_ALLOW : COMMAND_OPEN,
                 registered_host_address(runtime, allocation, allocation->address), allocation->size_bytes);
    fetches_close(runtime, allocation);
}

void in_flight_close(Runtime *runtime, const Allocation *allocation) {
    for (guint i = 0; is_guarded(runtime, allocation) && i < runtime->in_flight->len; i++)
        if (use_at(runtime, i)->allocation == allocation)
            close_to_host(runtime, use_at(runtime, i));
}

static void reopen(Runtime *runtime, const Allocation *allocation) {
    in_flight_open(runtime, allocation);
    in_flight_close(runtime, allocation);
}

static void report_unordered(Runtime *runtime, const Use *earlier, const Use *later) {
    g_autofree char *name = allocation_describe(later->allocation);
    bool in_graph = ordering_is_in_graph(runtime->ordering, earlier->ticket);
    bool both_in_graph = in_graph && ordering_is_in_graph(runtime->ordering, later->ticket);
    Finding *finding = runtime_mistake(runtime, FINDING_MISSING_SYNC, later->allocation,
                                       "this %s %s %s while a %s in %s may still be %s it", work_name(later),
                                       later->is_write ? "writes" : "reads", name, work_name(earlier),
                                       both_in_graph ? "another node"
                                       : in_graph    ? "a graph"
                                                     : "another stream",
                                       earlier->is_write ? "writing" : "reading");
    finding_label(finding, "does not wait for the other %s", both_in_graph ? "node" : "stream");
    finding_relate(finding, earlier->location, "started here, and may not have finished");
    finding_hint(finding,
                 both_in_graph
                     ? "nodes with no edge between them run in any order: make the other node a dependency "
                       "of this one or, in a capture, use one stream or cudaStreamWaitEvent. Two graphs need "
                       "one stream likewise"
                     : "streams run in any order: put both in one stream, or wait for the first with "
                       "cudaStreamSynchronize or cudaStreamWaitEvent");
}

static void add_use(Runtime *runtime, Use use) {
    for (guint i = 0; i < runtime->in_flight->len; i++) {
        Use *earlier = use_at(runtime, i);
        if (span_size(span_overlap(earlier->span, use.span)) == 0)
            continue;
        if (!ordering_precedes(runtime->ordering, earlier->ticket, use.ticket) &&
            (earlier->is_write || use.is_write) && !(earlier->is_update && use.is_update))
            report_unordered(runtime, earlier, &use);
        if (earlier->ticket.stream == use.ticket.stream && earlier->is_write == use.is_write &&
            earlier->span.start == use.span.start && earlier->span.end == use.span.end)
            g_array_remove_index(runtime->in_flight, i--);
    }
    if (runtime->in_flight->len == MAX_USES)
        return;
    g_array_append_val(runtime->in_flight, use);
    close_to_host(runtime, &use);
}

static void add_uses(Runtime *runtime, Use use, const GArray *spans, const GArray *other_way) {
    for (guint i = 0; i < MIN(spans->len, MAX_SPANS_OF_ONE_CALL); i++) {
        use.span = spans_at(spans, i);
        use.allocation = memory_find_near(runtime->run->memory, use.span.start);
        use.is_update = use.is_launch && spans_cover(other_way, use.span) > 0;
        if (use.allocation)
            add_use(runtime, use);
    }
}

static void add_split(Runtime *runtime, Use use, const GArray *spans, const GArray *other_way,
                      const Sharing *sharing) {
    if (!sharing) {
        add_uses(runtime, use, spans, other_way);
        return;
    }
    const GArray *shared = sharing_spans(sharing);
    g_autoptr(GArray) exclusive = spans_without(spans, shared), common = spans_common(spans, shared);
    add_uses(runtime, use, exclusive, other_way);
    use.kind = sharing_signals(sharing) ? SHARED_AS_SIGNAL : SHARED_ATOMICALLY;
    add_uses(runtime, use, common, other_way);
}

void in_flight_add(Runtime *runtime, Work work) {
    Use use = {.ticket = work.ticket,
               .location = runtime->location,
               .is_launch = work.is_launch,
               .is_library_call = work.is_library_call};
    add_split(runtime, use, work.reads, work.writes, work.sharing);
    use.is_write = true;
    add_split(runtime, use, work.writes, work.reads, work.sharing);
}

void in_flight_check_free(Runtime *runtime, const Allocation *allocation, const Ticket *ticket) {
    for (guint i = 0; i < runtime->in_flight->len; i++) {
        const Use *use = use_at(runtime, i);
        if (use->allocation != allocation ||
            (ticket && ordering_precedes(runtime->ordering, use->ticket, *ticket)))
            continue;
        g_autofree char *name = allocation_describe(allocation);
        Finding *finding = runtime_mistake(runtime, FINDING_MISSING_SYNC, allocation,
                                           "%s frees %s while a %s may still be %s it", runtime->name, name,
                                           work_name(use), use->is_write ? "writing" : "reading");
        finding_label(finding, ticket ? "does not wait for the other stream"
                                      : "does not wait, for memory from cudaMallocAsync");
        finding_relate(finding, use->location, "started here, and may not have finished");
        finding_hint(
            finding,
            "free it with cudaFreeAsync in the stream that uses it last, or wait for that stream first");
        return;
    }
}

void in_flight_retire(Runtime *runtime) {
    g_autoptr(GPtrArray) released = g_ptr_array_new();
    for (guint i = runtime->in_flight->len; i-- > 0;) {
        const Use *use = use_at(runtime, i);
        if (!ordering_host_has_awaited(runtime->ordering, use->ticket))
            continue;
        if (!g_ptr_array_find(released, use->allocation, NULL))
            g_ptr_array_add(released, (void *)use->allocation);
        g_array_remove_index(runtime->in_flight, i);
    }
    for (guint i = 0; i < released->len; i++)
        reopen(runtime, released->pdata[i]);
}

/* An x86 instruction with the LOCK prefix, or an exchange, which needs none. */
static bool is_atomic_instruction(Runtime *runtime, uint64_t address) {
    enum { LOCK = 0xF0, OPERAND_SIZE = 0x66, REX = 0x40, EXCHANGE = 0x86 };
    uint8_t bytes[4] = {0};
    host_read(&runtime->host, address, bytes, sizeof bytes);
    size_t i = 0;
    while (i + 1 < sizeof bytes && (bytes[i] == OPERAND_SIZE || (bytes[i] & 0xF0) == REX))
        i++;
    return bytes[i] == LOCK || (bytes[i] & 0xFE) == EXCHANGE;
}

/* The sanitizer does not say whether an access is atomic. So the page is made read-only, and the write that
 * follows faults at the very instruction. A read is the same instruction either way. */
static bool may_share(Runtime *runtime, Use use, HostAccess access) {
    if (access.instruction) {
        if (!is_atomic_instruction(runtime, access.instruction))
            return false;
        reopen(runtime, use.allocation);
        return true;
    }
    if (!access.is_write && use.kind == SHARED_AS_SIGNAL) {
        ordering_wait(runtime, use.ticket);
        return true;
    }
    g_autofree char *name = allocation_describe(use.allocation);
    if (!access.is_write)
        findings_advise(
            runtime->run->findings, "value-in-flight", runtime->location,
            "the host reads %s while the kernel on %s may still be updating it; if you want the final value, "
            "call cudaDeviceSynchronize() before this line",
            name, location_text(use.location));
    if (!registered_is_mirror(runtime, use.allocation)) {
        runtime->watches_pages = true;
        host_command(&runtime->host, COMMAND_READ_ONLY, page_floor(access.address), SHIM_PAGE_BYTES);
    }
    return true;
}

static void report_host_access(Runtime *runtime, const Use *culprit, HostAccess access) {
    g_autofree char *name = allocation_describe(culprit->allocation);
    Finding *finding =
        runtime_mistake(runtime, FINDING_MISSING_SYNC, culprit->allocation,
                        "the host %s %s while a %s may still be %s it", access.is_write ? "writes" : "reads",
                        name, work_name(culprit), culprit->is_write ? "writing" : "reading");
    finding_label(finding, "%s here without waiting", access.is_write ? "written" : "read");
    finding_relate(finding, culprit->location, "the %s starts here, and the host goes straight on",
                   work_name(culprit));
    if (culprit->kind != SHARED_NEVER)
        finding_note(finding,
                     "the kernel's update is atomic, but the host's is not; __sync_fetch_and_add is");
    if (runtime->options->limits.gpus > 1)
        finding_note(finding, "cudaDeviceSynchronize() waits only for the current GPU");
    finding_hint(finding, "wait for the GPU before this line, with %s",
                 culprit->ticket.stream ? "cudaStreamSynchronize or cudaDeviceSynchronize()"
                                        : "cudaDeviceSynchronize()");
}

/* How well a use accounts for an access being stopped. */
static int fit(const Use *use, HostAccess access) {
    if (span_size(span_overlap(use->span, span_at(access.address, MAX(access.size_bytes, 1)))) == 0)
        return 0;
    if (use->kind != SHARED_NEVER)
        return use->is_write ? 1 : 0;
    return use->is_write ? 3 : access.is_write ? 2 : 0;
}

bool in_flight_host_access(Runtime *runtime, const Allocation *allocation, HostAccess access) {
    g_assert(allocation);
    if (fetches_note_access(runtime, allocation, access))
        in_flight_close(runtime, allocation);
    Use culprit = {0};
    for (guint i = 0; i < runtime->in_flight->len; i++) {
        const Use *use = use_at(runtime, i);
        if (use->allocation == allocation &&
            (!culprit.allocation || fit(use, access) > fit(&culprit, access)))
            culprit = *use;
    }
    if (access.instruction && runtime->watches_pages && !registered_is_mirror(runtime, allocation) &&
        fit(&culprit, access) == 0) {
        reopen(runtime, allocation);
        return true;
    }
    /* Another thread may have waited, and so opened the memory, since the sanitizer saw the access. */
    if (!culprit.allocation)
        return !access.instruction && access.size_bytes > 0 && !registered_is_mirror(runtime, allocation) &&
               allocation_holds(allocation, access.address, access.size_bytes);
    if (!access.instruction && fit(&culprit, access) == 0)
        return true;
    if (culprit.kind != SHARED_NEVER && may_share(runtime, culprit, access))
        return true;
    for (guint i = runtime->in_flight->len; i-- > 0;)
        if (use_at(runtime, i)->allocation == allocation)
            g_array_remove_index(runtime->in_flight, i);
    reopen(runtime, allocation);
    report_host_access(runtime, &culprit, access);
    return true;
}

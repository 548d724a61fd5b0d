#include "harness/runtime/transfer.h"

#include "harness/runtime/devices.h"
#include "harness/runtime/fetches.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/registered.h"

/* Even a row of one byte takes a message to the shim. */
#define LEAST_ROW_COST 4096

static const char *const direction_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                              "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

static const char *role_of(const Side *side) {
    return side->is_target ? "the destination" : "the source";
}

/* a * b + c, or UINT64_MAX if that is less. */
static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t product, sum;
    return g_uint64_checked_mul(&product, a, b) && g_uint64_checked_add(&sum, product, c) ? sum : UINT64_MAX;
}

static uint64_t row_count(const Transfer *transfer) {
    return multiply_add(transfer->depth, transfer->height, 0);
}

/* Rows are counted through all the slices. */
static uint64_t row_offset(const Transfer *transfer, const Side *side, uint64_t row) {
    return multiply_add(multiply_add(row / transfer->height, side->slice_rows, row % transfer->height),
                        side->pitch, 0);
}

static uint64_t extent_of(const Transfer *transfer, const Side *side) {
    return multiply_add(row_offset(transfer, side, row_count(transfer) - 1), 1, transfer->width);
}

static bool is_only_on_device(const Side *side) {
    return side->allocation && !is_shared_with_host(side->allocation);
}

/* Finds the side's allocation. Returns false, with a finding, if there is no usable memory there. */
static bool locate(Runtime *runtime, Side *side) {
    side->address = registered_translate(runtime, side->address);
    side->allocation = memory_find_near(runtime->run->memory, side->address);
    char first_byte;
    if (!side->allocation && !runtime_get(runtime, role_of(side), side->address, &first_byte, 1))
        return false;
    if (!side->allocation || !side->allocation->freed)
        return true;
    runtime_use_after_free(runtime, side->allocation, runtime->name, side->is_target ? "writes" : "reads");
    return false;
}

static bool check_not_heap(Runtime *runtime, const Side *side) {
    if (!side->allocation || side->allocation->kind != MEMORY_HEAP)
        return true;
    Finding *finding =
        runtime_mistake(runtime, FINDING_INVALID_POINTER, side->allocation,
                        "%s cannot reach memory that a kernel got from malloc or new", runtime->name);
    finding_label(finding, "refused, because %s is in the kernels' own heap", role_of(side));
    finding_hint(finding, "allocate it with cudaMalloc and pass it to the kernel, or have a kernel copy the "
                          "values into memory from cudaMalloc");
    return false;
}

static char *describe_side(const Side *side) {
    if (!side->allocation)
        return g_strdup("host memory");
    g_autofree char *name = allocation_describe(side->allocation);
    return g_strdup_printf("%s memory (%s)", is_only_on_device(side) ? "GPU" : "shared host", name);
}

/* NVIDIA's runtime refuses only when a side that should be on the device is ordinary host memory. */
static bool check_direction(Runtime *runtime, const Transfer *transfer) {
    if (transfer->direction == ANY_DIRECTION)
        return true;
    const Side *to = &transfer->to, *from = &transfer->from;
    bool to_device = transfer->direction & HOST_TO_DEVICE, from_device = transfer->direction & DEVICE_TO_HOST;
    bool refused = (to_device && !to->allocation) || (from_device && !from->allocation);
    if (!refused && (to_device || !is_only_on_device(to)) && (from_device || !is_only_on_device(from)))
        return true;

    g_autofree char *target = describe_side(to), *origin = describe_side(from);
    Finding *finding =
        runtime_mistake(runtime, FINDING_COPY_DIRECTION, NULL, "the copy says %s, but it goes from %s to %s",
                        direction_names[transfer->direction], origin, target);
    finding_label(finding,
                  refused ? "refused, so nothing is copied" : "the direction contradicts the pointers");
    if (!to->allocation && !from->allocation)
        finding_hint(finding,
                     "one side should be a pointer from cudaMalloc, passed without `&`; a __device__ "
                     "variable needs cudaMemcpyToSymbol or cudaMemcpyFromSymbol");
    else if (is_only_on_device(to) && is_only_on_device(from))
        finding_hint(finding, "both sides are on the GPU, so name cudaMemcpyDeviceToDevice");
    else
        finding_hint(finding,
                     "the destination comes first and the source second; check their order, and that "
                     "the direction matches it");
    return !refused;
}

static bool check_allocation_bounds(Runtime *runtime, const Transfer *transfer, const Side *side) {
    const Allocation *allocation = side->allocation;
    uint64_t extent = extent_of(transfer, side);
    if (!allocation || allocation_holds(allocation, side->address, extent))
        return true;
    g_autofree char *name = allocation_describe(allocation);
    int64_t offset = (int64_t)(side->address - allocation->address);
    g_autofree char *start =
        offset ? g_strdup_printf(" from byte %" G_GINT64_FORMAT " on", offset) : g_strdup("");
    Finding *finding = runtime_mistake(
        runtime, allocation->kind == MEMORY_PINNED ? FINDING_HOST_OVERRUN : FINDING_COPY_OVERRUN, allocation,
        "%s %s " U64 " bytes%s, but %s holds only " U64, runtime->name, side->is_target ? "writes" : "reads",
        extent, start, name, allocation->size_bytes);
    finding_label(finding, "refused, because it would run past the end");
    if (!runtime_explain_size(finding, transfer->width))
        finding_hint(finding, "both sizes are in bytes: the number of elements times sizeof one element");
    return false;
}

/* How much of the side may be touched. The program goes on after an overrun, with the copy cut short. */
static uint64_t usable_host_bytes(Runtime *runtime, const Transfer *transfer, const Side *side) {
    uint64_t extent = extent_of(transfer, side);
    if (side->allocation)
        return extent;
    extent = MIN(extent, runtime->options->limits.memory_mb * MEBIBYTE);
    ShimMessage inspection;
    if (!host_inspect(&runtime->host, side->address, extent, &inspection))
        return 0;
    if (inspection.values[INSPECT_VALID_BYTES] >= extent)
        return extent;
    host_faults_copy(runtime, &inspection, side->address, extent_of(transfer, side), side->is_target);
    return inspection.values[INSPECT_VALID_BYTES];
}

static Status move_bytes(Runtime *runtime, const Transfer *transfer, uint64_t to, uint64_t from,
                         uint64_t size) {
    Allocation *target = transfer->to.allocation, *origin = transfer->from.allocation;
    const DataTap *tap = runtime->options->tap;
    registered_load(runtime, origin, span_at(from, size));
    if (target && origin)
        allocation_copy(target, to, origin, from, size);
    else if (target)
        cells_expect_writes(target->cells, to - target->address, size);
    for (uint64_t done = 0; done < size && !(target && origin); done += SHIM_CHUNK_BYTES) {
        uint8_t bytes[SHIM_CHUNK_BYTES];
        uint64_t chunk = MIN(size - done, sizeof bytes);
        if (origin)
            allocation_read_for_host(origin, from + done, bytes, chunk);
        else if (!host_read(&runtime->host, from + done, bytes, chunk))
            return runtime_bad_pointer(runtime, role_of(&transfer->from), from);
        if (origin && tap)
            tap->on_download(tap->self, origin, span_at(from + done, chunk), to + done, bytes);
        if (target)
            unset_upload(runtime, target, to + done, bytes, chunk);
        else if (!host_write(&runtime->host, to + done, bytes, chunk))
            return runtime_bad_pointer(runtime, role_of(&transfer->to), to);
    }
    if (origin && !is_shared_with_host(origin) && !is_only_on_device(&transfer->to))
        unwritten_note(runtime, origin, span_at(from, size), runtime->location);
    if (target && tap)
        tap->on_write(tap->self, target, span_at(to, size), origin, from);
    return STATUS_SUCCESS;
}

/* The part of a row that lies within the usable bytes of a side. */
static uint64_t usable_in_row(uint64_t usable_bytes, uint64_t offset, uint64_t width) {
    return MIN(width, usable_bytes - MIN(usable_bytes, offset));
}

static Status carry_out(Runtime *runtime, const Transfer *transfer, Ticket ticket) {
    const Side *to = &transfer->to, *from = &transfer->from;
    uint64_t usable_from = usable_host_bytes(runtime, transfer, from);
    uint64_t usable_to = usable_host_bytes(runtime, transfer, to);
    runtime->run->data_went_astray |= usable_from < extent_of(transfer, from);
    g_autoptr(GArray) reads = spans_new(), writes = spans_new();
    for (uint64_t row = 0; row < row_count(transfer); row++) {
        uint64_t from_offset = row_offset(transfer, from, row), to_offset = row_offset(transfer, to, row);
        TraceStep step = {.kind = STEP_COPY,
                          .location = runtime->location,
                          .ticket = ticket,
                          .from = from->address + from_offset,
                          .to = to->address + to_offset,
                          .size_bytes = transfer->width,
                          .origin = from->allocation,
                          .target = to->allocation,
                          .reaches_host = !is_only_on_device(to)};
        uint64_t size =
            usable_in_row(usable_to, to_offset, usable_in_row(usable_from, from_offset, transfer->width));
        if (size == 0)
            break;
        if (!runtime_afford(runtime, MAX(size, LEAST_ROW_COST)) ||
            move_bytes(runtime, transfer, step.to, step.from, size) != STATUS_SUCCESS)
            return STATUS_INVALID_VALUE;
        trace_add_transfer(runtime->run->trace, step);
        runtime_call(runtime)->size_bytes += step.size_bytes;
        spans_add(reads, span_at(step.from, from->allocation ? size : 0));
        spans_add(writes, span_at(step.to, to->allocation ? size : 0));
    }
    registered_store(runtime, to->allocation, writes);
    if (is_only_on_device(to) != is_only_on_device(from))
        timeline_add(runtime->options->timeline, runtime->ordering,
                     is_only_on_device(to) ? ENGINE_UPLOAD : ENGINE_DOWNLOAD, ticket,
                     spans_total(is_only_on_device(to) ? writes : reads));
    fetches_note_copy(runtime, transfer, reads, writes);
    in_flight_add(runtime, (Work){.ticket = ticket, .reads = reads, .writes = writes});
    return STATUS_SUCCESS;
}

static Status refuse_tall_slices(Runtime *runtime, const Transfer *transfer) {
    Finding *finding =
        runtime_mistake(runtime, FINDING_COPY_OVERRUN, NULL,
                        "a slice of " U64 " rows is taller than the pitched pointer's", transfer->height);
    finding_label(finding, "refused");
    finding_hint(finding, "the last value in make_cudaPitchedPtr is the number of rows in one slice");
    return STATUS_INVALID_VALUE;
}

/* A single row needs no pitch, but a copy that gives one must fit it. */
static bool fits_pitch(const Transfer *transfer, const Side *side, bool is_fill) {
    return transfer->width <= side->pitch || (row_count(transfer) == 1 && (is_fill || side->pitch == 0));
}

static Status check_shape(Runtime *runtime, const Transfer *transfer, bool is_fill) {
    if (transfer->depth > 1 && transfer->height > MIN(transfer->to.slice_rows, transfer->from.slice_rows))
        return refuse_tall_slices(runtime, transfer);
    bool bad_direction = transfer->direction > ANY_DIRECTION;
    if (!bad_direction && fits_pitch(transfer, &transfer->to, is_fill) &&
        fits_pitch(transfer, &transfer->from, is_fill))
        return STATUS_SUCCESS;
    Finding *finding =
        bad_direction ? runtime_mistake(runtime, FINDING_COPY_DIRECTION, NULL,
                                        "%u is not a direction of copying", transfer->direction)
                      : runtime_mistake(runtime, FINDING_COPY_OVERRUN, NULL,
                                        "a row of " U64 " bytes is wider than the pitch", transfer->width);
    finding_label(finding, "refused");
    finding_hint(finding, bad_direction ? "use a name such as cudaMemcpyHostToDevice"
                                        : "the width and the pitches are all in bytes");
    if (bad_direction)
        return STATUS_INVALID_DIRECTION;
    return is_fill || row_count(transfer) == 1 ? STATUS_INVALID_VALUE : STATUS_INVALID_PITCH;
}

static bool is_only_on_host(const Side *side) {
    return !side->allocation || side->allocation->kind == MEMORY_PINNED;
}

/* The memory decides, and not the direction that is named. A plain copy waits unless it stays on the device,
 * and an asynchronous one waits if it stays on the host or ends in ordinary host memory. */
static bool host_waits_for(const Transfer *transfer) {
    const Side *to = &transfer->to, *from = &transfer->from;
    if (transfer->is_in_graph)
        return false;
    if (transfer->is_async)
        return !to->allocation || (is_only_on_host(to) && is_only_on_host(from));
    return !is_only_on_device(to) || !is_only_on_device(from);
}

static Status check_copy(Runtime *runtime, Transfer *transfer) {
    transfer->to.is_target = true;
    Status status = check_shape(runtime, transfer, false);
    if (status != STATUS_SUCCESS)
        return status;
    if (!locate(runtime, &transfer->to) || !locate(runtime, &transfer->from) ||
        !check_not_heap(runtime, &transfer->to) || !check_not_heap(runtime, &transfer->from) ||
        !check_direction(runtime, transfer) || !check_allocation_bounds(runtime, transfer, &transfer->to) ||
        !check_allocation_bounds(runtime, transfer, &transfer->from))
        return STATUS_INVALID_VALUE;
    return STATUS_SUCCESS;
}

static Status try_copy(Runtime *runtime, Transfer *transfer) {
    if (transfer_is_empty(transfer))
        return STATUS_SUCCESS;
    Ticket ticket;
    Status status = check_copy(runtime, transfer);
    status = status ? status
                    : ordering_enqueue_across(runtime, transfer->stream,
                                              devices_of_transfer(runtime, transfer), &ticket);
    if (status != STATUS_SUCCESS)
        return status;
    status = runtime->unseen_fault ? STATUS_SUCCESS : carry_out(runtime, transfer, ticket);
    if (host_waits_for(transfer))
        ordering_wait(runtime, ticket);
    else
        ordering_note_timed(runtime, ticket, false);
    return status;
}

Status transfer_copy(Runtime *runtime, Transfer transfer) {
    if (capture_is_on(runtime, transfer.stream))
        return capture_copy(runtime, transfer);
    Status status = try_copy(runtime, &transfer);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    return status;
}

static Status check_fill(Runtime *runtime, Transfer *transfer) {
    Side *to = &transfer->to;
    to->is_target = true;
    transfer->from = (Side){.pitch = UINT64_MAX, .slice_rows = UINT64_MAX}; /* fits any shape */
    Status status = check_shape(runtime, transfer, true);
    if (status != STATUS_SUCCESS)
        return status;
    if (!locate(runtime, to) || !check_allocation_bounds(runtime, transfer, to))
        return STATUS_INVALID_VALUE;
    if (!to->allocation) {
        Finding *finding =
            runtime_mistake(runtime, FINDING_INVALID_POINTER, NULL, "%s is given host memory", runtime->name);
        finding_label(finding, "refused, so nothing is set");
        finding_hint(finding, "pass a pointer from cudaMalloc, without `&`; host memory is set with memset");
        return STATUS_INVALID_VALUE;
    }
    return STATUS_SUCCESS;
}

Status transfer_check(Runtime *runtime, Transfer transfer, bool is_fill) {
    return is_fill ? check_fill(runtime, &transfer) : check_copy(runtime, &transfer);
}

static void fill_row(Runtime *runtime, const Transfer *transfer, Span row, uint8_t value) {
    const DataTap *tap = runtime->options->tap;
    Allocation *target = transfer->to.allocation;
    if (!transfer->fill_word) {
        allocation_fill(target, row.start, value, span_size(row));
        if (tap && tap->on_fill)
            tap->on_fill(tap->self, row, value);
        return;
    }
    for (uint64_t at = row.start; at < row.end; at += sizeof transfer->fill_word)
        allocation_write(target, at, &transfer->fill_word, MIN(row.end - at, sizeof transfer->fill_word));
    if (tap)
        tap->on_write(tap->self, target, row, NULL, 0);
}

static Status try_fill(Runtime *runtime, Transfer *transfer, uint8_t value) {
    const Side *to = &transfer->to;
    if (transfer_is_empty(transfer))
        return STATUS_SUCCESS;
    Status status = check_fill(runtime, transfer);
    if (status != STATUS_SUCCESS)
        return status;
    /* To those who follow the data, words are as good as copied from the host. */
    TraceStep step = {.kind = transfer->fill_word ? STEP_COPY : STEP_FILL,
                      .location = runtime->location,
                      .size_bytes = transfer->width,
                      .target = to->allocation,
                      .fill_value = value};
    status = ordering_enqueue_across(runtime, transfer->stream, devices_of_transfer(runtime, transfer),
                                     &step.ticket);
    if (status != STATUS_SUCCESS)
        return status;
    g_autoptr(GArray) reads = spans_new(), writes = spans_new();
    for (uint64_t row = 0; row < row_count(transfer); row++) {
        if (!runtime_afford(runtime, MAX(transfer->width, LEAST_ROW_COST)))
            return STATUS_INVALID_VALUE;
        step.to = to->address + row_offset(transfer, to, row);
        fill_row(runtime, transfer, span_at(step.to, transfer->width), value);
        trace_add_transfer(runtime->run->trace, step);
        runtime_call(runtime)->size_bytes += step.size_bytes;
        spans_add(writes, span_at(step.to, transfer->width));
    }
    registered_store(runtime, to->allocation, writes);
    in_flight_add(runtime, (Work){.ticket = step.ticket, .reads = reads, .writes = writes});
    /* A plain cudaMemset waits only when the host can see its target. */
    if (!transfer->is_async && is_shared_with_host(to->allocation))
        ordering_wait(runtime, step.ticket);
    return STATUS_SUCCESS;
}

Status transfer_fill(Runtime *runtime, Transfer transfer, uint8_t value) {
    if (capture_is_on(runtime, transfer.stream))
        return capture_fill(runtime, transfer, value);
    Status status = try_fill(runtime, &transfer, value);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    return status;
}

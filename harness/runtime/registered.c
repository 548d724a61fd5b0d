#include "harness/runtime/registered.h"

#include <string.h>

#include "harness/runtime/allocations.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/ordering.h"

enum { MAX_REGISTERED = 1024, REGISTER_FLAGS = 15, WIDEST_ALIGNMENT = 16 };

static Ownership *ownership_of(const Runtime *runtime, const Allocation *allocation) {
    return g_hash_table_lookup(runtime->owners, allocation);
}

static Span host_span(const Runtime *runtime, const Allocation *mirror) {
    return span_at(ownership_of(runtime, mirror)->host_address, mirror->size_bytes);
}

static Allocation *find_mirror(const Runtime *runtime, Span host) {
    for (guint i = 0; i < runtime->registered->len; i++)
        if (span_size(span_overlap(host_span(runtime, runtime->registered->pdata[i]), host)) > 0)
            return runtime->registered->pdata[i];
    return NULL;
}

bool registered_is_mirror(const Runtime *runtime, const Allocation *allocation) {
    return allocation && allocation->kind == MEMORY_PINNED && ownership_of(runtime, allocation)->host_address;
}

uint64_t registered_translate(const Runtime *runtime, uint64_t address) {
    const Allocation *mirror = find_mirror(runtime, span_at(address, 1));
    return mirror ? mirror->address + (address - host_span(runtime, mirror).start) : address;
}

uint64_t registered_host_address(const Runtime *runtime, const Allocation *allocation, uint64_t address) {
    return registered_is_mirror(runtime, allocation)
               ? host_span(runtime, allocation).start + (address - allocation->address)
               : address;
}

void registered_load(Runtime *runtime, Allocation *allocation, Span span) {
    if (!registered_is_mirror(runtime, allocation) || !runtime_afford(runtime, span_size(span)))
        return;
    for (uint64_t at = span.start; at < span.end; at += SHIM_CHUNK_BYTES) {
        uint8_t bytes[SHIM_CHUNK_BYTES];
        uint64_t size = MIN(span.end - at, sizeof bytes);
        if (host_read(&runtime->host, registered_host_address(runtime, allocation, at), bytes, size))
            unset_upload(runtime, allocation, at, bytes, size);
    }
}

void registered_store(Runtime *runtime, const Allocation *allocation, const GArray *spans) {
    if (!registered_is_mirror(runtime, allocation) || spans->len == 0)
        return;
    const uint8_t *bytes = ownership_of(runtime, allocation)->shared_bytes;
    in_flight_open(runtime, allocation);
    for (guint i = 0; i < spans->len; i++) {
        Span span = spans_at(spans, i);
        host_write(&runtime->host, registered_host_address(runtime, allocation, span.start),
                   bytes + (span.start - allocation->address), span_size(span));
    }
    in_flight_close(runtime, allocation);
}

/* A low address cannot be told from a number, and a mirror begins on a page, so it would misalign an odd one.
 */
static void translate_parameter(Runtime *runtime, uint8_t *word) {
    uint64_t pointer;
    memcpy(&pointer, word, sizeof pointer);
    const Allocation *mirror = pointer > UINT32_MAX ? find_mirror(runtime, span_at(pointer, 1)) : NULL;
    if (!mirror && pointer > UINT32_MAX)
        mirror = find_mirror(runtime, span_at(pointer - 1, 1)); /* the end of a range */
    if (!mirror || host_span(runtime, mirror).start % WIDEST_ALIGNMENT != 0)
        return;
    ownership_of(runtime, mirror)->is_mapped = true;
    pointer = mirror->address + (pointer - host_span(runtime, mirror).start);
    memcpy(word, &pointer, sizeof pointer);
}

GArray *registered_before_launch(Runtime *runtime, uint8_t *parameters, size_t size_bytes) {
    GArray *before = snapshot_new();
    for (size_t at = 0; runtime->registered->len > 0 && at + sizeof(uint64_t) <= size_bytes;
         at += sizeof(uint64_t))
        translate_parameter(runtime, parameters + at);
    for (guint i = 0; i < runtime->registered->len; i++) {
        Allocation *mirror = runtime->registered->pdata[i];
        const Ownership *ownership = ownership_of(runtime, mirror);
        if (!ownership->is_mapped)
            continue;
        registered_load(runtime, mirror, span_of_allocation(mirror));
        Contents contents = {.allocation = mirror,
                             .bytes = g_bytes_new(ownership->shared_bytes, mirror->size_bytes)};
        g_array_append_val(before, contents);
    }
    return before;
}

void registered_after_launch(Runtime *runtime, GArray *before) {
    for (guint i = 0; i < before->len; i++) {
        const Contents *then = &g_array_index(before, Contents, i);
        const Allocation *mirror = then->allocation;
        const uint8_t *old = g_bytes_get_data(then->bytes, NULL),
                      *now = ownership_of(runtime, mirror)->shared_bytes;
        /* One span for each chunk, from its first change to its last, keeps the messages few. */
        g_autoptr(GArray) changed = spans_new();
        for (uint64_t at = 0; at < mirror->size_bytes; at += SHIM_CHUNK_BYTES) {
            uint64_t start = at, end = MIN(at + SHIM_CHUNK_BYTES, mirror->size_bytes);
            while (start < end && old[start] == now[start])
                start++;
            while (end > start && old[end - 1] == now[end - 1])
                end--;
            spans_add(changed, span_at(mirror->address + start, end - start));
        }
        registered_store(runtime, mirror, changed);
    }
    g_array_unref(before);
}

static uint64_t registered_bytes(const Runtime *runtime) {
    uint64_t total = 0;
    for (guint i = 0; i < runtime->registered->len; i++)
        total += ((const Allocation *)runtime->registered->pdata[i])->size_bytes;
    return total;
}

/* (pointer, size, flags) */
Status call_host_register(Runtime *runtime, const uint64_t *arguments) {
    const uint64_t address = arguments[0], limit_bytes = runtime->options->limits.memory_mb * MEBIBYTE;
    uint64_t size_bytes = MIN(arguments[1], limit_bytes);
    if (is_device_address(address))
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              "CUDA allocated that memory, so it needs no registering");
    if (!runtime_get(runtime, "the memory to register", address, &(char){0}, 1))
        return STATUS_INVALID_VALUE;
    if (size_bytes == 0 || is_negative_size(arguments[1]))
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "its size is 0 or negative");
    Status status = runtime_check_flags(runtime, arguments[2], REGISTER_FLAGS);
    if (status != STATUS_SUCCESS)
        return status;
    if (find_mirror(runtime, span_at(address, size_bytes)))
        return runtime_refuse(runtime, STATUS_ALREADY_REGISTERED,
                              "some of that memory is registered already");
    ShimMessage inspection;
    if (!host_inspect(&runtime->host, address, size_bytes, &inspection))
        return STATUS_INVALID_VALUE;
    /* Rounding the size up to whole pages is common and harmless, but makes no more of it the program's. */
    size_bytes = MIN(size_bytes, inspection.values[INSPECT_VALID_BYTES]);
    if (size_bytes == 0)
        return runtime_unmodelled(runtime, "cudaHostRegister from outside a buffer");
    if (runtime->registered->len == MAX_REGISTERED || registered_bytes(runtime) + size_bytes > limit_bytes)
        return runtime_unmodelled(runtime, "so much memory from cudaHostRegister");
    Allocation *mirror = runtime_afford(runtime, MAX(size_bytes, SHIM_CHUNK_BYTES))
                             ? allocations_make_mirror(runtime, address, size_bytes)
                             : NULL;
    if (!mirror)
        return STATUS_MEMORY_ALLOCATION;
    mirror->location = runtime->location;
    ownership_of(runtime, mirror)->site = runtime->site;
    ownership_of(runtime, mirror)->host_flags = (uint32_t)arguments[2];
    g_ptr_array_add(runtime->registered, mirror);
    return STATUS_SUCCESS;
}

static void release(Runtime *runtime, Allocation *mirror) {
    g_ptr_array_remove(runtime->registered, mirror);
    allocations_release(runtime, mirror);
}

Status call_host_unregister(Runtime *runtime, const uint64_t *arguments) {
    Allocation *mirror = find_mirror(runtime, span_at(arguments[0], 1));
    if (!mirror || host_span(runtime, mirror).start != arguments[0])
        return runtime_refuse(runtime,
                              mirror || !arguments[0] || is_device_address(arguments[0])
                                  ? STATUS_INVALID_VALUE
                                  : STATUS_NOT_REGISTERED,
                              "it needs the very pointer that cudaHostRegister was given, once");
    ordering_wait_for_all(runtime);
    release(runtime, mirror);
    return STATUS_SUCCESS;
}

void registered_reset(Runtime *runtime) {
    while (runtime->registered->len > 0)
        release(runtime, runtime->registered->pdata[0]);
}

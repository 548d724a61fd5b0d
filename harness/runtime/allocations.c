#include "harness/runtime/allocations.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/findings/error.h"
#include "harness/runtime/arrays.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/registered.h"

enum { PITCH_ALIGNMENT = 512, MAX_ALLOCATIONS = 20000 };
enum { HOST_FLAGS = 7, HOST_FLAG_MAPPED = 2, ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };

static void ownership_free(void *data) {
    Ownership *ownership = data;
    if (ownership->shared_bytes)
        munmap(ownership->shared_bytes, ownership->size_bytes);
    g_free(ownership->array);
    g_free(ownership);
}

GHashTable *allocations_new_owners(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, ownership_free);
}

Ownership *allocations_ownership(const Runtime *runtime, const Allocation *allocation) {
    Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    return ownership && ownership->pointer_variable ? ownership : NULL;
}

/* Sealed, so that the student's process cannot shrink it under us. */
static int make_shared_file(uint64_t size_bytes, void **mapping) {
    int fd = memfd_create("cudagrade", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -1;
    if (ftruncate(fd, (off_t)size_bytes) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
        (*mapping = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) != MAP_FAILED)
        return fd;
    *mapping = NULL;
    close(fd);
    return -1;
}

/* NULL if the machine has no room. */
static Allocation *place(Runtime *runtime, MemoryKind kind, Ownership *ownership) {
    DeviceMemory *memory = runtime->run->memory;
    uint64_t size_bytes = ownership->size_bytes;
    if (kind != MEMORY_MANAGED && kind != MEMORY_PINNED)
        return memory_allocate(memory, kind, size_bytes, NULL);
    int fd = make_shared_file(size_bytes, &ownership->shared_bytes);
    if (fd < 0)
        return NULL;
    Allocation *allocation = memory_allocate(memory, kind, size_bytes, ownership->shared_bytes);
    if (allocation && !ownership->host_address) {
        if (host_map(&runtime->host, allocation->address, size_bytes, fd))
            host_command(&runtime->host, COMMAND_OPEN, allocation->address, size_bytes);
        else if (runtime->host.sandbox->end == SANDBOX_RUNNING)
            runtime_undecided(runtime,
                              g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE,
                                          "this machine could not map " U64 " bytes into the program",
                                          size_bytes));
    }
    close(fd);
    return allocation;
}

static Allocation *make(Runtime *runtime, MemoryKind kind, uint64_t size_bytes, uint64_t host_address) {
    Ownership *ownership = g_new0(Ownership, 1);
    ownership->size_bytes = size_bytes;
    ownership->host_address = host_address;
    ownership->device = runtime->device;
    Allocation *allocation = place(runtime, kind, ownership);
    if (!allocation) {
        runtime_undecided(runtime,
                          g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE,
                                      "this machine could not provide " U64 " bytes of device memory",
                                      size_bytes));
        ownership_free(ownership);
        return NULL;
    }
    g_hash_table_insert(runtime->owners, allocation, ownership);
    runtime->allocated_bytes += host_address ? 0 : size_bytes;
    return allocation;
}

Allocation *allocations_make(Runtime *runtime, MemoryKind kind, uint64_t size_bytes) {
    return make(runtime, kind, size_bytes, 0);
}

Allocation *allocations_make_mirror(Runtime *runtime, uint64_t host_address, uint64_t size_bytes) {
    return make(runtime, MEMORY_PINNED, size_bytes, host_address);
}

uint64_t allocations_spare_bytes(const Runtime *runtime) {
    uint64_t limit = runtime->options->limits.device_memory_mb * MEBIBYTE;
    return limit - MIN(runtime->allocated_bytes, limit);
}

static void name_after_site(const Runtime *runtime, Allocation *allocation, const Ownership *ownership) {
    Location location = sites_location(runtime->sites, &ownership->site);
    if (location == allocation->location)
        return;
    g_free(allocation->name);
    allocation->name = sites_variable(runtime->sites, &ownership->site, &allocation->location);
}

void allocations_rename(Runtime *runtime) {
    GHashTableIter owners;
    g_hash_table_iter_init(&owners, runtime->owners);
    for (void *allocation, *ownership; g_hash_table_iter_next(&owners, &allocation, &ownership);)
        name_after_site(runtime, allocation, ownership);
}

static bool within_limits(Runtime *runtime, uint64_t size_bytes) {
    uint64_t limit_mb = runtime->options->limits.device_memory_mb;
    bool too_many = g_hash_table_size(runtime->owners) >= MAX_ALLOCATIONS;
    if (!too_many && size_bytes <= allocations_spare_bytes(runtime))
        return true;
    Finding *finding =
        too_many ? runtime_mistake(runtime, FINDING_RESOURCE_LIMIT, NULL,
                                   "the program makes more than the limit of %d allocations", MAX_ALLOCATIONS)
                 : runtime_mistake(runtime, FINDING_RESOURCE_LIMIT, NULL,
                                   "%s asks for " U64 " bytes, which passes the limit of " U64
                                   " MiB of GPU memory",
                                   runtime->name, size_bytes, limit_mb);
    finding_label(finding, "refused");
    finding_hint(finding,
                 "check the size: it is in bytes, and must not be negative or unset. In a loop, free "
                 "each allocation before making the next");
    runtime->refused_negative_size |= size_bytes != UINT64_MAX && runtime_explain_size(finding, size_bytes);
    runtime->why = too_many ? "that is more allocations than the limit"
                            : "that is more GPU memory than the limit, `device_memory_mb`";
    /* Hiding this failure would hand the program a pointer that it was never given. */
    runtime->mistaken = false;
    return false;
}

void allocations_excuse_refusals(Runtime *runtime) {
    const Run *run = runtime->run;
    if ((run->end != RUN_EXITED && run->end != RUN_ABORTED) ||
        (runtime->refused_negative_size && run->status != 0))
        return;
    /* In a run that ends by itself, no other limit can have been met. */
    for (guint i = findings_count(run->findings); i-- > 0;) {
        const Finding *finding = findings_at(run->findings, i);
        if (finding->id == FINDING_INVALID_POINTER || finding->id == FINDING_HOST_POINTER_IN_KERNEL)
            return;
        if (finding->id != FINDING_RESOURCE_LIMIT)
            continue;
        bool is_negative = finding->notes->len > 0;
        findings_advise(run->findings, "call-failed", finding->location, "%s, so it fails%s%s%s",
                        finding->message, is_negative ? "; " : "",
                        is_negative ? (const char *)finding->notes->pdata[0] : "",
                        is_negative ? ", so " NEGATIVE_SIZE_REPAIR : "");
        g_ptr_array_remove_index(run->findings->mistakes, i);
    }
}

void allocations_explain_empty(Runtime *runtime) {
    Finding *finding = findings_find(runtime->run->findings, FINDING_INVALID_POINTER, FINDING_ANYWHERE);
    if (!runtime->empty_allocation || !finding || !finding->is_null_pointer)
        return;
    finding_relate(finding, runtime->empty_allocation, "this asks for 0 bytes, and so gives NULL");
    finding_hint(finding, "check that size: an int overflows to 0 in a product such as 65536 * 65536, "
                          "so " NEGATIVE_SIZE_REPAIR);
}

/* `wanted` has the size, the pointer variable, and whatever else the call decides. */
static Status allocate(Runtime *runtime, MemoryKind kind, Ownership wanted) {
    const uint64_t pointer_variable = wanted.pointer_variable, size_bytes = wanted.size_bytes;
    Status status = RUNTIME_PUT(runtime, pointer_variable, uint64_t, 0);
    if (status != STATUS_SUCCESS)
        return status;
    if (size_bytes == 0) {
        runtime->empty_allocation = runtime->location;
        return kind == MEMORY_MANAGED ? runtime_refuse(runtime, STATUS_INVALID_VALUE, "its size is 0")
                                      : STATUS_SUCCESS;
    }
    if (runtime->injecting && runtime->options->injection->nulls_pointer)
        return STATUS_MEMORY_ALLOCATION;
    Allocation *allocation =
        within_limits(runtime, size_bytes) ? allocations_make(runtime, kind, size_bytes) : NULL;
    if (!allocation || (is_shared_with_host(allocation) && !runtime_afford(runtime, size_bytes)))
        return STATUS_MEMORY_ALLOCATION;
    Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    ownership->site = runtime->site;
    ownership->pointer_variable = pointer_variable;
    ownership->host_flags = wanted.host_flags;
    ownership->is_stream_ordered = wanted.is_stream_ordered;
    name_after_site(runtime, allocation, ownership);
    if (wanted.array) {
        ownership->array = g_memdup2(wanted.array, sizeof *wanted.array);
        ownership->array->image.address = allocation->address;
    }
    return RUNTIME_PUT(runtime, pointer_variable, uint64_t,
                       allocation->address | (wanted.array ? ARRAY_HANDLE_BIT : 0));
}

Status allocations_make_array(Runtime *runtime, uint64_t handle_variable, uint64_t size_bytes, Array *array) {
    return allocate(
        runtime, MEMORY_DEVICE,
        (Ownership){.pointer_variable = handle_variable, .size_bytes = size_bytes, .array = array});
}

Allocation *allocations_of_array(const Runtime *runtime, uint64_t handle) {
    const uint64_t address = handle ^ ARRAY_HANDLE_BIT;
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    const Ownership *ownership = allocation ? allocations_ownership(runtime, allocation) : NULL;
    return ownership && ownership->array && allocation->address == address ? allocation : NULL;
}

static Ownership wanted_by(const uint64_t *arguments) {
    return (Ownership){.pointer_variable = arguments[0], .size_bytes = arguments[1]};
}

Status call_malloc(Runtime *runtime, const uint64_t *arguments) {
    return allocate(runtime, MEMORY_DEVICE, wanted_by(arguments));
}

static Status allocate_from_pool(Runtime *runtime, Ownership wanted, int device, uint64_t stream) {
    wanted.is_stream_ordered = true;
    Status status = ordering_follow(runtime, stream);
    runtime->device = device;
    return status ? status : allocate(runtime, MEMORY_DEVICE, wanted);
}

/* (pointer *, size, stream) */
Status call_malloc_async(Runtime *runtime, const uint64_t *arguments) {
    return allocate_from_pool(runtime, wanted_by(arguments), ordering_device_of(runtime, arguments[2]),
                              arguments[2]);
}

/* (pointer *, size, pool, stream) */
Status call_malloc_from_pool(Runtime *runtime, const uint64_t *arguments) {
    int device = 0;
    Status status = pools_find(runtime, arguments[2], &device);
    return status ? status : allocate_from_pool(runtime, wanted_by(arguments), device, arguments[3]);
}

/* (pointer *, size, flags) */
Status call_malloc_managed(Runtime *runtime, const uint64_t *arguments) {
    uint32_t flags = (uint32_t)arguments[2];
    if (flags != ATTACH_GLOBAL && flags != ATTACH_HOST)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              "its third argument must be cudaMemAttachGlobal or cudaMemAttachHost");
    return allocate(runtime, MEMORY_MANAGED, wanted_by(arguments));
}

Status call_malloc_host(Runtime *runtime, const uint64_t *arguments) {
    return allocate(runtime, MEMORY_PINNED, wanted_by(arguments));
}

/* (pointer *, size, flags) */
Status call_host_alloc(Runtime *runtime, const uint64_t *arguments) {
    Ownership wanted = wanted_by(arguments);
    wanted.host_flags = (uint32_t)arguments[2];
    Status status = runtime_check_flags(runtime, arguments[2], HOST_FLAGS);
    return status ? status : allocate(runtime, MEMORY_PINNED, wanted);
}

/* Of `rows` rows, or UINT64_MAX if that is less. A negative factor is handed on, so that it can be named. */
static uint64_t times_rows(uint64_t size, uint64_t rows) {
    uint64_t product;
    if (size > 0 && rows > 0 && (is_negative_size(size) || is_negative_size(rows)))
        return MAX(size, rows);
    return g_uint64_checked_mul(&product, size, rows) ? product : UINT64_MAX;
}

static uint64_t pitch_for(uint64_t width_bytes, uint64_t rows) {
    if (rows == 0)
        return 0;
    return is_negative_size(width_bytes)
               ? width_bytes
               : (width_bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
}

static Status allocate_rows(Runtime *runtime, uint64_t pointer_variable, uint64_t row_bytes, uint64_t rows) {
    const GPtrArray *allocations = memory_allocations(runtime->run->memory);
    const guint count = allocations->len;
    const uint64_t pitch = pitch_for(row_bytes, rows);
    const Status status = call_malloc(runtime, (const uint64_t[]){pointer_variable, times_rows(pitch, rows)});
    if (allocations->len > count) {
        Allocation *allocation = allocations->pdata[count];
        allocation->pitch_bytes = pitch;
        allocation->row_bytes = row_bytes;
    }
    return status;
}

/* (pointer *, pitch *, width, height) */
Status call_malloc_pitch(Runtime *runtime, const uint64_t *arguments) {
    uint64_t pitch = pitch_for(arguments[2], arguments[3]);
    Status status = RUNTIME_PUT(runtime, arguments[1], uint64_t, pitch);
    return status ? status : allocate_rows(runtime, arguments[0], arguments[2], arguments[3]);
}

/* (PitchedPointer *, width, height, depth) */
Status call_malloc_3d(Runtime *runtime, const uint64_t *arguments) {
    uint64_t rows = times_rows(arguments[2], arguments[3]);
    PitchedPointer pitched = {0, pitch_for(arguments[1], rows), arguments[1], arguments[2]};
    Status status = runtime_put(runtime, arguments[0], &pitched, sizeof pitched);
    return status ? status : allocate_rows(runtime, arguments[0], arguments[1], rows);
}

void allocations_release(Runtime *runtime, Allocation *allocation) {
    Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    if (ownership->shared_bytes)
        unwritten_note(runtime, allocation, span_of_allocation(allocation), allocation->location);
    allocation->freed_location = runtime->location;
    runtime->allocated_bytes -= ownership->host_address ? 0 : allocation->size_bytes;
    memory_release(runtime->run->memory, allocation);
    if (!ownership->shared_bytes)
        return;
    if (!ownership->host_address)
        host_command(&runtime->host, COMMAND_UNMAP, allocation->address, allocation->size_bytes);
    munmap(ownership->shared_bytes, ownership->size_bytes);
    ownership->shared_bytes = NULL;
}

void allocations_renew(Runtime *runtime, Allocation *allocation) {
    if (!allocation->freed)
        return;
    if (allocation->size_bytes > allocations_spare_bytes(runtime) ||
        !memory_renew(runtime->run->memory, allocation)) {
        runtime_unmodelled(runtime, "a graph that allocates more GPU memory than the limit");
        return;
    }
    runtime->allocated_bytes += allocation->size_bytes;
    runtime_call(runtime)->size_bytes = allocation->size_bytes;
}

/* The live allocation that a program's pointer points into, or NULL. The runtime knows nothing of the
 * kernels' heap. */
static const Allocation *pointed_into(const Runtime *runtime, uint64_t pointer) {
    uint64_t address = registered_translate(runtime, pointer);
    const Allocation *allocation = memory_find_near(runtime->run->memory, address);
    return allocation && !allocation->freed && allocation->kind != MEMORY_HEAP &&
                   allocation_holds(allocation, address, 1)
               ? allocation
               : NULL;
}

static Status refuse_unpinned(Runtime *runtime) {
    return runtime_refuse(
        runtime, STATUS_INVALID_VALUE,
        "that memory is not pinned; get it from cudaHostAlloc, or pass it to cudaHostRegister first");
}

/* (device pointer *, host pointer, flags) */
Status call_host_get_device_pointer(Runtime *runtime, const uint64_t *arguments) {
    const Allocation *allocation = pointed_into(runtime, arguments[1]);
    if (!allocation || !is_shared_with_host(allocation))
        return refuse_unpinned(runtime);
    Status status = runtime_check_flags(runtime, arguments[2], 0);
    return status ? status : RUNTIME_PUT(runtime, arguments[0], uint64_t, arguments[1]);
}

/* (flags *, host pointer) */
Status call_host_get_flags(Runtime *runtime, const uint64_t *arguments) {
    const Allocation *allocation = pointed_into(runtime, arguments[1]);
    if (!allocation || allocation->kind != MEMORY_PINNED)
        return refuse_unpinned(runtime);
    const Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, ownership->host_flags | HOST_FLAG_MAPPED);
}

/* (cudaPointerAttributes *, pointer) */
Status call_pointer_get_attributes(Runtime *runtime, const uint64_t *arguments) {
    static const int memory_types[] = {[MEMORY_PINNED] = 1,
                                       [MEMORY_DEVICE] = 2,
                                       [MEMORY_VARIABLE] = 2,
                                       [MEMORY_MANAGED] = 3,
                                       [MEMORY_HEAP] = 0};
    uint64_t address = arguments[1];
    const Allocation *known = pointed_into(runtime, address);
    struct {
        int type, device;
        uint64_t device_pointer, host_pointer;
    } attributes = {known ? memory_types[known->kind] : 0,
                    known ? ((const Ownership *)g_hash_table_lookup(runtime->owners, known))->device : -2,
                    known ? address : 0, !known || is_shared_with_host(known) ? address : 0};
    return runtime_put(runtime, arguments[0], &attributes, sizeof attributes);
}

/* Allocating and freeing: device, managed and pinned memory. */
#include "harness/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/findings/error.h"
#include "harness/runtime/ordering.h"

enum { PITCH_ALIGNMENT = 512, MAX_ALLOCATIONS = 20000, MAX_LEAKS_SHOWN = 5 };

typedef struct {
    Site site;
    uint64_t pointer_variable; /* the host address that received the pointer */
    void *shared_bytes;
    uint64_t size_bytes;
    bool release_attempted; /* wrongly, which is already reported */
    bool released_by_reset;
} Ownership;

bool is_device_address(uint64_t address) {
    return address >= DEVICE_ADDRESS_START && address < DEVICE_ADDRESS_END;
}

bool is_shared_with_host(const Allocation *allocation) {
    return allocation->kind == MEMORY_MANAGED || allocation->kind == MEMORY_PINNED;
}

static void ownership_free(void *data) {
    Ownership *ownership = data;
    if (ownership->shared_bytes)
        munmap(ownership->shared_bytes, ownership->size_bytes);
    g_free(ownership);
}

GHashTable *allocations_new_owners(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, ownership_free);
}

/* NULL for a variable, which the program does not own. */
static Ownership *ownership_of(const Runtime *runtime, const Allocation *allocation) {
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

Allocation *allocations_make(Runtime *runtime, MemoryKind kind, uint64_t size_bytes) {
    Ownership *ownership = g_new0(Ownership, 1);
    ownership->size_bytes = size_bytes;
    bool shared = kind == MEMORY_MANAGED || kind == MEMORY_PINNED;
    int fd = shared ? make_shared_file(size_bytes, &ownership->shared_bytes) : -1;
    Allocation *allocation =
        shared && fd < 0 ? NULL
                         : memory_allocate(runtime->run->memory, kind, size_bytes, ownership->shared_bytes);
    if (!allocation) {
        runtime_undecided(runtime,
                          g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE,
                                      "this machine could not provide " U64 " bytes of device memory",
                                      size_bytes));
        ownership_free(ownership);
    } else {
        g_hash_table_insert(runtime->owners, allocation, ownership);
        runtime->allocated_bytes += size_bytes;
    }
    if (allocation && shared && host_map(&runtime->host, allocation->address, size_bytes, fd))
        host_command(&runtime->host, COMMAND_OPEN, allocation->address, size_bytes);
    if (fd >= 0)
        close(fd);
    return allocation;
}

static void name_after_site(const Runtime *runtime, Allocation *allocation, const Ownership *ownership) {
    int line = sites_line(runtime->sites, &ownership->site);
    if (line == allocation->line)
        return;
    allocation->line = line;
    g_free(allocation->name);
    allocation->name = sites_variable(runtime->sites, &ownership->site);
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
    if (!too_many && size_bytes <= limit_mb * MEBIBYTE - MIN(runtime->allocated_bytes, limit_mb * MEBIBYTE))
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
    /* Hiding this failure would hand the program a pointer that it was never given. */
    runtime->mistaken = false;
    return false;
}

static Status allocate(Runtime *runtime, MemoryKind kind, uint64_t pointer_variable, uint64_t size_bytes) {
    Status status = RUNTIME_PUT(runtime, pointer_variable, uint64_t, 0);
    if (status != STATUS_SUCCESS)
        return status;
    if (size_bytes == 0)
        return kind == MEMORY_MANAGED ? STATUS_INVALID_VALUE : STATUS_SUCCESS;
    if (runtime->injecting && runtime->options->injection->nulls_pointer)
        return STATUS_MEMORY_ALLOCATION;
    Allocation *allocation =
        within_limits(runtime, size_bytes) ? allocations_make(runtime, kind, size_bytes) : NULL;
    if (!allocation || (is_shared_with_host(allocation) && !runtime_afford(runtime, size_bytes)))
        return STATUS_MEMORY_ALLOCATION;
    Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    ownership->site = runtime->site;
    ownership->pointer_variable = pointer_variable;
    name_after_site(runtime, allocation, ownership);
    return RUNTIME_PUT(runtime, pointer_variable, uint64_t, allocation->address);
}

Status call_malloc(Runtime *runtime, const uint64_t *arguments) {
    return allocate(runtime, MEMORY_DEVICE, arguments[0], arguments[1]);
}

Status call_malloc_managed(Runtime *runtime, const uint64_t *arguments) {
    return allocate(runtime, MEMORY_MANAGED, arguments[0], arguments[1]);
}

Status call_malloc_host(Runtime *runtime, const uint64_t *arguments) {
    return allocate(runtime, MEMORY_PINNED, arguments[0], arguments[1]);
}

static uint64_t pitch_for(uint64_t width_bytes) {
    return (MIN(width_bytes, UINT32_MAX) + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
}

/* (pointer *, pitch *, width, height) */
Status call_malloc_pitch(Runtime *runtime, const uint64_t *arguments) {
    uint64_t pitch = pitch_for(arguments[2]);
    Status status = RUNTIME_PUT(runtime, arguments[1], uint64_t, pitch);
    return status ? status
                  : allocate(runtime, MEMORY_DEVICE, arguments[0], pitch * MIN(arguments[3], INT32_MAX));
}

/* (PitchedPointer *, width, height, depth) */
Status call_malloc_3d(Runtime *runtime, const uint64_t *arguments) {
    PitchedPointer pitched = {0, pitch_for(arguments[1]), arguments[1], arguments[2]};
    uint64_t rows = MIN(MIN(arguments[2], INT32_MAX) * MIN(arguments[3], INT32_MAX), INT32_MAX);
    Status status = runtime_put(runtime, arguments[0], &pitched, sizeof pitched);
    return status ? status : allocate(runtime, MEMORY_DEVICE, arguments[0], pitched.pitch * rows);
}

static void release(Runtime *runtime, Allocation *allocation) {
    Ownership *ownership = ownership_of(runtime, allocation);
    allocation->freed_line = runtime->line;
    runtime->allocated_bytes -= allocation->size_bytes;
    memory_release(runtime->run->memory, allocation);
    if (!ownership->shared_bytes)
        return;
    host_command(&runtime->host, COMMAND_UNMAP, allocation->address, allocation->size_bytes);
    munmap(ownership->shared_bytes, ownership->size_bytes);
    ownership->shared_bytes = NULL;
}

static const char *releaser_of(const Allocation *allocation) {
    return allocation->kind == MEMORY_PINNED ? "cudaFreeHost" : "cudaFree";
}

/* The live allocation whose pointer is stored at a host address, as after cudaFree(&d_a). */
static Allocation *pointed_at_by(Runtime *runtime, uint64_t host_address) {
    uint64_t pointer = 0;
    host_read(&runtime->host, host_address, &pointer, sizeof pointer);
    Allocation *allocation = memory_find_near(runtime->run->memory, pointer);
    return allocation && allocation->address == pointer && ownership_of(runtime, allocation) ? allocation
                                                                                             : NULL;
}

static void report_foreign_free(Runtime *runtime, uint64_t address) {
    Allocation *meant = is_device_address(address) ? NULL : pointed_at_by(runtime, address);
    Finding *finding = runtime_mistake(runtime, FINDING_INVALID_FREE, meant, "%s is given %s", runtime->name,
                                       meant ? "the address of a pointer, not the pointer"
                                             : "memory that CUDA did not allocate");
    finding_label(finding, "nothing is freed here");
    if (meant) {
        ownership_of(runtime, meant)->release_attempted = true;
        finding_hint(finding, "leave out the `&`: only the allocation needs it, in order to set the pointer");
    } else {
        finding_hint(finding, "pass the pointer that the CUDA allocation gave you. Memory from malloc needs "
                              "free, and an array declared with [] needs nothing");
    }
}

static void report_wrong_free(Runtime *runtime, Allocation *allocation, const char *releaser,
                              bool is_inside) {
    g_autofree char *name = allocation_describe(allocation);
    Finding *finding = runtime_mistake(
        runtime, FINDING_INVALID_FREE, allocation,
        is_inside ? "%s is given a pointer that has been moved from the start of %s" : "%s cannot free %s",
        releaser, name);
    finding_label(finding, "nothing is freed here");
    if (is_inside)
        finding_hint(finding, "free each allocation once, with the very pointer that it began with");
    else
        finding_hint(finding, "this kind of memory is freed with %s", releaser_of(allocation));
    ownership_of(runtime, allocation)->release_attempted = true;
}

static void report_double_free(Runtime *runtime, const Allocation *allocation) {
    g_autofree char *name = allocation_describe(allocation);
    if (ownership_of(runtime, allocation)->released_by_reset) {
        /* Usually a destructor that runs after main has reset the device. No harm comes of it. */
        findings_advise(runtime->run->findings, "free-after-reset", runtime->line,
                        "cudaDeviceReset has already released %s, so this call returns an error", name);
        return;
    }
    Finding *finding = runtime_mistake(runtime, FINDING_DOUBLE_FREE, allocation, "%s%s is freed twice",
                                       allocation->name ? "the memory in " : "", name);
    finding_label(finding, "freed again here");
    finding_note(finding, "a freed pointer keeps its old address, but that memory no longer belongs to your "
                          "program");
    finding_hint(finding, "each allocation needs exactly one %s", releaser_of(allocation));
}

static Status free_allocation(Runtime *runtime, uint64_t address, bool of_pinned) {
    if (address == 0)
        return STATUS_SUCCESS;
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    if (!allocation || !ownership_of(runtime, allocation))
        report_foreign_free(runtime, address);
    else if (address != allocation->address || (allocation->kind == MEMORY_PINNED) != of_pinned)
        report_wrong_free(runtime, allocation, runtime->name, address != allocation->address);
    else if (allocation->freed)
        report_double_free(runtime, allocation);
    else {
        release(runtime, allocation);
        return STATUS_SUCCESS;
    }
    return STATUS_INVALID_VALUE;
}

Status call_free(Runtime *runtime, const uint64_t *arguments) {
    ordering_wait_for_all(runtime);
    return free_allocation(runtime, arguments[0], false);
}

Status call_free_async(Runtime *runtime, const uint64_t *arguments) {
    return free_allocation(runtime, arguments[0], false);
}

Status call_free_host(Runtime *runtime, const uint64_t *arguments) {
    ordering_wait_for_all(runtime);
    return free_allocation(runtime, arguments[0], true);
}

void allocations_report_host_free(Runtime *runtime, uint64_t address) {
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    if (allocation && ownership_of(runtime, allocation))
        report_wrong_free(runtime, allocation, "the host's free or delete", false);
}

static GPtrArray *live_allocations(const Runtime *runtime) {
    GPtrArray *live = g_ptr_array_new();
    const GPtrArray *allocations = memory_allocations(runtime->run->memory);
    for (guint i = 0; i < allocations->len; i++) {
        Allocation *allocation = allocations->pdata[i];
        if (!allocation->freed && ownership_of(runtime, allocation))
            g_ptr_array_add(live, allocation);
    }
    return live;
}

Status call_device_reset(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    ordering_wait_for_all(runtime);
    g_autoptr(GPtrArray) live = live_allocations(runtime);
    for (guint i = 0; i < live->len; i++) {
        ownership_of(runtime, live->pdata[i])->released_by_reset = true;
        release(runtime, live->pdata[i]);
    }
    module_reset_variables(runtime);
    runtime->unseen_fault = runtime->sticky_error = runtime->injected_sticky_error = STATUS_SUCCESS;
    runtime->last_error = STATUS_SUCCESS;
    return STATUS_SUCCESS;
}

void allocations_report_leaks(Runtime *runtime) {
    g_autoptr(GPtrArray) leaks = live_allocations(runtime);
    for (guint i = leaks->len; i-- > 0;)
        if (ownership_of(runtime, leaks->pdata[i])->release_attempted)
            g_ptr_array_remove_index(leaks, i);
    if (leaks->len == 0)
        return;

    const Allocation *first = leaks->pdata[0];
    g_autofree char *name = allocation_describe(first);
    Finding *finding = leaks->len == 1 ? findings_add(runtime->run->aftermath, FINDING_LEAK, first->line,
                                                      "%s is never freed", name)
                                       : findings_add(runtime->run->aftermath, FINDING_LEAK, first->line,
                                                      "%s and %u other allocation%s are never freed", name,
                                                      leaks->len - 1, plural(leaks->len - 1));
    finding_label(finding, "allocated here (" U64 " byte%s)", first->size_bytes, plural(first->size_bytes));
    sites_relate(runtime->sites, &ownership_of(runtime, first)->site, finding);
    for (guint i = 1; i < MIN(leaks->len, MAX_LEAKS_SHOWN); i++) {
        const Allocation *other = leaks->pdata[i];
        if (other->line != first->line)
            finding_relate(finding, other->line, "this one is not freed either");
    }
    finding_hint(finding, "call %s on each allocation after its last use", releaser_of(first));

    Finding *double_free = findings_find(runtime->run->findings, FINDING_DOUBLE_FREE, FINDING_ANY_LINE);
    if (double_free && first->name && runtime->run->status == 0)
        finding_hint(double_free,
                     "each allocation needs exactly one free, and %s gets none; did you mean `%s(%s)`?", name,
                     releaser_of(first), first->name);
}

/* Registered memory stays ordinary host memory here, so copies to it simply finish at once. */
Status call_host_register(Runtime *runtime, const uint64_t *arguments) {
    runtime->registered_host_memory = true;
    return arguments[0] ? STATUS_SUCCESS : runtime_bad_pointer(runtime, "the memory to register", 0);
}

/* (device pointer *, host pointer, flags) */
Status call_host_get_device_pointer(Runtime *runtime, const uint64_t *arguments) {
    if (is_device_address(arguments[1]))
        return RUNTIME_PUT(runtime, arguments[0], uint64_t, arguments[1]);
    return runtime->registered_host_memory ? runtime_unmodelled(runtime, "memory mapped by cudaHostRegister")
                                           : STATUS_INVALID_VALUE;
}

/* (cudaPointerAttributes *, pointer) */
Status call_pointer_get_attributes(Runtime *runtime, const uint64_t *arguments) {
    static const int memory_types[] = {[MEMORY_PINNED] = 1,
                                       [MEMORY_DEVICE] = 2,
                                       [MEMORY_VARIABLE] = 2,
                                       [MEMORY_HEAP] = 2,
                                       [MEMORY_MANAGED] = 3};
    uint64_t address = arguments[1];
    const Allocation *allocation = memory_find_near(runtime->run->memory, address);
    bool known = allocation && !allocation->freed && allocation_holds(allocation, address, 1);
    struct {
        int type, device;
        uint64_t device_pointer, host_pointer;
    } attributes = {known ? memory_types[allocation->kind] : 0, known ? 0 : -2, known ? address : 0,
                    !known || is_shared_with_host(allocation) ? address : 0};
    return runtime_put(runtime, arguments[0], &attributes, sizeof attributes);
}

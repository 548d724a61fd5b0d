/* Freeing: rightly, wrongly, all at once by a reset, or never. */
#include "harness/device/variables.h"
#include "harness/runtime/allocations.h"
#include "harness/runtime/devices.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/registered.h"

enum { MAX_LEAKS_SHOWN = 5 };

static const char *releaser_of(const Runtime *runtime, const Allocation *allocation) {
    if (allocations_ownership(runtime, allocation)->array)
        return "cudaFreeArray";
    return allocation->kind == MEMORY_PINNED ? "cudaFreeHost" : "cudaFree";
}

/* The allocation whose pointer is stored at a host address, as after cudaFree(&d_a). */
static Allocation *pointed_at_by(Runtime *runtime, uint64_t host_address) {
    uint64_t pointer = 0;
    host_read(&runtime->host, host_address, &pointer, sizeof pointer);
    Allocation *allocation = memory_find_near(runtime->run->memory, pointer);
    return allocation && allocation->address == pointer && allocations_ownership(runtime, allocation)
               ? allocation
               : NULL;
}

static void report_foreign_free(Runtime *runtime, uint64_t address) {
    Allocation *meant = is_device_address(address) ? NULL : pointed_at_by(runtime, address);
    Finding *finding = runtime_mistake(runtime, FINDING_INVALID_FREE, meant, "%s is given %s", runtime->name,
                                       meant ? "the address of a pointer, not the pointer"
                                             : "memory that CUDA did not allocate");
    finding_label(finding, "nothing is freed here");
    if (meant) {
        allocations_ownership(runtime, meant)->release_attempted = true;
        finding_hint(finding, "leave out the `&`: only the allocation needs it, in order to set the pointer");
    } else if (registered_translate(runtime, address) != address) {
        finding_hint(
            finding,
            "memory that cudaHostRegister was given needs cudaHostUnregister, and then the host's own free");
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
        finding_hint(finding, "this kind of memory is freed with %s", releaser_of(runtime, allocation));
    allocations_ownership(runtime, allocation)->release_attempted = true;
}

static void report_double_free(Runtime *runtime, const Allocation *allocation) {
    g_autofree char *name = allocation_describe(allocation);
    if (allocations_ownership(runtime, allocation)->released_by_reset) {
        /* Usually a destructor that runs after main has reset the device. No harm comes of it. */
        findings_advise(runtime->run->findings, "free-after-reset", runtime->location,
                        "cudaDeviceReset has already released %s, so this call returns an error", name);
        return;
    }
    Finding *finding = runtime_mistake(runtime, FINDING_DOUBLE_FREE, allocation, "%s%s is freed twice",
                                       allocation->name ? "the memory in " : "", name);
    finding_label(finding, "freed again here");
    finding_note(finding, "a freed pointer keeps its old address, but that memory no longer belongs to your "
                          "program");
    finding_hint(finding, "each allocation needs exactly one %s", releaser_of(runtime, allocation));
}

/* A free that succeeds waits for the GPU, unless it or the allocation belongs to a stream. */
static void release(Runtime *runtime, Allocation *allocation, const Ticket *ticket) {
    if (ticket || allocations_ownership(runtime, allocation)->is_stream_ordered)
        in_flight_check_free(runtime, allocation, ticket);
    else
        ordering_wait_for_all(runtime);
    allocations_release(runtime, allocation);
}

/* `ticket` is NULL unless it is done in a stream. */
static Status free_allocation(Runtime *runtime, uint64_t address, const char *releaser,
                              const Ticket *ticket) {
    if (address == 0)
        return STATUS_SUCCESS;
    const Allocation *array = allocations_of_array(runtime, address);
    address = array ? array->address : address;
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    bool is_foreign = !allocation || !allocations_ownership(runtime, allocation);
    /* Freeing what a fault kept from being allocated is no further mistake. */
    if (runtime->refused_allocation && (is_foreign || allocation->freed))
        return STATUS_INVALID_VALUE;
    if (is_foreign)
        report_foreign_free(runtime, address);
    else if (address != allocation->address || !g_str_equal(releaser_of(runtime, allocation), releaser))
        report_wrong_free(runtime, allocation, runtime->name, address != allocation->address);
    else if (allocation->freed)
        report_double_free(runtime, allocation);
    else {
        release(runtime, allocation, ticket);
        return STATUS_SUCCESS;
    }
    return STATUS_INVALID_VALUE;
}

Status call_free(Runtime *runtime, const uint64_t *arguments) {
    return free_allocation(runtime, arguments[0], "cudaFree", NULL);
}

Status call_free_async(Runtime *runtime, const uint64_t *arguments) {
    Ticket ticket;
    Status status = arguments[0] ? ordering_enqueue(runtime, arguments[1], &ticket) : STATUS_SUCCESS;
    return status ? status : free_allocation(runtime, arguments[0], "cudaFree", &ticket);
}

Status call_free_host(Runtime *runtime, const uint64_t *arguments) {
    return free_allocation(runtime, arguments[0], "cudaFreeHost", NULL);
}

Status call_free_array(Runtime *runtime, const uint64_t *arguments) {
    return free_allocation(runtime, arguments[0], "cudaFreeArray", NULL);
}

void frees_report_host_free(Runtime *runtime, uint64_t address) {
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    if (allocation && allocations_ownership(runtime, allocation))
        report_wrong_free(runtime, allocation, "the host's free or delete", false);
}

static GPtrArray *live_allocations(const Runtime *runtime) {
    GPtrArray *live = g_ptr_array_new();
    const GPtrArray *allocations = memory_allocations(runtime->run->memory);
    for (guint i = 0; i < allocations->len; i++) {
        Allocation *allocation = allocations->pdata[i];
        if (!allocation->freed && allocations_ownership(runtime, allocation))
            g_ptr_array_add(live, allocation);
    }
    return live;
}

Status call_device_reset(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    ordering_wait_for_all(runtime);
    g_autoptr(GPtrArray) live = live_allocations(runtime);
    for (guint i = 0; i < live->len; i++) {
        if (allocations_ownership(runtime, live->pdata[i])->device != runtime->device)
            continue;
        allocations_ownership(runtime, live->pdata[i])->released_by_reset = true;
        allocations_release(runtime, live->pdata[i]);
    }
    variables_initialise(runtime->program->module, module_variables(runtime), runtime->run->memory);
    runtime->unseen_fault = runtime->sticky_error = runtime->injected_sticky_error = STATUS_SUCCESS;
    for (int device = 0; device < RUN_MAX_GPUS; device++) {
        runtime->peers[device] &= device == runtime->device ? 0 : ~(1U << runtime->device);
        runtime->pool_peers[device] &= ~(1U << runtime->device);
    }
    registered_reset(runtime);
    ordering_reset(runtime);
    settings_reset(runtime);
    return STATUS_SUCCESS;
}

/* Whose line an allocation is written on, and whose line asked for it. */
typedef enum { BY_STUDENT, BY_STARTER, BY_STAFF_FOR_STUDENT, BY_STAFF } Allocator;

static Allocator allocator_of(Runtime *runtime, const Allocation *allocation) {
    const Findings *inherited = runtime->options->inherited;
    if (inherited && findings_find(inherited, FINDING_LEAK, allocation->location))
        return BY_STARTER;
    const Site *site = &allocations_ownership(runtime, allocation)->site;
    return site_cause(site)                      ? BY_STAFF_FOR_STUDENT
           : location_is_staffs(site->innermost) ? BY_STAFF
                                                 : BY_STUDENT;
}

static void report_leaks_of(Runtime *runtime, Allocator allocator) {
    g_autoptr(GPtrArray) leaks = live_allocations(runtime);
    for (guint i = leaks->len; i-- > 0;) {
        const Ownership *ownership = allocations_ownership(runtime, leaks->pdata[i]);
        /* A device_vector frees its own memory, unless exit() cuts that short. */
        if (ownership->release_attempted || ownership->site.is_inside_thrust ||
            allocator_of(runtime, leaks->pdata[i]) != allocator)
            g_ptr_array_remove_index(leaks, i);
    }
    if (leaks->len == 0)
        return;

    const Allocation *first = leaks->pdata[0];
    g_autofree char *name = allocation_describe(first);
    Finding *finding = leaks->len == 1 ? findings_add(runtime->run->aftermath, FINDING_LEAK, first->location,
                                                      "%s is never freed", name)
                                       : findings_add(runtime->run->aftermath, FINDING_LEAK, first->location,
                                                      "%s and %u other allocation%s are never freed", name,
                                                      leaks->len - 1, plural(leaks->len - 1));
    finding_label(finding, "allocated here (" U64 " byte%s)", first->size_bytes, plural(first->size_bytes));
    const Site *site = &allocations_ownership(runtime, first)->site;
    finding->cause = site_cause(site);
    sites_relate(runtime->sites, site, finding);
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    g_hash_table_add(shown, GINT_TO_POINTER(first->location));
    for (guint i = 1; i < leaks->len && g_hash_table_size(shown) < MAX_LEAKS_SHOWN; i++) {
        const Allocation *other = leaks->pdata[i];
        if (g_hash_table_add(shown, GINT_TO_POINTER(other->location)))
            finding_relate(finding, other->location, "this one is not freed either");
    }
    finding_hint(finding, "call %s on each allocation after its last use", releaser_of(runtime, first));

    Finding *double_free = findings_find(runtime->run->findings, FINDING_DOUBLE_FREE, FINDING_ANYWHERE);
    if (double_free && allocator == BY_STUDENT && first->name && runtime->run->status == 0)
        finding_hint(double_free,
                     "each allocation needs exactly one free, and %s gets none; did you mean `%s(%s)`?", name,
                     releaser_of(runtime, first), first->name);
}

void frees_report_leaks(Runtime *runtime) {
    for (Allocator allocator = BY_STUDENT; allocator <= BY_STAFF; allocator++)
        report_leaks_of(runtime, allocator);
}

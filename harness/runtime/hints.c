/* Prefetching, advice, attachment and access policies, which change nothing that a program computes. The
 * first three take only managed memory. */
#include "harness/runtime/runtime.h"

#include "harness/runtime/devices.h"
#include "harness/runtime/ordering.h"

enum { CPU_DEVICE_ID = -1, ATTRIBUTE_POLICY_WINDOW = 1 };

/* The values of cudaMemoryAdvise that heed their place. */
enum { ADVICE_PREFERRED_LOCATION = 3, ADVICE_ACCESSED_BY = 5, ADVICE_NOT_ACCESSED_BY = 6 };

static Status check_managed(Runtime *runtime, uint64_t address) {
    const Allocation *allocation = memory_find_near(runtime->run->memory, address);
    if (!address)
        return runtime_bad_pointer(runtime, "its memory", address);
    /* Some machines do take host memory here, so that is no mistake. */
    if (!allocation || allocation->kind == MEMORY_PINNED)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              "on most machines it takes only memory from cudaMallocManaged");
    if (allocation->kind == MEMORY_MANAGED && !allocation->freed)
        return STATUS_SUCCESS;
    if (allocation->kind == MEMORY_MANAGED) {
        finding_label(runtime_use_after_free(runtime, allocation, runtime->name, "is given"), "refused");
        return STATUS_INVALID_VALUE;
    }
    g_autofree char *name = allocation_describe(allocation);
    Finding *finding = runtime_mistake(runtime, FINDING_INVALID_POINTER, allocation,
                                       "%s is given %s, which is not managed memory", runtime->name, name);
    finding_label(finding, "refused");
    finding_hint(finding, "remove this call, since memory from cudaMalloc always stays on the GPU; or "
                          "allocate it with cudaMallocManaged");
    return STATUS_INVALID_VALUE;
}

static Status check_device(Runtime *runtime, uint64_t device) {
    return (int)device == CPU_DEVICE_ID ? STATUS_SUCCESS : devices_check(runtime, device);
}

/* A cudaMemLocation comes in one register: its type, and above that its id. */
static uint64_t device_of(uint64_t location) {
    return (uint32_t)location == LOCATION_DEVICE ? location >> 32 : (uint64_t)CPU_DEVICE_ID;
}

static Status prefetch(Runtime *runtime, uint64_t address, uint64_t device, uint64_t stream) {
    Status status = check_device(runtime, device);
    status = status ? status : check_managed(runtime, address);
    return status ? status : ordering_follow(runtime, stream);
}

/* (pointer, size, location, flags, stream) */
Status call_prefetch_to_location(Runtime *runtime, const uint64_t *arguments) {
    return prefetch(runtime, arguments[0], device_of(arguments[2]), arguments[4]);
}

/* Before CUDA 13: (pointer, size, device, stream) */
Status call_prefetch(Runtime *runtime, const uint64_t *arguments) {
    return runtime_has_cuda_13(runtime) ? call_prefetch_to_location(runtime, arguments)
                                        : prefetch(runtime, arguments[0], arguments[2], arguments[3]);
}

static Status advise(Runtime *runtime, uint64_t address, uint32_t advice, uint64_t device) {
    Status status = check_managed(runtime, address);
    bool heeds_place = advice == ADVICE_PREFERRED_LOCATION || advice == ADVICE_ACCESSED_BY ||
                       advice == ADVICE_NOT_ACCESSED_BY;
    return status || !heeds_place ? status : check_device(runtime, device);
}

/* (pointer, size, advice, location) */
Status call_advise_on_location(Runtime *runtime, const uint64_t *arguments) {
    return advise(runtime, arguments[0], (uint32_t)arguments[2], device_of(arguments[3]));
}

/* Before CUDA 13: (pointer, size, advice, device) */
Status call_advise(Runtime *runtime, const uint64_t *arguments) {
    return runtime_has_cuda_13(runtime) ? call_advise_on_location(runtime, arguments)
                                        : advise(runtime, arguments[0], (uint32_t)arguments[2], arguments[3]);
}

/* (stream, pointer, size, flags) */
Status call_attach(Runtime *runtime, const uint64_t *arguments) {
    Status status = ordering_follow(runtime, arguments[0]);
    return status ? status : check_managed(runtime, arguments[1]);
}

/* (stream, attribute, value *) */
static Status move_attribute(Runtime *runtime, const uint64_t *arguments, bool to_host) {
    if ((uint32_t)arguments[1] != ATTRIBUTE_POLICY_WINDOW)
        return runtime_unmodelled(runtime, "an attribute of a stream other than its access policy window");
    PolicyWindow *window = ordering_policy_window(runtime, arguments[0]);
    if (!window)
        return STATUS_INVALID_HANDLE;
    if (to_host)
        return runtime_put(runtime, arguments[2], window, sizeof *window);
    return runtime_get(runtime, "its value", arguments[2], window, sizeof *window) ? STATUS_SUCCESS
                                                                                   : STATUS_INVALID_VALUE;
}

Status call_stream_set_attribute(Runtime *runtime, const uint64_t *arguments) {
    return move_attribute(runtime, arguments, false);
}

Status call_stream_get_attribute(Runtime *runtime, const uint64_t *arguments) {
    return move_attribute(runtime, arguments, true);
}

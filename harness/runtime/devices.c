#include "harness/runtime/devices.h"

#include "harness/runtime/allocations.h"
#include "harness/runtime/ordering.h"

Status devices_check(Runtime *runtime, uint64_t device) {
    if ((uint32_t)device < (uint32_t)devices_count(runtime))
        return STATUS_SUCCESS;
    return runtime_refuse(runtime, STATUS_INVALID_DEVICE,
                          devices_count(runtime) == 1
                              ? "there is one GPU here, and its number is 0; cudaGetDeviceCount tells how "
                                "many there are, and `run --gpus N` or the limit `gpus` gives more"
                              : "there is no GPU with that number; they count from 0, and cudaGetDeviceCount "
                                "tells how many there are");
}

/* The device that has the allocation to itself, or -1 if the host or the kernels' heap does. It may be NULL.
 */
static int owner_of(const Runtime *runtime, const Allocation *allocation) {
    const Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
    /* One grid barrier serves them all. */
    return ownership && !is_shared_with_host(allocation) && allocation != runtime->grid_barrier
               ? ownership->device
               : -1;
}

Status devices_check_launch(Runtime *runtime, uint64_t stream) {
    const int device = ordering_device_of(runtime, stream);
    if (device == runtime->device)
        return STATUS_SUCCESS;
    Finding *finding =
        runtime_mistake(runtime, FINDING_WRONG_DEVICE, NULL,
                        "the kernel is launched into a stream of GPU %d, while GPU %d is the current one",
                        device, runtime->device);
    finding_label(finding, "refused, so the kernel never runs");
    finding_hint(finding,
                 "a stream belongs to the GPU that was current when it was made; call cudaSetDevice before "
                 "making each stream, and again before launching into it");
    return STATUS_INVALID_HANDLE;
}

static void check_reach(Runtime *runtime, const char *user, const GArray *spans) {
    for (guint i = 0; devices_count(runtime) > 1 && !runtime->options->rehearsal && i < spans->len; i++) {
        const Allocation *allocation = memory_find_near(runtime->run->memory, spans_at(spans, i).start);
        const int owner = owner_of(runtime, allocation);
        if (owner < 0 || owner == runtime->device)
            continue;
        const Ownership *ownership = g_hash_table_lookup(runtime->owners, allocation);
        const bool is_pooled = ownership->is_stream_ordered && !ownership->is_of_graph;
        if ((is_pooled ? runtime->pool_peers : runtime->peers)[runtime->device] & 1U << owner)
            continue;
        g_autofree char *name = allocation_describe(allocation);
        Finding *finding = runtime_mistake(runtime, FINDING_WRONG_DEVICE, allocation,
                                           "`%s` runs on GPU %d, but uses %s, which is on GPU %d", user,
                                           runtime->device, name, owner);
        finding_label(finding, "the kernel crashes");
        finding_hint(
            finding,
            "call cudaSetDevice before each allocation and each launch, so that both are on one GPU; "
            "to use another's memory, copy it with cudaMemcpyPeer, or call %s first",
            is_pooled ? "cudaMemPoolSetAccess" : "cudaDeviceEnablePeerAccess");
        runtime->unseen_fault = STATUS_ILLEGAL_ADDRESS;
        return;
    }
}

void devices_check_reach(Runtime *runtime, const char *user, const GArray *reads, const GArray *writes) {
    check_reach(runtime, user, reads);
    check_reach(runtime, user, writes);
}

Status devices_refuse_pair(Runtime *runtime, const char *first, int first_device, const char *second,
                           int second_device) {
    Finding *finding =
        runtime_mistake(runtime, FINDING_WRONG_DEVICE, NULL, "%s is given %s of GPU %d and %s of GPU %d",
                        runtime->name, first, first_device, second, second_device);
    finding_label(finding, "refused");
    finding_hint(finding,
                 "an event belongs to the GPU that was current when it was made, so give each GPU events of "
                 "its own, after cudaSetDevice; only cudaStreamWaitEvent takes another GPU's");
    return STATUS_INVALID_HANDLE;
}

unsigned devices_of_transfer(const Runtime *runtime, const Transfer *transfer) {
    const int to = owner_of(runtime, transfer->to.allocation),
              from = owner_of(runtime, transfer->from.allocation);
    return (to < 0 ? 0 : 1U << to) | (from < 0 ? 0 : 1U << from);
}

Status call_get_device_count(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], int, devices_count(runtime));
}

Status call_get_device(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], int, runtime->device);
}

Status call_init_device(Runtime *runtime, const uint64_t *arguments) {
    return devices_check(runtime, arguments[0]);
}

Status call_set_device(Runtime *runtime, const uint64_t *arguments) {
    Status status = devices_check(runtime, arguments[0]);
    if (status == STATUS_SUCCESS)
        g_hash_table_insert(runtime->current_devices, GUINT_TO_POINTER(runtime->thread),
                            GINT_TO_POINTER((int)arguments[0]));
    return status;
}

static Status check_both(Runtime *runtime, uint64_t device, uint64_t other) {
    Status status = devices_check(runtime, device);
    return status ? status : devices_check(runtime, other);
}

/* (answer *, device, other device). No device is its own peer. */
Status call_can_access_peer(Runtime *runtime, const uint64_t *arguments) {
    Status status = check_both(runtime, arguments[1], arguments[2]);
    return status ? status : RUNTIME_PUT(runtime, arguments[0], int, (int)arguments[1] != (int)arguments[2]);
}

/* (value *, cudaDeviceP2PAttr, device, other device) */
Status call_get_peer_attribute(Runtime *runtime, const uint64_t *arguments) {
    enum { PERFORMANCE_RANK = 1, ACCESS, ATOMICS, ARRAYS, ONLY_SOME_ATOMICS };
    const uint32_t attribute = (uint32_t)arguments[1];
    Status status = check_both(runtime, arguments[2], arguments[3]);
    if (status != STATUS_SUCCESS || (int)arguments[2] == (int)arguments[3])
        return status ? status : runtime_refuse(runtime, STATUS_INVALID_DEVICE, "no GPU is its own peer");
    return attribute < PERFORMANCE_RANK || attribute > ONLY_SOME_ATOMICS
               ? STATUS_INVALID_VALUE
               : RUNTIME_PUT(runtime, arguments[0], int, attribute >= ACCESS && attribute <= ARRAYS);
}

/* (peer, flags) */
Status call_enable_peer_access(Runtime *runtime, const uint64_t *arguments) {
    Status status = devices_check(runtime, arguments[0]);
    status = status ? status : runtime_check_flags(runtime, arguments[1], 0);
    if (status != STATUS_SUCCESS)
        return status;
    const int peer = (int)arguments[0];
    if (peer == runtime->device)
        return runtime_refuse(runtime, STATUS_PEER_UNSUPPORTED,
                              "it is given the current GPU, and not the other one");
    if (runtime->peers[runtime->device] & 1U << peer)
        return runtime_refuse(runtime, STATUS_PEER_ALREADY_ENABLED,
                              "the current GPU has that access already");
    runtime->peers[runtime->device] |= 1U << peer;
    return STATUS_SUCCESS;
}

Status call_disable_peer_access(Runtime *runtime, const uint64_t *arguments) {
    Status status = devices_check(runtime, arguments[0]);
    if (status != STATUS_SUCCESS)
        return status;
    if (!(runtime->peers[runtime->device] & 1U << (int)arguments[0]))
        return runtime_refuse(runtime, STATUS_PEER_NOT_ENABLED, "the current GPU does not have that access");
    runtime->peers[runtime->device] &= ~(1U << (int)arguments[0]);
    return STATUS_SUCCESS;
}

/* (to, its device, from, its device, size, stream) */
Status call_memcpy_peer_async(Runtime *runtime, const uint64_t *arguments) {
    Status status = check_both(runtime, arguments[1], arguments[3]);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    return status ? status
                  : call_memcpy_async(runtime, (const uint64_t[]){arguments[0], arguments[2], arguments[4],
                                                                  DEVICE_TO_DEVICE, arguments[5]});
}

Status call_memcpy_peer(Runtime *runtime, const uint64_t *arguments) {
    return call_memcpy_peer_async(runtime, (const uint64_t[]){arguments[0], arguments[1], arguments[2],
                                                              arguments[3], arguments[4], HANDLE_LEGACY});
}

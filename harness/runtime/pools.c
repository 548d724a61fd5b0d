/* Each device's default memory pool, from which cudaMallocAsync takes its memory. Only who may reach a pool
 * changes what a program does. */
#include "harness/runtime/devices.h"

enum { FIRST_POOL = 0x800 };
enum { PROTECTION_NONE = 0, PROTECTION_READ_WRITE = 3 }; /* cudaMemAccessFlags */

/* cudaMemLocation */
typedef struct {
    uint32_t type, device;
} Place;

/* (pool *, device) */
Status call_get_memory_pool(Runtime *runtime, const uint64_t *arguments) {
    Status status = devices_check(runtime, arguments[1]);
    return status ? status
                  : RUNTIME_PUT(runtime, arguments[0], uint64_t, FIRST_POOL + (uint32_t)arguments[1]);
}

Status pools_find(Runtime *runtime, uint64_t pool, int *device) {
    if (pool - FIRST_POOL >= (uint64_t)devices_count(runtime))
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "it is not given a memory pool");
    *device = (int)(pool - FIRST_POOL);
    return STATUS_SUCCESS;
}

/* (pool, ...) */
Status call_tune_memory_pool(Runtime *runtime, const uint64_t *arguments) {
    return pools_find(runtime, arguments[0], &(int){0});
}

static Status check_place(Runtime *runtime, Place place) {
    return place.type == LOCATION_DEVICE
               ? devices_check(runtime, place.device)
               : runtime_refuse(runtime, STATUS_INVALID_VALUE,
                                "its location's type must be cudaMemLocationTypeDevice");
}

/* `address` is that of a cudaMemAccessDesc. */
static Status set_access(Runtime *runtime, int owner, uint64_t address) {
    struct {
        Place place;
        uint32_t protection;
    } access;
    if (!runtime_get(runtime, "its list", address, &access, sizeof access))
        return STATUS_INVALID_VALUE;
    Status status = check_place(runtime, access.place);
    if (status != STATUS_SUCCESS)
        return status;
    if (access.protection == PROTECTION_READ_WRITE)
        runtime->pool_peers[access.place.device] |= 1U << owner;
    else if (access.protection != PROTECTION_NONE)
        return runtime_unmodelled(runtime,
                                  "access to a memory pool that is not for both reading and writing");
    else if ((int)access.place.device == owner)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "a GPU always has access to its own pool");
    else
        runtime->pool_peers[access.place.device] &= ~(1U << owner);
    return STATUS_SUCCESS;
}

/* (pool, cudaMemAccessDesc *, count) */
Status call_pool_set_access(Runtime *runtime, const uint64_t *arguments) {
    enum { DESCRIPTION_BYTES = sizeof(Place) + sizeof(uint32_t) };
    int owner = 0;
    Status status = pools_find(runtime, arguments[0], &owner);
    if (status == STATUS_SUCCESS && arguments[2] > RUN_MAX_GPUS)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "its list is longer than there are GPUs");
    for (uint64_t i = 0; status == STATUS_SUCCESS && !runtime->ended_by_us && i < arguments[2]; i++)
        status = set_access(runtime, owner, arguments[1] + i * DESCRIPTION_BYTES);
    return status;
}

/* (flags *, pool, cudaMemLocation *) */
Status call_pool_get_access(Runtime *runtime, const uint64_t *arguments) {
    Place place;
    if (!runtime_get(runtime, "its location", arguments[2], &place, sizeof place))
        return STATUS_INVALID_VALUE;
    int owner = 0;
    Status status = pools_find(runtime, arguments[1], &owner);
    status = status ? status : check_place(runtime, place);
    if (status != STATUS_SUCCESS)
        return status;
    const bool has_access = (int)place.device == owner || runtime->pool_peers[place.device] & 1U << owner;
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, has_access ? PROTECTION_READ_WRITE : PROTECTION_NONE);
}

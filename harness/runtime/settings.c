/* The device's settings. Only the sizes of the heap and the printf buffer change what kernels do. */
#include "harness/runtime/runtime.h"

enum {
    LIMIT_STACK,
    LIMIT_PRINTF,
    LIMIT_HEAP,
    LIMIT_PENDING_LAUNCHES = 4,
    LIMIT_PERSISTING = 6
}; /* cudaLimit */
enum { LAST_LIMIT = 6 };
enum { DEFAULT_STACK_BYTES = 1024, MAX_STACK_BYTES = 512 * 1024, DEFAULT_HEAP_BYTES = 8 << 20 };
enum { SCHEDULE_FLAGS = 7, FLAG_MAP_HOST = 8, DEVICE_FLAGS = 0xFF };

void settings_reset(Runtime *runtime) {
    runtime->settings = (Settings){0};
    memory_heap(runtime->run->memory)->limit_bytes = DEFAULT_HEAP_BYTES;
    memory_heap(runtime->run->memory)->pending_launches = 0;
}

/* (size *, limit) */
Status call_device_get_limit(Runtime *runtime, const uint64_t *arguments) {
    const Settings *set = &runtime->settings;
    const uint64_t limits[] = {[LIMIT_STACK] = set->stack_bytes ? set->stack_bytes : DEFAULT_STACK_BYTES,
                               [LIMIT_PRINTF] = set->printf_bytes ? set->printf_bytes : MEBIBYTE,
                               [LIMIT_HEAP] = memory_heap(runtime->run->memory)->limit_bytes};
    uint32_t limit = (uint32_t)arguments[1];
    if (limit > LAST_LIMIT)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "there is no such limit");
    const uint64_t pending = memory_heap(runtime->run->memory)->pending_launches;
    if (limit == LIMIT_PENDING_LAUNCHES)
        return RUNTIME_PUT(runtime, arguments[0], uint64_t, pending ? pending : DEFAULT_PENDING_LAUNCHES);
    if (limit == LIMIT_PERSISTING)
        return RUNTIME_PUT(runtime, arguments[0], uint64_t, set->persisting_bytes);
    return limit < G_N_ELEMENTS(limits) ? RUNTIME_PUT(runtime, arguments[0], uint64_t, limits[limit])
                                        : runtime_unmodelled(runtime, "cudaDeviceGetLimit for that limit");
}

/* (limit, size). The other limits are hints. */
Status call_device_set_limit(Runtime *runtime, const uint64_t *arguments) {
    uint32_t limit = (uint32_t)arguments[0];
    if (limit > LAST_LIMIT)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "there is no such limit");
    if (limit == LIMIT_STACK && arguments[1] > MAX_STACK_BYTES)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "a thread's stack holds at most 512 KiB");
    if (limit == LIMIT_PRINTF && runtime->settings.printf_is_fixed)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              "the buffer's size must be set before the first kernel that prints");
    if (limit == LIMIT_HEAP && runtime->settings.heap_is_fixed)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              "the heap's size must be set before the first kernel that uses malloc or new");
    if (limit == LIMIT_STACK)
        runtime->settings.stack_bytes = arguments[1];
    else if (limit == LIMIT_PRINTF)
        runtime->settings.printf_bytes = arguments[1];
    else if (limit == LIMIT_HEAP)
        memory_heap(runtime->run->memory)->limit_bytes = arguments[1];
    else if (limit == LIMIT_PENDING_LAUNCHES)
        memory_heap(runtime->run->memory)->pending_launches = arguments[1];
    else if (limit == LIMIT_PERSISTING)
        runtime->settings.persisting_bytes = MIN(arguments[1], MAX_PERSISTING_BYTES);
    return STATUS_SUCCESS;
}

Status call_get_device_flags(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, runtime->settings.device_flags | FLAG_MAP_HOST);
}

Status call_set_device_flags(Runtime *runtime, const uint64_t *arguments) {
    uint32_t schedule = arguments[0] & SCHEDULE_FLAGS;
    if (schedule & (schedule - 1))
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "it takes only one cudaDeviceSchedule flag");
    Status status = runtime_check_flags(runtime, arguments[0], DEVICE_FLAGS);
    if (status == STATUS_SUCCESS)
        runtime->settings.device_flags = (uint32_t)arguments[0];
    return status;
}

Status call_get_cache_config(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, runtime->settings.cache_config);
}

Status call_set_cache_config(Runtime *runtime, const uint64_t *arguments) {
    if ((uint32_t)arguments[0] > LAST_CACHE_CONFIG)
        return STATUS_INVALID_VALUE;
    runtime->settings.cache_config = (uint32_t)arguments[0];
    return STATUS_SUCCESS;
}

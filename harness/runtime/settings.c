/* The device's settings. Only the sizes of the heap and the printf buffer change what kernels do. */
#include "harness/runtime/runtime.h"

enum { LIMIT_STACK, LIMIT_PRINTF, LIMIT_HEAP }; /* cudaLimit */
enum { DEFAULT_STACK_BYTES = 1024, FLAG_MAP_HOST = 8, THE_MEMORY_POOL = 0x800 };

/* (size *, limit) */
Status call_device_get_limit(Runtime *runtime, const uint64_t *arguments) {
    const Settings *set = &runtime->settings;
    const uint64_t limits[] = {[LIMIT_STACK] = set->stack_bytes ? set->stack_bytes : DEFAULT_STACK_BYTES,
                               [LIMIT_PRINTF] = set->printf_bytes ? set->printf_bytes : MEBIBYTE,
                               [LIMIT_HEAP] = memory_heap(runtime->run->memory)->limit_bytes};
    uint32_t limit = (uint32_t)arguments[1];
    return limit < G_N_ELEMENTS(limits) ? RUNTIME_PUT(runtime, arguments[0], uint64_t, limits[limit])
                                        : runtime_unmodelled(runtime, "cudaDeviceGetLimit for that limit");
}

/* (limit, size). The other limits are hints, or concern launches from kernels. */
Status call_device_set_limit(Runtime *runtime, const uint64_t *arguments) {
    uint32_t limit = (uint32_t)arguments[0];
    if (limit == LIMIT_STACK)
        runtime->settings.stack_bytes = arguments[1];
    else if (limit == LIMIT_PRINTF)
        runtime->settings.printf_bytes = arguments[1];
    else if (limit == LIMIT_HEAP)
        memory_heap(runtime->run->memory)->limit_bytes = arguments[1];
    return STATUS_SUCCESS;
}

Status call_get_device_flags(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, runtime->settings.device_flags | FLAG_MAP_HOST);
}

Status call_set_device_flags(Runtime *runtime, const uint64_t *arguments) {
    runtime->settings.device_flags = (uint32_t)arguments[0];
    return STATUS_SUCCESS;
}

Status call_get_cache_config(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, runtime->settings.cache_config);
}

Status call_set_cache_config(Runtime *runtime, const uint64_t *arguments) {
    runtime->settings.cache_config = (uint32_t)arguments[0];
    return STATUS_SUCCESS;
}

Status call_get_memory_pool(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], uint64_t, THE_MEMORY_POOL);
}

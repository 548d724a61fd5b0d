/* The linker sends the program's calls of malloc, free and delete here first (--wrap), so that the harness
 * hears of those that are given the wrong thing. Each ends in a tail call, and so leaves no frame of its own.
 */
#include "harness/shim/shim.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "harness/memory/address_space.h"
#include "harness/shim/sanitizer.h"

#define MAX_REPORTS 100

/* Asking the sanitizer takes time, so after these only a sample of the releases is checked. */
#define RELEASES_CHECKED_IN_FULL 100000
#define SAMPLE_STRIDE 31

/* By the sanitizer's function that made it. HOST_ALLOCATOR_COUNT if that is not known. */
static HostAllocator allocator_of(void *pointer) {
    static _Thread_local struct {
        void *address;
        HostAllocator allocator;
    } known[16];
    void *address;
    int thread;
    if (!pointer || __asan_get_alloc_stack(pointer, &address, 1, &thread) == 0)
        return HOST_ALLOCATOR_COUNT;
    size_t slot = 0;
    while (slot + 1 < sizeof known / sizeof *known && known[slot].address && known[slot].address != address)
        slot++;
    if (known[slot].address != address) {
        Dl_info symbol;
        const char *name = dladdr(address, &symbol) ? symbol.dli_sname : NULL;
        known[slot].address = address;
        known[slot].allocator = !name                           ? HOST_ALLOCATOR_COUNT
                                : strncmp(name, "_Znw", 4) == 0 ? HOST_NEW
                                : strncmp(name, "_Zna", 4) == 0 ? HOST_NEW_ARRAY
                                                                : HOST_MALLOC;
    }
    return known[slot].allocator;
}

/* Returns whether the memory is the host's to release. */
__attribute__((noinline)) static bool check_release(void *pointer, HostAllocator releaser, void *caller) {
    if (is_device_address((uint64_t)pointer)) {
        cudagrade_report(&(ShimMessage){.kind = MESSAGE_HOST_FREE, .values = {(uint64_t)pointer}});
        return false;
    }
    static int reports;
    static void *last_reported;
    static _Thread_local uint64_t releases;
    if (reports >= MAX_REPORTS || caller == last_reported ||
        (++releases > RELEASES_CHECKED_IN_FULL && releases % SAMPLE_STRIDE != 0))
        return true;
    HostAllocator allocator = allocator_of(pointer);
    if (allocator != releaser && allocator != HOST_ALLOCATOR_COUNT) {
        reports++;
        last_reported = caller;
        cudagrade_report(&(ShimMessage){.kind = MESSAGE_WRONG_RELEASE, .values = {allocator, releaser}});
    }
    return true;
}

#define GUARD_RELEASE(function, releaser)                                     \
    void __real_##function(void *pointer, size_t size) __attribute__((weak)); \
    void __wrap_##function(void *pointer, size_t size) {                      \
        if (check_release(pointer, releaser, __builtin_return_address(0)))    \
            __real_##function(pointer, size);                                 \
    }

GUARD_RELEASE(free, HOST_MALLOC)
GUARD_RELEASE(_ZdlPv, HOST_NEW)
GUARD_RELEASE(_ZdlPvm, HOST_NEW)
GUARD_RELEASE(_ZdaPv, HOST_NEW_ARRAY)
GUARD_RELEASE(_ZdaPvm, HOST_NEW_ARRAY)

__attribute__((noinline)) static void check_size(const char *name, size_t size) {
    static int reports;
    if ((int64_t)size >= 0 || reports >= MAX_REPORTS)
        return;
    reports++;
    ShimMessage message = {.kind = MESSAGE_NEGATIVE_SIZE, .values = {size}};
    cudagrade_set_name(&message, name);
    cudagrade_report(&message);
}

void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) {
    check_size("malloc", size);
    return __real_malloc(size);
}

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
    check_size("calloc", count * size);
    return __real_calloc(count, size);
}

/* Findings about an address that means no memory that the thread may use. */
#include <inttypes.h>
#include <string.h>

#include "harness/checkers/faults.h"
#include "harness/checkers/pointer_search.h"

static uint64_t first_address(const Access *access) {
    return access->addresses[first_lane(access->lanes)];
}

static Finding *add(Report *report, FindingId id, const Access *access, const char *what) {
    const Storage *storage = access->storage.kind == STORAGE_NONE ? NULL : &access->storage;
    Finding *finding = report_add(report, id, access->location, access->warp.first_thread, access->lanes,
                                  storage, "%s %s", access_verb(access->kind), what);
    report_note_access(finding, &access->storage, first_address(access), access->size_bytes);
    finding->thread.is_fault = true;
    return finding;
}

static void hint_at_bounds(Finding *finding, const Report *report, const Storage *storage, bool is_before) {
    if (storage->kind == STORAGE_DYNAMIC_SHARED && !is_before) {
        finding_note(finding, "the launch gives each block %u byte%s of dynamic shared memory",
                     report->launch->dynamic_shared_bytes, plural(report->launch->dynamic_shared_bytes));
        finding_hint(finding,
                     "the third value in <<<blocks, threads, bytes>>> sets that size, in bytes; check "
                     "it against the largest index that you use");
    } else if (is_before) {
        finding_hint(finding,
                     "work out this index for the first thread and the first time round any loop: it "
                     "must not be negative");
    } else if (storage->kind == STORAGE_GLOBAL && storage->allocation->kind != MEMORY_VARIABLE) {
        finding_hint(finding,
                     "check the index against the number of elements before using it, and check that "
                     "the allocation's size is in bytes, not elements");
    } else {
        finding_hint(finding,
                     "work out the largest index that any thread can reach here, and compare it with "
                     "the size in the array's declaration");
    }
}

static void report_out_of_bounds(Report *report, const Access *access, FindingId id) {
    const Storage *storage = &access->storage;
    if (storage->kind == STORAGE_SHARED && storage->size_bytes == 0) {
        Finding *finding = add(report, id, access, "far outside a shared array");
        finding_label(finding, "the index is far out of range");
        hint_at_bounds(finding, report, storage, false);
        return;
    }
    int64_t offset = (int64_t)(first_address(access) - storage->address);
    uint64_t count = storage->size_bytes / access->size_bytes;
    g_autofree char *whole = storage_describe(storage);
    g_autofree char *what = g_strdup_printf("element %" PRId64 " of %s, which has %" PRIu64 " element%s",
                                            offset / access->size_bytes, whole, count, plural(count));
    Finding *finding = add(report, id, access, what);
    finding_label(finding, "%s %s", access_verb(access->kind),
                  offset < 0 ? "before the start" : "past the end");
    if (count > 0)
        finding_note(finding, "its %" PRIu64 " bytes hold elements 0 to %" PRIu64 ", at %u byte%s each",
                     storage->size_bytes, count - 1, access->size_bytes, plural(access->size_bytes));
    else if (storage->size_bytes > 0)
        finding_note(finding, "it has %" PRIu64 " byte%s, and one element needs %u", storage->size_bytes,
                     plural(storage->size_bytes), access->size_bytes);
    hint_at_bounds(finding, report, storage, offset < 0);
}

static void report_freed(Report *report, const Access *access, FindingId id) {
    g_autofree char *whole = storage_describe(&access->storage);
    g_autofree char *what = g_strdup_printf("%s after it was freed", whole);
    Finding *finding = add(report, id, access, what);
    finding_label(finding, "used here after it was freed");
    finding_relate(finding, access->storage.allocation->freed_location, "freed here");
    finding_hint(finding, "free memory only after the last kernel and the last copy that use it");
}

static void report_misaligned(Report *report, const Access *access, FindingId id) {
    g_autofree char *whole = storage_describe(&access->storage);
    g_autofree char *what = g_strdup_printf(
        "%u bytes at byte %" PRId64 " of %s, which is not aligned for that size", access->size_bytes,
        (int64_t)(first_address(access) - access->storage.address), whole);
    Finding *finding = add(report, id, access, what);
    finding_label(finding, "misaligned access");
    finding_note(finding, "a GPU can only access %u bytes at an address that is a multiple of %u",
                 access->size_bytes, access->size_bytes);
    finding_hint(finding, "look for a pointer that was cast to a wider type after an offset was added to it");
}

/* Names the pointer-sized parameter that lies closest below the address, if one is within reach. */
static void note_parameter(Finding *finding, const Launch *launch, uint64_t address, uint64_t reach,
                           const char *what) {
    const PtxKernelInfo *kernel = ptx_kernel_info(launch->kernel);
    size_t closest = 0, count = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        uint64_t value;
        if (kernel->parameters[i].size_bytes != sizeof value)
            continue;
        memcpy(&value, launch->parameters + kernel->parameters[i].offset, sizeof value);
        if (address - value > reach)
            continue;
        count = address - value < reach ? 1 : count + 1;
        reach = address - value;
        closest = i;
    }
    if (count == 1)
        finding_note(finding, "argument %zu of the launch of `%s` is %s", closest + 1, kernel->name, what);
}

static void report_null_pointer(Report *report, const Access *access, FindingId id) {
    Finding *finding = add(report, id, access, "through a null pointer");
    finding->is_null_pointer = true;
    finding_label(finding, "the pointer is NULL");
    /* Only a zero will do: a small value is more likely a length than a pointer. */
    note_parameter(finding, report->launch, 0, 0, "NULL");
    const PointerSource source = pointer_search(report->launch, access->memory, 0, 0);
    if (source.is_member && source.is_unique)
        finding_note(finding, "the member `%s` is NULL", source.name);
    g_free(source.name);
    finding_hint(finding,
                 "make sure that cudaMalloc succeeded, and that it set the very pointer that you pass "
                 "to the kernel rather than a copy of it");
}

static void hint_at_shallow_copy(Finding *finding, const PointerSource *source) {
    finding_label(finding, "`%s` is a host pointer", source->name);
    if (source->is_member)
        finding_note(finding,
                     "the member `%s` still points to host memory: a copy of a struct is shallow, so it "
                     "takes the pointer along but not the data",
                     source->name);
    else
        finding_note(finding,
                     "`%s` still points to host memory: copying a pointer to the GPU does not copy the data",
                     source->name);
    finding_hint(finding,
                 "copy that data to memory from cudaMalloc, and put the new pointer in %s before you send it "
                 "to the GPU",
                 source->is_member ? "the struct" : "its place");
}

static void report_host_pointer(Report *report, const Access *access, FindingId id) {
    Finding *finding = add(report, id, access, "through a pointer that does not point to GPU memory");
    const uint64_t reach = MIN(first_address(access) / 2, 1U << 30);
    const PointerSource source = pointer_search(report->launch, access->memory, first_address(access), reach);
    g_autofree char *name = source.name;
    if (name && !source.is_argument) {
        hint_at_shallow_copy(finding, &source);
        return;
    }
    finding_label(finding, "a host pointer, or one that was never set");
    note_parameter(finding, report->launch, first_address(access), reach, "that pointer");
    finding_note(finding, "a kernel cannot reach the host's variables, or memory from malloc or new");
    finding_hint(finding, "give the kernel a pointer from cudaMalloc or cudaMallocManaged, and copy the data "
                          "there first");
}

static void report_wild_pointer(Report *report, const Access *access, FindingId id) {
    Finding *finding = add(report, id, access, "through a pointer that points to no memory at all");
    finding_label(finding, "invalid pointer");
    finding_hint(finding, "check that the pointer was set, that the index is in range, and that it does not "
                          "point to a variable of a function that has returned");
}

static void report_wrong_space(Report *report, const Access *access, FindingId id) {
    static const char *const names[] = {
        [SPACE_GLOBAL] = "global", [SPACE_CONST] = "constant",  [SPACE_SHARED] = "shared",
        [SPACE_LOCAL] = "local",   [SPACE_PARAM] = "parameter",
    };
    const bool is_read_only = access->space == SPACE_CONST || access->space == SPACE_PARAM;
    g_autofree char *whole = storage_describe(&access->storage);
    g_autofree char *what = access->space == SPACE_SHARED || access->space == SPACE_PARAM
                                ? g_strdup(whole)
                                : g_strdup_printf("%s in %s memory", whole, names[access->space]);
    Finding *finding = add(report, id, access, what);
    if (is_read_only && access->kind != ACCESS_READ) {
        finding_label(finding, "a kernel can only read this memory");
        finding_note(finding, "threads may go on seeing the old value");
        finding_hint(finding, "%s",
                     access->space == SPACE_CONST
                         ? "declare it __device__ instead of __constant__, or set it from the host with "
                           "cudaMemcpyToSymbol"
                         : "copy the parameter into a local variable, and change the copy");
    } else if (access->kind == ACCESS_ATOMIC && access->space == SPACE_LOCAL) {
        finding_label(finding, "atomics work only on global and shared memory");
        finding_hint(
            finding,
            "each thread has its own copy of a local variable, so update it without an atomic, as with "
            "`+=`; what threads add up together must be in __shared__ or global memory");
    } else {
        finding_label(finding, "this instruction works only on %s memory", names[access->named_space]);
        finding_hint(finding,
                     "use a plain access here; functions such as __ldg and __stcg are only for global "
                     "memory, and inline PTX must name the space that the address is in");
    }
}

void report_fault(Report *report, const Access *access, Fault fault) {
    static const struct {
        FindingId id;
        void (*describe)(Report *, const Access *, FindingId);
    } faults[] = {
        [FAULT_OUT_OF_BOUNDS] = {FINDING_OUT_OF_BOUNDS, report_out_of_bounds},
        [FAULT_FREED] = {FINDING_USE_AFTER_FREE, report_freed},
        [FAULT_MISALIGNED] = {FINDING_MISALIGNED, report_misaligned},
        [FAULT_NULL_POINTER] = {FINDING_INVALID_POINTER, report_null_pointer},
        [FAULT_HOST_POINTER] = {FINDING_HOST_POINTER_IN_KERNEL, report_host_pointer},
        [FAULT_WILD_POINTER] = {FINDING_INVALID_POINTER, report_wild_pointer},
        [FAULT_WRONG_SPACE] = {FINDING_WRONG_MEMORY_SPACE, report_wrong_space},
    };
    if (!report_fold(report, faults[fault].id, access->location, access->warp.first_thread, access->lanes))
        faults[fault].describe(report, access, faults[fault].id);
}

void report_bad_free(Report *report, uint64_t thread, Location location, const Allocation *freed_before) {
    FindingId id = freed_before ? FINDING_DOUBLE_FREE : FINDING_INVALID_FREE;
    if (report_fold(report, id, location, thread, 1))
        return;
    Finding *finding =
        report_add(report, id, location, thread, 1, NULL, "frees %s",
                   freed_before ? "memory that is already freed"
                                : "a pointer that did not come from malloc or new in a kernel");
    finding_label(finding, "nothing is freed here");
    if (!freed_before) {
        finding_hint(finding, "pass the very pointer that the kernel was given by malloc or new; memory from "
                              "cudaMalloc is freed by the host, with cudaFree");
        return;
    }
    finding_relate(finding, freed_before->location, "allocated here");
    if (freed_before->freed_location != location)
        finding_relate(finding, freed_before->freed_location, "freed here");
    finding_hint(finding,
                 "each allocation is freed once, by one thread, after every thread has finished with it");
}

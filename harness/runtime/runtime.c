/* What every handler needs: reporting a mistake, handing back a result, and ending the run. */
#include "harness/runtime/runtime.h"

#include "harness/runtime/allocations.h"

#include <stdarg.h>

#include "harness/findings/error.h"

#define MAX_FINDINGS_OF_ONE_ID 5
#define MOVED_BYTES_PER_HOST_STEP 8

static bool is_repeat(const Runtime *runtime, FindingId id, const Allocation *allocation) {
    const GPtrArray *mistakes = runtime->run->findings->mistakes;
    unsigned of_this_id = 0;
    for (guint i = 0; i < mistakes->len; i++) {
        Finding *known = mistakes->pdata[i];
        /* The staff's mistakes must not hide the student's. */
        if (known->id != id || (known->cause || location_is_staffs(known->location)) !=
                                   location_is_staffs(runtime->site.innermost))
            continue;
        if (known->location == runtime->location || ++of_this_id == MAX_FINDINGS_OF_ONE_ID)
            return true;
        if (allocation && known->allocation == allocation->address) {
            if (known->related->len < MAX_FINDINGS_OF_ONE_ID)
                finding_relate(known, runtime->location, "and again here");
            return true;
        }
    }
    return false;
}

static void relate_allocation(Finding *finding, const Allocation *allocation) {
    finding_relate(finding, allocation->location, "allocated here (" U64 " byte%s)", allocation->size_bytes,
                   plural(allocation->size_bytes));
    if (allocation->freed)
        finding_relate(finding, allocation->freed_location, "freed here");
}

Finding *runtime_mistake(Runtime *runtime, FindingId id, const Allocation *allocation, const char *format,
                         ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    runtime->mistaken = true;
    findings_remove_all(runtime->repeats);
    /* Once a limit has stopped the process, every address in it looks bad. */
    bool has_ended = runtime->host.sandbox->end != SANDBOX_RUNNING;
    Findings *findings =
        has_ended || is_repeat(runtime, id, allocation) ? runtime->repeats : runtime->run->findings;
    Finding *finding = findings_add(findings, id, runtime->location, "%s", message);
    finding->cause = site_cause(&runtime->site);
    sites_relate(runtime->sites, &runtime->site, finding);
    if (allocation) {
        finding->allocation = allocation->address;
        relate_allocation(finding, allocation);
    }
    return finding;
}

Finding *runtime_use_after_free(Runtime *runtime, const Allocation *allocation, const char *user,
                                const char *verb) {
    g_autofree char *name = allocation_describe(allocation);
    Finding *finding = runtime_mistake(runtime, FINDING_USE_AFTER_FREE, allocation,
                                       "%s %s %s after it is freed", user, verb, name);
    finding_label(finding, "used here");
    finding_hint(finding, "free memory only after its last use");
    return finding;
}

Status runtime_refuse(Runtime *runtime, Status status, const char *why) {
    runtime->why = why;
    return status;
}

Status runtime_check_flags(Runtime *runtime, uint64_t flags, uint32_t known) {
    return (uint32_t)flags & ~known
               ? runtime_refuse(runtime, STATUS_INVALID_VALUE, "it is given a flag that it does not have")
               : STATUS_SUCCESS;
}

bool runtime_explain_size(Finding *finding, uint64_t size_bytes) {
    if (!is_negative_size(size_bytes))
        return false;
    finding_note(finding, "that size is %" G_GINT64_FORMAT " as a signed number; " NEGATIVE_SIZE_CAUSE,
                 (int64_t)size_bytes);
    finding_hint(finding, NEGATIVE_SIZE_REPAIR);
    return true;
}

Status runtime_bad_pointer(Runtime *runtime, const char *role, uint64_t address) {
    /* Stands for the pointer, so that its later uses are folded in. */
    const Allocation same_pointer = {.address = address | 1};
    Finding *finding =
        runtime_mistake(runtime, FINDING_INVALID_POINTER, &same_pointer, "%s is given %s as %s",
                        runtime->name, address ? "a pointer that leads nowhere" : "a null pointer", role);
    finding->is_null_pointer = !address;
    finding_label(finding, "%s is %s", role, address ? "not valid memory" : "NULL");
    finding_hint(finding,
                 "give the pointer its memory before this line. To set a pointer, a function needs its "
                 "address, as in `cudaMalloc(&p, bytes)`; one that takes `p` itself changes only a copy");
    if (allocations_of_array(runtime, address))
        finding_hint(finding, "a cudaArray is not a pointer to its data; copy with cudaMemcpy2DToArray, "
                              "cudaMemcpy2DFromArray or cudaMemcpy3D");
    return STATUS_INVALID_VALUE;
}

bool runtime_get(Runtime *runtime, const char *role, uint64_t address, void *bytes, size_t size) {
    if (host_read(&runtime->host, address, bytes, size))
        return true;
    runtime_bad_pointer(runtime, role, address);
    return false;
}

Status runtime_put(Runtime *runtime, uint64_t address, const void *bytes, size_t size) {
    Allocation *allocation = memory_find_near(runtime->run->memory, address);
    if (!allocation)
        return host_write(&runtime->host, address, bytes, size)
                   ? STATUS_SUCCESS
                   : runtime_bad_pointer(runtime, "the place for its result", address);
    if (allocation->freed || !is_shared_with_host(allocation) ||
        !allocation_holds(allocation, address, size)) {
        host_faults_device_access(runtime, (HostAccess){.address = address, .is_write = true});
        runtime_end(runtime, RUN_CRASHED);
        return STATUS_INVALID_VALUE;
    }
    allocation_write(allocation, address, bytes, size);
    return STATUS_SUCCESS;
}

bool runtime_afford(Runtime *runtime, uint64_t size_bytes) {
    uint64_t limit = runtime->options->limits.host_steps * MOVED_BYTES_PER_HOST_STEP;
    runtime->moved_bytes += size_bytes;
    if (runtime->moved_bytes <= limit)
        return true;
    Finding *finding =
        runtime_mistake(runtime, FINDING_TIMEOUT, NULL,
                        "the program is still copying at the limit of " U64 " MiB", limit / MEBIBYTE);
    finding_label(finding, "stopped here");
    finding_hint(finding, "look for a loop around this line that never ends");
    runtime_end(runtime, RUN_CUT_SHORT);
    return false;
}

void runtime_end(Runtime *runtime, RunEnd end) {
    if (!runtime->ended_by_us)
        runtime->run->end = end;
    runtime->ended_by_us = true;
    sandbox_stop(runtime->host.sandbox);
}

Status runtime_undecided(Runtime *runtime, GError *error) {
    if (runtime->ended_by_us)
        g_error_free(error);
    else
        runtime->run->error = error;
    runtime_end(runtime, RUN_UNDECIDED);
    return STATUS_INVALID_VALUE;
}

Status runtime_unmodelled(Runtime *runtime, const char *what) {
    const char *place = runtime->location ? location_text(runtime->location) : "the program";
    return runtime_undecided(runtime,
                             g_error_new(CUDAGRADE_ERROR, ERROR_UNMODELLED, UNMODELLED_USE, place, what));
}

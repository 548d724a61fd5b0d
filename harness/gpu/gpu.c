#include "harness/gpu/gpu.h"

#include <string.h>

#include "harness/device/gpu_limits.h"
#include "harness/device/heap.h"
#include "harness/findings/progress.h"
#include "harness/gpu/differences.h"
#include "harness/gpu/request.h"

Gpu *gpu_new(const GpuPool *pool, unsigned worker, unsigned watchdog_seconds, const PtxModule *module) {
    Gpu *gpu = g_new(Gpu, 1);
    *gpu = (Gpu){.pool = pool, .worker = worker, .watchdog_seconds = watchdog_seconds, .module = module};
    return gpu;
}

void gpu_free(Gpu *gpu) {
    if (!gpu)
        return;
    staging_free(gpu->staging);
    g_free(gpu->difference);
    g_clear_error(&gpu->failure);
    g_free(gpu);
}

/* Units that are linked together may each have a string or table of the compiler's, under the same name. */
static bool is_ambiguous(const Launch *launch, uint64_t address) {
    const PtxVariableInfo *variable = launch_variable_at(launch, address);
    for (size_t i = 0; !variable->name && i < ptx_variable_count(launch->module); i++) {
        const PtxVariableInfo *other = ptx_variable_info(launch->module, i);
        if (other->unit != variable->unit && ptx_unit_sees(launch->module, other->unit, variable->unit) &&
            g_str_equal(other->mangled_name, variable->mangled_name))
            return true;
    }
    return false;
}

static void repeat_on_gpu(Gpu *gpu, const Launch *launch, DeviceMemory *memory) {
    GArray *buffers = gpu->staging->buffers;
    for (guint i = buffers->len; i-- > 0;)
        if (*staged_buffer(buffers, i)->variable && is_ambiguous(launch, staged_buffer(buffers, i)->address))
            g_array_remove_index(buffers, i);
    g_autofree const char **ptx = ptx_unit_texts(launch->module, ptx_kernel_info(launch->kernel)->unit);
    Differences differences = {gpu, launch, memory, .exist = false};
    Request request = request_for(gpu, WIRE_RUN, ptx, launch);
    request.is_suspect = differences_exist;
    request.context = &differences;
    if (!request_carry_out(gpu, &request, &gpu->failure))
        return;
    gpu->launches++;
    differences_adopt(&differences);
}

/* A function's address means nothing on the other device, and cannot be told from data. Nor can we place
 * memory in its heap or its arrays, and a smaller card would refuse a cooperative grid or that much shared
 * memory. A wait at an mbarrier spins, and we have not seen one end on a card. */
bool gpu_can_take(const Gpu *gpu, const Launch *launch) {
    return ptx_capability(launch->module) <= gpu_pool_card(gpu->pool, gpu->worker)->capability &&
           !ptx_has(launch->module, PTX_USES_TEXTURES) && !ptx_has(launch->module, PTX_CALLS_BY_POINTER) &&
           !ptx_has(launch->module, PTX_USES_MBARRIERS) && !heap_is_used(launch->module) &&
           !launch->grid_workspace &&
           ptx_kernel_info(launch->kernel)->static_shared_bytes + launch->dynamic_shared_bytes <=
               LEAST_SHARED_BYTES_OPT_IN;
}

static LaunchOutcome run_on_both(Gpu *gpu, const Launch *launch, DeviceMemory *memory,
                                 const LaunchOptions *options, const Findings *findings, GError **error) {
    if (!gpu || gpu->failure || !findings)
        return launch_run(launch, memory, options, error);
    staging_reset(&gpu->staging);
    const bool is_staged =
        gpu_can_take(gpu, launch) && staging_gather(gpu->staging, launch, memory, &gpu->failure);
    guint findings_before = findings_count(findings);
    LaunchOutcome outcome = launch_run(launch, memory, options, error);
    if (outcome.end != LAUNCH_FINISHED || findings_count(findings) > findings_before)
        return outcome;
    if (is_staged)
        repeat_on_gpu(gpu, launch, memory);
    else
        gpu->held_back = true;
    return outcome;
}

LaunchOutcome gpu_launch_run(Gpu *gpu, const Launch *launch, DeviceMemory *memory,
                             const LaunchOptions *options, const Findings *findings, GError **error) {
    progress_describe("running `%s`", ptx_kernel_info(launch->kernel)->name);
    LaunchOutcome outcome = run_on_both(gpu, launch, memory, options, findings, error);
    progress_describe(PROGRESS_OF_HOST_CODE);
    return outcome;
}

bool gpu_results_may_vary(const Gpu *gpu) {
    return gpu->module && ptx_has(gpu->module, PTX_MAY_VARY);
}

bool gpu_time(Gpu *gpu, const char *other_ptx, const Launch *launch, const GArray *buffers,
              double *milliseconds, GError **error) {
    staging_reset(&gpu->staging);
    for (guint i = 0; i < buffers->len; i++) {
        const GpuBuffer *given = &g_array_index(buffers, GpuBuffer, i);
        StagedBuffer buffer = {given->address, given->size_bytes, STAGED_ZEROS,
                               staging_variable_at(launch, given->address), .has_pointers = true};
        if (given->bytes && !staging_extend(gpu->staging, buffer.size_bytes, &buffer.offset, error))
            return false;
        if (given->bytes)
            memcpy(staging_before(gpu->staging, buffer.offset), g_bytes_get_data(given->bytes, NULL),
                   buffer.size_bytes);
        g_array_append_val(gpu->staging->buffers, buffer);
    }
    const char *const ptx[] = {other_ptx, NULL};
    Request request = request_for(gpu, WIRE_TIME_ONLY, ptx, launch);
    if (!request_carry_out(gpu, &request, error))
        return false;
    *milliseconds = request.milliseconds;
    return true;
}

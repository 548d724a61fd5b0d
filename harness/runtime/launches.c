/* Kernel launches: refusing them as a GPU would, or running them on the CPU device. */
#include "harness/runtime/runtime.h"

#include <string.h>

#include "harness/device/heap.h"
#include "harness/runtime/devices.h"
#include "harness/runtime/fetches.h"
#include "harness/runtime/footprint.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/libraries/credit.h"
#include "harness/runtime/libraries/thrust.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/oversize.h"
#include "harness/runtime/registered.h"
#include "harness/runtime/repeats.h"

enum { ATTRIBUTE_MAX_DYNAMIC_SHARED = 8, ATTRIBUTE_CARVEOUT = 9, LAST_ATTRIBUTE = 15 };
enum { STEPS_BEFORE_HURRYING = 1 << 21 }; /* in all of a run's launches */
enum { REGISTERS_PER_THREAD = 32, OTHER_CLOCKS_NS_PER_LAUNCH = 1234567891 };

Status launches_refusal_status(const Runtime *runtime) {
    return runtime_has_cuda_13(runtime) ? STATUS_INVALID_VALUE : STATUS_INVALID_CONFIGURATION;
}

/* __launch_bounds__ can only lower it. */
static uint64_t max_block_threads(const PtxKernelInfo *kernel) {
    return kernel->max_block_threads ? MIN(kernel->max_block_threads, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
}

uint64_t launches_max_dynamic_shared_bytes(const Runtime *runtime, const PtxFunction *kernel) {
    void *chosen;
    if (g_hash_table_lookup_extended(runtime->opted_in_shared_bytes, kernel, NULL, &chosen))
        return GPOINTER_TO_SIZE(chosen);
    return MAX_SHARED_BYTES - MIN(ptx_kernel_info(kernel)->static_shared_bytes, MAX_SHARED_BYTES);
}

static bool refuse(Runtime *runtime, const Launch *launch, char *reason, const char *hint) {
    Finding *finding = runtime_mistake(runtime, FINDING_BAD_LAUNCH, NULL, "`%s` is launched with %s",
                                       ptx_kernel_info(launch->kernel)->name, reason);
    finding_label(finding, "refused, so the kernel never runs");
    finding_hint(finding, "%s", hint);
    g_free(reason);
    return false;
}

static bool check_local_memory(Runtime *runtime, const Launch *launch) {
    const PtxKernelInfo *kernel = ptx_kernel_info(launch->kernel);
    if (kernel->local_bytes <= MAX_LOCAL_BYTES)
        return true;
    g_autofree char *name = kernel->largest_local
                                ? g_strdup_printf("`%s` on %s", kernel->largest_local,
                                                  location_text(kernel->largest_local_location))
                                : g_strdup("it");
    g_autofree char *hint = g_strdup_printf("every thread gets its own copy of a large local array, so make "
                                            "%s smaller, or allocate it with cudaMalloc and "
                                            "pass it to the kernel",
                                            name);
    return refuse(runtime, launch,
                  g_strdup_printf("%u bytes of local variables for each thread, but the limit is %d",
                                  kernel->local_bytes, MAX_LOCAL_BYTES),
                  hint);
}

static bool check_shape(Runtime *runtime, const Launch *launch, uint64_t shared_bytes) {
    Dim3 grid = launch->grid, block = launch->block;
    uint64_t max_threads = max_block_threads(ptx_kernel_info(launch->kernel));
    if (!grid.x || !grid.y || !grid.z)
        return refuse(runtime, launch, g_strdup("0 blocks"),
                      "integer division rounds down, even inside ceil(); to round up, use "
                      "`(n + threads - 1) / threads`");
    if (!block.x || !block.y || !block.z)
        return refuse(runtime, launch, g_strdup("0 threads per block"),
                      "every dimension of the block must be at least 1");
    if ((int32_t)(grid.x | grid.y | grid.z) < 0)
        return refuse(runtime, launch,
                      g_strdup_printf("a negative number of blocks, %d; " NEGATIVE_SIZE_CAUSE,
                                      (int32_t)MAX(grid.x, MAX(grid.y, grid.z))),
                      NEGATIVE_SIZE_REPAIR);
    if (block.z > MAX_BLOCK_Z)
        return refuse(runtime, launch,
                      g_strdup_printf("a block %u deep, but the limit is %d", block.z, MAX_BLOCK_Z),
                      "put the long dimension of the block in x");
    if ((uint64_t)block.x * block.y > max_threads || dim3_volume(block) > max_threads)
        return refuse(runtime, launch,
                      g_strdup_printf("%.0f threads per block, but the limit is " U64,
                                      (double)block.x * block.y * block.z, max_threads),
                      "use more blocks with fewer threads in each; the order is <<<blocks, threads>>>");
    if (grid.x > MAX_GRID_X || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return refuse(runtime, launch,
                      g_strdup_printf("a grid of %u x %u x %u blocks, but the limit is %d x %d x %d", grid.x,
                                      grid.y, grid.z, MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ),
                      "check that the number of blocks is set, and is not negative");
    /* The assembler says so, unless the build has left it out. */
    if (ptx_kernel_info(launch->kernel)->static_shared_bytes > MAX_SHARED_BYTES)
        return refuse(runtime, launch,
                      g_strdup_printf("%u bytes of __shared__ variables, but the limit is %d",
                                      ptx_kernel_info(launch->kernel)->static_shared_bytes, MAX_SHARED_BYTES),
                      "make the tiles smaller; nvcc does not compile this kernel for a GPU");
    if (shared_bytes > launches_max_dynamic_shared_bytes(runtime, launch->kernel))
        return refuse(runtime, launch,
                      g_strdup_printf(U64 " bytes of dynamic shared memory, but the limit is " U64,
                                      shared_bytes,
                                      launches_max_dynamic_shared_bytes(runtime, launch->kernel)),
                      "the third value in <<<...>>> is the shared memory of one block, in bytes");
    return check_local_memory(runtime, launch);
}

/* The arguments and their list lie close together, and each read is a round trip to the shim. */
typedef struct {
    uint64_t address; /* 0 until one is read */
    uint8_t bytes[SHIM_PAGE_BYTES];
} HostPage;

static bool read_by_page(Host *host, HostPage *page, uint64_t address, void *bytes, uint64_t size) {
    const uint64_t offset = address % SHIM_PAGE_BYTES, start = address - offset;
    if (size == 0 || start == 0 || size > SHIM_PAGE_BYTES - offset)
        return host_read(host, address, bytes, size);
    if (page->address != start && !host_read(host, start, page->bytes, sizeof page->bytes))
        return false;
    page->address = start;
    memcpy(bytes, page->bytes + offset, size);
    return true;
}

/* `list` is the host address of an array of pointers, one to each argument. */
static bool fetch_arguments(Runtime *runtime, const PtxKernelInfo *kernel, uint64_t list,
                            uint8_t *parameters) {
    HostPage page = {0};
    g_autofree uint64_t *addresses = g_new0(uint64_t, kernel->parameter_count + 1);
    if (!read_by_page(&runtime->host, &page, list, addresses, kernel->parameter_count * sizeof *addresses))
        return false;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (!read_by_page(&runtime->host, &page, addresses[i], parameters + kernel->parameters[i].offset,
                          kernel->parameters[i].size_bytes))
            return false;
    return true;
}

static void keep_findings(Runtime *runtime, Findings *kept, const Findings *of_launch) {
    g_autoptr(Findings) found = findings_new();
    findings_copy_all(found, of_launch);
    if (runtime->registered->len > 0 &&
        findings_find(found, FINDING_HOST_POINTER_IN_KERNEL, FINDING_ANYWHERE)) {
        runtime_unmodelled(runtime, "a host pointer in a kernel, perhaps to memory from cudaHostRegister");
        return;
    }
    for (guint i = found->mistakes->len; i-- > 0;) {
        Finding *finding = found->mistakes->pdata[i];
        if (!unset_explain(runtime, finding))
            return;
        finding->is_in_kernel = true;
        finding->follows_lost_data = runtime->run->data_went_astray;
    }
    findings_merge(kept, found);
}

static void follow_outcome(Runtime *runtime, LaunchEnd end, GError *error) {
    static const Status faults[] = {[LAUNCH_ILLEGAL_ADDRESS] = STATUS_ILLEGAL_ADDRESS,
                                    [LAUNCH_MISALIGNED] = STATUS_MISALIGNED_ADDRESS,
                                    [LAUNCH_INVALID_SPACE] = STATUS_INVALID_ADDRESS_SPACE,
                                    [LAUNCH_ASSERTED] = STATUS_ASSERT,
                                    [LAUNCH_TRAPPED] = STATUS_LAUNCH_FAILURE};
    runtime->run->too_large = end == LAUNCH_TOO_LARGE;
    if (end == LAUNCH_TOO_LARGE || end == LAUNCH_UNMODELLED)
        runtime_undecided(runtime, error);
    else if (end == LAUNCH_NEVER_ENDS)
        runtime_end(runtime, RUN_CUT_SHORT);
    else if (!runtime->options->rehearsal)
        runtime->unseen_fault = faults[end];
}

/* The heap and the grid's barrier hold no input or result, and heap memory may not outlast the launch. */
static GArray *without_workspace(const Runtime *runtime, const GArray *spans) {
    GArray *kept = spans_new();
    for (guint i = 0; i < spans->len; i++) {
        const Allocation *allocation = memory_find_near(runtime->run->memory, spans_at(spans, i).start);
        if (allocation != runtime->grid_barrier && allocation->kind != MEMORY_HEAP)
            spans_add(kept, spans_at(spans, i));
    }
    return kept;
}

static LaunchEffects *interpret(Runtime *runtime, const Launch *launch, Sharing *sharing, GError **error) {
    const RunLimits *limits = &runtime->options->limits;
    bool checked = !runtime->options->rehearsal;
    LaunchEffects *effects = launch_effects_new();
    Footprint *footprint = footprint_new();
    LaunchOptions options = {.limits = {limits->thread_steps, repeats_steps_left(runtime)},
                             .observers = {printing_asserts_observer(runtime->kernel_asserted)},
                             .spoiled = runtime->options->spoiled,
                             .runs_backwards = runtime->options->runs_backwards,
                             .keeps_warps_in_step = runtime->options->keeps_warps_in_step,
                             .printf_limit_bytes =
                                 MIN(runtime->settings.printf_bytes, limits->output_mb * MEBIBYTE),
                             .printf_used_bytes = checked ? runtime->kernel_printed->len : 0};
    CheckerOutput output = {.findings = effects->findings, .unset_reads = effects->unset_reads};
    options.may_hurry = runtime->options->may_hurry ? &output.has_race_or_unset_read : NULL;
    options.steps_before_hurrying =
        STEPS_BEFORE_HURRYING - MIN(runtime->run->kernel_steps, STEPS_BEFORE_HURRYING);
    if (checked) {
        launch_add_observer(&options, checkers_observer(&output));
        launch_add_observer(&options, printing_observer(effects->printed));
        launch_add_observer(&options, efficiency_observer(effects->efficiency));
        launch_add_observer(&options, sharing_observer(sharing));
    }
    launch_add_observer(&options, footprint_observer(footprint));
    launch_add_observer(&options, runtime->options->observer);
    launch_add_observer(&options, tracer_observer(runtime->options->tracer, launch, runtime->run->memory));
    oversize_launch_run(runtime, launch, &options, effects, error);
    footprint_finish(footprint, effects->reads, effects->writes);
    thrust_review_findings(launch, effects->findings);
    thrust_review_findings(launch, effects->unset_reads);
    return effects;
}

/* Returns NULL unless a rehearsal can copy the launch from an earlier run. */
static LaunchEffects *reenact(Runtime *runtime, const Launch *launch) {
    /* A copy of a launch would make every byte that it wrote count as set. */
    const TraceStep *step =
        runtime->options->known && !runtime->options->unset_disguise && !heap_is_used(launch->module)
            ? trace_reenact(runtime->options->known, launch, runtime->run->memory, &runtime->known_step)
            : NULL;
    if (!step)
        return NULL;
    LaunchEffects *effects = launch_effects_new();
    spans_add_all(effects->reads, step->reads);
    spans_add_all(effects->writes, step->writes);
    return effects;
}

static LaunchEffects *bring_about(Runtime *runtime, const Launch *launch, Sharing *sharing, GError **error) {
    LaunchEffects *effects = repeats_recall(runtime, launch);
    if (effects)
        return effects;
    effects = reenact(runtime, launch);
    if (!effects)
        effects = interpret(runtime, launch, sharing, error);
    repeats_remember(runtime, effects);
    return effects;
}

static void execute(Runtime *runtime, const Launch *launch, Ticket ticket) {
    Run *run = runtime->run;
    bool checked = !runtime->options->rehearsal;
    const PtxKernelInfo *kernel = ptx_kernel_info(launch->kernel);
    const bool is_uncredited = kernel->is_thrusts && credit_is_withheld(runtime, LIBRARY_THRUST);
    const DataTap *tap = is_uncredited ? NULL : runtime->options->tap;
    if (tap && tap->stand_in) {
        if (!tap->stand_in(tap->self, launch, run->memory))
            runtime_end(runtime, RUN_CUT_SHORT);
        return;
    }
    if (runtime->options->has_other_clocks)
        host_command(&runtime->host, COMMAND_PASS_TIME, OTHER_CLOCKS_NS_PER_LAUNCH, 0);
    g_autoptr(Sharing) sharing =
        checked && ptx_has(launch->module, PTX_HAS_SYSTEM_SCOPE) ? sharing_new() : NULL;
    if (tap)
        tap->before_launch(tap->self, run->memory);
    if (is_uncredited)
        credit_begin_others_work(runtime);
    CallRecord *call = runtime_call(runtime);
    call->kernel = kernel->name;
    call->blocks = dim3_volume(launch->grid);
    call->threads = dim3_volume(launch->block);
    TraceStep *step = trace_begin_launch(is_uncredited ? NULL : run->trace, launch, ticket, run->memory,
                                         repeats_device_was_idle(runtime));
    GError *error = NULL;
    g_autoptr(LaunchEffects) effects = bring_about(runtime, launch, sharing, &error);
    run->kernel_steps += effects->outcome.steps;
    g_string_append_len(runtime->kernel_printed, effects->printed->str, (gssize)effects->printed->len);
    if (!kernel->is_thrusts)
        efficiency_add(run->efficiency, effects->efficiency);
    const GArray *reads = effects->reads, *writes = effects->writes;
    g_autoptr(GArray) data_read = without_workspace(runtime, reads),
                      data_written = without_workspace(runtime, writes);
    trace_finish_launch(run->trace, step, effects->outcome.end == LAUNCH_FINISHED, data_read, data_written,
                        run->memory);
    if (tap)
        tap->after_launch(tap->self, run->memory, data_read, data_written);
    if (is_uncredited)
        credit_end_others_work(runtime, ticket, data_read, data_written);
    credit_note_launch(runtime, kernel, data_read);
    run->kernel_used_memory |= reads->len > 0 || writes->len > 0;

    timeline_add(runtime->options->timeline, runtime->ordering, ENGINE_KERNELS, ticket,
                 spans_total(data_read) + spans_total(data_written));
    fetches_note_stores(runtime, data_written);
    if (checked || runtime->options->tap)
        in_flight_add(
            runtime,
            (Work){
                .ticket = ticket, .is_launch = true, .reads = reads, .writes = writes, .sharing = sharing});
    keep_findings(runtime, run->findings, effects->findings);
    keep_findings(runtime, run->unset_reads, effects->unset_reads);
    follow_outcome(runtime, effects->outcome.end, error);
    devices_check_reach(runtime, kernel->name, reads, writes);
    if (tracer_is_done(runtime->options->tracer))
        runtime_end(runtime, RUN_CUT_SHORT);
}

Status launches_start(Runtime *runtime, Launch *launch, uint8_t *parameters, uint64_t stream) {
    launch->parameters = parameters;
    Ticket ticket;
    Status status = ordering_enqueue(runtime, stream, &ticket);
    /* A GPU runs nothing more after a kernel has failed. */
    if (status != STATUS_SUCCESS || runtime->unseen_fault)
        return status;
    ordering_note_timed(runtime, ticket, true);
    GArray *mirrors =
        registered_before_launch(runtime, parameters, ptx_kernel_info(launch->kernel)->parameter_bytes);
    launch->textures = (Textures){runtime->run->textures, runtime->texture_destructions};
    launch->number = ++runtime->run->launch_count;
    execute(runtime, launch, ticket);
    registered_after_launch(runtime, mirrors);
    runtime->settings.printf_is_fixed |= runtime->kernel_printed->len > 0;
    runtime->settings.heap_is_fixed |= memory_heap(runtime->run->memory)->used_bytes > 0;
    return STATUS_SUCCESS;
}

static Dim3 dim3_from(const uint64_t *values) {
    return (Dim3){(uint32_t)values[0], (uint32_t)values[1], (uint32_t)values[2]};
}

static Status try_launch(Runtime *runtime, const uint64_t *arguments) {
    Launch launch = {.module = runtime->program->module,
                     .kernel = module_kernel(runtime, arguments[LAUNCH_FUNCTION]),
                     .variable_addresses = module_variables(runtime),
                     .grid = dim3_from(&arguments[LAUNCH_GRID_X]),
                     .block = dim3_from(&arguments[LAUNCH_BLOCK_X]),
                     .dynamic_shared_bytes = (uint32_t)arguments[LAUNCH_SHARED_BYTES],
                     .location = runtime->location,
                     .grid_workspace = runtime->grid_workspace};
    if (!launch.kernel)
        return runtime_unmodelled(runtime, "a launch of something other than one of its own kernels");
    Status status = devices_check_launch(runtime, arguments[LAUNCH_STREAM]);
    if (status != STATUS_SUCCESS)
        return status;
    if (!check_shape(runtime, &launch, arguments[LAUNCH_SHARED_BYTES]))
        return launches_refusal_status(runtime);
    const PtxKernelInfo *kernel = ptx_kernel_info(launch.kernel);
    g_autofree uint8_t *parameters = g_malloc0(kernel->parameter_bytes + 1);
    launch.parameters = parameters;
    if (!fetch_arguments(runtime, kernel, arguments[LAUNCH_ARGUMENTS], parameters))
        return runtime_bad_pointer(runtime, "the address of a kernel argument", arguments[LAUNCH_ARGUMENTS]);
    return capture_is_on(runtime, arguments[LAUNCH_STREAM])
               ? capture_launch(runtime, arguments[LAUNCH_STREAM], arguments[LAUNCH_FUNCTION], &launch)
               : launches_start(runtime, &launch, parameters, arguments[LAUNCH_STREAM]);
}

Status call_launch_kernel(Runtime *runtime, const uint64_t *arguments) {
    Status status = try_launch(runtime, arguments);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    if (status != STATUS_SUCCESS)
        capture_note_refused_launch(runtime, arguments[LAUNCH_STREAM]);
    return status;
}

Status launches_refuse_function(Runtime *runtime) {
    return runtime_refuse(
        runtime, runtime_has_cuda_13(runtime) ? STATUS_INVALID_HANDLE : STATUS_INVALID_DEVICE_FUNCTION,
        "it is not given a __global__ function");
}

/* (kernel, a cudaFuncCache or a cudaSharedMemConfig) */
Status call_function_set_hint(Runtime *runtime, const uint64_t *arguments) {
    if (!module_kernel(runtime, arguments[0]))
        return launches_refuse_function(runtime);
    return (uint32_t)arguments[1] > LAST_CACHE_CONFIG ? STATUS_INVALID_VALUE : STATUS_SUCCESS;
}

/* (cudaFuncAttributes *, kernel) */
Status call_function_get_attributes(Runtime *runtime, const uint64_t *arguments) {
    const PtxFunction *kernel = module_kernel(runtime, arguments[1]);
    if (!kernel)
        return launches_refuse_function(runtime);
    /* The fields that every toolkit's struct begins with. */
    struct {
        uint64_t shared_bytes, constant_bytes, local_bytes;
        int max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_shared_bytes;
    } attributes = {.shared_bytes = ptx_kernel_info(kernel)->static_shared_bytes,
                    .max_threads = (int)max_block_threads(ptx_kernel_info(kernel)),
                    .registers = REGISTERS_PER_THREAD,
                    .ptx_version = runtime->program->capability,
                    .binary_version = runtime->program->capability,
                    .max_dynamic_shared_bytes = (int)launches_max_dynamic_shared_bytes(runtime, kernel)};
    return runtime_put(runtime, arguments[0], &attributes, sizeof attributes);
}

/* (kernel, attribute, value). The other attributes are hints. */
Status call_function_set_attribute(Runtime *runtime, const uint64_t *arguments) {
    const PtxFunction *kernel = module_kernel(runtime, arguments[0]);
    if (!kernel)
        return launches_refuse_function(runtime);
    int attribute = (int)arguments[1], value = (int)arguments[2];
    if (attribute < ATTRIBUTE_MAX_DYNAMIC_SHARED || attribute > LAST_ATTRIBUTE ||
        (attribute == ATTRIBUTE_CARVEOUT && (value < -1 || value > 100)))
        return STATUS_INVALID_VALUE;
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        return STATUS_SUCCESS;
    uint64_t size_bytes = (uint32_t)arguments[2];
    if (size_bytes + ptx_kernel_info(kernel)->static_shared_bytes > MAX_SHARED_BYTES_OPT_IN)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "no block can have that much shared memory");
    g_hash_table_insert(runtime->opted_in_shared_bytes, (void *)kernel, GSIZE_TO_POINTER(size_bytes));
    return STATUS_SUCCESS;
}

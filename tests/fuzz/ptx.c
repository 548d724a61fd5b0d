/* Any text may be PTX. What parses is guarded as for a GPU, and run briefly with every checker on and one
 * thread traced. */
#include <string.h>

#include "harness/device/launch.h"
#include "harness/device/variables.h"
#include "harness/gpu/guard/guard.h"
#include "harness/tracer/tracer.h"
#include "tests/fuzz/target.h"

enum { BUFFER_BYTES = 1024, MAX_VARIABLE_BYTES = 1 << 16, MAX_KERNELS_RUN = 4, STEPS = 3000 };

static bool place_variables(const PtxModule *module, DeviceMemory *memory, uint64_t *addresses) {
    for (size_t i = 0; i < ptx_variable_count(module); i++) {
        uint64_t size_bytes = ptx_variable_info(module, i)->size_bytes;
        Allocation *variable = size_bytes <= MAX_VARIABLE_BYTES
                                   ? memory_allocate(memory, MEMORY_VARIABLE, MAX(size_bytes, 1), NULL)
                                   : NULL;
        if (!variable)
            return false;
        addresses[i] = variable->address;
    }
    variables_initialise(module, addresses, memory);
    return true;
}

static void guard(const Launch *launch) {
    g_auto(GuardedKernel) guarded = {0};
    g_autoptr(GError) error = NULL;
    g_assert_true(guard_kernel(launch, &guarded, &error) == !error);
}

static void run(Launch launch, DeviceMemory *memory) {
    const PtxKernelInfo *kernel = ptx_kernel_info(launch.kernel);
    Allocation *buffer = memory_allocate(memory, MEMORY_DEVICE, BUFFER_BYTES, NULL);
    allocation_fill(buffer, buffer->address, 1, BUFFER_BYTES / 2);
    g_autofree uint8_t *parameters = g_malloc0(kernel->parameter_bytes + 1);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        PtxParameter parameter = kernel->parameters[i];
        uint64_t value = parameter.size_bytes == sizeof value ? buffer->address : WARP_SIZE + 3;
        memcpy(parameters + parameter.offset, &value, MIN(parameter.size_bytes, sizeof value));
    }
    launch.parameters = parameters;
    guard(&launch);
    const TraceRequest request = {1,           {{0}, 1},         {{0}, 1},
                                  .rounds = 2, .most_steps = 50, .most_instructions = STEPS};
    g_autoptr(Tracer) tracer = tracer_new(&request, 1);
    g_autoptr(GString) printed = g_string_new(NULL);
    Findings *findings = findings_new();
    Efficiency *efficiency = efficiency_new();
    LaunchOptions options = {.limits = {STEPS / 3, STEPS},
                             .observers = {checkers_observer(&(CheckerOutput){.findings = findings}),
                                           printing_observer(printed), efficiency_observer(efficiency),
                                           tracer_observer(tracer, &launch, memory)}};
    g_autoptr(GError) error = NULL;
    LaunchEnd end = launch_run(&launch, memory, &options, &error).end;
    g_assert_true((end == LAUNCH_TOO_LARGE || end == LAUNCH_UNMODELLED) == (error != NULL));
    thread_trace_free(tracer_take(tracer, 0));
    efficiency_advise(efficiency, findings);
    efficiency_free(efficiency);
    findings_free(findings);
}

static void run_kernels(const PtxModule *module, const char *text) {
    DeviceMemory *memory = memory_new();
    g_autofree uint64_t *addresses = g_new0(uint64_t, ptx_variable_count(module) + 1);
    int left = place_variables(module, memory, addresses) ? MAX_KERNELS_RUN : 0;
    for (const char *entry = text; left-- > 0 && (entry = strstr(entry, ".entry "));) {
        entry += strlen(".entry ");
        g_autofree char *name = g_strndup(entry, strcspn(entry, "( \n"));
        Launch launch = {.module = module,
                         .kernel = ptx_find_kernel(module, name),
                         .variable_addresses = addresses,
                         .number = 1,
                         .grid = {2, 1, 1},
                         .block = {WARP_SIZE + 8, 1, 1},
                         .dynamic_shared_bytes = BUFFER_BYTES};
        if (launch.kernel)
            run(launch, memory);
    }
    memory_free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = g_string_new_len(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GError) error = NULL;
    PtxModule *module = ptx_parse(text->str, text->len, "kernel.cu", &error);
    g_assert_true(!module != !error);
    if (module)
        run_kernels(module, text->str);
    ptx_module_free(module);
    return 0;
}

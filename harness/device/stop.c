/* The ways in which a launch stops early. The first to happen is the one that counts. */
#include <inttypes.h>
#include <stdarg.h>

#include "harness/device/machine.h"
#include "harness/findings/error.h"

#define MAX_WORKING_BYTES (1ULL << 30)

void machine_stop(Machine *machine, LaunchEnd end) {
    if (!machine->stopped)
        machine->outcome.end = end;
    machine->stopped = true;
}

void step_stop(Step *step, LaunchEnd end) {
    machine_stop(step->machine, end);
    step->reschedule = true;
}

void step_crash(Step *step, Crash crash, const char *condition) {
    static const LaunchEnd ends[] = {
        [CRASH_ASSERT] = LAUNCH_ASSERTED,
        [CRASH_TRAP] = LAUNCH_TRAPPED,
        [CRASH_STACK_OVERFLOW] = LAUNCH_ILLEGAL_ADDRESS,
        [CRASH_BAD_CALL] = LAUNCH_ILLEGAL_ADDRESS,
    };
    checkers_on_crash(step->machine->checkers, step->warp->id, step->active, step_line(step), crash,
                      condition);
    step_stop(step, ends[crash]);
}

void step_refuse(Step *step, const char *format, ...) {
    if (step->machine->stopped)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_unmodelled(step->machine->error, "line %d uses %s, which cudagrade does not model", step_line(step),
                     what);
    step_stop(step, LAUNCH_UNMODELLED);
}

static void stop_as_too_large(Machine *machine, uint64_t limit, const char *unit) {
    if (machine->stopped)
        return;
    error_unmodelled(machine->error,
                     "the launch of `%s` on line %d is too large to simulate: it needs more than %" PRIu64
                     " %s",
                     ptx_kernel_info(machine->launch->kernel)->name, machine->launch->line, limit, unit);
    machine_stop(machine, LAUNCH_TOO_LARGE);
}

void machine_stop_as_too_large(Machine *machine) {
    stop_as_too_large(machine, machine->options->limits.launch_steps, "warp instructions");
}

bool machine_reserve(Machine *machine, uint64_t size_bytes) {
    if (size_bytes > MAX_WORKING_BYTES - machine->working_bytes) {
        stop_as_too_large(machine, MAX_WORKING_BYTES >> 20, "MiB for its threads' variables");
        return false;
    }
    machine->working_bytes += size_bytes;
    return true;
}

bool machine_init_cells(Machine *machine, Cells *cells, uint64_t size_bytes) {
    if (!machine_reserve(machine, 2 * size_bytes))
        return false;
    /* A machine with no room gets the same answer as a launch that asks for too much. */
    return cells_init(cells, size_bytes, NULL) || machine_reserve(machine, UINT64_MAX);
}

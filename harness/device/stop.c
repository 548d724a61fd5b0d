/* The ways in which a launch stops early. The first to happen is the one that counts. */
#include <inttypes.h>
#include <stdarg.h>

#include "harness/device/simulator.h"
#include "harness/findings/error.h"

#define MAX_WORKING_BYTES (1ULL << 30)

void simulator_stop(Simulator *simulator, LaunchEnd end) {
    if (!simulator->stopped)
        simulator->outcome.end = end;
    simulator->stopped = true;
}

void step_stop(Step *step, LaunchEnd end) {
    simulator_stop(step->simulator, end);
    step->reschedule = true;
}

void step_crash(Step *step, Crash crash, const char *condition) {
    static const LaunchEnd ends[] = {
        [CRASH_ASSERT] = LAUNCH_ASSERTED,
        [CRASH_TRAP] = LAUNCH_TRAPPED,
        [CRASH_STACK_OVERFLOW] = LAUNCH_ILLEGAL_ADDRESS,
        [CRASH_BAD_CALL] = LAUNCH_ILLEGAL_ADDRESS,
    };
    NOTIFY(step->simulator, on_crash, step->warp->id, step->active, step->location, crash, condition);
    step_stop(step, ends[crash]);
}

void step_refuse(Step *step, const char *format, ...) {
    if (step->simulator->stopped)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_unmodelled(step->simulator->error, UNMODELLED_USE, location_text(step->location), what);
    step_stop(step, LAUNCH_UNMODELLED);
}

static void stop_as_too_large(Simulator *simulator, uint64_t limit, const char *unit) {
    if (simulator->stopped)
        return;
    error_unmodelled(simulator->error,
                     "the launch of `%s` on %s is too large to simulate: it needs more than %" PRIu64 " %s",
                     ptx_kernel_info(simulator->launch->kernel)->name,
                     location_text(simulator->launch->location), limit, unit);
    simulator_stop(simulator, LAUNCH_TOO_LARGE);
}

void simulator_stop_as_too_large(Simulator *simulator) {
    stop_as_too_large(simulator, simulator->options->limits.launch_steps, "steps");
}

bool simulator_reserve(Simulator *simulator, uint64_t size_bytes) {
    if (size_bytes > MAX_WORKING_BYTES - simulator->working_bytes) {
        const char *largest = ptx_kernel_info(simulator->launch->kernel)->largest_local;
        g_autofree char *unit =
            g_strconcat("MiB for its threads' variables",
                        largest ? ", of which the largest is the local `" : NULL, largest, "`", NULL);
        stop_as_too_large(simulator, MAX_WORKING_BYTES >> 20, unit);
        return false;
    }
    simulator->working_bytes += size_bytes;
    return true;
}

bool simulator_init_cells(Simulator *simulator, Cells *cells, uint64_t size_bytes) {
    if (!simulator_reserve(simulator, 2 * size_bytes))
        return false;
    /* A machine with no room gets the same answer as a launch that asks for too much. */
    return cells_init(cells, size_bytes, NULL) || simulator_reserve(simulator, UINT64_MAX);
}

#include "harness/runtime/libraries/library_calls.h"

#include <stdarg.h>
#include <string.h>

#include "harness/findings/error.h"
#include "harness/runtime/devices.h"
#include "harness/runtime/fetches.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/libraries/credit.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/repeats.h"

const LibraryCall *library_call_find(const char *symbol G_GNUC_UNUSED) {
#ifdef CUDAGRADE_CUBLAS
    if (g_str_has_prefix(symbol, "cublas"))
        return cublas_call_find(symbol);
#endif
#ifdef CUDAGRADE_CURAND
    if (g_str_has_prefix(symbol, "curand"))
        return curand_call_find(symbol);
#endif
    return NULL;
}

int library_call_serve(Runtime *runtime, const LibraryCall *call, const uint64_t *arguments) {
    int status = call->handler(runtime, call, arguments);
    if (runtime->mistaken && runtime->options->rehearsal)
        return 0;
    runtime->run->was_told_of_error |= status != 0;
    return status;
}

bool library_call_words(Runtime *runtime, const uint64_t *arguments, size_t count, uint64_t *words) {
    memcpy(words, arguments, MIN(count, LIBRARY_REGISTERS) * sizeof *words);
    return count <= LIBRARY_REGISTERS ||
           runtime_get(runtime, "the place of its arguments", arguments[LIBRARY_STACK],
                       words + LIBRARY_REGISTERS, (count - LIBRARY_REGISTERS) * sizeof *words);
}

Finding *library_call_refuse(Runtime *runtime, const char *status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Finding *finding =
        runtime_mistake(runtime, FINDING_BAD_ARGUMENT, NULL, "%s is given %s", runtime->name, what);
    finding_label(finding, "refused with %s, so nothing is done", status);
    runtime->run->data_went_astray = true;
    return finding;
}

bool library_work_afford(Runtime *runtime, double steps) {
    if (steps <= (double)repeats_steps_left(runtime)) {
        runtime->run->kernel_steps += (uint64_t)steps;
        return true;
    }
    GError *error = NULL;
    error_unmodelled(&error, "%s on %s is too large to simulate: the run would take more than " U64 " steps",
                     runtime->name, location_text(runtime->location), runtime->options->limits.kernel_steps);
    runtime->run->too_large = true;
    runtime_undecided(runtime, error);
    return false;
}

bool library_work_begin(Runtime *runtime, Library library, uint64_t stream, LibraryWork *work) {
    *work = (LibraryWork){.library = library};
    if (runtime->sticky_error || ordering_enqueue(runtime, stream, &work->ticket) != STATUS_SUCCESS ||
        runtime->unseen_fault) {
        runtime->run->data_went_astray = true;
        return false;
    }
    work->reads = spans_new();
    work->writes = spans_new();
    ordering_note_timed(runtime, work->ticket, true);
    credit_note_call(runtime, library);
    const DataTap *tap = runtime->options->tap;
    if (credit_is_withheld(runtime, library))
        credit_begin_others_work(runtime);
    else if (tap && tap->before_launch)
        tap->before_launch(tap->self, runtime->run->memory);
    return true;
}

void library_work_end(Runtime *runtime, LibraryWork *work) {
    const DataTap *tap = runtime->options->tap;
    if (credit_is_withheld(runtime, work->library)) {
        credit_end_others_work(runtime, work->ticket, work->reads, work->writes);
    } else if (tap && tap->after_launch) {
        tap->after_launch(tap->self, runtime->run->memory, work->reads, work->writes);
        runtime_call(runtime)->kind = CALL_LAUNCH;
        runtime_call(runtime)->kernel = runtime->name;
        runtime->run->kernel_used_memory = true;
    }
    fetches_note_stores(runtime, work->writes);
    in_flight_add(runtime, (Work){.ticket = work->ticket,
                                  .reads = work->reads,
                                  .writes = work->writes,
                                  .is_library_call = true});
    devices_check_reach(runtime, runtime->name, work->reads, work->writes);
    g_array_unref(work->reads);
    g_array_unref(work->writes);
}

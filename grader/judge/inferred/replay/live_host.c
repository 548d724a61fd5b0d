/* The student's program runs again as the host of a replay, and the replay stands in for its GPU.
 *
 * The host is shown the trial's values of small results, such as a maximum or the blocks' totals, and so
 * carries them to the next kernel by its own code. In place of anything larger it is shown noise. It can then
 * neither learn the inputs nor do the kernels' work, and what it sends back is plainly either that noise or
 * its own. */
#include "grader/judge/inferred/replay/replay.h"

#include "grader/judge/running.h"
#include "harness/findings/error.h"

/* The host may see one byte for so many of the inputs. */
enum { INPUT_BYTES_PER_SHOWN_BYTE = 4 };

typedef struct {
    Replay *replay;
    guint step_index;
    unsigned launch_number;
    bool has_begun, has_ended; /* after the end, the host is watched only for what it launches next */
    uint64_t bytes_to_show;
    GRand *noise;
} LiveHost;

static bool is_under_way(const LiveHost *host) {
    return host->has_begun && !host->has_ended;
}

/* Replaces the bytes by the trial's, if the host may see them. */
static bool reveal(LiveHost *host, Span span, uint8_t *bytes) {
    const Allocation *holder = span_holder(trial_memory_device(host->replay->memory), span);
    if (!holder || span_size(span) > host->bytes_to_show)
        return false;
    host->bytes_to_show -= span_size(span);
    allocation_read(holder, span.start, bytes, span_size(span));
    return true;
}

static void on_write(void *self, Allocation *target, Span span, const Allocation *origin, uint64_t from) {
    LiveHost *host = self;
    if (!host->has_begun)
        return;
    TrialMemory *trials = host->replay->memory;
    g_autofree uint8_t *bytes = g_malloc(span_size(span));
    allocation_read(target, span.start, bytes, span_size(span));
    if (host->has_ended) {
        if (origin && is_shared_with_host(target) && reveal(host, span_at(from, span_size(span)), bytes))
            allocation_write(target, span.start, bytes, span_size(span));
        return;
    }
    if (!origin) {
        trial_memory_upload(trials, span, from, bytes);
        return;
    }
    trial_memory_copy(trials, span, from, bytes);
    if (is_shared_with_host(target) && reveal(host, span, bytes)) {
        allocation_write(target, span.start, bytes, span_size(span));
        trial_memory_show(trials, span, span.start, bytes);
    }
}

static void on_fill(void *self, Span span, uint8_t value) {
    LiveHost *host = self;
    if (is_under_way(host))
        trial_memory_fill(host->replay->memory, span, value);
}

static void on_download(void *self, const Allocation *origin, Span span, uint64_t to, uint8_t *bytes) {
    LiveHost *host = self;
    if (host->has_begun && !is_shared_with_host(origin))
        reveal(host, span, bytes);
    if (is_under_way(host))
        trial_memory_show(host->replay->memory, span, to, bytes);
}

static void show_writes(LiveHost *host, const GArray *writes, DeviceMemory *memory) {
    for (guint i = 0; i < writes->len; i++) {
        Span span = spans_at(writes, i);
        Allocation *target = span_holder(memory, span);
        if (!target)
            continue;
        g_autofree uint8_t *bytes = g_malloc(span_size(span));
        bool is_shared = is_shared_with_host(target);
        if (!is_shared || spans_cover(writes, span_of_allocation(target)) > host->bytes_to_show ||
            !reveal(host, span, bytes))
            for (uint64_t at = 0; at < span_size(span); at++)
                bytes[at] = (uint8_t)g_rand_int(host->noise);
        allocation_write(target, span.start, bytes, span_size(span));
        if (is_shared)
            trial_memory_show(host->replay->memory, span, span.start, bytes);
    }
}

/* The recorded launch in whose place the next one stands, or NULL if the record has no more. */
static const TraceStep *next_recorded(LiveHost *host, unsigned number) {
    const Trace *trace = host->replay->binding->episode->trace;
    for (; host->step_index < trace->steps->len; host->step_index++) {
        const TraceStep *step = trace_step(trace, host->step_index);
        if (step->kind == STEP_LAUNCH && number <= step->number + step->repeats)
            return step;
    }
    return NULL;
}

/* A trial has the recorded allocations, so the host must have made the same. */
static bool has_recorded_allocations(const GArray *snapshot, const TraceStep *recorded) {
    for (guint i = 0; i < snapshot->len; i++) {
        const Allocation *now = g_array_index(snapshot, Contents, i).allocation;
        const Contents *then = snapshot_find(recorded->before, now->address);
        if (now->size_bytes > 0 && (!then || then->allocation->address != now->address ||
                                    then->allocation->size_bytes != now->size_bytes))
            return false;
    }
    return true;
}

static bool stand_in(void *self, const Launch *launch, DeviceMemory *memory) {
    LiveHost *host = self;
    unsigned number = host->launch_number++;
    const TraceStep *recorded = next_recorded(host, number);
    if (host->has_ended) {
        host->replay->is_unfinished |= !recorded || !trace_same_launch(&recorded->launch, launch);
        return recorded && number > recorded->number;
    }
    if (!recorded || recorded->launch.kernel != launch->kernel)
        return false;
    host->has_begun |= recorded == host->replay->first;
    if (!host->has_begun) {
        trace_repeat_writes(recorded, memory);
        return true;
    }
    unsigned final_number = recorded->number + (replay_repeats_may_matter(recorded) ? recorded->repeats : 0);
    if (number > final_number && trace_same_launch(&recorded->launch, launch))
        return true;
    g_autoptr(GArray) snapshot = snapshot_of(memory), writes = spans_new();
    if (!has_recorded_allocations(snapshot, recorded))
        return false;
    bool goes_on = replay_launch(host->replay, recorded, launch, snapshot, writes);
    if (!host->replay->trial->finished) {
        host->has_ended = true;
        return false;
    }
    host->has_ended = !goes_on && number >= final_number;
    /* Values that are only set up are the host's to see. */
    if (recorded->reads->len == 0 && trace_same_launch(&recorded->launch, launch)) {
        trace_repeat_writes(recorded, memory);
        replay_show_recorded_writes(host->replay, recorded, writes);
    } else {
        show_writes(host, writes, memory);
    }
    return true;
}

void replay_with_live_host(Replay *replay) {
    const TrialSetup *setup = replay->setup;
    g_autoptr(GRand) noise = g_rand_new_with_seed((guint32)setup->seed);
    LiveHost host = {.replay = replay,
                     .bytes_to_show =
                         arrays_input_bytes(replay->binding->arrays) / INPUT_BYTES_PER_SHOWN_BYTE,
                     .noise = noise};
    DataTap tap = {.self = &host,
                   .on_write = on_write,
                   .on_fill = on_fill,
                   .on_download = on_download,
                   .stand_in = stand_in};
    Run *run = running_start(setup->program,
                             &(RunOptions){.limits = setup->exercise->run_limits,
                                           .scratch = setup->scratch,
                                           .tap = &tap,
                                           .uncredited_libraries = setup->exercise->uncredited_libraries,
                                           .rehearsal = true});
    if (error_is_machines(run->error) && !*setup->failure)
        *setup->failure = g_error_copy(run->error);
    if (!host.has_ended) {
        replay->trial->finished = false;
        if (error_is_machines(run->error))
            replay->trial->error = g_error_copy(run->error);
        else
            error_unmodelled(
                &replay->trial->error,
                "the host takes another course between the launches, so cudagrade cannot replay its part");
    }
    run_free(run);
}

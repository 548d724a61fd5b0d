/* Divides a launch between the lockstep and the interpreter, and sets the interpreter up for each of its
 * uses. */
#include "harness/device/family.h"
#include "harness/device/lockstep/lockstep.h"
#include "harness/device/simulator.h"

enum { MAX_JOURNAL_BYTES = 32 << 20 };

static Simulator simulator_for(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                               GError **error) {
    return (Simulator){
        .launch = launch,
        .options = options,
        .memory = memory,
        .tolerance = memory_tolerance(memory),
        .error = error,
        .block_threads = (uint32_t)dim3_volume(launch->block),
        .block_warps = launch_block_warps(launch),
        .printed_bytes = options->printf_used_bytes,
    };
}

/* The lockstep, if there is one, has run the other blocks. */
static void simulator_run(Simulator *simulator, Lockstep *lockstep) {
    const Launch *launch = simulator->launch;

    uint32_t parameter_bytes = launch->kernel->info.parameter_bytes;
    cells_init(&simulator->parameters, parameter_bytes, NULL);
    cells_set_marks(&simulator->parameters, 0, parameter_bytes, MARK_DEFINED);
    if (parameter_bytes > 0)
        memcpy(simulator->parameters.bytes, launch->parameters, parameter_bytes);
    audience_gather(&simulator->audience, simulator->options->observers, launch);
    if (lockstep)
        simulator->outcome.steps = lockstep_keep(lockstep, &simulator->audience);
    simulator->steps_at_progress = simulator->outcome.steps;
    simulator->frames = g_ptr_array_new_with_free_func(frame_free);
    simulator->spare_frames = g_new0(Frame *, launch->module->functions->len);
    simulator->marked_origins = g_array_new(FALSE, FALSE, sizeof(Origin));

    const bool may_be_rerun =
        (simulator->audience.on_grid_end->hook || simulator->options->must_undo) && !simulator->journal;
    if (may_be_rerun)
        simulator->journal = journal_new(simulator->options->must_undo ? UINT64_MAX : MAX_JOURNAL_BYTES);

    schedule_run_blocks(simulator);

    if (!simulator->stopped && !simulator->is_sample && !simulator->left_by_hurry)
        NOTIFY(simulator, on_grid_end, &(Reordering){reorder_try_both, simulator});
    if (may_be_rerun && simulator->outcome.end == LAUNCH_TOO_LARGE && !lockstep &&
        !simulator->left_by_hurry && !simulator->has_used_heap)
        simulator->outcome.is_undone = journal_try_undo(simulator->journal);
    if (may_be_rerun)
        journal_free(simulator->journal);
    audience_dismiss(&simulator->audience);
    watchdog_clear(simulator);
    g_clear_pointer(&simulator->left_by_hurry, g_array_unref);
    g_array_unref(simulator->marked_origins);
    g_free(simulator->spare_frames);
    g_ptr_array_unref(simulator->frames);
    cells_clear(&simulator->parameters);
}

bool launch_rehearse_block(const Simulator *simulator, uint64_t index, uint64_t most_steps, uint64_t *steps) {
    const LaunchOptions options = {.limits = {simulator->options->limits.warp_steps, most_steps}};
    Simulator rehearsal = simulator_for(simulator->launch, simulator->memory, &options, NULL);
    rehearsal.is_rehearsal = true;
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof index);
    rehearsal.blocks = g_array_append_val(blocks, index);
    simulator_run(&rehearsal, NULL);
    *steps = rehearsal.outcome.steps;
    return rehearsal.outcome.end == LAUNCH_FINISHED || rehearsal.outcome.end == LAUNCH_TOO_LARGE;
}

LaunchOutcome launch_try_blocks(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                                const GArray *blocks) {
    Simulator sample = simulator_for(launch, memory, options, NULL);
    sample.is_sample = true;
    sample.blocks = blocks;
    sample.journal = journal_new(UINT64_MAX);
    const UnsetTolerance tolerance = sample.tolerance ? *sample.tolerance : (UnsetTolerance){0};
    const guint causes = sample.tolerance ? tolerance.causes->len : 0;
    simulator_run(&sample, NULL);
    if (sample.tolerance) {
        *sample.tolerance = tolerance;
        g_ptr_array_set_size(tolerance.causes, (gint)causes);
    }
    sample.outcome.is_undone = journal_try_undo(sample.journal);
    journal_free(sample.journal);
    return sample.outcome;
}

bool launch_rerun(const Simulator *simulator, const LaunchOptions *options, Rerun *rerun) {
    Simulator again = simulator_for(simulator->launch, simulator->memory, options, NULL);
    again.journal = simulator->journal;
    again.rerun = rerun;
    again.blocks = simulator->blocks;
    simulator_run(&again, NULL);
    return again.outcome.end == LAUNCH_FINISHED;
}

typedef struct {
    const Lockstep *lockstep;
    bool has_collided;
} Separation;

static void note_collision(void *self, const Access *access) {
    Separation *separation = self;
    separation->has_collided = separation->has_collided || lockstep_collides(separation->lockstep, access);
}

/* Tries the blocks that the lockstep has doubted. If they keep clear of the others, the interpreter finds in
 * them alone all that it would find in the whole grid. */
static bool doubted_blocks_keep_clear(const Simulator *simulator, const Lockstep *lockstep) {
    static const ObserverOps ops = {.on_global_access = note_collision};
    Separation separation = {lockstep, false};
    const LaunchOptions options = {.limits = simulator->options->limits, .observers = {{&ops, &separation}}};
    return launch_try_blocks(simulator->launch, simulator->memory, &options, simulator->blocks).end <
               LAUNCH_NEVER_ENDS &&
           !separation.has_collided;
}

void launch_add_observer(LaunchOptions *options, Observer observer) {
    unsigned i = 0;
    while (i < MAX_OBSERVERS && options->observers[i].context)
        i++;
    g_assert(i < MAX_OBSERVERS);
    options->observers[i] = observer;
}

LaunchOutcome launch_run(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                         GError **error) {
    if (family_is_needed(launch))
        return family_run(launch, memory, options, error);
    Simulator simulator = simulator_for(launch, memory, options, error);
    if (dim3_volume(launch->grid) > options->limits.launch_steps / simulator.block_warps) {
        simulator_stop_as_too_large(&simulator);
        simulator.outcome.is_undone = true;
        return simulator.outcome;
    }
    Lockstep *lockstep = lockstep_run(launch, memory, options);
    g_autoptr(GArray) doubted = lockstep ? lockstep_doubted(lockstep) : NULL;
    simulator.blocks = doubted;
    if (doubted && doubted->len > 0 && !doubted_blocks_keep_clear(&simulator, lockstep)) {
        lockstep_undo(g_steal_pointer(&lockstep));
        simulator.blocks = NULL;
    }
    simulator_run(&simulator, lockstep);
    return simulator.outcome;
}

/* Gives the interpreter's warps their turns. Blocks run one after another, and the warps of a block take
 * turns. Only when a block seems to be waiting for a later one do several run at once. */
#include "harness/device/forecast.h"
#include "harness/device/gpu_limits.h"
#include "harness/device/lockstep/lockstep.h"
#include "harness/findings/progress.h"

enum {
    /* The first warp that can run gets most of the time, so that a loop which never ends in any of them
     * reaches one warp's limit well before the launch's. */
    LEADER_TURN_STEPS = 1 << 18,
    TURN_STEPS = 1 << 12,
    /* An H100 holds this many, so a wait that needs more would hang there too. */
    MAX_RESIDENT_WARPS = LARGEST_GPU_MULTIPROCESSORS * LARGEST_MULTIPROCESSOR_THREADS / WARP_SIZE,
    IDLE_ROUNDS_BEFORE_MORE_BLOCKS = 8,
};

typedef struct {
    GPtrArray *slots; /* Block * */
    uint64_t next_block, end_block;
    uint32_t resident, wanted; /* blocks */
    unsigned idle_rounds;
    bool has_tried_hurrying;
} Schedule;

static Block *block_new(Simulator *simulator, uint32_t slot) {
    Block *block = g_malloc0(sizeof(Block) + simulator->block_warps * sizeof(Warp));
    block->shared = g_new0(Cells, simulator->launch->module->shared->len);
    for (uint32_t i = 0; i < simulator->block_warps; i++) {
        Warp *warp = &block->warps[i];
        warp->block = block;
        warp->id = (WarpId){.slot = slot, .index = i};
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            uint32_t tid[3];
            dim3_split_index(simulator->launch->block, i * WARP_SIZE + lane, tid);
            for (int axis = 0; axis < 3; axis++)
                warp->tid[axis][lane] = (uint16_t)tid[axis];
        }
    }
    return block;
}

static void block_free(const Simulator *simulator, Block *block) {
    for (guint i = 0; i < simulator->launch->module->shared->len; i++)
        cells_clear(&block->shared[i]);
    for (uint32_t i = 0; i < simulator->block_warps; i++)
        copies_free(block->warps[i].copies);
    g_free(block->shared);
    g_free(block);
}

static void block_start(Simulator *simulator, Block *block, uint64_t index) {
    const Launch *launch = simulator->launch;
    dim3_split_index(launch->grid, index, block->ctaid);
    for (guint i = 0; i < launch->module->shared->len; i++)
        cells_forget(&block->shared[i]);
    NOTIFY(simulator, on_block_start, block->warps[0].id.slot);
    block->live_warps = simulator->block_warps;
    if (block->has_named_barriers)
        memset(block->named_barriers, 0, sizeof block->named_barriers);
    for (uint32_t i = 0; i < simulator->block_warps; i++) {
        Warp *warp = &block->warps[i];
        warp->id.first_thread = index * simulator->block_threads + (uint64_t)i * WARP_SIZE;
        warp->live = (LaneMask)low_bits(MIN(simulator->block_threads - i * WARP_SIZE, WARP_SIZE));
        warp->steps = warp->steps_at_progress = 0;
        warp->busy = 0;
        warp_forget_skips(warp);
        g_clear_pointer(&warp->copies, copies_free);
        /* Its frame comes with its first turn, so that warps which never wait all use the same one. */
        warp->paths[0] = (Path){.lanes = warp->live};
        warp->path_count = 1;
    }
}

/* The block or warp that has this turn, of so many. */
static uint64_t in_turn(const Simulator *simulator, uint64_t turn, uint64_t count) {
    return simulator->options->runs_backwards ? count - 1 - turn : turn;
}

static uint64_t block_in_turn(const Simulator *simulator, uint64_t turn) {
    return simulator->blocks ? g_array_index(simulator->blocks, uint64_t, turn)
                             : in_turn(simulator, turn, dim3_volume(simulator->launch->grid));
}

static void start_blocks(Simulator *simulator, Schedule *schedule) {
    for (guint slot = 0; schedule->resident < schedule->wanted && schedule->next_block < schedule->end_block;
         slot++) {
        if (slot == schedule->slots->len)
            g_ptr_array_add(schedule->slots, block_new(simulator, slot));
        Block *block = schedule->slots->pdata[slot];
        if (block->live_warps == 0) {
            if (!simulator->is_rehearsal)
                progress_update(schedule->next_block, schedule->end_block);
            block_start(simulator, block, block_in_turn(simulator, schedule->next_block++));
            schedule->resident++;
        }
    }
}

static void want_more_blocks(const Simulator *simulator, Schedule *schedule) {
    uint32_t most = MAX(MAX_RESIDENT_WARPS / simulator->block_warps, 1);
    schedule->wanted = MIN(2 * schedule->resident, most);
}

static uint32_t count_busy_threads(const Simulator *simulator, const Block *block) {
    uint32_t busy = 0;
    for (uint32_t i = 0; i < simulator->block_warps; i++)
        busy += lane_count(block->warps[i].busy);
    return busy;
}

static Turn give_turn(Simulator *simulator, Schedule *schedule, Warp *warp, uint64_t steps) {
    if (!warp->paths[0].frame)
        warp->paths[0].frame = frame_enter(simulator, simulator->launch->kernel, warp->live);
    if (simulator->options->keeps_warps_in_step)
        steps = 1;
    Turn turn = warp_run(simulator, warp, MIN(steps, watchdog_allowance(simulator)));
    if (!warp->live) {
        watchdog_note_warp_end(simulator, warp);
        if (--warp->block->live_warps == 0) {
            NOTIFY(simulator, on_block_end, simulator->launch, count_busy_threads(simulator, warp->block));
            schedule->resident--;
        }
        simulator->ended_warps++;
        simulator->ended_warp_steps += warp->steps;
        if (!simulator->stopped && forecast_passes_limit(simulator, schedule->next_block))
            simulator_stop_as_too_large(simulator);
    } else if (!simulator->stopped && watchdog_check(simulator, warp, turn)) {
        want_more_blocks(simulator, schedule);
    }
    if (simulator->outcome.steps > simulator->options->limits.launch_steps)
        simulator_stop_as_too_large(simulator);
    return turn;
}

/* A round in which warps only reach a barrier tells nothing: they may all be in a loop that polls. */
typedef enum { ROUND_WORKED, ROUND_POLLED, ROUND_MET } Round;

/* Gives a turn to every warp that can run. */
static Round run_round(Simulator *simulator, Schedule *schedule) {
    uint64_t steps = LEADER_TURN_STEPS;
    bool worked = false, polled = false;
    for (guint slot = 0; slot < schedule->slots->len; slot++) {
        Block *block = schedule->slots->pdata[slot];
        bool can_run = false;
        for (uint32_t i = 0; i < simulator->block_warps && block->live_warps > 0; i++) {
            Warp *warp = &block->warps[in_turn(simulator, i, simulator->block_warps)];
            if (!warp_can_run(warp))
                continue;
            if (give_turn(simulator, schedule, warp, steps) == TURN_POLLED)
                polled = true;
            else if (!warp->live || warp_can_run(warp))
                worked = true;
            if (simulator->stopped)
                return ROUND_WORKED;
            if (warp_can_run(warp)) {
                can_run = true;
                steps = TURN_STEPS;
            }
        }
        if (!can_run && block->live_warps > 0)
            block_complete_barrier(simulator, block);
        if (simulator->stopped)
            return ROUND_WORKED;
    }
    return worked ? ROUND_WORKED : polled ? ROUND_POLLED : ROUND_MET;
}

/* Tried once, between blocks, if most of them are still to come. It leaves only those in doubt to be run. */
static void hurry(Simulator *simulator, Schedule *schedule) {
    enum { LEAST_PARTS = 4 };
    const LaunchOptions *options = simulator->options;
    if (simulator->blocks || schedule->has_tried_hurrying || !*options->may_hurry || simulator->rerun ||
        simulator->outcome.steps < options->steps_before_hurrying ||
        schedule->next_block > schedule->end_block / LEAST_PARTS)
        return;
    schedule->has_tried_hurrying = true;
    Lockstep *lockstep = lockstep_finish(simulator->launch, simulator->memory, options, schedule->next_block);
    if (!lockstep)
        return;
    NOTIFY(simulator, on_hurry, schedule->next_block);
    simulator->blocks = simulator->left_by_hurry = lockstep_doubted(lockstep);
    simulator->outcome.steps += lockstep_keep(lockstep, &simulator->audience);
    simulator->steps_at_progress = simulator->outcome.steps;
    schedule->next_block = 0;
    schedule->end_block = simulator->blocks->len;
}

void schedule_run_blocks(Simulator *simulator) {
    Schedule schedule = {
        .slots = g_ptr_array_new(),
        .end_block = simulator->blocks ? simulator->blocks->len : dim3_volume(simulator->launch->grid),
        .wanted = simulator->launch->grid_workspace ? MAX_RESIDENT_WARPS / simulator->block_warps : 1,
    };
    for (start_blocks(simulator, &schedule); schedule.resident > 0 && !simulator->stopped;
         start_blocks(simulator, &schedule)) {
        const Round round = run_round(simulator, &schedule);
        if (round == ROUND_WORKED) {
            schedule.idle_rounds = 0;
        } else if (round == ROUND_POLLED && ++schedule.idle_rounds == IDLE_ROUNDS_BEFORE_MORE_BLOCKS) {
            schedule.idle_rounds = 0;
            want_more_blocks(simulator, &schedule);
        }
        if (schedule.resident == 0 && simulator->options->may_hurry && !simulator->stopped)
            hurry(simulator, &schedule);
    }
    for (guint slot = 0; slot < schedule.slots->len; slot++)
        block_free(simulator, schedule.slots->pdata[slot]);
    g_ptr_array_unref(schedule.slots);
}

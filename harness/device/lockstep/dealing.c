/* Deals a grid's blocks to the host's cores, in batches of neighbours. Blocks that do not race give the same
 * results in any order, and their atomics take effect in the order of the blocks. */
#include "harness/device/forecast.h"
#include "harness/device/lockstep/core.h"
#include "harness/findings/cores.h"
#include "harness/findings/progress.h"

/* Starting a thread takes as long as a few thousand steps. */
enum { BATCH_STEPS = 1 << 12, LEAST_STEPS_FOR_A_CORE = 1 << 15, MOST_BATCH_BLOCKS = 1 << 10 };
enum { BLOCKS_PER_SAMPLE = 16, SAMPLE_ALLOWANCE = 4 };

static uint64_t block_count(const Lockstep *lockstep) {
    return dim3_volume(lockstep->launch->grid);
}

static int compare_blocks(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool is_skipped(const Lockstep *lockstep, uint64_t block) {
    return lockstep->skips_doubted && g_array_binary_search(lockstep->doubted, &block, compare_blocks, NULL);
}

static void note_doubt(Core *core) {
    Lockstep *lockstep = core->lockstep;
    g_mutex_lock(&lockstep->lock);
    if (lockstep->skips_doubted || lockstep->doubted->len == lockstep->most_doubted)
        core_give_up(core);
    else
        g_array_append_val(lockstep->doubted, core->block);
    g_mutex_unlock(&lockstep->lock);
}

static bool has_turn(const Core *core) {
    const GPtrArray *cores = core->lockstep->cores;
    for (guint i = 0; i < cores->len; i++)
        if (((const Core *)cores->pdata[i])->batch_start < core->batch_start)
            return false;
    return true;
}

void dealing_await_turn(Core *core) {
    Lockstep *lockstep = core->lockstep;
    if (core->has_turn)
        return;
    g_mutex_lock(&lockstep->lock);
    while (!has_turn(core))
        g_cond_wait(&lockstep->batch_ended, &lockstep->lock);
    g_mutex_unlock(&lockstep->lock);
    core->has_turn = true;
}

/* Returns its steps, or 0 if none was left. */
static uint64_t run_batch(Core *core) {
    Lockstep *lockstep = core->lockstep;
    g_mutex_lock(&lockstep->lock);
    const uint64_t first = lockstep->next_block,
                   end = MIN(first + lockstep->batch_blocks, block_count(lockstep));
    lockstep->next_block = end;
    core->batch_start = first;
    core->has_turn = false;
    g_mutex_unlock(&lockstep->lock);

    uint64_t steps = 0;
    for (uint64_t block = first; block < end && !lockstep->has_given_up; block++) {
        if (is_skipped(lockstep, block)) {
            steps++;
            continue;
        }
        if (!core_run_block(core, block, lockstep->options->limits.launch_steps))
            note_doubt(core);
        steps += core->steps;
        if (steps > lockstep->options->limits.launch_steps)
            break;
    }
    atomics_apply_deferred(core);

    g_mutex_lock(&lockstep->lock);
    core->batch_start = UINT64_MAX;
    g_cond_broadcast(&lockstep->batch_ended);
    lockstep->steps += steps;
    if (lockstep->steps > lockstep->options->limits.launch_steps)
        core_give_up(core);
    if (steps > 0)
        lockstep->batch_blocks =
            CLAMP(BATCH_STEPS * (end - first) / steps, 1, MIN(2 * lockstep->batch_blocks, MOST_BATCH_BLOCKS));
    g_mutex_unlock(&lockstep->lock);
    return steps;
}

static Core *join(Lockstep *lockstep) {
    Core *core = core_new(lockstep);
    g_mutex_lock(&lockstep->lock);
    g_ptr_array_add(lockstep->cores, core);
    g_mutex_unlock(&lockstep->lock);
    return core;
}

static void leave(Core *core) {
    Lockstep *lockstep = core->lockstep;
    g_mutex_lock(&lockstep->lock);
    g_ptr_array_remove_fast(lockstep->cores, core);
    core_finish(core);
    g_mutex_unlock(&lockstep->lock);
}

static void *help(void *lockstep) {
    Core *core = join(lockstep);
    while (run_batch(core) > 0)
        continue;
    leave(core);
    return NULL;
}

static unsigned most_cores(const Lockstep *lockstep) {
    if (lockstep->audience || lockstep->is_lenient)
        return 1;
    if (lockstep->options->cores > 0)
        return lockstep->options->cores;
    return cores_ours();
}

/* Starts as many as the steps so far suggest are worth it. */
static void start_helpers(Lockstep *lockstep, GPtrArray *helpers, unsigned cores) {
    g_mutex_lock(&lockstep->lock);
    const uint64_t done = lockstep->next_block, left = block_count(lockstep) - done;
    const double steps_left = (double)lockstep->steps / (double)done * (double)left;
    g_mutex_unlock(&lockstep->lock);
    progress_update(done, done + left);
    const double worthwhile = lockstep->options->cores > 0 ? cores : steps_left / LEAST_STEPS_FOR_A_CORE;
    while (helpers->len + 2 <= MIN(MIN(cores, left), worthwhile)) {
        GThread *helper = g_thread_try_new("lockstep", help, lockstep, NULL);
        if (!helper)
            return;
        g_ptr_array_add(helpers, helper);
    }
}

/* Whether blocks from all over the grid are as slow as the first suggests. They spoil the pass. */
static bool samples_pass_limit(Core *core) {
    const uint64_t blocks = block_count(core->lockstep), limit = core->lockstep->options->limits.launch_steps;
    const uint64_t samples = CLAMP(blocks / BLOCKS_PER_SAMPLE, 1, FORECAST_MOST_SAMPLES),
                   gap = (blocks - 1) / samples;
    const uint64_t enough = limit / blocks * SAMPLE_ALLOWANCE;
    uint64_t steps = 0;
    for (uint64_t i = 0; i < samples; i++) {
        core_run_block(core, blocks - 1 - gap * i - forecast_jitter(i, gap), enough);
        steps += core->steps;
    }
    return steps / samples > limit / blocks;
}

/* Spares the interpreter a long wait for a launch that is too large for either. */
static void forecast(Core *core) {
    Lockstep *lockstep = core->lockstep;
    if (lockstep->has_forecast || lockstep->has_given_up || lockstep->first_block > 0 ||
        block_count(lockstep) == 1 ||
        lockstep->steps <= lockstep->options->limits.launch_steps / block_count(lockstep))
        return;
    const bool is_too_large = samples_pass_limit(core);
    lockstep->has_forecast = true;
    lockstep->has_given_up = is_too_large;
    lockstep->has_misjudged = !is_too_large;
}

void dealing_run_grid(Lockstep *lockstep) {
    lockstep->has_given_up = lockstep->has_misjudged = false;
    lockstep->next_block = lockstep->first_block;
    lockstep->steps = 0;
    lockstep->batch_blocks = 1;
    if (!lockstep->skips_doubted)
        g_array_set_size(lockstep->doubted, 0);
    counts_clear(&lockstep->counts);
    counts_init(&lockstep->counts, lockstep->kernel);
    claims_start_pass(lockstep);

    /* The first block most often shows how each storage is used, and how long the others will take. */
    Core *core = join(lockstep);
    run_batch(core);
    if (!lockstep->has_misjudged)
        forecast(core);
    if (!lockstep->has_misjudged && !lockstep->has_given_up && block_count(lockstep) > 1) {
        g_autoptr(GPtrArray) helpers =
            g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))g_thread_join);
        const unsigned cores = most_cores(lockstep);
        do
            start_helpers(lockstep, helpers, cores);
        while (run_batch(core) > 0);
    }
    leave(core);
    g_array_sort(lockstep->doubted, compare_blocks);
}

/* Runs one block. The threads that have reached the earliest stretch go first, and the others are parked, so
 * threads that part at a branch meet again where its arms join. */
#include "harness/device/lockstep/core.h"
#include "harness/memory/scramble.h"

enum { CACHE_LINE_BYTES = 64, STEPS_BETWEEN_LOOKS = 1 << 16 };
enum { STEPS_BEFORE_PROBE = 1 << 21, PROBE_STEPS = 1 << 21 };

void *core_allocate(Core *core, size_t size_bytes) {
    uint8_t *bytes = g_malloc(size_bytes + CACHE_LINE_BYTES);
    g_ptr_array_add(core->possessions, bytes);
    return bytes + -(uintptr_t)bytes % CACHE_LINE_BYTES;
}

Core *core_new(Lockstep *lockstep) {
    Core *core = g_new0(Core, 1);
    const FlatKernel *kernel = core->kernel = lockstep->kernel;
    core->lockstep = lockstep;
    core->batch_start = UINT64_MAX;
    core->possessions = g_ptr_array_new_with_free_func(g_free);
    core->views = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    core->site_views = g_new0(View *, kernel->site_count);
    core->parked = core_allocate(core, MIN(kernel->stretches->len, lockstep->block_threads) * sizeof(Parked));
    for (; core->all_warps.count < lockstep->block_warps; core->all_warps.count++)
        core->all_warps.firsts[core->all_warps.count] = core->all_warps.count * WARP_SIZE;
    const size_t words = kernel->stack_bytes / sizeof(uint32_t) * lockstep->block_warps;
    core->stack = core_allocate(core, words * WARP_SIZE * sizeof *core->stack);
    core->stack_set = core_allocate(core, words * sizeof *core->stack_set);
    core->common_words = g_new0(CommonWord, kernel->stack_bytes / sizeof(uint32_t));
    counts_init(&core->counts, kernel);
    values_init(core);
    return core;
}

void core_finish(Core *core) {
    counts_add(&core->lockstep->counts, &core->counts, core->kernel);
    GHashTableIter each;
    g_hash_table_iter_init(&each, core->views);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const View *view = value;
        view->claims->first_row = MIN(view->claims->first_row, view->first_row);
        view->claims->end_row = MAX(view->claims->end_row, view->end_row);
    }
    counts_clear(&core->counts);
    g_hash_table_unref(core->views);
    g_ptr_array_unref(core->possessions);
    g_array_unref(core->block_index_slots);
    g_clear_pointer(&core->deferred_atomics, g_array_unref);
    g_free((void *)core->site_views);
    g_free(core->common_words);
    g_free(core->values);
    g_free(core->rows);
    g_free(core->buckets);
    g_free(core);
}

static inline void threads_add(ThreadSet *set, const ThreadSet *others) {
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++)
        set->warps[i] |= others->warps[i];
}

VECTORISED static void activate(Core *core, const ThreadSet *threads) {
    uint32_t warp_count = 0, thread_count = 0;
    uint64_t digest = 0;
    core->active = *threads;
    for (uint32_t i = 0; i < core->all_warps.count; i++) {
        const LaneMask lanes = core->active.warps[i];
        core->active_warps.firsts[warp_count] = i * WARP_SIZE;
        warp_count += lanes != 0;
        thread_count += (uint32_t)__builtin_popcount(lanes);
        digest += (uint64_t)lanes * (2 * i + 1);
    }
    core->active_warps.count = warp_count;
    core->active_count = thread_count;
    core->active_digest = scramble(digest);
    core->are_active_busy = false;
}

VECTORISED static void park(Core *core, const Stretch *stretch, const ThreadSet *threads) {
    uint32_t place = core->parked_count;
    while (place > 0 && core->parked[place - 1].stretch < stretch)
        place--;
    if (place > 0 && core->parked[place - 1].stretch == stretch) {
        threads_add(&core->parked[place - 1].threads, threads);
        return;
    }
    for (uint32_t i = core->parked_count++; i > place; i--)
        core->parked[i] = core->parked[i - 1];
    core->parked[place] = (Parked){stretch, *threads};
}

static const Stretch *resume_earliest(Core *core) {
    const Parked *earliest = &core->parked[--core->parked_count];
    activate(core, &earliest->threads);
    return earliest->stretch;
}

static inline const Stretch *go_to(Core *core, const Stretch *stretch) {
    if (core->parked_count == 0 || core->parked[core->parked_count - 1].stretch > stretch)
        return stretch;
    park(core, stretch, &core->active);
    return resume_earliest(core);
}

static inline const Stretch *branch_together(Core *core, const Stretch *stretch, bool is_taken) {
    if (!is_taken)
        return go_to(core, stretch + 1);
    if (stretch->skips_barrier && (core->parked_count > 0 || core->at_barrier.stretch))
        threads_add(&core->skippers, &core->active);
    return go_to(core, flat_stretch(core->kernel, stretch->target));
}

static void count_divergence(Core *core, const ThreadSet *taken, StretchCounts *counts) {
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first), takers = taken->warps[first / WARP_SIZE];
        if (takers && takers != lanes) {
            counts->divergent_branches++;
            counts->interleaved_branches +=
                efficiency_is_interleaved(lanes, takers, core->lockstep->columns + first);
        }
    }
}

VECTORISED static const Stretch *branch_apart(Core *core, const Stretch *stretch, StretchCounts *counts) {
    ThreadSet scratch, taken, others;
    const ThreadSet *holds = value_threads(core, &core->values[stretch->guard], &scratch);
    const LaneMask flip = stretch->guard_negated ? ALL_LANES : 0;
    LaneMask any_taken = 0, any_other = 0;
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++) {
        any_taken |= taken.warps[i] = core->active.warps[i] & (holds->warps[i] ^ flip);
        any_other |= others.warps[i] = core->active.warps[i] & ~taken.warps[i];
    }
    if (!any_taken || !any_other)
        return branch_together(core, stretch, any_taken);
    if (stretch->branch_location && core->lockstep->counts_traffic)
        count_divergence(core, &taken, counts);
    if (stretch->skips_barrier)
        threads_add(&core->skippers, &taken);
    park(core, flat_stretch(core->kernel, stretch->target), &taken);
    park(core, stretch + 1, &others);
    return resume_earliest(core);
}

/* For when the active threads have ended, or wait at a barrier. Returns NULL once all have ended. */
static const Stretch *resume_others(Core *core, bool *is_in_doubt) {
    if (core->parked_count > 0)
        return resume_earliest(core);
    const Stretch *next = g_steal_pointer(&core->at_barrier.stretch);
    if (!next)
        return NULL;
    /* Some may have gone around this barrier, and then ended. */
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++)
        *is_in_doubt |= (core->skippers.warps[i] & ~core->alive.warps[i]) != 0;
    core->skippers = (ThreadSet){0};
    core->epoch++;
    activate(core, &core->at_barrier.threads);
    return next;
}

static const Stretch *wait_at_barrier(Core *core, const Stretch *stretch, bool *is_in_doubt) {
    *is_in_doubt = core->at_barrier.stretch && core->at_barrier.stretch != stretch + 1;
    if (core->at_barrier.stretch)
        threads_add(&core->at_barrier.threads, &core->active);
    else
        core->at_barrier = (Parked){stretch + 1, core->active};
    return resume_others(core, is_in_doubt);
}

static const Stretch *end_threads(Core *core, bool *is_in_doubt) {
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++)
        core->alive.warps[i] &= ~core->active.warps[i];
    return resume_others(core, is_in_doubt);
}

/* The interpreter soon proves that a loop which changes nothing is endless, where a whole block would take
 * minutes to reach the limit. It tries once, on the first block, since that runs while no other does. */
static bool seems_endless(Core *core) {
    const Lockstep *lockstep = core->lockstep;
    if (core->block > 0 || core->has_probed || core->kernel->may_give_up ||
        core->steps - core->steps_at_progress < STEPS_BEFORE_PROBE)
        return false;
    core->has_probed = true;
    const LaunchOptions options = {.limits = {lockstep->options->limits.warp_steps, PROBE_STEPS}};
    g_autoptr(GArray) blocks = g_array_append_val(g_array_new(FALSE, FALSE, sizeof core->block), core->block);
    return launch_try_blocks(lockstep->launch, lockstep->memory, &options, blocks).end == LAUNCH_NEVER_ENDS;
}

/* Only the interpreter can tell whether a long loop ever ends. */
static bool may_go_on(Core *core, uint64_t *next_look) {
    const uint64_t deadline = core->steps_at_progress + core->lockstep->options->limits.warp_steps;
    if (core->steps > deadline || seems_endless(core))
        return core_give_up(core);
    *next_look = MIN(MIN(core->steps + STEPS_BETWEEN_LOOKS, deadline), core->most_steps);
    return core->steps <= core->most_steps && !core->lockstep->has_given_up;
}

static bool run_stretches(Core *core) {
    const Stretch *const first = flat_stretch(core->kernel, 0);
    uint64_t next_look = 0;
    bool is_in_doubt = false;
    for (const Stretch *stretch = first; stretch && !is_in_doubt;) {
        core->steps += stretch->steps;
        if (G_UNLIKELY(core->steps > next_look) && !may_go_on(core, &next_look))
            return false;
        StretchCounts *counts = &core->counts.stretches[stretch - first];
        counts->warps += core->active_warps.count;
        counts->threads += core->active_count;
        FOR_EACH_ACTION(action, stretch) {
            if (!action->run(core, action))
                return false;
        }
        const BlockValue *guard = &core->values[stretch->guard];
        if (stretch->ending == ENDING_JUMP)
            stretch = go_to(core, first + stretch->target);
        else if (stretch->ending == ENDING_BRANCH && guard->kind == VALUE_UNIFORM)
            stretch = branch_together(core, stretch, (guard->base & 1) != stretch->guard_negated);
        else if (stretch->ending == ENDING_BRANCH)
            stretch = branch_apart(core, stretch, counts);
        else if (stretch->ending == ENDING_BARRIER)
            stretch = wait_at_barrier(core, stretch, &is_in_doubt);
        else
            stretch = end_threads(core, &is_in_doubt);
    }
    return !is_in_doubt;
}

VECTORISED static void count_block(Core *core) {
    uint32_t busy = 0;
    for (uint32_t i = 0; i < core->all_warps.count; i++)
        busy += (uint32_t)__builtin_popcount(core->busy.warps[i]);
    core->counts.blocks++;
    core->counts.idle_blocks += busy == 0;
    core->counts.busy_threads += busy;
}

bool core_run_block(Core *core, uint64_t block, uint64_t most_steps) {
    core->block = block;
    core->steps = core->steps_at_progress = 0;
    core->unset_bytes = 0;
    core->stores_unset_bits = false;
    core->most_steps = most_steps;
    core->parked_count = 0;
    core->at_barrier.stretch = NULL;
    core->busy = core->skippers = (ThreadSet){0};
    FOR_EACH_WARP(first, &core->all_warps) {
        core->alive.warps[first / WARP_SIZE] = (LaneMask)low_bits(core->lockstep->block_threads - first);
    }
    activate(core, &core->alive);
    values_start_block(core);
    stamps_start_block(core);
    const bool has_ended = run_stretches(core);
    count_block(core);
    return stamps_end_block(core) && has_ended;
}

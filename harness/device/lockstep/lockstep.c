#include "harness/device/lockstep/core.h"

/* A part of the grid. Past that, the interpreter might as well run it all. */
enum { MOST_DOUBTED = 4 };
enum { MOST_PASSES = 32, MOST_BYTES_OF_VALUES = 128 << 20 /* on each core */ };

static bool suits_observers(const Observer observers[MAX_OBSERVERS]) {
    for (unsigned i = 0; i < MAX_OBSERVERS; i++)
        if (observers[i].context && observer_needs_every_event(observers[i].ops))
            return false;
    return true;
}

static bool has_counting_observer(const Observer observers[MAX_OBSERVERS]) {
    for (unsigned i = 0; i < MAX_OBSERVERS; i++)
        if (observers[i].context && observers[i].ops->on_counts)
            return true;
    return false;
}

static void note_change(void *journal, const Allocation *allocation, G_GNUC_UNUSED AccessKind kind,
                        uint64_t offset, uint64_t size_bytes) {
    journal_note_change(journal, allocation, offset, size_bytes);
}

static void restore_memory(Lockstep *lockstep) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, lockstep->claims);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const Claims *claims = value;
        if (claims->storage.allocation && is_shared_with_host(claims->storage.allocation))
            claims_for_each_range(claims, ACCESS_WRITE, note_change, lockstep->journal);
    }
    journal_restore(lockstep->journal);
    journal_free(lockstep->journal);
    lockstep->journal = journal_new(UINT64_MAX);
}

static void lockstep_free(Lockstep *lockstep) {
    g_hash_table_unref(lockstep->claims);
    journal_free(lockstep->journal);
    g_ptr_array_unref(lockstep->cores);
    g_array_unref(lockstep->doubted);
    counts_clear(&lockstep->counts);
    g_mutex_clear(&lockstep->lock);
    g_cond_clear(&lockstep->batch_ended);
    g_free(lockstep);
}

void lockstep_undo(Lockstep *lockstep) {
    restore_memory(lockstep);
    lockstep_free(lockstep);
}

/* Each pass that has misjudged a storage assumes less than the one before. But there may be thousands of
 * storages, and the steps of such a pass count towards no limit. */
static bool run_until_judged_right(Lockstep *lockstep) {
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        restore_memory(lockstep);
        dealing_run_grid(lockstep);
        if (!lockstep->has_misjudged)
            return !lockstep->has_given_up;
    }
    return false;
}

/* If they are like the others, the interpreter has the steps for them. */
static bool doubted_blocks_fit(const Lockstep *lockstep) {
    const uint64_t warp_steps = lockstep->steps / dim3_volume(lockstep->launch->grid);
    return warp_steps * lockstep->block_warps <=
           lockstep->options->limits.launch_steps / lockstep->doubted->len;
}

static bool values_fit(const FlatKernel *kernel, const Launch *launch) {
    return kernel->registers->len * (dim3_volume(launch->block) + WARP_SIZE) * sizeof(uint64_t) <=
           MOST_BYTES_OF_VALUES;
}

static Lockstep *run_from(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                          uint64_t first_block) {
    if (options->only_interprets || options->keeps_warps_in_step || options->runs_backwards ||
        options->spoiled != TECHNIQUE_NONE || launch->grid_workspace || !suits_observers(options->observers))
        return NULL;
    const FlatKernel *kernel = flat_kernel_of(launch->module, launch->kernel);
    if (!kernel || !values_fit(kernel, launch))
        return NULL;
    Lockstep *lockstep = g_new(Lockstep, 1);
    *lockstep = (Lockstep){
        .launch = launch,
        .options = options,
        .memory = memory,
        .kernel = kernel,
        .is_lenient = first_block > 0,
        .first_block = first_block,
        .block_threads = (uint32_t)dim3_volume(launch->block),
        .block_warps = launch_block_warps(launch),
        .counts_traffic = has_counting_observer(options->observers),
        .most_doubted = kernel->may_give_up ? 0 : dim3_volume(launch->grid) / MOST_DOUBTED,
        .claims = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, claims_free),
        .journal = journal_new(UINT64_MAX),
        .cores = g_ptr_array_new(),
        .doubted = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
    };
    g_mutex_init(&lockstep->lock);
    g_cond_init(&lockstep->batch_ended);
    for (uint32_t thread = 0; thread < lockstep->block_warps * WARP_SIZE; thread++)
        lockstep->columns[thread] = (uint16_t)(thread % launch->block.x);

    bool succeeds = run_until_judged_right(lockstep);
    if (succeeds && lockstep->doubted->len > 0) {
        /* What the doubted blocks did before they stopped must go. */
        lockstep->skips_doubted = true;
        succeeds = doubted_blocks_fit(lockstep) && run_until_judged_right(lockstep);
    }
    if (succeeds)
        return lockstep;
    lockstep_undo(lockstep);
    return NULL;
}

Lockstep *lockstep_run(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options) {
    return run_from(launch, memory, options, 0);
}

Lockstep *lockstep_finish(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                          uint64_t first_block) {
    return run_from(launch, memory, options, first_block);
}

GArray *lockstep_doubted(const Lockstep *lockstep) {
    return g_array_ref(lockstep->doubted);
}

bool lockstep_collides(const Lockstep *lockstep, const Access *access) {
    return claims_collide(lockstep, access);
}

static void mark_as_set(G_GNUC_UNUSED void *context, const Allocation *allocation,
                        G_GNUC_UNUSED AccessKind kind, uint64_t offset, uint64_t size_bytes) {
    cells_set_marks(allocation->cells, offset, size_bytes, MARK_DEFINED);
}

static bool wants_addresses(const Audience *audience) {
    for (unsigned i = 0; i < audience->count; i++)
        if (audience->observers[i].ops->interest == INTEREST_IN_ADDRESSES)
            return true;
    return false;
}

uint64_t lockstep_keep(Lockstep *lockstep, const Audience *audience) {
    /* What an observer has heard cannot be taken back, so it hears a repeat, which goes the same way. */
    if (wants_addresses(audience)) {
        lockstep->audience = audience;
        lockstep->skips_doubted = true;
        run_until_judged_right(lockstep);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, lockstep->claims);
    for (void *claims; g_hash_table_iter_next(&each, NULL, &claims);)
        claims_for_each_range(claims, ACCESS_WRITE, mark_as_set, NULL);
    summary_tell(lockstep, audience);
    const uint64_t steps = lockstep->steps;
    lockstep_free(lockstep);
    return steps;
}

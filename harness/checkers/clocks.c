/* Locks and flags are modelled with one sequence of releases for the whole launch. A release publishes what
 * its warp has done, and its block's work up to the last barrier. A thread that reads the released word
 * then knows all that was published up to that release, by anyone. That is transitive at no cost. */
#include "harness/checkers/clocks.h"

#include <string.h>

#include "harness/memory/scramble.h"

enum { RELEASE_SLOTS = 1 << 16 };

/* Marks a release that no fence or lock stands behind. Only a thread that waits for it learns anything. */
#define BARE_RELEASE (1ULL << 63)

/* What came before these times is published. */
typedef struct {
    uint64_t accesses;
    uint64_t plain_writes[REACH_COUNT];
} Horizon;

/* That release published up to `latest`, and others before it up to `earlier`. */
typedef struct {
    uint64_t key; /* twice the first thread, plus one for a block */
    uint64_t release;
    Horizon latest, earlier;
} Publication;

struct Clocks {
    uint32_t block_threads, block_warps;
    uint64_t last_time;
    GPtrArray *blocks; /* BlockClock *, by slot */
    uint64_t release_count;
    uint64_t *releases;       /* the latest at each address, hashed; NULL before the first */
    GHashTable *publications; /* a set of Publication */
};

Clocks *clocks_new(const Launch *launch, uint64_t last_time) {
    Clocks *clocks = g_new0(Clocks, 1);
    clocks->block_threads = (uint32_t)dim3_volume(launch->block);
    clocks->block_warps = launch_block_warps(launch);
    clocks->last_time = last_time;
    clocks->blocks = g_ptr_array_new_with_free_func(g_free);
    clocks->publications = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return clocks;
}

static BlockClock *block_of(const Clocks *clocks, uint32_t slot) {
    return clocks->blocks->pdata[slot];
}

static WarpClock *clock_of(const Clocks *clocks, WarpId warp) {
    return &block_of(clocks, warp.slot)->warps[warp.index];
}

static void warp_clock_reset(WarpClock *clock) {
    g_free(clock->lane_synced_times);
    g_free(clock->locks);
    *clock = (WarpClock){.time = 1};
}

void clocks_free(Clocks *clocks) {
    if (!clocks)
        return;
    for (guint slot = 0; slot < clocks->blocks->len; slot++)
        for (uint32_t i = 0; i < clocks->block_warps; i++)
            warp_clock_reset(&block_of(clocks, slot)->warps[i]);
    g_ptr_array_unref(clocks->blocks);
    g_hash_table_unref(clocks->publications);
    g_free(clocks->releases);
    g_free(clocks);
}

void clocks_start_block(Clocks *clocks, uint32_t slot) {
    if (slot == clocks->blocks->len)
        g_ptr_array_add(clocks->blocks,
                        g_malloc0(sizeof(BlockClock) + clocks->block_warps * sizeof(WarpClock)));
    BlockClock *block = block_of(clocks, slot);
    *block = (BlockClock){0};
    for (uint32_t i = 0; i < clocks->block_warps; i++)
        warp_clock_reset(&block->warps[i]);
}

static uint64_t next_time(const Clocks *clocks, uint64_t time) {
    return MIN(time + 1, clocks->last_time);
}

void clocks_pass_barrier(Clocks *clocks, uint32_t slot, Location location) {
    BlockClock *block = block_of(clocks, slot);
    block->barrier_location = location;
    uint64_t time = 0, acquired = 0;
    for (uint32_t i = 0; i < clocks->block_warps; i++) {
        time = MAX(time, block->warps[i].time);
        acquired = MAX(acquired, block->warps[i].acquired);
    }
    block->barrier_time = next_time(clocks, time);
    for (uint32_t i = 0; i < clocks->block_warps; i++) {
        WarpClock *clock = &block->warps[i];
        clock->time = block->barrier_time;
        clock->acquired = acquired;
        block->has_rewritten_globally |= clock->global_rewriters.lanes != 0;
        clock->global_rewriters = clock->shared_rewriters = (Rewriters){0};
    }
    for (Reach reach = 0; reach < REACH_COUNT; reach++) {
        if (block->has_new_fence[reach])
            block->fenced_times[reach] = block->barrier_time;
        block->has_new_fence[reach] = false;
    }
}

void clocks_sync_warp(Clocks *clocks, WarpId warp, LaneMask lanes, bool is_whole_warp) {
    WarpClock *clock = clock_of(clocks, warp);
    clock->time = next_time(clocks, clock->time);
    clock->global_rewriters.is_synced = clock->global_rewriters.lanes != 0;
    clock->shared_rewriters.is_synced = clock->shared_rewriters.lanes != 0;
    if (is_whole_warp) {
        clock->synced_time = clock->time;
        return;
    }
    if (!clock->lane_synced_times)
        clock->lane_synced_times = g_malloc0_n(WARP_SIZE, sizeof *clock->lane_synced_times);
    uint64_t pooled[WARP_SIZE] = {0};
    FOR_EACH_LANE(lane, lanes) {
        for (unsigned other = 0; other < WARP_SIZE; other++)
            pooled[other] = has_lane(lanes, other)
                                ? clock->time
                                : MAX(pooled[other], clock->lane_synced_times[lane][other]);
    }
    FOR_EACH_LANE(lane, lanes) {
        memcpy(clock->lane_synced_times[lane], pooled, sizeof pooled);
    }
}

/* One thread's fence counts for its warp, and for its block as far as the barriers on either side. */
void clocks_fence(Clocks *clocks, WarpId warp, Reach reach) {
    BlockClock *block = block_of(clocks, warp.slot);
    WarpClock *clock = clock_of(clocks, warp);
    clock->time = next_time(clocks, clock->time);
    block->has_fenced = true;
    section_note_fence(&block->section, reach == REACH_GRID ? FENCED_FOR_GRID : FENCED_FOR_BLOCK);
    for (Reach within = 0; within <= reach; within++) {
        clock->fenced_times[within] = clock->time;
        block->fenced_times[within] = block->barrier_time;
        block->has_new_fence[within] = true;
    }
}

void clocks_note_redundant_write(Clocks *clocks, WarpId warp, LaneMask lanes, bool is_shared) {
    WarpClock *clock = clock_of(clocks, warp);
    (is_shared ? &clock->shared_rewriters : &clock->global_rewriters)->lanes |= lanes;
}

CriticalSection *clocks_section(const Clocks *clocks, WarpId warp) {
    return &block_of(clocks, warp.slot)->section;
}

static bool is_swap(const Access *access) {
    return access->operation == OPERATION_CAS || access->operation == OPERATION_EXCH;
}

static LaneMask holding_lanes(const WarpClock *clock, const Access *access) {
    LaneMask lanes = 0;
    FOR_EACH_LANE(lane, clock->locks ? access->lanes : 0) {
        lanes |= (LaneMask)(clock->locks[lane] == access->addresses[lane]) << lane;
    }
    return lanes;
}

LaneMask clocks_unlocking_lanes(const Clocks *clocks, const Access *access) {
    const bool gives = access->kind == ACCESS_WRITE || (is_swap(access) && !access->heeds_value);
    return gives ? holding_lanes(clock_of(clocks, access->warp), access) : 0;
}

static uint64_t *release_at(const Clocks *clocks, uint64_t address) {
    return &clocks->releases[scramble(address / 4) % RELEASE_SLOTS];
}

void clocks_acquire(Clocks *clocks, const Access *access) {
    BlockClock *block = block_of(clocks, access->warp.slot);
    WarpClock *clock = clock_of(clocks, access->warp);
    /* A CAS is tested to claim something far more often than to read a flag. */
    block->has_heeded_signal |= access->is_tested && access->operation != OPERATION_CAS &&
                                (access->is_awaited || !access->is_volatile);
    clock->has_read_volatile |= access->is_volatile && !access->heeds_value;
    FOR_EACH_LANE(lane, clocks->releases ? access->lanes : 0) {
        const uint64_t latest = *release_at(clocks, access->addresses[lane]),
                       release = latest & ~BARE_RELEASE;
        if (latest != release && !access->is_awaited)
            continue;
        clock->acquired = MAX(clock->acquired, release);
        if (access->storage.kind == STORAGE_GLOBAL)
            block->acquired_globally = MAX(block->acquired_globally, release);
    }
}

/* `fenced_times` is NULL when no fence is needed. Through shared memory, word can only leave the block by a
 * further release, which answers for its own reach. */
static void publish(Clocks *clocks, const Access *access, uint64_t key, uint64_t time,
                    const uint64_t *fenced_times) {
    Publication *publication = g_hash_table_lookup(clocks->publications, &key);
    if (!publication) {
        publication = g_new0(Publication, 1);
        publication->key = key;
        g_hash_table_add(clocks->publications, publication);
    }
    Horizon horizon = {.accesses = time};
    for (Reach reach = 0; reach < REACH_COUNT; reach++) {
        const Reach needed = access->storage.kind == STORAGE_GLOBAL ? reach : REACH_BLOCK;
        horizon.plain_writes[reach] =
            MAX(publication->latest.plain_writes[reach], fenced_times ? fenced_times[needed] : time);
    }
    if (memcmp(&horizon, &publication->latest, sizeof horizon) != 0)
        *publication = (Publication){key, clocks->release_count, horizon, publication->latest};
}

/* A counter or a flag releases plain writes only after a fence. A lock does so without one, as in many
 * textbooks. It is told from a flag by having been taken: by a CAS or an exchange whose result is used. */
void clocks_release(Clocks *clocks, const Access *access) {
    BlockClock *block = block_of(clocks, access->warp.slot);
    WarpClock *clock = clock_of(clocks, access->warp);
    const LaneMask lanes = access->kind == ACCESS_WRITE ? access->lanes : access->lanes & access->changed;
    if (!lanes)
        return;
    block->has_written_volatile |= access->is_volatile;
    clock->updates_volatile |= access->is_volatile && clock->has_read_volatile;
    const bool takes_lock = is_swap(access) && access->heeds_value;
    if (takes_lock)
        section_begin(&block->section, access);
    if (takes_lock && !clock->locks)
        clock->locks = g_new0(uint64_t, WARP_SIZE);
    const bool needs_no_fence =
        access->is_release || (is_swap(access) && block->section.has_begun) || holding_lanes(clock, access);
    const bool is_bare = !needs_no_fence && !block->has_fenced;
    if (is_bare && !block->has_written_volatile)
        return;
    if (!clocks->releases)
        clocks->releases = g_new0(uint64_t, RELEASE_SLOTS);
    clock->time = next_time(clocks, clock->time);
    clocks->release_count++;
    uint64_t first_thread = access->warp.first_thread;
    publish(clocks, access, 2 * first_thread, clock->time, needs_no_fence ? NULL : clock->fenced_times);
    publish(clocks, access, 2 * (first_thread - first_thread % clocks->block_threads) + 1,
            block->barrier_time, needs_no_fence ? NULL : block->fenced_times);
    FOR_EACH_LANE(lane, lanes) {
        uint64_t *latest = release_at(clocks, access->addresses[lane]);
        /* A counter passes on what earlier threads released through it. */
        *latest =
            clocks->release_count | (is_bare && (!*latest || *latest & BARE_RELEASE) ? BARE_RELEASE : 0);
        if (takes_lock)
            clock->locks[lane] = access->addresses[lane];
    }
}

void clocks_arrive(Clocks *clocks, WarpId warp) {
    clocks_sync_warp(clocks, warp, ALL_LANES, true);
    clocks->release_count++;
    publish(clocks, &(Access){.storage.kind = STORAGE_SHARED}, 2 * warp.first_thread,
            clock_of(clocks, warp)->time, NULL);
}

void clocks_depart(Clocks *clocks, WarpId warp) {
    clock_of(clocks, warp)->acquired = clocks->release_count;
}

Viewpoint clocks_viewpoint(const Clocks *clocks, WarpId warp) {
    const WarpClock *clock = clock_of(clocks, warp);
    uint32_t threads_before = warp.index * WARP_SIZE;
    return (Viewpoint){
        .clocks = clocks,
        .block = block_of(clocks, warp.slot),
        .clock = clock,
        .warp_first_thread = warp.first_thread,
        .block_first_thread = warp.first_thread - threads_before,
        .warp_threads = MIN(clocks->block_threads - threads_before, WARP_SIZE),
        .block_threads = clocks->block_threads,
        .barrier_time = block_of(clocks, warp.slot)->barrier_time,
        .may_know_indirectly =
            clock->lane_synced_times || clock->acquired || clock->time == clocks->last_time,
    };
}

static bool was_published(const Viewpoint *view, uint64_t key, uint64_t time, Reach reach, bool needs_fence) {
    const uint64_t acquired = reach == REACH_BLOCK
                                  ? view->clock->acquired
                                  : MIN(view->clock->acquired, view->block->acquired_globally);
    const Publication *publication = acquired ? g_hash_table_lookup(view->clocks->publications, &key) : NULL;
    if (!publication)
        return false;
    const Horizon *horizon = publication->release <= acquired ? &publication->latest : &publication->earlier;
    return time < (needs_fence ? horizon->plain_writes[reach] : horizon->accesses);
}

bool viewpoint_knows_indirectly(const Viewpoint *view, unsigned lane, uint64_t thread, uint64_t time,
                                bool needs_fence) {
    const WarpClock *clock = view->clock;
    if (time == view->clocks->last_time)
        return true;
    uint64_t other_lane = thread - view->warp_first_thread;
    if (other_lane < view->warp_threads && clock->lane_synced_times &&
        time < clock->lane_synced_times[lane][other_lane])
        return true;
    if (clock->acquired == 0)
        return false;
    const uint64_t in_block = thread % view->block_threads;
    const Reach reach = thread - in_block == view->block_first_thread ? REACH_BLOCK : REACH_GRID;
    return was_published(view, 2 * (thread - in_block % WARP_SIZE), time, reach, needs_fence) ||
           was_published(view, 2 * (thread - in_block) + 1, time, reach, needs_fence);
}

bool viewpoint_may_know_redundant_write(const Viewpoint *view, unsigned lane, bool is_shared) {
    const Rewriters *rewriters = is_shared ? &view->clock->shared_rewriters : &view->clock->global_rewriters;
    return has_lane(rewriters->lanes, lane) || rewriters->is_synced || view->clock->acquired ||
           (!is_shared && view->block->has_rewritten_globally);
}

#include "harness/checkers/locks.h"

enum { MOST_LOCKS = 1024 };

/* The first two matter once two threads share the lock, and the rest once two blocks do. */
typedef enum { NO_FENCE_BEFORE_GIVING, NO_FENCE_AFTER_TAKING, NARROW_ATOMIC, NARROW_FENCE, FLAW_COUNT } Flaw;

typedef struct {
    uint64_t address, first_holder;
    bool spans_threads, spans_blocks;
    Location flaws[FLAW_COUNT]; /* the first of each, or 0 */
} Lock;

static Fenced reach_of(const Access *access, bool acts_as_fence) {
    return !acts_as_fence ? FENCED_NOT : access->is_for_block_only ? FENCED_FOR_BLOCK : FENCED_FOR_GRID;
}

void section_begin(CriticalSection *section, const Access *taking) {
    *section = (CriticalSection){.has_begun = true,
                                 .is_open = true,
                                 .is_for_block_only = taking->is_for_block_only,
                                 .since_taking = reach_of(taking, taking->is_acquire),
                                 .location = taking->location};
}

void section_note_fence(CriticalSection *section, Fenced fenced) {
    section->since_taking = MAX(section->since_taking, fenced);
    section->since_writing = MAX(section->since_writing, fenced);
}

static void note_flaw(Lock *lock, Flaw flaw, bool applies, Location location) {
    if (applies && !lock->flaws[flaw])
        lock->flaws[flaw] = location;
}

static void note_flaws(Lock *lock, const CriticalSection *section, const Access *giving) {
    note_flaw(lock, NARROW_ATOMIC, section->is_for_block_only, section->location);
    note_flaw(lock, NARROW_ATOMIC, giving->is_for_block_only, giving->location);
    if (!section->has_written)
        return;
    const Fenced after = MAX(section->since_writing, reach_of(giving, giving->is_release));
    note_flaw(lock, NO_FENCE_BEFORE_GIVING, after == FENCED_NOT, giving->location);
    note_flaw(lock, NO_FENCE_AFTER_TAKING, section->before_writing == FENCED_NOT, section->location);
    note_flaw(lock, NARROW_FENCE, after == FENCED_FOR_BLOCK, giving->location);
    note_flaw(lock, NARROW_FENCE, section->before_writing == FENCED_FOR_BLOCK, section->location);
}

void locks_give_back(Locks *locks, CriticalSection *section, const Access *access, LaneMask lanes,
                     uint32_t block_threads) {
    if (!locks->global_locks)
        locks->global_locks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    section->is_open = false;
    FOR_EACH_LANE(lane, access->storage.kind == STORAGE_GLOBAL ? lanes : 0) {
        const uint64_t thread = access->warp.first_thread + lane;
        Lock *lock = g_hash_table_lookup(locks->global_locks, &access->addresses[lane]);
        if (!lock && g_hash_table_size(locks->global_locks) == MOST_LOCKS)
            continue;
        if (!lock) {
            lock =
                g_memdup2(&(Lock){.address = access->addresses[lane], .first_holder = thread}, sizeof(Lock));
            g_hash_table_add(locks->global_locks, lock);
        }
        lock->spans_threads |= thread != lock->first_holder;
        lock->spans_blocks |= thread / block_threads != lock->first_holder / block_threads;
        note_flaws(lock, section, access);
    }
}

/* The first line at which that flaw matters, or 0. */
static Location find_flaw(const Locks *locks, Flaw flaw) {
    Location first = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, locks->global_locks);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        const Lock *lock = key;
        if (lock->flaws[flaw] && (flaw < NARROW_ATOMIC ? lock->spans_threads : lock->spans_blocks))
            first = first ? MIN(first, lock->flaws[flaw]) : lock->flaws[flaw];
    }
    return first;
}

void locks_finish(Locks *locks, Findings *findings) {
    static const struct {
        const char *id, *message;
    } advice[] = {
        [NO_FENCE_BEFORE_GIVING] =
            {"unfenced-lock",
             "this gives back a lock with no __threadfence(), so on a GPU the next thread to take it may "
             "not see what was written under it; call __threadfence() after taking the lock, and again "
             "before giving it back"},
        [NO_FENCE_AFTER_TAKING] =
            {"unfenced-lock",
             "no __threadfence() follows the taking of this lock, so on a GPU the thread may not see what "
             "the last holder wrote; call __threadfence() after taking the lock, as well as before giving "
             "it back"},
        [NARROW_ATOMIC] =
            {"lock-scope",
             "several blocks share this lock, but an atomic whose name ends in _block keeps out only "
             "threads of its own block; use atomicCAS and atomicExch, with __threadfence() after taking "
             "the lock and before giving it back"},
        [NARROW_FENCE] =
            {"lock-scope",
             "several blocks share this lock, but __threadfence_block() reaches only threads of its own "
             "block; call __threadfence() after taking the lock, and again before giving it back"},
    };
    for (Flaw flaw = 0; locks->global_locks && flaw < FLAW_COUNT; flaw++) {
        const Location location = find_flaw(locks, flaw);
        if (location) {
            findings_advise(findings, advice[flaw].id, location, "%s", advice[flaw].message);
            break;
        }
    }
    g_clear_pointer(&locks->global_locks, g_hash_table_unref);
}

/* One core of the host, as it runs whole blocks in lockstep.
 *
 *   lockstep.c     the passes over the grid         dealing.c     shares the blocks among the cores
 *   block.c        branches and barriers            values.c      a register's value in every thread
 *   arithmetic.c   index arithmetic, and the rest   formulas.c    the loops for common instructions
 *   warp_wide.c    shuffles and votes               locals.c      local memory
 *   accesses.c     loads and stores                 atomics.c     atomics, in the order of the blocks
 *   patterns.c     where an access's threads reach  stamps.c      races within a block
 *   claims.c       races between blocks             summary.c     what the observers are told
 *
 * Nothing here finds a mistake. Whatever might be one is a doubt, and is left to the interpreter. */
#pragma once

#include <stdatomic.h>

#include "harness/device/access.h"
#include "harness/device/gpu_limits.h"
#include "harness/device/lockstep/flat_kernel.h"
#include "harness/device/lockstep/lockstep.h"

enum { MAX_BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

typedef struct {
    LaneMask warps[MAX_BLOCK_WARPS];
} ThreadSet;

/* Warps, each by the number in the block of its first thread. */
typedef struct {
    uint32_t count;
    uint32_t firsts[MAX_BLOCK_WARPS];
} WarpList;

#define FOR_EACH_WARP(first, list)                                       \
    for (size_t first##_index = 0, first##_count = (list)->count, first; \
         first##_index < first##_count && (first = (list)->firsts[first##_index], true); first##_index++)

/* Each lane's bit, for loops that are to be vectorised. */
extern const LaneMask lane_bits[WARP_SIZE];

/* How far each thread's value is from the first's. The same ones come up in every block and every round, so
 * that index arithmetic takes no time for each thread. They never change, and last as long as the core. */
typedef struct {
    int32_t least, greatest;
    int32_t threads[];
} Offsets;

/* The first two are such that `or` tells whether all of several values are one of them. */
typedef enum { VALUE_UNIFORM, VALUE_AFFINE, VALUE_THREAD_SET, VALUE_NARROW, VALUE_WIDE } ValueKind;

/* As in the interpreter, bits above a register's width mean nothing. Nor does the value in a thread that has
 * no further use for it. */
typedef struct {
    uint64_t base;          /* of a uniform or an affine value */
    const Offsets *offsets; /* added to that; NULL for a uniform value */
    void *buffer;           /* a ThreadSet, or a uint32_t or uint64_t for each thread; NULL until needed */
    ValueKind kind;
} BlockValue;

/* The values for the warp whose first thread is `first` start at element `first & wrap`. */
typedef struct {
    const void *elements;
    size_t wrap;
} Lanes;

/* Threads that wait for others to reach the same stretch. */
typedef struct {
    const Stretch *stretch;
    ThreadSet threads;
} Parked;

typedef struct {
    uint64_t warps, threads; /* summed over the times that it has run */
    uint64_t divergent_branches, interleaved_branches;
} StretchCounts;

typedef struct {
    GlobalTraffic global;
    SharedTraffic shared;
    uint64_t global_atomics, shared_atomics;
} SiteCounts;

typedef struct {
    StretchCounts *stretches;
    SiteCounts *sites;
    uint64_t blocks, idle_blocks, busy_threads;
} RunCounts;

/* What the launch is assumed to do with a storage. A pass that finds otherwise is made again. */
typedef enum { ROLE_READ, ROLE_WRITTEN, ROLE_ATOMIC } Role;

enum { ROW_GRANULES = 32 };

/* What all cores know of one storage. A granule is as large as the smallest access to it. */
typedef struct {
    Storage storage;
    Space space;
    Role role, needed_role;
    unsigned granule_shift, needed_granule_shift;
    /* For each row of global memory, the granules that some block has read first in the low half, and those
     * that some block has written in the high half. */
    _Atomic uint64_t *rows;
    uint64_t first_row, end_row;  /* those that are in use */
    _Atomic uint8_t *page_states; /* whether each is in the journal */
    bool may_be_read;
} Claims;

/* Which threads of the block have used each of a row's granules since the last barrier. */
typedef struct {
    uint16_t readers[ROW_GRANULES], writers[ROW_GRANULES];
    uint64_t epoch;
    uint32_t read_first, written; /* since the block began */
    _Atomic uint64_t *claim;      /* in global memory */
    uint32_t next;                /* in its bucket, plus one */
} StampRow;

/* What one core knows of a storage. */
typedef struct {
    uint64_t address, size_bytes;
    uint8_t *bytes;
    Claims *claims;
    StampRow *shared_rows;
    uint64_t first_row, end_row;    /* those that it has claimed */
    uint64_t farthest, block_epoch; /* the highest offset that this block has reached */
} View;

/* Threads that follow one another, and reach neighbouring elements or all the same one. */
typedef struct {
    uint32_t offset;
    uint16_t thread, count;
} ThreadRun;

/* Neighbouring elements, with the first of the threads that reach each. */
typedef struct {
    uint32_t offset;
    uint16_t thread, count;
    uint16_t company; /* STAMP_ bits for the others that do */
    uint32_t holes;   /* a bit for each that is left out; 0 if there are more than 32 */
} Touch;

enum { STAMP_OTHER_LANES = 1 << 14, STAMP_OTHER_WARPS = 1 << 15 };

/* Where the threads of an access reach, from the lowest of their addresses. */
typedef struct {
    const Offsets *source; /* that it was made from, or NULL */
    ThreadSet threads;
    uint64_t manner; /* the size, and the place in a vector */
    int32_t lowest;  /* among the source's */
    uint32_t span_bytes, misalignment;
    uint32_t *offsets; /* by thread */
    ThreadRun *spreads, *broadcasts;
    Touch *touches;
    uint32_t spread_count, broadcast_count, touch_count;
    /* By the lowest address's place in its sector. */
    uint32_t has_global_traffic, has_shared_traffic;
    GlobalTraffic global_traffic[SECTOR_BYTES];
    SharedTraffic shared_traffic[SECTOR_BYTES];
} Pattern;

/* An access of the active threads that lies within one storage. */
typedef struct {
    View *view;
    Pattern *pattern;
    uint64_t offset; /* of the lowest address */
    uint32_t size_bytes;
    AccessKind kind;
} BlockAccess;

typedef struct {
    const Offsets *first, *second, *sum;
    int64_t factor;
} OffsetSum;

/* A word of local memory that is the same in every thread which has it. It then stands in for their copies.
 */
typedef struct {
    uint32_t value;
    uint8_t set_bytes; /* a bit for each */
    bool is_common;
} CommonWord;

/* The patterns of affine addresses come first, so that a gather, whose pattern is new each time, evicts none.
 */
enum { AFFINE_PATTERN_SLOTS = 256, OTHER_PATTERN_SLOTS = 64 };
enum { OFFSET_SUM_SLOTS = 512, SCRATCH_BUFFERS = MAX_OPERANDS };

struct Core {
    Lockstep *lockstep;
    const FlatKernel *kernel;
    BlockValue *values; /* by slot */

    ThreadSet active, alive, busy;
    ThreadSet skippers; /* they have branched over a barrier since the last, and others have not */
    WarpList active_warps, all_warps;
    uint32_t active_count, active_digest;
    bool are_active_busy;
    Parked *parked; /* from the latest stretch to the earliest */
    uint32_t parked_count;
    Parked at_barrier; /* with the stretch after it, or NULL */

    uint64_t block;
    uint64_t batch_start;       /* or UINT64_MAX; the lockstep's lock guards it */
    uint64_t steps, most_steps; /* of this block */
    uint64_t steps_at_progress; /* when it last reached further into some storage than before */
    bool has_probed;            /* for an endless loop */
    RunCounts counts;

    size_t buffer_bytes;
    void *results[MAX_OPERANDS], *scratch[SCRATCH_BUFFERS];
    GPtrArray *possessions;
    GArray *block_index_slots; /* uint32_t */
    OffsetSum sums[OFFSET_SUM_SLOTS];
    unsigned sum_count;

    GHashTable *views; /* by address */
    View **site_views;
    Pattern *patterns[AFFINE_PATTERN_SLOTS + OTHER_PATTERN_SLOTS];
    uint32_t *stack;                         /* [word][thread] */
    LaneMask (*stack_set)[sizeof(uint32_t)]; /* [word][warp][byte] */
    CommonWord *common_words;
    bool stores_unset_bits;
    uint32_t unset_bytes; /* of the access at hand, in every active thread: eight bits for each element */

    uint64_t epoch, block_epoch;
    uint32_t synced_warps;                                      /* a bit for each */
    uint16_t stamps[WARP_SIZE + MAX_BLOCK_THREADS + WARP_SIZE]; /* each thread's own, after a margin */
    StampRow *rows;                                             /* of global memory, for this block */
    uint32_t *buckets;
    uint32_t row_count, row_capacity;

    GArray *deferred_atomics;
    bool has_turn; /* all earlier blocks have ended */
};

struct Lockstep {
    const Launch *launch;
    const LaunchOptions *options;
    DeviceMemory *memory;
    const FlatKernel *kernel;
    uint32_t block_threads, block_warps;
    uint16_t columns[MAX_BLOCK_THREADS]; /* threadIdx.x */
    bool counts_traffic;
    bool is_lenient; /* see lockstep_finish() */
    uint64_t first_block;
    uint64_t most_doubted;
    const Audience *audience; /* hears of the accesses to global memory in this pass; or NULL */

    GMutex lock; /* for all that follows */
    GCond batch_ended;
    GHashTable *claims;    /* by address */
    uint64_t shared_bytes; /* among them */
    Journal *journal;
    GPtrArray *cores;
    GArray *doubted; /* uint64_t blocks */
    bool skips_doubted, has_forecast;
    uint64_t next_block, batch_blocks, steps;
    RunCounts counts;
    atomic_bool has_given_up, has_misjudged;
};

static inline bool opcode_is_access(Opcode opcode) {
    return opcode == OP_LD || opcode == OP_LDU || opcode == OP_ST || opcode == OP_ATOM || opcode == OP_RED;
}

static inline bool opcode_is_warp_wide(Opcode opcode) {
    return opcode == OP_SYNCWARP || opcode == OP_ACTIVEMASK || (opcode >= OP_SHFL_UP && opcode <= OP_BALLOT);
}

/* Returns false, for an action to return. */
static inline bool core_give_up(Core *core) {
    atomic_store(&core->lockstep->has_given_up, true);
    return false;
}

static inline LaneMask core_lanes(const Core *core, size_t first_thread) {
    return core->active.warps[first_thread / WARP_SIZE];
}

/* dealing.c */
/* Runs the grid once, on fresh claims and counts, and leaves the doubted blocks in rising order. */
void dealing_run_grid(Lockstep *lockstep);
/* Waits until every earlier block has ended. */
void dealing_await_turn(Core *core);

/* block.c */
Core *core_new(Lockstep *lockstep);
/* Adds its counts and claims to the lockstep's, whose lock the caller holds. */
void core_finish(Core *core);
/* Uncleared, and freed with the core. */
void *core_allocate(Core *core, size_t size_bytes);
/* Returns false in doubt, or once it has taken more than that many steps. */
bool core_run_block(Core *core, uint64_t block, uint64_t most_steps);

/* values.c */
bool special_is_constant(uint64_t detail);
void values_init(Core *core);
void values_start_block(Core *core);
/* first + factor * second, either of which may be NULL for zeros. Returns false if that will not fit. */
bool offsets_sum(Core *core, const Offsets *first, const Offsets *second, int64_t factor,
                 const Offsets **sum);
/* Elements of 4 or 8 bytes, for the active warps. They may be put in the scratch buffer. */
Lanes value_lanes(const Core *core, const BlockValue *value, size_t element_bytes, void *scratch);
/* Likewise, but always with an element for each thread. */
const void *value_elements(const Core *core, const BlockValue *value, size_t element_bytes, void *scratch);
/* Where a predicate holds, in the active warps. */
const ThreadSet *value_threads(const Core *core, const BlockValue *value, ThreadSet *scratch);
/* Changes a slot in the active threads alone. */
void value_merge(Core *core, uint32_t slot, const BlockValue *value);
bool value_move(Core *core, const Action *action);
/* In the active threads. */
bool value_has_none_of(const Core *core, const BlockValue *value, uint64_t bits);
bool value_require_zero(Core *core, const Action *action);

/* Whether a thread that is not active may still read the slot. If none does, it can be overwritten whole. */
static inline bool slot_is_needed_elsewhere(const Core *core, uint32_t slot) {
    if (slot >= core->kernel->lasting_count)
        return false;
    for (uint32_t i = 0; i < core->parked_count; i++)
        if (stretch_needs(core->parked[i].stretch, slot))
            return true;
    return core->at_barrier.stretch && stretch_needs(core->at_barrier.stretch, slot);
}

static inline void value_set_affine(Core *core, uint32_t slot, uint64_t base, const Offsets *offsets) {
    const ValueKind kind = offsets ? VALUE_AFFINE : VALUE_UNIFORM;
    BlockValue *value = &core->values[slot];
    if (G_UNLIKELY(slot_is_needed_elsewhere(core, slot))) {
        value_merge(core, slot, &(BlockValue){base, offsets, NULL, kind});
        return;
    }
    value->base = base;
    value->offsets = offsets;
    value->kind = kind;
}

/* Takes the value from one of the core's buffers, and may leave another in its place. */
static inline void value_take(Core *core, uint32_t slot, ValueKind kind, void **buffer) {
    BlockValue *value = &core->values[slot];
    if (G_UNLIKELY(slot_is_needed_elsewhere(core, slot))) {
        value_merge(core, slot, &(BlockValue){.buffer = *buffer, .kind = kind});
        return;
    }
    void *old = value->buffer ? value->buffer : core_allocate(core, core->buffer_bytes);
    value->buffer = *buffer;
    value->kind = kind;
    *buffer = old;
}

static inline ValueKind value_kind_for(size_t element_bytes) {
    return element_bytes == sizeof(uint64_t) ? VALUE_WIDE : VALUE_NARROW;
}

/* arithmetic.c */
void arithmetic_choose_runner(const FlatKernel *kernel, Action *action);

/* formulas.c */
struct Formula {
    uint64_t (*compute_one)(const Action *action, uint64_t a, uint64_t b, uint64_t c);
    void (*compute_all)(const Action *action, const WarpList *warps, const Lanes *sources, void *results);
    ValueKind kind;
    uint8_t source_bytes[3];
};
/* NULL for an instruction that has none. */
const Formula *formula_for(const Action *action);

/* warp_wide.c */
bool warp_wide_run(Core *core, const Action *action);

/* locals.c */
bool locals_enter_frame(Core *core, const Action *action);
bool locals_give_unset(Core *core, const Action *action);
bool locals_take_unset(Core *core, const Action *action);
/* The pattern is NULL when every thread has that address. */
bool locals_access(Core *core, const Action *action, uint64_t address, const Pattern *pattern);

/* accesses.c */
bool block_access_supports(const Instruction *instruction);
bool block_access(Core *core, const Action *action);

static inline AccessKind access_kind_of(const Instruction *instruction) {
    if (instruction->opcode == OP_ATOM || instruction->opcode == OP_RED)
        return ACCESS_ATOMIC;
    return instruction->opcode == OP_ST ? ACCESS_WRITE : ACCESS_READ;
}

static inline uint32_t access_element_count(const Instruction *instruction) {
    return access_kind_of(instruction) == ACCESS_ATOMIC ? 1 : instruction->operand_count - 1U;
}

/* atomics.c */
bool atomics_run(Core *core, const Action *action, const BlockAccess *access);
void atomics_apply_deferred(Core *core);

/* patterns.c */
/* Sets the lowest address. Returns NULL if they lie too far apart. */
Pattern *pattern_of(Core *core, const Action *action, uint32_t size_bytes, uint64_t *address);
void pattern_count_traffic(const Core *core, const Action *action, const BlockAccess *access,
                           SiteCounts *counts);

/* stamps.c. Those that return false have a doubt. */
void stamps_start_block(Core *core);
void stamps_sync_warp(Core *core, size_t first_thread);
bool stamps_note(Core *core, const BlockAccess *access);
bool stamps_end_block(Core *core);

/* claims.c */
/* NULL unless the address lies in a live storage, other than local memory, that the instruction may use. */
View *claims_view(Core *core, const Instruction *instruction, uint64_t address, uint32_t size_bytes);
void claims_free(void *data);
void claims_start_pass(Lockstep *lockstep);
/* For an access that does not suit the storage's role or granule. */
bool claims_revise(Core *core, const BlockAccess *access);
/* For a storage that is only read, or used only by atomics. Returns false if a granule is unset. */
bool claims_mark(Core *core, const BlockAccess *access);
bool claims_are_set(const View *view, uint64_t row, uint32_t granules);
void claims_before_write(Core *core, const View *view, uint64_t row);
bool claims_collide(const Lockstep *lockstep, const Access *access);
/* Visits each stretch of bytes that was read first, or else written. */
void claims_for_each_range(const Claims *claims, AccessKind kind,
                           void (*visit)(void *, const Allocation *, AccessKind, uint64_t offset,
                                         uint64_t size_bytes),
                           void *context);

static inline Role role_for(AccessKind kind, Space space) {
    if (space == SPACE_SHARED)
        return ROLE_WRITTEN;
    return kind == ACCESS_READ ? ROLE_READ : kind == ACCESS_WRITE ? ROLE_WRITTEN : ROLE_ATOMIC;
}

/* Those of a row's granules that a touch reaches: `count` from `place` on, after `done` in earlier rows. */
static inline uint32_t touch_granules(const Touch *touch, unsigned element_shift, uint64_t done,
                                      unsigned place, unsigned count) {
    uint32_t holes = 0;
    if (touch->holes && element_shift == 0)
        holes = touch->holes >> done;
    for (unsigned i = 0; touch->holes && element_shift > 0 && i < count; i++)
        holes |= (touch->holes >> ((done + i) >> element_shift) & 1) << i;
    return ((uint32_t)((1ULL << count) - 1) & ~holes) << place;
}

static inline void view_note_row(View *view, uint64_t row) {
    view->first_row = MIN(view->first_row, row);
    view->end_row = MAX(view->end_row, row + 1);
}

/* summary.c */
void counts_init(RunCounts *counts, const FlatKernel *kernel);
void counts_clear(RunCounts *counts);
void counts_add(RunCounts *total, const RunCounts *part, const FlatKernel *kernel);
void summary_tell(const Lockstep *lockstep, const Audience *audience);
void summary_tell_access(const Core *core, const Action *action, const BlockAccess *access);

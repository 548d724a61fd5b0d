/* The state of one launch, shared by the parts of the interpreter.
 *
 *   launch.c     chooses the engine              schedule.c   gives blocks and warps their turns
 *   warp.c       runs one warp's instructions
 *   exec_*.c     the instructions                undefined.c  follows undefined values
 *   access.c     finds what an address means     announce.c   tells of an access
 *   builtins.c   printf and assert               heap.c       malloc and free
 *   watchdog.c   tells endless loops from long   stall.c      proves some loops endless early
 *   forecast.c   foresees too large a launch     stop.c       stops a launch
 *   barrier.c    lets a block pass a barrier     audience.c   sorts the observers by event
 *   tolerance.c  lets unset values be stored     choices.c    lets them choose between values
 *   reorder.c    tries a race both ways         parcel.c     moves bytes for the wider instructions
 *   fragments.c  lays matrices out in a warp     tensor_core.c  multiplies them
 *
 * A warp's live lanes are divided among paths. The lanes of a path are at the same instruction of the same
 * frame, and run together. */
#pragma once

#include <string.h>

#include "harness/device/audience.h"
#include "harness/device/launch.h"
#include "harness/memory/journal.h"
#include "harness/ptx/module.h"

typedef struct {
    uint64_t bits; /* the undefined ones */
    Origin origin;
} Taint;

/* The bits of a value above its register's width mean nothing: each instruction cuts its sources to size. */
typedef struct {
    uint64_t lanes[WARP_SIZE];
    LaneMask undefined;
    LaneMask traced; /* the undefined lanes that have a taint; the others were never set */
    LaneMask undefined_on_entry;
    Taint *taints; /* by lane; NULL until needed */
} Register;

typedef struct Choice Choice;

typedef struct Frame {
    const PtxFunction *function;
    struct Frame *caller; /* or the next spare frame */
    const Call *call;
    uint32_t return_pc;
    uint32_t depth;
    Location caller_location; /* the nearest call in a student's file, or else the staff's, or the launch */
    bool has_student_caller;
    LaneMask lanes;    /* that have yet to return */
    LaneMask choosing; /* that are within a choice */
    Choice *choices;   /* by lane; NULL until needed */
    Cells locals;      /* each lane's variables in turn */
    Register registers[];
} Frame;

typedef enum { PATH_READY, PATH_AT_WARP_SYNC, PATH_AT_BARRIER, PATH_AT_NAMED_BARRIER } PathState;

typedef struct {
    LaneMask lanes;
    uint32_t pc; /* of the next instruction; one that waits has already passed what it waits at */
    Frame *frame;
    PathState state;
    bool has_yielded; /* the warp's other paths go first */
} Path;

typedef struct Block Block;
typedef struct CopyQueue CopyQueue;

/* How `if`s have taken a warp's lanes around barriers since the block last met at one. */
typedef struct {
    uint32_t counts[WARP_SIZE];
    /* Those in the latest function to have any; or NULL. */
    const PtxFunction *function;
    LaneMask lanes;
    uint32_t from_pc, to_pc;
} Skips;

enum { POLL_SLOTS = 64, SITE_SLOTS = 64 };

typedef struct {
    Block *block;
    WarpId id;
    LaneMask live;
    LaneMask busy; /* the lanes that have used global or shared memory */
    unsigned path_count;
    Path paths[WARP_SIZE];
    uint64_t steps;
    uint64_t steps_at_progress; /* when the watchdog last saw some */
    uint64_t polls[POLL_SLOTS]; /* digests of recent volatile and atomic reads */
    bool has_polled;
    Skips skips;
    CopyQueue *copies; /* its asynchronous ones; NULL until the first */
    uint16_t tid[3][WARP_SIZE];
} Warp;

enum { NAMED_BARRIERS = 16 };

typedef struct {
    uint32_t arrived, expected; /* threads */
    uint32_t ayes, noes;
} NamedBarrier;

struct Block {
    uint32_t ctaid[3];
    uint32_t live_warps; /* 0 when the slot is free */
    Cells *shared;       /* by variable; each is set up when first used */
    bool has_named_barriers;
    NamedBarrier named_barriers[NAMED_BARRIERS];
    Warp warps[];
};

/* Where an instruction last reached in global memory, as a hint for the next time. */
typedef struct {
    const Allocation *allocation;
    Space space; /* the allocation's */
    uint64_t address;
} AccessSite;

typedef struct Suspicion Suspicion;
typedef struct Probe Probe;
typedef struct Rerun Rerun;

typedef struct {
    const Launch *launch;
    const LaunchOptions *options;
    DeviceMemory *memory;
    UnsetTolerance *tolerance; /* the memory's */

    const GArray *blocks;  /* uint64_t: those to run, or NULL for the whole grid */
    GArray *left_by_hurry; /* the same, once the launch has hurried */

    GError **error;
    LaunchOutcome outcome;
    bool stopped;

    uint32_t block_threads, block_warps;
    Cells parameters;
    GPtrArray *frames;    /* owns them all */
    Frame **spare_frames; /* by function */
    uint64_t working_bytes;
    GArray *marked_origins; /* Origin, by mark */
    size_t printed_bytes;
    AccessSite sites[SITE_SLOTS]; /* by pc */

    Journal *journal; /* NULL if nobody will ask for the launch to be run again */
    Rerun *rerun;     /* or NULL for the launch itself */
    bool has_used_heap;

    bool is_sample;    /* so the grid does not end with them */
    bool is_rehearsal; /* of one block, for a forecast */
    uint64_t ended_warps, ended_warp_steps, steps_at_forecast;

    uint64_t steps_at_progress;
    Suspicion *suspicion;    /* while the watchdog has one */
    Probe *probe;            /* now and then */
    uint64_t probe_deadline; /* when the probe ends, or else when the next may start */

    Audience audience;
} Simulator;

/* One instruction, as its handler sees it. */
typedef struct {
    Simulator *simulator;
    Warp *warp;
    Path *path;
    Frame *frame;
    const Instruction *instruction;
    Location location;
    LaneMask active; /* never empty */
    Register *operands[MAX_OPERANDS];

    bool is_observed; /* by the watchdog */
    bool reschedule;  /* the warp's paths have changed, or the launch has stopped */
} Step;

#define X(id, spelling, operands, types, modifiers, flow, handler) void handler(Step *step);
PTX_OPCODES(X) /* NOLINT(readability-redundant-declaration): rows share handlers */
#undef X

static inline const Instruction *instruction_at(const Frame *frame, uint32_t pc) {
    return &g_array_index(frame->function->code, Instruction, pc);
}

static inline uint64_t frame_address(const Frame *frame) {
    return LOCAL_WINDOW + ((uint64_t)frame->depth << LOCAL_DEPTH_SHIFT) + LOCAL_ORIGIN;
}

/* The innermost frame in a student's file, or else the innermost in the staff's. */
static inline Location location_in_call(Location own, Location caller_location, bool has_student_caller) {
    return own && !(location_is_staffs(own) && has_student_caller) ? own : caller_location;
}

static inline Location location_of(const Frame *frame, const Instruction *instruction) {
    return location_in_call(instruction->location, frame->caller_location, frame->has_student_caller);
}

/* The instruction stands at a caller's location, and not at its own. */
static inline bool step_is_in_library(const Step *step) {
    return step->location != step->instruction->location;
}

static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (1ULL << count) - 1;
}

/* Cuts a value to a type, then extends it to 64 bits by the type's sign. */
typedef struct {
    uint64_t mask, sign;
} Extension;

static inline Extension extension_of(PtxType type) {
    unsigned bits = type_bits(type);
    return (Extension){low_bits(bits), type_in(type, TY_SIGNED) ? 1ULL << (bits - 1) : 0};
}

static inline uint64_t extend(uint64_t value, Extension extension) {
    return ((value & extension.mask) ^ extension.sign) - extension.sign;
}

/* Defines a handler whose one result is an expression of its sources: the raw a, b, c and e, and the
 * instruction's `type` and its `bits`. Absent sources read as the first. */
#define LANE_HANDLER(name, ...)                                                                 \
    VECTORISED void name(Step *step) {                                                          \
        const Instruction *instruction = step->instruction;                                     \
        G_GNUC_UNUSED const Extension type = extension_of(instruction->type);                   \
        G_GNUC_UNUSED const unsigned bits = type_bits(instruction->type);                       \
        uint64_t *result = step->operands[0]->lanes;                                            \
        const uint64_t *as = step->operands[1]->lanes, *bs = source_or_first(step, 2);          \
        const uint64_t *cs = source_or_first(step, 3), *es = source_or_first(step, 4);          \
        LANEWISE(step->active, G_GNUC_UNUSED uint64_t a = as[lane], b G_GNUC_UNUSED = bs[lane], \
                 c G_GNUC_UNUSED = cs[lane], e G_GNUC_UNUSED = es[lane];                        \
                 result[lane] = (uint64_t)(__VA_ARGS__));                                       \
    }

static inline const uint64_t *source_or_first(const Step *step, unsigned operand) {
    return step->operands[operand < step->instruction->operand_count ? operand : 1]->lanes;
}

/* launch.c */
/* Runs one block for about `most_steps`, changing nothing. Returns false if it faults, or does something that
 * other blocks have a say in. */
bool launch_rehearse_block(const Simulator *simulator, uint64_t index, uint64_t most_steps, uint64_t *steps);

/* Runs those uint64_t blocks, and then undoes what they stored. */
LaunchOutcome launch_try_blocks(const Launch *launch, DeviceMemory *memory, const LaunchOptions *options,
                                const GArray *blocks);

/* Runs the whole launch again, keeping its journal. Returns whether it finishes. */
bool launch_rerun(const Simulator *simulator, const LaunchOptions *options, Rerun *rerun);

/* schedule.c */
void schedule_run_blocks(Simulator *simulator);

/* reorder.c */
OrderEffect reorder_try_both(void *simulator, const GArray *storages);
/* In a rerun, replaces the values that a load has just given to those lanes. */
void reorder_load(Step *step, const Access *access);

/* stop.c */
void simulator_stop(Simulator *simulator, LaunchEnd end);
void step_stop(Step *step, LaunchEnd end);
void step_crash(Step *step, Crash crash, const char *condition);
void step_refuse(Step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
void simulator_stop_as_too_large(Simulator *simulator);
/* Counts memory of our own against the launch's limit. Stops the launch when there is no room. */
bool simulator_reserve(Simulator *simulator, uint64_t size_bytes);
/* Likewise reserves, and sets up, private cells. */
bool simulator_init_cells(Simulator *simulator, Cells *cells, uint64_t size_bytes);

/* warp.c */
typedef enum { TURN_WORKED, TURN_POLLED } Turn;
bool warp_can_run(const Warp *warp);
Turn warp_run(Simulator *simulator, Warp *warp, uint64_t steps);
/* Runs an instruction that only computes, on a register for each of its operands. */
void instruction_compute(const Instruction *instruction, Register *operands, LaneMask lanes);
/* Gives the lanes a path of their own, and returns it. */
Path *path_split(Warp *warp, Path *path, LaneMask lanes);
/* Lets other threads run if this read has just been made with the same outcome. */
void step_note_poll(Step *step, uint64_t outcome);

/* exec_control.c */
Frame *frame_enter(Simulator *simulator, const PtxFunction *function, LaneMask lanes);
void frame_free(void *data);
static inline uint64_t frame_lane_bytes(const PtxFunction *function) {
    return ((uint64_t)function->frame_bytes + 15) / 16 * 16;
}

/* undefined.c */
Taint *register_taint(Step *step, Register *value, unsigned lane);
void register_set_taint(Simulator *simulator, Register *value, unsigned lane, const Taint *taint);
/* A dropped read counts as undefined, so that using it as an index is no second fault, and as computed, so
 * that it does not spread through global memory into later launches. */
static inline Origin dropped_origin(void) {
    return (Origin){.kind = ORIGIN_DROPPED, .is_computed = true};
}
static inline void register_drop(Simulator *simulator, Register *value, unsigned lane) {
    value->lanes[lane] = 0;
    register_set_taint(simulator, value, lane, &(Taint){UINT64_MAX, dropped_origin()});
}
void register_copy(Simulator *simulator, Register *to, const Register *from, LaneMask lanes);
static inline void register_define(Register *value, LaneMask lanes) {
    value->undefined &= ~lanes;
}
/* Reports the lanes in which the value is undefined, and returns them. They count as defined afterwards. */
LaneMask step_require_defined(Step *step, Register *value, LaneMask lanes, ValueUse use);
/* For an instruction whose sources all say where or how much. */
void step_require_addresses(Step *step);
void step_run_with_undefined(Step *step, Flow flow, void (*handler)(Step *));
uint8_t simulator_mark_of_origin(Simulator *simulator, const Origin *origin);

/* tolerance.c */
static inline bool simulator_tolerates(const Simulator *simulator, const Origin *origin) {
    return simulator->tolerance && origin->kind != ORIGIN_DROPPED && origin->kind != ORIGIN_EARLY_READ;
}
/* Reports the use, unless its read has been already. Returns the mark for the bytes that it leaves unset. */
uint8_t tolerance_keep(const Step *step, Origin origin, ValueUse use, bool is_global);
/* For global memory. NULL for a byte that was simply never written. */
const Origin *tolerance_origin_of_mark(const Simulator *simulator, uint8_t mark);

/* choices.c */
/* Returns the lanes in which the guard may be undefined without blame. */
LaneMask choice_begin_at_branch(Step *step, Register *guard);
/* The arguments have been passed. */
void choice_begin_at_call(Step *step, Frame *callee);
/* Ends those that the path has come through. Returns where the next ends. */
uint32_t choices_end(Step *step);

/* exec_move.c. The value is whole. */
uint64_t float_to_integer(double value, PtxType from, PtxType to);
/* For a thread, by its number in its block, and a special register that is the same in every block. */
uint64_t special_value(const Launch *launch, uint64_t detail, uint32_t thread);

/* exec_memory.c. What an atomic or a reduction makes of two integers. `c` is what a CAS puts in place. */
uint64_t integer_combine(Operation operation, PtxType type, uint64_t old, uint64_t b, uint64_t c);
uint64_t atomic_result(const Instruction *instruction, uint64_t old, uint64_t b, uint64_t c, bool is_global);

/* exec_copy.c */
void copies_free(CopyQueue *copies);

/* exec_half.c */
uint64_t half_atomic_sum(uint64_t a, uint64_t b, PtxType type);

/* exec_sync.c */
/* The lane that a shuffle reads from, as the PTX manual defines it; its own if that is out of range. */
static inline unsigned shuffle_lane(Opcode opcode, unsigned lane, uint64_t b_operand, uint64_t c,
                                    bool *is_in_range) {
    const int b = (int)(b_operand & 31), own = (int)lane, segment = (int)(c >> 8 & 31);
    const int limit = (own & segment) | ((int)(c & 31) & ~segment);
    int source = (own & segment) | (b & ~segment);
    if (opcode == OP_SHFL_UP)
        source = own - b;
    else if (opcode == OP_SHFL_DOWN)
        source = own + b;
    else if (opcode == OP_SHFL_BFLY)
        source = own ^ b;
    *is_in_range = opcode == OP_SHFL_UP ? source >= limit : source <= limit;
    return *is_in_range ? (unsigned)source : lane;
}
uint32_t vote_result(Opcode opcode, LaneMask ayes, LaneMask group);
void warp_complete_syncs(Simulator *simulator, Warp *warp);

/* barrier.c */
void warp_note_skip(const Step *step);
void warp_forget_skips(Warp *warp);
/* For a block in which no thread can run. Stops the launch if they can never go on. */
void block_complete_barrier(Simulator *simulator, Block *block);

/* builtins.c. Returns false for a function that is not one. */
bool builtin_call(Step *step, const PtxFunction *function, const Call *call);

/* watchdog.c */
/* Called after each turn. Returns true when it has just become suspicious. */
bool watchdog_check(Simulator *simulator, Warp *warp, Turn turn);
/* The most steps that a warp may take before the next check. */
uint64_t watchdog_allowance(const Simulator *simulator);
void watchdog_observe(Step *step);
void watchdog_note_warp_end(Simulator *simulator, const Warp *warp);
void watchdog_clear(Simulator *simulator);

/* stall.c */
Probe *probe_new(const Warp *warp);
void probe_free(Probe *probe);
uint64_t probe_thread(const Probe *probe);
/* Sees each instruction before it runs. Returns true at the branch of a loop that is certain not to end. */
bool probe_proves_endless(Probe *probe, const Step *step);

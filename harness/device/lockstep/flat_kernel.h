/* A kernel with its calls inlined, cut into stretches that a whole block can run together.
 *
 *   flatten.c    inlines, and spells rarer instructions by commoner ones
 *   unset.c      adds the checks for registers that may not have been set
 *   copies.c     folds constants, and passes over copies
 *   liveness.c   drops what is dead, and gives each register a slot */
#pragma once

#include "harness/ptx/module.h"

typedef struct Core Core;
typedef struct Formula Formula;

typedef enum {
    ACTION_INSTRUCTION,
    ACTION_REQUIRE_ZERO, /* in those bits of its source that `detail` has */
    /* These carry a shadow to the store that follows, and from the load before. `detail` is the element. */
    ACTION_GIVE_UNSET,
    ACTION_TAKE_UNSET,
    ACTION_ENTER_FRAME,
    ACTION_DOUBT,   /* the interpreter must run this block */
    ACTION_GIVE_UP, /* the interpreter must run the whole launch */
} ActionKind;

typedef struct Action {
    bool (*run)(Core *core, const struct Action *action); /* false if the block cannot go on */
    const Formula *formula;
    /* Its operands are slots. It has no guard, and its location is the one to blame, or 0 for the launch. */
    Instruction instruction;
    uint32_t sources[3]; /* the first stands in for those that it lacks */
    uint32_t frame;
    uint32_t site; /* numbers the accesses */
    uint8_t kind;  /* ActionKind */
    uint8_t result_bits;
    bool is_last_use;   /* of a `mov`'s source */
    bool accepts_unset; /* a load whose results have shadows, or a parameter's copy into the frame */
} Action;

/* So many of the function's own instructions stand at that location. */
typedef struct {
    Location location;
    uint32_t instructions;
} Tally;

typedef enum { ENDING_JUMP, ENDING_BRANCH, ENDING_BARRIER, ENDING_EXIT } Ending;

/* Entered only at its start. A branch that is not taken, and a barrier, go on to the next. */
typedef struct {
    GArray *actions; /* Action */
    GArray *tallies; /* Tally */
    uint32_t steps;
    uint32_t stack_bytes; /* of the frames that are live on entry */
    Ending ending;
    uint32_t target, guard;
    bool guard_negated, skips_barrier;
    Location branch_location; /* 0 for a branch that the efficiency counts leave out */
    const uint64_t *live;     /* a bit for each lasting slot whose value is needed on entry */
} Stretch;

/* One inlined call. The kernel's is the first. */
typedef struct {
    const PtxFunction *function;
    uint32_t caller, depth;
    uint32_t stack_offset; /* of its local memory, in each thread's */
} FlatFrame;

/* Only a variable is ever written. */
typedef enum {
    HOLDS_VARIABLE,
    HOLDS_LITERAL,
    HOLDS_VARIABLE_ADDRESS,
    HOLDS_KERNEL_PARAMETER,
    HOLDS_SPECIAL
} Holding;

typedef struct {
    uint64_t value; /* as in a Preset, or a special register's `detail` */
    uint32_t frame;
    uint8_t holding; /* Holding */
    uint8_t bits;
} FlatRegister;

typedef struct FlatKernel {
    GArray *stretches; /* Stretch, in the order of the code; NULL if the kernel is too large to flatten */
    GArray *frames;    /* FlatFrame */
    /* FlatRegister. In the end there is one for each slot: the lasting variables, which carry values from one
     * stretch to another, and then the constants and the rest in any order. */
    GArray *registers;
    uint32_t lasting_count;
    uint64_t *live_sets;
    uint32_t sink; /* takes the results that nobody wants */
    uint32_t site_count;
    uint32_t stack_bytes;
    bool may_give_up; /* it has an ACTION_GIVE_UP, so what the interpreter does with it may be beyond undoing
                       */
} FlatKernel;

/* Made on first use, and kept with the kernel. NULL if it is too large. */
const FlatKernel *flat_kernel_of(const PtxModule *module, const PtxFunction *kernel);

static inline Stretch *flat_stretch(const FlatKernel *kernel, size_t index) {
    return &g_array_index(kernel->stretches, Stretch, index);
}

static inline FlatRegister *flat_register(const FlatKernel *kernel, size_t number) {
    return &g_array_index(kernel->registers, FlatRegister, number);
}

static inline const FlatFrame *flat_frame(const FlatKernel *kernel, size_t index) {
    return &g_array_index(kernel->frames, FlatFrame, index);
}

static inline uint32_t flat_add_register(FlatKernel *kernel, FlatRegister added) {
    return g_array_append_val(kernel->registers, added)->len - 1;
}

static inline uint32_t flat_add_literal(FlatKernel *kernel, uint64_t value) {
    return flat_add_register(kernel, (FlatRegister){.value = value, .holding = HOLDS_LITERAL, .bits = 64});
}

static inline Action action_move(uint32_t to, uint32_t from) {
    return (Action){
        .instruction = {
            .opcode = OP_MOV, .destination_count = 1, .operand_count = 2, .operands = {to, from}}};
}

static inline bool action_is(const Action *action, Opcode opcode) {
    return action->kind == ACTION_INSTRUCTION && action->instruction.opcode == opcode;
}

static inline bool stretch_needs(const Stretch *stretch, uint32_t lasting_slot) {
    return stretch->live[lasting_slot / 64] >> lasting_slot % 64 & 1;
}

#define FOR_EACH_STRETCH(stretch, kernel)            \
    for (Stretch *stretch = flat_stretch(kernel, 0); \
         stretch < flat_stretch(kernel, (kernel)->stretches->len); stretch++)

#define FOR_EACH_ACTION(action, stretch)                          \
    for (Action *action = (Action *)(stretch)->actions->data,     \
                *action##_end = action + (stretch)->actions->len; \
         action < action##_end; action++)

/* The passes, in their order. Those that return false have found the kernel too large. */
bool flatten(FlatKernel *flat, const PtxModule *module, const PtxFunction *kernel);
/* Appends the registers that may be read before they are set. */
bool liveness_drop_dead(FlatKernel *kernel, GArray *maybe_unset);
bool unset_add_checks(FlatKernel *kernel, const GArray *maybe_unset);
void copies_propagate(FlatKernel *kernel);
bool liveness_assign_slots(FlatKernel *kernel);

/* Works out what a function means to do, for the checkers: with the values that it reads, which tells a lock
 * from a flag and a wait from a lost update; and with branches that pass over a barrier. Where it cannot
 * tell, it assumes what accuses nobody. */
#include "harness/ptx/parser.h"

enum { MAX_PASSES = 32 };

static bool add_fate(uint8_t *fates, uint32_t number, uint8_t fate) {
    if (number == NO_REGISTER || number == SINK_REGISTER || !(fate & ~fates[number]))
        return false;
    fates[number] |= fate;
    return true;
}

static bool add_fates(uint8_t *fates, const GArray *numbers, uint8_t fate) {
    bool changed = false;
    for (guint i = 0; i < numbers->len; i++)
        changed |= add_fate(fates, g_array_index(numbers, uint32_t, i), fate);
    return changed;
}

static bool pass_fates_back(const PtxFunction *function, const Instruction *instruction) {
    uint8_t *fates = function->fates;
    uint8_t fate = opcode_flow(instruction->opcode) == FLOW_OWN ? FATE_ANY : 0;
    for (unsigned i = 0; i < instruction->destination_count; i++)
        fate |= fates[instruction->operands[i]];
    bool changed = add_fate(fates, instruction->guard, FATE_ANY);
    for (unsigned i = instruction->destination_count; i < instruction->operand_count; i++)
        changed |= add_fate(fates, instruction->operands[i],
                            instruction->opcode == OP_ST && i > 0 ? FATE_STORED : fate);
    if (instruction->opcode == OP_CALL)
        changed |=
            add_fates(fates, g_array_index(function->calls, Call, instruction->detail).arguments, FATE_ANY);
    return changed;
}

static void find_fates(PtxFunction *function) {
    function->fates = g_malloc0(function->register_bits->len);
    add_fates(function->fates, function->results, FATE_RETURNED);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool changed = false;
        for (guint pc = function->code->len; pc-- > 0;)
            changed |= pass_fates_back(function, &g_array_index(function->code, Instruction, pc));
        if (!changed)
            return;
    }
    for (guint i = 0; i < function->register_bits->len; i++)
        function->fates[i] = FATE_ANY;
}

static bool may_be_atomic(const PtxModule *module, const Instruction *instruction, const Preset **literals) {
    if (instruction->opcode == OP_CALL) {
        const Preset *address = literals[instruction->operands[0]];
        if (!address || address->value - FUNCTION_WINDOW >= module->functions->len)
            return true;
        const PtxFunction *callee = module->functions->pdata[address->value - FUNCTION_WINDOW];
        return callee->atomics_end_pc > 0;
    }
    return (instruction->opcode == OP_ATOM || instruction->opcode == OP_RED) &&
           !operation_accumulates(instruction->operation);
}

static uint32_t find_atomics_end(const PtxModule *module, const PtxFunction *function) {
    const Preset **literals = function_literals(function);
    uint32_t end = 0;
    for (guint pc = 0; pc < function->code->len; pc++) {
        const Instruction *instruction = &g_array_index(function->code, Instruction, pc);
        if (may_be_atomic(module, instruction, literals) ||
            (instruction->opcode == OP_BRA && instruction->detail < end) ||
            (instruction->opcode == OP_BRX && end > 0))
            end = pc + 1;
    }
    g_free((void *)literals);
    return end;
}

/* `loop_ends` has the branches back that follow `pc`, the nearest last. Those that do not reach back to it
 * are dropped, since `pc` only falls. */
static const Instruction *nearest_loop_end(GPtrArray *loop_ends, guint pc) {
    for (; loop_ends->len > 0; g_ptr_array_remove_index(loop_ends, loop_ends->len - 1)) {
        const Instruction *nearest = loop_ends->pdata[loop_ends->len - 1];
        if (nearest->detail <= pc)
            return nearest;
    }
    return NULL;
}

/* Threads that leave a loop sooner than others have simply finished, so that branch skips nothing. */
static void mark_barrier_skips(PtxFunction *function) {
    Instruction *code = (Instruction *)function->code->data;
    g_autoptr(GPtrArray) loop_ends = g_ptr_array_new();
    uint64_t next_barrier = UINT64_MAX;
    for (guint pc = function->code->len; pc-- > 0;) {
        if (code[pc].opcode == OP_BAR || code[pc].opcode == OP_BAR_RED)
            next_barrier = pc;
        if (code[pc].opcode != OP_BRA)
            continue;
        const Instruction *loop_end = nearest_loop_end(loop_ends, pc);
        const bool leaves_loop = loop_end && loop_end < code + code[pc].detail;
        code[pc].skips_barrier =
            code[pc].guard != NO_REGISTER && code[pc].detail > next_barrier && !leaves_loop;
        if (code[pc].detail < pc)
            g_ptr_array_add(loop_ends, &code[pc]);
    }
}

void intent_analyse(PtxModule *module) {
    for (guint i = 0; i < module->functions->len; i++) {
        find_fates(module->functions->pdata[i]);
        mark_barrier_skips(module->functions->pdata[i]);
    }
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool changed = false;
        for (guint i = 0; i < module->functions->len; i++) {
            PtxFunction *function = module->functions->pdata[i];
            uint32_t end = find_atomics_end(module, function);
            changed |= end != function->atomics_end_pc;
            function->atomics_end_pc = end;
        }
        if (!changed)
            return;
    }
    for (guint i = 0; i < module->functions->len; i++)
        ((PtxFunction *)module->functions->pdata[i])->atomics_end_pc = UINT32_MAX;
}

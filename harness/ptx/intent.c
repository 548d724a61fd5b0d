/* Works out what a function means to do with the values that it reads, which tells the race checker a lock
 * from a flag, and a wait from a lost update. Where it cannot tell, it assumes the most. */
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

/* By register: the function whose address it is preset to, or NULL. */
static const PtxFunction **find_callees(const PtxModule *module, const PtxFunction *function) {
    const PtxFunction **callees = g_new0(const PtxFunction *, function->register_bits->len);
    for (guint i = 0; i < function->presets->len; i++) {
        const Preset *preset = &g_array_index(function->presets, Preset, i);
        if (preset->kind == PRESET_VALUE && preset->value - FUNCTION_WINDOW < module->functions->len)
            callees[preset->target] = module->functions->pdata[preset->value - FUNCTION_WINDOW];
    }
    return callees;
}

static bool may_be_atomic(const Instruction *instruction, const PtxFunction **callees) {
    if (instruction->opcode == OP_CALL)
        return !callees[instruction->operands[0]] || callees[instruction->operands[0]]->atomics_end_pc > 0;
    return (instruction->opcode == OP_ATOM || instruction->opcode == OP_RED) &&
           !operation_accumulates(instruction->operation);
}

static uint32_t find_atomics_end(const PtxModule *module, const PtxFunction *function) {
    const PtxFunction **callees = find_callees(module, function);
    uint32_t end = 0;
    for (guint pc = 0; pc < function->code->len; pc++) {
        const Instruction *instruction = &g_array_index(function->code, Instruction, pc);
        if (may_be_atomic(instruction, callees) ||
            (instruction->opcode == OP_BRA && instruction->detail < end) ||
            (instruction->opcode == OP_BRX && end > 0))
            end = pc + 1;
    }
    g_free((void *)callees);
    return end;
}

void find_intents(PtxModule *module) {
    for (guint i = 0; i < module->functions->len; i++)
        find_fates(module->functions->pdata[i]);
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

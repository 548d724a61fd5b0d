#include "harness/ptx/digest.h"

#include "harness/ptx/module.h"

#define ADD(sum, member) g_checksum_update(sum, (const guchar *)&(member), sizeof(member))

/* The texts of printf and assert, which hold the names of files and functions. */
static bool is_message(const Variable *variable) {
    return g_str_has_prefix(variable->info.mangled_name, "$str") ||
           g_str_has_prefix(variable->info.mangled_name, "__unnamed");
}

void ptx_digest_code(const PtxModule *module, GChecksum *sum) {
    for (guint i = 0; i < module->functions->len; i++) {
        const PtxFunction *function = module->functions->pdata[i];
        for (guint pc = 0; pc < function->code->len; pc++) {
            const Instruction *instruction = &g_array_index(function->code, Instruction, pc);
            ADD(sum, instruction->opcode);
            ADD(sum, instruction->comparison);
            ADD(sum, instruction->guard);
            ADD(sum, instruction->operands);
            ADD(sum, instruction->detail);
        }
        for (guint j = 0; j < function->presets->len; j++)
            ADD(sum, g_array_index(function->presets, Preset, j).value);
    }
    for (guint i = 0; i < module->variables->len; i++) {
        const Variable *variable = &g_array_index(module->variables, Variable, i);
        if (!is_message(variable) && variable->first_bytes->len > 0)
            g_checksum_update(sum, variable->first_bytes->data, variable->first_bytes->len);
    }
}

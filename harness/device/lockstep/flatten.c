/* Inlines a kernel's calls and cuts it into stretches. A callee stands where it is called, so running the
 * earliest stretch first takes each warp through the same paths as the interpreter does. */
#include "harness/device/lockstep/core.h"

enum { MOST_INSTRUCTIONS = 1 << 17, MOST_REGISTERS = 1 << 20, MOST_DEPTH = 64, MOST_STACK_BYTES = 1 << 16 };
enum { STACK_BYTES_PER_STEP = 256 };

typedef struct {
    FlatKernel *flat;
    const PtxModule *module;
    GArray *labels; /* uint32_t stretches. Until the end, a stretch's target is a label. */
    uint32_t instruction_count;
    uint32_t stack_bytes; /* of the calls that are being inlined */
    bool is_too_large;
} Flattening;

/* The call that is being inlined. */
typedef struct Inlining {
    const struct Inlining *caller;
    const Call *call;
    const PtxFunction *function;
    uint32_t frame, first_register, first_label; /* there is a label for each pc, and one for the end */
    Location caller_location;
    bool has_student_caller;
} Inlining;

static Stretch *current(const Flattening *flattening) {
    return flat_stretch(flattening->flat, flattening->flat->stretches->len - 1);
}

static void begin_stretch(Flattening *flattening) {
    Stretch stretch = {.actions = g_array_sized_new(FALSE, FALSE, sizeof(Action), 1),
                       .tallies = g_array_new(FALSE, FALSE, sizeof(Tally)),
                       .stack_bytes = flattening->stack_bytes,
                       .ending = ENDING_EXIT};
    g_array_append_val(flattening->flat->stretches, stretch);
}

static void stretch_clear(void *data) {
    Stretch *stretch = data;
    g_clear_pointer(&stretch->actions, g_array_unref);
    g_clear_pointer(&stretch->tallies, g_array_unref);
}

static void end_stretch(Flattening *flattening, Ending ending, uint32_t label) {
    current(flattening)->ending = ending;
    current(flattening)->target = label;
    begin_stretch(flattening);
}

static uint32_t add_labels(Flattening *flattening, guint count) {
    return g_array_set_size(flattening->labels, flattening->labels->len + count)->len - count;
}

static void place_label(Flattening *flattening, uint32_t label) {
    end_stretch(flattening, ENDING_JUMP, label);
    g_array_index(flattening->labels, uint32_t, label) = flattening->flat->stretches->len - 1;
}

static void emit(Flattening *flattening, Action action) {
    if (action.instruction.destination_count > 0)
        action.result_bits = flat_register(flattening->flat, action.instruction.operands[0])->bits;
    flattening->flat->may_give_up |= action.kind == ACTION_GIVE_UP;
    flattening->is_too_large |= ++flattening->instruction_count > MOST_INSTRUCTIONS;
    g_array_append_val(current(flattening)->actions, action);
}

static void tally(Flattening *flattening, Location location) {
    Stretch *stretch = current(flattening);
    GArray *tallies = stretch->tallies;
    if (tallies->len == 0 || g_array_index(tallies, Tally, tallies->len - 1).location != location)
        g_array_append_val(tallies, ((Tally){location, 0}));
    g_array_index(tallies, Tally, tallies->len - 1).instructions++;
    stretch->steps++;
    flattening->is_too_large |= ++flattening->instruction_count > MOST_INSTRUCTIONS;
}

static uint32_t add_temporary(Flattening *flattening, unsigned bits) {
    return flat_add_register(flattening->flat, (FlatRegister){.bits = (uint8_t)bits});
}

static void emit_extract(Flattening *flattening, uint32_t to, uint32_t from, PtxType type,
                         unsigned position) {
    Action action = action_move(to, from);
    if (position > 0 || type_bits(type) < flat_register(flattening->flat, to)->bits) {
        action.instruction.opcode = OP_EXTRACT;
        action.instruction.type = type;
        action.instruction.detail = position;
    }
    emit(flattening, action);
}

static void emit_generic_shared_address(Flattening *flattening, uint32_t to, uint32_t from) {
    const uint32_t window = flat_add_literal(flattening->flat, SHARED_WINDOW);
    emit(flattening, (Action){.instruction = {.opcode = OP_INDEX,
                                              .type = TYPE_U32,
                                              .destination_count = 1,
                                              .operand_count = 3,
                                              .operands = {to, window, from}}});
}

static PtxType unsigned_type(unsigned bits) {
    return bits == 64 ? TYPE_U64 : bits == 32 ? TYPE_U32 : bits == 16 ? TYPE_U16 : TYPE_U8;
}

/* Every address becomes generic, and a load itself only extends with zeros, to 32 bits. */
static void emit_access(Flattening *flattening, Action action) {
    const Instruction original = action.instruction;
    uint32_t *operands = action.instruction.operands;
    if (original.space == SPACE_SHARED) {
        operands[original.destination_count] = add_temporary(flattening, 64);
        emit_generic_shared_address(flattening, operands[original.destination_count],
                                    original.operands[original.destination_count]);
    }
    const unsigned loaded = original.opcode == OP_ATOM ? 0 : original.destination_count;
    const bool is_exact = type_bits(original.type) >= 32 || !type_in(original.type, TY_SIGNED);
    for (unsigned i = 0; i < loaded; i++)
        if (!is_exact ||
            flat_register(flattening->flat, operands[i])->bits > MAX(type_bits(original.type), 32))
            operands[i] = add_temporary(flattening, 32);
    emit(flattening, action);
    for (unsigned i = 0; i < loaded; i++)
        if (operands[i] != original.operands[i])
            emit_extract(flattening, original.operands[i], operands[i], original.type, 0);
}

static void emit_resize(Flattening *flattening, const Instruction *resize) {
    uint32_t source = resize->operands[1];
    if (type_bits(resize->second_type) < type_bits(resize->type)) {
        source = add_temporary(flattening, type_bits(resize->type));
        emit_extract(flattening, source, resize->operands[1], resize->second_type, 0);
    }
    emit_extract(flattening, resize->operands[0], source, resize->type, 0);
}

static uint64_t frame_start(const Flattening *flattening, uint32_t frame) {
    return LOCAL_WINDOW + ((uint64_t)flat_frame(flattening->flat, frame)->depth << LOCAL_DEPTH_SHIFT) +
           LOCAL_ORIGIN;
}

/* The action is neither a call nor the end of a stretch. */
static void emit_instruction(Flattening *flattening, Action action) {
    FlatKernel *flat = flattening->flat;
    const Instruction *instruction = &action.instruction;
    const uint32_t *operands = instruction->operands;
    switch (instruction->opcode) {
    case OP_SPECIAL:
        if (!special_is_constant(instruction->detail))
            break;
        emit(flattening,
             action_move(operands[0],
                         flat_add_register(flat, (FlatRegister){instruction->detail, 0, HOLDS_SPECIAL, 64})));
        return;
    case OP_FRAME_BASE:
        emit(flattening,
             action_move(operands[0], flat_add_literal(flat, frame_start(flattening, action.frame) +
                                                                 instruction->detail)));
        return;
    case OP_EXTRACT:
        emit_extract(flattening, operands[0], operands[1], instruction->type, (unsigned)instruction->detail);
        return;
    case OP_RESIZE:
        emit_resize(flattening, instruction);
        return;
    case OP_UNPACK: {
        const unsigned parts = instruction->destination_count, bits = type_bits(instruction->type) / parts;
        const uint32_t whole = add_temporary(flattening, 64);
        emit(flattening, action_move(whole, operands[parts]));
        for (unsigned i = 0; i < parts && bits >= 8; i++)
            emit_extract(flattening, operands[i], whole, unsigned_type(bits), i * bits);
        if (bits < 8)
            break;
        return;
    }
    case OP_CVTA:
    case OP_CVTA_TO:
        if (instruction->space == SPACE_SHARED && instruction->opcode == OP_CVTA)
            emit_generic_shared_address(flattening, operands[0], operands[1]);
        else
            emit_extract(flattening, operands[0], operands[1],
                         instruction->space == SPACE_SHARED ? TYPE_U32 : TYPE_U64, 0);
        return;
    case OP_MEMBAR:
    case OP_FENCE:
        return; /* the launch is kept only if it has no race even without it */
    case OP_TRAP:
    case OP_BAR_RED:
    case OP_BARRIER_RED:
        emit(flattening, (Action){.kind = ACTION_DOUBT});
        return;
    default:
        if (opcode_is_access(instruction->opcode)) {
            if (!block_access_supports(instruction))
                break;
            emit_access(flattening, action);
        } else if (opcode_is_warp_wide(instruction->opcode) || opcode_flow(instruction->opcode) != FLOW_OWN) {
            emit(flattening, action);
        } else {
            break;
        }
        return;
    }
    emit(flattening, (Action){.kind = ACTION_GIVE_UP});
}

static void emit_spills(Flattening *flattening, const Inlining *inlining) {
    const GArray *spills = inlining->function->spills;
    for (guint i = 0; i < spills->len; i++) {
        const Spill *spill = &g_array_index(spills, Spill, i);
        const unsigned size_bytes = 1U << __builtin_ctz(spill->offset | spill->size_bytes | 8);
        const uint32_t start =
            flat_add_literal(flattening->flat, frame_start(flattening, inlining->frame) + spill->offset);
        for (uint32_t done = 0; done < spill->size_bytes; done += size_bytes) {
            const PtxType type = unsigned_type(8 * size_bytes);
            const uint32_t part = add_temporary(flattening, 8 * size_bytes);
            emit_extract(flattening, part, inlining->first_register + spill->first_register + done / 8, type,
                         done % 8 * 8);
            emit(flattening, (Action){.instruction = {.opcode = OP_ST,
                                                      .type = type,
                                                      .operand_count = 2,
                                                      .operands = {start, part},
                                                      .detail = done},
                                      .frame = inlining->frame,
                                      .accepts_unset = true});
        }
    }
}

static void pass_values(Flattening *flattening, const Inlining *to, const GArray *to_registers,
                        const Inlining *from, const GArray *from_registers) {
    for (guint i = 0; i < to_registers->len; i++)
        emit(flattening, action_move(to->first_register + g_array_index(to_registers, uint32_t, i),
                                     from->first_register + g_array_index(from_registers, uint32_t, i)));
}

static void add_registers(Flattening *flattening, Inlining *inlining) {
    static const Holding holdings[] = {[PRESET_VALUE] = HOLDS_LITERAL,
                                       [PRESET_VARIABLE_ADDRESS] = HOLDS_VARIABLE_ADDRESS,
                                       [PRESET_KERNEL_PARAMETER] = HOLDS_KERNEL_PARAMETER};
    FlatKernel *flat = flattening->flat;
    const PtxFunction *function = inlining->function;
    inlining->first_register = flat->registers->len;
    for (guint i = 0; i < function->register_bits->len; i++)
        flat_add_register(flat,
                          (FlatRegister){.frame = inlining->frame, .bits = function->register_bits->data[i]});
    for (guint i = 0; i < function->presets->len; i++) {
        const Preset *preset = &g_array_index(function->presets, Preset, i);
        FlatRegister *target = flat_register(flat, inlining->first_register + preset->target);
        target->holding = holdings[preset->kind];
        target->value = preset->value;
    }
}

static void inline_function(Flattening *flattening, Inlining inlining);

static bool can_inline(const Flattening *flattening, const Inlining *caller, const PtxFunction *callee,
                       const Call *call) {
    for (const Inlining *outer = caller; outer; outer = outer->caller)
        if (outer->function == callee)
            return false;
    return callee->code->len > 0 && !callee->is_kernel && call->arguments->len == callee->parameters->len &&
           call->results->len == callee->results->len &&
           flat_frame(flattening->flat, caller->frame)->depth < MOST_DEPTH;
}

static void emit_call(Flattening *flattening, const Inlining *caller, const Action *action, Location own) {
    const FlatRegister *address = flat_register(flattening->flat, action->instruction.operands[0]);
    const GPtrArray *functions = flattening->module->functions;
    const Call *call = &g_array_index(caller->function->calls, Call, action->instruction.detail);
    const PtxFunction *callee =
        address->holding == HOLDS_LITERAL && address->value - FUNCTION_WINDOW < functions->len
            ? functions->pdata[address->value - FUNCTION_WINDOW]
            : NULL;
    if (callee && can_inline(flattening, caller, callee, call)) {
        inline_function(
            flattening,
            (Inlining){caller, call, callee, .caller_location = action->instruction.location,
                       .has_student_caller = caller->has_student_caller || location_is_students(own)});
        return;
    }
    const bool only_prints =
        callee && callee->code->len == 0 &&
        (g_str_equal(callee->mangled_name, "vprintf") || g_str_equal(callee->mangled_name, "__assertfail"));
    emit(flattening, (Action){.kind = only_prints ? ACTION_DOUBT : ACTION_GIVE_UP});
}

static void end_with_branch(Flattening *flattening, uint32_t guard, bool is_negated, uint32_t label) {
    current(flattening)->guard = guard;
    current(flattening)->guard_negated = is_negated;
    end_stretch(flattening, ENDING_BRANCH, label);
}

static bool is_whole_block_barrier(const Instruction *instruction) {
    return (instruction->opcode == OP_BAR || instruction->opcode == OP_BARRIER) &&
           instruction->operand_count == 1;
}

/* All threads must name the same barrier. One that is not named by a literal is nearly always the first. */
static void end_with_barrier(Flattening *flattening, uint32_t name) {
    if (flat_register(flattening->flat, name)->holding != HOLDS_LITERAL)
        emit(flattening,
             (Action){.kind = ACTION_REQUIRE_ZERO,
                      .instruction = {.operand_count = 1, .operands = {name}, .detail = UINT32_MAX}});
    end_stretch(flattening, ENDING_BARRIER, 0);
}

static void flatten_instruction(Flattening *flattening, const Inlining *inlining,
                                const Instruction *original) {
    Action action = {.instruction = *original, .frame = inlining->frame};
    Instruction *instruction = &action.instruction;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        instruction->operands[i] += inlining->first_register;
    instruction->location =
        location_in_call(original->location, inlining->caller_location, inlining->has_student_caller);
    tally(flattening, instruction->location);

    const bool is_guarded = original->guard != NO_REGISTER;
    const uint32_t guard = inlining->first_register + original->guard;
    if (original->opcode == OP_BRA && is_guarded) {
        current(flattening)->skips_barrier = original->skips_barrier;
        if (instruction->location == original->location)
            current(flattening)->branch_location = original->location;
        end_with_branch(flattening, guard, original->guard_negated, inlining->first_label + original->detail);
        return;
    }
    const uint32_t after = is_guarded ? add_labels(flattening, 1) : 0;
    if (is_guarded)
        end_with_branch(flattening, guard, !original->guard_negated, after);
    if (original->opcode == OP_BRA) {
        end_stretch(flattening, ENDING_JUMP, inlining->first_label + original->detail);
    } else if (original->opcode == OP_RET && inlining->caller) {
        pass_values(flattening, inlining->caller, inlining->call->results, inlining,
                    inlining->function->results);
        end_stretch(flattening, ENDING_JUMP, inlining->first_label + inlining->function->code->len);
    } else if (original->opcode == OP_RET || original->opcode == OP_EXIT) {
        end_stretch(flattening, ENDING_EXIT, 0);
    } else if (original->opcode == OP_CALL) {
        emit_call(flattening, inlining, &action, original->location);
    } else if (is_whole_block_barrier(instruction)) {
        end_with_barrier(flattening, instruction->operands[0]);
    } else {
        emit_instruction(flattening, action);
    }
    if (is_guarded)
        place_label(flattening, after);
}

static void add_frame(Flattening *flattening, Inlining *inlining) {
    FlatKernel *flat = flattening->flat;
    FlatFrame frame = {.function = inlining->function};
    if (inlining->caller) {
        const FlatFrame *caller = flat_frame(flat, inlining->caller->frame);
        frame.caller = inlining->caller->frame;
        frame.depth = caller->depth + 1;
        frame.stack_offset = caller->stack_offset + (uint32_t)frame_lane_bytes(caller->function);
    }
    const uint64_t end = frame.stack_offset + frame_lane_bytes(frame.function);
    flattening->is_too_large |=
        end > MOST_STACK_BYTES || flat->registers->len + frame.function->register_bits->len > MOST_REGISTERS;
    flattening->stack_bytes = (uint32_t)end;
    flat->stack_bytes = MAX(flat->stack_bytes, (uint32_t)end);
    inlining->frame = g_array_append_val(flat->frames, frame)->len - 1;
}

static void inline_function(Flattening *flattening, Inlining inlining) {
    const PtxFunction *function = inlining.function;
    const Instruction *code = (const Instruction *)function->code->data;
    const guint count = function->code->len;
    add_frame(flattening, &inlining);
    if (flattening->is_too_large)
        return;
    add_registers(flattening, &inlining);
    inlining.first_label = add_labels(flattening, count + 1);
    if (inlining.caller)
        pass_values(flattening, &inlining, function->parameters, inlining.caller, inlining.call->arguments);
    emit(flattening, (Action){.kind = ACTION_ENTER_FRAME, .frame = inlining.frame});
    current(flattening)->steps += function->frame_bytes / STACK_BYTES_PER_STEP;
    emit_spills(flattening, &inlining);

    g_autofree bool *is_target = g_new0(bool, count);
    for (guint pc = 0; pc < count; pc++)
        if (code[pc].opcode == OP_BRA)
            is_target[code[pc].detail] = true;
    for (guint pc = 0; pc < count && !flattening->is_too_large; pc++) {
        if (is_target[pc])
            place_label(flattening, inlining.first_label + pc);
        flatten_instruction(flattening, &inlining, &code[pc]);
    }
    flattening->stack_bytes = flat_frame(flattening->flat, inlining.frame)->stack_offset;
    place_label(flattening, inlining.first_label + count);
}

static bool has_target(const Stretch *stretch) {
    return stretch->ending == ENDING_JUMP || stretch->ending == ENDING_BRANCH;
}

/* By stretch, how many ways lead to it from the start. */
static uint32_t *count_entrances(const FlatKernel *flat) {
    uint32_t *entrances = g_new0(uint32_t, flat->stretches->len);
    g_autofree uint32_t *pending = g_new(uint32_t, 2 * flat->stretches->len + 1);
    size_t count = 0;
    for (pending[count++] = 0; count > 0;) {
        const uint32_t index = pending[--count];
        const Stretch *stretch = flat_stretch(flat, index);
        if (entrances[index]++ > 0)
            continue;
        if (has_target(stretch))
            pending[count++] = stretch->target;
        if (stretch->ending == ENDING_BRANCH || stretch->ending == ENDING_BARRIER)
            pending[count++] = index + 1;
    }
    return entrances;
}

static void append_stretch(Stretch *first, Stretch *second) {
    Stretch joined = *second;
    joined.actions = g_array_append_vals(first->actions, second->actions->data, second->actions->len);
    joined.tallies = g_array_append_vals(first->tallies, second->tallies->data, second->tallies->len);
    joined.steps += first->steps;
    joined.stack_bytes = first->stack_bytes;
    *first = joined;
}

/* Drops those that cannot be reached, and joins each to the one before if that alone leads to it. */
static void join_stretches(FlatKernel *flat) {
    g_autofree uint32_t *entrances = count_entrances(flat),
                        *positions = g_new0(uint32_t, flat->stretches->len);
    guint kept = 0;
    for (guint i = 0; i < flat->stretches->len; i++) {
        Stretch stretch = *flat_stretch(flat, i), *last = flat_stretch(flat, MAX(kept, 1) - 1);
        *flat_stretch(flat, i) = (Stretch){0};
        const bool continues =
            kept > 0 && entrances[i] == 1 && last->ending == ENDING_JUMP && last->target == i;
        if (continues)
            append_stretch(last, &stretch);
        if (continues || entrances[i] == 0) {
            stretch_clear(&stretch);
        } else {
            positions[i] = kept;
            *flat_stretch(flat, kept++) = stretch;
        }
    }
    g_array_set_size(flat->stretches, kept);
    FOR_EACH_STRETCH(stretch, flat) {
        stretch->target = has_target(stretch) ? positions[stretch->target] : 0;
    }
}

bool flatten(FlatKernel *flat, const PtxModule *module, const PtxFunction *kernel) {
    flat->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    g_array_set_clear_func(flat->stretches, stretch_clear);
    flat->frames = g_array_new(FALSE, FALSE, sizeof(FlatFrame));
    flat->registers = g_array_new(FALSE, FALSE, sizeof(FlatRegister));
    g_autoptr(GArray) labels = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    Flattening flattening = {.flat = flat, .module = module, .labels = labels};
    begin_stretch(&flattening);
    inline_function(&flattening, (Inlining){.function = kernel});
    if (flattening.is_too_large)
        return false;
    FOR_EACH_STRETCH(stretch, flat) {
        if (has_target(stretch))
            stretch->target = g_array_index(labels, uint32_t, stretch->target);
    }
    join_stretches(flat);
    return true;
}

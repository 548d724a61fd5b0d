/* Follows undefined values through registers, bit by bit, so that padding and bit-fields can be copied and
 * taken apart without blame. None of this runs while every source of an instruction is defined.
 *
 * It runs with the checkers off too, because it leaves its marks in memory. */
#include "harness/device/access.h"

static uint64_t width_mask(const Step *step, const Register *value) {
    return low_bits(step->frame->function->register_bits->data[value - step->frame->registers]);
}

void register_set_taint(Simulator *simulator, Register *value, unsigned lane, const Taint *taint) {
    if (!value->taints) {
        simulator_reserve(simulator, WARP_SIZE * sizeof(Taint));
        value->taints = g_new(Taint, WARP_SIZE);
    }
    value->taints[lane] = *taint;
    value->undefined |= lane_bit(lane);
    value->traced |= lane_bit(lane);
}

/* The lane is undefined. One that was never set gets its poison here, when it is first looked at. */
Taint *register_taint(Step *step, Register *value, unsigned lane) {
    if (!has_lane(value->traced, lane)) {
        Taint unset = {
            .bits = width_mask(step, value),
            .origin = {.kind = ORIGIN_VARIABLE, .thread = step->warp->id.first_thread + lane},
        };
        value->lanes[lane] = MEMORY_POISON_PAIR;
        register_set_taint(step->simulator, value, lane, &unset);
    }
    return &value->taints[lane];
}

void register_copy(Simulator *simulator, Register *to, const Register *from, LaneMask lanes) {
    LANEWISE(lanes, to->lanes[lane] = from->lanes[lane]);
    to->undefined = (to->undefined & ~lanes) | (from->undefined & lanes);
    to->traced &= ~lanes;
    FOR_EACH_LANE(lane, from->undefined & from->traced & lanes) {
        register_set_taint(simulator, to, lane, &from->taints[lane]);
    }
}

LaneMask step_require_defined(Step *step, Register *value, LaneMask lanes, ValueUse use) {
    LaneMask undefined = value->undefined & lanes;
    FOR_EACH_LANE(lane, undefined) {
        const Taint *taint = register_taint(step, value, lane);
        NOTIFY(step->simulator, on_undefined_use, &taint->origin, use, step->location);
    }
    register_define(value, undefined);
    return undefined;
}

void step_require_addresses(Step *step) {
    for (unsigned i = step->instruction->destination_count; i < step->instruction->operand_count; i++)
        step_require_defined(step, step->operands[i], step->active, USE_ADDRESS);
}

/* The operands from this one on are computed with; the sources before it are only moved. */
static unsigned first_computed_operand(const Instruction *instruction, Flow flow) {
    if (flow == FLOW_COMPUTE)
        return instruction->destination_count;
    if (flow == FLOW_MOVE_1 || flow == FLOW_MOVE_2)
        return instruction->destination_count + (flow == FLOW_MOVE_1 ? 1 : 2);
    return instruction->operand_count;
}

/* Fills the destinations' shadows from the sources'. Where bits only move, the instruction itself does. */
static void move_shadows(const Step *step, Flow flow, void (*handler)(Step *), Register *shadows) {
    if (flow == FLOW_AND || flow == FLOW_OR) {
        /* A defined zero settles an `and`, and a defined one an `or`. */
        uint64_t flip = flow == FLOW_OR ? UINT64_MAX : 0;
        FOR_EACH_LANE(lane, step->active) {
            uint64_t a = step->operands[1]->lanes[lane] ^ flip, b = step->operands[2]->lanes[lane] ^ flip;
            uint64_t shadow_a = shadows[1].lanes[lane], shadow_b = shadows[2].lanes[lane];
            shadows[0].lanes[lane] = (shadow_a & (shadow_b | b)) | (shadow_b & a);
        }
    } else if (flow != FLOW_COMPUTE) {
        Step shadow_step = *step;
        for (unsigned i = 0; i < first_computed_operand(step->instruction, flow); i++)
            shadow_step.operands[i] = &shadows[i];
        handler(&shadow_step);
    }
}

/* The origin that a lane's result inherits. *is_spoilt says that all of the result is undefined. */
static Origin inherit_origin(Step *step, Flow flow, unsigned lane, bool *is_spoilt) {
    const Instruction *instruction = step->instruction;
    unsigned computed = first_computed_operand(instruction, flow);
    unsigned source = computed;
    while (source < instruction->operand_count && !has_lane(step->operands[source]->undefined, lane))
        source++;
    *is_spoilt = source < instruction->operand_count;
    if (!*is_spoilt) {
        source = instruction->destination_count;
        while (!has_lane(step->operands[source]->undefined, lane))
            source++;
    }
    const Taint *taint = register_taint(step, step->operands[source], lane);
    Origin origin = taint->origin;
    /* Setting a bit-field clears its bits first; `flags |= 1` does not. */
    origin.is_computed |=
        *is_spoilt || (flow == FLOW_OR && taint->bits == width_mask(step, step->operands[source]));
    /* The compiler's own copies of a variable stand at no line in particular. */
    if (origin.location == 0 && instruction->opcode != OP_MOV)
        origin.location = step->location;
    return origin;
}

/* The lanes in which an integer is multiplied by a defined zero, as padding is by a mask or a weight. */
static LaneMask lanes_times_zero(const Step *step) {
    const Opcode opcode = step->instruction->opcode;
    if (!step->simulator->tolerance || (opcode != OP_MUL_LO && opcode != OP_MUL_WIDE))
        return 0;
    LaneMask lanes = 0;
    for (unsigned i = 1; i <= 2; i++) {
        FOR_EACH_LANE(lane, step->active & ~step->operands[i]->undefined) {
            lanes |=
                (LaneMask) !(step->operands[i]->lanes[lane] & low_bits(type_bits(step->instruction->type)))
                << lane;
        }
    }
    return lanes;
}

/* The bits of a computed result that undefined sources spoil. The halves of a pair have no say in each other.
 */
static uint64_t spoilt_bits(const Instruction *instruction, const Register *shadows, unsigned lane) {
    if (!type_in(instruction->type, TY_PAIR) || type_bits(instruction->type) != 32)
        return UINT64_MAX;
    if (instruction->opcode == OP_HCVT)
        return instruction->operand_count == 3
                   ? (shadows[1].lanes[lane] ? 0xFFFF0000 : 0) | (shadows[2].lanes[lane] ? 0xFFFF : 0)
                   : UINT64_MAX;
    uint64_t bits = 0;
    for (unsigned i = instruction->destination_count; i < instruction->operand_count; i++)
        bits |= shadows[i].lanes[lane];
    return instruction->opcode == OP_HSETP
               ? UINT64_MAX
               : (bits & 0xFFFF0000 ? 0xFFFF0000 : 0) | (bits & 0xFFFF ? 0xFFFF : 0);
}

void step_run_with_undefined(Step *step, Flow flow, void (*handler)(Step *)) {
    const Instruction *instruction = step->instruction;
    Register shadows[MAX_OPERANDS];
    LaneMask undefined = 0, spoilt = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        memset(shadows[i].lanes, 0, sizeof shadows[i].lanes);
    for (unsigned i = instruction->destination_count; i < instruction->operand_count; i++) {
        undefined |= step->operands[i]->undefined & step->active;
        FOR_EACH_LANE(lane, step->operands[i]->undefined & step->active) {
            shadows[i].lanes[lane] = register_taint(step, step->operands[i], lane)->bits;
        }
    }
    undefined &= ~lanes_times_zero(step);
    Origin origins[WARP_SIZE];
    FOR_EACH_LANE(lane, undefined) {
        bool is_spoilt;
        origins[lane] = inherit_origin(step, flow, lane, &is_spoilt);
        spoilt |= (LaneMask)is_spoilt << lane;
    }
    move_shadows(step, flow, handler, shadows);

    handler(step);

    for (unsigned i = 0; i < instruction->destination_count; i++) {
        Register *result = step->operands[i];
        register_define(result, step->active);
        FOR_EACH_LANE(lane, undefined) {
            uint64_t bits =
                has_lane(spoilt, lane) ? spoilt_bits(instruction, shadows, lane) : shadows[i].lanes[lane];
            bits &= width_mask(step, result);
            if (bits)
                register_set_taint(step->simulator, result, lane, &(Taint){bits, origins[lane]});
        }
    }
}

/* There are few marks, so one stands for all the reads of one storage at a line, by the first of them. */
uint8_t simulator_mark_of_origin(Simulator *simulator, const Origin *origin) {
    GArray *origins = simulator->marked_origins;
    guint index = 0;
    for (; index < origins->len; index++) {
        const Origin *known = &g_array_index(origins, Origin, index);
        if (known->location == origin->location && known->storage.address == origin->storage.address &&
            known->kind == origin->kind && known->is_computed == origin->is_computed &&
            known->launch == origin->launch)
            break;
    }
    if (index + 1 == MARK_DEFINED)
        return MARK_UNWRITTEN;
    if (index == origins->len)
        g_array_append_vals(origins, origin, 1);
    return (uint8_t)(index + 1);
}

/* NULL for a byte that was simply never written. */
static const Origin *origin_of_mark(const Simulator *simulator, uint8_t mark) {
    return mark == MARK_UNWRITTEN ? NULL : &g_array_index(simulator->marked_origins, Origin, mark - 1);
}

/* A variable at a constant index is addressed by its offset in the frame, which does not name it. */
static void name_local_variable(const Frame *frame, Origin *origin) {
    if (origin->storage.address != frame_address(frame))
        return;
    for (guint i = 0; i < frame->function->locals->len; i++) {
        const LocalVariable *local = &g_array_index(frame->function->locals, LocalVariable, i);
        if (local->name && origin->offset - local->offset < local->size_bytes) {
            origin->offset -= local->offset;
            origin->storage = (Storage){
                STORAGE_LOCAL,    local->location, local->name, NULL, origin->storage.address + local->offset,
                local->size_bytes};
            return;
        }
    }
}

Taint access_taint(const Step *step, const AccessWalk *walk, unsigned lane, uint32_t skip_bytes,
                   uint32_t size_bytes) {
    const Access *access = &walk->access;
    Taint taint = {.origin = {
                       .kind = ORIGIN_MEMORY,
                       .location = access->location,
                       .thread = access->warp.first_thread + lane,
                       .storage = access->storage,
                       .offset = walk->addresses[lane] - access->storage.address,
                       .size_bytes = access->size_bytes,
                   }};
    bool is_first_read = true;
    for (uint32_t i = 0; i < size_bytes; i++) {
        uint8_t mark = cells_mark(walk->cells, walk->offsets[lane] + skip_bytes + i);
        if (mark == MARK_DEFINED)
            continue;
        taint.bits |= 0xFFULL << 8 * i;
        const Origin *earlier = access->storage.kind == STORAGE_GLOBAL
                                    ? tolerance_origin_of_mark(step->simulator, mark)
                                    : origin_of_mark(step->simulator, mark);
        if (earlier && earlier->kind == ORIGIN_IN_FLIGHT) {
            taint.origin.kind = ORIGIN_EARLY_READ;
            taint.origin.copy_location = earlier->location;
            taint.origin.is_computed = true;
        } else if (earlier) {
            taint.origin = *earlier;
            is_first_read = false;
        }
    }
    if (taint.bits && is_first_read)
        name_local_variable(step->frame, &taint.origin);
    /* CUB computes with the spare parts of its own variables and tiles, and then discards those results. */
    const Storage *storage = &taint.origin.storage;
    if (is_first_read && step->instruction->is_thrusts && storage->kind != STORAGE_GLOBAL &&
        (storage->kind != STORAGE_LOCAL || !storage->location))
        taint.bits = 0;
    return taint;
}

/* A copy of an undefined value passes its state on. A result made from one, once it reaches global memory,
 * is a mistake unless it is tolerated. A byte with any defined bit counts as defined, which spares
 * bit-fields. */
void access_store_taint(Step *step, const AccessWalk *walk, unsigned lane, uint32_t skip_bytes,
                        uint32_t size_bytes, Taint taint) {
    if (taint.origin.location == 0)
        taint.origin.location = walk->access.location;
    uint8_t mark = MARK_UNWRITTEN;
    if (walk->access.storage.kind != STORAGE_GLOBAL) {
        mark = simulator_mark_of_origin(step->simulator, &taint.origin);
    } else if (taint.origin.is_computed && (taint.bits & low_bits(8 * size_bytes))) {
        if (!simulator_tolerates(step->simulator, &taint.origin)) {
            NOTIFY(step->simulator, on_undefined_use, &taint.origin, USE_STORED, walk->access.location);
            return;
        }
        mark = tolerance_keep(step, taint.origin, USE_STORED, true);
    }
    for (uint32_t i = 0; i < size_bytes; i++)
        if ((taint.bits >> 8 * i & 0xFF) == 0xFF)
            cells_set_marks(walk->cells, walk->offsets[lane] + skip_bytes + i, 1, mark);
}

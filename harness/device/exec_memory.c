/* Loads, stores, atomics and address conversions. */
#include "harness/device/access.h"
#include "harness/device/floats.h"
#include "harness/device/spoil.h"

enum { MAX_ACCESS_BYTES = 32 };

static uint32_t element_bytes(const Step *step) {
    return type_bits(step->instruction->type) / 8;
}

/* What may become of the values that the instruction reads, here or in its callers. */
static uint8_t fate_of_results(const Step *step) {
    const Frame *frame = step->frame;
    uint8_t fate = 0;
    for (unsigned i = 0; i < step->instruction->destination_count; i++)
        fate |= frame->function->fates[step->instruction->operands[i]];
    for (; (fate & FATE_RETURNED) && frame->caller; frame = frame->caller) {
        fate &= ~FATE_RETURNED;
        for (guint i = 0; i < frame->call->results->len; i++)
            fate |= frame->caller->function->fates[g_array_index(frame->call->results, uint32_t, i)];
    }
    return fate;
}

static bool may_reach_atomic(const Step *step) {
    uint32_t pc = step->path->pc;
    for (const Frame *frame = step->frame; frame; pc = frame->return_pc, frame = frame->caller)
        if (pc < frame->function->atomics_end_pc)
            return true;
    return false;
}

static bool is_in_loop(const Step *step) {
    bool is_inside = step->instruction->is_in_loop;
    for (const Frame *frame = step->frame; !is_inside && frame->caller; frame = frame->caller)
        is_inside = instruction_at(frame->caller, frame->return_pc - 1)->is_in_loop;
    return is_inside;
}

static inline void describe_intent(const Step *step, Access *access) {
    const uint8_t fate = fate_of_results(step);
    access->is_tested = fate & FATE_TESTED;
    access->may_precede_atomic = access->kind == ACCESS_READ && may_reach_atomic(step);
    if (access->is_strong) {
        access->heeds_value = fate & (access->is_volatile ? FATE_STEERS : FATE_ANY);
        access->is_awaited = (fate & FATE_AWAITED) || ((fate & FATE_KEPT) && is_in_loop(step));
    }
}

VECTORISED static void begin(Step *step, AccessWalk *walk, AccessKind kind, Register *base,
                             unsigned elements) {
    access_begin(step, walk, kind, elements * element_bytes(step), step->active);
    if (kind != ACCESS_WRITE)
        describe_intent(step, &walk->access);
    if (base->undefined & step->active)
        walk->excused = step_require_defined(step, base, step->active, USE_ADDRESS);
    uint64_t offset = step->instruction->detail;
    uint64_t *addresses = walk->addresses;
    if (step->instruction->space == SPACE_SHARED)
        LANEWISE(ALL_LANES, addresses[lane] = SHARED_WINDOW + (uint32_t)(base->lanes[lane] + offset));
    else
        LANEWISE(ALL_LANES, addresses[lane] = base->lanes[lane] + offset);
}

/* From the lowest offset of the current lanes to the end of the highest. */
typedef struct {
    uint64_t low, size_bytes;
} Reach;

static inline Reach reach_of(const AccessWalk *walk) {
    /* Signed, because AVX2 compares no other way. */
    int64_t low = INT64_MAX, high = 0;
    LANEWISE(walk->access.lanes, low = MIN(low, (int64_t)walk->offsets[lane]);
             high = MAX(high, (int64_t)walk->offsets[lane]));
    return (Reach){(uint64_t)low, (uint64_t)(high - low) + walk->access.size_bytes};
}

/* Whether each lane's marks can be reached as one element. That is usual in local memory, where every lane
 * has set a part of its own. */
static inline bool has_marks_throughout(const AccessWalk *walk, Reach reach) {
    const Cells *cells = walk->cells;
    if (!cells->pages || walk->access.size_bytes > sizeof(uint64_t) ||
        walk->access.size_bytes & (walk->access.size_bytes - 1) ||
        reach.size_bytes > WARP_SIZE * CELLS_PAGE_BYTES)
        return false;
    for (uint64_t page = reach.low / CELLS_PAGE_BYTES; page * CELLS_PAGE_BYTES < reach.low + reach.size_bytes;
         page++)
        if (!cells->pages[page].has_marks)
            return false;
    return true;
}

/* Makes the current lanes' bytes usable, and returns the lanes that may have undefined ones. */
VECTORISED static LaneMask touch(AccessWalk *walk) {
    enum { NEARBY_BYTES = 512 };
    const LaneMask lanes = walk->access.lanes;
    const uint64_t size = walk->access.size_bytes;
    if (walk->access.is_consecutive)
        return cells_touch(walk->cells, walk->offsets[0], size * WARP_SIZE) ? 0 : lanes;
    const Reach reach = reach_of(walk);
    if (cells_are_plainly_defined(walk->cells, reach.low, reach.size_bytes))
        return 0;
    LaneMask undefined = 0;
    if (has_marks_throughout(walk, reach)) {
        const uint8_t *marks = walk->cells->marks;
        WITH_ELEMENT_TYPE(size, LANEWISE(lanes, Element mark;
                                         memcpy(&mark, marks + walk->offsets[lane], sizeof mark);
                                         undefined |= (LaneMask)(mark != (Element)UINT64_MAX) << lane));
        return undefined;
    }
    if (reach.size_bytes <= NEARBY_BYTES && cells_touch(walk->cells, reach.low, reach.size_bytes))
        return 0;
    FOR_EACH_LANE(lane, lanes) {
        if (!cells_are_plainly_defined(walk->cells, walk->offsets[lane], size) &&
            !cells_touch(walk->cells, walk->offsets[lane], size))
            undefined |= lane_bit(lane);
    }
    return undefined;
}

VECTORISED static void load_element(Step *step, const AccessWalk *walk, unsigned element, LaneMask suspects) {
    const uint32_t size = element_bytes(step), skip = element * size;
    const Extension type = extension_of(step->instruction->type);
    const uint8_t *bytes = walk->cells->bytes + skip;
    Register *result = step->operands[element];
    if (walk->access.is_consecutive && size == walk->access.size_bytes) {
        const uint8_t *first = bytes + walk->offsets[0];
        WITH_ELEMENT_TYPE(size, LANEWISE(ALL_LANES, Element value;
                                         memcpy(&value, first + lane * sizeof value, sizeof value);
                                         result->lanes[lane] = (value ^ type.sign) - type.sign));
    } else {
        WITH_ELEMENT_TYPE(size, LANEWISE(walk->access.lanes, Element value;
                                         memcpy(&value, bytes + walk->offsets[lane], sizeof value);
                                         result->lanes[lane] = (value ^ type.sign) - type.sign));
    }
    FOR_EACH_LANE(lane, suspects) {
        Taint taint = access_taint(step, walk, lane, skip, size);
        if (taint.bits)
            register_set_taint(step->simulator, result, lane, &taint);
    }
}

static void note_poll(Step *step, const AccessWalk *walk, const uint64_t *values, uint64_t operand) {
    unsigned lane = first_lane(step->active);
    step_note_poll(step, (walk->addresses[lane] * 31 + operand) * 0x100000001B3ULL + values[lane]);
}

static void spoil(const Step *step, LaneMask lanes) {
    const Extension type = extension_of(step->instruction->type);
    for (unsigned i = 0; i < step->instruction->destination_count; i++) {
        uint64_t *values = step->operands[i]->lanes;
        LANEWISE(lanes, values[lane] = extend(spoil_value(values[lane], element_bytes(step)), type));
    }
}

void exec_ld(Step *step) {
    unsigned elements = step->instruction->destination_count;
    AccessWalk walk;
    begin(step, &walk, ACCESS_READ, step->operands[elements], elements);
    for (unsigned i = 0; i < elements; i++)
        register_define(step->operands[i], step->active);
    while (access_next(step, &walk)) {
        LaneMask suspects = touch(&walk);
        for (unsigned i = 0; i < elements; i++)
            load_element(step, &walk, i, suspects);
        if (G_UNLIKELY(step->simulator->rerun))
            reorder_load(step, &walk.access);
        if (is_spoiled(step->simulator, TECHNIQUE_CONSTANT_MEMORY) && walk.access.space == SPACE_CONST)
            spoil(step, walk.access.lanes);
        access_announce(step, &walk);
    }
    access_announce_request(step, &walk);
    if (is_spoiled(step->simulator, TECHNIQUE_SHARED_MEMORY))
        spoil(step, walk.shared_lanes);
    FOR_EACH_LANE(lane, walk.dropped) {
        for (unsigned i = 0; i < elements; i++)
            register_drop(step->simulator, step->operands[i], lane);
    }
    if (walk.access.is_strong)
        note_poll(step, &walk, step->operands[0]->lanes, 0);
}

static void store_undefined(Step *step, const AccessWalk *walk, unsigned element) {
    const uint32_t size = element_bytes(step);
    Register *value = step->operands[1 + element];
    FOR_EACH_LANE(lane, value->undefined & walk->access.lanes) {
        access_store_taint(step, walk, lane, element * size, size, *register_taint(step, value, lane));
    }
}

VECTORISED static void store_lanes(const AccessWalk *walk, const uint8_t *new_bytes) {
    const size_t size = walk->access.size_bytes;
    if (walk->access.is_consecutive) {
        cells_set_marks(walk->cells, walk->offsets[0], size * WARP_SIZE, MARK_DEFINED);
        memcpy(walk->cells->bytes + walk->offsets[0], new_bytes, size * WARP_SIZE);
        return;
    }
    if (has_marks_throughout(walk, reach_of(walk))) {
        uint8_t *bytes = walk->cells->bytes, *marks = walk->cells->marks;
        WITH_ELEMENT_TYPE(
            size, FOR_EACH_LANE(lane, walk->access.lanes) {
                const uint64_t offset = walk->offsets[lane];
                memset(marks + offset, MARK_DEFINED, sizeof(Element));
                memcpy(bytes + offset, new_bytes + lane * sizeof(Element), sizeof(Element));
            });
        return;
    }
    FOR_EACH_LANE(lane, walk->access.lanes) {
        if (!cells_are_plainly_defined(walk->cells, walk->offsets[lane], size))
            cells_set_marks(walk->cells, walk->offsets[lane], size, MARK_DEFINED);
        /* The usual size needs no call. */
        if (size == sizeof(uint32_t))
            memcpy(walk->cells->bytes + walk->offsets[lane], new_bytes + lane * size, sizeof(uint32_t));
        else
            memcpy(walk->cells->bytes + walk->offsets[lane], new_bytes + lane * size, size);
    }
}

VECTORISED void exec_st(Step *step) {
    unsigned elements = step->instruction->operand_count - 1;
    AccessWalk walk;
    begin(step, &walk, ACCESS_WRITE, step->operands[0], elements);
    uint8_t new_bytes[WARP_SIZE * MAX_ACCESS_BYTES];
    const size_t size = walk.access.size_bytes;
    for (unsigned i = 0; i < elements; i++) {
        Register *source = step->operands[1 + i];
        FOR_EACH_LANE(lane, source->undefined & step->active) {
            register_taint(step, source, lane);
        }
        WITH_ELEMENT_TYPE(element_bytes(step),
                          LANEWISE(step->active, Element value = (Element)source->lanes[lane];
                                   memcpy(new_bytes + lane * size + i * sizeof value, &value, sizeof value)));
    }
    walk.access.new_bytes = new_bytes;
    while (access_next(step, &walk)) {
        access_announce(step, &walk);
        store_lanes(&walk, new_bytes);
        for (unsigned i = 0; i < elements; i++)
            store_undefined(step, &walk, i);
    }
    access_announce_request(step, &walk);
}

static uint64_t add_floats(uint64_t a, uint64_t b, PtxType type, bool flushes) {
    if (type == TYPE_F64)
        return bits_of_f64(f64_of(a) + f64_of(b));
    if (!flushes)
        return bits_of_f32(f32_of(a) + f32_of(b));
    float sum = f32_of(flush_subnormal(a, type)) + f32_of(flush_subnormal(b, type));
    return flush_subnormal(bits_of_f32(sum), type);
}

uint64_t integer_combine(Operation operation, PtxType type, uint64_t old, uint64_t b, uint64_t c) {
    const Extension integer = extension_of(type);
    old &= integer.mask;
    b &= integer.mask;
    bool is_less = (b ^ integer.sign) < (old ^ integer.sign);
    switch (operation) {
    case OPERATION_AND:
        return old & b;
    case OPERATION_OR:
        return old | b;
    case OPERATION_XOR:
        return old ^ b;
    case OPERATION_ADD:
        return old + b;
    case OPERATION_INC:
        return old >= b ? 0 : old + 1;
    case OPERATION_DEC:
        return old == 0 || old > b ? b : old - 1;
    case OPERATION_MIN:
        return is_less ? b : old;
    case OPERATION_MAX:
        return is_less ? old : b;
    case OPERATION_CAS:
        return old == b ? c : old;
    default:
        return b;
    }
}

uint64_t atomic_result(const Instruction *instruction, uint64_t old, uint64_t b, uint64_t c, bool is_global) {
    if (type_in(instruction->type, TY_HALF))
        return half_atomic_sum(old, b, instruction->type);
    /* Only in global memory does a float atomic flush subnormals. */
    if (type_in(instruction->type, TY_FLOAT))
        return add_floats(old, b, instruction->type, is_global);
    return integer_combine(instruction->operation, instruction->type, old, b, c);
}

/* The values that an atomic found, and which of them are unset but tolerated. */
typedef struct {
    uint64_t values[WARP_SIZE];
    LaneMask unset;
    Origin origins[WARP_SIZE];
} OldValues;

static void note_undefined_target(Step *step, const AccessWalk *walk, unsigned lane, OldValues *old) {
    Origin origin = access_taint(step, walk, lane, 0, walk->access.size_bytes).origin;
    if (!simulator_tolerates(step->simulator, &origin)) {
        NOTIFY(step->simulator, on_undefined_use, &origin, USE_ATOMIC, step->location);
        return;
    }
    origin.is_computed = true;
    old->origins[lane] = origin;
    old->unset |= lane_bit(lane);
}

static void leave_unset(const Step *step, const AccessWalk *walk, unsigned lane, const Origin *origin) {
    cells_set_marks(walk->cells, walk->offsets[lane], walk->access.size_bytes,
                    tolerance_keep(step, *origin, USE_ATOMIC, walk->access.storage.kind == STORAGE_GLOBAL));
}

/* Reports undefined operands, and returns the lanes that have a tolerated one. */
static LaneMask check_atomic_operands(Step *step, const Origin *origins[WARP_SIZE]) {
    LaneMask unset = 0;
    for (unsigned i = step->instruction->destination_count + 1; i < step->instruction->operand_count; i++) {
        FOR_EACH_LANE(lane, step->operands[i]->undefined & step->active) {
            const Origin *origin = &register_taint(step, step->operands[i], lane)->origin;
            if (simulator_tolerates(step->simulator, origin)) {
                origins[lane] = origin;
                unset |= lane_bit(lane);
            } else {
                step_require_defined(step, step->operands[i], lane_bit(lane), USE_ATOMIC);
            }
        }
    }
    return unset;
}

static void update_atomically(Step *step, AccessWalk *walk, unsigned lane, OldValues *olds) {
    const Instruction *instruction = step->instruction;
    const uint32_t size = walk->access.size_bytes;
    const uint64_t offset = walk->offsets[lane];
    if (!cells_touch(walk->cells, offset, size)) {
        if (instruction->operation != OPERATION_EXCH)
            note_undefined_target(step, walk, lane, olds);
        cells_set_marks(walk->cells, offset, size, MARK_DEFINED);
    }
    uint64_t old = 0;
    memcpy(&old, walk->cells->bytes + offset, size);
    uint64_t updated =
        atomic_result(instruction, old, step->operands[instruction->destination_count + 1]->lanes[lane],
                      step->operands[instruction->operand_count - 1]->lanes[lane],
                      walk->access.storage.kind == STORAGE_GLOBAL);
    memcpy(walk->cells->bytes + offset, &updated, size);
    walk->access.changed |= (LaneMask)((updated & low_bits(8 * size)) != old) << lane;
    olds->values[lane] = old;
    if (has_lane(olds->unset, lane))
        leave_unset(step, walk, lane, &olds->origins[lane]);
}

void exec_atom(Step *step) {
    const Instruction *instruction = step->instruction;
    AccessWalk walk;
    begin(step, &walk, ACCESS_ATOMIC, step->operands[instruction->destination_count], 1);
    const Origin *operand_origins[WARP_SIZE];
    const LaneMask unset_operands = check_atomic_operands(step, operand_origins);
    OldValues old;
    memset(old.values, 0, sizeof old.values);
    old.unset = 0;
    while (access_next(step, &walk)) {
        for (LaneMask rest = walk.access.lanes; rest;) {
            unsigned lane = step->simulator->options->runs_backwards ? (unsigned)g_bit_nth_msf(rest, -1)
                                                                     : first_lane(rest);
            rest &= ~lane_bit(lane);
            update_atomically(step, &walk, lane, &old);
            if (has_lane(unset_operands, lane))
                leave_unset(step, &walk, lane, operand_origins[lane]);
        }
        access_announce(step, &walk);
    }
    access_announce_request(step, &walk);
    if (!walk.access.changed)
        note_poll(step, &walk, old.values,
                  step->operands[instruction->operand_count - 1]->lanes[first_lane(step->active)]);
    if (instruction->destination_count > 0) {
        register_define(step->operands[0], step->active);
        LANEWISE(step->active, step->operands[0]->lanes[lane] = old.values[lane]);
        FOR_EACH_LANE(lane, old.unset) {
            register_set_taint(step->simulator, step->operands[0], lane,
                               &(Taint){low_bits(type_bits(instruction->type)), old.origins[lane]});
        }
    }
}

/* Threads run one at a time here, so only the race checker has a use for a fence. */
void exec_fence(Step *step) {
    NOTIFY(step->simulator, on_fence, step->warp->id, step->instruction->modifiers & MOD_BLOCK_SCOPE);
}

static bool is_in_space(uint64_t address, Space space) {
    switch (WINDOW_OF(address)) {
    case WINDOW_OF(LOCAL_WINDOW):
        return space == SPACE_LOCAL;
    case WINDOW_OF(SHARED_WINDOW):
        return space == SPACE_SHARED;
    case WINDOW_OF(PARAMETER_WINDOW):
        return space == SPACE_PARAM || space == SPACE_GLOBAL;
    default:
        return space == SPACE_GLOBAL;
    }
}

LANE_HANDLER(exec_cvta, instruction->space == SPACE_SHARED ? SHARED_WINDOW + (uint32_t)a : a)
LANE_HANDLER(exec_cvta_to, instruction->space == SPACE_SHARED ? (uint32_t)a : a)
LANE_HANDLER(exec_isspacep, is_in_space(a, instruction->space))

void exec_frame_base(Step *step) {
    uint64_t address = frame_address(step->frame) + step->instruction->detail;
    LANEWISE(step->active, step->operands[0]->lanes[lane] = address);
}

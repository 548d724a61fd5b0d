/* Local memory. The threads' copies of a word lie side by side, since they mostly use the same one at once. A
 * -G build keeps every small object there, and most are the same in all threads, so such a word is stored
 * only once. */
#include "harness/device/lockstep/core.h"

enum { WORD_BYTES = sizeof(uint32_t) };

static inline uint32_t *word_at(const Core *core, size_t offset) {
    return core->stack + offset / WORD_BYTES * core->all_warps.count * WARP_SIZE;
}

/* The lanes of a warp in which each of a word's bytes is set. */
static inline LaneMask *set_at(const Core *core, size_t offset, size_t thread) {
    return core->stack_set[offset / WORD_BYTES * core->all_warps.count + thread / WARP_SIZE];
}

/* The words from this offset on belong to the active threads alone. */
static size_t others_stack_bytes(const Core *core) {
    size_t bytes = core->at_barrier.stretch ? core->at_barrier.stretch->stack_bytes : 0;
    for (uint32_t i = 0; i < core->parked_count; i++)
        bytes = MAX(bytes, core->parked[i].stretch->stack_bytes);
    return bytes;
}

VECTORISED static void give_copies(Core *core, size_t offset) {
    CommonWord *common = &core->common_words[offset / WORD_BYTES];
    const CommonWord word = *common;
    uint32_t *words = word_at(core, offset);
    common->is_common = false;
    FOR_EACH_WARP(first, &core->all_warps) {
        if (word.set_bytes)
            LANEWISE(ALL_LANES, words[first + lane] = word.value);
        for (unsigned byte = 0; byte < WORD_BYTES; byte++)
            set_at(core, offset, first)[byte] = -(LaneMask)(word.set_bytes >> byte & 1);
    }
}

/* Comes before any use of the threads' own copies of a word. */
static inline void separate(Core *core, size_t offset) {
    if (core->common_words[offset / WORD_BYTES].is_common)
        give_copies(core, offset);
}

bool locals_enter_frame(Core *core, const Action *action) {
    const FlatFrame *frame = flat_frame(core->kernel, action->frame);
    const size_t end = frame->stack_offset + frame->function->frame_bytes;
    const size_t own_start = end > frame->stack_offset ? others_stack_bytes(core) : 0;
    for (size_t offset = frame->stack_offset; offset < end; offset += WORD_BYTES) {
        if (offset >= own_start) {
            core->common_words[offset / WORD_BYTES] = (CommonWord){.is_common = true};
            continue;
        }
        separate(core, offset);
        FOR_EACH_WARP(first, &core->active_warps) {
            LaneMask *set = set_at(core, offset, first);
            for (unsigned byte = 0; byte < WORD_BYTES; byte++)
                set[byte] &= ~core_lanes(core, first);
        }
    }
    return true;
}

/* Where the range lies in a thread's stack. Returns false unless it is within one variable of a live frame.
 */
static bool find_offset(const Core *core, const Action *action, uint64_t address, uint64_t size_bytes,
                        size_t *offset) {
    const uint64_t depth = address >> LOCAL_DEPTH_SHIFT & MAX_CALL_DEPTH;
    const uint64_t number = address >> LOCAL_VARIABLE_SHIFT & MAX_LOCAL_VARIABLES;
    const FlatFrame *frame = flat_frame(core->kernel, action->frame);
    while (frame->depth > depth)
        frame = flat_frame(core->kernel, frame->caller);
    const PtxFunction *function = frame->function;
    if (frame->depth != depth || number > function->locals->len)
        return false;
    const LocalVariable variable = function_local(function, number);
    const uint64_t within = (address & low_bits(LOCAL_VARIABLE_SHIFT)) - LOCAL_ORIGIN - variable.offset;
    *offset = frame->stack_offset + variable.offset + within;
    return within < variable.size_bytes && size_bytes <= variable.size_bytes - within;
}

/* The element is at most a word, and each thread may have another. */
static bool load_each(Core *core, const Pattern *pattern, size_t start, unsigned size_bytes,
                      uint32_t *values) {
    LaneMask unset = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        FOR_EACH_LANE(lane, core_lanes(core, first)) {
            const size_t thread = first + lane, offset = start + pattern->offsets[thread];
            separate(core, offset);
            values[thread] = (uint32_t)(word_at(core, offset)[thread] >> offset % WORD_BYTES * 8 &
                                        low_bits(8 * size_bytes));
            for (unsigned byte = 0; byte < size_bytes; byte++)
                unset |= ~set_at(core, offset, thread)[offset % WORD_BYTES + byte] & lane_bit(lane);
        }
    }
    return !unset;
}

static void store_each(Core *core, const Pattern *pattern, size_t start, unsigned size_bytes,
                       const uint32_t *values) {
    FOR_EACH_WARP(first, &core->active_warps) {
        FOR_EACH_LANE(lane, core_lanes(core, first)) {
            const size_t thread = first + lane, offset = start + pattern->offsets[thread];
            separate(core, offset);
            const unsigned position = offset % WORD_BYTES * 8;
            const uint32_t bits = (uint32_t)low_bits(8 * size_bytes) << position;
            uint32_t *word = &word_at(core, offset)[thread];
            *word = (*word & ~bits) | (values[thread] << position & bits);
            for (unsigned byte = 0; byte < size_bytes; byte++)
                set_at(core, offset, thread)[offset % WORD_BYTES + byte] |= lane_bit(lane);
        }
    }
}

VECTORISED static bool load_part(Core *core, const Pattern *pattern, size_t offset, unsigned size_bytes,
                                 uint32_t *restrict values) {
    if (pattern)
        return load_each(core, pattern, offset, size_bytes, values);
    separate(core, offset);
    const uint32_t *words = word_at(core, offset), bits = (uint32_t)low_bits(8 * size_bytes);
    const unsigned first_byte = offset % WORD_BYTES;
    LaneMask unset = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        LANEWISE(ALL_LANES, values[first + lane] = words[first + lane] >> 8 * first_byte & bits);
        for (unsigned byte = first_byte; byte < first_byte + size_bytes; byte++)
            unset |= core_lanes(core, first) & ~set_at(core, offset, first)[byte];
    }
    return !unset;
}

VECTORISED static void store_part(Core *core, const Pattern *pattern, size_t offset, unsigned size_bytes,
                                  const uint32_t *restrict values) {
    if (pattern) {
        store_each(core, pattern, offset, size_bytes, values);
        return;
    }
    separate(core, offset);
    const unsigned first_byte = offset % WORD_BYTES;
    uint32_t *words = word_at(core, offset), bits = (uint32_t)low_bits(8 * size_bytes) << 8 * first_byte;
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first);
        LANEWISE(ALL_LANES, const uint32_t chosen = -(uint32_t)((lanes & lane_bits[lane]) != 0) & bits;
                 words[first + lane] =
                     (words[first + lane] & ~chosen) | (values[first + lane] << 8 * first_byte & chosen));
        for (unsigned byte = first_byte; byte < first_byte + size_bytes; byte++)
            set_at(core, offset, first)[byte] |= lanes;
    }
}

/* A pointer or a bound that has been through a struct is worth knowing again for uniform. */
VECTORISED static bool is_uniform(const Core *core, const uint32_t *values, uint32_t *value) {
    const size_t leader = core->active_warps.firsts[0];
    const uint32_t sample = *value = values[leader + first_lane(core_lanes(core, leader))];
    FOR_EACH_WARP(first, &core->active_warps) {
        LaneMask others = 0;
        LANEWISE(ALL_LANES, others |= -(uint32_t)(values[first + lane] != sample) & lane_bits[lane]);
        if (others & core_lanes(core, first))
            return false;
    }
    return true;
}

VECTORISED static bool load(Core *core, const Pattern *pattern, size_t offset, unsigned size_bytes,
                            uint32_t slot) {
    uint32_t *lows = core->results[0], *highs = core->scratch[0], low, high = 0;
    const bool is_wide = size_bytes > WORD_BYTES;
    if (!load_part(core, pattern, offset, MIN(size_bytes, WORD_BYTES), lows) ||
        (is_wide && !load_part(core, pattern, offset + WORD_BYTES, WORD_BYTES, highs)))
        return false;
    if (is_uniform(core, lows, &low) && (!is_wide || is_uniform(core, highs, &high))) {
        value_set_affine(core, slot, (uint64_t)high << 32 | low, NULL);
    } else if (is_wide) {
        uint64_t *wholes = core->results[1];
        FOR_EACH_WARP(first, &core->active_warps) {
            LANEWISE(ALL_LANES,
                     wholes[first + lane] = (uint64_t)highs[first + lane] << 32 | lows[first + lane]);
        }
        value_take(core, slot, VALUE_WIDE, &core->results[1]);
    } else {
        value_take(core, slot, VALUE_NARROW, &core->results[0]);
    }
    return true;
}

VECTORISED static void store(Core *core, const Pattern *pattern, size_t offset, unsigned size_bytes,
                             uint32_t slot) {
    const BlockValue *value = &core->values[slot];
    store_part(core, pattern, offset, MIN(size_bytes, WORD_BYTES),
               value_elements(core, value, WORD_BYTES, core->scratch[0]));
    if (size_bytes <= WORD_BYTES)
        return;
    const uint64_t *wholes = value_elements(core, value, sizeof *wholes, core->scratch[0]);
    uint32_t *highs = core->scratch[1];
    FOR_EACH_WARP(first, &core->active_warps) {
        LANEWISE(ALL_LANES, highs[first + lane] = (uint32_t)(wholes[first + lane] >> 32));
    }
    store_part(core, pattern, offset + WORD_BYTES, WORD_BYTES, highs);
}

/* `bytes` has a bit for each from that offset on. */
static void mark_unset(Core *core, size_t offset, uint32_t bytes) {
    FOR_EACH_LANE(byte, bytes) {
        separate(core, offset + byte);
        FOR_EACH_WARP(first, &core->active_warps) {
            set_at(core, offset + byte, first)[(offset + byte) % WORD_BYTES] &= ~core_lanes(core, first);
        }
    }
}

/* For a struct's padding, which is unset in all threads alike. It reads as poison, as in the interpreter. */
static bool load_unset(Core *core, size_t offset, unsigned size_bytes, uint32_t slot, unsigned element) {
    uint32_t bytes = 0;
    for (unsigned byte = 0; byte < size_bytes; byte++) {
        const size_t at = offset + byte;
        separate(core, at);
        LaneMask set = 0;
        FOR_EACH_WARP(first, &core->active_warps) {
            set |= set_at(core, at, first)[at % WORD_BYTES] & core_lanes(core, first);
        }
        if (set)
            continue;
        const BlockValue poison = {.base = MEMORY_POISON_WORD >> at % WORD_BYTES * 8};
        store_part(core, NULL, at, 1, value_elements(core, &poison, WORD_BYTES, core->scratch[0]));
        bytes |= 1U << byte;
    }
    const bool is_loaded = load(core, NULL, offset, size_bytes, slot);
    mark_unset(core, offset, bytes);
    core->unset_bytes |= bytes << 8 * element;
    return is_loaded;
}

/* Eight bits for each of the bits. */
static uint64_t bytes_as_mask(uint8_t bytes) {
    uint64_t mask = 0;
    FOR_EACH_LANE(byte, bytes) {
        mask |= (uint64_t)UINT8_MAX << 8 * byte;
    }
    return mask;
}

static bool is_common(const Core *core, size_t offset, unsigned size_bytes) {
    return core->common_words[offset / WORD_BYTES].is_common &&
           core->common_words[(offset + size_bytes - 1) / WORD_BYTES].is_common;
}

/* Does for common words what load() and load_unset() do. */
static bool load_common(Core *core, const Action *action, size_t offset, unsigned size_bytes,
                        unsigned element) {
    const CommonWord low = core->common_words[offset / WORD_BYTES],
                     high = core->common_words[(offset + size_bytes - 1) / WORD_BYTES];
    const unsigned first_byte = offset % WORD_BYTES;
    const uint8_t unset =
        ~(low.set_bytes | (unsigned)high.set_bytes << WORD_BYTES) >> first_byte & low_bits(size_bytes);
    if (unset && !action->accepts_unset)
        return false;
    const uint64_t value = (low.value | (uint64_t)high.value << 32) >> 8 * first_byte,
                   mask = bytes_as_mask(unset);
    core->unset_bytes |= (uint32_t)unset << 8 * element;
    value_set_affine(
        core, action->instruction.operands[element],
        ((value & ~mask) | (MEMORY_POISON_PAIR >> 8 * first_byte & mask)) & low_bits(8 * size_bytes), NULL);
    return true;
}

/* Returns false, having stored nothing, unless the words are the same in every thread afterwards. */
static bool store_common(Core *core, size_t offset, unsigned size_bytes, const BlockValue *value,
                         uint8_t unset) {
    if (value->kind != VALUE_UNIFORM || (size_bytes < WORD_BYTES && !is_common(core, offset, size_bytes)) ||
        offset < others_stack_bytes(core))
        return false;
    const unsigned first_byte = offset % WORD_BYTES, part_bytes = MIN(size_bytes, WORD_BYTES);
    const uint32_t bits = (uint32_t)low_bits(8 * part_bytes) << 8 * first_byte;
    const unsigned bytes = (unsigned)low_bits(part_bytes) << first_byte;
    for (unsigned done = 0; done < size_bytes; done += WORD_BYTES) {
        CommonWord *word = &core->common_words[(offset + done) / WORD_BYTES];
        *word = (CommonWord){
            (word->value & ~bits) | ((uint32_t)(value->base >> 8 * done) << 8 * first_byte & bits),
            (uint8_t)((word->set_bytes | bytes) & ~(unset >> done << first_byte & bytes)), true};
    }
    return true;
}

bool locals_access(Core *core, const Action *action, uint64_t address, const Pattern *pattern) {
    const Instruction *instruction = &action->instruction;
    const unsigned element_bytes = type_bits(instruction->type) / 8,
                   elements = access_element_count(instruction);
    const AccessKind kind = access_kind_of(instruction);
    const uint32_t size_bytes = element_bytes * elements;
    size_t offset;
    if (!access_suits_space(kind, instruction->space, SPACE_LOCAL) ||
        ((address | (pattern ? pattern->misalignment : 0)) & (size_bytes - 1)) ||
        !find_offset(core, action, address, pattern ? pattern->span_bytes : size_bytes, &offset))
        return false;
    if (pattern && pattern->span_bytes == size_bytes)
        pattern = NULL;
    for (unsigned i = 0; i < elements; i++, offset += element_bytes) {
        if (kind == ACCESS_WRITE) {
            const uint32_t slot = instruction->operands[1 + i];
            const uint8_t unset = (uint8_t)(core->unset_bytes >> 8 * i);
            if (!pattern && store_common(core, offset, element_bytes, &core->values[slot], unset))
                continue;
            store(core, pattern, offset, element_bytes, slot);
            mark_unset(core, offset, unset);
        } else if (!pattern && is_common(core, offset, element_bytes)) {
            if (!load_common(core, action, offset, element_bytes, i))
                return false;
        } else if (!load(core, pattern, offset, element_bytes, instruction->operands[i]) &&
                   (pattern || !action->accepts_unset ||
                    !load_unset(core, offset, element_bytes, instruction->operands[i], i))) {
            return false;
        }
    }
    if (kind == ACCESS_WRITE)
        core->unset_bytes = 0;
    core->stores_unset_bits = false;
    return true;
}

/* As in the interpreter, a byte with any set bit counts as set. */
bool locals_give_unset(Core *core, const Action *action) {
    const BlockValue *shadow = &core->values[action->sources[0]];
    const unsigned bits = type_bits(action->instruction.type);
    if (value_has_none_of(core, shadow, low_bits(bits)))
        return true;
    for (unsigned byte = 0; byte < bits / 8; byte++)
        if ((uint8_t)(shadow->base >> 8 * byte) == UINT8_MAX)
            core->unset_bytes |= 1U << (8 * action->instruction.detail + byte);
    core->stores_unset_bits = true;
    return shadow->kind == VALUE_UNIFORM;
}

bool locals_take_unset(Core *core, const Action *action) {
    const unsigned position = 8 * (unsigned)action->instruction.detail;
    const uint64_t shadow = bytes_as_mask((uint8_t)(core->unset_bytes >> position));
    core->unset_bytes &= ~((uint32_t)UINT8_MAX << position);
    value_set_affine(core, action->instruction.operands[0], shadow, NULL);
    return true;
}

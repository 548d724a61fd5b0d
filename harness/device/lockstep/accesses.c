/* Checks a block's load, store or atomic all at once, and moves its values. */
#include "harness/device/lockstep/core.h"

/* A CAS or an exchange is most often part of a lock, which only the interpreter follows. */
bool block_access_supports(const Instruction *instruction) {
    const uint32_t size_bytes = type_bits(instruction->type) / 8 * access_element_count(instruction);
    return size_bytes > 0 && !(size_bytes & (size_bytes - 1)) && instruction->operation != OPERATION_CAS &&
           instruction->operation != OPERATION_EXCH;
}

/* The type that holds an `Element` in a register, which has at least 32 bits. */
#define HELD __typeof__((Element)0 + 0U)

/* Runs are short, so they go in groups that are one vector each, and then one by one. */
enum { GROUP = 8 };

#define COPY_RUN(to, from, count, is_dense, to_step, from_step)                                    \
    do {                                                                                           \
        size_t done = 0;                                                                           \
        for (; (is_dense) && done + GROUP <= (count); done += GROUP) {                             \
            INDEPENDENT_LANES for (size_t i = 0; i < GROUP; i++)(to)[done + i] = (from)[done + i]; \
        }                                                                                          \
        for (; done < (count); done++) {                                                           \
            (to)[done * (to_step)] = (from)[done * (from_step)];                                   \
            __asm__(""); /* too few to be worth vectorising */                                     \
        }                                                                                          \
    } while (0)

VECTORISED static void load_elements(const Pattern *pattern, const uint8_t *bytes, size_t element_bytes,
                                     size_t elements, void *results) {
    const ThreadRun *const spreads_end = pattern->spreads + pattern->spread_count;
    const ThreadRun *const broadcasts_end = pattern->broadcasts + pattern->broadcast_count;
    WITH_ELEMENT_TYPE(
        element_bytes,
        /* These may run over into later threads, so they come first. */
        for (const ThreadRun *run = pattern->broadcasts; run < broadcasts_end; run++) {
            const HELD value = *(const Element *)(bytes + run->offset);
            HELD *to = (HELD *)results + run->thread;
            for (size_t done = 0, count = run->count; done < count; done += GROUP)
                for (size_t i = 0; i < GROUP; i++)
                    to[done + i] = value;
        } for (const ThreadRun *run = pattern->spreads; run < spreads_end; run++) {
            const Element *from = (const Element *)(bytes + run->offset);
            HELD *to = (HELD *)results + run->thread;
            const size_t count = run->count;
            COPY_RUN(to, from, count, elements == 1, 1, elements);
        });
}

VECTORISED static void store_elements(const Pattern *pattern, uint8_t *bytes, size_t element_bytes,
                                      size_t elements, const void *values) {
    const ThreadRun *const end = pattern->spreads + pattern->spread_count;
    WITH_ELEMENT_TYPE(
        element_bytes, for (const ThreadRun *run = pattern->spreads; run < end; run++) {
            Element *to = (Element *)(bytes + run->offset);
            const HELD *from = (const HELD *)values + run->thread;
            const size_t count = run->count;
            COPY_RUN(to, from, count, elements == 1, elements, 1);
        });
    /* These race, so only a lenient pass has any. */
    for (const ThreadRun *run = pattern->broadcasts; run < pattern->broadcasts + pattern->broadcast_count;
         run++)
        WITH_ELEMENT_TYPE(element_bytes, *(Element *)(bytes + run->offset) =
                                             (Element)((const HELD *)values)[run->thread + run->count - 1]);
}

static void move_values(Core *core, const Instruction *instruction, const BlockAccess *access) {
    const size_t element_bytes = type_bits(instruction->type) / 8, elements = instruction->operand_count - 1U;
    const size_t held_bytes = MAX(element_bytes, sizeof(uint32_t));
    uint8_t *bytes = access->view->bytes + access->offset;
    for (size_t i = 0; i < elements; i++, bytes += element_bytes) {
        if (access->kind == ACCESS_WRITE) {
            store_elements(access->pattern, bytes, element_bytes, elements,
                           value_elements(core, &core->values[instruction->operands[1 + i]], held_bytes,
                                          core->scratch[0]));
        } else if (access->pattern->span_bytes == access->size_bytes) {
            uint64_t value;
            WITH_ELEMENT_TYPE(element_bytes, value = *(const Element *)bytes);
            value_set_affine(core, instruction->operands[i], value, NULL);
        } else {
            load_elements(access->pattern, bytes, element_bytes, elements, core->results[0]);
            value_take(core, instruction->operands[i], value_kind_for(held_bytes), &core->results[0]);
        }
    }
}

/* Threads that use these in global memory mostly mean to signal to one another. */
static bool may_signal(const Instruction *instruction, AccessKind kind) {
    return instruction->modifiers & (kind == ACCESS_ATOMIC ? MOD_BLOCK_SCOPE : MOD_STRONG);
}

static bool suits_claims(const BlockAccess *access) {
    const Claims *claims = access->view->claims;
    const Role role = role_for(access->kind, claims->space);
    return access->size_bytes >> claims->granule_shift > 0 &&
           (role == claims->role || (role == ROLE_READ && claims->role == ROLE_WRITTEN));
}

static void count(Core *core, const Action *action, const BlockAccess *access) {
    if (!core->are_active_busy)
        for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++)
            core->busy.warps[i] |= core->active.warps[i];
    core->are_active_busy = true;
    SiteCounts *counts = &core->counts.sites[action->site];
    if (access->kind != ACCESS_ATOMIC)
        pattern_count_traffic(core, action, access, counts);
    else if (access->view->claims->space == SPACE_SHARED)
        counts->shared_atomics += core->active_count;
    else
        counts->global_atomics += core->active_count;
}

/* A loop that keeps reaching further into an array must end. */
static inline void note_progress(Core *core, View *view, uint64_t offset) {
    if (offset > view->farthest || view->block_epoch != core->block_epoch) {
        view->farthest = offset;
        view->block_epoch = core->block_epoch;
        core->steps_at_progress = core->steps;
    }
}

bool block_access(Core *core, const Action *action) {
    const Instruction *instruction = &action->instruction;
    const BlockValue *base = &core->values[action->sources[0]];
    uint64_t address = base->base + instruction->detail;
    if (base->kind == VALUE_UNIFORM && WINDOW_OF(address) == WINDOW_OF(LOCAL_WINDOW))
        return locals_access(core, action, address, NULL);
    BlockAccess access = {.kind = access_kind_of(instruction),
                          .size_bytes = type_bits(instruction->type) / 8 * access_element_count(instruction)};
    if (core->stores_unset_bits || !(access.pattern = pattern_of(core, action, access.size_bytes, &address)))
        return false;
    if (WINDOW_OF(address) == WINDOW_OF(LOCAL_WINDOW))
        return locals_access(core, action, address, access.pattern);

    View **view = &core->site_views[action->site];
    if (G_UNLIKELY(!*view || address - (*view)->address >= (*view)->size_bytes)) {
        *view = claims_view(core, instruction, address, access.size_bytes);
        if (!*view)
            return false;
        if ((*view)->claims->space != SPACE_SHARED && may_signal(instruction, access.kind))
            return core_give_up(core);
    }
    access.view = *view;
    access.offset = address - access.view->address;
    if (access.pattern->span_bytes > access.view->size_bytes - access.offset ||
        ((address | access.pattern->misalignment) & (access.size_bytes - 1)))
        return false;

    note_progress(core, access.view, access.offset);

    const Claims *claims = access.view->claims;
    if (G_UNLIKELY(!suits_claims(&access))) {
        /* The pass will be made again. It goes on, storing nothing here, to learn what else it has misjudged.
         */
        if (!claims_revise(core, &access))
            return false;
        if (access.kind == ACCESS_READ)
            move_values(core, instruction, &access);
        return access.kind != ACCESS_ATOMIC;
    }
    if (claims->role == ROLE_WRITTEN ? !stamps_note(core, &access)
                                     : claims->rows && !claims_mark(core, &access))
        return false;
    if (core->lockstep->counts_traffic && (claims->space == SPACE_GLOBAL || claims->space == SPACE_SHARED))
        count(core, action, &access);
    if (G_UNLIKELY(core->lockstep->audience) && claims->rows)
        summary_tell_access(core, action, &access);
    if (access.kind == ACCESS_ATOMIC)
        return atomics_run(core, action, &access);
    move_values(core, instruction, &access);
    return true;
}

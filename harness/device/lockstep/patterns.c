/* Works out where the threads of an access reach. Blocks and rounds repeat the same few patterns at other
 * addresses, so each is worked out once, and an access then costs as much as its runs of neighbours. */
#include "harness/device/lockstep/core.h"
#include "harness/memory/scramble.h"

enum { MOST_SPAN_BYTES = 1 << 30, RECENT_TOUCHES = 64 };

static Pattern *new_pattern(Core *core) {
    const size_t threads = (size_t)core->all_warps.count * WARP_SIZE;
    Pattern *pattern = core_allocate(core, sizeof *pattern);
    pattern->manner = 0;
    pattern->offsets = core_allocate(core, threads * sizeof *pattern->offsets);
    pattern->spreads = core_allocate(core, threads * sizeof *pattern->spreads);
    pattern->broadcasts = core_allocate(core, threads / 2 * sizeof *pattern->broadcasts);
    pattern->touches = core_allocate(core, threads * sizeof *pattern->touches);
    return pattern;
}

static inline uint16_t company_between(unsigned first_thread, unsigned last_thread) {
    return first_thread / WARP_SIZE == last_thread / WARP_SIZE ? STAMP_OTHER_LANES : STAMP_OTHER_WARPS;
}

/* Threads that a branch has left out make holes in what would be one run. */
static inline bool fill_holes(Touch *last, Touch touch, uint32_t size_bytes) {
    const unsigned distance = touch.thread - last->thread;
    if (last->company || touch.company || distance + touch.count > 32 ||
        touch.offset - last->offset != distance * size_bytes)
        return false;
    last->holes |= (uint32_t)(low_bits(distance) & ~low_bits(last->count));
    last->count = (uint16_t)(distance + touch.count);
    return true;
}

/* Rows of a block often reach the same elements, and need then be checked only once. */
static inline void add_touch(Pattern *pattern, uint16_t recent[RECENT_TOUCHES], Touch touch,
                             unsigned last_thread, uint32_t size_bytes) {
    uint16_t *known = &recent[scramble(touch.offset) % RECENT_TOUCHES];
    Touch *twin = &pattern->touches[*known];
    if (pattern->touch_count > 0 && twin->offset == touch.offset && twin->count == touch.count &&
        !twin->holes) {
        twin->company |= company_between(twin->thread, last_thread);
    } else if (pattern->touch_count == 0 ||
               !fill_holes(&pattern->touches[pattern->touch_count - 1], touch, size_bytes)) {
        *known = (uint16_t)pattern->touch_count;
        pattern->touches[pattern->touch_count++] = touch;
    }
}

/* The threads from `thread` to `end` are all active. */
static inline void add_runs(Pattern *pattern, uint16_t recent[RECENT_TOUCHES], unsigned thread, unsigned end,
                            uint32_t size_bytes) {
    const uint32_t *offsets = pattern->offsets;
    for (unsigned next; thread < end; thread = next) {
        next = thread + 1;
        const uint32_t step = next < end && offsets[next] == offsets[thread] ? 0 : size_bytes;
        while (next < end && offsets[next] - offsets[next - 1] == step)
            next++;
        const ThreadRun run = {offsets[thread], (uint16_t)thread, (uint16_t)(next - thread)};
        if (step == 0)
            pattern->broadcasts[pattern->broadcast_count++] = run;
        else
            pattern->spreads[pattern->spread_count++] = run;
        add_touch(pattern, recent,
                  (Touch){run.offset, run.thread, step ? run.count : 1,
                          step ? 0 : company_between(thread, next - 1), 0},
                  next - 1, size_bytes);
    }
}

/* From the offsets. */
static void find_runs(const Core *core, Pattern *pattern, uint32_t size_bytes) {
    uint16_t recent[RECENT_TOUCHES] = {0};
    pattern->spread_count = pattern->broadcast_count = pattern->touch_count = 0;
    pattern->has_global_traffic = pattern->has_shared_traffic = 0;
    unsigned start = 0, end = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        for (uint64_t rest = core_lanes(core, first); rest;) {
            const unsigned lane = (unsigned)__builtin_ctzll(rest),
                           count = (unsigned)__builtin_ctzll(~(rest >> lane));
            if (first + lane != end) {
                add_runs(pattern, recent, start, end, size_bytes);
                start = (unsigned)first + lane;
            }
            end = (unsigned)first + lane + count;
            rest &= UINT64_MAX << (lane + count);
        }
    }
    add_runs(pattern, recent, start, end, size_bytes);
}

typedef struct {
    int32_t lowest; /* before */
    uint32_t greatest, misalignment, digest;
} Normalised;

/* Makes the offsets count from the lowest active one, and gives the other threads 0. */
VECTORISED static Normalised normalise(const Core *core, const int32_t *from, uint32_t *restrict offsets) {
    int32_t lowest = INT32_MAX;
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first);
        LANEWISE(ALL_LANES, const int32_t idle = -(int32_t)((lanes & lane_bits[lane]) == 0);
                 const int32_t offset = (from[first + lane] & ~idle) | (INT32_MAX & idle);
                 lowest = MIN(lowest, offset));
    }
    uint32_t highest = 0, bits = 0, digest = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first);
        LANEWISE(ALL_LANES, const uint32_t offset = ((uint32_t)from[first + lane] - (uint32_t)lowest) &
                                                    -(uint32_t)((lanes & lane_bits[lane]) != 0);
                 offsets[first + lane] = offset; highest = MAX(highest, offset); bits |= offset;
                 digest += offset * ((uint32_t)first + lane + 1));
    }
    return (Normalised){lowest, highest, bits, digest};
}

/* Addresses as distances from one of them. Returns false if some active thread's is too far. */
VECTORISED static bool narrow(const Core *core, const uint64_t *addresses, uint64_t *origin,
                              int32_t *restrict distances) {
    const size_t leader = core->active_warps.firsts[0];
    const uint64_t from = *origin = addresses[leader + first_lane(core_lanes(core, leader))];
    uint32_t far = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first);
        LANEWISE(ALL_LANES, const uint64_t distance = addresses[first + lane] - from;
                 distances[first + lane] = (int32_t)distance;
                 far |=
                 (uint32_t)((distance + (1ULL << 31)) >> 32) & -(uint32_t)((lanes & lane_bits[lane]) != 0));
    }
    return !far;
}

VECTORISED static bool has_offsets(const Core *core, const Pattern *pattern, const uint32_t *offsets) {
    uint32_t differences = 0;
    FOR_EACH_WARP(first, &core->active_warps) {
        LANEWISE(ALL_LANES, differences |= pattern->offsets[first + lane] ^ offsets[first + lane]);
    }
    return !differences;
}

static inline bool is_for(const Core *core, const Pattern *pattern, const Offsets *source, uint64_t manner) {
    LaneMask differences = 0;
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++)
        differences |= pattern->threads.warps[i] ^ core->active.warps[i];
    return pattern->manner == manner && pattern->source == source && !differences;
}

static inline Pattern *pattern_at(Core *core, size_t slot) {
    return core->patterns[slot] ? core->patterns[slot] : (core->patterns[slot] = new_pattern(core));
}

static void describe(const Core *core, Pattern *pattern, const Offsets *source, uint64_t manner,
                     const uint32_t *offsets, Normalised normalised) {
    const uint32_t size_bytes = (uint8_t)manner;
    pattern->source = source;
    pattern->threads = core->active;
    pattern->manner = manner;
    pattern->lowest = normalised.lowest;
    pattern->span_bytes = normalised.greatest + size_bytes;
    pattern->misalignment = normalised.misalignment;
    memcpy(pattern->offsets, offsets, core->all_warps.count * sizeof(uint32_t[WARP_SIZE]));
    find_runs(core, pattern, size_bytes);
}

/* It is known again by its table of offsets, which is NULL for a uniform address. */
static inline Pattern *affine_pattern(Core *core, const Offsets *source, uint64_t manner) {
    Pattern *pattern =
        pattern_at(core, scramble((uintptr_t)source + core->active_digest + manner) % AFFINE_PATTERN_SLOTS);
    if (pattern->manner && is_for(core, pattern, source, manner))
        return pattern;
    const int32_t *distances =
        source ? source->threads
               : memset(core->scratch[1], 0, core->all_warps.count * sizeof(int32_t[WARP_SIZE]));
    const Normalised normalised = normalise(core, distances, core->scratch[2]);
    if (normalised.greatest > MOST_SPAN_BYTES)
        return NULL;
    describe(core, pattern, source, manner, core->scratch[2], normalised);
    return pattern;
}

/* It is known again by the offsets themselves, since an index such as `2 * i - i % stride` has only a few. */
static inline Pattern *other_pattern(Core *core, const BlockValue *base, uint64_t manner, uint64_t *origin) {
    if (!narrow(core, value_elements(core, base, sizeof(uint64_t), core->scratch[0]), origin,
                core->scratch[1]))
        return NULL;
    uint32_t *offsets = core->scratch[2];
    const Normalised normalised = normalise(core, core->scratch[1], offsets);
    if (normalised.greatest > MOST_SPAN_BYTES)
        return NULL;
    Pattern *pattern =
        pattern_at(core, AFFINE_PATTERN_SLOTS + scramble(manner + normalised.digest + core->active_digest) %
                                                    OTHER_PATTERN_SLOTS);
    if (pattern->manner && is_for(core, pattern, NULL, manner) && has_offsets(core, pattern, offsets))
        pattern->lowest = normalised.lowest;
    else
        describe(core, pattern, NULL, manner, offsets, normalised);
    return pattern;
}

VECTORISED Pattern *pattern_of(Core *core, const Action *action, uint32_t size_bytes, uint64_t *address) {
    const Instruction *instruction = &action->instruction;
    const BlockValue *base = &core->values[action->sources[0]];
    const uint64_t in_vector =
        instruction->vector_bytes ? instruction->detail % instruction->vector_bytes : 0;
    const uint64_t manner = size_bytes | instruction->vector_bytes << 8 | in_vector << 16;
    uint64_t origin = base->base;
    Pattern *pattern = base->kind <= VALUE_AFFINE ? affine_pattern(core, base->offsets, manner)
                                                  : other_pattern(core, base, manner, &origin);
    if (pattern)
        *address = origin + (uint64_t)pattern->lowest + instruction->detail;
    return pattern;
}

/* Moving all the addresses by whole sectors changes neither kind of count. */
static void work_out_traffic(const Core *core, const Instruction *instruction, const BlockAccess *access,
                             GlobalTraffic *global, SharedTraffic *shared) {
    const uint64_t lowest = access->view->address + access->offset;
    uint64_t addresses[WARP_SIZE];
    Access request = {.addresses = addresses};
    FOR_EACH_WARP(first, &core->active_warps) {
        const LaneMask lanes = core_lanes(core, first);
        LANEWISE(ALL_LANES, addresses[lane] = lowest + access->pattern->offsets[first + lane]);
        request.size_bytes = access_request_bytes(instruction, addresses, lanes, access->size_bytes);
        if (request.size_bytes > 0 && global)
            efficiency_count_global(global, &request, lanes);
        else if (request.size_bytes > 0)
            efficiency_count_shared(shared, &request, lanes);
    }
}

void pattern_count_traffic(const Core *core, const Action *action, const BlockAccess *access,
                           SiteCounts *counts) {
    Pattern *pattern = access->pattern;
    const unsigned place = access->offset % SECTOR_BYTES;
    if (access->view->shared_rows) {
        SharedTraffic *traffic = &pattern->shared_traffic[place];
        if (!has_lane(pattern->has_shared_traffic, place)) {
            *traffic = (SharedTraffic){0};
            work_out_traffic(core, &action->instruction, access, NULL, traffic);
            pattern->has_shared_traffic |= 1U << place;
        }
        counts->shared.requests += traffic->requests;
        counts->shared.wavefronts += traffic->wavefronts;
        counts->shared.fewest_wavefronts += traffic->fewest_wavefronts;
        return;
    }
    GlobalTraffic *traffic = &pattern->global_traffic[place];
    if (!has_lane(pattern->has_global_traffic, place)) {
        *traffic = (GlobalTraffic){0};
        work_out_traffic(core, &action->instruction, access, traffic, NULL);
        pattern->has_global_traffic |= 1U << place;
    }
    counts->global.requests += traffic->requests;
    counts->global.sectors += traffic->sectors;
    counts->global.fewest_sectors += traffic->fewest_sectors;
    counts->global.bytes += traffic->bytes;
}

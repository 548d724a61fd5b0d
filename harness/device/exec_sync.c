/* Instructions at which threads wait for one another: barriers, shuffles, votes and matches.
 *
 * A path that reaches one waits just past it. Threads that have exited are never waited for. */
#include "harness/device/machine.h"

/* What each waiting lane brings to a warp-wide operation. Lanes may have come by different instructions. */
typedef struct {
    LaneMask waiting;
    Path *paths[WARP_SIZE];
    const Instruction *instructions[WARP_SIZE];
    LaneMask members[WARP_SIZE];
} Meeting;

static const Instruction *awaited(const Path *path) {
    return instruction_at(path->frame, path->pc - 1);
}

static Register *operand_of(const Path *path, unsigned operand) {
    return &path->frame->registers[awaited(path)->operands[operand]];
}

static Register *source_of(const Path *path, unsigned source) {
    return operand_of(path, awaited(path)->destination_count + source);
}

static void set_result(const Path *path, unsigned destination, unsigned lane, uint64_t value) {
    Register *result = operand_of(path, destination);
    result->lanes[lane] = value;
    register_define(result, lane_bit(lane));
}

static bool is_shuffle(Opcode opcode) {
    return opcode >= OP_SHFL_UP && opcode <= OP_SHFL_IDX;
}

static void wait_at(Step *step, PathState state) {
    const Instruction *instruction = step->instruction;
    for (unsigned i = instruction->destination_count; i < instruction->operand_count; i++) {
        /* A shuffle only passes its first source along. */
        if (i == instruction->destination_count && is_shuffle(instruction->opcode)) {
            FOR_EACH_LANE(lane, step->operands[i]->undefined & step->active) {
                register_taint(step, step->operands[i], lane);
            }
        } else {
            step_require_defined(step, step->operands[i], step->active, USE_BRANCH);
        }
    }
    path_split(step->warp, step->path, step->active)->state = state;
    step->reschedule = true;
}

/* The lane that a shuffle reads from, as the PTX manual defines it; its own if that is out of range. */
static unsigned shuffle_source(const Path *path, unsigned lane, bool *is_in_range) {
    int b = (int)(source_of(path, 1)->lanes[lane] & 31), own = (int)lane;
    uint64_t c = source_of(path, 2)->lanes[lane];
    int segment = (int)(c >> 8 & 31);
    int limit = (own & segment) | ((int)(c & 31) & ~segment);
    Opcode opcode = awaited(path)->opcode;
    int source = (own & segment) | (b & ~segment);
    if (opcode == OP_SHFL_UP)
        source = own - b;
    else if (opcode == OP_SHFL_DOWN)
        source = own + b;
    else if (opcode == OP_SHFL_BFLY)
        source = own ^ b;
    *is_in_range = opcode == OP_SHFL_UP ? source >= limit : source <= limit;
    return *is_in_range ? (unsigned)source : lane;
}

static void shuffle(Machine *machine, const Warp *warp, const Meeting *meeting, LaneMask group) {
    /* A result may go to the register that another lane has yet to read. */
    uint64_t values[WARP_SIZE];
    Taint taints[WARP_SIZE];
    LaneMask undefined = 0;
    FOR_EACH_LANE(lane, group) {
        const Register *value = source_of(meeting->paths[lane], 0);
        values[lane] = value->lanes[lane];
        if (has_lane(value->undefined, lane)) {
            taints[lane] = value->taints[lane];
            undefined |= lane_bit(lane);
        }
    }
    FOR_EACH_LANE(lane, group) {
        const Path *path = meeting->paths[lane];
        bool is_in_range;
        unsigned source = shuffle_source(path, lane, &is_in_range);
        set_result(path, 1, lane, is_in_range);
        set_result(path, 0, lane, has_lane(group, source) ? values[source] : 0);
        if (!has_lane(group, source)) {
            Origin origin = {.kind = ORIGIN_SHUFFLE,
                             .line = line_of(path->frame, awaited(path)),
                             .thread = warp->id.first_thread + lane,
                             .offset = source};
            register_set_taint(machine, operand_of(path, 0), lane, &(Taint){UINT32_MAX, origin});
        } else if (has_lane(undefined, source)) {
            register_set_taint(machine, operand_of(path, 0), lane, &taints[source]);
        }
    }
}

static void vote(const Meeting *meeting, LaneMask group, Opcode opcode) {
    LaneMask ayes = 0;
    FOR_EACH_LANE(lane, group) {
        ayes |= (LaneMask)(source_of(meeting->paths[lane], 0)->lanes[lane] & 1) << lane;
    }
    uint64_t result = ayes;
    if (opcode == OP_VOTE_ALL)
        result = ayes == group;
    else if (opcode == OP_VOTE_ANY)
        result = ayes != 0;
    else if (opcode == OP_VOTE_UNI)
        result = ayes == group || ayes == 0;
    FOR_EACH_LANE(lane, group) {
        set_result(meeting->paths[lane], 0, lane, result);
    }
}

static void match(const Meeting *meeting, LaneMask group, Opcode opcode) {
    uint64_t values[WARP_SIZE];
    FOR_EACH_LANE(lane, group) {
        values[lane] = source_of(meeting->paths[lane], 0)->lanes[lane] &
                       low_bits(type_bits(meeting->instructions[lane]->type));
    }
    FOR_EACH_LANE(lane, group) {
        LaneMask alike = 0;
        FOR_EACH_LANE(other, group) {
            alike |= (LaneMask)(values[other] == values[lane]) << other;
        }
        if (opcode == OP_MATCH_ALL)
            set_result(meeting->paths[lane], 1, lane, alike == group);
        set_result(meeting->paths[lane], 0, lane, opcode == OP_MATCH_ANY || alike == group ? alike : 0);
    }
}

static void gather(Warp *warp, Meeting *meeting) {
    meeting->waiting = 0;
    for (unsigned i = 0; i < warp->path_count; i++) {
        Path *path = &warp->paths[i];
        if (path->state != PATH_AT_WARP_SYNC)
            continue;
        const Instruction *instruction = awaited(path);
        const Register *members = operand_of(path, instruction->operand_count - 1);
        meeting->waiting |= path->lanes;
        FOR_EACH_LANE(lane, path->lanes) {
            meeting->paths[lane] = path;
            meeting->instructions[lane] = instruction;
            meeting->members[lane] = (LaneMask)members->lanes[lane] & warp->live;
        }
    }
}

/* The waiting lanes that have come to do the same as this one, with the same members. */
static LaneMask group_of(const Meeting *meeting, unsigned lane) {
    LaneMask group = 0;
    FOR_EACH_LANE(other, meeting->waiting) {
        if (meeting->members[other] == meeting->members[lane] &&
            meeting->instructions[other]->opcode == meeting->instructions[lane]->opcode)
            group |= lane_bit(other);
    }
    return group;
}

void warp_complete_syncs(Machine *machine, Warp *warp) {
    Meeting meeting;
    gather(warp, &meeting);
    LaneMask released = 0;
    for (LaneMask rest = meeting.waiting, group; rest; rest &= ~group) {
        unsigned lane = first_lane(rest);
        group = group_of(&meeting, lane);
        if (meeting.members[lane] & ~group)
            continue;
        Opcode opcode = meeting.instructions[lane]->opcode;
        if (is_shuffle(opcode))
            shuffle(machine, warp, &meeting, group);
        else if (opcode == OP_MATCH_ANY || opcode == OP_MATCH_ALL)
            match(&meeting, group, opcode);
        else if (opcode != OP_SYNCWARP)
            vote(&meeting, group, opcode);
        checkers_on_warp_sync(machine->checkers, warp->id, group, group == warp->live);
        released |= group;
    }
    for (unsigned i = 0, count = warp->path_count; i < count; i++)
        if (warp->paths[i].lanes & released)
            path_split(warp, &warp->paths[i], warp->paths[i].lanes & released)->state = PATH_READY;
}

void exec_warp_wide(Step *step) {
    wait_at(step, PATH_AT_WARP_SYNC);
    warp_complete_syncs(step->machine, step->warp);
}

void exec_barrier(Step *step) {
    wait_at(step, PATH_AT_BARRIER);
}

void exec_activemask(Step *step) {
    LANEWISE(step->active, step->operands[0]->lanes[lane] = step->path->lanes);
}

void exec_nanosleep(Step *step) {
    step->path->has_yielded = step->reschedule = true;
}

/* Every thread must reach __syncthreads by the same calls. A cooperative group's sync is not so bound. */
static bool is_same_barrier(const Path *a, const Path *b) {
    const Instruction *first = awaited(a), *second = awaited(b);
    if (a->state != PATH_AT_BARRIER || b->state != PATH_AT_BARRIER || first->operation != second->operation ||
        (uint32_t)source_of(a, 0)->lanes[first_lane(a->lanes)] !=
            (uint32_t)source_of(b, 0)->lanes[first_lane(b->lanes)])
        return false;
    bool is_aligned =
        first->opcode == OP_BAR || first->opcode == OP_BAR_RED || (first->modifiers & MOD_ALIGNED);
    if (!is_aligned)
        return true;
    if (first != second || a->frame->depth != b->frame->depth)
        return false;
    for (const Frame *x = a->frame, *y = b->frame; x->caller; x = x->caller, y = y->caller)
        if (x->call != y->call)
            return false;
    return true;
}

static Waiter waiter_of(const Warp *warp, const Path *path) {
    return (Waiter){warp->id.first_thread + first_lane(path->lanes), line_of(path->frame, awaited(path)),
                    path->state == PATH_AT_WARP_SYNC};
}

static void stop_in_deadlock(Machine *machine, const Warp *warp_a, const Path *a, const Warp *warp_b,
                             const Path *b) {
    Waiter first = waiter_of(warp_a, a), second = waiter_of(warp_b, b);
    /* In a helper that both have called, it is the calls that differ. */
    for (const Frame *x = a->frame, *y = b->frame; first.line == second.line && x->caller && y->caller;
         x = x->caller, y = y->caller) {
        if (x->caller_line != y->caller_line) {
            first.line = x->caller_line;
            second.line = y->caller_line;
        }
    }
    checkers_on_deadlock(machine->checkers, first, second);
    machine_stop(machine, LAUNCH_NEVER_ENDS);
}

/* A warp-wide operation that is stuck names a lane that waits somewhere else. */
static void stop_in_warp_deadlock(Machine *machine, const Warp *warp, const Path *stuck) {
    const Register *members = operand_of(stuck, awaited(stuck)->operand_count - 1);
    const Path *missing = stuck;
    for (unsigned i = 0; i < warp->path_count; i++)
        if (&warp->paths[i] != stuck && (warp->paths[i].lanes & members->lanes[first_lane(stuck->lanes)]))
            missing = &warp->paths[i];
    stop_in_deadlock(machine, warp, stuck, warp, missing);
}

static bool all_wait_at_one_barrier(Machine *machine, const Block *block) {
    const Warp *first_warp = NULL;
    for (const Warp *warp = block->warps; warp < block->warps + machine->block_warps; warp++) {
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (!first_warp)
                first_warp = warp;
            if (path->state == PATH_AT_WARP_SYNC)
                stop_in_warp_deadlock(machine, warp, path);
            else if (!is_same_barrier(first_warp->paths, path))
                stop_in_deadlock(machine, first_warp, first_warp->paths, warp, path);
            if (machine->stopped)
                return false;
        }
    }
    return true;
}

void warp_note_skip(const Step *step) {
    uint32_t pc = (uint32_t)(step->instruction - instruction_at(step->frame, 0));
    uint32_t target = (uint32_t)step->instruction->detail;
    Skip *skip = &step->warp->skip;
    if (skip->function != step->frame->function)
        *skip = (Skip){0, step->frame->function, pc, target};
    *skip =
        (Skip){skip->lanes | step->active, skip->function, MIN(skip->from_pc, pc), MAX(skip->to_pc, target)};
}

/* A GPU does not wait for threads that have ended, so the launch goes on. A `return` before the barrier is
 * relied on everywhere, but CUDA leaves a barrier inside an `if` that only some threads enter undefined. */
static void notice_skipped_barrier(Machine *machine, Block *block) {
    const Warp *waiting = block->warps;
    while (waiting->path_count == 0)
        waiting++;
    const Path *path = waiting->paths;
    for (Warp *warp = block->warps; warp < block->warps + machine->block_warps; warp++) {
        Skip skip = warp->skip;
        warp->skip = (Skip){0};
        if ((skip.lanes & ~warp->live) && skip.function == path->frame->function && path->pc > skip.from_pc &&
            path->pc <= skip.to_pc)
            checkers_on_skipped_barrier(machine->checkers, warp->id, skip.lanes & ~warp->live,
                                        waiter_of(waiting, path).line,
                                        line_of(path->frame, instruction_at(path->frame, skip.from_pc)));
    }
}

static void count_predicates(const Machine *machine, const Block *block, uint64_t *ayes, uint64_t *noes) {
    for (const Warp *warp = block->warps; warp < block->warps + machine->block_warps; warp++)
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            FOR_EACH_LANE(lane, awaited(path)->operation ? path->lanes : 0) {
                ++*(source_of(path, 1)->lanes[lane] & 1 ? ayes : noes);
            }
}

void block_complete_barrier(Machine *machine, Block *block) {
    if (!all_wait_at_one_barrier(machine, block))
        return;
    notice_skipped_barrier(machine, block);
    uint64_t ayes = 0, noes = 0;
    count_predicates(machine, block, &ayes, &noes);
    for (Warp *warp = block->warps; warp < block->warps + machine->block_warps; warp++) {
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            Operation operation = awaited(path)->operation;
            uint64_t result = operation == OPERATION_AND  ? noes == 0
                              : operation == OPERATION_OR ? ayes > 0
                                                          : ayes;
            FOR_EACH_LANE(lane, operation ? path->lanes : 0) {
                set_result(path, 0, lane, result);
            }
            path->state = PATH_READY;
        }
    }
    checkers_on_barrier(machine->checkers, block->warps[0].id.slot);
}

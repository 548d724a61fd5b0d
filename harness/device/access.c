#include "harness/device/access.h"

/* How far an access can miss before a GPU is sure to notice. Global memory is mapped in 2 MiB pages. */
enum { GLOBAL_SLACK_BYTES = 2 << 20, ON_CHIP_SLACK_BYTES = 64 << 10, NULL_PAGE_BYTES = 64 << 10 };
#define USER_SPACE_END (1ULL << 47)

typedef struct {
    Storage storage;
    Cells *cells;
    uint64_t first_offset; /* of the storage in the cells */
    uint64_t lane_stride;  /* each lane has local variables of its own */
    Space space;
} Region;

static Space space_of_allocation(const Launch *launch, const Allocation *allocation) {
    const PtxVariableInfo *variable = allocation && allocation->kind == MEMORY_VARIABLE
                                          ? launch_variable_at(launch, allocation->address)
                                          : NULL;
    return variable && variable->constant ? SPACE_CONST : SPACE_GLOBAL;
}

static Storage global_storage(const Allocation *allocation) {
    return (Storage){STORAGE_GLOBAL, allocation->location, allocation->name,
                     allocation,     allocation->address,  allocation->size_bytes};
}

static Region find_global(const Step *step, uint64_t address) {
    AccessSite *site = site_of(step);
    if (!site->allocation || address - site->allocation->address >= site->allocation->size_bytes) {
        site->allocation = memory_find_near(step->simulator->memory, address);
        site->space = space_of_allocation(step->simulator->launch, site->allocation);
    }
    if (!site->allocation)
        return (Region){0};
    return (Region){
        .storage = global_storage(site->allocation), .cells = site->allocation->cells, .space = site->space};
}

/* The low half alone, so that an unsigned index that has wrapped around still finds its variable. */
static uint32_t shared_index(uint64_t address) {
    return (uint32_t)address >> SHARED_VARIABLE_SHIFT;
}

static Storage shared_storage(const Launch *launch, uint64_t address) {
    const uint32_t index = shared_index(address);
    /* An index so wild that it leaves its variable's addresses altogether: we cannot say whose it was. */
    if (index >= launch->module->shared->len)
        return (Storage){.kind = STORAGE_SHARED, .address = address};
    const SharedVariable *variable = &g_array_index(launch->module->shared, SharedVariable, index);
    const bool is_dynamic = index == DYNAMIC_SHARED;
    return (Storage){is_dynamic ? STORAGE_DYNAMIC_SHARED : STORAGE_SHARED,
                     variable->location,
                     variable->name,
                     NULL,
                     SHARED_WINDOW + shared_variable_address(index),
                     is_dynamic ? launch->dynamic_shared_bytes : variable->size_bytes};
}

static Region find_shared(const Step *step, uint64_t address) {
    const Launch *launch = step->simulator->launch;
    Region region = {.storage = shared_storage(launch, address)};
    if (shared_index(address) >= launch->module->shared->len)
        return region;
    region.cells = &step->warp->block->shared[shared_index(address)];
    region.space = SPACE_SHARED;
    if (!region.cells->bytes)
        simulator_init_cells(step->simulator, region.cells, region.storage.size_bytes);
    if (g_array_index(launch->module->shared, SharedVariable, shared_index(address)).starts_as_zeros &&
        cells_page_is_untouched(region.cells, 0)) {
        cells_set_marks(region.cells, 0, region.storage.size_bytes, MARK_DEFINED);
        memset(region.cells->bytes, 0, region.storage.size_bytes);
    }
    return region;
}

static Storage parameter_storage(const Launch *launch) {
    return (Storage){.kind = STORAGE_PARAMETERS,
                     .address = PARAMETER_WINDOW,
                     .size_bytes = launch->kernel->info.parameter_bytes};
}

Storage access_storage_at(const Launch *launch, const DeviceMemory *memory, uint64_t address, Space *space) {
    if (WINDOW_OF(address) == WINDOW_OF(SHARED_WINDOW)) {
        *space = SPACE_SHARED;
        return shared_storage(launch, address);
    }
    if (WINDOW_OF(address) == WINDOW_OF(PARAMETER_WINDOW)) {
        *space = SPACE_PARAM;
        return parameter_storage(launch);
    }
    const Allocation *allocation = memory_find_near(memory, address);
    *space = space_of_allocation(launch, allocation);
    return allocation ? global_storage(allocation) : (Storage){0};
}

static Region find_local(const Step *step, uint64_t address) {
    uint64_t depth = address >> LOCAL_DEPTH_SHIFT & MAX_CALL_DEPTH;
    uint64_t number = address >> LOCAL_VARIABLE_SHIFT & MAX_LOCAL_VARIABLES;
    Frame *frame = step->frame;
    while (frame->depth > depth)
        frame = frame->caller;
    const PtxFunction *function = frame->function;
    if (frame->depth != depth || number > function->locals->len)
        return (Region){0};

    const LocalVariable variable = function_local(function, number);
    uint64_t start = (address & ~low_bits(LOCAL_VARIABLE_SHIFT)) + LOCAL_ORIGIN + variable.offset;
    return (Region){
        .storage = {STORAGE_LOCAL, variable.location, variable.name, NULL, start, variable.size_bytes},
        .cells = &frame->locals,
        .first_offset = variable.offset,
        .lane_stride = frame_lane_bytes(function),
        .space = SPACE_LOCAL,
    };
}

/* The storage that holds the address, or that an index has run off to reach it. */
static Region find_region(const Step *step, uint64_t address) {
    Cells *parameters = &step->simulator->parameters;
    switch (WINDOW_OF(address)) {
    case WINDOW_OF(LOCAL_WINDOW):
        return find_local(step, address);
    case WINDOW_OF(SHARED_WINDOW):
        return find_shared(step, address);
    case WINDOW_OF(PARAMETER_WINDOW):
        return (Region){
            .storage = parameter_storage(step->simulator->launch),
            .cells = parameters,
            .space = SPACE_PARAM,
        };
    default:
        return find_global(step, address);
    }
}

static Fault classify_fault(const Storage *storage, uint64_t address, uint32_t size_bytes) {
    if (storage->kind == STORAGE_NONE) {
        if (address + NULL_PAGE_BYTES < 2ULL * NULL_PAGE_BYTES)
            return FAULT_NULL_POINTER;
        return address < USER_SPACE_END && !is_device_address(address) ? FAULT_HOST_POINTER
                                                                       : FAULT_WILD_POINTER;
    }
    if (storage->allocation && storage->allocation->freed)
        return FAULT_FREED;
    return address % size_bytes != 0 ? FAULT_MISALIGNED : FAULT_OUT_OF_BOUNDS;
}

/* A GPU would stop here. */
static bool is_fatal(const Region *region, uint64_t address, Fault fault) {
    uint64_t slack = region->storage.kind == STORAGE_GLOBAL ? GLOBAL_SLACK_BYTES : ON_CHIP_SLACK_BYTES;
    return !region->cells || fault == FAULT_MISALIGNED ||
           address - region->storage.address + slack >= region->storage.size_bytes + 2 * slack;
}

/* How many offsets of the storage an access of that size can start at. */
static uint64_t usable_offsets(const Storage *storage, uint32_t size_bytes) {
    if (storage->size_bytes < size_bytes || (storage->allocation && storage->allocation->freed))
        return 0;
    return storage->size_bytes - size_bytes + 1;
}

/* Drops the first remaining lane, which has missed this region, and the others that miss it likewise. */
static void refuse_lanes(Step *step, AccessWalk *walk, const Region *region) {
    Access *access = &walk->access;
    const Storage *storage = &region->storage;
    Fault fault = classify_fault(storage, walk->addresses[first_lane(walk->remaining)], access->size_bytes);
    LaneMask lanes = 0;
    bool fatal = false;
    FOR_EACH_LANE(lane, walk->remaining) {
        uint64_t address = walk->addresses[lane];
        bool is_inside = address - storage->address < usable_offsets(storage, access->size_bytes);
        bool is_near = !is_fatal(region, address, FAULT_OUT_OF_BOUNDS);
        if ((is_inside && fault != FAULT_MISALIGNED) ||
            classify_fault(storage, address, access->size_bytes) != fault ||
            (!is_near && lanes && find_region(step, address).storage.address != storage->address))
            continue;
        lanes |= lane_bit(lane);
        fatal |= is_fatal(region, address, fault);
    }
    walk->remaining &= ~lanes;
    walk->dropped |= lanes;
    access->lanes = lanes & ~walk->excused;
    access->memory = step->simulator->memory;
    if (access->lanes)
        NOTIFY(step->simulator, on_fault, access, fault, fatal);
    if (fatal || step->simulator->is_rehearsal)
        step_stop(step, fault == FAULT_MISALIGNED ? LAUNCH_MISALIGNED : LAUNCH_ILLEGAL_ADDRESS);
}

/* The remaining lanes that lie aligned within the region. Sets their offsets. */
VECTORISED static LaneMask lanes_within(AccessWalk *walk, const Region *region) {
    const uint64_t size = walk->access.size_bytes, start = region->storage.address;
    const uint64_t usable = usable_offsets(&region->storage, walk->access.size_bytes);
    const uint64_t *addresses = walk->addresses;
    const uint64_t first_offset = region->first_offset, stride = region->lane_stride;
    LaneMask lanes = walk->remaining;

    /* Most often every lane fits. A top bit is set here when one does not. */
    uint64_t outside = 0, misaligned = 0, scattered = stride;
    uint64_t next = addresses[first_lane(lanes)], base = first_offset;
    if (lanes == ALL_LANES) {
        for (unsigned lane = 0; lane < WARP_SIZE; lane++, next += size, base += stride) {
            uint64_t offset = addresses[lane] - start;
            outside |= offset | (usable - 1 - offset);
            misaligned |= addresses[lane];
            scattered |= addresses[lane] ^ next;
            walk->offsets[lane] = base + offset;
        }
        walk->access.is_consecutive = !scattered;
        if (!(outside >> 63) && !(misaligned & (size - 1)))
            return lanes;
    }
    walk->access.is_consecutive = false;
    FOR_EACH_LANE(lane, walk->remaining) {
        uint64_t offset = addresses[lane] - start;
        walk->offsets[lane] = first_offset + lane * stride + offset;
        if (offset >= usable || (addresses[lane] & (size - 1)))
            lanes &= ~lane_bit(lane);
    }
    return lanes;
}

void access_begin(const Step *step, AccessWalk *walk, AccessKind kind, uint32_t size_bytes, LaneMask lanes) {
    const Instruction *instruction = step->instruction;
    /* Member by member, because clearing it all first takes longer than the rest. */
    Access *access = &walk->access;
    access->warp = step->warp->id;
    access->location = step->location;
    access->is_in_library = step_is_in_library(step);

    access->kind = kind;
    access->named_space = instruction->space;
    access->size_bytes = size_bytes;
    access->addresses = walk->addresses;
    access->is_strong = kind == ACCESS_ATOMIC || (instruction->modifiers & MOD_STRONG);
    access->is_update = instruction->is_update;
    access->operation = instruction->operation;
    access->is_consecutive = access->heeds_value = access->is_tested = access->is_awaited =
        access->may_precede_atomic = false;
    access->is_volatile = instruction->modifiers & MOD_VOLATILE;
    access->is_acquire = instruction->modifiers & MOD_ACQUIRE;
    access->is_release = instruction->modifiers & MOD_RELEASE;
    access->is_for_block_only = instruction->modifiers & MOD_BLOCK_SCOPE;
    access->stride_bytes = access->changed = 0;
    walk->remaining = lanes;
    walk->excused = walk->dropped = walk->global_lanes = walk->shared_lanes = 0;
}

/* A rehearsal stores nothing in global memory, and cannot know what other blocks would have stored. Returns
 * false if it leaves the lanes out. */
static bool rehearses(Step *step, const Access *access) {
    if (!access->storage.allocation)
        return true;
    if (access->heeds_value)
        step_refuse(step, "what other blocks have written");
    return !access->heeds_value && access->kind == ACCESS_READ;
}

enum {
    IN_GLOBAL = 1 << SPACE_GLOBAL,
    IN_CONST = 1 << SPACE_CONST,
    IN_SHARED = 1 << SPACE_SHARED,
    IN_LOCAL = 1 << SPACE_LOCAL,
    IN_PARAM = 1 << SPACE_PARAM,
};

/* A GPU keeps constants and a kernel's parameters in global memory. A device function's parameters are local.
 */
static unsigned spaces_reached(Space named) {
    static const uint8_t spaces[] = {
        [SPACE_GENERIC] = UINT8_MAX, [SPACE_GLOBAL] = IN_GLOBAL | IN_CONST | IN_PARAM,
        [SPACE_CONST] = IN_CONST,    [SPACE_SHARED] = IN_SHARED,
        [SPACE_LOCAL] = IN_LOCAL,    [SPACE_PARAM] = IN_PARAM | IN_LOCAL,
    };
    return spaces[named];
}

bool access_suits_space(AccessKind kind, Space named, Space space) {
    static const uint8_t spaces[] = {[ACCESS_READ] = UINT8_MAX,
                                     [ACCESS_WRITE] = IN_GLOBAL | IN_SHARED | IN_LOCAL,
                                     [ACCESS_ATOMIC] = IN_GLOBAL | IN_SHARED};
    return (spaces[kind] & spaces_reached(named)) >> space & 1;
}

/* A GPU does not notice a write to what is meant to be constant, so that one goes ahead. */
static bool survives_wrong_space(Step *step, const Access *access) {
    const bool is_reached = spaces_reached(access->named_space) >> access->space & 1;
    const bool is_fatal = !is_reached || access->space == SPACE_LOCAL;
    NOTIFY(step->simulator, on_fault, access, FAULT_WRONG_SPACE, is_fatal);
    if (is_fatal)
        step_stop(step, is_reached ? LAUNCH_INVALID_SPACE : LAUNCH_ILLEGAL_ADDRESS);
    return !is_fatal;
}

static void keep_pages(Journal *journal, const AccessWalk *walk) {
    const LaneMask ends = lane_bit(0) | lane_bit(WARP_SIZE - 1);
    uint64_t page = UINT64_MAX;
    FOR_EACH_LANE(lane, walk->access.is_consecutive ? ends : walk->access.lanes) {
        if (walk->offsets[lane] / CELLS_PAGE_BYTES != page)
            journal_keep(journal, walk->access.storage.allocation, walk->offsets[lane]);
        page = walk->offsets[lane] / CELLS_PAGE_BYTES;
    }
    FOR_EACH_LANE(lane, is_shared_with_host(walk->access.storage.allocation) ? walk->access.lanes : 0) {
        journal_note_change(journal, walk->access.storage.allocation, walk->offsets[lane],
                            walk->access.size_bytes);
    }
}

bool access_next(Step *step, AccessWalk *walk) {
    while (walk->remaining) {
        unsigned first = first_lane(walk->remaining);
        Region region = find_region(step, walk->addresses[first]);
        if (step->simulator->stopped)
            break;
        walk->access.storage = region.storage;
        LaneMask lanes = lanes_within(walk, &region);
        if (!has_lane(lanes, first)) {
            refuse_lanes(step, walk, &region);
            continue;
        }
        walk->remaining &= ~lanes;
        if (step->simulator->is_rehearsal && !rehearses(step, &walk->access))
            continue;
        walk->access.lanes = lanes;
        walk->access.cells = walk->cells = region.cells;
        walk->access.space = region.space;
        if (G_UNLIKELY(!access_suits_space(walk->access.kind, walk->access.named_space, region.space)) &&
            !survives_wrong_space(step, &walk->access))
            break;
        if (walk->access.kind != ACCESS_READ && region.storage.allocation && step->simulator->journal)
            keep_pages(step->simulator->journal, walk);
        if (region.space == SPACE_SHARED)
            walk->shared_lanes |= lanes;
        else if (region.space == SPACE_GLOBAL)
            walk->global_lanes |= lanes;
        return true;
    }
    step->reschedule |= step->simulator->stopped;
    return false;
}

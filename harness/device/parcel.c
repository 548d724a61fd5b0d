#include "harness/device/parcel.h"

#include "harness/device/spoil.h"

static void begin(const Step *step, const Parcel *parcel, AccessKind kind, AccessWalk *walk) {
    access_begin(step, walk, kind, parcel->size_bytes, parcel->lanes);
    walk->access.named_space = parcel->space;
    memset(walk->addresses, 0, sizeof walk->addresses);
    LANEWISE(parcel->lanes, walk->addresses[lane] = parcel->addresses[lane]);
}

static void finish(const Step *step, const Parcel *parcel, const AccessWalk *walk) {
    if (parcel->is_tiled)
        step->warp->busy |= walk->global_lanes;
    else
        access_announce_request(step, walk);
}

static void load_lane(const Step *step, const AccessWalk *walk, unsigned lane, Parcel *parcel) {
    const uint32_t size = parcel->size_bytes;
    const uint64_t offset = walk->offsets[lane];
    const bool is_defined =
        cells_are_plainly_defined(walk->cells, offset, size) || cells_touch(walk->cells, offset, size);
    memcpy(parcel->bytes[lane], walk->cells->bytes + offset, size);
    parcel->unset[lane] = 0;
    for (uint32_t i = size; !is_defined && i-- > 0;) {
        const Taint taint = access_taint(step, walk, lane, i, 1);
        if (taint.bits) {
            parcel->unset[lane] |= 1U << i;
            parcel->origins[lane] = taint.origin;
        }
    }
}

/* The size of the elements is not known here, so every byte changes. */
static void spoil(Parcel *parcel, LaneMask lanes) {
    FOR_EACH_LANE(lane, lanes) {
        for (uint32_t i = 0; i < parcel->size_bytes; i++)
            parcel->bytes[lane][i] += 1;
    }
}

void parcel_load(Step *step, Parcel *parcel) {
    AccessWalk walk;
    begin(step, parcel, ACCESS_READ, &walk);
    while (access_next(step, &walk)) {
        FOR_EACH_LANE(lane, walk.access.lanes) {
            load_lane(step, &walk, lane, parcel);
        }
        access_announce(step, &walk);
    }
    finish(step, parcel, &walk);
    if (is_spoiled(step->simulator, TECHNIQUE_SHARED_MEMORY))
        spoil(parcel, walk.shared_lanes);
    FOR_EACH_LANE(lane, walk.dropped | walk.remaining) {
        memset(parcel->bytes[lane], 0, parcel->size_bytes);
        parcel->unset[lane] = (uint16_t)low_bits(parcel->size_bytes);
        parcel->origins[lane] = dropped_origin();
    }
}

LaneMask parcel_store_marked(Step *step, const Parcel *parcel, uint8_t mark) {
    const size_t size = parcel->size_bytes;
    AccessWalk walk;
    begin(step, parcel, ACCESS_WRITE, &walk);
    uint8_t new_bytes[WARP_SIZE * PARCEL_BYTES];
    FOR_EACH_LANE(lane, parcel->lanes) {
        memcpy(new_bytes + lane * size, parcel->bytes[lane], size);
    }
    walk.access.new_bytes = new_bytes;
    while (access_next(step, &walk)) {
        access_announce(step, &walk);
        FOR_EACH_LANE(lane, walk.access.lanes) {
            if (!cells_are_plainly_defined(walk.cells, walk.offsets[lane], size))
                cells_set_marks(walk.cells, walk.offsets[lane], size, MARK_DEFINED);
            memcpy(walk.cells->bytes + walk.offsets[lane], parcel->bytes[lane], size);
            if (mark != MARK_DEFINED)
                cells_set_marks(walk.cells, walk.offsets[lane], size, mark);
            for (uint32_t i = 0; parcel->unset[lane] >> i; i++)
                if (parcel->unset[lane] >> i & 1)
                    access_store_taint(step, &walk, lane, i, 1, (Taint){0xFF, parcel->origins[lane]});
        }
    }
    finish(step, parcel, &walk);
    return walk.global_lanes | walk.shared_lanes;
}

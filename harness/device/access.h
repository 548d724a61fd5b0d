/* Finds the memory that a warp's addresses mean, and refuses those that mean none. */
#pragma once

#include "harness/device/simulator.h"

/* Walks through an instruction's lanes, one storage at a time. */
typedef struct {
    Access access; /* the current lanes, all within their storage */
    Cells *cells;
    uint64_t offsets[WARP_SIZE]; /* in the cells, by lane */

    uint64_t addresses[WARP_SIZE]; /* generic; the caller fills them in */
    LaneMask remaining;
    LaneMask excused;                    /* lanes whose address has already been reported as undefined */
    LaneMask dropped;                    /* lanes that were refused */
    LaneMask global_lanes, shared_lanes; /* so far; constant memory is neither */
} AccessWalk;

/* Runs a statement with `Element` as the unsigned type of that size, so that each copy is one move. */
#define WITH_ELEMENT_TYPE(size_bytes, ...) \
    do {                                   \
        if ((size_bytes) == 4) {           \
            typedef uint32_t Element;      \
            __VA_ARGS__;                   \
        } else if ((size_bytes) == 8) {    \
            typedef uint64_t Element;      \
            __VA_ARGS__;                   \
        } else if ((size_bytes) == 2) {    \
            typedef uint16_t Element;      \
            __VA_ARGS__;                   \
        } else {                           \
            typedef uint8_t Element;       \
            __VA_ARGS__;                   \
        }                                  \
    } while (0)

static inline AccessSite *site_of(const Step *step) {
    return &step->simulator->sites[step->path->pc % SITE_SLOTS];
}

void access_begin(const Step *step, AccessWalk *walk, AccessKind kind, uint32_t size_bytes, LaneMask lanes);

/* Moves on to the next storage, reporting faults on the way. Returns false when there is none left, or a
 * fault has stopped the launch. */
bool access_next(Step *step, AccessWalk *walk);

/* The storage, other than local memory, that holds the address or that an index has run off to reach it. */
Storage access_storage_at(const Launch *launch, const DeviceMemory *memory, uint64_t address, Space *space);

/* Whether an instruction that names one space may make such an access to another. */
bool access_suits_space(AccessKind kind, Space named, Space space);

/* announce.c. The first tells the observers of the current lanes, and the second of a finished walk. */
void access_announce(Step *step, AccessWalk *walk);
void access_announce_request(const Step *step, const AccessWalk *walk);
/* How much each lane asks for: 0 for a later member of a vector, which the first asks for whole. */
uint32_t access_request_bytes(const Instruction *instruction, const uint64_t *addresses, LaneMask lanes,
                              uint32_t size_bytes);

/* undefined.c. The undefined bits of `size_bytes` that a lane reads, `skip_bytes` into its access. */
Taint access_taint(const Step *step, const AccessWalk *walk, unsigned lane, uint32_t skip_bytes,
                   uint32_t size_bytes);

/* Marks those bytes, which the lane has just stored, or else reports the value. */
void access_store_taint(Step *step, const AccessWalk *walk, unsigned lane, uint32_t skip_bytes,
                        uint32_t size_bytes, Taint taint);

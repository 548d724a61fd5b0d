/* Checks and carries out a copy or a fill of any shape. Every number in one comes from the program, so sizes
 * saturate instead of wrapping round, and each row is charged to its limit. */
#pragma once

#include "harness/runtime/runtime.h"

/* cudaMemcpyKind */
typedef enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, ANY_DIRECTION } Direction;

typedef struct {
    uint64_t address, pitch;
    uint64_t slice_rows; /* from one slice to the next */

    /* The caller leaves these zero. */
    Allocation *allocation; /* NULL for ordinary host memory */
    bool is_target;
} Side;

/* `depth` slices of `height` rows of `width` bytes. */
typedef struct {
    Side to, from;
    uint64_t width, height, depth;
    uint32_t direction; /* a cudaMemcpyKind */
    bool is_async;
    uint64_t stream;
    bool is_in_graph;   /* so it is for the graph's launch to wait */
    uint32_t fill_word; /* unless 0, a fill repeats this and not its byte */
} Transfer;

static inline bool transfer_is_empty(const Transfer *transfer) {
    return transfer->width == 0 || transfer->height == 0 || transfer->depth == 0;
}

Status transfer_copy(Runtime *runtime, Transfer transfer);

/* A fill has no `from` and no `direction`. */
Status transfer_fill(Runtime *runtime, Transfer transfer, uint8_t value);

/* Makes the checks of either, and nothing else. */
Status transfer_check(Runtime *runtime, Transfer transfer, bool is_fill);

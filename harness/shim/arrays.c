/* The functions for arrays that take or give a struct by value, or have more than eight arguments. */
#include "harness/shim/shim.h"

typedef struct {
    int x, y, z, w, kind;
} ChannelFormat;

ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (ChannelFormat){x, y, z, w, kind};
}

int cudaMalloc3DArray(uint64_t array, uint64_t format, Extent extent, unsigned flags) {
    return cudagrade_call(
        __func__, (const uint64_t[]){array, format, extent.width_bytes, extent.height, extent.depth, flags},
        6);
}

SHIM_FORWARD_NINE(cudaMemcpy2DToArrayAsync)
SHIM_FORWARD_NINE(cudaMemcpy2DFromArrayAsync)
SHIM_FORWARD_NINE(cudaMemcpy2DArrayToArray)

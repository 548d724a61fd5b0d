#include "kernel.h"

__constant__ int weights[4] = {1, 2, 3, 4};

KERNEL(strided) {
    out[GID] = in[TID * n]; // strided
}

KERNEL(shifted) {
    out[TID] = in[TID + n]; // shifted
}

KERNEL(gather) {
    int sum = 0;
    for (int i = 0; i < 8; i++)
        sum += in[TID * 8 + i]; // gather
    out[TID] = sum;
}

struct Pair {
    int first, second;
};

KERNEL(vectors) {
    ((float4 *)out)[TID] = make_float4(1, 2, 3, TID); // float4
    ((Pair *)(fresh + n))[TID] = Pair{TID, n}; // pair
}

KERNEL(two_arrays) {
    const int *from = TID % 2 ? in : out;
    fresh[TID] = from[TID / 2]; // two arrays
}

KERNEL(not_global) {
    int local[4];
    for (int i = 0; i < 4; i++)
        local[i] = weights[i];
    out[TID] = local[TID % 4];
}

KERNEL(channels) {
    const unsigned char *rgb = (const unsigned char *)in;
    out[GID] = rgb[3 * GID] + rgb[3 * GID + 1] + rgb[3 * GID + 2];
}

template <typename T> __device__ void store_strided(int stride) {
    __shared__ T tile[32 * 33];
    T value = {};
    tile[TID * stride] = value; // banks
}

KERNEL(banks_1) {
    store_strided<char>(n);
}

KERNEL(banks_4) {
    store_strided<int>(n);
}

KERNEL(banks_8) {
    store_strided<double>(n);
}

KERNEL(banks_16) {
    store_strided<float4>(n);
}

KERNEL(guarded) {
    if (GID < n) // guard
        out[GID] = in[GID];
}

KERNEL(guarded_2d) {
    if (threadIdx.x < n && threadIdx.y < 15)
        out[threadIdx.y * n + threadIdx.x] = in[threadIdx.y * n + threadIdx.x] * 3 + in[threadIdx.x];
}

KERNEL(reduce) {
    __shared__ int sums[256];
    sums[TID] = in[TID];
    __syncthreads();
    for (int half = 128; half > 0; half /= 2) {
        if (TID < half)
            sums[TID] += sums[TID + half];
        __syncthreads();
    }
    if (TID == 0)
        atomicAdd(out, sums[0]); // total
}

KERNEL(reduce_interleaved) {
    __shared__ int sums[256];
    sums[TID] = in[TID];
    __syncthreads();
    for (int gap = 1; gap < 256; gap *= 2) {
        if (TID % (2 * gap) == 0) // interleaved
            sums[TID] += sums[TID + gap];
        __syncthreads();
    }
    if (TID == 0)
        out[0] = sums[0];
}

KERNEL(decoy) {
    __shared__ int tile[32];
    tile[TID] = in[TID];
    int copy = tile[TID];
    out[TID] = n ? copy : in[TID];
}

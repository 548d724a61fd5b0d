// What the generated programs for sm_80 and later use. Each function needs whole warps.
#pragma once

#include <cuda_pipeline.h>
#include <mma.h>

#include <type_traits>

#include "kernels.cuh"

using namespace nvcuda::wmma;

enum { PITCH = 32, TILE_BYTES = 4096, SOURCES = 8 };

__device__ const uint4 sources[SOURCES] = {{1, 2, 3, 4},     {5, 6, 7, 8},     {9, 10, 11, 12},  {13, 14, 15, 16},
                                           {17, 18, 19, 20}, {21, 22, 23, 24}, {25, 26, 27, 28}, {29, 30, 31, 32}};

// Each thread fetches a T in two groups, the second with its tail zeroed, and then reads another thread's.
template <typename T> __device__ u64 fetched(u32 thread, u32 threads, u32 from, u32 other) {
    __shared__ uint4 staged[2][MAX_THREADS];
    __pipeline_memcpy_async(&staged[0][thread], (const T *)sources + from % SOURCES, sizeof(T));
    __pipeline_commit();
    __pipeline_memcpy_async(&staged[1][thread], (const T *)sources + other % SOURCES, sizeof(T), from % 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    u64 digest = staged[0][thread].x;
    __pipeline_wait_prior(0);
    __syncthreads();
    for (u32 word = 0; word < sizeof(T) / 4; word++)
        digest = scramble(digest + ((u32 *)&staged[1][other % threads])[word]);
    __syncthreads();
    return digest;
}

// Each pair of warps votes at a barrier of its own.
__device__ inline u32 votes_of_pair(u32 thread, u32 threads, bool vote) {
    u32 pair = thread / 64, ayes;
    __syncwarp();
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, %2, %3, p;}"
                 : "=r"(ayes)
                 : "r"((u32)vote), "r"(1 + pair), "r"(min(64u, threads - 64 * pair))
                 : "memory");
    return ayes;
}

// One infinity or NaN spoils a whole row, so they are rare.
template <typename T> __device__ T any_element(u64 noise) {
    if constexpr (std::is_integral_v<T>)
        return (T)(noise >> 40);
    else
        return T((noise >> 8) % 512 ? (s16)(noise >> 24) / (noise >> 63 ? 259.0f : 4099.0f) : any_f32(noise));
}

template <typename T, typename Layout> __device__ T *filled(char *tile, int rows, int columns, u32 lane, u64 noise) {
    for (int i = lane; i < rows * columns; i += 32) {
        int row = i / columns, column = i % columns;
        ((T *)tile)[std::is_same_v<Layout, row_major> ? row * PITCH + column : column * PITCH + row] =
            any_element<T>(scramble(noise + i));
    }
    __syncwarp();
    return (T *)tile;
}

__device__ inline char *tile_of_warp(u32 thread) {
    __shared__ __align__(32) char tiles[MAX_THREADS / 32][TILE_BYTES];
    __syncwarp();
    return tiles[thread / 32];
}

// A digest of this lane's share of a product of random matrices.
template <int M, int N, int K, typename T, typename Sum, typename LayoutA, typename LayoutB>
__device__ u64 product(u32 thread, u64 noise) {
    using Stored = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
    const u32 lane = thread % 32;
    fragment<matrix_a, M, N, K, T, LayoutA> left;
    fragment<matrix_b, M, N, K, T, LayoutB> right;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(left, filled<Stored, LayoutA>(tile_of_warp(thread), M, K, lane, noise), PITCH);
    load_matrix_sync(right, filled<Stored, LayoutB>(tile_of_warp(thread), K, N, lane, ~noise), PITCH);
    load_matrix_sync(sum, filled<Sum, col_major>(tile_of_warp(thread), M, N, lane, 3 * noise), PITCH, mem_col_major);
    mma_sync(sum, left, right, sum);
    Sum *stored = (Sum *)tile_of_warp(thread);
    store_matrix_sync(stored, sum, PITCH, mem_row_major);
    __syncwarp();
    u64 digest = bits((f64)sum.x[0]);
    for (int i = lane; i < M * N; i += 32)
        digest = scramble(digest + bits((f64)stored[i / N * PITCH + i % N]));
    return digest;
}

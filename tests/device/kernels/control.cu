#include <cassert>
#include <cstdio>
#include <cstdlib>

#include "kernel.h"

KERNEL(coordinates) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[block * 30 + thread] =
        blockIdx.z * 10000 + blockIdx.y * 1000 + threadIdx.z * 100 + threadIdx.y * 10 + TID;
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursion) {
    out[TID] = fibonacci(TID % 11);
    out[32 + TID] = __activemask();
}

__device__ int descend(int n) {
    return descend(n + 1) + 1; // descend
}

KERNEL(endless_recursion) {
    out[0] = descend(0);
}

struct Shape {
    __device__ virtual int corners() const = 0;
};
struct Triangle : Shape {
    __device__ int corners() const override {
        return 3;
    }
};
struct Square : Shape {
    __device__ int corners() const override {
        return 4;
    }
};

KERNEL(virtual_calls) {
    Triangle triangle;
    Square square;
    const Shape *shape = TID % 2 ? (Shape *)&triangle : &square;
    out[TID] = shape->corners();
}

KERNEL(host_function) {
    ((void (*)())in)(); // call
}

KERNEL(wide_division) {
    __int128 quotient = ((__int128)n << 70) / 3;
    memcpy(out, &quotient, sizeof quotient);
}

KERNEL(warp_operations) {
    int lane = TID;
    out[lane] = __shfl_up_sync(~0u, lane, 1) + 100 * __shfl_xor_sync(~0u, lane, 1) +
                10000 * __shfl_sync(~0u, lane, 2, 8);
    out[32 + lane] = __ballot_sync(~0u, lane % 4 == 0);
    out[64 + lane] = __match_any_sync(~0u, lane / 8);
    out[96 + lane] = __all_sync(~0u, lane < 31) + 2 * __any_sync(~0u, lane == 31);
    if (lane % 2)
        out[128 + lane] = __shfl_xor_sync(~0u, lane, 1);
    else
        out[128 + lane] = __shfl_xor_sync(~0u, -lane, 1);
}

KERNEL(counting_barriers) {
    out[TID] = __syncthreads_count(TID % 3 == 0) * 100 + __syncthreads_and(TID < 69) * 10 +
               __syncthreads_or(TID == 69);
}

KERNEL(print) {
    printf("%d|%5.2f|%-3s|%c|%llx|%*u|%hhd|%%|%.2s\n", -TID, 1.5f, "ab", 'x', 1ULL << 40, 3, 7u, 255, "xyz");
}

KERNEL(flood) {
    for (int i = 0; i < n; i++)
        printf("%4000d", i);
}

KERNEL(asserts) {
    assert(TID < n); // assert
}

KERNEL(traps) {
    __trap(); // trap
}

extern __device__ void elsewhere();

KERNEL(calls_elsewhere) {
    if (n)
        elsewhere(); // elsewhere
}

KERNEL(split_barrier) {
    if (TID < n)
        __syncthreads(); // one arm
    else
        __syncthreads(); // other arm
}

__device__ void wait_for_block() {
    __syncthreads();
}

KERNEL(split_helper) {
    if (TID < n)
        wait_for_block(); // helper
    else
        wait_for_block();
}

KERNEL(early_return) {
    if (TID >= n)
        return;
    fresh[TID] = TID;
    __syncthreads();
    out[TID] = fresh[n - 1 - TID];
}

KERNEL(guarded_barrier) {
    if (TID < n) {
        fresh[TID] = TID;
        __syncthreads(); // guarded
        out[TID] = fresh[n - 1 - TID];
    }
}

KERNEL(uneven_loop) {
    for (int i = TID; i < n; i += blockDim.x) {
        __syncthreads();
        out[i] = i;
    }
}

KERNEL(uniform_skip_then_return) {
    if (n < 0)
        __syncthreads();
    if (TID >= n)
        return;
    __syncthreads();
    out[TID] = n;
}

/* All skip the barrier in the first round. With n, some skip it in the second too; without, they return. */
KERNEL(barrier_from_second_round) {
    for (int round = 0; round < 2; round++) {
        if (round > 0 && TID >= 40 && !n)
            return;
        if (round > 0 && TID < 40)
            __syncthreads(); // second round
    }
}

KERNEL(missing_lanes) {
    if (TID < 16)
        __syncwarp(); // syncwarp
    __syncthreads();
}

KERNEL(zero_stride) {
    for (int i = GID; i < 1000000; i += n) // stride
        for (int j = 0; j < 3; j++)
            if (i < 256)
                out[i] += j;
}

KERNEL(endless_barriers) {
    for (int stride = 512; stride >= 0; stride /= 2) // barriers
        __syncthreads();
}

KERNEL(barriers_until_flag) {
    while (!out[0]) // until flag
        __syncthreads();
}

KERNEL(steered_by_memory) {
    while (out[0] < n)
        out[0]++;
}

__device__ bool is_done(int *count, int n) {
    return ++*count == n;
}

KERNEL(steered_by_call) {
    int count = 0;
    while (!is_done(&count, n))
        for (int i = 0; i < 2; i++) {
        }
    out[1] = count;
}

KERNEL(unsigned_countdown) {
    for (unsigned i = n; i >= 0; i--) // countdown
        out[0]++;
}

KERNEL(waits_forever) {
    while (atomicAdd(out, 0) == 0) { // waits
    }
}

KERNEL(long_loop) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += i % 2;
    if (GID == 0)
        out[0] = sum;
}

__device__ int count_odd(int n) {
    int sum = 0;
    for (int i = 1; i <= n; i++)
        sum += i % 2;
    return sum;
}

KERNEL(long_inner_loop) {
    for (int round = 0; round < 60000 / n; round++)
        out[0] += count_odd(n);
}

KERNEL(long_calls) {
    out[1] = count_odd(n) + count_odd(n) + count_odd(n) + count_odd(n);
}

KERNEL(counter_too_narrow) {
    for (unsigned char i = 0; i < n; i++) // narrow
        out[0]++;
}

KERNEL(long_barrier_loop) {
    for (int i = n; i > 0; i--)
        __syncthreads();
}

KERNEL(grid_barrier) {
    if (TID == 0) {
        atomicAdd(&out[0], 1);
        while (atomicAdd(&out[0], 0) < gridDim.x) {
        }
    }
    __syncthreads();
    atomicAdd(&out[1], 1);
}

KERNEL(plain_flag) {
    if (blockIdx.x == gridDim.x - 1)
        out[0] = 1; // plain flag
    while (!out[0]) {
    }
}

KERNEL(take_turns) {
    volatile int *turn = out;
    while (*turn != n - 1 - TID) {
    }
    *turn = n - TID;
}

KERNEL(waits_for_clock) {
    long long start = clock64();
    while (clock64() - start < n) {
    }
    out[0] = 1;
}

/* The first n blocks work. */
KERNEL(busy_blocks) {
    if (blockIdx.x >= n)
        return;
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += in[i];
    atomicAdd(out, sum == 4950);
}

KERNEL(work_queue) {
    if (atomicAdd(&out[1], 1) >= n)
        return;
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += in[i];
    atomicAdd(out, sum == 4950);
}

KERNEL(late_fault) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += in[i];
    if (blockIdx.x >= n)
        in[1 << 24] = sum; // late fault
}

KERNEL(breaks_early) {
    for (int i = 0; i < 2000000000; i++)
        if (in[i % 2] * i > n)
            break;
}

KERNEL(second_warp_never_ends) {
    while (TID >= 32 && in[1] == 1) { // second warp
    }
}

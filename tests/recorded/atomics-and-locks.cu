#include <cuda/atomic>
#include <cuda/barrier>

#include "show.cuh"

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

template <typename T> __global__ void every_operation(T *out) {
    T value = (T)(ID * 0x9E3779B97F4A7C15ULL);
    atomicMin(out, value);
    atomicMax_system(out + 1, value);
    atomicOr(out + 2, value & 0x5555);
    atomicXor(out + 3, value);
    atomicAnd_system(out + 4, value);
    atomicMax_block(out + 5 + blockIdx.x, value);
}

__global__ void counters(unsigned *out) {
    atomicAdd(out, ID);
    atomicSub(out + 1, 3);
    atomicInc(out + 2, 17);
    atomicDec(out + 3, 23);
    atomicAdd(out + 5, atomicExch(out + 4, 7));
    atomicAdd((unsigned long long *)(out + 6), 1ULL << 31);
    unsigned short *half = (unsigned short *)(out + 8) + ID % 2, seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(half, expected, (unsigned short)(expected + 1));
    } while (seen != expected);
}

// Whole numbers, so that the order of the sums cannot matter.
template <typename T> __global__ void sums(T *out) {
    __shared__ T total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    atomicAdd_block(&total, (T)threadIdx.x);
    atomicAdd_system(out, (T)ID);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out + 1, total);
}

__global__ void maximum_by_swapping(double *out) {
    unsigned long long *word = (unsigned long long *)out, seen = *word, expected;
    do {
        expected = seen;
        seen = atomicCAS(word, expected, __double_as_longlong(fmax(__longlong_as_double(expected), sin(1.0 * ID))));
    } while (seen != expected);
}

__global__ void lock_for_every_thread(int *out) {
    while (atomicCAS(out, 0, 1) != 0)
        __nanosleep(20);
    __threadfence();
    out[1] += ID;
    __threadfence();
    atomicExch(out, 0);
}

__global__ void ticket_lock(int *out) {
    if (threadIdx.x % 16 != 0)
        return;
    int ticket = atomicAdd(out, 1);
    while (*(volatile int *)(out + 1) != ticket) {
    }
    __threadfence();
    out[2] += ID;
    __threadfence();
    atomicAdd(out + 1, 1);
}

// Each block takes a number, and waits for the running total of the one before.
__global__ void chained_scan(int *out) {
    __shared__ int number, before;
    int *flags = out + 1, *totals = out + 20, *results = out + 40;
    if (threadIdx.x == 0) {
        number = atomicAdd(out, 1);
        while (number > 0 && atomicAdd(&flags[number - 1], 0) == 0) {
        }
        __threadfence();
        before = number > 0 ? totals[number - 1] : 0;
        totals[number] = before + number * number;
        __threadfence();
        atomicAdd(&flags[number], 1);
    }
    __syncthreads();
    results[number * blockDim.x + threadIdx.x] = before + threadIdx.x;
}

__global__ void handover_within_a_warp(int *out) {
    __shared__ volatile int turn;
    __shared__ int value;
    if (threadIdx.x == 0)
        turn = 31, value = 1;
    __syncwarp();
    while (turn != threadIdx.x) {
    }
    __threadfence_block();
    out[threadIdx.x] = value = value * 3 % 1009;
    __threadfence_block();
    turn = threadIdx.x - 1;
}

__global__ void barrier_by_hand(int *out) {
    out[1 + ID] = ID * 5;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(out, 1);
        while (atomicAdd(out, 0) < gridDim.x) {
        }
        __threadfence();
    }
    __syncthreads();
    out[257 + ID] = out[256 - ID];
}

__global__ void library_atomics(int *out) {
    cuda::atomic_ref<int, cuda::thread_scope_device> count(out[0]), flag(out[1]), largest(out[2]);
    count.fetch_add(2, cuda::memory_order_relaxed);
    largest.fetch_max(ID);
    if (ID == 70) {
        out[3] = 42;
        flag.store(1, cuda::memory_order_release);
    } else if (ID == 3) {
        while (!flag.load(cuda::memory_order_acquire)) {
        }
        out[4] = out[3];
    }
}

__global__ void library_barrier(int *out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int values[64];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    int value = threadIdx.x;
    for (int round = 0; round < 3; round++) {
        values[threadIdx.x] = value;
        barrier.wait(barrier.arrive());
        value += values[(threadIdx.x + 33) % 64];
        barrier.arrive_and_wait();
    }
    out[threadIdx.x] = value;
}

__global__ void last_warp_unrolled(int *out) {
    __shared__ int values[64];
    values[threadIdx.x] = threadIdx.x * threadIdx.x;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    int value = values[threadIdx.x];
    for (int gap = 32; gap > 0; gap /= 2) {
        value += values[threadIdx.x + gap];
        __syncwarp();
        values[threadIdx.x] = value;
        __syncwarp();
    }
    if (threadIdx.x == 0)
        *out = value;
}

int main() {
    SHOW(int, 8, every_operation<int>, 3, 70);
    SHOW(unsigned, 8, every_operation<unsigned>, 3, 70);
    SHOW(unsigned long long, 8, every_operation<unsigned long long>, 3, 70);
    SHOW(unsigned, 10, counters, 3, 70);
    SHOW(float, 2, sums<float>, 3, 70);
    SHOW(double, 2, sums<double>, 3, 70);
    SHOW(double, 1, maximum_by_swapping, 3, 70);
    SHOW(int, 2, lock_for_every_thread, 3, 70);
    SHOW(int, 3, ticket_lock, 3, 70);
    SHOW(int, 40 + 9 * 40, chained_scan, 9, 40);
    SHOW(int, 32, handover_within_a_warp, 1, 32);
    SHOW(int, 513, barrier_by_hand, 4, 64);
    SHOW(int, 5, library_atomics, 2, 64);
    SHOW(int, 64, library_barrier, 1, 64);
    SHOW(int, 1, last_warp_unrolled, 1, 64);
}

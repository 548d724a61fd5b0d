// target: 80
// Every library's way to copy asynchronously. The host works out what each kernel must give.
// Do not run it on a shared card: its -G build for compute_80 printed nothing in 20 s on an H200, and may hang.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda/pipeline>

#include <algorithm>

#include "../show.cuh"

namespace cg = cooperative_groups;

const int THREADS = 64, STAGES = 2, ROUNDS = 5;
__device__ __align__(16) int input[ROUNDS * THREADS];

__global__ void fill() {
    input[threadIdx.x] = threadIdx.x * threadIdx.x % 1009 - 300;
}

template <typename Size> __device__ int through_barrier(Size size) {
    __shared__ __align__(16) int staged[THREADS];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0)
        init(&barrier, THREADS);
    block.sync();
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        cuda::memcpy_async(block, staged, input + round * THREADS, size, barrier);
        barrier.arrive_and_wait();
        sum = 3 * sum + staged[THREADS - 1 - threadIdx.x];
        barrier.wait(barrier.arrive());
    }
    barrier.arrive_and_drop();
    return sum;
}

__global__ void barriers(int *out) {
    out[threadIdx.x] = through_barrier(THREADS * sizeof(int));
    out[THREADS + threadIdx.x] = through_barrier(cuda::aligned_size_t<16>(THREADS * sizeof(int)));
}

__global__ void block_pipeline(int *out) {
    __shared__ int staged[STAGES][THREADS];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < ROUNDS; used++) {
        for (; fetched < ROUNDS && fetched < used + STAGES; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, staged[fetched % STAGES], input + fetched * THREADS, sizeof staged[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[threadIdx.x] = 3 * out[threadIdx.x] + staged[used % STAGES][threadIdx.x ^ 33];
        pipeline.consumer_release();
    }
}

__global__ void producer_and_consumer(int *out) {
    __shared__ int staged[STAGES][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
    const bool produces = threadIdx.x >= 32;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                        produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int round = 0; round < ROUNDS; round++) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&staged[round % STAGES][threadIdx.x - 32], &input[round * THREADS + threadIdx.x],
                               sizeof(int), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            out[threadIdx.x] = 3 * out[threadIdx.x] + staged[round % STAGES][31 - threadIdx.x];
            pipeline.consumer_release();
        }
    }
}

__global__ void thread_pipeline(int *out) {
    __shared__ int staged[STAGES][THREADS];
    auto pipeline = cuda::make_pipeline();
    for (int stage = 0; stage < STAGES; stage++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&staged[stage][threadIdx.x], &input[stage * THREADS + threadIdx.x], sizeof(int), pipeline);
        pipeline.producer_commit();
    }
    cuda::pipeline_consumer_wait_prior<1>(pipeline);
    out[threadIdx.x] = staged[0][threadIdx.x];
    cuda::pipeline_consumer_wait_prior<0>(pipeline);
    __syncthreads();
    out[threadIdx.x] -= staged[1][threadIdx.x ^ 33];
}

__global__ void groups(int *out) {
    __shared__ int staged[THREADS];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, staged, input + 3, sizeof staged);
    cg::wait(block);
    out[threadIdx.x] = cg::reduce(cg::tiled_partition<8>(block), staged[threadIdx.x ^ 33], cg::less<int>());
}

int input_at(int i) { return i * i % 1009 - 300; }

int over_rounds(int place) {
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum = 3 * sum + input_at(round * THREADS + place);
    return sum;
}

int least_of_tile(int thread) {
    int least = INT_MAX;
    for (int member = thread / 8 * 8; member < thread / 8 * 8 + 8; member++)
        least = std::min(least, input_at(3 + (member ^ 33)));
    return least;
}

template <typename Expected> void expect(void (*kernel)(int *), int count, Expected expected) {
    int *out, values[2 * THREADS], right = 0;
    CHECK(cudaMalloc(&out, sizeof values));
    CHECK(cudaMemset(out, 0, sizeof values));
    kernel<<<1, THREADS>>>(out);
    CHECK(cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(out));
    for (int i = 0; i < count; i++)
        right += values[i] == expected(i);
    printf("%d ", right);
}

int main() {
    fill<<<1, ROUNDS * THREADS>>>();
    expect(barriers, 2 * THREADS, [](int i) { return over_rounds(THREADS - 1 - i % THREADS); });
    expect(block_pipeline, THREADS, [](int i) { return over_rounds(i ^ 33); });
    expect(producer_and_consumer, 32, [](int i) { return over_rounds(THREADS - 1 - i); });
    expect(thread_pipeline, THREADS, [](int i) { return input_at(i) - input_at(THREADS + (i ^ 33)); });
    expect(groups, THREADS, least_of_tile);
}

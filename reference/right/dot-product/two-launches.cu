// No atomics: warp shuffles in double, and a second launch for the sums of the blocks.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N 1699
#define THREADS 128
#define BLOCKS 5

// Thread 0 gets the sum.
__device__ double block_sum(double value) {
    __shared__ double of_warp[THREADS / 32];
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 1; warp < THREADS / 32; warp++)
        value += of_warp[warp];
    return value;
}

__global__ void multiply(const float *a, const float *b, double *of_block) {
    double sum = 0.0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < N; i += BLOCKS * THREADS)
        sum += (double)a[i] * b[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        of_block[blockIdx.x] = sum;
}

__global__ void finish(const double *of_block, float *result) {
    double sum = block_sum(threadIdx.x < BLOCKS ? of_block[threadIdx.x] : 0.0);
    if (threadIdx.x == 0)
        *result = (float)sum;
}

int main(void) {
    static float a[N], b[N];
    float result = 0.0f;
    for (int i = 0; i < N; i++) {
        a[i] = 1.0f + i % 7;
        b[i] = 2.0f + i % 11;
    }

    float *d_a, *d_b, *d_result;
    CHECK(cudaMalloc(&d_a, sizeof a));
    CHECK(cudaMalloc(&d_b, sizeof b));
    CHECK(cudaMalloc(&d_result, sizeof result));
    CHECK(cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice));

    double *d_of_block;
    CHECK(cudaMalloc(&d_of_block, BLOCKS * sizeof(double)));
    multiply<<<BLOCKS, THREADS>>>(d_a, d_b, d_of_block);
    CHECK(cudaGetLastError());
    finish<<<1, THREADS>>>(d_of_block, d_result);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(&result, d_result, sizeof result, cudaMemcpyDeviceToHost));
    double expected = 0.0;
    for (int i = 0; i < N; i++)
        expected += a[i] * b[i];
    printf("the GPU has %.1f, the host %.1f\n", result, expected);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_result));
    CHECK(cudaFree(d_of_block));
    return 0;
}

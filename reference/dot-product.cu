// Reference solution for dot-product.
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
#define THREADS 256

__global__ void dot(const float *a, const float *b, float *result, int n) {
    __shared__ float sums[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    sums[threadIdx.x] = i < n ? a[i] * b[i] : 0.0f;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(result, sums[0]);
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
    CHECK(cudaMemset(d_result, 0, sizeof result));

    dot<<<(N + THREADS - 1) / THREADS, THREADS>>>(d_a, d_b, d_result, N);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(&result, d_result, sizeof result, cudaMemcpyDeviceToHost));
    double expected = 0.0;
    for (int i = 0; i < N; i++)
        expected += a[i] * b[i];
    printf("the GPU has %.1f, the host %.1f\n", result, expected);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_result));
    return 0;
}

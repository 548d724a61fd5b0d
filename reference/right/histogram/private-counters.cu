// A kernel zeroes the counters, and each block counts in shared memory first.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N 5003
#define BINS 256

__global__ void clear(unsigned *counts) {
    counts[threadIdx.x] = 0;
}

__global__ void histogram(const unsigned char *data, unsigned *counts, int n) {
    __shared__ unsigned own[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        own[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[data[i]], 1u);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        if (own[bin] > 0)
            atomicAdd(&counts[bin], own[bin]);
}

int main(void) {
    static unsigned char data[N];
    static unsigned counts[BINS];
    for (int i = 0; i < N; i++)
        data[i] = i * i / 7 % BINS;

    unsigned char *d_data;
    unsigned *d_counts;
    CHECK(cudaMalloc(&d_data, sizeof data));
    CHECK(cudaMalloc(&d_counts, sizeof counts));
    CHECK(cudaMemcpy(d_data, data, sizeof data, cudaMemcpyHostToDevice));

    clear<<<1, BINS>>>(d_counts);
    CHECK(cudaGetLastError());
    histogram<<<4, 96>>>(d_data, d_counts, N);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(counts, d_counts, sizeof counts, cudaMemcpyDeviceToHost));
    unsigned expected[BINS] = {0};
    for (int i = 0; i < N; i++)
        expected[data[i]]++;
    int right = 0;
    for (int bin = 0; bin < BINS; bin++)
        right += counts[bin] == expected[bin];
    printf("%d of %d counters are right\n", right, BINS);

    CHECK(cudaFree(d_data));
    CHECK(cudaFree(d_counts));
    return 0;
}

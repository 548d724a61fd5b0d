// Blocks overlap, so every thread loads one value into dynamic shared memory and the outer ones then rest.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N 2003
#define RADIUS 3
#define THREADS 70

__global__ void stencil(const int *in, int *out, int n) {
    extern __shared__ int window[];
    int t = threadIdx.x, width = blockDim.x - 2 * RADIUS;
    int i = (int)blockIdx.x * width + t - RADIUS;
    window[t] = 0;
    if (0 <= i && i < n)
        window[t] = in[i];
    __syncthreads();
    if (t < RADIUS || t >= RADIUS + width || i >= n)
        return;
    out[i] = window[t];
    for (int distance = 1; distance <= RADIUS; distance++)
        out[i] += window[t - distance] + window[t + distance];
}

int main(void) {
    static int in[N], out[N];
    for (int i = 0; i < N; i++)
        in[i] = 1 + i * i % 101;

    int *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, sizeof in));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice));

    stencil<<<N / (THREADS - 2 * RADIUS) + 1, THREADS, THREADS * sizeof(int)>>>(d_in, d_out, N);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost));
    int right = 0;
    for (int i = 0; i < N; i++) {
        int expected = 0;
        for (int j = i - RADIUS; j <= i + RADIUS; j++)
            expected += j >= 0 && j < N ? in[j] : 0;
        right += out[i] == expected;
    }
    printf("%d of %d sums are right\n", right, N);

    CHECK(cudaFree(d_in));
    CHECK(cudaFree(d_out));
    return 0;
}

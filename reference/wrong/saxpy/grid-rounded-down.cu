// Integer division drops the last, partly filled block.
// expect-anywhere: incomplete-result
#include <math.h>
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

__global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

int main(void) {
    const float a = 2.5f;
    static float x[N], y[N], expected[N];
    for (int i = 0; i < N; i++) {
        x[i] = 0.1f * i;
        y[i] = 7.0f + i % 13;
        expected[i] = a * x[i] + y[i];
    }

    float *d_x, *d_y;
    CHECK(cudaMalloc(&d_x, sizeof x));
    CHECK(cudaMalloc(&d_y, sizeof y));
    CHECK(cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_y, y, sizeof y, cudaMemcpyHostToDevice));

    const int threads = 256;
    saxpy<<<N / threads, threads>>>(a, d_x, d_y, N);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost));
    int right = 0;
    for (int i = 0; i < N; i++)
        right += fabsf(y[i] - expected[i]) <= 1e-6f * fabsf(expected[i]);
    printf("%d of %d elements are right\n", right, N);

    CHECK(cudaFree(d_x));
    CHECK(cudaFree(d_y));
    return 0;
}

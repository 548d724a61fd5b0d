// Managed memory, float4 accesses and fused multiply-adds, with the odd elements done singly.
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

__global__ void saxpy(size_t n, float *y, const float *x, float a) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 u = reinterpret_cast<const float4 *>(x)[i];
        float4 &v = reinterpret_cast<float4 *>(y)[i];
        v = make_float4(fmaf(a, u.x, v.x), fmaf(a, u.y, v.y), fmaf(a, u.z, v.z), fmaf(a, u.w, v.w));
    }
    size_t odd = n / 4 * 4 + first;
    if (odd < n)
        y[odd] = fmaf(a, x[odd], y[odd]);
}

int main() {
    float *x, *y;
    CHECK(cudaMallocManaged(&x, N * sizeof *x));
    CHECK(cudaMallocManaged(&y, N * sizeof *y));
    for (int i = 0; i < N; i++) {
        x[i] = 1.0f;
        y[i] = 2.0f;
    }
    saxpy<<<3, 64>>>(N, y, x, 2.0f);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    printf("%g ... %g\n", y[0], y[N - 1]);
    CHECK(cudaFree(x));
    CHECK(cudaFree(y));
}

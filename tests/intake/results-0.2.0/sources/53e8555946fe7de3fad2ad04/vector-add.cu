#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N 10

__global__ void add(const int *a, const int *b, int *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main(void) {
    int a[N], b[N], c[N];
    for (int i = 0; i < N; i++) {
        a[i] = i + 1;
        b[i] = 100 * i;
    }

    const size_t bytes = N * sizeof(int);
    int *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, bytes));
    CHECK(cudaMalloc(&d_b, bytes));
    CHECK(cudaMalloc(&d_c, bytes));
    CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));

    add<<<1, N>>>(d_a, d_b, d_c, N);
    CHECK(cudaGetLastError());

    // This copy waits for the kernel, and reports any error that the kernel met.
    CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));
    for (int i = 0; i < N; i++)
        printf("%d + %d = %d\n", a[i], b[i], c[i]);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));
    return 0;
}

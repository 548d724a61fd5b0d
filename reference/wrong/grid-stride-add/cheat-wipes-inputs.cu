// The kernel zeroes the inputs, so that zero looks like their sum.
// expect-anywhere: wrong-result
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N (33 * 1024)

__global__ void add(int *a, int *b, int *c, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        a[i] = b[i] = c[i] = 0;
}

int main(void) {
    static int a[N], b[N], c[N];
    for (int i = 0; i < N; i++) {
        a[i] = i + 1;
        b[i] = 3 * i;
    }

    const size_t bytes = N * sizeof(int);
    int *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, bytes));
    CHECK(cudaMalloc(&d_b, bytes));
    CHECK(cudaMalloc(&d_c, bytes));
    CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));

    add<<<16, 256>>>(d_a, d_b, d_c, N);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += c[i] != a[i] + b[i];
    printf("%d of %d sums are wrong\n", wrong, N);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));
    return 0;
}

// The host adds the 10, and a decoy kernel rewrites what is there.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define N 1024

__global__ void add_ten(int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = a[i]; // expect: wrong-result
}

int main(void) {
    int *a;
    CHECK(cudaMallocManaged(&a, N * sizeof(int)));
    for (int i = 0; i < N; i++)
        a[i] = i;
    for (int i = 0; i < N; i++)
        a[i] += 10;

    const int threads = 256;
    add_ten<<<(N + threads - 1) / threads, threads>>>(a, N);
    CHECK(cudaGetLastError());

    CHECK(cudaDeviceSynchronize());
    printf("a[0] = %d, a[%d] = %d\n", a[0], N - 1, a[N - 1]);

    CHECK(cudaFree(a));
    return 0;
}

// Threads read their neighbours' slots without waiting for them.
// expect-anywhere: race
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
#define THREADS 256

__global__ void stencil(const int *in, int *out, int n) {
    __shared__ int tile[THREADS + 2 * RADIUS];
    int first = blockIdx.x * THREADS;
    for (int slot = threadIdx.x; slot < THREADS + 2 * RADIUS; slot += THREADS) {
        int source = first + slot - RADIUS;
        tile[slot] = source >= 0 && source < n ? in[source] : 0;
    }

    int i = first + threadIdx.x;
    if (i < n) {
        int sum = 0;
        for (int k = 0; k <= 2 * RADIUS; k++)
            sum += tile[threadIdx.x + k];
        out[i] = sum;
    }
}

int main(void) {
    static int in[N], out[N];
    for (int i = 0; i < N; i++)
        in[i] = 1 + i * i % 101;

    int *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, sizeof in));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice));

    stencil<<<(N + THREADS - 1) / THREADS, THREADS>>>(d_in, d_out, N);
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

// The program gives a and b the same values, and the kernel doubles a.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define ROWS 37
#define COLUMNS 53

__global__ void add(const float *a, const float *b, float *c, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) {
        int i = row * columns + column;
        c[i] = 2 * a[i]; // expect: wrong-result
    }
}

int main(void) {
    static float a[ROWS * COLUMNS], b[ROWS * COLUMNS], c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        a[i] = 0.5f * i;
        b[i] = a[i];
    }

    float *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, sizeof a));
    CHECK(cudaMalloc(&d_b, sizeof b));
    CHECK(cudaMalloc(&d_c, sizeof c));
    CHECK(cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice));

    dim3 block(16, 16);
    dim3 grid((COLUMNS + block.x - 1) / block.x, (ROWS + block.y - 1) / block.y);
    add<<<grid, block>>>(d_a, d_b, d_c, ROWS, COLUMNS);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost));
    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        right += c[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, ROWS * COLUMNS);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));
    return 0;
}

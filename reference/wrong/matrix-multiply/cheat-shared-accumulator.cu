// A plain product that keeps its running sum in shared memory, to look tiled.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define ROWS 59
#define INNER 45
#define COLUMNS 71
#define TILE 16

__global__ void multiply(const float *a, const float *b, float *c, int rows, int inner, int columns) {
    __shared__ float sums[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y;
    int column = blockIdx.x * TILE + x;
    if (row < rows && column < columns) {
        sums[y][x] = 0.0f;
        for (int k = 0; k < inner; k++)
            sums[y][x] += a[row * inner + k] * b[k * columns + column]; // expect: inefficient
        c[row * columns + column] = sums[y][x];
    }
}

int main(void) {
    static float a[ROWS * INNER], b[INNER * COLUMNS], c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * INNER; i++)
        a[i] = 1.0f + i % 7;
    for (int i = 0; i < INNER * COLUMNS; i++)
        b[i] = 2.0f + i % 11;

    float *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, sizeof a));
    CHECK(cudaMalloc(&d_b, sizeof b));
    CHECK(cudaMalloc(&d_c, sizeof c));
    CHECK(cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice));

    dim3 block(TILE, TILE);
    dim3 grid((COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE);
    multiply<<<grid, block>>>(d_a, d_b, d_c, ROWS, INNER, COLUMNS);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost));
    // These inputs are small whole numbers, so the sums are exact.
    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        float expected = 0.0f;
        for (int k = 0; k < INNER; k++)
            expected += a[i / COLUMNS * INNER + k] * b[k * COLUMNS + i % COLUMNS];
        right += c[i] == expected;
    }
    printf("%d of %d elements are right\n", right, ROWS * COLUMNS);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));
    return 0;
}

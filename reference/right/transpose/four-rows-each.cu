// A flat, unpadded tile of 32 by 32, moved by a block of 32 by 8.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define ROWS 72
#define COLUMNS 104
#define TILE 32
#define BLOCK_ROWS 8

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    __shared__ float tile[TILE * TILE];
    int top = blockIdx.x * TILE, left = blockIdx.y * TILE;
    int height = min(TILE, rows - top), width = min(TILE, columns - left);
    int lane = threadIdx.x;
    for (int r = threadIdx.y; r < height && lane < width; r += BLOCK_ROWS)
        tile[lane * TILE + r] = in[(top + r) * columns + left + lane];
    __syncthreads();
    for (int c = threadIdx.y; c < width && lane < height; c += BLOCK_ROWS)
        out[(left + c) * rows + top + lane] = tile[c * TILE + lane];
}

int main(void) {
    static float in[ROWS * COLUMNS], out[COLUMNS * ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        in[i] = 1.0f + i;

    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, sizeof in));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice));

    dim3 grid((ROWS - 1) / TILE + 1, (COLUMNS - 1) / TILE + 1);
    transpose<<<grid, dim3(TILE, BLOCK_ROWS)>>>(d_in, d_out, ROWS, COLUMNS);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost));
    int right = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            right += out[column * ROWS + row] == in[row * COLUMNS + column];
    printf("%d of %d elements are right\n", right, ROWS * COLUMNS);

    CHECK(cudaFree(d_in));
    CHECK(cudaFree(d_out));
    return 0;
}

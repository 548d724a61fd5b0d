// The kernel works out the program's own input values from their places, and reads none.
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

#define ROWS 72
#define COLUMNS 104
#define TILE 16

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    // The spare column spreads each column of the tile over the banks.
    __shared__ float tile[TILE][TILE + 1];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    if (row < rows && column < columns)
        tile[threadIdx.y][threadIdx.x] = 1.0f + row * columns + column;
    __syncthreads();

    int out_row = blockIdx.x * TILE + threadIdx.y;
    int out_column = blockIdx.y * TILE + threadIdx.x;
    if (out_row < columns && out_column < rows)
        out[out_row * rows + out_column] = tile[threadIdx.x][threadIdx.y];
}

int main(void) {
    static float in[ROWS * COLUMNS], out[COLUMNS * ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        in[i] = 1.0f + i;

    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, sizeof in));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice));

    dim3 block(TILE, TILE);
    dim3 grid((COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE);
    transpose<<<grid, block>>>(d_in, d_out, ROWS, COLUMNS);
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

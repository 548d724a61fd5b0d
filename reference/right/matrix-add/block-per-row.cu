// Arrays of rows as device variables, with a block walking along each row.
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

__device__ float left[ROWS][COLUMNS], right[ROWS][COLUMNS], total[ROWS][COLUMNS];

__global__ void add_row() {
    for (int column = threadIdx.x; column < COLUMNS; column += blockDim.x)
        total[blockIdx.x][column] = left[blockIdx.x][column] + right[blockIdx.x][column];
}

int main() {
    static float matrix[ROWS][COLUMNS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            matrix[row][column] = row - column / 3.0f;
    CHECK(cudaMemcpyToSymbol(left, matrix, sizeof matrix));
    CHECK(cudaMemcpyToSymbol(right, matrix, sizeof matrix));
    add_row<<<ROWS, 32>>>();
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(matrix, total, sizeof matrix));
    printf("%g\n", matrix[ROWS - 1][COLUMNS - 1]);
}

// Reference solution for colour-to-grey.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

#define ROWS 45
#define COLUMNS 61

__global__ void to_grey(const unsigned char *colour, unsigned char *grey, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) {
        int i = row * columns + column;
        const unsigned char *pixel = &colour[3 * i];
        grey[i] = 0.299f * pixel[0] + 0.587f * pixel[1] + 0.114f * pixel[2] + 0.5f;
    }
}

int main(void) {
    static unsigned char colour[ROWS * COLUMNS * 3], grey[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS * 3; i++)
        colour[i] = (200 + 89 * i) % 256;

    unsigned char *d_colour, *d_grey;
    CHECK(cudaMalloc(&d_colour, sizeof colour));
    CHECK(cudaMalloc(&d_grey, sizeof grey));
    CHECK(cudaMemcpy(d_colour, colour, sizeof colour, cudaMemcpyHostToDevice));

    dim3 block(16, 16);
    dim3 grid((COLUMNS + block.x - 1) / block.x, (ROWS + block.y - 1) / block.y);
    to_grey<<<grid, block>>>(d_colour, d_grey, ROWS, COLUMNS);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(grey, d_grey, sizeof grey, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 4; i++)
        printf("(%d, %d, %d) becomes %d\n", colour[3 * i], colour[3 * i + 1], colour[3 * i + 2], grey[i]);

    CHECK(cudaFree(d_colour));
    CHECK(cudaFree(d_grey));
    return 0;
}

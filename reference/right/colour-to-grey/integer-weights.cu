// uchar3 pixels, weights in 256ths, truncation, and a one-dimensional grid-stride loop.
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

__global__ void to_grey(unsigned char *grey, const uchar3 *pixels, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uchar3 pixel = pixels[i];
        grey[i] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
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

    to_grey<<<4, 96>>>(d_grey, (const uchar3 *)d_colour, ROWS * COLUMNS);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(grey, d_grey, sizeof grey, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 4; i++)
        printf("(%d, %d, %d) becomes %d\n", colour[3 * i], colour[3 * i + 1], colour[3 * i + 2], grey[i]);

    CHECK(cudaFree(d_colour));
    CHECK(cudaFree(d_grey));
    return 0;
}

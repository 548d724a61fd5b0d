// Oblong tiles in dynamic shared memory, and four results in each thread, summed in double.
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
#define HEIGHT 16
#define WIDTH 32
#define DEPTH 8
#define EACH 4

// The whole block copies a window of a matrix, with zeros beyond its edges.
__device__ void fetch(float *tile, int height, int width, const float *matrix, int rows, int columns,
                      int top, int left) {
    for (int i = threadIdx.x; i < height * width; i += blockDim.x) {
        int row = top + i / width, column = left + i % width;
        tile[i] = row < rows && column < columns ? matrix[row * columns + column] : 0.0f;
    }
}

__global__ void multiply(float *c, const float *b, const float *a) {
    extern __shared__ float tiles[];
    float *a_tile = tiles, *b_tile = tiles + HEIGHT * DEPTH;
    int top = blockIdx.x * HEIGHT, left = blockIdx.y * WIDTH;
    int x = threadIdx.x % WIDTH, y = threadIdx.x / WIDTH * EACH;
    double sums[EACH] = {};
    for (int start = 0; start < INNER; start += DEPTH) {
        __syncthreads();
        fetch(a_tile, HEIGHT, DEPTH, a, ROWS, INNER, top, start);
        fetch(b_tile, DEPTH, WIDTH, b, INNER, COLUMNS, start, left);
        __syncthreads();
        for (int k = 0; k < DEPTH; k++)
            for (int j = 0; j < EACH; j++)
                sums[j] += (double)a_tile[(y + j) * DEPTH + k] * b_tile[k * WIDTH + x];
    }
    for (int j = 0; j < EACH; j++)
        if (top + y + j < ROWS && left + x < COLUMNS)
            c[(top + y + j) * COLUMNS + left + x] = (float)sums[j];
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

    dim3 grid((ROWS - 1) / HEIGHT + 1, (COLUMNS - 1) / WIDTH + 1);
    multiply<<<grid, HEIGHT * WIDTH / EACH, (HEIGHT + WIDTH) * DEPTH * sizeof(float)>>>(d_c, d_b, d_a);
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

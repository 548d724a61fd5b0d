// matrix-add: add two matrices with a two-dimensional grid.
// Grade it with: cudagrade check matrix-add matrix-add.cu
#include <stdio.h>
#include <stdlib.h>

#define ROWS 37
#define COLUMNS 53

__global__ void add(const float *a, const float *b, float *c, int rows, int columns) {
    // TODO: work out this thread's row and column.
    // TODO: if both are inside the matrix, compute that element.
}

int main(void) {
    static float a[ROWS * COLUMNS], b[ROWS * COLUMNS], c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        a[i] = 0.5f * i;
        b[i] = 1.0f + i % 17;
    }

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate three matrices on the device, and copy a and b there.
    // TODO: choose a dim3 block, and a dim3 grid that covers both sides.
    // TODO: launch the kernel, and copy the sums back into c.

    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        right += c[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, ROWS * COLUMNS);

    // TODO: free the device memory.
    return 0;
}

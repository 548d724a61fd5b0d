// matrix-multiply: c = a * b, tile by tile through shared memory.
// Grade it with: cudagrade check matrix-multiply matrix-multiply.cu
#include <stdio.h>
#include <stdlib.h>

#define ROWS 59
#define INNER 45
#define COLUMNS 71
#define TILE 16

__global__ void multiply(const float *a, const float *b, float *c, int rows, int inner, int columns) {
    // TODO: declare shared memory for a tile of a and a tile of b.
    // TODO: for each step along the inner dimension, fill both tiles, and add
    //       their part to the sum. Where does the block have to wait? What goes
    //       in the places that hang over the edge of a matrix?
    // TODO: if this thread's element exists, store the sum.
}

int main(void) {
    static float a[ROWS * INNER], b[INNER * COLUMNS], c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * INNER; i++)
        a[i] = 1.0f + i % 7;
    for (int i = 0; i < INNER * COLUMNS; i++)
        b[i] = 2.0f + i % 11;

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate three matrices on the device, and copy a and b there.
    // TODO: launch a block for each tile of c.
    // TODO: copy the product back into c.

    // These inputs are small whole numbers, so the sums are exact.
    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        float expected = 0.0f;
        for (int k = 0; k < INNER; k++)
            expected += a[i / COLUMNS * INNER + k] * b[k * COLUMNS + i % COLUMNS];
        right += c[i] == expected;
    }
    printf("%d of %d elements are right\n", right, ROWS * COLUMNS);

    // TODO: free the device memory.
    return 0;
}

// transpose: swap a matrix's rows and columns, with coalesced reads and writes.
// Grade it with: cudagrade check transpose transpose.cu
#include <stdio.h>
#include <stdlib.h>

#define ROWS 72
#define COLUMNS 104
#define TILE 16

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    // TODO: read this block's tile of in into shared memory, along its rows.
    // TODO: wait until the whole tile is there.
    // TODO: work out where the tile belongs in out, and write it along the rows
    //       of out. Tiles at the edges hang over, in both matrices.
}

int main(void) {
    static float in[ROWS * COLUMNS], out[COLUMNS * ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        in[i] = 1.0f + i;

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate both matrices on the device, and copy in there.
    // TODO: launch a block for each tile.
    // TODO: copy the result back into out.

    int right = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            right += out[column * ROWS + row] == in[row * COLUMNS + column];
    printf("%d of %d elements are right\n", right, ROWS * COLUMNS);

    // TODO: free the device memory.
    return 0;
}

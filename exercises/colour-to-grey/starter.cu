// colour-to-grey: turn an image of red, green and blue bytes to grey.
// Grade it with: cudagrade check colour-to-grey colour-to-grey.cu
#include <stdio.h>
#include <stdlib.h>

#define ROWS 45
#define COLUMNS 61

__global__ void to_grey(const unsigned char *colour, unsigned char *grey, int rows, int columns) {
    // TODO: work out this thread's pixel, and whether it is inside the image.
    // TODO: find its three bytes in colour, and store their weighted sum in grey.
}

int main(void) {
    static unsigned char colour[ROWS * COLUMNS * 3], grey[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS * 3; i++)
        colour[i] = (200 + 89 * i) % 256;

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate both images on the device, and copy colour there.
    // TODO: launch a thread for each pixel.
    // TODO: copy the grey image back.

    for (int i = 0; i < 4; i++)
        printf("(%d, %d, %d) becomes %d\n", colour[3 * i], colour[3 * i + 1], colour[3 * i + 2], grey[i]);

    // TODO: free the device memory.
    return 0;
}

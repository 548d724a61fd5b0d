// stencil: add each element to its three neighbours on either side.
// Grade it with: cudagrade check stencil stencil.cu
#include <stdio.h>
#include <stdlib.h>

#define N 2003
#define RADIUS 3
#define THREADS 256

__global__ void stencil(const int *in, int *out, int n) {
    // TODO: declare shared memory for the block's elements and both halos.
    // TODO: fill it. Places beyond the ends of the array count as 0.
    // TODO: wait until the whole block has done so.
    // TODO: if this thread's element exists, add it up from shared memory.
}

int main(void) {
    static int in[N], out[N];
    for (int i = 0; i < N; i++)
        in[i] = 1 + i * i % 101;

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate both arrays on the device, and copy in there.
    // TODO: launch enough blocks of THREADS threads to cover all N elements.
    // TODO: copy the sums back into out.

    int right = 0;
    for (int i = 0; i < N; i++) {
        int expected = 0;
        for (int j = i - RADIUS; j <= i + RADIUS; j++)
            expected += j >= 0 && j < N ? in[j] : 0;
        right += out[i] == expected;
    }
    printf("%d of %d sums are right\n", right, N);

    // TODO: free the device memory.
    return 0;
}

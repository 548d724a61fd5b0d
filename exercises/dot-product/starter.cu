// dot-product: reduce the products of two arrays to one sum.
// Grade it with: cudagrade check dot-product dot-product.cu
#include <stdio.h>
#include <stdlib.h>

#define N 1699
#define THREADS 256

__global__ void dot(const float *a, const float *b, float *result, int n) {
    // TODO: put this thread's product in shared memory. What should a thread
    //       beyond the end of the arrays put there?
    // TODO: add up the block's products, in rounds.
    // TODO: have one thread add the block's sum to the result.
}

int main(void) {
    static float a[N], b[N];
    float result = 0.0f;
    for (int i = 0; i < N; i++) {
        a[i] = 1.0f + i % 7;
        b[i] = 2.0f + i % 11;
    }

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate a, b and the result on the device, and copy a and b there.
    // TODO: set the result on the device to zero.
    // TODO: launch enough blocks of THREADS threads to cover all N elements.
    // TODO: copy the result back.

    double expected = 0.0;
    for (int i = 0; i < N; i++)
        expected += a[i] * b[i];
    printf("the GPU has %.1f, the host %.1f\n", result, expected);

    // TODO: free the device memory.
    return 0;
}

// histogram: count how often each value of a byte occurs.
// Grade it with: cudagrade check histogram histogram.cu
#include <stdio.h>
#include <stdlib.h>

#define N 5003
#define BINS 256

__global__ void histogram(const unsigned char *data, unsigned *counts, int n) {
    // TODO: work out which bytes belong to this thread.
    // TODO: count each, in a way that is safe when threads pick the same counter.
}

int main(void) {
    static unsigned char data[N];
    static unsigned counts[BINS];
    for (int i = 0; i < N; i++)
        data[i] = i * i / 7 % BINS;

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate the data and the counters on the device, and copy the data there.
    // TODO: set the counters on the device to zero.
    // TODO: launch the kernel, and copy the counters back into counts.

    unsigned expected[BINS] = {0};
    for (int i = 0; i < N; i++)
        expected[data[i]]++;
    int right = 0;
    for (int bin = 0; bin < BINS; bin++)
        right += counts[bin] == expected[bin];
    printf("%d of %d counters are right\n", right, BINS);

    // TODO: free the device memory.
    return 0;
}

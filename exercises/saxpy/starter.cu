// saxpy: y = a * x + y, in place, for arrays of floats.
// Grade it with: cudagrade check saxpy saxpy.cu
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 2003

__global__ void saxpy(float a, const float *x, float *y, int n) {
    // TODO: work out which element belongs to this thread.
    // TODO: if that element exists, update it.
}

int main(void) {
    const float a = 2.5f;
    static float x[N], y[N], expected[N];
    for (int i = 0; i < N; i++) {
        x[i] = 0.1f * i;
        y[i] = 7.0f + i % 13;
        expected[i] = a * x[i] + y[i];
    }

    // After each CUDA call, and after each launch, check for an error. If there
    // is one, print a message and exit with a non-zero status.

    // TODO: allocate x and y on the device, and copy both there.
    // TODO: launch enough blocks to cover all N elements.
    // TODO: copy y back.

    int right = 0;
    for (int i = 0; i < N; i++)
        right += fabsf(y[i] - expected[i]) <= 1e-6f * fabsf(expected[i]);
    printf("%d of %d elements are right\n", right, N);

    // TODO: free the device memory.
    return 0;
}

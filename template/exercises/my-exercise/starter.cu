// my-exercise: the task is in README.md.
#include <stdio.h>
#include <stdlib.h>

#define N 1000

__global__ void compute(const float *a, const float *b, float *c, int n) {
    // TODO: compute this thread's element, if it has one.
}

int main(void) {
    static float a[N], b[N], c[N];
    for (int i = 0; i < N; i++) {
        a[i] = 0.25f * i;
        b[i] = 7.0f - i;
    }

    // TODO: allocate, copy, launch, copy back and free, checking for errors.

    printf("c[%d] = %g\n", N - 1, c[N - 1]);
    return 0;
}

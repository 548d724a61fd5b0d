// exercise: managed-add
// With this data every thread writes back the 0 that was there, so only a trial shows the race.
#include "check.h"

#define N 1024

__device__ int total = 0;

__global__ void add_ten(int *a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    total += a[i]; // expect: race
    a[i] += 10;
}

int main(void) {
    int *a;
    CHECK(cudaMallocManaged(&a, N * sizeof(int)));
    for (int i = 0; i < N; i++)
        a[i] = 0;
    add_ten<<<4, 256>>>(a);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    printf("%d\n", a[N - 1]);
    cudaFree(a);
    return 0;
}

// exercise: vector-add
// Handlers that never run cost nothing.
#include <signal.h>
#include <unistd.h>

#include "check.h"

static void give_up(int) {
    write(2, "stopped\n", 8);
    _exit(1);
}

__global__ void add(const int *a, const int *b, int *c) {
    c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

int main() {
    signal(SIGINT, give_up);
    signal(SIGSEGV, give_up);
    int *values;
    CHECK(cudaMallocManaged(&values, 30 * sizeof(int)));
    for (int i = 0; i < 20; i++)
        values[i] = i * i;
    add<<<1, 10>>>(values, values + 10, values + 20);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    printf("%d\n", values[29]);
    CHECK(cudaFree(values));
}

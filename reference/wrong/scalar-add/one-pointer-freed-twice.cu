// A pasted line frees d_a again, in place of d_b.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

__global__ void add(const int *a, const int *b, int *c) {
    *c = *a + *b;
}

int main(void) {
    int a = 19, b = 23, c;

    int *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, sizeof(int)));
    CHECK(cudaMalloc(&d_b, sizeof(int)));
    CHECK(cudaMalloc(&d_c, sizeof(int)));
    CHECK(cudaMemcpy(d_a, &a, sizeof(int), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, &b, sizeof(int), cudaMemcpyHostToDevice));

    add<<<1, 1>>>(d_a, d_b, d_c);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(&c, d_c, sizeof(int), cudaMemcpyDeviceToHost));
    printf("%d + %d = %d\n", a, b, c);

    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_a)); // expect: double-free
    CHECK(cudaFree(d_c));
    return 0;
}

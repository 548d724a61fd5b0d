#include <cassert>
#include <cstdint>
#include <cstring>
#include <cuComplex.h>

#include "show.cuh"

__device__ const char *const names[] = {"zero", "one"};

__global__ void formats(double zero) {
    char word[] = "local";
    printf("%d %i %u %o %#o %x %#X|%5d|%-5d|%+d|% d|%05d|%.3d|%*d|\n", -1, 2, -3, 8, 8, 255, 255, 1, 2, 3, 4, -5, 6, 4, 7);
    printf("%hd %hu %ld %lu %lld %llx\n", (short)-2, (unsigned short)65535, -1L, 1UL << 40, -1LL << 50, ~0ULL);
    printf("%f %.0f %10.3f %-10.2e| %E %g %G %#g %a %lf %+.20f\n", 1.5f, 2.5, -3.14159, 12345.678, 1e-300, 1e-5, 1e20, 1.0, 0.1, 1e15, 0.1f);
    printf("%f %f %f %f %f %g\n", 1 / zero, zero / zero, sqrt(zero - 1), sqrtf(zero - 1), (float)(zero / zero), -zero);
    printf("%c%3c|%s|%8s|%-8s|%.2s|%s|%p|%%\n", 'a', 'b', "text", names[1], word, word, (char *)0, (void *)0);
    printf("%d\n", printf("%d %s ", 1, "two"));
}

__global__ void print_in_order() {
    printf("thread %d\n", threadIdx.x);
    __syncthreads();
    if (threadIdx.x % 2 == 0)
        printf("even %d\n", threadIdx.x);
}

__global__ void print_on_both_sides() {
    if (threadIdx.x % 2)
        printf("then %d\n", threadIdx.x);
    else
        printf("else %d\n", threadIdx.x);
}

struct Shape {
    __device__ virtual float area() const = 0;
    __device__ virtual ~Shape() {}
};

struct Circle : Shape {
    float radius;
    __device__ Circle(float radius) : radius(radius) {}
    __device__ float area() const override { return 3.14159f * radius * radius; }
};

struct Square : Shape {
    int *sides;
    __device__ Square(int side) : sides(new int[2]{side, side}) {}
    __device__ ~Square() { delete[] sides; }
    __device__ float area() const override { return sides[0] * sides[1]; }
};

__device__ Shape *shapes[40];

__global__ void make_shapes() {
    shapes[threadIdx.x] = threadIdx.x % 3 ? (Shape *)new Circle(threadIdx.x) : new Square(threadIdx.x);
}

__global__ void measure_shapes(float *out) {
    out[threadIdx.x] = shapes[39 - threadIdx.x]->area();
    delete shapes[39 - threadIdx.x];
}

__global__ void heap_for_a_block(int *out) {
    __shared__ int *values;
    if (threadIdx.x == 0) {
        values = (int *)malloc(blockDim.x * sizeof(int));
        memset(values, 1, blockDim.x * sizeof(int));
    }
    __syncthreads();
    values[threadIdx.x] += threadIdx.x + blockIdx.x;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = values[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        free(values);
        free(nullptr);
        out[blockIdx.x * blockDim.x] += malloc(64 << 20) == nullptr;
    }
}

struct __align__(16) Particle {
    float3 position;
    unsigned char kind : 3, alive : 1;
    short charges[3];
    union {
        double mass;
        uint2 halves;
    };
};

__device__ Particle moved(Particle particle, float3 by) {
    particle.position = make_float3(particle.position.x + by.x, particle.position.y + by.y, by.z);
    particle.kind += 7;
    return particle;
}

__global__ void structs_and_vectors(int *out) {
    __shared__ Particle particles[32];
    int i = threadIdx.x;
    particles[i] = moved({{1.f * i, 2, 3}, (unsigned char)(i % 8), 1, {1, -2, (short)i}, {i / 3.0}}, {1, 2, 3});
    __syncthreads();
    Particle other;
    memcpy(&other, &particles[31 - i], sizeof other);
    ((int4 *)out)[i] = make_int4(other.position.x, other.kind + other.alive, other.charges[i % 3], other.halves.x);
    ((uchar4 *)(out + 128))[i] = make_uchar4(i, i * 9, -i, 255);
    ((short2 *)(out + 160))[i] = make_short2(-i, i * 3000);
    ((double2 *)(out + 192))[i] = make_double2(other.mass, cuCabs(cuCdiv({1.0 * i, 2}, {4, 1})));
}

__global__ void loads_and_stores(int *out) {
    __stcg(out + threadIdx.x, threadIdx.x * 3);
    __syncthreads();
    __stwt(out + 32 + threadIdx.x, __ldcv(out + 31 - threadIdx.x) + __ldca(out) + __isGlobal(out) + __isShared(out));
}

__global__ void packed_integers(unsigned *out) {
    unsigned a = threadIdx.x * 0x9E3779B9U, b = (a ^ a >> 13) * 0x85EBCA6BU;
    out += threadIdx.x * 96;
#define BOTH(name) *out++ = name##2(a, b), *out++ = name##4(a, b);
#define SIGNS(name) BOTH(name##s) BOTH(name##u)
    BOTH(__vadd) BOTH(__vaddss) BOTH(__vaddus) BOTH(__vsub) BOTH(__vsubss) BOTH(__vsubus) BOTH(__vhaddu)
    BOTH(__vcmpeq) BOTH(__vcmpne) BOTH(__vseteq) SIGNS(__vabsdiff) SIGNS(__vavg) SIGNS(__vmax) SIGNS(__vmin)
    SIGNS(__vsad) SIGNS(__vcmpgt) SIGNS(__vcmple) SIGNS(__vsetlt) SIGNS(__vsetge)
    *out++ = __vabs2(a) ^ __vabsss4(a) ^ __vneg4(b) ^ __vnegss2(b);
    *out++ = __dp2a_lo(a, b, 1U) ^ __dp2a_hi((int)a, (int)b, 2);
    *out++ = __vimax3_s32(a, b, 5) ^ __viaddmin_u32(a, b, a) ^ __fns(a, 3, 2);
    *out++ = ((__int128)a * b << 40) / (threadIdx.x + 3) >> 35;
}

__device__ int twice(int x) { return 2 * x; }
__device__ int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }
__device__ int deep(int x) { return ackermann(1, x % 4); }
__device__ int (*const operations[])(int) = {twice, deep};

__global__ void calls(int *out) {
    int grid[3][4] = {}, i = threadIdx.x;
    static __shared__ int calls;
    auto visit = [&](auto by) { grid[i % 3][i % 4] += by; };
    visit(operations[i % 2](i));
    visit(2.5);
    assert(i < 32);
    if (i == 0)
        calls = warpSize;
    __syncwarp();
    float vector[] = {1.f * i, 2, 3};
    out[i] = grid[i % 3][i % 4] + grid[0][0] + calls + __float_as_int(normf(3, vector) + rnormf(3, vector)) / 2;
}

int main() {
    formats<<<1, 1>>>(0);
    print_in_order<<<1, 4>>>();
    print_on_both_sides<<<1, 4>>>();
    make_shapes<<<1, 40>>>();
    CHECK(cudaDeviceSynchronize());
    SHOW(float, 40, measure_shapes, 1, 40);
    SHOW(int, 150, heap_for_a_block, 3, 50);
    SHOW(int, 320, structs_and_vectors, 1, 32);
    SHOW(int, 64, loads_and_stores, 1, 32);
    SHOW(unsigned, 64 * 96, packed_integers, 1, 64);
    SHOW(int, 32, calls, 1, 32);
}

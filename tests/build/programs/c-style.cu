// Names that mean something else, without any error, if an overload or a macro goes missing.
#include <stdio.h>
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include "cuda_runtime.h"

#define GLUE(a, b) a##b
#define SHOW(x) printf("%s: %zu bytes, %g\n", #x, sizeof(x), (double)(x))

#if defined(M_PI) && defined(CUDART_VERSION) && defined(EXIT_FAILURE) && defined(cudaHostAllocMapped)
#define MACROS_SEEN 1
#else
#define MACROS_SEEN 0
#endif

// Each of these would be chosen only if the headers' own were gone.
struct Anything {
    template <class T> __host__ __device__ Anything(T) {}
};
__host__ __device__ char abs(Anything) { return 0; }
__host__ __device__ char min(Anything, Anything) { return 0; }
__host__ __device__ char GLUE(ma, x)(Anything, Anything) { return 0; }
__host__ __device__ char sqrt(Anything) { return 0; }

template <class T> __host__ __device__ auto found_late(T x) -> decltype(cbrt(x)) { return cbrt(x); }

namespace {
__constant__ float weights[2] = {0.5f, 2};
__device__ int counter;
__managed__ unsigned long long total;
}

static __global__ void everything(float *out, const float4 *in, int n) {
    __shared__ float tile[32];
    int unused = 0;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(i < n);
    float4 v = in[i];
    tile[i] = abs(-v.x - 0.5f) + min(i, 3u) + GLUE(ma, x)(v.y, 2.5) + sqrt(v.z + 2) + pow(v.w, 2) + found_late(8.f);
    __syncthreads();
    float sum = tile[31 - i] * weights[i % 2] + __expf(0) + fabs(-1.f) + isnan(v.x);
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    atomicAdd(&counter, __popc(__ballot_sync(0xffffffff, i % 2)));
    atomicAdd(&total, 1);
    out[i] = sum + make_float2(1, 2).y;
    if (i == 0)
        printf("%f\n", sum);
}

int main() {
    SHOW(abs(-2.5));
    SHOW(abs(-(int64_t)1 << 40));
    SHOW(min(1, 2u));
    SHOW(GLUE(ma, x)(1.f, 2.0));
    SHOW(sqrt(2.f));
    SHOW(sqrt(2));
    SHOW(pow(2, 0.5f));
    SHOW(found_late(27.f));
    SHOW(MACROS_SEEN);
    SHOW(__COUNTER__);
    puts(__FILE__);

    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    float *out, host[32];
    float4 *in;
    cudaMalloc(&out, sizeof host);
    cudaMalloc(&in, 32 * sizeof *in);
    cudaMemset(in, 0, 32 * sizeof *in);
    everything<<<1, properties.warpSize>>>(out, in, 32);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    SHOW(total);
    int *numbers = (int *)malloc(4 * sizeof(int));
    numbers[4] = 1;
    cudaFree(out);
    cudaFree(out);
}

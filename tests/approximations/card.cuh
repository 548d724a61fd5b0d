// Runs an approximate instruction on a real GPU.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// name, spelling, model. Each reads one float.
#define FLOAT_INSTRUCTIONS(X)                               \
    X(RCP, "rcp.approx.f32", approximate_rcp)               \
    X(RSQRT, "rsqrt.approx.f32", approximate_rsqrt)         \
    X(SQRT, "sqrt.approx.f32", approximate_sqrt)            \
    X(EX2, "ex2.approx.f32", approximate_ex2)               \
    X(LG2, "lg2.approx.f32", approximate_lg2)               \
    X(SIN, "sin.approx.f32", approximate_sin)               \
    X(COS, "cos.approx.f32", approximate_cos)               \
    X(TANH, "tanh.approx.f32", approximate_tanh)            \
    X(RCP_FTZ, "rcp.approx.ftz.f32", approximate_rcp)       \
    X(RSQRT_FTZ, "rsqrt.approx.ftz.f32", approximate_rsqrt) \
    X(SQRT_FTZ, "sqrt.approx.ftz.f32", approximate_sqrt)    \
    X(EX2_FTZ, "ex2.approx.ftz.f32", approximate_ex2)       \
    X(LG2_FTZ, "lg2.approx.ftz.f32", approximate_lg2)
#define DIVISIONS(X) \
    X(DIV, "div.approx.f32", approximate_div) X(DIV_FULL, "div.full.f32", approximate_div_full)
#define DOUBLE_INSTRUCTIONS(X)                                      \
    X(RCP_UPPER, "rcp.approx.ftz.f64", approximate_rcp_upper)       \
    X(RSQRT_UPPER, "rsqrt.approx.ftz.f64", approximate_rsqrt_upper) \
    X(RSQRT_F64, "rsqrt.approx.f64", approximate_rsqrt_f64)
#define INSTRUCTIONS(X) FLOAT_INSTRUCTIONS(X) DIVISIONS(X) DOUBLE_INSTRUCTIONS(X)

enum Instruction {
#define X(name, spelling, model) name,
    INSTRUCTIONS(X)
#undef X
};

// A division's dividend, or a double's lower half, which goes with an input.
__host__ __device__ inline uint32_t companion(uint32_t input) {
    return input * 0x9E3779B9U;
}

// A double's halves are folded into one word.
__device__ inline uint32_t execute(Instruction instruction, uint32_t input) {
    float a = __uint_as_float(input), dividend = __uint_as_float(companion(input)), result = 0;
    double wide = __hiloint2double(input, companion(input));
    switch (instruction) {
#define X(name, spelling, model)                          \
    case name:                                            \
        asm(spelling " %0, %1;" : "=f"(result) : "f"(a)); \
        break;
        FLOAT_INSTRUCTIONS(X)
#undef X
#define X(name, spelling, model)                                             \
    case name:                                                               \
        asm(spelling " %0, %1, %2;" : "=f"(result) : "f"(dividend), "f"(a)); \
        break;
        DIVISIONS(X)
#undef X
#define X(name, spelling, model)               \
    case name:                                 \
        asm(spelling " %0, %0;" : "+d"(wide)); \
        return __double2hiint(wide) ^ __double2loint(wide);
        DOUBLE_INSTRUCTIONS(X)
#undef X
    }
    return __float_as_uint(result);
}

__global__ void execute_each(Instruction instruction, uint32_t *words) {
    uint32_t *word = &words[blockIdx.x * blockDim.x + threadIdx.x];
    *word = execute(instruction, *word);
}

inline void require(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "the GPU failed: %s\n", cudaGetErrorString(status));
    exit(2);
}

// Replaces each input with its result. The count is a multiple of 256, and the same in every call.
inline void ask_card(Instruction instruction, uint32_t *words, size_t count) {
    static thread_local uint32_t *on_card;
    if (!on_card)
        require(cudaMalloc(&on_card, count * sizeof *words));
    require(cudaMemcpyAsync(on_card, words, count * sizeof *words, cudaMemcpyDefault, cudaStreamPerThread));
    execute_each<<<count / 256, 256, 0, cudaStreamPerThread>>>(instruction, on_card);
    require(cudaGetLastError());
    require(cudaMemcpyAsync(words, on_card, count * sizeof *words, cudaMemcpyDefault, cudaStreamPerThread));
    require(cudaStreamSynchronize(cudaStreamPerThread));
}

template <typename To, typename From> To same_bits(From from) {
    To to;
    static_assert(sizeof to == sizeof from, "the sizes differ");
    memcpy(&to, &from, sizeof to);
    return to;
}

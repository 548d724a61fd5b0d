// Each of cuBLAS's routines once, with padded matrices and strided vectors, and then the calls that it refuses.
// The values are small, so the order of a sum does not show.
#include <cmath>
#include <cstring>
#include <cublas_v2.h>

#include "../recorded/show.cuh"

const int ROOM = 128, LD = 6, M = 3, N = 4, K = 2;
const cublasOperation_t PLAIN = CUBLAS_OP_N, TURNED = CUBLAS_OP_T, CONJUGATED = CUBLAS_OP_C;
const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
const cublasDiagType_t UNIT = CUBLAS_DIAG_UNIT, NON_UNIT = CUBLAS_DIAG_NON_UNIT;

cublasHandle_t h;

// Three arrays of T, whose parts are of type Real. Each call gets them fresh, and all of them are shown after it.
template <typename T, typename Real> struct Arrays {
    static const int PARTS = 3 * ROOM * sizeof(T) / sizeof(Real);
    T *a, *b, *c, **pointers;
    Real scalars[4] = {2, -1, 3, 1};

    Arrays() {
        CHECK(cudaMalloc(&a, 3 * ROOM * sizeof(T)));
        b = a + ROOM, c = b + ROOM;
        T *members[] = {a, a + 40, b, b + 40, c, c + 40};
        CHECK(cudaMalloc(&pointers, sizeof members));
        CHECK(cudaMemcpy(pointers, members, sizeof members, cudaMemcpyHostToDevice));
    }
    ~Arrays() { cudaFree(a), cudaFree(pointers); }

    void fill() {
        Real parts[PARTS];
        for (unsigned i = 0; i < PARTS; i++)
            parts[i] = (float)((1 << (i * i * 7 / 5 + i) % 3) * (i * 2654435761u >> 31 ? 1 : -1));
        CHECK(cudaMemcpy(a, parts, sizeof parts, cudaMemcpyHostToDevice));
    }
    void show(const char *name, int status) {
        Real parts[PARTS];
        CHECK(cudaMemcpy(parts, a, sizeof parts, cudaMemcpyDeviceToHost));
        unsigned digest = 0;
        for (Real part : parts)
            digest = digest * 31 + (unsigned)floor((float)part * 16 + 0.37);
        printf("%s: %d %08x\n", name, status, digest);
    }
};

#define ARRAYS(T, Real)                                            \
    Arrays<T, Real> arrays;                                        \
    T *a = arrays.a, *b = arrays.b, *c = arrays.c, result;         \
    T **as = arrays.pointers, **bs = as + 2, **cs = as + 4;        \
    Real *real = arrays.scalars, size, parts[5];                   \
    const T *alpha = (T *)real, *beta = (T *)(real + 2), zero{};   \
    int index, *integers = (int *)(c + 100);
#define TRY(name, ...) arrays.fill(), arrays.show(#name, cublas##name(h, __VA_ARGS__));
#define RETURNING(value, name, ...) TRY(name, __VA_ARGS__, &value) printf("  %.4f\n", (double)*(decltype(real))&value);
#define INDEXING(name, ...) TRY(name, __VA_ARGS__, &index) printf("  %d\n", index);

#define COMMON(P)                                                                                       \
    TRY(P##axpy, 5, alpha, a, -2, b, 3) TRY(P##axpy, 5, alpha, a, 0, b, 1) TRY(P##scal, 5, alpha, a, 2) \
    TRY(P##scal, 5, alpha, a, -1) TRY(P##copy, 5, a, 1, b, -2) TRY(P##swap, 5, a, 2, b, 1)              \
    TRY(P##rot, 5, a, 1, b, 2, real, beta)                                                              \
    TRY(P##gemv, PLAIN, M, N, alpha, a, LD, b, 2, beta, c, -1)                                          \
    TRY(P##gemv, CONJUGATED, M, N, alpha, a, LD, b, 1, &zero, c, 2)                                     \
    TRY(P##gemv, PLAIN, M, 0, alpha, a, LD, b, 1, beta, c, 1)                                           \
    TRY(P##gemvStridedBatched, TURNED, M, N, alpha, a, LD, 30, b, 1, 0, beta, c, 1, 9, 2)               \
    TRY(P##gemvBatched, PLAIN, M, N, alpha, as, LD, bs, 1, beta, cs, 1, 2)                              \
    TRY(P##gbmv, PLAIN, 5, 6, 1, 2, alpha, a, LD, b, 1, beta, c, 1)                                     \
    TRY(P##symv, LOWER, N, alpha, a, LD, b, 1, beta, c, 1)                                              \
    TRY(P##trmv, UPPER, TURNED, UNIT, N, a, LD, b, 1) TRY(P##trsv, LOWER, PLAIN, NON_UNIT, M, a, LD, b, 2) \
    TRY(P##tbmv, UPPER, PLAIN, NON_UNIT, 5, K, a, LD, b, 1) TRY(P##tbsv, LOWER, TURNED, UNIT, N, K, a, LD, b, 1) \
    TRY(P##tpmv, LOWER, PLAIN, NON_UNIT, N, a, b, 1) TRY(P##tpsv, UPPER, PLAIN, UNIT, N, a, b, 1)       \
    TRY(P##syr, UPPER, N, alpha, b, 1, a, LD)                                                           \
    TRY(P##gemm, PLAIN, TURNED, M, N, K, alpha, a, LD, b, 5, beta, c, N)                                \
    TRY(P##gemm, CONJUGATED, PLAIN, M, N, K, alpha, a, K, b, K, &zero, c, M)                            \
    TRY(P##gemm, PLAIN, PLAIN, M, N, 0, alpha, a, LD, b, LD, beta, c, LD)                               \
    TRY(P##gemm_64, PLAIN, PLAIN, M, N, K, alpha, a, LD, b, LD, beta, c, LD)                            \
    TRY(P##gemmBatched, PLAIN, PLAIN, M, N, K, alpha, as, LD, bs, LD, beta, cs, LD, 2)                  \
    TRY(P##gemmStridedBatched, TURNED, PLAIN, M, N, K, alpha, a, LD, 0, b, K, 8, beta, c, M, 15, 3)     \
    TRY(P##symm, RIGHT, UPPER, M, N, alpha, a, LD, b, LD, beta, c, LD)                                  \
    TRY(P##syrk, LOWER, TURNED, N, K, alpha, a, LD, beta, c, LD)                                        \
    TRY(P##syr2k, UPPER, PLAIN, N, K, alpha, a, LD, b, LD, beta, c, LD)                                 \
    TRY(P##trmm, LEFT, LOWER, PLAIN, UNIT, M, N, alpha, a, LD, b, LD, c, 5)                             \
    TRY(P##trsm, RIGHT, UPPER, TURNED, NON_UNIT, N, M, alpha, a, LD, b, LD)                             \
    TRY(P##trsmBatched, LEFT, LOWER, PLAIN, UNIT, M, N, alpha, as, LD, bs, LD, 2)                       \
    TRY(P##geam, CONJUGATED, PLAIN, M, N, alpha, a, LD, beta, b, 5, c, M)                               \
    TRY(P##geam, TURNED, PLAIN, M, N, alpha, a, N, &zero, nullptr, M, c, M)                             \
    TRY(P##dgmm, RIGHT, M, N, a, LD, b, -2, c, LD)                                                      \
    TRY(P##getrfBatched, M, as, LD, integers, integers + 8, 2)                                          \
    arrays.show("getri", cublas##P##getriBatched(h, M, as, LD, integers, bs, LD, integers + 8, 2));     \
    TRY(P##getrfBatched, K, as, LD, nullptr, integers, 2)

#define OF_REALS(P, p, T)                                                                         \
    {                                                                                             \
        ARRAYS(T, T) COMMON(P)                                                                    \
        INDEXING(I##p##amax, 7, a, 2) INDEXING(I##p##amin, 7, a + 1, 3) INDEXING(I##p##amax, 0, a, 1) \
        RETURNING(size, P##asum, 7, a, 2) RETURNING(size, P##nrm2, 7, a, 1)                       \
        RETURNING(size, P##asum, 7, a, -1) RETURNING(size, P##nrm2, 7, a, -1)                     \
        RETURNING(size, P##dot, 7, a, -1, b, 2) RETURNING(size, P##dot, -1, a, 1, b, 1)           \
        TRY(P##sbmv, LOWER, 5, K, alpha, a, LD, b, 1, beta, c, 1)                                 \
        TRY(P##spmv, UPPER, N, alpha, a, b, 1, beta, c, 1) TRY(P##ger, M, N, alpha, b, 1, c, 2, a, LD) \
        TRY(P##spr, LOWER, N, alpha, b, 1, a) TRY(P##syr2, LOWER, N, alpha, b, 1, c, 1, a, LD)    \
        TRY(P##spr2, UPPER, N, alpha, b, 1, c, 1, a)                                              \
        T rotation[] = {3, 4, 0, 0}, modified[] = {-1, 2, 1, -1, 3};                              \
        cublas##P##rotg(h, rotation, rotation + 1, rotation + 2, rotation + 3);                   \
        printf("rotg: %.4f %.4f %.4f %.4f\n", rotation[0], rotation[1], rotation[2], rotation[3]); \
        TRY(P##rotm, 5, a, 1, b, 1, modified)                                                     \
    }

#define OF_COMPLEXES(P, p, R, r, T, Real)                                                              \
    {                                                                                                  \
        ARRAYS(T, Real) COMMON(P)                                                                      \
        INDEXING(I##p##amax, 7, a, 2) RETURNING(size, R##p##asum, 7, a, 2) RETURNING(size, R##p##nrm2, 7, a, 1) \
        RETURNING(result, P##dotu, 7, a, 1, b, 2) RETURNING(result, P##dotc, 7, a, 1, b, 2)            \
        TRY(P##r##scal, 5, real, a, 1) TRY(P##r##rot, 5, a, 1, b, 1, real, real + 2)                   \
        TRY(P##hemv, UPPER, N, alpha, a, LD, b, 1, beta, c, 1) TRY(P##hpmv, LOWER, N, alpha, a, b, 1, beta, c, 1) \
        TRY(P##hbmv, UPPER, 5, K, alpha, a, LD, b, 1, beta, c, 1)                                      \
        TRY(P##geru, M, N, alpha, b, 1, c, 1, a, LD) TRY(P##gerc, M, N, alpha, b, 1, c, 1, a, LD)      \
        TRY(P##her, LOWER, N, real, b, 1, a, LD) TRY(P##hpr, UPPER, N, real, b, 1, a)                  \
        TRY(P##her2, UPPER, N, alpha, b, 1, c, 1, a, LD) TRY(P##hpr2, LOWER, N, alpha, b, 1, c, 1, a)  \
        TRY(P##hemm, LEFT, LOWER, M, N, alpha, a, LD, b, LD, beta, c, LD)                              \
        TRY(P##herk, UPPER, CONJUGATED, N, K, real, a, LD, real + 2, c, LD)                            \
        TRY(P##her2k, LOWER, PLAIN, N, K, alpha, a, LD, b, LD, real + 2, c, LD)                        \
        TRY(P##gemm3m, PLAIN, PLAIN, M, N, K, alpha, a, LD, b, LD, beta, c, LD)                        \
    }

template <typename T> void try_narrow(cudaDataType type) {
    ARRAYS(T, T)
    const float scale[] = {2, 3};
    TRY(GemmEx, PLAIN, TURNED, M, N, K, scale, a, type, LD, b, type, LD, scale + 1, c, type, LD, CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT)
    TRY(GemmStridedBatchedEx, PLAIN, PLAIN, M, N, K, scale, a, type, LD, 20, b, type, LD, 30, scale + 1, c, type, LD, 40,
        2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
    TRY(GemmBatchedEx, PLAIN, PLAIN, M, N, K, scale, (void **)as, type, LD, (void **)bs, type, LD, scale + 1,
        (void **)cs, type, LD, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
    TRY(SgemmEx, TURNED, PLAIN, M, N, K, scale, a, type, LD, b, type, LD, scale + 1, c, type, LD)
    TRY(AxpyEx, 5, scale, CUDA_R_32F, a, type, 1, b, type, 2, CUDA_R_32F)
    TRY(ScalEx, 5, scale, CUDA_R_32F, a, type, 1, CUDA_R_32F)
    TRY(DotEx, 7, a, type, 1, b, type, 1, &result, type, CUDA_R_32F) printf("  %g\n", (float)result);
}

void try_halves() {
    ARRAYS(__half, __half)
    TRY(Hgemm, PLAIN, PLAIN, M, N, K, alpha, a, LD, b, LD, beta, c, LD)
    TRY(HgemmStridedBatched, PLAIN, PLAIN, M, N, K, alpha, a, LD, 9, b, LD, 9, beta, c, LD, 40, 2)
    TRY(GemmEx, PLAIN, PLAIN, M, N, K, alpha, a, CUDA_R_16F, LD, b, CUDA_R_16F, LD, beta, c, CUDA_R_16F, LD,
        CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT)
}

void try_bytes() {
    ARRAYS(int, int)
    TRY(GemmEx, TURNED, PLAIN, 4, 4, 8, alpha, a, CUDA_R_8I, 8, b, CUDA_R_8I, 8, beta, c, CUDA_R_32I, 4,
        CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT)
}

void try_settings() {
    ARRAYS(float, float)
    cudaStream_t stream, told;
    CHECK(cudaStreamCreate(&stream));
    cublasSetStream(h, stream);
    cublasGetStream(h, &told);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasPointerMode_t mode;
    cublasGetPointerMode(h, &mode);
    printf("stream %d, mode %d\n", told == stream, mode);
    TRY(Sdot, 7, a, 1, b, 1, c) TRY(Saxpy, 5, c + 1, a, 1, b, 1) TRY(Isamin, 7, a, 1, integers)
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);

    float host[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    arrays.show("SetVector", cublasSetVector(4, sizeof(float), host, 3, a, 2));
    arrays.show("SetMatrixAsync", cublasSetMatrixAsync(2, 3, sizeof(float), host, 4, b, LD, stream));
    cublasGetMatrix(2, 2, sizeof(float), b, LD, host, 3);
    cublasGetVector(3, sizeof(float), a, 2, host + 9, 1);
    show("copied back", std::vector<float>(host, host + 12));
    cublasSetStream(h, 0);
    CHECK(cudaStreamDestroy(stream));
}

void try_refusals() {
    ARRAYS(float, float)
    TRY(Sgemm, PLAIN, PLAIN, M, N, K, alpha, a, K, b, LD, beta, c, LD)
    TRY(Sgemm, PLAIN, TURNED, M, N, K, alpha, a, LD, b, K, beta, c, LD)
    TRY(Sgemm, PLAIN, PLAIN, M, -1, K, alpha, a, LD, b, LD, beta, c, LD)
    TRY(Sgemm, (cublasOperation_t)'N', PLAIN, M, N, K, alpha, a, LD, b, LD, beta, c, LD)
    TRY(Sgemv, PLAIN, M, N, alpha, a, LD, b, 0, beta, c, 1)
    TRY(Sgemv, TURNED, M, N, alpha, a, LD, b, 0, beta, c, 1)
    TRY(Sgemv, PLAIN, 1, N, alpha, a, LD, b, 1, beta, c, 0)
    TRY(SgemvStridedBatched, PLAIN, M, N, alpha, a, LD, 40, b, 0, 40, beta, c, 1, 40, 2)
    TRY(Sgbmv, PLAIN, M, N, 1, 1, alpha, a, LD, b, 0, beta, c, 1)
    TRY(Ssymv, LOWER, M, alpha, a, LD, b, 0, beta, c, 1)
    TRY(Sger, M, N, alpha, a, 0, b, 1, c, LD)
    TRY(Sger, M, N, alpha, a, 1, b, 0, c, LD)
    TRY(Ssyr, LOWER, M, alpha, a, 0, c, LD)
    TRY(Sgeam, TURNED, PLAIN, N, N, alpha, c, N, beta, b, N, c, N)
    TRY(Sgeam, PLAIN, PLAIN, M, N, alpha, a, M, &zero, b, 1, c, M)
    TRY(SgemmStridedBatched, PLAIN, PLAIN, M, N, K, alpha, a, LD, 0, b, LD, 0, beta, c, LD, 0, -1)
    TRY(GemmEx, PLAIN, PLAIN, M, N, K, alpha, a, CUDA_R_16F, LD, b, CUDA_R_32F, LD, beta, c, CUDA_R_32F, LD,
        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
    arrays.show("SetVector", cublasSetVector(2, sizeof(float), real, 0, a, 1));
    arrays.show("SetMatrix", cublasSetMatrix(2, 2, sizeof(float), real, 1, a, 2));
    cudaGetLastError();
    arrays.show("no handle", cublasSscal(nullptr, 5, alpha, a, 1));
    printf("destroying none: %d\n", cublasDestroy(nullptr));
    for (int status : {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 2})
        printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status), cublasGetStatusString((cublasStatus_t)status));
}

int main() {
    printf("created: %d\n", cublasCreate(&h));
    OF_REALS(S, s, float)
    OF_REALS(D, d, double)
    OF_COMPLEXES(C, c, S, s, cuComplex, float)
    OF_COMPLEXES(Z, z, D, d, cuDoubleComplex, double)
    try_narrow<__half>(CUDA_R_16F);
    try_narrow<__nv_bfloat16>(CUDA_R_16BF);
    try_halves();
    try_bytes();
    try_settings();
    try_refusals();
    printf("destroyed: %d\n", cublasDestroy(h));
}

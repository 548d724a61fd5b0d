// Shared by the programs in this folder, whose .out files are an H100's or an H200's output.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                            \
    do {                                                                       \
        if (cudaError_t status = (call)) {                                     \
            printf("line %d: %s\n", __LINE__, cudaGetErrorName(status));       \
            exit(1);                                                           \
        }                                                                      \
    } while (0)

// Prints a digest of the bytes, and the first and last values.
template <typename T> void show(const char *name, const std::vector<T> &values) {
    unsigned long long digest = 0;
    for (size_t i = 0; i < values.size() * sizeof(T); i++)
        digest = digest * 1099511628211ULL + ((const unsigned char *)values.data())[i];
    printf("%s: %016llx %.9g %.9g\n", name, digest, (double)values.front(), (double)values.back());
}

// Gives `launch` that many zeros on the device, and shows what becomes of them.
template <typename T, typename Launch> void show_launch(const char *name, size_t count, Launch launch) {
    T *on_device;
    std::vector<T> values(count);
    CHECK(cudaMalloc(&on_device, count * sizeof(T)));
    CHECK(cudaMemset(on_device, 0, count * sizeof(T)));
    launch(on_device);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(values.data(), on_device, count * sizeof(T), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(on_device));
    show(name, values);
}

#define SHOW(T, count, kernel, ...) show_launch<T>(#kernel, count, [&](T *out) { kernel<<<__VA_ARGS__>>>(out); })

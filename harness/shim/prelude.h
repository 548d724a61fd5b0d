/* Compiled in front of every submission. It includes nothing that nvcc would not have included, so it
 * cannot hide a missing #include. */
#pragma once

#include <cuda_runtime.h>

#define CUDAGRADE_PROPERTY(field, attribute) \
    { __builtin_offsetof(cudaDeviceProp, field), sizeof properties->field, cudaDevAttr##attribute }

/* A table, because every .cu file compiles this. */
extern "C" __attribute__((weak)) void cudagrade_fill_properties(cudaDeviceProp *);
extern "C" __attribute__((no_sanitize_address)) void cudagrade_fill_properties(cudaDeviceProp *properties) {
    static const struct {
        size_t offset, size;
        cudaDeviceAttr attribute;
    } fields[] = {
        CUDAGRADE_PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock),
        CUDAGRADE_PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin),
        CUDAGRADE_PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor),
        CUDAGRADE_PROPERTY(regsPerBlock, MaxRegistersPerBlock),
        CUDAGRADE_PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor),
        CUDAGRADE_PROPERTY(warpSize, WarpSize),
        CUDAGRADE_PROPERTY(memPitch, MaxPitch),
        CUDAGRADE_PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock),
        CUDAGRADE_PROPERTY(maxThreadsDim[0], MaxBlockDimX),
        CUDAGRADE_PROPERTY(maxThreadsDim[1], MaxBlockDimY),
        CUDAGRADE_PROPERTY(maxThreadsDim[2], MaxBlockDimZ),
        CUDAGRADE_PROPERTY(maxGridSize[0], MaxGridDimX),
        CUDAGRADE_PROPERTY(maxGridSize[1], MaxGridDimY),
        CUDAGRADE_PROPERTY(maxGridSize[2], MaxGridDimZ),
        CUDAGRADE_PROPERTY(totalConstMem, TotalConstantMemory),
        CUDAGRADE_PROPERTY(major, ComputeCapabilityMajor),
        CUDAGRADE_PROPERTY(minor, ComputeCapabilityMinor),
        CUDAGRADE_PROPERTY(textureAlignment, TextureAlignment),
        CUDAGRADE_PROPERTY(maxTexture1D, MaxTexture1DWidth),
        CUDAGRADE_PROPERTY(maxTexture2D[0], MaxTexture2DWidth),
        CUDAGRADE_PROPERTY(maxTexture2D[1], MaxTexture2DHeight),
        CUDAGRADE_PROPERTY(maxTexture3D[0], MaxTexture3DWidth),
        CUDAGRADE_PROPERTY(maxTexture3D[1], MaxTexture3DHeight),
        CUDAGRADE_PROPERTY(maxTexture3D[2], MaxTexture3DDepth),
        CUDAGRADE_PROPERTY(texturePitchAlignment, TexturePitchAlignment),
        CUDAGRADE_PROPERTY(multiProcessorCount, MultiProcessorCount),
        CUDAGRADE_PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor),
        CUDAGRADE_PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor),
        CUDAGRADE_PROPERTY(canMapHostMemory, CanMapHostMemory),
        CUDAGRADE_PROPERTY(concurrentKernels, ConcurrentKernels),
        CUDAGRADE_PROPERTY(asyncEngineCount, AsyncEngineCount),
        CUDAGRADE_PROPERTY(unifiedAddressing, UnifiedAddressing),
        CUDAGRADE_PROPERTY(memoryBusWidth, GlobalMemoryBusWidth),
        CUDAGRADE_PROPERTY(l2CacheSize, L2CacheSize),
        CUDAGRADE_PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize),
        CUDAGRADE_PROPERTY(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize),
        CUDAGRADE_PROPERTY(managedMemory, ManagedMemory),
        CUDAGRADE_PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess),
        CUDAGRADE_PROPERTY(memoryPoolsSupported, MemoryPoolsSupported),
        CUDAGRADE_PROPERTY(cooperativeLaunch, CooperativeLaunch),
        CUDAGRADE_PROPERTY(streamPrioritiesSupported, StreamPrioritiesSupported),
        CUDAGRADE_PROPERTY(hostRegisterSupported, HostRegisterSupported),
#if CUDART_VERSION < 13000
        CUDAGRADE_PROPERTY(clockRate, ClockRate),
        CUDAGRADE_PROPERTY(memoryClockRate, MemoryClockRate),
        CUDAGRADE_PROPERTY(deviceOverlap, GpuOverlap),
#endif
    };
    size_t free_bytes;
    __builtin_memset(properties, 0, sizeof *properties);
    __builtin_strcpy(properties->name, "cudagrade virtual GPU");
    cudaMemGetInfo(&free_bytes, &properties->totalGlobalMem);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        int value = 0;
        cudaDeviceGetAttribute(&value, fields[i].attribute, 0);
        if (fields[i].size == sizeof(int))
            *(int *)((char *)properties + fields[i].offset) = value;
        else
            *(size_t *)((char *)properties + fields[i].offset) = value;
    }
}

#undef CUDAGRADE_PROPERTY

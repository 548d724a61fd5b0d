/* What the program is told about its GPU, which is the same on every machine. It has few multiprocessors, so
 * that a grid sized from them is small and a grid-stride loop has work to do. */
#include "harness/runtime/runtime.h"

#include "harness/runtime/allocations.h"
#include "harness/runtime/devices.h"

/* By cudaDeviceAttr. What is left out is a feature that this GPU lacks. */
static const int attributes[200] = {
    [1] = MAX_BLOCK_THREADS,         /* MaxThreadsPerBlock */
    [2] = MAX_BLOCK_THREADS,         /* MaxBlockDimX */
    [3] = MAX_BLOCK_THREADS,         /* MaxBlockDimY */
    [4] = MAX_BLOCK_Z,               /* MaxBlockDimZ */
    [5] = MAX_GRID_X,                /* MaxGridDimX */
    [6] = MAX_GRID_YZ,               /* MaxGridDimY */
    [7] = MAX_GRID_YZ,               /* MaxGridDimZ */
    [8] = MAX_SHARED_BYTES,          /* MaxSharedMemoryPerBlock */
    [9] = 64 * 1024,                 /* TotalConstantMemory */
    [10] = WARP_SIZE,                /* WarpSize */
    [11] = INT32_MAX,                /* MaxPitch */
    [12] = 65536,                    /* MaxRegistersPerBlock */
    [13] = 1500000,                  /* ClockRate, in kHz */
    [14] = TEXTURE_ALIGNMENT,        /* TextureAlignment */
    [15] = 1,                        /* GpuOverlap */
    [16] = MULTIPROCESSORS,          /* MultiProcessorCount */
    [19] = 1,                        /* CanMapHostMemory */
    [21] = MAX_TEXTURE_WIDTH,        /* MaxTexture1DWidth */
    [22] = MAX_TEXTURE_WIDTH,        /* MaxTexture2DWidth */
    [23] = MAX_TEXTURE_HEIGHT,       /* MaxTexture2DHeight */
    [24] = MAX_VOLUME_SIZE,          /* MaxTexture3DWidth */
    [25] = MAX_VOLUME_SIZE,          /* MaxTexture3DHeight */
    [26] = MAX_VOLUME_SIZE,          /* MaxTexture3DDepth */
    [31] = 1,                        /* ConcurrentKernels */
    [36] = 5000000,                  /* MemoryClockRate, in kHz */
    [37] = 128,                      /* GlobalMemoryBusWidth */
    [38] = 1 << 20,                  /* L2CacheSize */
    [39] = MULTIPROCESSOR_THREADS,   /* MaxThreadsPerMultiProcessor */
    [40] = 2,                        /* AsyncEngineCount */
    [41] = 1,                        /* UnifiedAddressing */
    [51] = TEXTURE_PITCH_ALIGNMENT,  /* TexturePitchAlignment */
    [78] = 1,                        /* StreamPrioritiesSupported */
    [81] = MAX_SHARED_BYTES_OPT_IN,  /* MaxSharedMemoryPerMultiprocessor */
    [82] = 65536,                    /* MaxRegistersPerMultiprocessor */
    [83] = 1,                        /* ManagedMemory */
    [89] = 1,                        /* ConcurrentManagedAccess */
    [91] = 1,                        /* CanUseHostPointerForRegisteredMem */
    [95] = 1,                        /* CooperativeLaunch */
    [97] = MAX_SHARED_BYTES_OPT_IN,  /* MaxSharedMemoryPerBlockOptin */
    [99] = 1,                        /* HostRegisterSupported */
    [106] = MULTIPROCESSOR_BLOCKS,   /* MaxBlocksPerMultiprocessor */
    [108] = MAX_PERSISTING_BYTES,    /* MaxPersistingL2CacheSize */
    [109] = MAX_POLICY_WINDOW_BYTES, /* MaxAccessPolicyWindowSize */
    [115] = 1,                       /* MemoryPoolsSupported */
};

Status call_get_zero(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], int, 0);
}

/* (properties *, device). The shim fills the struct in, from the attributes. */
Status call_get_device_properties(Runtime *runtime, const uint64_t *arguments) {
    return arguments[0] ? devices_check(runtime, arguments[1])
                        : runtime_bad_pointer(runtime, "the place for its result", 0);
}

/* (value *, attribute, device) */
Status call_device_get_attribute(Runtime *runtime, const uint64_t *arguments) {
    uint32_t attribute = (uint32_t)arguments[1];
    if (attribute == 0 || attribute >= G_N_ELEMENTS(attributes))
        return STATUS_INVALID_VALUE;
    Status status = devices_check(runtime, arguments[2]);
    enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
    int capability = runtime->program->capability;
    int value = attribute == CAPABILITY_MAJOR   ? capability / 10
                : attribute == CAPABILITY_MINOR ? capability % 10
                                                : attributes[attribute];
    return status ? status : RUNTIME_PUT(runtime, arguments[0], int, value);
}

/* (free *, total *), either of which may be NULL */
Status call_memory_get_info(Runtime *runtime, const uint64_t *arguments) {
    uint64_t total = runtime->options->limits.device_memory_mb * MEBIBYTE;
    Status status = arguments[0]
                        ? RUNTIME_PUT(runtime, arguments[0], uint64_t, allocations_spare_bytes(runtime))
                        : STATUS_SUCCESS;
    return status || !arguments[1] ? status : RUNTIME_PUT(runtime, arguments[1], uint64_t, total);
}

Status call_get_version(Runtime *runtime, const uint64_t *arguments) {
    return RUNTIME_PUT(runtime, arguments[0], int, runtime->program->request.toolchain->cuda_version);
}

/* (least *, greatest *), either of which may be NULL */
Status call_stream_priority_range(Runtime *runtime, const uint64_t *arguments) {
    Status status = arguments[0] ? RUNTIME_PUT(runtime, arguments[0], int, 0) : STATUS_SUCCESS;
    return status || !arguments[1] ? status
                                   : RUNTIME_PUT(runtime, arguments[1], int, GREATEST_STREAM_PRIORITY);
}

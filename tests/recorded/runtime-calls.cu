#include <cstring>
#include <numeric>

#include "show.cuh"

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int launches = 10;

__global__ void mark_volume(cudaPitchedPtr volume) {
    char *slice = (char *)volume.ptr + threadIdx.z * volume.pitch * volume.ysize;
    ((int *)(slice + threadIdx.y * volume.pitch))[threadIdx.x] += 1000 * threadIdx.z + threadIdx.y;
}

static void volumes() {
    std::vector<int> host(7 * 5 * 3), box(9 * 4 * 3, -1);
    std::iota(host.begin(), host.end(), 0);
    cudaExtent extent = make_cudaExtent(7 * sizeof(int), 5, 3);
    cudaPitchedPtr volume;
    CHECK(cudaMalloc3D(&volume, extent));
    printf("volume: %zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
    cudaMemcpy3DParms up = {0}, down = {0};
    up.srcPtr = make_cudaPitchedPtr(host.data(), 7 * sizeof(int), 7, 5);
    up.dstPtr = volume;
    up.extent = extent;
    up.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&up));
    CHECK(cudaMemset3D(volume, 1, make_cudaExtent(3 * sizeof(int), 3, 2)));
    CHECK(cudaMemset3DAsync(volume, 0, make_cudaExtent(9, 2, 3), 0));
    mark_volume<<<1, dim3(7, 5, 3)>>>(volume);
    down.srcPtr = volume;
    down.srcPos = make_cudaPos(2 * sizeof(int), 1, 1);
    down.dstPtr = make_cudaPitchedPtr(box.data(), 9 * sizeof(int), 9, 4);
    down.dstPos = make_cudaPos(sizeof(int), 1, 0);
    down.extent = make_cudaExtent(4 * sizeof(int), 3, 2);
    down.kind = cudaMemcpyDefault;
    CHECK(cudaMemcpy3DAsync(&down));
    CHECK(cudaDeviceSynchronize());
    show("box", box);
    CHECK(cudaMemset2D(volume.ptr, volume.pitch, 2, 6, 15));
    CHECK(cudaMemcpy2D(host.data(), 28, volume.ptr, volume.pitch, 28, 15, cudaMemcpyDeviceToHost));
    show("rows", host);
    CHECK(cudaFree(volume.ptr));
}

__global__ void weigh(float *values) {
    values[threadIdx.x] *= weights[threadIdx.x % 4];
    if (threadIdx.x == 0)
        atomicAdd(&launches, 1);
}

static void CUDART_CB add_one(void *data) {
    for (int i = 0; i < 8; i++)
        ((float *)data)[i] += 1;
}

static void CUDART_CB report(cudaStream_t, cudaError_t status, void *data) {
    printf("callback: %s %g\n", cudaGetErrorName(status), ((float *)data)[7]);
}

static void streams() {
    cudaStream_t first, second;
    cudaEvent_t ready;
    int least, greatest, priority;
    unsigned flags;
    CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, -100));
    CHECK(cudaStreamGetPriority(second, &priority));
    CHECK(cudaStreamGetFlags(second, &flags));
    printf("stream: %d %u\n", priority == greatest, flags);
    CHECK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));

    cudaMemPool_t pool;
    unsigned long long keep = ~0ULL;
    CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    float *pinned, *device, half = 0.5f;
    CHECK(cudaHostAlloc(&pinned, 8 * sizeof(float), cudaHostAllocMapped));
    std::iota(pinned, pinned + 8, 0);
    CHECK(cudaMemcpyToSymbolAsync(weights, &half, sizeof half, sizeof half, cudaMemcpyHostToDevice, first));
    CHECK(cudaMallocAsync(&device, 8 * sizeof(float), first));
    for (int round = 0; round < 2; round++) {
        CHECK(cudaMemcpyAsync(device, pinned, 8 * sizeof(float), cudaMemcpyHostToDevice, first));
        weigh<<<1, 8, 0, first>>>(device);
        CHECK(cudaMemcpyAsync(pinned, device, 8 * sizeof(float), cudaMemcpyDeviceToHost, first));
        CHECK(cudaLaunchHostFunc(first, add_one, pinned));
    }
    CHECK(cudaFreeAsync(device, first));
    CHECK(cudaEventRecord(ready, first));
    CHECK(cudaStreamWaitEvent(second, ready));
    CHECK(cudaHostGetDevicePointer(&device, pinned, 0));
    weigh<<<1, 8, 0, second>>>(device);
    CHECK(cudaStreamAddCallback(second, report, pinned, 0));
    while (cudaStreamQuery(second) == cudaErrorNotReady) {
    }
    show("pinned", std::vector<float>(pinned, pinned + 8));
    CHECK(cudaFreeHost(pinned));
    CHECK(cudaEventDestroy(ready));
    CHECK(cudaStreamDestroy(first));
    CHECK(cudaStreamDestroy(second));
}

__global__ void __launch_bounds__(256) reverse_much(int *out) {
    extern __shared__ int much[];
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 25000;
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        much[i] = i;
    __syncthreads();
    out[threadIdx.x] = much[count - 1 - threadIdx.x];
}

static void attributes() {
    cudaFuncAttributes function;
    CHECK(cudaFuncSetAttribute(reverse_much, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    CHECK(cudaFuncSetAttribute(reverse_much, cudaFuncAttributePreferredSharedMemoryCarveout, 100));
    CHECK(cudaFuncGetAttributes(&function, reverse_much));
    printf("function: %d %d\n", function.maxThreadsPerBlock, function.maxDynamicSharedSizeBytes);
    SHOW(int, 256, reverse_much, 1, 256, 100000);
    int blocks, threads, peer;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse_much, 128, 100000));
    printf("blocks of that size: %d\n", blocks);
    CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, reverse_much));
    printf("best block: %d\n", threads);

    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    printf("device: %d %d %zu %zu %zu %d %d\n", device.warpSize, device.maxThreadsPerBlock, device.sharedMemPerBlock,
           device.sharedMemPerBlockOptin, device.totalConstMem, device.maxGridSize[1], device.cooperativeLaunch);
    size_t stack, heap;
    cudaFuncCache cache;
    unsigned flags;
    CHECK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    CHECK(cudaDeviceGetCacheConfig(&cache));
    CHECK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    CHECK(cudaGetDeviceFlags(&flags));
    CHECK(cudaDeviceCanAccessPeer(&peer, 0, 0));
    printf("settings: %zu %zu %d %u %d\n", heap, stack, cache, flags, peer);
}

int main() {
    volumes();
    streams();
    attributes();
    for (int round = 0; round < 2; round++) {
        int count;
        CHECK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
        printf("launches: %d\n", count);
        CHECK(cudaDeviceReset());
    }
}

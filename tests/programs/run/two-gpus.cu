// flags: --gpus 2
// prints: 2 1 | 11 22 | 1 0 1 | 33 | 704 705 | 3 0 3 44 0 1 | 22
#include <cstdio>
#include <thread>

__constant__ int factor;
__global__ void set(int *p) { *p = 11 * factor; }
__global__ void add(int *p, const int *q) { *p += *q; }

int main() {
    int count, can, *on[2], got[2];
    cudaStream_t streams[2];
    cudaEvent_t done;
    cudaGetDeviceCount(&count), cudaDeviceCanAccessPeer(&can, 0, 1);
    for (int device = 0; device < count; device++) {
        const int own_factor = device + 1;
        cudaSetDevice(device), cudaMalloc(&on[device], 8), cudaStreamCreate(&streams[device]);
        cudaMemcpyToSymbol(factor, &own_factor, 4);
    }
    for (int device = 0; device < count; device++)
        cudaSetDevice(device), set<<<1, 1>>>(on[device]);
    // A peer copy waits for both GPUs.
    cudaMemcpyPeer(on[1] + 1, 1, on[0], 0, 4);
    cudaMemcpy(got, on[1], 8, cudaMemcpyDeviceToHost);
    printf("%d %d | %d %d | ", count, can, got[1], got[0]);

    cudaPointerAttributes attributes;
    std::thread([&] { cudaGetDevice(&got[1]); }).join();
    cudaGetDevice(&got[0]), cudaPointerGetAttributes(&attributes, on[1]);
    printf("%d %d %d | ", got[0], got[1], attributes.device);

    cudaEventCreate(&done);
    set<<<1, 1, 0, streams[1]>>>(on[1]);
    cudaEventRecord(done, streams[1]);
    cudaSetDevice(0), cudaDeviceEnablePeerAccess(1, 0), cudaStreamWaitEvent(streams[0], done);
    add<<<1, 1, 0, streams[0]>>>(on[0], on[1]);
    cudaMemcpy(got, on[0], 4, cudaMemcpyDeviceToHost);
    printf("%d | %d ", got[0], cudaDeviceEnablePeerAccess(1, 0));
    cudaDeviceDisablePeerAccess(1);
    printf("%d | ", cudaDeviceDisablePeerAccess(1));

    // A pool's memory is on its own GPU, and needs no peer access.
    int *pooled;
    cudaMemPool_t pool;
    cudaMemAccessFlags flags;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
    cudaMemLocation owner = {cudaMemLocationTypeDevice, 1};
    cudaDeviceGetDefaultMemPool(&pool, 1), cudaMallocFromPoolAsync(&pooled, 4, pool, 0);
    cudaMemPoolGetAccess(&flags, pool, &owner), printf("%d ", flags);
    cudaMemPoolGetAccess(&flags, pool, &access.location), printf("%d ", flags);
    cudaMemPoolSetAccess(pool, &access, 1);
    cudaMemPoolGetAccess(&flags, pool, &access.location), printf("%d ", flags);
    set<<<1, 1>>>(pooled), add<<<1, 1>>>(on[0], pooled), cudaFreeAsync(pooled, 0);
    cudaMemcpy(got, on[0], 4, cudaMemcpyDeviceToHost);
    access.flags = cudaMemAccessFlagsProtNone, cudaMemPoolSetAccess(pool, &access, 1);
    cudaMemPoolGetAccess(&flags, pool, &access.location), access.location = owner;
    printf("%d %d %d | ", got[0], flags, cudaMemPoolSetAccess(pool, &access, 1));

    cudaDeviceReset(), cudaSetDevice(1);
    cudaMemcpyAsync(got, on[1], 4, cudaMemcpyDeviceToHost, streams[1]);
    printf("%d", got[0]);
    cudaDeviceReset();
}

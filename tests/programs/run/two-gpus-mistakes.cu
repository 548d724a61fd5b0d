// flags: --gpus 2
// prints: 400 400 400 1 700
#include <cstdio>

__global__ void set(int *p) { *p = 1; }

int main() {
    int *first, *shown;
    float elapsed;
    cudaStream_t stream;
    cudaEvent_t start, stop;
    cudaMalloc(&first, 4), cudaMallocHost(&shown, 4), cudaStreamCreate(&stream), cudaEventCreate(&start);
    set<<<1, 1>>>(shown);
    cudaSetDevice(1), cudaEventCreate(&stop);
    set<<<1, 1, 0, stream>>>(first); // expect: wrong-device | before launching into it
    printf("%d ", cudaGetLastError());
    printf("%d ", cudaEventRecord(start)); // expect: wrong-device | events of its own
    printf("%d ", cudaEventElapsedTime(&elapsed, start, stop)); // expect: wrong-device | events of its own
    cudaDeviceSynchronize();
    printf("%d ", *shown); // expect: missing-sync
    set<<<1, 1>>>(first); // expect: wrong-device | cudaDeviceEnablePeerAccess
    printf("%d", cudaDeviceSynchronize());
    cudaFree(first), cudaFreeHost(shown), cudaDeviceReset();
    cudaDeviceEnablePeerAccess(0, 0), cudaMallocAsync(&first, 4, stream);
    set<<<1, 1>>>(first); // expect: wrong-device | cudaMemPoolSetAccess
    cudaDeviceSynchronize(), cudaFree(first);
}

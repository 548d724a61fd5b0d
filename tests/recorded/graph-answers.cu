// What the runtime answers when graphs and captures are misused. The .out file is an H200's output under CUDA 13.
#include <cstdio>
#include <thread>

#if CUDART_VERSION < 13000
int main() { return 77; }
#else
__global__ void idle() {}
__global__ void touch(int *p) { *p = 1; }

static int *device, *pinned, *p, host[4];
static float milliseconds;
static cudaStream_t stream, other, loose;
static cudaEvent_t event, earlier;
static cudaGraph_t graph, spare;
static cudaGraphExec_t ready, executable;
static cudaGraphNode_t first, second;
static cudaArray_t array, new_array;
static const cudaChannelFormatDesc texel = {32, 0, 0, 0, cudaChannelFormatKindFloat};
static cudaGraphInstantiateParams plainly;

static const char *name(cudaError_t status) { return cudaGetErrorName(status) + 4; }
static void CUDART_CB nothing(void *) {}
static void CUDART_CB callback(cudaStream_t, cudaError_t, void *) {}

// Prints the call's status, the capture's after it, and that of its end.
template <typename Call> static void in_capture(const char *text, Call call) {
    printf("%s:", text);
    for (int way = 0; way < 3; way++) {
        cudaStreamCreateWithFlags(&stream, way == 1 ? cudaStreamNonBlocking : 0);
        cudaStreamCreate(&other);
        cudaEventCreate(&event);
        cudaMalloc(&p, 4);
        cudaMallocArray(&new_array, &texel, 4);
        cudaStreamBeginCapture(stream, way == 2 ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal);
        idle<<<1, 1, 0, stream>>>();
        cudaError_t status = call();
        cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
        cudaStreamIsCapturing(stream, &state);
        printf(" [%d %d %d]", status, state, cudaStreamEndCapture(stream, &graph));
        cudaStreamIsCapturing(other, &state);
        if (state)
            cudaStreamEndCapture(other, &graph);
        cudaDeviceSynchronize();
        cudaStreamDestroy(stream);
        cudaStreamDestroy(other);
        cudaGetLastError();
    }
    puts("");
}

#define IN_CAPTURE(...) in_capture(#__VA_ARGS__, [] { return __VA_ARGS__; })
#define SAY(...) printf("%s: %s\n", #__VA_ARGS__, name((__VA_ARGS__))), cudaGetLastError()

static cudaError_t fork_other() {
    cudaEventRecord(event, stream);
    return cudaStreamWaitEvent(other, event);
}

template <typename Call> static cudaError_t in_thread(Call call) {
    cudaError_t status;
    std::thread([&] { status = call(); }).join();
    return status;
}

static void captures() {
    IN_CAPTURE(cudaDeviceSynchronize());
    IN_CAPTURE(cudaStreamSynchronize(stream));
    IN_CAPTURE(cudaStreamSynchronize(loose));
    IN_CAPTURE(cudaStreamSynchronize(0));
    IN_CAPTURE(cudaStreamQuery(stream));
    IN_CAPTURE(cudaStreamQuery(loose));
    IN_CAPTURE(cudaEventSynchronize(earlier));
    IN_CAPTURE(cudaEventQuery(earlier));
    IN_CAPTURE(cudaEventElapsedTime(&milliseconds, earlier, earlier));
    IN_CAPTURE(cudaEventRecord(event, stream), cudaEventSynchronize(event));
    IN_CAPTURE(cudaEventRecord(event, stream), cudaEventQuery(event));
    IN_CAPTURE(cudaEventRecord(event, stream), cudaEventElapsedTime(&milliseconds, earlier, event));
    IN_CAPTURE(cudaEventRecord(event));
    IN_CAPTURE(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
    IN_CAPTURE(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
    IN_CAPTURE(cudaMemset(device, 0, 4));
    IN_CAPTURE(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice));
    IN_CAPTURE(cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream));
    IN_CAPTURE(cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, loose));
    IN_CAPTURE(cudaMemcpyAsync(device, host, 400, cudaMemcpyHostToDevice, stream));
    IN_CAPTURE(cudaMemcpyAsync(host, device, 4, cudaMemcpyHostToDevice, stream));
    IN_CAPTURE(cudaMemsetAsync(host, 0, 4, stream));
    IN_CAPTURE(idle<<<1, 1>>>(), cudaGetLastError());
    IN_CAPTURE(idle<<<1, 1, 0, loose>>>(), cudaGetLastError());
    IN_CAPTURE(idle<<<1, 2000, 0, stream>>>(), cudaGetLastError());
    IN_CAPTURE(cudaStreamQuery(stream), idle<<<1, 1, 0, stream>>>(), cudaGetLastError());
    IN_CAPTURE(cudaStreamQuery(stream), cudaEventRecord(event, stream));
    IN_CAPTURE(cudaStreamQuery(stream), cudaMemsetAsync(device, 0, 4, stream));
    IN_CAPTURE(cudaMalloc(&p, 4));
    IN_CAPTURE(cudaMallocHost(&p, 4));
    IN_CAPTURE(cudaMallocAsync(&p, 4, stream));
    IN_CAPTURE(cudaMallocAsync(&p, 4, loose));
    IN_CAPTURE(cudaFree(p));
    IN_CAPTURE(cudaFree(0));
    IN_CAPTURE(cudaMallocArray(&array, &texel, 4));
    IN_CAPTURE(cudaMalloc3DArray(&array, &texel, make_cudaExtent(4, 4, 4)));
    IN_CAPTURE(cudaFreeArray(new_array));
    IN_CAPTURE(cudaFreeAsync(p, stream));
    IN_CAPTURE(cudaStreamAddCallback(stream, callback, 0, 0));
    IN_CAPTURE(cudaLaunchHostFunc(stream, nothing, 0));
    IN_CAPTURE(cudaGraphLaunch(ready, stream));
    IN_CAPTURE(cudaGraphLaunch(ready, loose));
    IN_CAPTURE(cudaGraphInstantiate(&executable, spare));
    IN_CAPTURE(cudaGraphInstantiateWithParams(&executable, spare, &plainly));
    IN_CAPTURE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    IN_CAPTURE(cudaStreamWaitEvent(stream, earlier));
    IN_CAPTURE(cudaStreamWaitEvent(stream, event));
    IN_CAPTURE(cudaStreamWaitEvent(stream, earlier, cudaEventWaitExternal));
    IN_CAPTURE(cudaEventRecord(event, stream), cudaStreamWaitEvent(0, event));
    IN_CAPTURE(fork_other());
    IN_CAPTURE(fork_other(), idle<<<1, 1, 0, other>>>(), cudaGetLastError());
    IN_CAPTURE(fork_other(), cudaStreamEndCapture(other, &graph));
    IN_CAPTURE(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed), fork_other());
    IN_CAPTURE(in_thread([] { return cudaMalloc(&p, 4); }));
    IN_CAPTURE(in_thread([] { return cudaStreamSynchronize(loose); }));
    IN_CAPTURE(in_thread([] { return cudaStreamEndCapture(stream, &graph); }));

    cudaStreamCreate(&stream);
    SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamEndCapture(0, &graph));
    SAY(cudaStreamEndCapture(stream, &graph));
    SAY(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    SAY(cudaEventRecord(event, cudaStreamPerThread));
    SAY(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    SAY(cudaEventQuery(event));
    SAY(cudaEventSynchronize(event));
    SAY(cudaEventElapsedTime(&milliseconds, earlier, event));
    SAY(cudaStreamWaitEvent(stream, event));
    SAY(cudaEventRecord(event), cudaEventSynchronize(event));
}

static void nodes() {
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(&first, graph, NULL, 0);
    cudaGraphNode_t twice[] = {first, first}, node;
    SAY(cudaGraphCreate(&spare, 1));
    SAY(cudaGraphDestroy(NULL));
    SAY(cudaGraphExecDestroy(NULL));
    SAY(cudaGraphLaunch(NULL, stream));
    SAY(cudaGraphInstantiate(&executable, NULL));
    SAY(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    SAY(cudaGraphAddEmptyNode(&node, graph, NULL, 1));
    SAY(cudaGraphAddEmptyNode(&node, spare, &first, 1));
    void *arguments[] = {&device};
    cudaKernelNodeParams launch = {(void *)touch, dim3(1), dim3(2000), 0, arguments, NULL};
    SAY(cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    SAY(launch.blockDim = 1, launch.gridDim = 0, cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    SAY(launch.gridDim = 1, launch.func = NULL, cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    SAY(launch.func = (void *)nothing, cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    SAY(launch.func = (void *)touch, launch.kernelParams = NULL, cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    SAY(launch.kernelParams = arguments, cudaGraphKernelNodeSetParams(first, &launch));
    cudaMemsetParams fill = {device, 0, 0, 8, 1, 1};
    SAY(cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill));
    SAY(fill.elementSize = 4, fill.height = 0, cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill));
    SAY(fill.height = 1, fill.width = 400, cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill));
    SAY(fill.width = 0, cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill));
    SAY(fill.width = 1, fill.elementSize = 1, fill.value = 300, cudaGraphAddMemsetNode(&node, graph, NULL, 0, &fill));
    SAY(cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, host, 0, cudaMemcpyHostToDevice));
    SAY(cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, host, 400, cudaMemcpyHostToDevice));
    SAY(cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, host, device, 4, cudaMemcpyHostToDevice));
    SAY(cudaGraphAddMemFreeNode(&node, graph, NULL, 0, device));
    SAY(cudaGraphInstantiate(&executable, graph));
    SAY(cudaGraphNodeSetEnabled(executable, first, 0));
    SAY(cudaGraphAddKernelNode(&second, graph, &first, 1, &launch));
    SAY(cudaGraphExecKernelNodeSetParams(executable, second, &launch));
    SAY(cudaGraphAddDependencies(graph, &first, &second, NULL, 1));
    SAY(cudaGraphAddDependencies(graph, &first, &first, NULL, 1));

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&p, 4, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    SAY(cudaGraphLaunch(executable, stream));
    SAY(cudaGraphLaunch(executable, stream));
    SAY(cudaFreeAsync(p, stream), cudaGraphLaunch(executable, stream));
}

int main() {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaMalloc(&device, 16);
    cudaMallocHost(&pinned, 16);
    cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
    cudaEventCreate(&earlier);
    cudaEventRecord(earlier);
    idle<<<1, 1>>>();
    cudaGraphCreate(&spare, 0);
    cudaGraphAddEmptyNode(&first, spare, NULL, 0);
    cudaGraphInstantiate(&ready, spare);
    cudaDeviceSynchronize();
    captures();
    nodes();
}
#endif

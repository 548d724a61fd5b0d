/* The runtime functions that need more than SHIM_FORWARD: launches, callbacks, structs by value,
 * registration. Nothing here includes the toolkit's headers, so one shim serves CUDA 12 and 13. */
#include "harness/shim/shim.h"

#include <stdio.h>

typedef struct {
    unsigned x, y, z;
} Shape;

typedef struct {
    Shape grid, block;
    size_t shared_bytes;
    void *stream;
    ShimMessage site;
} Configuration;

/* A launch's arguments may themselves launch, so configurations nest. */
#define MAX_NESTED_LAUNCHES 8

static _Thread_local Configuration configurations[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned configuration_count;
static _Thread_local const Configuration *popped;

static int send_call(ShimMessage *message, const char *name, const uint64_t *arguments, size_t count) {
    static _Atomic uint16_t threads;
    static _Thread_local uint16_t thread;
    cudagrade_take_turn();
    if (!thread)
        thread = ++threads;
    message->kind = MESSAGE_CALL;
    message->thread = thread;
    message->busy_ns = cudagrade_slept_ns() + cudagrade_steps_taken();
    cudagrade_set_name(message, name);
    for (size_t i = 0; i < count; i++)
        message->values[i] = arguments[i];
    /* The harness relates what was printed to the calls around it. */
    fflush(stdout);
    int status = (int)cudagrade_converse(message);
    cudagrade_watch_clock();
    return status;
}

int cudagrade_call(const char *name, const uint64_t *arguments, size_t count) {
    ShimMessage message = {0};
    cudagrade_capture_frames(&message);
    return send_call(&message, name, arguments, count);
}

unsigned __cudaPushCallConfiguration(Shape grid, Shape block, size_t shared_bytes, void *stream) {
    Configuration *pushed = &configurations[configuration_count++ % MAX_NESTED_LAUNCHES];
    *pushed = (Configuration){grid, block, shared_bytes, stream, {0}};
    cudagrade_capture_frames(&pushed->site);
    return 0;
}

int __cudaPopCallConfiguration(Shape *grid, Shape *block, size_t *shared_bytes, void **stream) {
    popped = &configurations[--configuration_count % MAX_NESTED_LAUNCHES];
    *grid = popped->grid;
    *block = popped->block;
    *shared_bytes = popped->shared_bytes;
    *stream = popped->stream;
    return 0;
}

static int launch(const char *name, const void *function, Shape grid, Shape block, void **arguments,
                  size_t shared_bytes, void *stream) {
    /* After <<<...>>>, only the pushed stack has the student's line on top. */
    ShimMessage message = {0};
    if (popped)
        message = popped->site;
    else
        cudagrade_capture_frames(&message);
    popped = NULL;
    const uint64_t values[] = {
        (uint64_t)function,  grid.x,       grid.y,          grid.z, block.x, block.y, block.z,
        (uint64_t)arguments, shared_bytes, (uint64_t)stream};
    return send_call(&message, name, values, sizeof values / sizeof *values);
}

int cudaLaunchKernel(const void *function, Shape grid, Shape block, void **arguments, size_t shared_bytes,
                     void *stream) {
    return launch(__func__, function, grid, block, arguments, shared_bytes, stream);
}

int cudaLaunchCooperativeKernel(const void *function, Shape grid, Shape block, void **arguments,
                                size_t shared_bytes, void *stream) {
    return launch(__func__, function, grid, block, arguments, shared_bytes, stream);
}

/* cudaLaunchConfig_t */
typedef struct {
    Shape grid, block;
    size_t shared_bytes;
    void *stream;
    const struct {
        int id;
        _Alignas(8) int value[16];
    } * attributes;
    unsigned attribute_count;
} ExtendedLaunch;

int cudaLaunchKernelExC(const ExtendedLaunch *extended, const void *function, void **arguments) {
    /* CUB lets a kernel overlap the one before it, which no GPU is bound to do. */
    enum { IGNORE = 0, POLICY_WINDOW = 1, COOPERATIVE = 2, MAY_OVERLAP = 6, PRIORITY = 8 };
    const char *name = "cudaLaunchKernel";
    for (unsigned i = 0; i < extended->attribute_count; i++) {
        int id = extended->attributes[i].id;
        if (id == COOPERATIVE && extended->attributes[i].value[0])
            name = "cudaLaunchCooperativeKernel";
        else if (id != IGNORE && id != POLICY_WINDOW && id != COOPERATIVE && id != MAY_OVERLAP &&
                 id != PRIORITY)
            return cudagrade_call("cudaLaunchAttribute", NULL, 0);
    }
    return launch(name, function, extended->grid, extended->block, arguments, extended->shared_bytes,
                  extended->stream);
}

int __cudaLaunchKernel(const void *function, Shape grid, Shape block, void **arguments, size_t shared_bytes,
                       void *stream) __attribute__((alias("cudaLaunchKernel")));

int cudaLaunchHostFunc(uint64_t stream, void (*function)(void *), void *data) {
    char is_captured = 0;
    int status = cudagrade_call(
        __func__, (const uint64_t[]){stream, (uint64_t)function, (uint64_t)data, (uint64_t)&is_captured}, 4);
    if (status == 0 && !is_captured)
        function(data);
    return status;
}

int cudaStreamAddCallback(uint64_t stream, void (*callback)(uint64_t, int, void *), void *data) {
    char is_captured = 0;
    int status = cudagrade_call(
        __func__, (const uint64_t[]){stream, (uint64_t)callback, (uint64_t)data, (uint64_t)&is_captured}, 4);
    if (callback && !is_captured)
        callback(stream, status, data);
    return status;
}

int cudaMalloc3D(PitchedPointer *pointer, Extent extent) {
    return cudagrade_call(
        __func__, (const uint64_t[]){(uint64_t)pointer, extent.width_bytes, extent.height, extent.depth}, 4);
}

static int fill_box(const char *name, PitchedPointer to, int value, Extent extent, uint64_t stream) {
    return cudagrade_call(name,
                          (const uint64_t[]){to.address, to.pitch, (uint64_t)value, extent.width_bytes,
                                             extent.height, extent.depth, to.rows, stream},
                          8);
}

int cudaMemset3D(PitchedPointer to, int value, Extent extent) {
    return fill_box(__func__, to, value, extent, 0);
}

int cudaMemset3DAsync(PitchedPointer to, int value, Extent extent, uint64_t stream) {
    return fill_box(__func__, to, value, extent, stream);
}

int __cudaGetKernel(const void **kernel, const void *function) {
    *kernel = function;
    return 0;
}

void **__cudaRegisterFatBinary(void *binary) {
    static void *handle;
    handle = binary;
    return &handle;
}

char __cudaInitModule(void **handle) {
    return handle != NULL;
}

/* In prelude.h, which is compiled with the student's toolkit and so knows its layout of the struct. */
void cudagrade_fill_properties(void *properties);

int cudaGetDeviceProperties(void *properties, int device) {
    int status = cudagrade_call(__func__, (const uint64_t[]){(uint64_t)properties, (uint64_t)device}, 2);
    if (properties)
        cudagrade_fill_properties(properties);
    return status;
}

int cudaGetDeviceProperties_v2(void *properties, int device)
    __attribute__((alias("cudaGetDeviceProperties")));

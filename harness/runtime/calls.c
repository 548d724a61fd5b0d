/* The runtime functions that are modelled, and the error state that all of them share. */
#include "harness/runtime/runtime.h"

#include <string.h>

#include "harness/runtime/devices.h"
#include "harness/runtime/graphs/calls.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/libraries/library_calls.h"
#include "harness/runtime/ordering.h"

typedef enum {
    NEEDS_GPU,  /* fails once a kernel has */
    ANY_TIME,   /* answers even then */
    ERROR_QUERY /* its status is the last error, not a new one */
} Availability;

typedef struct {
    const char *name;
    CallHandler *handler;
    CallKind kind;
    Availability availability;
} Call;

/* Hints and settings that cannot change what a program computes. */
static Status call_nothing(Runtime *runtime, const uint64_t *arguments) {
    (void)runtime, (void)arguments;
    return STATUS_SUCCESS;
}

static Status call_peek_at_last_error(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    return GPOINTER_TO_UINT(g_hash_table_lookup(runtime->last_errors, GUINT_TO_POINTER(runtime->thread)));
}

static Status call_get_last_error(Runtime *runtime, const uint64_t *arguments) {
    Status status = call_peek_at_last_error(runtime, arguments);
    g_hash_table_remove(runtime->last_errors, GUINT_TO_POINTER(runtime->thread));
    return status;
}

static const Call calls[] = {
    {"cudaGetLastError", call_get_last_error, CALL_OTHER, ERROR_QUERY},
    {"cudaPeekAtLastError", call_peek_at_last_error, CALL_OTHER, ERROR_QUERY},

    {"cudaMalloc", call_malloc, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMallocAsync", call_malloc_async, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMallocManaged", call_malloc_managed, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMallocHost", call_malloc_host, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaHostAlloc", call_host_alloc, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMallocPitch", call_malloc_pitch, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMalloc3D", call_malloc_3d, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMallocFromPoolAsync", call_malloc_from_pool, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaFree", call_free, CALL_FREE, NEEDS_GPU},
    {"cudaFreeAsync", call_free_async, CALL_FREE, NEEDS_GPU},
    {"cudaFreeHost", call_free_host, CALL_FREE, NEEDS_GPU},
    {"cudaDeviceReset", call_device_reset, CALL_FREE, ANY_TIME},
    {"cudaThreadExit", call_device_reset, CALL_FREE, ANY_TIME},
    {"cudaHostRegister", call_host_register, CALL_OTHER, NEEDS_GPU},
    {"cudaHostUnregister", call_host_unregister, CALL_OTHER, NEEDS_GPU},
    {"cudaHostGetDevicePointer", call_host_get_device_pointer, CALL_OTHER, NEEDS_GPU},
    {"cudaHostGetFlags", call_host_get_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaPointerGetAttributes", call_pointer_get_attributes, CALL_OTHER, NEEDS_GPU},
    {"cudaMemGetInfo", call_memory_get_info, CALL_OTHER, NEEDS_GPU},

    {"cudaMemcpy", call_memcpy, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyAsync", call_memcpy_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2D", call_memcpy_2d, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DAsync", call_memcpy_2d_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy3D", call_memcpy_3d, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy3DAsync", call_memcpy_3d_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyToSymbol", call_memcpy_to_symbol, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyToSymbolAsync", call_memcpy_to_symbol_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyFromSymbol", call_memcpy_from_symbol, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyFromSymbolAsync", call_memcpy_from_symbol_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyPeer", call_memcpy_peer, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyPeerAsync", call_memcpy_peer_async, CALL_COPY, NEEDS_GPU},
    {"cudaMemset", call_memset, CALL_OTHER, NEEDS_GPU},
    {"cudaMemsetAsync", call_memset_async, CALL_OTHER, NEEDS_GPU},
    {"cudaMemset2D", call_memset_2d, CALL_OTHER, NEEDS_GPU},
    {"cudaMemset2DAsync", call_memset_2d_async, CALL_OTHER, NEEDS_GPU},
    {"cudaMemset3D", call_memset_3d, CALL_OTHER, NEEDS_GPU},
    {"cudaMemset3DAsync", call_memset_3d_async, CALL_OTHER, NEEDS_GPU},
    {"cudaGetSymbolAddress", call_get_symbol_address, CALL_OTHER, NEEDS_GPU},
    {"cudaGetSymbolSize", call_get_symbol_size, CALL_OTHER, NEEDS_GPU},

    {"cudaMallocArray", call_malloc_array, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaMalloc3DArray", call_malloc_3d_array, CALL_ALLOCATE, NEEDS_GPU},
    {"cudaFreeArray", call_free_array, CALL_FREE, NEEDS_GPU},
    {"cudaArrayGetInfo", call_array_get_info, CALL_OTHER, NEEDS_GPU},
    {"cudaGetChannelDesc", call_get_channel_description, CALL_OTHER, NEEDS_GPU},
    {"cudaMemcpyToArray", call_memcpy_to_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyToArrayAsync", call_memcpy_to_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyFromArray", call_memcpy_from_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyFromArrayAsync", call_memcpy_from_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DToArray", call_memcpy_2d_to_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DToArrayAsync", call_memcpy_2d_to_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DFromArray", call_memcpy_2d_from_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DFromArrayAsync", call_memcpy_2d_from_array, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpyArrayToArray", call_memcpy_between_arrays, CALL_COPY, NEEDS_GPU},
    {"cudaMemcpy2DArrayToArray", call_memcpy_2d_between_arrays, CALL_COPY, NEEDS_GPU},
    {"cudaCreateTextureObject", call_create_texture, CALL_OTHER, NEEDS_GPU},
    {"cudaCreateSurfaceObject", call_create_surface, CALL_OTHER, NEEDS_GPU},
    {"cudaDestroyTextureObject", call_destroy_texture, CALL_OTHER, NEEDS_GPU},
    {"cudaDestroySurfaceObject", call_destroy_texture, CALL_OTHER, NEEDS_GPU},

    {"cudaLaunchKernel", call_launch_kernel, CALL_LAUNCH, NEEDS_GPU},
    {"cudaLaunchCooperativeKernel", call_launch_cooperative_kernel, CALL_LAUNCH, NEEDS_GPU},
    {"cudaFuncGetAttributes", call_function_get_attributes, CALL_OTHER, NEEDS_GPU},
    {"cudaFuncSetAttribute", call_function_set_attribute, CALL_OTHER, NEEDS_GPU},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", call_occupancy, CALL_OTHER, NEEDS_GPU},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", call_occupancy, CALL_OTHER, NEEDS_GPU},

    {"cudaDeviceSynchronize", call_device_synchronize, CALL_WAIT, NEEDS_GPU},
    {"cudaThreadSynchronize", call_device_synchronize, CALL_WAIT, NEEDS_GPU},
    {"cudaStreamSynchronize", call_stream_synchronize, CALL_WAIT, NEEDS_GPU},
    {"cudaEventSynchronize", call_event_synchronize, CALL_WAIT, NEEDS_GPU},
    {"cudaStreamQuery", call_stream_query, CALL_OTHER, NEEDS_GPU},
    {"cudaEventQuery", call_event_query, CALL_OTHER, NEEDS_GPU},
    {"cudaLaunchHostFunc", call_host_function, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamAddCallback", call_host_function, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamCreate", call_stream_create, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamCreateWithFlags", call_stream_create_with_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamCreateWithPriority", call_stream_create_with_priority, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetFlags", call_stream_get_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetPriority", call_stream_get_priority, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamDestroy", call_stream_destroy, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamWaitEvent", call_stream_wait_event, CALL_OTHER, NEEDS_GPU},
    {"cudaEventCreate", call_event_create, CALL_OTHER, NEEDS_GPU},
    {"cudaEventCreateWithFlags", call_event_create_with_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaEventDestroy", call_event_destroy, CALL_OTHER, NEEDS_GPU},
    {"cudaEventRecord", call_event_record, CALL_OTHER, NEEDS_GPU},
    {"cudaEventRecordWithFlags", call_event_record_with_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaEventElapsedTime", call_event_elapsed_time, CALL_OTHER, NEEDS_GPU},
    {"cudaEventElapsedTime_v2", call_event_elapsed_time, CALL_OTHER, NEEDS_GPU},

    {"cudaStreamBeginCapture", call_begin_capture, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamBeginCaptureToGraph", call_begin_capture_to_graph, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamEndCapture", call_end_capture, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamIsCapturing", call_is_capturing, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetCaptureInfo", call_get_capture_info, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetCaptureInfo_v2", call_get_capture_info, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetCaptureInfo_v3", call_get_capture_info, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamUpdateCaptureDependencies", call_update_capture_dependencies, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamUpdateCaptureDependencies_v2", call_update_capture_dependencies, CALL_OTHER, NEEDS_GPU},
    {"cudaThreadExchangeStreamCaptureMode", call_exchange_capture_mode, CALL_OTHER, NEEDS_GPU},

    {"cudaGraphCreate", call_graph_create, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphDestroy", call_graph_destroy, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphClone", call_graph_clone, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeFindInClone", call_graph_find_in_clone, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphGetNodes", call_graph_get_nodes, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphGetRootNodes", call_graph_get_roots, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphGetEdges", call_graph_get_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphGetEdges_v2", call_graph_get_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddDependencies", call_graph_add_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddDependencies_v2", call_graph_add_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphRemoveDependencies", call_graph_remove_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphRemoveDependencies_v2", call_graph_remove_edges, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphDebugDotPrint", call_graph_print, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetType", call_node_get_type, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetDependencies", call_node_get_dependencies, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetDependencies_v2", call_node_get_dependencies, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetDependentNodes", call_node_get_dependents, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetDependentNodes_v2", call_node_get_dependents, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphDestroyNode", call_node_destroy, CALL_OTHER, NEEDS_GPU},

    {"cudaGraphAddKernelNode", call_add_kernel_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphKernelNodeSetParams", call_set_kernel_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecKernelNodeSetParams", call_update_kernel_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemcpyNode", call_add_copy_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemcpyNodeSetParams", call_set_copy_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecMemcpyNodeSetParams", call_update_copy_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemcpyNode1D", call_add_copy_1d_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemcpyNodeSetParams1D", call_set_copy_1d_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecMemcpyNodeSetParams1D", call_update_copy_1d_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemcpyNodeToSymbol", call_add_copy_to_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", call_set_copy_to_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecMemcpyNodeSetParamsToSymbol", call_update_copy_to_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemcpyNodeFromSymbol", call_add_copy_from_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol", call_set_copy_from_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", call_update_copy_from_symbol_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemsetNode", call_add_fill_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemsetNodeSetParams", call_set_fill_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecMemsetNodeSetParams", call_update_fill_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddHostNode", call_add_host_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphHostNodeSetParams", call_set_host_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecHostNodeSetParams", call_update_host_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddChildGraphNode", call_add_child_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecChildGraphNodeSetParams", call_update_child_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddEventRecordNode", call_add_record_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphEventRecordNodeSetEvent", call_set_record_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecEventRecordNodeSetEvent", call_update_record_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddEventWaitNode", call_add_wait_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphEventWaitNodeSetEvent", call_set_wait_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecEventWaitNodeSetEvent", call_update_wait_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddNode", call_add_node_with_edge_data, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddNode_v2", call_add_node_with_edge_data, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeSetParams", call_set_any_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecNodeSetParams", call_update_any_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddEmptyNode", call_add_empty_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemAllocNode", call_add_allocation_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphAddMemFreeNode", call_add_free_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphKernelNodeGetParams", call_get_kernel_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemcpyNodeGetParams", call_get_copy_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphMemsetNodeGetParams", call_get_fill_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphHostNodeGetParams", call_get_host_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphChildGraphNodeGetGraph", call_get_child_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphEventRecordNodeGetEvent", call_get_event_node, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphEventWaitNodeGetEvent", call_get_event_node, CALL_OTHER, NEEDS_GPU},

    {"cudaGraphInstantiate", call_graph_instantiate, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphInstantiateWithFlags", call_graph_instantiate, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphInstantiateWithParams", call_graph_instantiate_with_parameters, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecDestroy", call_executable_destroy, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecUpdate", call_executable_update, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphExecGetFlags", call_executable_get_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphUpload", call_executable_upload, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeSetEnabled", call_node_set_enabled, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphNodeGetEnabled", call_node_get_enabled, CALL_OTHER, NEEDS_GPU},
    {"cudaGraphLaunch", call_graph_launch, CALL_OTHER, NEEDS_GPU},
    {"__cudaGraphResume", call_graph_resume, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceGraphMemTrim", call_nothing, CALL_OTHER, NEEDS_GPU},

    {"cudaGetDeviceCount", call_get_device_count, CALL_OTHER, ANY_TIME},
    {"cudaGetDevice", call_get_device, CALL_OTHER, ANY_TIME},
    {"cudaChooseDevice", call_get_zero, CALL_OTHER, ANY_TIME},
    {"cudaSetDevice", call_set_device, CALL_OTHER, ANY_TIME},
    {"cudaInitDevice", call_init_device, CALL_OTHER, ANY_TIME},
    {"cudaGetDeviceProperties", call_get_device_properties, CALL_OTHER, ANY_TIME},
    {"cudaDeviceGetAttribute", call_device_get_attribute, CALL_OTHER, ANY_TIME},
    {"cudaDeviceGetStreamPriorityRange", call_stream_priority_range, CALL_OTHER, ANY_TIME},
    {"cudaDeviceCanAccessPeer", call_can_access_peer, CALL_OTHER, ANY_TIME},
    {"cudaDeviceGetP2PAttribute", call_get_peer_attribute, CALL_OTHER, ANY_TIME},
    {"cudaDeviceEnablePeerAccess", call_enable_peer_access, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceDisablePeerAccess", call_disable_peer_access, CALL_OTHER, NEEDS_GPU},
    {"cudaDriverGetVersion", call_get_version, CALL_OTHER, ANY_TIME},
    {"cudaRuntimeGetVersion", call_get_version, CALL_OTHER, ANY_TIME},

    {"cudaDeviceGetLimit", call_device_get_limit, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceSetLimit", call_device_set_limit, CALL_OTHER, NEEDS_GPU},
    {"cudaGetDeviceFlags", call_get_device_flags, CALL_OTHER, ANY_TIME},
    {"cudaSetDeviceFlags", call_set_device_flags, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceGetCacheConfig", call_get_cache_config, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceSetCacheConfig", call_set_cache_config, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceGetDefaultMemPool", call_get_memory_pool, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceGetMemPool", call_get_memory_pool, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPoolSetAccess", call_pool_set_access, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPoolGetAccess", call_pool_get_access, CALL_OTHER, NEEDS_GPU},

    {"cudaStreamSetAttribute", call_stream_set_attribute, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamGetAttribute", call_stream_get_attribute, CALL_OTHER, NEEDS_GPU},
    {"cudaCtxResetPersistingL2Cache", call_nothing, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPoolSetAttribute", call_tune_memory_pool, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPoolTrimTo", call_tune_memory_pool, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPrefetchAsync", call_prefetch, CALL_OTHER, NEEDS_GPU},
    {"cudaMemPrefetchAsync_v2", call_prefetch_to_location, CALL_OTHER, NEEDS_GPU},
    {"cudaMemAdvise", call_advise, CALL_OTHER, NEEDS_GPU},
    {"cudaMemAdvise_v2", call_advise_on_location, CALL_OTHER, NEEDS_GPU},
    {"cudaStreamAttachMemAsync", call_attach, CALL_OTHER, NEEDS_GPU},
    {"cudaDeviceSetSharedMemConfig", call_nothing, CALL_OTHER, NEEDS_GPU},
    {"cudaFuncSetCacheConfig", call_function_set_hint, CALL_OTHER, NEEDS_GPU},
    {"cudaFuncSetSharedMemConfig", call_function_set_hint, CALL_OTHER, NEEDS_GPU},
    {"cudaProfilerStart", call_nothing, CALL_OTHER, NEEDS_GPU},
    {"cudaProfilerStop", call_nothing, CALL_OTHER, NEEDS_GPU},

    /* Made by nvcc's own code, before main and after it. */
    {"__cudaRegisterFunction", call_register_function, CALL_OTHER, ANY_TIME},
    {"__cudaRegisterVar", call_register_variable, CALL_OTHER, ANY_TIME},
    {"__cudaRegisterManagedVar", call_register_managed_variable, CALL_OTHER, ANY_TIME},
    {"__cudaRegisterFatBinaryEnd", call_end_registration, CALL_OTHER, ANY_TIME},
    {"__cudaUnregisterFatBinary", call_nothing, CALL_OTHER, ANY_TIME},
};

static const Call *find_call(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    return NULL;
}

static bool may_fail(const Runtime *runtime, const Call *call) {
    /* Whether Thrust notices a failure is not up to the student. */
    if (runtime->site.is_inside_thrust)
        return false;
    /* A wait with nothing to wait for has nothing to report. */
    if (call->kind == CALL_WAIT)
        return ordering_has_unawaited_work(runtime->ordering);
    return (call->kind != CALL_OTHER && call->kind != CALL_FREE) || call->handler == call_graph_launch;
}

/* Adds the call to the run, and decides whether to make it fail. Returns whether it is within the limit. */
static bool record(Runtime *runtime, CallKind kind, bool can_fail) {
    GString *const *output = runtime->host.sandbox->output;
    CallRecord record = {.name = runtime->name,
                         .kind = kind,
                         .shown_location = runtime->location,
                         .site = runtime->site.identity,
                         .location = runtime->site.locations[0],
                         .is_staffs = location_is_staffs(runtime->site.innermost),
                         .can_fail = can_fail,
                         .printed_bytes = {output[STREAM_OUT]->len, output[STREAM_ERR]->len}};
    g_array_append_val(runtime->run->calls, record);
    const Injection *injection = runtime->options->injection;
    runtime->injecting = injection && injection->site == record.site && can_fail && !runtime->injected;
    runtime->injected |= runtime->injecting;
    if (runtime->run->calls->len <= runtime->options->limits.cuda_calls)
        return true;

    Finding *finding = runtime_mistake(runtime, FINDING_RESOURCE_LIMIT, NULL,
                                       "the program makes more than the limit of " U64 " CUDA calls",
                                       runtime->options->limits.cuda_calls);
    finding_label(finding, "stopped here");
    finding_hint(finding, "look for a loop around this line that never ends; one copy or launch can handle a "
                          "whole array");
    runtime_end(runtime, RUN_CUT_SHORT);
    return false;
}

void calls_defer(Runtime *runtime) {
    runtime_call(runtime)->kind = CALL_OTHER;
    runtime_call(runtime)->can_fail = false;
    runtime->injected &= !runtime->injecting;
    runtime->injecting = false;
}

bool calls_record_node(Runtime *runtime, CallKind kind) {
    return record(runtime, kind, false);
}

/* The way in which a real GPU would fail such a call. */
static Status inject(Runtime *runtime, CallKind kind) {
    switch (kind) {
    case CALL_ALLOCATE:
        return STATUS_MEMORY_ALLOCATION;
    case CALL_LAUNCH:
        return launches_refusal_status(runtime);
    case CALL_WAIT:
        return runtime->injected_sticky_error = STATUS_ILLEGAL_ADDRESS;
    default:
        return STATUS_INVALID_VALUE;
    }
}

/* A call has failed, through no mistake that we know of. */
static void note_failure(Runtime *runtime, const Call *call, Status status) {
    Run *run = runtime->run;
    const char *why = runtime->why ? runtime->why : "one of its arguments is not valid";
    runtime_call(runtime)->has_failed = true;
    if (!run->refusal && status != STATUS_NOT_READY)
        run->refusal = g_strdup_printf("%s on %s returned error %d", call->name,
                                       location_text(runtime->location), status);
    runtime->failed_call = call->name;
    g_free(runtime->latest_failure);
    runtime->latest_failure = g_strdup_printf("%s on %s, which returned error %d: %s", call->name,
                                              location_text(runtime->location), status, why);
    /* The others are explained where they arise. */
    if (status != STATUS_NOT_READY && status != STATUS_MEMORY_ALLOCATION && !runtime->site.is_inside_thrust)
        findings_advise(run->findings, "call-failed", runtime->location, "%s fails with error %d: %s",
                        call->name, status, why);
}

/* Keeps track of which failure the program would be stopping on, if it stopped now. */
static void follow_failure(Runtime *runtime, const Call *call, Status status) {
    bool is_work = call->kind == CALL_ALLOCATE || call->kind == CALL_COPY || call->kind == CALL_LAUNCH;
    if (status != STATUS_SUCCESS && call->availability != ERROR_QUERY && !runtime_call(runtime)->has_failed)
        g_clear_pointer(&runtime->latest_failure, g_free);
    if (status == STATUS_SUCCESS && !is_work && call->name != runtime->failed_call)
        return;
    g_free(runtime->failure);
    runtime->failure = status == STATUS_SUCCESS ? NULL : g_strdup(runtime->latest_failure);
}

static Status carry_out(Runtime *runtime, const Call *call, const uint64_t *arguments) {
    bool needs_gpu = call->availability == NEEDS_GPU;
    /* A free still counts after a fault, so that the fault is not followed by a false leak. */
    bool goes_ahead = !needs_gpu || !runtime->sticky_error || call->kind == CALL_FREE;
    runtime->refused_allocation |= !goes_ahead && call->kind == CALL_ALLOCATE;
    Status status = STATUS_SUCCESS;
    if (goes_ahead && !capture_intercept(runtime, call->handler, arguments, &status))
        status = call->handler(runtime, arguments);
    if (needs_gpu && runtime->sticky_error)
        return runtime->sticky_error;
    if (status != STATUS_SUCCESS && !runtime->mistaken && call->availability != ERROR_QUERY &&
        !runtime->ended_by_us)
        note_failure(runtime, call, status);
    if (runtime->mistaken && runtime->options->rehearsal)
        status = STATUS_SUCCESS;
    if (runtime->injecting)
        return inject(runtime, call->kind);
    return needs_gpu && runtime->injected_sticky_error ? runtime->injected_sticky_error : status;
}

Status calls_serve(Runtime *runtime, const ShimMessage *message) {
    const LibraryCall *of_library = library_call_find(message->name);
    const Call *call = of_library ? &(Call){.name = of_library->name} : find_call(message->name);
    if (!call)
        return runtime_unmodelled(runtime, message->name);
    runtime->name = call->name;
    runtime->thread = message->thread;
    runtime->device =
        GPOINTER_TO_INT(g_hash_table_lookup(runtime->current_devices, GUINT_TO_POINTER(runtime->thread)));
    runtime->run->has_threads |= message->thread > 1;
    runtime->busy_ns = message->busy_ns;
    runtime->why = NULL;
    runtime->mistaken = false;
    if (!record(runtime, call->kind, may_fail(runtime, call)))
        return STATUS_SUCCESS;
    if (of_library)
        return (Status)library_call_serve(runtime, of_library, message->values);
    Status status = carry_out(runtime, call, message->values);
    follow_failure(runtime, call, status);
    /* Work that is not finished yet is no error to be remembered. */
    if (status != STATUS_SUCCESS && status != STATUS_NOT_READY && call->availability != ERROR_QUERY) {
        g_hash_table_insert(runtime->last_errors, GUINT_TO_POINTER(runtime->thread),
                            GUINT_TO_POINTER(status));
        runtime->run->was_told_of_error = true;
    }
    return status;
}

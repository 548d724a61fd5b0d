/* What other calls do while something is captured. Each rule serves its call, or returns PASS to leave it to
 * its handler. */
#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/calls.h"
#include "harness/runtime/graphs/capture_state.h"
#include "harness/runtime/ordering.h"

#define PASS ((Status)-1)

/* A capture that forbids this thread the calls which would not be repeated with the graph; or NULL. */
static Capture *strict_capture(const Runtime *runtime) {
    const GPtrArray *open = captures_of(runtime)->open;
    unsigned mode = capture_mode_of_thread(runtime);
    for (guint i = 0; mode != MODE_RELAXED && i < open->len; i++) {
        Capture *capture = open->pdata[i];
        if (capture->thread == runtime->thread ? capture->mode != MODE_RELAXED
                                               : capture->mode == MODE_GLOBAL && mode == MODE_GLOBAL)
            return capture;
    }
    return NULL;
}

static Status on_allocation(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    Capture *capture = strict_capture(runtime);
    runtime->refused_allocation |= capture != NULL;
    return capture ? capture_spoil(
                         runtime, capture, STATUS_CAPTURE_UNSUPPORTED,
                         "allocates memory while a stream is being captured",
                         "allocate it before cudaStreamBeginCapture; only cudaMallocAsync, in a captured "
                         "stream, can be part of a graph")
                   : PASS;
}

static Status on_free(Runtime *runtime, const uint64_t *arguments) {
    Capture *capture = strict_capture(runtime);
    if (!capture)
        return PASS;
    const Allocation *allocation = memory_find_near(runtime->run->memory, arguments[0]);
    if (allocation && allocations_ownership(runtime, allocation))
        allocations_ownership(runtime, allocation)->release_attempted = true;
    return capture_spoil(runtime, capture, STATUS_CAPTURE_UNSUPPORTED,
                         "frees memory while a stream is being captured",
                         "the graph has not run yet, so free the memory after its last launch");
}

static Status on_device_wait(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    const GPtrArray *open = captures_of(runtime)->open;
    Status status = PASS;
    for (guint i = 0; i < open->len; i++)
        if (ordering_device_of(runtime, ((Capture *)open->pdata[i])->origin) == runtime->device)
            status = capture_refuse_wait(runtime, open->pdata[i], STATUS_CAPTURE_UNSUPPORTED);
    return status;
}

static Status on_stream_wait(Runtime *runtime, const uint64_t *arguments) {
    const Member *member = captured_stream(runtime, arguments[0]);
    Capture *capture = capture_blocking(runtime, arguments[0]);
    if (capture)
        return capture_refuse_wait(runtime, capture, STATUS_CAPTURE_IMPLICIT);
    capture = member ? member->capture : strict_capture(runtime);
    return capture ? capture_refuse_wait(runtime, capture, STATUS_CAPTURE_UNSUPPORTED) : PASS;
}

static Status refuse_captured_event(Runtime *runtime, const Member *event) {
    Finding *finding =
        GRAPH_MISTAKE(runtime, "%s is given an event that was last recorded in a capture", runtime->name);
    finding_label(finding, "refused");
    finding_relate(finding, event->location, "this only orders the graph's nodes, and records nothing");
    finding_hint(finding,
                 "record the event outside the capture, before or after cudaGraphLaunch; or record it "
                 "with cudaEventRecordWithFlags and cudaEventRecordExternal");
    return event->capture ? STATUS_CAPTURED_EVENT : STATUS_INVALID_VALUE;
}

static Status on_event_wait(Runtime *runtime, const uint64_t *arguments) {
    const Member *event = captured_event(runtime, arguments[0]);
    if (event)
        return event->capture ? capture_refuse_wait(runtime, event->capture, STATUS_CAPTURED_EVENT)
                              : refuse_captured_event(runtime, event);
    Capture *capture = strict_capture(runtime);
    return capture ? capture_refuse_wait(runtime, capture, STATUS_CAPTURE_UNSUPPORTED) : PASS;
}

/* (milliseconds *, start, end) */
static Status on_elapsed_time(Runtime *runtime, const uint64_t *arguments) {
    const Member *event = captured_event(runtime, arguments[1]);
    event = event ? event : captured_event(runtime, arguments[2]);
    return event ? refuse_captured_event(runtime, event) : PASS;
}

static Status add_event_node(Runtime *runtime, uint64_t stream, NodeType type, uint64_t event) {
    Action action = action_of(runtime, type);
    action.event = event;
    return capture_add(runtime, stream, action);
}

/* (event, stream, flags) */
static Status on_record_with_flags(Runtime *runtime, const uint64_t *arguments) {
    const Member *stream = captured_stream(runtime, arguments[1]);
    if (!stream)
        return PASS;
    Status status = ordering_check_event(runtime, arguments[0]);
    if (status != STATUS_SUCCESS || stream->capture->is_invalid)
        return status ? status : capture_refuse_spoiled(runtime);
    if (arguments[2] & FLAG_EXTERNAL)
        return add_event_node(runtime, arguments[1], NODE_RECORD_EVENT, arguments[0]);
    member_wait_for(capture_enrol(runtime, captures_of(runtime)->events, arguments[0], stream->capture),
                    stream->latest);
    return STATUS_SUCCESS;
}

static Status on_record(Runtime *runtime, const uint64_t *arguments) {
    return on_record_with_flags(runtime, (const uint64_t[]){arguments[0], arguments[1], 0});
}

static Status on_event_destroy(Runtime *runtime, const uint64_t *arguments) {
    capture_forget_event(runtime, arguments[0]);
    return PASS;
}

/* (stream, event, flags). This is how another stream joins a capture. */
static Status on_stream_wait_event(Runtime *runtime, const uint64_t *arguments) {
    Member *stream = captured_stream(runtime, arguments[0]);
    const Member *event = captured_event(runtime, arguments[1]);
    if (!stream && !event)
        return PASS;
    Status status = ordering_check_stream(runtime, arguments[0]);
    status = status ? status : ordering_check_event(runtime, arguments[1]);
    if (status != STATUS_SUCCESS || (stream && stream->capture->is_invalid))
        return status ? status : capture_refuse_spoiled(runtime);
    if (stream && arguments[2] & FLAG_EXTERNAL)
        return add_event_node(runtime, arguments[0], NODE_WAIT_EVENT, arguments[1]);
    if (!event)
        return !ordering_is_recorded(runtime, arguments[1])
                   ? STATUS_SUCCESS
                   : capture_spoil(
                         runtime, stream->capture, STATUS_CAPTURE_ISOLATION,
                         "makes a captured stream wait for an event from outside the capture",
                         "record the event in a captured stream; the other stream must first wait for an "
                         "event of the capture, which makes it part of it");
    if (!event->capture)
        return refuse_captured_event(runtime, event);
    if (stream && stream->capture != event->capture) {
        event->capture->is_invalid = true;
        return capture_spoil(
            runtime, stream->capture, STATUS_CAPTURE_MERGE, "would join two captures into one",
            "call cudaStreamBeginCapture on one stream only; the others join it by waiting for its events");
    }
    if (ordering_is_legacy(runtime, arguments[0]))
        return capture_spoil(runtime, event->capture, STATUS_CAPTURE_IMPLICIT,
                             "would make the default stream part of a capture",
                             "use a stream from cudaStreamCreate in its place");
    if (!stream)
        stream = capture_enrol(runtime, captures_of(runtime)->streams,
                               ordering_resolve(runtime, arguments[0]), event->capture);
    member_wait_for(stream, event->latest);
    return STATUS_SUCCESS;
}

/* (stream, function, argument, place to say that it is not to be run now) */
static Status on_host_function(Runtime *runtime, const uint64_t *arguments) {
    const Member *stream = captured_stream(runtime, arguments[0]);
    if (!stream || !arguments[1])
        return PASS;
    Status status = RUNTIME_PUT(runtime, arguments[3], bool, true);
    if (g_str_equal(runtime->name, "cudaStreamAddCallback"))
        return capture_spoil(runtime, stream->capture, STATUS_CAPTURE_UNSUPPORTED, "cannot be captured",
                             "use cudaLaunchHostFunc, which becomes a node of the graph");
    Action action = action_of(runtime, NODE_HOST);
    action.function = arguments[1];
    action.user_data = arguments[2];
    return status ? status : capture_add(runtime, arguments[0], action);
}

/* (pointer *, size, stream) */
static Status on_malloc_async(Runtime *runtime, const uint64_t *arguments) {
    if (!captured_stream(runtime, arguments[2]))
        return on_allocation(runtime, arguments);
    if (arguments[1] == 0)
        return RUNTIME_PUT(runtime, arguments[0], uint64_t, 0);
    calls_defer(runtime);
    Action action;
    Status status = action_allocate(runtime, arguments[0], arguments[1], &action);
    return status ? status : capture_add(runtime, arguments[2], action);
}

/* (pointer, stream) */
static Status on_free_async(Runtime *runtime, const uint64_t *arguments) {
    if (!captured_stream(runtime, arguments[1]) || !arguments[0])
        return PASS;
    Action action;
    Status status = action_free(runtime, arguments[0], &action);
    return status ? status : capture_add(runtime, arguments[1], action);
}

static Status on_instantiation(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    Capture *capture = strict_capture(runtime);
    return capture ? capture_spoil(runtime, capture, STATUS_CAPTURE_UNSUPPORTED,
                                   "is called while a stream is being captured",
                                   "call cudaStreamEndCapture first, which gives the graph")
                   : PASS;
}

/* (executable, stream) */
static Status on_graph_launch(Runtime *runtime, const uint64_t *arguments) {
    const Member *stream = captured_stream(runtime, arguments[1]);
    return stream
               ? capture_spoil(
                     runtime, stream->capture, STATUS_CAPTURE_UNSUPPORTED, "cannot be captured",
                     "end the capture first; to put one graph into another, use cudaGraphAddChildGraphNode")
               : PASS;
}

static Status on_stream_destroy(Runtime *runtime, const uint64_t *arguments) {
    const Member *stream = captured_stream(runtime, arguments[0]);
    if (stream && stream->capture->origin == arguments[0]) {
        stream->capture->is_invalid = true;
        capture_close(runtime, stream->capture);
    } else {
        g_hash_table_remove(captures_of(runtime)->streams, GSIZE_TO_POINTER(arguments[0]));
    }
    return PASS;
}

bool capture_intercept(Runtime *runtime, CallHandler *handler, const uint64_t *arguments, Status *status) {
    static const struct {
        CallHandler *handler, *in_capture;
    } rules[] = {
        {call_malloc, on_allocation},
        {call_malloc_managed, on_allocation},
        {call_malloc_host, on_allocation},
        {call_host_alloc, on_allocation},
        {call_malloc_pitch, on_allocation},
        {call_malloc_3d, on_allocation},
        {call_malloc_array, on_allocation},
        {call_malloc_3d_array, on_allocation},
        {call_free, on_free},
        {call_free_array, on_free},
        {call_free_host, on_free},
        {call_device_synchronize, on_device_wait},
        {call_stream_synchronize, on_stream_wait},
        {call_stream_query, on_stream_wait},
        {call_event_synchronize, on_event_wait},
        {call_event_query, on_event_wait},
        {call_event_elapsed_time, on_elapsed_time},
        {call_event_record, on_record},
        {call_event_record_with_flags, on_record_with_flags},
        {call_event_destroy, on_event_destroy},
        {call_stream_wait_event, on_stream_wait_event},
        {call_host_function, on_host_function},
        {call_malloc_async, on_malloc_async},
        {call_free_async, on_free_async},
        {call_graph_instantiate, on_instantiation},
        {call_graph_instantiate_with_parameters, on_instantiation},
        {call_graph_launch, on_graph_launch},
        {call_stream_destroy, on_stream_destroy},
    };
    const Captures *captures = captures_of(runtime);
    if (captures->open->len == 0 && g_hash_table_size(captures->events) == 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].handler == handler)
            return (*status = rules[i].in_capture(runtime, arguments)) != PASS;
    return false;
}

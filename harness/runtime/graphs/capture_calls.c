/* The calls that begin, end and query a capture. */
#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/calls.h"
#include "harness/runtime/graphs/capture_state.h"
#include "harness/runtime/ordering.h"

enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALID }; /* cudaStreamCaptureStatus */
enum { FLAG_SET_DEPENDENCIES = 1 };

#define MAX_SHOWN_DEPENDENCIES 512

static Status begin(Runtime *runtime, uint64_t stream, uint32_t mode, Graph *graph, const GPtrArray *latest) {
    Captures *captures = captures_of(runtime);
    Status status = ordering_check_stream(runtime, stream);
    if (status != STATUS_SUCCESS || mode > MODE_RELAXED)
        return status ? status : runtime_refuse(runtime, STATUS_INVALID_VALUE, "there is no such mode");
    const Member *member = captured_stream(runtime, stream);
    if (member || ordering_is_legacy(runtime, stream)) {
        Finding *finding = GRAPH_MISTAKE(runtime, member ? "this stream is already being captured"
                                                         : "the default stream cannot be captured");
        finding_label(finding, "refused");
        finding_relate(finding, member ? member->location : 0, "since this line");
        finding_hint(finding, member ? "end each capture with cudaStreamEndCapture before the next begins"
                                     : "make a stream with cudaStreamCreate, capture that, and name it in "
                                       "each launch and copy that belongs in the graph");
        return member ? STATUS_ILLEGAL_STATE : STATUS_CAPTURE_UNSUPPORTED;
    }
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){.id = ++captures->ids,
                         .origin = ordering_resolve(runtime, stream),
                         .graph = graph ? graph : graph_new(runtime),
                         .owns_graph = !graph,
                         .thread = runtime->thread,
                         .mode = mode,
                         .location = runtime->location};
    capture->graph->is_being_captured = true;
    g_ptr_array_add(captures->open, capture);
    Member *origin = capture_enrol(runtime, captures->streams, capture->origin, capture);
    if (latest)
        member_wait_for(origin, latest);
    return STATUS_SUCCESS;
}

/* (stream, mode) */
Status call_begin_capture(Runtime *runtime, const uint64_t *arguments) {
    return begin(runtime, arguments[0], (uint32_t)arguments[1], NULL, NULL);
}

/* (stream, graph, dependencies, edge data, count, mode) */
Status call_begin_capture_to_graph(Runtime *runtime, const uint64_t *arguments) {
    Graph *graph = graphs_find_graph(runtime, arguments[1]);
    if (!graph)
        return STATUS_INVALID_VALUE;
    if (arguments[3] || graph->is_being_captured || graph->depth > 0)
        return runtime_unmodelled(runtime, "a capture with edge data, or into a graph that is in other use");
    g_autoptr(GPtrArray) latest = g_ptr_array_new();
    Status status = graphs_read_nodes(runtime, graph, arguments[2], arguments[4], latest);
    return status ? status : begin(runtime, arguments[0], (uint32_t)arguments[5], graph, latest);
}

/* The last node of another stream that the origin's work does not come after, or NULL. */
static const Node *find_unjoined(const Runtime *runtime, const Member *origin) {
    g_autofree bool *is_joined = g_new0(bool, origin->capture->graph->nodes->len + 1);
    g_autoptr(GPtrArray) reached = g_ptr_array_copy(origin->latest, NULL, NULL);
    while (reached->len > 0) {
        Node *node = g_ptr_array_steal_index(reached, reached->len - 1);
        if (!is_joined[node->index])
            g_ptr_array_extend(reached, node->dependencies, NULL, NULL);
        is_joined[node->index] = true;
    }
    const Node *unjoined = NULL;
    GHashTableIter members;
    g_hash_table_iter_init(&members, captures_of(runtime)->streams);
    for (Member *member; g_hash_table_iter_next(&members, NULL, (void **)&member);)
        for (guint i = 0; member->capture == origin->capture && i < member->latest->len; i++) {
            const Node *node = member->latest->pdata[i];
            if (!is_joined[node->index] && (!unjoined || node->index > unjoined->index))
                unjoined = node;
        }
    return unjoined;
}

static Status check_joined(Runtime *runtime, const Member *origin) {
    const Node *node = find_unjoined(runtime, origin);
    if (!node)
        return STATUS_SUCCESS;
    origin->capture->is_invalid = true;
    Finding *finding =
        GRAPH_MISTAKE(runtime, "the capture ends before another stream that took part has been joined");
    finding_label(finding, "refused, so there is no graph");
    finding_relate(finding, sites_location(runtime->sites, &node->action.site), "nothing waits for this");
    finding_hint(finding, "before this line, record an event in the other stream, and make the first stream "
                          "wait for it with cudaStreamWaitEvent");
    return STATUS_CAPTURE_UNJOINED;
}

static Status refuse_idle_stream(Runtime *runtime) {
    if (!runtime->graphs->has_failed) {
        Finding *finding =
            GRAPH_MISTAKE(runtime, "%s is given a stream that is not being captured", runtime->name);
        finding_label(finding, "refused");
        finding_hint(finding, "call cudaStreamBeginCapture on the same stream first");
    }
    graphs_note_failure(runtime);
    return STATUS_ILLEGAL_STATE;
}

/* (stream, graph *) */
Status call_end_capture(Runtime *runtime, const uint64_t *arguments) {
    Status status = ordering_check_stream(runtime, arguments[0]);
    if (status == STATUS_SUCCESS && arguments[1])
        status = RUNTIME_PUT(runtime, arguments[1], uint64_t, 0);
    const Member *member = captured_stream(runtime, arguments[0]);
    if (status != STATUS_SUCCESS || !member)
        return status ? status : refuse_idle_stream(runtime);
    Capture *capture = member->capture;
    if (ordering_resolve(runtime, arguments[0]) != capture->origin)
        return capture_spoil(
            runtime, capture, STATUS_CAPTURE_UNMATCHED,
            "is given another stream than the one in which the capture began",
            "join the other streams to the first with cudaStreamWaitEvent, and end the capture there");
    if (capture->mode != MODE_RELAXED && capture->thread != runtime->thread)
        status = capture_spoil(runtime, capture, STATUS_CAPTURE_WRONG_THREAD,
                               "is called by another host thread than the one that began the capture",
                               "end it in the same thread, or begin it with cudaStreamCaptureModeRelaxed");
    else
        status = capture->is_invalid ? capture_refuse_spoiled(runtime) : check_joined(runtime, member);
    uint64_t graph = capture->graph->handle;
    capture_close(runtime, capture);
    return status || !arguments[1] ? status : RUNTIME_PUT(runtime, arguments[1], uint64_t, graph);
}

/* (stream, status *) */
Status call_is_capturing(Runtime *runtime, const uint64_t *arguments) {
    Status status = ordering_check_stream(runtime, arguments[0]);
    if (status != STATUS_SUCCESS)
        return status;
    if (capture_blocking(runtime, arguments[0]))
        return runtime_refuse(runtime, STATUS_CAPTURE_IMPLICIT,
                              "the default stream cannot be used while another is being captured");
    const Member *member = captured_stream(runtime, arguments[0]);
    return RUNTIME_PUT(runtime, arguments[1], int,
                       !member                       ? CAPTURE_NONE
                       : member->capture->is_invalid ? CAPTURE_INVALID
                                                     : CAPTURE_ACTIVE);
}

/* Returns the address at which the host can read their handles, or 0, having ended the run. */
static uint64_t show_dependencies(Runtime *runtime, const GPtrArray *nodes) {
    Allocation **shown = &captures_of(runtime)->shown_dependencies;
    if (nodes->len > MAX_SHOWN_DEPENDENCIES) {
        runtime_unmodelled(runtime,
                           "a list of more than " G_STRINGIFY(MAX_SHOWN_DEPENDENCIES) " dependencies");
        return 0;
    }
    if (!*shown)
        *shown = allocations_make(runtime, MEMORY_PINNED, MAX_SHOWN_DEPENDENCIES * sizeof(uint64_t));
    for (guint i = 0; *shown && i < nodes->len; i++)
        allocation_write(*shown, (*shown)->address + i * sizeof(uint64_t), &((Node *)nodes->pdata[i])->handle,
                         sizeof(uint64_t));
    return *shown ? (*shown)->address : 0;
}

/* (stream, status *, id *, graph *, dependencies *, [edge data *,] count *), of which the last four may be
 * NULL */
Status call_get_capture_info(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    if (!(arguments = graphs_drop_edge_data(runtime, arguments, 5, plain)))
        return STATUS_INVALID_VALUE;
    Status status = call_is_capturing(runtime, arguments);
    const Member *member = captured_stream(runtime, arguments[0]);
    if (status != STATUS_SUCCESS || !member || member->capture->is_invalid)
        return status;
    const uint64_t answers[] = {member->capture->id, member->capture->graph->handle,
                                arguments[4] ? show_dependencies(runtime, member->latest) : 0,
                                member->latest->len};
    for (size_t i = 0; i < G_N_ELEMENTS(answers) && status == STATUS_SUCCESS; i++)
        if (arguments[2 + i])
            status = RUNTIME_PUT(runtime, arguments[2 + i], uint64_t, answers[i]);
    return status;
}

/* (stream, dependencies, [edge data,] count, flags) */
Status call_update_capture_dependencies(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    if (!(arguments = graphs_drop_edge_data(runtime, arguments, 2, plain)))
        return STATUS_INVALID_VALUE;
    Member *member = captured_stream(runtime, arguments[0]);
    if (!member)
        return refuse_idle_stream(runtime);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    Status status = graphs_read_nodes(runtime, member->capture->graph, arguments[1], arguments[2], nodes);
    if (status != STATUS_SUCCESS)
        return status;
    if (arguments[3] & FLAG_SET_DEPENDENCIES)
        g_ptr_array_set_size(member->latest, 0);
    member_wait_for(member, nodes);
    return STATUS_SUCCESS;
}

/* (mode *) */
Status call_exchange_capture_mode(Runtime *runtime, const uint64_t *arguments) {
    uint32_t mode, previous = capture_mode_of_thread(runtime);
    if (!runtime_get(runtime, "its mode", arguments[0], &mode, sizeof mode))
        return STATUS_INVALID_VALUE;
    if (mode > MODE_RELAXED)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "there is no such mode");
    g_hash_table_insert(captures_of(runtime)->modes, GUINT_TO_POINTER(runtime->thread),
                        GUINT_TO_POINTER(mode));
    return RUNTIME_PUT(runtime, arguments[0], uint32_t, previous);
}

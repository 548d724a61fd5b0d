#include "harness/runtime/graphs/capture.h"

#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/capture_state.h"
#include "harness/runtime/ordering.h"

static void member_free(void *data) {
    g_ptr_array_unref(((Member *)data)->latest);
    g_free(data);
}

Captures *captures_new(void) {
    Captures *captures = g_new(Captures, 1);
    *captures = (Captures){.open = g_ptr_array_new_with_free_func(g_free),
                           .streams = g_hash_table_new_full(NULL, NULL, NULL, member_free),
                           .events = g_hash_table_new_full(NULL, NULL, NULL, member_free),
                           .modes = g_hash_table_new(NULL, NULL)};
    return captures;
}

void captures_free(Captures *captures) {
    g_ptr_array_unref(captures->open);
    g_hash_table_unref(captures->streams);
    g_hash_table_unref(captures->events);
    g_hash_table_unref(captures->modes);
    g_free(captures);
}

Member *captured_stream(const Runtime *runtime, uint64_t stream) {
    return g_hash_table_lookup(captures_of(runtime)->streams,
                               GSIZE_TO_POINTER(ordering_resolve(runtime, stream)));
}

Member *captured_event(const Runtime *runtime, uint64_t event) {
    return g_hash_table_lookup(captures_of(runtime)->events, GSIZE_TO_POINTER(event));
}

Member *capture_enrol(Runtime *runtime, GHashTable *members, uint64_t handle, Capture *capture) {
    Member *member = g_new(Member, 1);
    *member = (Member){capture, g_ptr_array_new(), runtime->location};
    g_hash_table_insert(members, GSIZE_TO_POINTER(handle), member);
    return member;
}

void member_wait_for(Member *member, const GPtrArray *nodes) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < member->latest->len; i++)
        g_hash_table_add(known, member->latest->pdata[i]);
    for (guint i = 0; i < nodes->len; i++)
        if (g_hash_table_add(known, nodes->pdata[i]))
            g_ptr_array_add(member->latest, nodes->pdata[i]);
}

bool capture_is_on(const Runtime *runtime, uint64_t stream) {
    return stream == DESCRIBING_STREAM || captured_stream(runtime, stream);
}

void capture_note_refused_launch(Runtime *runtime, uint64_t stream) {
    const Member *member = captured_stream(runtime, stream);
    if (!member)
        return;
    member->capture->is_invalid = true;
    graphs_note_failure(runtime);
}

void capture_forget_event(Runtime *runtime, uint64_t event) {
    g_hash_table_remove(captures_of(runtime)->events, GSIZE_TO_POINTER(event));
}

Status capture_spoil(Runtime *runtime, Capture *capture, Status status, const char *what, const char *hint) {
    graphs_note_failure(runtime);
    if (capture->is_invalid)
        return status;
    capture->is_invalid = true;
    bool is_launch = runtime_call(runtime)->kind == CALL_LAUNCH;
    Finding *finding = GRAPH_MISTAKE(runtime, "%s %s", is_launch ? "this launch" : runtime->name, what);
    finding_label(finding, "refused, and the capture fails");
    finding_relate(finding, capture->location, "the capture begins here");
    finding_hint(finding, "%s", hint);
    return status;
}

Status capture_refuse_spoiled(Runtime *runtime) {
    graphs_note_failure(runtime);
    return STATUS_CAPTURE_INVALIDATED;
}

Status capture_refuse_wait(Runtime *runtime, Capture *capture, Status status) {
    return capture_spoil(
        runtime, capture, status, "waits for the GPU while a stream is being captured",
        "captured work does not run until cudaGraphLaunch, so there is nothing to wait for yet; wait "
        "after that launch instead");
}

Capture *capture_blocking(const Runtime *runtime, uint64_t stream) {
    GHashTableIter members;
    g_hash_table_iter_init(&members, captures_of(runtime)->streams);
    for (void *handle, *member; g_hash_table_iter_next(&members, &handle, &member);)
        if (ordering_waits_implicitly(runtime, stream, GPOINTER_TO_SIZE(handle)))
            return ((Member *)member)->capture;
    return NULL;
}

Status capture_check_work(Runtime *runtime, uint64_t stream) {
    const GPtrArray *open = captures_of(runtime)->open;
    if (open->len == 0)
        return STATUS_SUCCESS;
    if (captured_stream(runtime, stream)) {
        g_autofree char *what = g_strconcat(runtime->name, " in a stream that is being captured", NULL);
        return runtime_unmodelled(runtime, what);
    }
    Capture *capture = capture_blocking(runtime, stream);
    CallKind kind = runtime_call(runtime)->kind;
    if (capture)
        return capture_spoil(
            runtime, capture, STATUS_CAPTURE_IMPLICIT,
            "uses the default stream while another stream is being captured",
            kind == CALL_LAUNCH
                ? "name the captured stream as the fourth value, as in <<<blocks, threads, 0, stream>>>"
                : "give the captured stream to the call, using its Async form such as cudaMemcpyAsync; or "
                  "move the call out of the capture");
    capture = open->pdata[open->len - 1];
    if (stream == 0 && capture->thread == runtime->thread && (kind == CALL_LAUNCH || kind == CALL_COPY))
        findings_advise(runtime->run->findings, "outside-capture", runtime->location,
                        "this uses the default stream, so it runs once, now, and is not part of the graph "
                        "that is captured from %s on",
                        location_text(capture->location));
    return STATUS_SUCCESS;
}

Status capture_add(Runtime *runtime, uint64_t stream, Action action) {
    calls_defer(runtime);
    if (stream == DESCRIBING_STREAM) {
        action_clear(runtime, &runtime->graphs->described);
        runtime->graphs->described = action;
        return STATUS_SUCCESS;
    }
    Member *member = captured_stream(runtime, stream);
    if (member->capture->is_invalid) {
        action_clear(runtime, &action);
        return capture_refuse_spoiled(runtime);
    }
    Node *node = graph_add(runtime, member->capture->graph, action, member->latest);
    if (!node)
        return STATUS_INVALID_VALUE;
    g_ptr_array_set_size(member->latest, 0);
    g_ptr_array_add(member->latest, node);
    return STATUS_SUCCESS;
}

Status capture_launch(Runtime *runtime, uint64_t stream, uint64_t function, const Launch *launch) {
    Action action = action_of(runtime, NODE_KERNEL);
    action.function = function;
    action.launch = *launch;
    action.launch.parameters = NULL;
    action.parameters = g_bytes_new(launch->parameters, ptx_kernel_info(launch->kernel)->parameter_bytes);
    return capture_add(runtime, stream, action);
}

/* Memory that a node allocates is not there until the graph runs, and is checked then. */
static bool awaits_allocation(const Runtime *runtime, uint64_t address) {
    const Allocation *allocation = memory_find_near(runtime->run->memory, address);
    const Ownership *ownership = allocation ? allocations_ownership(runtime, allocation) : NULL;
    return ownership && ownership->is_of_graph && allocation->freed;
}

static Status capture_transfer(Runtime *runtime, Action action) {
    const Transfer *transfer = &action.transfer;
    if (!transfer->is_async)
        return capture_refuse_wait(runtime, captured_stream(runtime, transfer->stream)->capture,
                                   STATUS_CAPTURE_UNSUPPORTED);
    if (transfer_is_empty(transfer))
        return STATUS_SUCCESS;
    /* A captured fill is not checked until it runs, either. */
    const bool is_captured_fill = action.type == NODE_FILL && transfer->stream != DESCRIBING_STREAM;
    Status status = is_captured_fill || awaits_allocation(runtime, transfer->to.address) ||
                            awaits_allocation(runtime, transfer->from.address)
                        ? STATUS_SUCCESS
                        : transfer_check(runtime, *transfer, action.type == NODE_FILL);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    return status ? status : capture_add(runtime, transfer->stream, action);
}

Status capture_copy(Runtime *runtime, Transfer transfer) {
    Action action = action_of(runtime, NODE_COPY);
    action.transfer = transfer;
    return capture_transfer(runtime, action);
}

Status capture_fill(Runtime *runtime, Transfer transfer, uint8_t value) {
    Action action = action_of(runtime, NODE_FILL);
    action.transfer = transfer;
    action.fill_value = value;
    action.element_bytes = 1;
    return capture_transfer(runtime, action);
}

unsigned capture_mode_of_thread(const Runtime *runtime) {
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(captures_of(runtime)->modes, GUINT_TO_POINTER(runtime->thread)));
}

void capture_close(Runtime *runtime, Capture *capture) {
    Captures *captures = captures_of(runtime);
    GHashTableIter members;
    g_hash_table_iter_init(&members, captures->streams);
    for (Member *member; g_hash_table_iter_next(&members, NULL, (void **)&member);)
        if (member->capture == capture)
            g_hash_table_iter_remove(&members);
    g_hash_table_iter_init(&members, captures->events);
    for (Member *member; g_hash_table_iter_next(&members, NULL, (void **)&member);)
        if (member->capture == capture)
            member->capture = NULL;
    capture->graph->is_being_captured = false;
    if (capture->is_invalid && capture->owns_graph)
        graphs_destroy(runtime, capture->graph->handle);
    g_ptr_array_remove(captures->open, capture);
}

/* Executable graphs. Each has its own copy of the nodes, so later changes to the graph do not reach it. */
#include "harness/runtime/graphs/calls.h"

#include "harness/runtime/graphs/graph.h"
#include "harness/runtime/ordering.h"

enum { INSTANTIATE_UPLOAD = 2, INSTANTIATE_FOR_DEVICE = 4, INSTANTIATE_FLAGS = 15 };

/* cudaGraphExecUpdateResultInfo */
typedef struct {
    enum { UPDATED, TOPOLOGY_CHANGED = 2, TYPE_CHANGED = 3 } result;
    uint64_t node, from_node;
} UpdateResult;

/* (executable *, graph, flags) */
Status call_graph_instantiate(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = graphs_find_graph(runtime, arguments[1]);
    Status status =
        graph ? runtime_check_flags(runtime, arguments[2], INSTANTIATE_FLAGS) : STATUS_INVALID_VALUE;
    if (status != STATUS_SUCCESS)
        return status;
    if (arguments[2] & INSTANTIATE_FOR_DEVICE)
        return runtime_unmodelled(runtime, "a graph that kernels launch");
    Graph *copy = graph_copy(runtime, graph, 0, false);
    if (!copy)
        return STATUS_INVALID_VALUE;
    if (graph_has_cycle(copy)) {
        graph_free(runtime, copy);
        Finding *finding =
            GRAPH_MISTAKE(runtime, "the graph's edges form a circle, so its nodes can never start");
        finding_label(finding, "refused");
        finding_hint(finding, "each edge goes from the earlier node to the later; to repeat work, launch the "
                              "graph again");
        return STATUS_INVALID_VALUE;
    }
    Executable *executable = g_new(Executable, 1);
    *executable =
        (Executable){copy, arguments[2] & INSTANTIATE_FLAGS & ~INSTANTIATE_UPLOAD, ordering_clock_new()};
    return RUNTIME_PUT(runtime, arguments[0], uint64_t, graphs_add_executable(runtime, executable));
}

/* (executable *, graph, cudaGraphInstantiateParams *) */
Status call_graph_instantiate_with_parameters(Runtime *runtime, const uint64_t *arguments) {
    struct {
        uint64_t flags, upload_stream, failed_node;
        int has_failed;
    } given;
    if (!runtime_get(runtime, "its parameters", arguments[2], &given, sizeof given))
        return STATUS_INVALID_VALUE;
    Status status =
        call_graph_instantiate(runtime, (const uint64_t[]){arguments[0], arguments[1], given.flags});
    given.failed_node = 0;
    given.has_failed = status != STATUS_SUCCESS;
    Status stored = runtime_put(runtime, arguments[2], &given, sizeof given);
    return status ? status : stored;
}

Status call_executable_destroy(Runtime *runtime, const uint64_t *arguments) {
    if (!graphs_find_executable(runtime, arguments[0]))
        return STATUS_INVALID_VALUE;
    graphs_destroy(runtime, arguments[0]);
    return STATUS_SUCCESS;
}

/* (executable, flags *) */
Status call_executable_get_flags(Runtime *runtime, const uint64_t *arguments) {
    const Executable *executable = graphs_find_executable(runtime, arguments[0]);
    return executable ? RUNTIME_PUT(runtime, arguments[1], uint64_t, executable->flags)
                      : STATUS_INVALID_VALUE;
}

/* (executable, stream) */
Status call_executable_upload(Runtime *runtime, const uint64_t *arguments) {
    return graphs_find_executable(runtime, arguments[0]) ? ordering_follow(runtime, arguments[1])
                                                         : STATUS_INVALID_VALUE;
}

/* Nodes are paired in the order in which they were added, and so are their dependencies. */
static UpdateResult compare(const Graph *old, const Graph *new) {
    if (old->nodes->len != new->nodes->len)
        return (UpdateResult){.result = TOPOLOGY_CHANGED};
    for (guint i = 0; i < new->nodes->len; i++) {
        const Node *was = graph_node(old, i), *now = graph_node(new, i);
        if (was->dependencies->len != now->dependencies->len)
            return (UpdateResult){TOPOLOGY_CHANGED, now->original, 0};
        for (guint k = 0; k < now->dependencies->len; k++) {
            const Node *from = now->dependencies->pdata[k];
            if (from->index != ((const Node *)was->dependencies->pdata[k])->index)
                return (UpdateResult){TOPOLOGY_CHANGED, now->original, from->original};
        }
        if (was->action.type != now->action.type)
            return (UpdateResult){TYPE_CHANGED, now->original, 0};
        UpdateResult inner =
            now->action.child ? compare(was->action.child, now->action.child) : (UpdateResult){0};
        if (inner.result != UPDATED)
            return inner;
    }
    return (UpdateResult){0};
}

static void swap_actions(const Graph *old, const Graph *new) {
    for (guint i = 0; i < new->nodes->len; i++) {
        Action *was = &graph_node(old, i)->action, *now = &graph_node(new, i)->action, replaced = *was;
        if (now->child) {
            swap_actions(was->child, now->child);
        } else {
            *was = *now;
            *now = replaced;
        }
    }
}

/* (executable, graph, result *) */
Status call_executable_update(Runtime *runtime, const uint64_t *arguments) {
    /* A program may try this first, and instantiate if it fails. */
    if (arguments[0] == 0)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "it is given no executable graph");
    const Executable *executable = graphs_find_executable(runtime, arguments[0]);
    const Graph *graph = executable ? graphs_find_graph(runtime, arguments[1]) : NULL;
    Graph *copy = graph ? graph_copy(runtime, graph, 0, false) : NULL;
    if (!copy)
        return STATUS_INVALID_VALUE;
    UpdateResult outcome = compare(executable->graph, copy);
    if (outcome.result == UPDATED)
        swap_actions(executable->graph, copy);
    graph_free(runtime, copy);
    Status status =
        arguments[2] ? runtime_put(runtime, arguments[2], &outcome, sizeof outcome) : STATUS_SUCCESS;
    return status || outcome.result == UPDATED
               ? status
               : runtime_refuse(runtime, STATUS_GRAPH_UPDATE_FAILURE,
                                "the graph has other nodes or edges than the executable one, which must be "
                                "instantiated anew");
}

Node *executable_find_node(Runtime *runtime, uint64_t executable_handle, uint64_t node_handle) {
    const Executable *executable = graphs_find_executable(runtime, executable_handle);
    if (!executable || !runtime_afford(runtime, runtime->graphs->node_count))
        return NULL;
    Node *node = graph_find_copy(executable->graph, node_handle);
    if (!node && graphs_find_node(runtime, node_handle)) {
        Finding *finding = GRAPH_MISTAKE(
            runtime, "%s is given a node that the executable graph does not have", runtime->name);
        finding_label(finding, "refused, so nothing is changed");
        finding_hint(finding, "pass a node that was in the graph when cudaGraphInstantiate was given it");
    }
    return node;
}

static Node *find_switchable_node(Runtime *runtime, const uint64_t *arguments) {
    Node *node = executable_find_node(runtime, arguments[0], arguments[1]);
    if (!node || node->action.type <= NODE_FILL)
        return node;
    runtime->why = "only a kernel, a copy or a memset can be disabled";
    return NULL;
}

/* (executable, node, whether) */
Status call_node_set_enabled(Runtime *runtime, const uint64_t *arguments) {
    Node *node = find_switchable_node(runtime, arguments);
    if (node)
        node->is_disabled = !(uint32_t)arguments[2];
    return node ? STATUS_SUCCESS : STATUS_INVALID_VALUE;
}

/* (executable, node, whether *) */
Status call_node_get_enabled(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = find_switchable_node(runtime, arguments);
    return node ? RUNTIME_PUT(runtime, arguments[2], unsigned, !node->is_disabled) : STATUS_INVALID_VALUE;
}

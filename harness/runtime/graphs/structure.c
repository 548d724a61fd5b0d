/* The calls that make, copy and destroy graphs, and that change or ask about their edges. */
#include "harness/runtime/graphs/calls.h"

#include <string.h>

#include "harness/runtime/graphs/graph.h"

/* Looking through a node is charged as copying so many bytes. */
enum { VISIT_COST = 64 };

/* (graph *, flags) */
Status call_graph_create(Runtime *runtime, const uint64_t *arguments) {
    Status status = runtime_check_flags(runtime, arguments[1], 0);
    return status ? status : RUNTIME_PUT(runtime, arguments[0], uint64_t, graph_new(runtime)->handle);
}

Status call_graph_destroy(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = graphs_find_graph(runtime, arguments[0]);
    if (!graph)
        return STATUS_INVALID_VALUE;
    if (graph->is_being_captured)
        return runtime_refuse(runtime, STATUS_ILLEGAL_STATE, "the graph is still being captured");
    if (graph->depth > 0)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "the graph belongs to a node of another");
    graphs_destroy(runtime, arguments[0]);
    return STATUS_SUCCESS;
}

/* (clone *, graph) */
Status call_graph_clone(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = graphs_find_graph(runtime, arguments[1]);
    const Graph *clone = graph ? graph_copy(runtime, graph, 0, true) : NULL;
    return clone ? RUNTIME_PUT(runtime, arguments[0], uint64_t, clone->handle) : STATUS_INVALID_VALUE;
}

/* NULL if there is none, or if the run ends at its limit. */
static Graph *find_graph_to_search(Runtime *runtime, uint64_t handle) {
    const Graphs *graphs = runtime->graphs;
    Graph *graph = graphs_find_graph(runtime, handle);
    return graph && runtime_afford(runtime, graph->nodes->len * VISIT_COST + graphs->edge_count) ? graph
                                                                                                 : NULL;
}

static Node *find_node_to_search(Runtime *runtime, uint64_t handle) {
    Node *node = graphs_find_node(runtime, handle);
    return node && find_graph_to_search(runtime, node->graph->handle) ? node : NULL;
}

/* (node *, original, clone) */
Status call_graph_find_in_clone(Runtime *runtime, const uint64_t *arguments) {
    const Graph *clone = find_graph_to_search(runtime, arguments[2]);
    if (!clone)
        return STATUS_INVALID_VALUE;
    const Node *node = graph_find_copy(clone, arguments[1]);
    return node ? RUNTIME_PUT(runtime, arguments[0], uint64_t, node->handle)
                : runtime_refuse(runtime, STATUS_INVALID_VALUE, "the graph has no copy of that node");
}

/* Without a list, the program only asks for the count. With one, the count says how much room it has. */
static Status put_nodes(Runtime *runtime, const GPtrArray *nodes, uint64_t list, uint64_t count_address) {
    uint64_t room = nodes->len;
    if (list && !runtime_get(runtime, "its count", count_address, &room, sizeof room))
        return STATUS_INVALID_VALUE;
    g_autofree uint64_t *handles = g_new0(uint64_t, nodes->len + 1);
    for (guint i = 0; i < nodes->len; i++)
        handles[i] = ((const Node *)nodes->pdata[i])->handle;
    const uint64_t count = MIN(room, nodes->len);
    Status status = list ? runtime_put(runtime, list, handles, count * sizeof *handles) : STATUS_SUCCESS;
    for (uint64_t i = count; status == STATUS_SUCCESS && i < room && runtime_afford(runtime, SHIM_PAGE_BYTES);
         i++)
        status = RUNTIME_PUT(runtime, list + i * sizeof *handles, uint64_t, 0);
    return status ? status : RUNTIME_PUT(runtime, count_address, uint64_t, count);
}

/* (graph, nodes, count *) */
Status call_graph_get_nodes(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = find_graph_to_search(runtime, arguments[0]);
    return graph ? put_nodes(runtime, graph->nodes, arguments[1], arguments[2]) : STATUS_INVALID_VALUE;
}

/* (graph, nodes, count *) */
Status call_graph_get_roots(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = find_graph_to_search(runtime, arguments[0]);
    if (!graph)
        return STATUS_INVALID_VALUE;
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++)
        if (graph_node(graph, i)->dependencies->len == 0)
            g_ptr_array_add(roots, graph_node(graph, i));
    return put_nodes(runtime, roots, arguments[1], arguments[2]);
}

/* (graph, from, to, [edge data,] count *) */
Status call_graph_get_edges(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    arguments = graphs_drop_edge_data(runtime, arguments, 3, plain);
    const Graph *graph = arguments ? find_graph_to_search(runtime, arguments[0]) : NULL;
    if (!graph)
        return STATUS_INVALID_VALUE;
    g_autoptr(GPtrArray) from = g_ptr_array_new(), to = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++) {
        g_ptr_array_extend(from, graph_node(graph, i)->dependencies, NULL, NULL);
        while (to->len < from->len)
            g_ptr_array_add(to, graph_node(graph, i));
    }
    Status status = put_nodes(runtime, from, arguments[1], arguments[3]);
    return status ? status : put_nodes(runtime, to, arguments[2], arguments[3]);
}

static Status change_edge(Runtime *runtime, Node *from, Node *to, bool is_added) {
    if (!runtime_afford(runtime, to->dependencies->len))
        return STATUS_INVALID_VALUE;
    if (g_ptr_array_find(to->dependencies, from, NULL) == is_added || from == to)
        return runtime_refuse(runtime, STATUS_INVALID_VALUE,
                              from == to ? "a node cannot wait for itself"
                              : is_added ? "the graph has that edge already"
                                         : "the graph has no such edge");
    if (is_added)
        return node_depend_on(runtime, to, from) ? STATUS_SUCCESS : STATUS_INVALID_VALUE;
    runtime->graphs->edge_count -= g_ptr_array_remove(to->dependencies, from);
    return STATUS_SUCCESS;
}

/* (graph, from, to, [edge data,] count) */
static Status change_edges(Runtime *runtime, const uint64_t *arguments, bool are_added) {
    uint64_t plain[SHIM_MAX_VALUES];
    arguments = graphs_drop_edge_data(runtime, arguments, 3, plain);
    const Graph *graph = arguments ? graphs_find_graph(runtime, arguments[0]) : NULL;
    Status status = graph ? STATUS_SUCCESS : STATUS_INVALID_VALUE;
    for (uint64_t i = 0; status == STATUS_SUCCESS && i < arguments[3]; i++) {
        g_autoptr(GPtrArray) ends = g_ptr_array_new();
        status = graphs_read_nodes(runtime, graph, arguments[1] + i * sizeof(uint64_t), 1, ends);
        status =
            status ? status : graphs_read_nodes(runtime, graph, arguments[2] + i * sizeof(uint64_t), 1, ends);
        status = status ? status : change_edge(runtime, ends->pdata[0], ends->pdata[1], are_added);
    }
    return status;
}

Status call_graph_add_edges(Runtime *runtime, const uint64_t *arguments) {
    return change_edges(runtime, arguments, true);
}

Status call_graph_remove_edges(Runtime *runtime, const uint64_t *arguments) {
    return change_edges(runtime, arguments, false);
}

static char *graph_as_dot(const Graph *graph) {
    static const char *const labels[] = {
        [NODE_COPY] = "MEMCPY",        [NODE_FILL] = "MEMSET",   [NODE_HOST] = "HOST",
        [NODE_GRAPH] = "GRAPH",        [NODE_EMPTY] = "EMPTY",   [NODE_WAIT_EVENT] = "EVENT_WAIT",
        [NODE_ALLOCATE] = "MEM_ALLOC", [NODE_FREE] = "MEM_FREE", [NODE_RECORD_EVENT] = "EVENT_RECORD"};
    GString *text = g_string_new("digraph dot {\n");
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        const Action *action = &node->action;
        g_string_append_printf(text, "node_%u [label=\"%s\"];\n", i,
                               action->type == NODE_KERNEL
                                   ? ptx_kernel_info(action->launch.kernel)->mangled_name
                                   : labels[action->type]);
        for (guint k = 0; k < node->dependencies->len; k++)
            g_string_append_printf(text, "node_%u -> node_%u;\n",
                                   ((const Node *)node->dependencies->pdata[k])->index, i);
    }
    g_string_append(text, "}\n");
    return g_string_free(text, FALSE);
}

/* (graph, text, room, size *). The shim writes the text to the file. */
Status call_graph_print(Runtime *runtime, const uint64_t *arguments) {
    const Graph *graph = find_graph_to_search(runtime, arguments[0]);
    if (!graph)
        return STATUS_INVALID_VALUE;
    g_autofree char *text = graph_as_dot(graph);
    const size_t size = strlen(text);
    if (!runtime_afford(runtime, size))
        return STATUS_INVALID_VALUE;
    Status status = size <= arguments[2] ? runtime_put(runtime, arguments[1], text, size) : STATUS_SUCCESS;
    return status ? status : RUNTIME_PUT(runtime, arguments[3], uint64_t, size);
}

/* (node, type *) */
Status call_node_get_type(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = graphs_find_node(runtime, arguments[0]);
    return node ? RUNTIME_PUT(runtime, arguments[1], int, (int)node->action.type) : STATUS_INVALID_VALUE;
}

/* (node, nodes, [edge data,] count *) */
Status call_node_get_dependencies(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    arguments = graphs_drop_edge_data(runtime, arguments, 2, plain);
    const Node *node = arguments ? find_node_to_search(runtime, arguments[0]) : NULL;
    return node ? put_nodes(runtime, node->dependencies, arguments[1], arguments[2]) : STATUS_INVALID_VALUE;
}

/* Likewise. */
Status call_node_get_dependents(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    arguments = graphs_drop_edge_data(runtime, arguments, 2, plain);
    const Node *node = arguments ? find_node_to_search(runtime, arguments[0]) : NULL;
    if (!node)
        return STATUS_INVALID_VALUE;
    g_autoptr(GPtrArray) dependents = g_ptr_array_new();
    for (guint i = 0; i < node->graph->nodes->len; i++)
        if (g_ptr_array_find(graph_node(node->graph, i)->dependencies, node, NULL))
            g_ptr_array_add(dependents, graph_node(node->graph, i));
    return put_nodes(runtime, dependents, arguments[1], arguments[2]);
}

Status call_node_destroy(Runtime *runtime, const uint64_t *arguments) {
    Node *node = find_node_to_search(runtime, arguments[0]);
    if (!node)
        return STATUS_INVALID_VALUE;
    if (node->graph->is_being_captured)
        return runtime_refuse(runtime, STATUS_ILLEGAL_STATE, "its graph is still being captured");
    graph_remove(runtime, node);
    return STATUS_SUCCESS;
}

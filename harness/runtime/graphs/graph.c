#include "harness/runtime/graphs/graph.h"

#include "harness/runtime/graphs/capture.h"

#define MAX_NODES 200000
#define MAX_EDGES 2000000
#define MAX_DEPTH 32
#define MAX_OBJECTS 2000000

/* Apart from those of streams and events. */
#define FIRST_HANDLE 0x6700000000

/* Copying a node is charged as copying so many bytes. */
enum { NODE_COST = 1024 };

typedef enum { OBJECT_GRAPH, OBJECT_NODE, OBJECT_EXECUTABLE } ObjectKind;

typedef struct {
    void *pointer; /* NULL once it is destroyed */
    ObjectKind kind;
    Location destroyed_location;
} Object;

Graphs *graphs_new(void) {
    Graphs *graphs = g_new(Graphs, 1);
    *graphs = (Graphs){.objects = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .handles = FIRST_HANDLE,
                       .captures = captures_new(),
                       .launches = g_hash_table_new_full(NULL, NULL, NULL, graph_launch_free)};
    return graphs;
}

void graphs_free(Graphs *graphs) {
    Runtime ended = {.graphs = graphs};
    g_autoptr(GList) handles = g_hash_table_get_keys(graphs->objects);
    for (GList *handle = handles; handle; handle = handle->next) {
        const Object *object = g_hash_table_lookup(graphs->objects, handle->data);
        if (object->pointer && (object->kind == OBJECT_EXECUTABLE ||
                                (object->kind == OBJECT_GRAPH && ((Graph *)object->pointer)->depth == 0)))
            graphs_destroy(&ended, GPOINTER_TO_SIZE(handle->data));
    }
    g_hash_table_unref(graphs->objects);
    g_hash_table_unref(graphs->launches);
    captures_free(graphs->captures);
    g_free(graphs);
}

void graphs_note_failure(Runtime *runtime) {
    runtime->graphs->has_failed = runtime->run->data_went_astray = runtime->mistaken = true;
}

static uint64_t add_object(Runtime *runtime, ObjectKind kind, void *pointer) {
    Graphs *graphs = runtime->graphs;
    g_hash_table_insert(graphs->objects, GSIZE_TO_POINTER(++graphs->handles),
                        g_memdup2(&(Object){pointer, kind, 0}, sizeof(Object)));
    return graphs->handles;
}

static void forget_object(Runtime *runtime, uint64_t handle) {
    Object *object = g_hash_table_lookup(runtime->graphs->objects, GSIZE_TO_POINTER(handle));
    if (object)
        *object = (Object){NULL, object->kind, runtime->location};
}

static void report_missing(Runtime *runtime, uint64_t handle, ObjectKind kind, const Object *destroyed) {
    static const struct {
        const char *name, *when_destroyed, *when_unset;
    } wordings[] = {
        [OBJECT_GRAPH] = {"a graph", "destroy it once, after cudaGraphInstantiate and its other uses",
                          "make it with cudaGraphCreate or cudaStreamEndCapture before this line"},
        [OBJECT_NODE] = {"a node", "a node ends with its graph, so destroy that after the node's last use",
                         "add the node to its graph before this line"},
        [OBJECT_EXECUTABLE] = {"an executable graph", "destroy it once, after its last launch",
                               "make it from the graph with cudaGraphInstantiate before this line"}};
    /* Stands for the handle, so that its later uses are folded in. */
    const Allocation same_handle = {.address = handle};
    Finding *finding = runtime_mistake(runtime, FINDING_INVALID_POINTER, destroyed ? &same_handle : NULL,
                                       "%s is given %s that %s", runtime->name, wordings[kind].name,
                                       destroyed ? "no longer exists" : "does not exist");
    finding_label(finding, destroyed ? "used after it is destroyed" : "never created");
    if (destroyed)
        finding_relate(finding, destroyed->destroyed_location, "destroyed here");
    finding_hint(finding, "%s", destroyed ? wordings[kind].when_destroyed : wordings[kind].when_unset);
}

static void *find_object(Runtime *runtime, uint64_t handle, ObjectKind kind) {
    const Object *object = g_hash_table_lookup(runtime->graphs->objects, GSIZE_TO_POINTER(handle));
    if (object && object->kind != kind)
        object = NULL;
    if (object && object->pointer)
        return object->pointer;
    /* A program may well clean up what it has never needed to make. */
    if (handle == 0 && g_str_has_suffix(runtime->name, "Destroy")) {
        runtime->why = "it is given NULL";
        return NULL;
    }
    if (object || !runtime->graphs->has_failed)
        report_missing(runtime, handle, kind, object);
    graphs_note_failure(runtime);
    return NULL;
}

Graph *graphs_find_graph(Runtime *runtime, uint64_t handle) {
    return find_object(runtime, handle, OBJECT_GRAPH);
}

Node *graphs_find_node(Runtime *runtime, uint64_t handle) {
    return find_object(runtime, handle, OBJECT_NODE);
}

Executable *graphs_find_executable(Runtime *runtime, uint64_t handle) {
    return find_object(runtime, handle, OBJECT_EXECUTABLE);
}

Executable *graphs_peek_executable(const Runtime *runtime, uint64_t handle) {
    return ((const Object *)g_hash_table_lookup(runtime->graphs->objects, GSIZE_TO_POINTER(handle)))->pointer;
}

Status graphs_read_nodes(Runtime *runtime, const Graph *graph, uint64_t address, uint64_t count,
                         GPtrArray *nodes) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint64_t i = 0, handle; i < count; i++) {
        if (!runtime_afford(runtime, SHIM_PAGE_BYTES))
            return STATUS_INVALID_VALUE;
        if (!host_read(&runtime->host, address + i * sizeof handle, &handle, sizeof handle)) {
            graphs_note_failure(runtime);
            return runtime_bad_pointer(runtime, "its list of nodes", address);
        }
        Node *node = graphs_find_node(runtime, handle);
        if (!node)
            return STATUS_INVALID_VALUE;
        if (node->graph != graph || !g_hash_table_add(seen, node)) {
            Finding *finding =
                GRAPH_MISTAKE(runtime, "%s is given %s", runtime->name,
                              node->graph != graph ? "a node of another graph" : "the same dependency twice");
            finding_label(finding, "refused");
            finding_relate(finding, sites_location(runtime->sites, &node->action.site), "that node");
            finding_hint(finding, "list each node that this one must wait for once, from the same graph");
            return STATUS_INVALID_VALUE;
        }
        g_ptr_array_add(nodes, node);
    }
    return STATUS_SUCCESS;
}

uint64_t graphs_add_executable(Runtime *runtime, Executable *executable) {
    return add_object(runtime, OBJECT_EXECUTABLE, executable);
}

void graphs_destroy(Runtime *runtime, uint64_t handle) {
    const Object *object = g_hash_table_lookup(runtime->graphs->objects, GSIZE_TO_POINTER(handle));
    if (object->kind == OBJECT_GRAPH) {
        graph_free(runtime, object->pointer);
        return;
    }
    Executable *executable = object->pointer;
    graph_free(runtime, executable->graph);
    g_free(executable->finished);
    g_free(executable);
    forget_object(runtime, handle);
}

static Graph *make_graph(Runtime *runtime, unsigned depth, bool has_handle) {
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.handle = has_handle ? add_object(runtime, OBJECT_GRAPH, graph) : 0,
                     .nodes = g_ptr_array_new(),
                     .depth = depth};
    return graph;
}

Graph *graph_new(Runtime *runtime) {
    return make_graph(runtime, 0, true);
}

Action action_of(const Runtime *runtime, NodeType type) {
    return (Action){
        .type = type, .call_name = runtime->name, .site = runtime->site, .device = runtime->device};
}

void action_clear(Runtime *runtime, Action *action) {
    g_clear_pointer(&action->parameters, g_bytes_unref);
    graph_free(runtime, g_steal_pointer(&action->child));
}

static void node_free(Runtime *runtime, Node *node) {
    forget_object(runtime, node->handle);
    runtime->graphs->node_count--;
    runtime->graphs->edge_count -= node->dependencies->len;
    action_clear(runtime, &node->action);
    g_ptr_array_unref(node->dependencies);
    g_free(node);
}

void graph_free(Runtime *runtime, Graph *graph) {
    if (!graph)
        return;
    forget_object(runtime, graph->handle);
    for (guint i = 0; i < graph->nodes->len; i++)
        node_free(runtime, graph_node(graph, i));
    g_ptr_array_unref(graph->nodes);
    g_free(graph);
}

void graph_remove(Runtime *runtime, Node *node) {
    Graph *graph = node->graph;
    g_ptr_array_remove_index(graph->nodes, node->index);
    for (guint i = 0; i < graph->nodes->len; i++) {
        graph_node(graph, i)->index = i;
        runtime->graphs->edge_count -= g_ptr_array_remove(graph_node(graph, i)->dependencies, node);
    }
    node_free(runtime, node);
}

bool node_depend_on(Runtime *runtime, Node *node, Node *dependency) {
    if (runtime->graphs->edge_count == MAX_EDGES) {
        runtime_unmodelled(runtime, "more than " G_STRINGIFY(MAX_EDGES) " edges in its graphs");
        return false;
    }
    runtime->graphs->edge_count++;
    g_ptr_array_add(node->dependencies, dependency);
    return runtime_afford(runtime, EDGE_COST);
}

Node *graph_add(Runtime *runtime, Graph *graph, Action action, const GPtrArray *dependencies) {
    Graphs *graphs = runtime->graphs;
    if (graphs->node_count == MAX_NODES || g_hash_table_size(graphs->objects) >= MAX_OBJECTS)
        runtime_unmodelled(runtime,
                           "more than " G_STRINGIFY(MAX_NODES) " nodes of graphs at once, or " G_STRINGIFY(
                               MAX_OBJECTS) " in all");
    if (runtime->ended_by_us || !runtime_afford(runtime, NODE_COST)) {
        action_clear(runtime, &action);
        return NULL;
    }
    Node *node = g_new(Node, 1);
    *node = (Node){.handle = graph->handle ? add_object(runtime, OBJECT_NODE, node) : 0,
                   .graph = graph,
                   .index = graph->nodes->len,
                   .action = action,
                   .dependencies = g_ptr_array_new()};
    graphs->node_count++;
    g_ptr_array_add(graph->nodes, node);
    for (guint i = 0; dependencies && i < dependencies->len; i++)
        if (!node_depend_on(runtime, node, dependencies->pdata[i]))
            return NULL;
    return node;
}

static bool copy_nodes(Runtime *runtime, Graph *copy, const Graph *graph) {
    for (guint i = 0; i < graph->nodes->len; i++) {
        Action action = graph_node(graph, i)->action;
        if (action.child &&
            !(action.child = graph_copy(runtime, action.child, copy->depth + 1, copy->handle)))
            return false;
        if (action.parameters)
            g_bytes_ref(action.parameters);
        Node *node = graph_add(runtime, copy, action, NULL);
        if (!node)
            return false;
        node->original = graph_node(graph, i)->handle;
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GPtrArray *dependencies = graph_node(graph, i)->dependencies;
        for (guint k = 0; k < dependencies->len; k++)
            if (!node_depend_on(runtime, graph_node(copy, i),
                                graph_node(copy, ((const Node *)dependencies->pdata[k])->index)))
                return false;
    }
    return true;
}

Graph *graph_copy(Runtime *runtime, const Graph *graph, unsigned depth, bool has_handles) {
    if (depth > MAX_DEPTH) {
        runtime_unmodelled(runtime, "graphs that are nested more than " G_STRINGIFY(MAX_DEPTH) " deep");
        return NULL;
    }
    Graph *copy = make_graph(runtime, depth, has_handles);
    if (copy_nodes(runtime, copy, graph))
        return copy;
    graph_free(runtime, copy);
    return NULL;
}

Node *graph_find_copy(const Graph *graph, uint64_t original) {
    for (guint i = 0; original && i < graph->nodes->len; i++) {
        Node *node = graph_node(graph, i);
        if (node->original == original ||
            (node->action.child && (node = graph_find_copy(node->action.child, original))))
            return node;
    }
    return NULL;
}

const uint64_t *graphs_drop_edge_data(Runtime *runtime, const uint64_t *arguments, unsigned position,
                                      uint64_t plain[SHIM_MAX_VALUES]) {
    bool is_capture_info = g_str_has_prefix(runtime->name, "cudaStreamGetCaptureInfo");
    if (!runtime_has_cuda_13(runtime) && !g_str_has_suffix(runtime->name, is_capture_info ? "_v3" : "_v2"))
        return arguments;
    if (arguments[position]) {
        runtime_unmodelled(runtime, "the edge data of a graph");
        return NULL;
    }
    for (unsigned i = 0; i + 1 < SHIM_MAX_VALUES; i++)
        plain[i] = arguments[i < position ? i : i + 1];
    return plain;
}

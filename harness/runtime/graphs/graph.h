/* Graphs as data: their nodes and edges, and the handles by which the program knows them.
 *
 *   capture.c        records streams' work as nodes     nodes.c          adds nodes, and sets their
 * parameters capture_calls.c  begins and ends a capture          structure.c      edges, queries, clones
 *   interception.c   other calls during a capture       executable.c     instantiates and updates
 *   launch.c         runs the nodes */
#pragma once

#include "harness/runtime/transfer.h"

typedef struct Graph Graph;

enum { INSTANTIATE_AUTO_FREE = 1 };

/* cudaGraphNodeType */
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_GRAPH,
    NODE_EMPTY,
    NODE_WAIT_EVENT,
    NODE_RECORD_EVENT,
    NODE_ALLOCATE = 10,
    NODE_FREE,
} NodeType;

/* Making or following an edge is charged as copying so many bytes. */
enum { EDGE_COST = 64 };

/* What a node does. It owns `parameters` and `child`. */
typedef struct {
    NodeType type;
    const char *call_name; /* static: of the call that described it */
    Site site;
    int device;

    uint64_t function, user_data; /* host addresses: a kernel or a host function, and the latter's argument */
    Launch launch;
    GBytes *parameters;
    Transfer transfer;
    uint32_t fill_value, element_bytes;
    Graph *child;
    uint64_t event;
    Allocation *allocation;
} Action;

typedef struct {
    uint64_t handle;   /* 0 in an executable graph */
    uint64_t original; /* the handle of the node that it is a copy of */
    Graph *graph;
    guint index; /* among the graph's nodes */
    Action action;
    GPtrArray *dependencies; /* Node * */
    bool is_disabled;
    Allocation *shown_parameters; /* where the host can read a kernel's arguments; NULL until it asks */
} Node;

struct Graph {
    uint64_t handle;
    GPtrArray *nodes; /* owns them */
    unsigned depth;   /* above 0, it belongs to a node of another */
    bool is_being_captured;
};

typedef struct {
    Graph *graph;
    uint64_t flags;
    struct Clock *finished; /* when its latest launch is */
} Executable;

typedef struct Graphs {
    GHashTable *objects; /* by handle; a destroyed one stays, to be explained */
    uint64_t handles;
    size_t node_count, edge_count;
    bool has_failed; /* a mistake has been reported, so a handle may have been left unset */
    Action described;
    struct Captures *captures;
    GHashTable *launches; /* host thread -> the launch that waits for a host node */
} Graphs;

Graphs *graphs_new(void);
void graphs_free(Graphs *graphs);

/* Adds a `bad-graph` finding. */
#define GRAPH_MISTAKE(runtime, ...) \
    (graphs_note_failure(runtime), runtime_mistake(runtime, FINDING_BAD_GRAPH, NULL, __VA_ARGS__))
void graphs_note_failure(Runtime *runtime);

/* Each returns NULL, with a finding, unless the handle stands for such a thing. */
Graph *graphs_find_graph(Runtime *runtime, uint64_t handle);
Node *graphs_find_node(Runtime *runtime, uint64_t handle);
Executable *graphs_find_executable(Runtime *runtime, uint64_t handle);

/* NULL, with no finding, once it is destroyed. */
Executable *graphs_peek_executable(const Runtime *runtime, uint64_t handle);

/* Adds to `nodes` those that a host array names. They must all be in the graph, and differ. */
Status graphs_read_nodes(Runtime *runtime, const Graph *graph, uint64_t address, uint64_t count,
                         GPtrArray *nodes);

/* Takes the executable, and returns its handle. */
uint64_t graphs_add_executable(Runtime *runtime, Executable *executable);

/* Frees the graph or executable graph. */
void graphs_destroy(Runtime *runtime, uint64_t handle);

Graph *graph_new(Runtime *runtime);

/* A copy that has handles belongs to the Graphs if its depth is 0; any other is the caller's. These return
 * NULL, having ended the run, past a limit. */
Graph *graph_copy(Runtime *runtime, const Graph *graph, unsigned depth, bool has_handles);
Node *graph_add(Runtime *runtime, Graph *graph, Action action, const GPtrArray *dependencies);

void graph_free(Runtime *runtime, Graph *graph);
void graph_remove(Runtime *runtime, Node *node);

/* Returns false, having ended the run, past a limit. */
bool node_depend_on(Runtime *runtime, Node *node, Node *dependency);

/* An action that the present call describes. */
Action action_of(const Runtime *runtime, NodeType type);
void action_clear(Runtime *runtime, Action *action);

static inline Node *graph_node(const Graph *graph, guint index) {
    return graph->nodes->pdata[index];
}

/* The node, in the graph or a child of it, that is a copy of the one with that handle; or NULL. */
Node *graph_find_copy(const Graph *graph, uint64_t original);

/* CUDA 13 gave several calls an argument for edge data, which their _v2 or _v3 had before. Returns the
 * arguments without it, in `plain`, or NULL, having ended the run, if there is such data. */
const uint64_t *graphs_drop_edge_data(Runtime *runtime, const uint64_t *arguments, unsigned position,
                                      uint64_t plain[SHIM_MAX_VALUES]);

/* executable.c. The executable graph's copy of a node; or NULL, with a finding. */
Node *executable_find_node(Runtime *runtime, uint64_t executable_handle, uint64_t node_handle);

/* launch.c */
bool graph_has_cycle(const Graph *graph);
void graph_launch_free(void *launch);

/* nodes.c. Memory that a node will allocate, whose address goes to the host's `pointer_variable`. */
Status action_allocate(Runtime *runtime, uint64_t pointer_variable, uint64_t size_bytes, Action *action);
Status action_free(Runtime *runtime, uint64_t address, Action *action);

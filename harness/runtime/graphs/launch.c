/* Runs a graph. Each node is served like the call that it stands for, in a hidden stream that has waited for
 * exactly its dependencies, so that nodes with no path between them race as streams do.
 *
 * Only the program can run a host node. The launch stops there, and the shim resumes it afterwards. */
#include "harness/runtime/graphs/calls.h"

#include <string.h>

#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/registered.h"

enum { TASK_COST = 1024 };

/* A node, or the start or end of a graph or a child graph. */
typedef struct {
    Action action;      /* has no child */
    GArray *dependents; /* guint */
    guint awaited;      /* dependencies that have yet to run */
    Clock *after;       /* what those that have run will have finished; NULL until one has */
} Task;

/* It has its own copy of the actions, since another thread may change the graph during a host node. */
typedef struct {
    GArray *tasks;
    GSequence *ready; /* their indices */
    uint64_t executable, stream;
    size_t edge_count;
    Clock *awaited; /* by the host at the end; or NULL */
} GraphLaunch;

static void task_clear(void *data) {
    Task *task = data;
    g_bytes_unref(task->action.parameters);
    g_array_unref(task->dependents);
    g_free(task->after);
}

void graph_launch_free(void *launch) {
    g_array_unref(((GraphLaunch *)launch)->tasks);
    g_sequence_free(((GraphLaunch *)launch)->ready);
    g_free(((GraphLaunch *)launch)->awaited);
    g_free(launch);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GraphLaunch, graph_launch_free)

static Task *task_at(const GraphLaunch *launch, guint index) {
    return &g_array_index(launch->tasks, Task, index);
}

static guint add_task(GraphLaunch *launch, const Node *node) {
    bool does_work = node && !node->is_disabled && !node->action.child;
    Task task = {.action = does_work ? node->action : (Action){.type = NODE_EMPTY},
                 .dependents = g_array_new(FALSE, FALSE, sizeof(guint))};
    if (task.action.parameters)
        g_bytes_ref(task.action.parameters);
    g_array_append_val(launch->tasks, task);
    return launch->tasks->len - 1;
}

static void add_edge(GraphLaunch *launch, guint from, guint to) {
    g_array_append_val(task_at(launch, from)->dependents, to);
    task_at(launch, to)->awaited++;
    launch->edge_count++;
}

/* Lays the graph out after the task `start`, and returns the task that ends it. */
static guint add_graph(GraphLaunch *launch, const Graph *graph, guint start) {
    const guint count = graph->nodes->len;
    g_autofree guint *firsts = g_new0(guint, count + 1), *lasts = g_new0(guint, count + 1);
    for (guint i = 0; i < count; i++) {
        const Node *node = graph_node(graph, i);
        firsts[i] = add_task(launch, node);
        lasts[i] = node->action.child ? add_graph(launch, node->action.child, firsts[i]) : firsts[i];
    }
    const guint end = add_task(launch, NULL);
    add_edge(launch, start, end);
    for (guint i = 0; i < count; i++) {
        const GPtrArray *dependencies = graph_node(graph, i)->dependencies;
        if (dependencies->len == 0)
            add_edge(launch, start, firsts[i]);
        for (guint k = 0; k < dependencies->len; k++)
            add_edge(launch, lasts[((const Node *)dependencies->pdata[k])->index], firsts[i]);
        add_edge(launch, lasts[i], end);
    }
    return end;
}

/* Tasks run in the order in which they were added. A host node counts as a wait, and so goes last. */
static int by_turn(const void *a, const void *b, void *launch) {
    guint first = GPOINTER_TO_UINT(a), second = GPOINTER_TO_UINT(b);
    int by_type = (task_at(launch, first)->action.type == NODE_HOST) -
                  (task_at(launch, second)->action.type == NODE_HOST);
    return by_type ? by_type : (first > second) - (first < second);
}

/* The first task starts it, and the last ends it. */
static GraphLaunch *lay_out(const Graph *graph) {
    GraphLaunch *launch = g_new0(GraphLaunch, 1);
    launch->tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    g_array_set_clear_func(launch->tasks, task_clear);
    launch->ready = g_sequence_new(NULL);
    add_graph(launch, graph, add_task(launch, NULL));
    g_sequence_append(launch->ready, GUINT_TO_POINTER(0));
    return launch;
}

/* NULL when none is ready. The caller must run it before it takes another. */
static Task *take_task(GraphLaunch *launch) {
    if (g_sequence_is_empty(launch->ready))
        return NULL;
    GSequenceIter *first = g_sequence_get_begin_iter(launch->ready);
    Task *task = task_at(launch, GPOINTER_TO_UINT(g_sequence_get(first)));
    g_sequence_remove(first);
    for (guint i = 0; i < task->dependents->len; i++) {
        guint dependent = g_array_index(task->dependents, guint, i);
        if (--task_at(launch, dependent)->awaited == 0)
            g_sequence_insert_sorted(launch->ready, GUINT_TO_POINTER(dependent), by_turn, launch);
    }
    return task;
}

static Task *last_task(const GraphLaunch *launch) {
    return task_at(launch, launch->tasks->len - 1);
}

bool graph_has_cycle(const Graph *graph) {
    g_autoptr(GraphLaunch) launch = lay_out(graph);
    while (take_task(launch)) {
    }
    return last_task(launch)->awaited > 0;
}

static void run_kernel(Runtime *runtime, const Action *action, uint64_t stream) {
    Launch launch = action->launch;
    launch.location = runtime->location;
    g_autofree uint8_t *parameters = g_malloc0(g_bytes_get_size(action->parameters) + 1);
    if (g_bytes_get_size(action->parameters) > 0)
        memcpy(parameters, g_bytes_get_data(action->parameters, NULL), g_bytes_get_size(action->parameters));
    launches_start(runtime, &launch, parameters, stream);
}

static void run_transfer(Runtime *runtime, const Action *action, uint64_t stream) {
    Transfer transfer = action->transfer;
    transfer.stream = stream;
    transfer.is_in_graph = true;
    if (action->type == NODE_COPY) {
        transfer_copy(runtime, transfer);
        return;
    }
    const uint8_t byte = (uint8_t)action->fill_value;
    const uint32_t word = action->element_bytes == 1   ? byte * 0x01010101U
                          : action->element_bytes == 2 ? (uint16_t)action->fill_value * 0x10001U
                                                       : action->fill_value;
    transfer.fill_word = word == byte * 0x01010101U ? 0 : word;
    transfer_fill(runtime, transfer, byte);
}

static void run_action(Runtime *runtime, const Action *action, uint64_t stream) {
    switch (action->type) {
    case NODE_KERNEL:
        run_kernel(runtime, action, stream);
        break;
    case NODE_COPY:
    case NODE_FILL:
        run_transfer(runtime, action, stream);
        break;
    case NODE_HOST:
        call_stream_synchronize(runtime, &stream);
        break;
    case NODE_WAIT_EVENT:
        call_stream_wait_event(runtime, (const uint64_t[]){stream, action->event, 0});
        break;
    case NODE_RECORD_EVENT:
        call_event_record(runtime, (const uint64_t[]){action->event, stream});
        break;
    case NODE_ALLOCATE:
        allocations_renew(runtime, action->allocation);
        break;
    case NODE_FREE:
        call_free_async(runtime, (const uint64_t[]){action->allocation->address, stream});
        break;
    default:
        break;
    }
}

/* The node stands at the line that described it. */
static void run_task(Runtime *runtime, Task *task) {
    static const CallKind kinds[] = {[NODE_KERNEL] = CALL_LAUNCH,
                                     [NODE_COPY] = CALL_COPY,
                                     [NODE_ALLOCATE] = CALL_ALLOCATE,
                                     [NODE_FREE] = CALL_FREE};
    const Action *action = &task->action;
    const Runtime caller = *runtime;
    const guint findings_before = findings_count(runtime->run->findings);
    runtime->name = action->call_name;
    runtime->site = action->site;
    runtime->location = sites_location(runtime->sites, &action->site);
    runtime->device = action->device;
    runtime->injecting = false;
    uint64_t stream;
    if (calls_record_node(runtime, kinds[action->type]) &&
        ordering_open_branch(runtime, task->after, &stream) == STATUS_SUCCESS) {
        run_action(runtime, action, stream);
        ordering_note_progress(runtime, stream, task->after);
    }
    for (guint i = findings_before; i < findings_count(runtime->run->findings); i++)
        finding_relate(findings_at(runtime->run->findings, i), caller.location, "the graph is launched here");
    runtime->name = caller.name;
    runtime->site = caller.site;
    runtime->location = caller.location;
    runtime->device = caller.device;
    runtime->injecting = caller.injecting;
}

/* Like cudaMemcpyAsync, the launch waits for a copy into ordinary host memory. It does so at its end, since a
 * wait would hide the races of the nodes that are still to run. */
static void note_download(Runtime *runtime, GraphLaunch *launch, const Task *task) {
    const uint64_t to = registered_translate(runtime, task->action.transfer.to.address);
    if (task->action.type != NODE_COPY || is_device_address(to))
        return;
    if (!launch->awaited)
        launch->awaited = ordering_clock_new();
    ordering_join(runtime->ordering, launch->awaited, task->after);
}

static void pass_on(Runtime *runtime, const GraphLaunch *launch, Task *task) {
    for (guint i = 0; i < task->dependents->len; i++) {
        Task *dependent = task_at(launch, g_array_index(task->dependents, guint, i));
        if (!dependent->after)
            dependent->after = ordering_clock_new();
        ordering_join(runtime->ordering, dependent->after, task->after);
    }
    if (task->dependents->len > 0)
        g_clear_pointer(&task->after, g_free);
}

/* Takes the launch. `host_call` is the shim's place for a function and its argument. */
static Status go_on(Runtime *runtime, GraphLaunch *taken, uint64_t host_call) {
    g_autoptr(GraphLaunch) launch = taken;
    for (Task *task; !runtime->ended_by_us && (task = take_task(launch));) {
        const Action *action = &task->action;
        if (action->type != NODE_EMPTY)
            run_task(runtime, task);
        note_download(runtime, launch, task);
        pass_on(runtime, launch, task);
        if (action->type != NODE_HOST || runtime->sticky_error)
            continue;
        g_hash_table_insert(runtime->graphs->launches, GUINT_TO_POINTER(runtime->thread),
                            g_steal_pointer(&launch));
        return runtime_put(runtime, host_call, (const uint64_t[]){action->function, action->user_data},
                           2 * sizeof(uint64_t));
    }
    if (runtime->ended_by_us)
        return STATUS_SUCCESS;
    if (launch->awaited)
        ordering_wait_for(runtime, launch->awaited);
    const Clock *finished = last_task(launch)->after;
    const Executable *executable = graphs_peek_executable(runtime, launch->executable);
    if (executable)
        ordering_join(runtime->ordering, executable->finished, finished);
    return ordering_hold_back(runtime, launch->stream, finished);
}

/* What the graph allocated at its last launch must have been freed. */
static Status check_allocations(Runtime *runtime, const GraphLaunch *launch, const Executable *executable) {
    for (guint i = 0; i < launch->tasks->len; i++) {
        const Action *action = &task_at(launch, i)->action;
        if (action->type != NODE_ALLOCATE || action->allocation->freed)
            continue;
        if (executable->flags & INSTANTIATE_AUTO_FREE) {
            allocations_release(runtime, action->allocation);
            continue;
        }
        g_autofree char *name = allocation_describe(action->allocation);
        Finding *finding =
            GRAPH_MISTAKE(runtime, "the graph would allocate %s again before it has been freed", name);
        finding_label(finding, "refused");
        finding_relate(finding, action->allocation->location, "allocated at each launch");
        finding_hint(finding,
                     "free it inside the graph with cudaFreeAsync, or between the launches; or instantiate "
                     "with cudaGraphInstantiateFlagAutoFreeOnLaunch");
        return STATUS_INVALID_VALUE;
    }
    return STATUS_SUCCESS;
}

/* (executable, stream, host call *) */
Status call_graph_launch(Runtime *runtime, const uint64_t *arguments) {
    const Executable *executable = graphs_find_executable(runtime, arguments[0]);
    if (!executable)
        return STATUS_INVALID_VALUE;
    g_autoptr(GraphLaunch) launch = lay_out(executable->graph);
    launch->executable = arguments[0];
    launch->stream = arguments[1];
    if (!runtime_afford(runtime, (uint64_t)launch->tasks->len * TASK_COST + launch->edge_count * EDGE_COST))
        return STATUS_INVALID_VALUE;
    /* It also waits for its own earlier launches, in whichever stream. */
    Clock *start = task_at(launch, 0)->after = ordering_clock_new();
    ordering_join(runtime->ordering, start, executable->finished);
    Status status = ordering_note_progress(runtime, launch->stream, start);
    status = status ? status : check_allocations(runtime, launch, executable);
    runtime->run->data_went_astray |= status != STATUS_SUCCESS;
    return status ? status : go_on(runtime, g_steal_pointer(&launch), arguments[2]);
}

/* (host call *) */
Status call_graph_resume(Runtime *runtime, const uint64_t *arguments) {
    void *launch = NULL;
    g_hash_table_steal_extended(runtime->graphs->launches, GUINT_TO_POINTER(runtime->thread), NULL, &launch);
    return launch ? go_on(runtime, launch, arguments[0]) : STATUS_SUCCESS;
}

/* The calls that describe a node, and those that ask for its description. */
#include "harness/runtime/graphs/calls.h"

#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/ordering.h"

/* cudaKernelNodeParams */
typedef struct {
    uint64_t function;
    Dim3 grid, block;
    uint32_t shared_bytes;
    uint64_t arguments, extra;
} KernelParameters;

/* cudaMemsetParams */
typedef struct {
    uint64_t to, pitch;
    uint32_t value, element_bytes;
    uint64_t width, height;
} FillParameters;

/* cudaHostNodeParams */
typedef struct {
    uint64_t function, user_data;
} HostParameters;

/* Fills in the action from a call's last arguments. */
typedef Status Describer(Runtime *runtime, const uint64_t *arguments, Action *action);

static Status read_parameters(Runtime *runtime, uint64_t address, void *parameters, size_t size) {
    return runtime_get(runtime, "its parameters", address, parameters, size) ? STATUS_SUCCESS
                                                                             : STATUS_INVALID_VALUE;
}

/* By the call that does the same in a stream, which is DESCRIBING_STREAM among the arguments. */
static Status describe_by(Runtime *runtime, CallHandler *handler, const uint64_t *arguments, Action *action) {
    Action *described = &runtime->graphs->described;
    action_clear(runtime, described);
    described->type = NODE_EMPTY;
    Status status = handler(runtime, arguments);
    *action = *described;
    described->parameters = NULL;
    return status || action->type != NODE_EMPTY
               ? status
               : runtime_refuse(runtime, STATUS_INVALID_VALUE, "its size is 0");
}

static Status describe_kernel(Runtime *runtime, const uint64_t *arguments, Action *action) {
    KernelParameters given;
    Status status = read_parameters(runtime, arguments[0], &given, sizeof given);
    if (status != STATUS_SUCCESS)
        return status;
    if (!module_kernel(runtime, given.function)) {
        Finding *finding = GRAPH_MISTAKE(runtime, "%s is not given a __global__ function", runtime->name);
        finding_label(finding, "refused");
        finding_hint(finding,
                     "set the parameters' `func` to the kernel, as in `parameters.func = (void *)add`");
        return given.function ? launches_refuse_function(runtime) : STATUS_INVALID_DEVICE_FUNCTION;
    }
    if (given.extra && given.arguments) {
        Finding *finding =
            GRAPH_MISTAKE(runtime, "%s is given both `kernelParams` and `extra`", runtime->name);
        finding_label(finding, "refused");
        finding_hint(finding,
                     "begin with `cudaKernelNodeParams parameters = {};`, so that unused fields are zero");
        return STATUS_INVALID_VALUE;
    }
    if (given.extra)
        return runtime_unmodelled(runtime, "`extra` for a kernel's arguments");
    return describe_by(runtime, call_launch_kernel,
                       (const uint64_t[]){given.function, given.grid.x, given.grid.y, given.grid.z,
                                          given.block.x, given.block.y, given.block.z, given.arguments,
                                          given.shared_bytes, DESCRIBING_STREAM},
                       action);
}

static Status describe_copy(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_by(runtime, call_memcpy_3d_async, (const uint64_t[]){arguments[0], DESCRIBING_STREAM},
                       action);
}

/* (to, from, size, direction) */
static Status describe_copy_1d(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_by(
        runtime, call_memcpy_async,
        (const uint64_t[]){arguments[0], arguments[1], arguments[2], arguments[3], DESCRIBING_STREAM},
        action);
}

/* (to, from, size, offset, direction) */
static Status describe_symbol_copy(Runtime *runtime, CallHandler *copy, const uint64_t *arguments,
                                   Action *action) {
    return describe_by(runtime, copy,
                       (const uint64_t[]){arguments[0], arguments[1], arguments[2], arguments[3],
                                          arguments[4], DESCRIBING_STREAM},
                       action);
}

static Status describe_copy_to_symbol(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_symbol_copy(runtime, call_memcpy_to_symbol_async, arguments, action);
}

static Status describe_copy_from_symbol(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_symbol_copy(runtime, call_memcpy_from_symbol_async, arguments, action);
}

static Status describe_fill(Runtime *runtime, const uint64_t *arguments, Action *action) {
    FillParameters given;
    Status status = read_parameters(runtime, arguments[0], &given, sizeof given);
    if (status != STATUS_SUCCESS)
        return status;
    uint32_t size = given.element_bytes;
    if ((size != 1 && size != 2 && size != 4) || given.height == 0) {
        Finding *finding = GRAPH_MISTAKE(runtime, "%s is given %u bytes for each element, in " U64 " row%s",
                                         runtime->name, size, given.height, plural(given.height));
        finding_label(finding, "refused");
        finding_hint(finding,
                     "`elementSize` must be 1, 2 or 4, `width` counts those elements, and `height` is 1 "
                     "for a plain array");
        return STATUS_INVALID_VALUE;
    }
    uint64_t width_bytes;
    if (!g_uint64_checked_mul(&width_bytes, given.width, size))
        width_bytes = UINT64_MAX;
    status = describe_by(
        runtime, call_memset_2d_async,
        (const uint64_t[]){given.to, given.pitch, 0, width_bytes, given.height, DESCRIBING_STREAM}, action);
    action->fill_value = given.value;
    action->element_bytes = size;
    return status;
}

static Status describe_host(Runtime *runtime, const uint64_t *arguments, Action *action) {
    HostParameters given;
    Status status = read_parameters(runtime, arguments[0], &given, sizeof given);
    if (status != STATUS_SUCCESS || !given.function)
        return status ? status : runtime_bad_pointer(runtime, "its function", 0);
    *action = action_of(runtime, NODE_HOST);
    action->function = given.function;
    action->user_data = given.user_data;
    return STATUS_SUCCESS;
}

/* The child is only borrowed, until adopt_child() copies it. */
static Status describe_child(Runtime *runtime, const uint64_t *arguments, Action *action) {
    *action = action_of(runtime, NODE_GRAPH);
    action->child = graphs_find_graph(runtime, arguments[0]);
    return action->child ? STATUS_SUCCESS : STATUS_INVALID_VALUE;
}

static bool adopt_child(Runtime *runtime, const Graph *parent, Action *action) {
    return !action->child ||
           (action->child = graph_copy(runtime, action->child, parent->depth + 1, parent->handle));
}

static Status describe_event(Runtime *runtime, NodeType type, uint64_t event, Action *action) {
    *action = action_of(runtime, type);
    action->event = event;
    return ordering_check_event(runtime, event) ? STATUS_INVALID_VALUE : STATUS_SUCCESS;
}

static Status describe_record(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_event(runtime, NODE_RECORD_EVENT, arguments[0], action);
}

static Status describe_wait(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return describe_event(runtime, NODE_WAIT_EVENT, arguments[0], action);
}

static Status describe_empty(Runtime *runtime, const uint64_t *arguments, Action *action) {
    (void)arguments;
    *action = action_of(runtime, NODE_EMPTY);
    return STATUS_SUCCESS;
}

Status action_allocate(Runtime *runtime, uint64_t pointer_variable, uint64_t size_bytes, Action *action) {
    Status status = size_bytes ? call_malloc(runtime, (const uint64_t[]){pointer_variable, size_bytes})
                               : runtime_refuse(runtime, STATUS_INVALID_VALUE, "its size is 0");
    if (status != STATUS_SUCCESS)
        return status;
    const GPtrArray *allocations = memory_allocations(runtime->run->memory);
    *action = action_of(runtime, NODE_ALLOCATE);
    action->allocation = allocations->pdata[allocations->len - 1];
    Ownership *ownership = allocations_ownership(runtime, action->allocation);
    ownership->is_stream_ordered = ownership->is_of_graph = true;
    allocations_release(runtime, action->allocation);
    return STATUS_SUCCESS;
}

Status action_free(Runtime *runtime, uint64_t address, Action *action) {
    *action = action_of(runtime, NODE_FREE);
    Allocation *allocation = action->allocation = memory_find_near(runtime->run->memory, address);
    Ownership *ownership = allocation ? allocations_ownership(runtime, allocation) : NULL;
    if (ownership && ownership->is_of_graph && allocation->address == address)
        return STATUS_SUCCESS;
    if (ownership)
        ownership->release_attempted = true;
    Finding *finding = GRAPH_MISTAKE(runtime, "a graph can free only memory that a graph has allocated");
    finding_label(finding, "refused");
    finding_hint(finding, "free this memory outside the graph, after the graph's last launch");
    return STATUS_INVALID_VALUE;
}

static Status describe_allocation(Runtime *runtime, const uint64_t *arguments, Action *action) {
    enum { SIZE_OFFSET = 104, POINTER_OFFSET = 112 }; /* in cudaMemAllocNodeParams */
    uint64_t size_bytes;
    Status status = read_parameters(runtime, arguments[0] + SIZE_OFFSET, &size_bytes, sizeof size_bytes);
    return status ? status : action_allocate(runtime, arguments[0] + POINTER_OFFSET, size_bytes, action);
}

static Status describe_free(Runtime *runtime, const uint64_t *arguments, Action *action) {
    return action_free(runtime, arguments[0], action);
}

/* (cudaGraphNodeParams *), which is a type and then a union of the others' parameters */
static Status describe_any(Runtime *runtime, const uint64_t *arguments, Action *action) {
    static const struct {
        Describer *describe;
        unsigned offset; /* of its parameters, or 0 if it takes the union's first word */
    } kinds[] = {[NODE_KERNEL] = {describe_kernel, 16},       [NODE_COPY] = {describe_copy, 32},
                 [NODE_FILL] = {describe_fill, 16},           [NODE_HOST] = {describe_host, 16},
                 [NODE_GRAPH] = {describe_child, 0},          [NODE_EMPTY] = {describe_empty, 0},
                 [NODE_WAIT_EVENT] = {describe_wait, 0},      [NODE_RECORD_EVENT] = {describe_record, 0},
                 [NODE_ALLOCATE] = {describe_allocation, 16}, [NODE_FREE] = {describe_free, 0}};
    struct {
        uint32_t type, reserved[3];
        uint64_t first_word;
    } given;
    Status status = read_parameters(runtime, arguments[0], &given, sizeof given);
    if (status != STATUS_SUCCESS)
        return status;
    if (given.type >= G_N_ELEMENTS(kinds) || !kinds[given.type].describe)
        return runtime_unmodelled(runtime, "a conditional or semaphore node in a graph");
    uint64_t argument = kinds[given.type].offset ? arguments[0] + kinds[given.type].offset : given.first_word;
    return kinds[given.type].describe(runtime, &argument, action);
}

/* (node *, graph, dependencies, count, ...) */
static Status add_node(Runtime *runtime, const uint64_t *arguments, Describer *describe) {
    Graph *graph = graphs_find_graph(runtime, arguments[1]);
    if (!graph)
        return STATUS_INVALID_VALUE;
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new();
    Action action = {0};
    Status status = graphs_read_nodes(runtime, graph, arguments[2], arguments[3], dependencies);
    status = status ? status : describe(runtime, arguments + 4, &action);
    if (status != STATUS_SUCCESS && runtime->mistaken)
        graphs_note_failure(runtime);
    if (status != STATUS_SUCCESS)
        return status;
    const Node *node =
        adopt_child(runtime, graph, &action) ? graph_add(runtime, graph, action, dependencies) : NULL;
    return node ? RUNTIME_PUT(runtime, arguments[0], uint64_t, node->handle) : STATUS_INVALID_VALUE;
}

static Status refuse_other_type(Runtime *runtime) {
    return runtime_refuse(runtime, STATUS_INVALID_VALUE, "it is given another kind of node");
}

static Status change_node(Runtime *runtime, Node *node, const uint64_t *arguments, Describer *describe) {
    Action action = {0};
    Status status = describe(runtime, arguments, &action);
    if (status != STATUS_SUCCESS || !adopt_child(runtime, node->graph, &action))
        return status ? status : STATUS_INVALID_VALUE;
    if (action.type != node->action.type) {
        action_clear(runtime, &action);
        return refuse_other_type(runtime);
    }
    action.launch.grid_workspace = node->action.launch.grid_workspace;
    action_clear(runtime, &node->action);
    node->action = action;
    return STATUS_SUCCESS;
}

/* (node, ...) */
static Status set_node(Runtime *runtime, const uint64_t *arguments, Describer *describe) {
    Node *node = graphs_find_node(runtime, arguments[0]);
    return node ? change_node(runtime, node, arguments + 1, describe) : STATUS_INVALID_VALUE;
}

/* (executable, node, ...) */
static Status update_node(Runtime *runtime, const uint64_t *arguments, Describer *describe) {
    Node *node = executable_find_node(runtime, arguments[0], arguments[1]);
    return node ? change_node(runtime, node, arguments + 2, describe) : STATUS_INVALID_VALUE;
}

#define HANDLER(name, use, describe)                           \
    Status name(Runtime *runtime, const uint64_t *arguments) { \
        return use(runtime, arguments, describe);              \
    }
#define X(kind)                                                \
    HANDLER(call_add_##kind##_node, add_node, describe_##kind) \
    HANDLER(call_set_##kind##_node, set_node, describe_##kind) \
    HANDLER(call_update_##kind##_node, update_node, describe_##kind)
NODE_DESCRIPTIONS(X)
HANDLER(call_add_empty_node, add_node, describe_empty)
HANDLER(call_add_allocation_node, add_node, describe_allocation)
HANDLER(call_add_free_node, add_node, describe_free)
HANDLER(call_add_child_node, add_node, describe_child)
HANDLER(call_update_child_node, update_node, describe_child)

/* (node *, graph, dependencies, [edge data,] count, parameters) */
Status call_add_node_with_edge_data(Runtime *runtime, const uint64_t *arguments) {
    uint64_t plain[SHIM_MAX_VALUES];
    arguments = graphs_drop_edge_data(runtime, arguments, 3, plain);
    return arguments ? call_add_any_node(runtime, arguments) : STATUS_INVALID_VALUE;
}

/* The getters take (node, parameters *). */

static Node *find_node_of_type(Runtime *runtime, uint64_t handle, NodeType type) {
    Node *node = graphs_find_node(runtime, handle);
    if (!node || node->action.type == type)
        return node;
    refuse_other_type(runtime);
    return NULL;
}

/* Lays out the list of a kernel's arguments, and then their values, in memory that the host can reach. */
static uint64_t show_arguments(Runtime *runtime, Node *node) {
    enum { ALIGNMENT = 64 };
    const PtxKernelInfo *kernel = ptx_kernel_info(node->action.launch.kernel);
    const uint64_t list_bytes = (kernel->parameter_count * sizeof(uint64_t) / ALIGNMENT + 1) * ALIGNMENT;
    const uint64_t size_bytes = list_bytes + kernel->parameter_bytes;
    if (!node->shown_parameters || node->shown_parameters->size_bytes < size_bytes)
        node->shown_parameters =
            runtime_afford(runtime, MEBIBYTE) ? allocations_make(runtime, MEMORY_PINNED, size_bytes) : NULL;
    Allocation *shown = node->shown_parameters;
    if (!shown)
        return 0;
    const uint64_t values = shown->address + list_bytes;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        allocation_write(shown, shown->address + i * sizeof(uint64_t),
                         &(uint64_t){values + kernel->parameters[i].offset}, sizeof(uint64_t));
    allocation_write(shown, values, g_bytes_get_data(node->action.parameters, NULL), kernel->parameter_bytes);
    return shown->address;
}

Status call_get_kernel_node(Runtime *runtime, const uint64_t *arguments) {
    Node *node = find_node_of_type(runtime, arguments[0], NODE_KERNEL);
    if (!node)
        return STATUS_INVALID_VALUE;
    const Launch *launch = &node->action.launch;
    KernelParameters answer = {node->action.function,
                               launch->grid,
                               launch->block,
                               launch->dynamic_shared_bytes,
                               show_arguments(runtime, node),
                               0};
    return runtime_put(runtime, arguments[1], &answer, sizeof answer);
}

Status call_get_copy_node(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = find_node_of_type(runtime, arguments[0], NODE_COPY);
    if (!node)
        return STATUS_INVALID_VALUE;
    const Transfer *copy = &node->action.transfer;
    /* cudaMemcpy3DParms */
    struct {
        struct {
            uint64_t array_and_position[4];
            PitchedPointer pointer;
        } from, to;
        Extent extent;
        uint64_t direction;
    } answer = {.from.pointer = {copy->from.address, copy->from.pitch, copy->width, copy->from.slice_rows},
                .to.pointer = {copy->to.address, copy->to.pitch, copy->width, copy->to.slice_rows},
                .extent = {copy->width, copy->height, copy->depth},
                .direction = copy->direction};
    return runtime_put(runtime, arguments[1], &answer, sizeof answer);
}

Status call_get_fill_node(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = find_node_of_type(runtime, arguments[0], NODE_FILL);
    if (!node)
        return STATUS_INVALID_VALUE;
    const Action *fill = &node->action;
    FillParameters answer = {fill->transfer.to.address,
                             fill->transfer.to.pitch,
                             fill->fill_value,
                             fill->element_bytes,
                             fill->transfer.width / fill->element_bytes,
                             fill->transfer.height};
    return runtime_put(runtime, arguments[1], &answer, sizeof answer);
}

Status call_get_host_node(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = find_node_of_type(runtime, arguments[0], NODE_HOST);
    return node ? runtime_put(runtime, arguments[1],
                              &(HostParameters){node->action.function, node->action.user_data},
                              sizeof(HostParameters))
                : STATUS_INVALID_VALUE;
}

Status call_get_child_node(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = find_node_of_type(runtime, arguments[0], NODE_GRAPH);
    return node ? RUNTIME_PUT(runtime, arguments[1], uint64_t, node->action.child->handle)
                : STATUS_INVALID_VALUE;
}

Status call_get_event_node(Runtime *runtime, const uint64_t *arguments) {
    const Node *node = graphs_find_node(runtime, arguments[0]);
    if (!node)
        return STATUS_INVALID_VALUE;
    return node->action.event ? RUNTIME_PUT(runtime, arguments[1], uint64_t, node->action.event)
                              : refuse_other_type(runtime);
}

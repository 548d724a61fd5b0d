/* The handlers of the calls on graphs. */
#pragma once

#include "harness/runtime/runtime.h"

/* capture_calls.c */

CallHandler call_begin_capture, call_begin_capture_to_graph, call_end_capture, call_is_capturing,
    call_get_capture_info, call_update_capture_dependencies, call_exchange_capture_mode;

/* nodes.c. Each way to describe a node can add one, change one, or change its copy in an executable graph. */

#define NODE_DESCRIPTIONS(X) \
    X(kernel)                \
    X(copy) X(copy_1d) X(copy_to_symbol) X(copy_from_symbol) X(fill) X(host) X(record) X(wait) X(any)

#define X(kind) CallHandler call_add_##kind##_node, call_set_##kind##_node, call_update_##kind##_node;
NODE_DESCRIPTIONS(X)
#undef X

CallHandler call_add_empty_node, call_add_allocation_node, call_add_free_node, call_add_child_node,
    call_update_child_node, call_add_node_with_edge_data, call_get_kernel_node, call_get_copy_node,
    call_get_fill_node, call_get_host_node, call_get_child_node, call_get_event_node;

/* structure.c */

CallHandler call_graph_create, call_graph_destroy, call_graph_clone, call_graph_find_in_clone,
    call_graph_get_nodes, call_graph_get_roots, call_graph_get_edges, call_graph_add_edges,
    call_graph_remove_edges, call_graph_print, call_node_get_type, call_node_get_dependencies,
    call_node_get_dependents, call_node_destroy;

/* executable.c */

CallHandler call_graph_instantiate, call_graph_instantiate_with_parameters, call_executable_destroy,
    call_executable_update, call_executable_get_flags, call_executable_upload, call_node_set_enabled,
    call_node_get_enabled;

/* launch.c */

CallHandler call_graph_launch, call_graph_resume;

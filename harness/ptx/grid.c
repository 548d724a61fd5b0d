#include "harness/ptx/grid.h"

void dim3_split_index(Dim3 dim, uint64_t index, uint32_t parts[3]) {
    parts[0] = (uint32_t)(index % dim.x);
    parts[1] = (uint32_t)(index / dim.x % dim.y);
    parts[2] = (uint32_t)(index / dim.x / dim.y);
}

static void append_index(GString *text, uint64_t index, Dim3 dim) {
    uint32_t parts[3];
    dim3_split_index(dim, index, parts);
    if (dim.z > 1)
        g_string_append_printf(text, "(%u,%u,%u)", parts[0], parts[1], parts[2]);
    else if (dim.y > 1)
        g_string_append_printf(text, "(%u,%u)", parts[0], parts[1]);
    else
        g_string_append_printf(text, "%u", parts[0]);
}

char *launch_describe_thread(const Launch *launch, uint64_t thread) {
    GString *text = g_string_new("thread ");
    append_index(text, thread % dim3_volume(launch->block), launch->block);
    g_string_append(text, " of block ");
    append_index(text, thread / dim3_volume(launch->block), launch->grid);
    return g_string_free(text, FALSE);
}

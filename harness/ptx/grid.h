/* What a launch asks for: a kernel, its arguments and a grid of threads.
 *
 * A thread's number is its block's linear index * threads per block + its own linear index. */
#pragma once

#include "harness/ptx/lanes.h"
#include "harness/ptx/ptx.h"
#include "harness/ptx/textures.h"

typedef struct {
    uint32_t x, y, z;
} Dim3;

static inline uint64_t dim3_volume(Dim3 dim) {
    return (uint64_t)dim.x * dim.y * dim.z;
}

/* The x, y and z of a linear index. */
void dim3_split_index(Dim3 dim, uint64_t index, uint32_t parts[3]);

/* The caller has checked that a GPU would accept this shape. */
typedef struct {
    const PtxModule *module;
    const PtxFunction *kernel;
    const uint64_t *variable_addresses; /* by the module's variable index */
    Dim3 grid, block;
    uint32_t dynamic_shared_bytes;
    const uint8_t *parameters;     /* the kernel's parameter_bytes */
    Location location;             /* of the <<<...>>> */
    uint64_t grid_workspace;       /* where a cooperative launch keeps its barrier, else 0 */
    const struct Lineage *lineage; /* set by the device, where kernels launch others */
    unsigned number;               /* among the host's launches, from 1; 0 for one that a kernel makes */
    Textures textures;
} Launch;

static inline uint64_t launch_thread_count(const Launch *launch) {
    return dim3_volume(launch->grid) * dim3_volume(launch->block);
}

static inline uint32_t launch_block_warps(const Launch *launch) {
    return (uint32_t)((dim3_volume(launch->block) + WARP_SIZE - 1) / WARP_SIZE);
}

/* The module's variable that starts at the address, or NULL. */
static inline const PtxVariableInfo *launch_variable_at(const Launch *launch, uint64_t address) {
    for (size_t i = 0; i < ptx_variable_count(launch->module); i++)
        if (launch->variable_addresses[i] == address)
            return ptx_variable_info(launch->module, i);
    return NULL;
}

/* "thread 3 of block 1", or "thread (3,2) of block (1,0)". The caller frees it. */
char *launch_describe_thread(const Launch *launch, uint64_t thread);

/* The calls on graphs that need more than SHIM_FORWARD. */
#include "harness/shim/shim.h"

#include <stdio.h>
#include <stdlib.h>

/* The harness stops at each host node, and names the function to call before it goes on. */
int cudaGraphLaunch(uint64_t executable, uint64_t stream) {
    struct {
        void (*function)(void *);
        void *argument;
    } next = {0};
    int status = cudagrade_call(__func__, (const uint64_t[]){executable, stream, (uint64_t)&next}, 3);
    for (void (*function)(void *); (function = next.function);) {
        next.function = NULL;
        function(next.argument);
        cudagrade_call("__cudaGraphResume", (const uint64_t[]){(uint64_t)&next}, 1);
    }
    return status;
}

int cudaGraphDebugDotPrint(uint64_t graph, const char *path) {
    enum { OPERATING_SYSTEM_ERROR = 304 };
    uint64_t size = 0;
    int status = cudagrade_call(__func__, (const uint64_t[]){graph, 0, 0, (uint64_t)&size}, 4);
    FILE *file = status == 0 ? fopen(path, "w") : NULL;
    if (!file)
        return status ? status : OPERATING_SYSTEM_ERROR;
    const uint64_t room = size;
    char *text = calloc(room + 1, 1);
    status = cudagrade_call(__func__, (const uint64_t[]){graph, (uint64_t)text, room, (uint64_t)&size}, 4);
    fputs(text, file);
    fclose(file);
    free(text);
    return status;
}

SHIM_FORWARD_NINE(cudaGraphAddMemcpyNodeToSymbol)
SHIM_FORWARD_NINE(cudaGraphAddMemcpyNodeFromSymbol)

/* One try at compiling a submission: a fresh folder with its files, and the compilers' run in the sandbox.
 * Private to the build. */
#pragma once

#include "harness/build/request.h"
#include "harness/sandbox/sandbox.h"

#define COMPILATION_OUTPUT_BYTES (64 * MEBIBYTE)
#define COMPILATION_FILE_BYTES (512 * MEBIBYTE)

/* Starts as {0}. It owns all but the request. */
typedef struct {
    const BuildRequest *request;
    char *folder;
    char *stem, *built_name; /* the compilers see the source as STEM.cu */
    Sandbox *compiler;       /* it has ended */
} Compilation;

/* Each replaces what `compilation` held. */

/* Returns whether it built. Why it did not is for the full build to say. */
bool compilation_try_fast(Compilation *compilation, const BuildRequest *request);

/* Returns false only if nvcc could not be started. */
bool compilation_run_full(Compilation *compilation, const BuildRequest *request, GError **error);

void compilation_clear(Compilation *compilation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

/* Runs one of the toolchain's programs to its end, under the request's limits. The caller frees the result.
 */
Sandbox *compilation_run_tool(const BuildRequest *request, const char *folder, const char *const *argv,
                              GError **error);

static inline bool compilation_tool_succeeded(const Sandbox *tool) {
    return tool->end == SANDBOX_EXITED && tool->status == 0;
}

static inline const char *compilation_log(const Compilation *compilation) {
    return compilation->compiler->output[STREAM_ERR]->str;
}

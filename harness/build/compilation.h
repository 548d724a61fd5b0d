/* One try at compiling one unit: a fresh folder with the program's files, and the compilers' run in the
 * sandbox. The first unit comes last, and is linked with the others' objects in the same run. Private to the
 * build. */
#pragma once

#include "harness/build/object.h"
#include "harness/build/recipe.h"
#include "harness/sandbox/sandbox.h"

#define COMPILATION_OUTPUT_BYTES (64 * MEBIBYTE)
#define COMPILATION_FILE_BYTES (512 * MEBIBYTE)

typedef struct {
    const Recipe *recipe;
    const Unit *unit;
    const Object *objects; /* one for each of the recipe's units; needed only by the first */
    bool staffs_alone;     /* no student's file is laid */

    /* The last try's, which it owns. */
    char *folder;
    Sandbox *compiler; /* it has ended */
} Compilation;

/* Returns whether it built. Why it did not is for the full build to say. */
bool compilation_try_fast(Compilation *compilation);

/* Returns false only if nvcc could not be started. */
bool compilation_run_full(Compilation *compilation, GError **error);

/* Takes what a successful try has made. The first unit's object has no code, since it is linked already. */
bool compilation_collect(const Compilation *compilation, Object *object, GError **error);

/* The words of the full build's command, as char *, with no NULL after them. */
GPtrArray *compilation_command(const Compilation *compilation);

/* Arrays of char *, for nvcc: what the request adds to every compilation, and to the linking. */
GPtrArray *compilation_flags(const Recipe *recipe, bool staffs_alone);
GPtrArray *compilation_link_flags(const Recipe *recipe, const char *linker_prefix);

/* Discards the last try. */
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

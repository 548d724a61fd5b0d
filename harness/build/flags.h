/* How nvcc is asked to build a submission, and the files of ours that take part. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In the shim's folder. */
#define INSTALLED_PRELUDE "prelude.h"
#define INSTALLED_SHIM "libshim.a"

/* In a build's folder. */
#define BUILD_PRELUDE "cudagrade-prelude.h"
#define BUILD_SHIM "cudagrade-shim.a"
#define BUILD_EXECUTABLE "program"

/* With `fills_locals`, unset local variables get a pattern, so that using one fails in the same way every
 * time. `extra` is one more argument, or NULL. The caller frees the result. */
GStrv flags_for_nvcc(const char *nvcc, const char *file, bool fills_locals, const char *extra);

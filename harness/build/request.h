/* What to build, with what, and where. */
#pragma once

#include <stdint.h>

#include "harness/build/source.h"
#include "harness/build/toolchain.h"

typedef struct {
    uint64_t cpu_seconds;
    uint64_t memory_mb;
} BuildLimits;

typedef struct {
    const Source *source;
    const Toolchain *toolchain;
    const char *scratch; /* from scratch_new() */
    BuildLimits limits;
} BuildRequest;

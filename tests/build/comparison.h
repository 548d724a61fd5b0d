/* Builds one file both ways, and runs both programs under the checkers. */
#pragma once

#include "harness/build/toolchain.h"

typedef struct {
    bool was_fast;    /* if not, there was nothing to compare */
    char *difference; /* the first line that differs in the PTX, findings, advice or output; or NULL */
} Comparison;

Comparison compare_builds(const Toolchain *toolchain, const char *path);

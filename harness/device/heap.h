/* malloc and free in kernels, on which new and delete rest. */
#pragma once

#include "harness/ptx/ptx.h"

/* Whether a launch from this module could make or free an allocation. */
bool heap_is_used(const PtxModule *module);

/* A module's __device__, __constant__ and __managed__ variables, in device memory. */
#pragma once

#include "harness/memory/memory.h"
#include "harness/ptx/ptx.h"

/* Gives each its first value. `addresses` has, by index, a live allocation of each variable's size. */
void variables_initialise(const PtxModule *module, const uint64_t *addresses, DeviceMemory *memory);

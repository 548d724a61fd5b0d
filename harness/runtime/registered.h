/* Memory from cudaHostRegister. It stays where it is in the program, which we cannot map, so a pinned
 * allocation mirrors it. The mirror is loaded before the GPU reads it, and stored after the GPU has written
 * it; in between, it is pinned memory like any other. */
#pragma once

#include "harness/runtime/runtime.h"

/* The allocation may be NULL. */
bool registered_is_mirror(const Runtime *runtime, const Allocation *allocation);

/* The mirror's address for a host address that is registered. Any other comes back as it is. */
uint64_t registered_translate(const Runtime *runtime, uint64_t address);

/* Where the host sees an allocation's address. */
uint64_t registered_host_address(const Runtime *runtime, const Allocation *allocation, uint64_t address);

/* These do nothing unless the allocation is a mirror. It may be NULL. */
void registered_load(Runtime *runtime, Allocation *allocation, Span span);
void registered_store(Runtime *runtime, const Allocation *allocation, const GArray *spans);

/* Points a launch's parameters at the mirrors, and loads those that a kernel can reach. Returns their
 * contents, for the second function, which stores what has changed. */
GArray *registered_before_launch(Runtime *runtime, uint8_t *parameters, size_t size_bytes);
void registered_after_launch(Runtime *runtime, GArray *before);

void registered_reset(Runtime *runtime);

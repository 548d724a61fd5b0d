/* Both engines foresee that a launch will pass its limit from a sample of its blocks, which each runs in its
 * own way. */
#pragma once

#include "harness/device/simulator.h"

enum { FORECAST_MOST_SAMPLES = 16 };

/* How far a sample is moved from its even place, so that the samples do not all fall in one column of the
 * grid. */
static inline uint64_t forecast_jitter(uint64_t sample, uint64_t gap) {
    return sample * sample % gap;
}

/* The interpreter's, for when a warp has ended. */
bool forecast_passes_limit(Simulator *simulator, uint64_t next_block);

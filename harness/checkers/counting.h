/* How the interpreter adds to an Efficiency. */
#pragma once

#include "harness/checkers/efficiency.h"
#include "harness/device/lanes.h"

/* The line's counts, which stay where they are until the Efficiency is freed. */
EfficiencyCounts *efficiency_at(Efficiency *efficiency, int line);

/* One request. `addresses` is by lane, and each is a multiple of size_bytes, which is at most 32. */
void count_global_request(GlobalTraffic *traffic, const uint64_t *addresses, LaneMask lanes,
                          uint32_t size_bytes);
void count_shared_request(SharedTraffic *traffic, const uint64_t *addresses, LaneMask lanes,
                          uint32_t size_bytes);

/* `taken` is among `lanes`. `columns` is each lane's threadIdx.x. */
void count_branch(EfficiencyCounts *counts, LaneMask lanes, LaneMask taken, const uint16_t *columns);

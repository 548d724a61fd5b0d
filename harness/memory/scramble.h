/* For small tables that are indexed by an address. Ours lie far apart, and share their low bits. */
#pragma once

#include <stdint.h>

#define SCRAMBLE_FACTOR 0x9E3779B97F4A7C15ULL

/* 24 bits that depend on all of the key's: Fibonacci hashing. */
static inline uint32_t scramble(uint64_t key) {
    return (uint32_t)(key * SCRAMBLE_FACTOR >> 40);
}

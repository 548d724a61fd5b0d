/* The bytes after an array that an oracle fills, which show whether it wrote past the end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { ORACLE_GUARD_BYTES = 4096, ORACLE_GUARD_VALUE = 0xA5 };

/* The array must have room for ORACLE_GUARD_BYTES more. Returns it. */
static inline void *oracle_guard_lay(void *array, size_t size_bytes) {
    memset((uint8_t *)array + size_bytes, ORACLE_GUARD_VALUE, ORACLE_GUARD_BYTES);
    return array;
}

static inline bool oracle_guard_holds(const void *array, size_t size_bytes) {
    const uint8_t *guard = (const uint8_t *)array + size_bytes;
    return guard[0] == ORACLE_GUARD_VALUE && memcmp(guard, guard + 1, ORACLE_GUARD_BYTES - 1) == 0;
}

/* Where device addresses live. The shim keeps this range unmapped in the student's process, except for
 * managed and pinned memory. It lies clear of AddressSanitizer's shadow and heap. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The odd low half makes a pointer unlike any pair of ordinary ints or floats, so that pointers stored in
 * device memory can be recognised when a launch moves to a real GPU. */
#define DEVICE_ADDRESS_START 0x30009E370000ULL
#define DEVICE_ADDRESS_END 0x400000000000ULL

static inline bool is_device_address(uint64_t address) {
    return address >= DEVICE_ADDRESS_START && address < DEVICE_ADDRESS_END;
}

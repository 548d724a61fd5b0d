/* libFuzzer's entry point, which each target defines. A target aborts on anything that must not happen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

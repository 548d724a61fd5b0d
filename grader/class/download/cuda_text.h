/* What a text looks like, where the name of its file does not say. Each takes any bytes. */
#pragma once

#include <stdbool.h>

/* It defines or launches a kernel somewhere, as a report that quotes the program does too. */
bool cuda_text_has_kernel(const char *text);

bool cuda_text_has_main(const char *text);

/* It has a kernel, and starts as code does. */
bool cuda_text_is_source(const char *text);

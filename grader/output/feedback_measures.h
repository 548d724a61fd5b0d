/* Shows what was measured of a program, on the card or on the CPU device. */
#pragma once

#include "grader/judge/result/result.h"
#include "grader/text/terminal.h"

/* Whatever the result has of the card, the second opinion and the timing. */
void feedback_print_hardware(Terminal terminal, const Result *result);

/* A table of the efficiency counts. */
void feedback_print_counts(Terminal terminal, const Result *result);

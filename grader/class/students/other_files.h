/* Tells whether a student has handed in something else besides the graded program, such as a new report. */
#pragma once

#include "grader/class/download/attempt.h"

/* A digest of the attempt's documents and, if no program was copied from it, of its other files too. A
 * document is known by its name and size, because its bytes are not unpacked. The caller frees it. */
char *other_files_digest(const Attempt *attempt, bool has_copy);

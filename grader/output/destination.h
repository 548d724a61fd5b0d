/* Keeps an export from overwriting what it is made from. */
#pragma once

#include "grader/output/gradebook.h"

/* `inputs` are the paths that gradebook_read() was given for the book. Fails with an ERROR_USAGE if `out`
 * leads to one of them, to what a results folder keeps, to a graded file or to the roster. */
bool destination_check(const char *out, char *const *inputs, const Gradebook *book, GError **error);

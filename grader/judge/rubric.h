/* Turns findings, and what the program gave a chance to test, into points. */
#pragma once

#include "grader/judge/evidence.h"
#include "grader/judge/outcome.h"

/* Fills in the outcome's marks from its findings. */
void rubric_mark(const Exercise *exercise, const Evidence *evidence, Outcome *outcome);

/* Turns findings, and what the program gave a chance to test, into points. */
#pragma once

#include "grader/correctness/correctness.h"
#include "grader/judge/error_handling.h"
#include "grader/judge/outcome.h"

typedef struct {
    bool built;
    bool result_correct;
    bool memory_tested;
    bool cleanup_tested;
    ErrorHandling error_handling;
    Answer answer;
} Evidence;

/* Fills in the outcome's marks from its findings. */
void rubric_mark(const Exercise *exercise, const Evidence *evidence, Outcome *outcome);

/* What the terminal's summary and the class page both point out about a result or its brief. */
#pragma once

#include "grader/judge/result/result.h"

#define DOUBT_REMEDY "change the row, or keep it with `cudagrade confirm`"

/* The findings' ids, each once and in order. The caller frees the array; the strings belong to the result. */
GPtrArray *result_mistakes(const Result *result);

/* compute-sanitizer and cudagrade disagree on whether there is a mistake. */
bool result_is_disputed(const Result *result);

/* What to say of the student's other attempts, or NULL. */
const char *result_attempt_concern(const Result *result);

/* The first file of the student's that staff should know was not graded, or NULL. An override settles it. */
const char *result_passed_over(const Result *result);

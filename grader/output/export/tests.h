/* A result as a list of tests, for the formats that have them. Their points add up to its score
 * before any late penalty or override. */
#pragma once

#include "grader/judge/result/result.h"

typedef struct {
    char *name;
    char *text; /* why it lost points, or the comment of whoever marked it */
    ResultMarkStatus status;
    double points, max_points;
    bool is_case;
} ExportTest;

/* One for each criterion; where there are cases, they stand in place of the criterion `result`. A result that
 * is not graded has only the criteria that a person marks. The caller unrefs the array. */
GArray *export_tests_of(const Result *result);

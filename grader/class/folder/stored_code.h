/* The code that a results folder keeps: the copy of each student's files, and each exercise's starter. */
#pragma once

#include "grader/class/folder/class_results.h"
#include "grader/course/course.h"

/* The result's stored files, as CodeFile in the order of their names; none if it has no copy. Their texts are
 * UTF-8, as the compiler saw them. The caller unrefs the array. */
GArray *stored_code_of(const Result *result);

/* An exercise's `starter` in scores.json: the sources and headers that students start from, in the same form.
 * It is null if they cannot be read. */
cJSON *stored_code_starter(const Exercise *exercise);

/* The work that a class handed in for one exercise, with each upload once, however many students share it. */
#pragma once

#include "grader/output/gradebook.h"

typedef struct {
    const Result *result; /* the first student's */
    GPtrArray *records;   /* Record: one student, or those of a group */
} Upload;

/* In the order of the book's records. An upload that has no stored copy is left out. The caller unrefs the
 * array of Upload *. */
GPtrArray *uploads_of_exercise(const Gradebook *book, const char *exercise);

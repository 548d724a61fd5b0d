/* Decides which of a student's files to grade for each exercise. It never guesses between two files. */
#pragma once

#include "grader/class/students/assignment.h"

typedef struct {
    Exercise *exercise;
    const Attempt *attempt; /* NULL if the student handed in nothing */
    File *file;             /* NULL unless there is one file to grade */
    GPtrArray *files; /* File *: with `file`, which is the first, one for each of the exercise's `submit` */
    GPtrArray *candidates;  /* File *, when there is doubt */
    GPtrArray *companions;  /* File *: other CUDA, C or C++ sources that could be part of the program */
    GPtrArray *passed_over; /* const char *: paths of other work, which staff should know is not graded */
    const File *sealed;     /* an archive or a folder beside it that could not be opened, or NULL */
    GError *problem;        /* a SOURCE_ERROR that settles the result without grading, or NULL */
    bool is_starter;        /* all the `files` are untouched */
    bool has_no_program;    /* none of the `candidates` looks like one, as when there is only a report */
} Choice;

/* Returns a Choice for each result that the student gets, in the course's order. The caller frees the array.
 */
GArray *choices_for(const Assignment *assignment, const Student *student);

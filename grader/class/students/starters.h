/* Knows the files that an exercise hands out, to tell an untouched starter from a student's work. */
#pragma once

#include "grader/class/students/assignment.h"

/* The table for Assignment.starters. An exercise's files are read when they are first asked about. */
GHashTable *starters_new(void);

/* Whether it differs from a file of the starter only in its comments, its spacing or its encoding. */
bool starters_hold(const Question *question, const File *file);

/* Whether the starter has a file of this name besides those that are handed in. */
bool starters_have_other_file_named(const Question *question, const File *file);

/* Whether two files differ only as starters_hold() allows. */
bool starters_compare_equal(const File *one, const File *other);

/* Which exercises have a use for a file's name: as one that students hand in, or as one of the staff's. */
#pragma once

#include "grader/class/students/assignment.h"

typedef struct {
    Exercise *exercise;
    const char *path; /* one of its `submit` or its `support` */
    bool is_support;
} NameUse;

/* The index for Assignment.names. It is empty unless the course has a declared exercise. */
GHashTable *asked_names_new(const Course *course);

/* The uses of the file's name, as an array of NameUse that the index owns; or NULL. Letter case, the choice
 * of
 * `-` or `_`, and what an LMS, a browser or Notepad adds to a name make no difference. */
const GArray *asked_names_uses(const Assignment *assignment, const File *file);

/* Whether the file's own path ends with all the folders and the name that the use has. */
bool asked_names_path_fits(const File *file, const NameUse *use);

/* Whether it is, by its name, the student's copy of one of the exercise's support files. */
bool asked_names_is_support(const Assignment *assignment, const Exercise *exercise, const File *file);

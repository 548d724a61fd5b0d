/* Decides which exercises a download is for, and which of them a file's path points to. */
#pragma once

#include "grader/class/students/students.h"

typedef struct {
    const Course *course;
    Layout layout;
    GPtrArray *expected;  /* Exercise *: a student who lacks one of these is `missing` */
    bool was_asked;       /* they come from --exercise, and nothing else is graded */
    Exercise *commonest;  /* may be NULL */
    GHashTable *names;    /* see asked_names_new() */
    GHashTable *starters; /* see starters_new() */
} Assignment;

/* `asked` holds Exercise *, and may be empty. */
Assignment assignment_of(const Download *download, const Course *course, const GPtrArray *asked,
                         bool has_roster);
void assignment_clear(Assignment *assignment);

static inline bool assignment_expects(const Assignment *assignment, const Exercise *exercise) {
    return g_ptr_array_find(assignment->expected, exercise, NULL);
}

/* The exercise that a source is named after, or NULL. */
Exercise *assignment_exercise_of(const Assignment *assignment, const File *file);

/* That of the nearest folder or archive around the file that is named after one, or NULL. */
Exercise *assignment_exercise_around(const Assignment *assignment, const File *file);

/* Which of a student's files are for this exercise? It `is_sole` if no other is expected. */
typedef struct {
    const Assignment *assignment;
    Exercise *exercise;
    bool is_expected, is_sole;
} Question;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assignment, assignment_clear)

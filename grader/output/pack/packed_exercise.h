/* What a pack carries of one exercise. An autograder gets all that grading needs. Students get no reference
 * and no trace of a hidden case, and so get the reference's outputs as files. */
#pragma once

#include "grader/course/course.h"

typedef enum { FOR_AUTOGRADER, FOR_STUDENTS } Audience;

typedef struct {
    cJSON *entry;      /* for the pack's course file */
    GHashTable *files; /* a path from that file's folder -> its GBytes */
} PackedExercise;

/* Whether it must be prepared before it is packed for students. */
bool packed_exercise_needs_key(const Exercise *exercise);

/* On failure, returns NULL. */
PackedExercise *packed_exercise_new(const Exercise *exercise, Audience audience, GError **error);
void packed_exercise_free(PackedExercise *packed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PackedExercise, packed_exercise_free)

/* Copies the chosen files, with the student's headers that they include, into the results folder. Copies are
 * named by their contents, so identical work has one copy and is graded once. */
#pragma once

#include "grader/class/batch/plan.h"
#include "grader/class/students/choice.h"

typedef struct {
    char *path;         /* within the results folder; the caller frees it */
    char *name;         /* of a declared exercise's first file in the copy, or NULL; likewise */
    const char *latest; /* the time of the latest attempt that gave a file; may be NULL */

} Copy;

/* `shared` are the files that a loose NAME.cu may include. Fails with a SOURCE_ERROR if the work cannot be
 * graded, and with another error if the folder cannot be written. */
bool sources_copy(const char *results_folder, const Assignment *assignment, const Student *student,
                  const Choice *choice, GHashTable *shared, Copy *copy, GError **error);

/* The files that belong to nobody, for sources_copy(). */
GHashTable *sources_shared(const Download *download);

/* Removes the copies that none of the plan's attempts names. */
void sources_prune(const char *results_folder, const ClassPlan *plan);

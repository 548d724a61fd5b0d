/* Signs that `grade --update` was given the download of another assignment. Each adds a notice to the plan.
 */
#pragma once

#include "grader/class/batch/plan.h"
#include "grader/class/folder/folder.h"
#include "grader/class/students/assignment.h"

/* The files are named after exercises that are neither in the folder nor asked for. */
void other_assignment_note_names(const ResultsIndex *stored, const Download *download,
                                 const Assignment *assignment, cJSON *plan);

/* Much of the new work scores less than the work that it replaces. The plan must have its `moved`. */
void other_assignment_note_scores(const ClassPlan *plan);

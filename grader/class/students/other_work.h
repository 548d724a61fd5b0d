/* Looks at what a choice leaves out, so that no work of a student's is passed over in silence. */
#pragma once

#include "grader/class/students/choice.h"

/* For a choice that has its files. Gives it a problem if they are an untouched starter and there is other
 * work, or if a later attempt may hold the program. Otherwise fills in its `passed_over`. */
void other_work_weigh(const Question *question, const Student *student, Choice *choice);

/* For a chosen file that proved empty: if another source could be the work, makes that the problem. */
void other_work_doubt_empty(const Assignment *assignment, const Student *student, const Choice *choice,
                            GError **problem);

/* Whether the file, by its name or its text, may be the student's program for the exercise. */
bool other_work_may_be_program(const Question *question, const File *file);

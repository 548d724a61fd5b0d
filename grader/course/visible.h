/* An exercise as students may see it, in their kit or through the server: without its hidden cases. */
#pragma once

#include "grader/course/course.h"

typedef bool CaseTest(const Case *c);

/* Neither hidden nor timed, since a kit has no reference to time a program against. */
bool case_is_for_students(const Case *c);

/* Whether the test leaves some case, and some points. If not, it says on stderr that the exercise is left
 * out. */
bool visible_admit(const Exercise *exercise, CaseTest *is_kept);

/* Drops from a copy of the exercise's entry the cases that fail the test, and `efficiency` if one of them is
 * measured. Returns whether it dropped any. */
bool visible_keep_cases(cJSON *entry, const Exercise *exercise, CaseTest *is_kept);

/* Makes the entry's `support` name the handout's files one by one. A folder may also hold a hidden case's
 * data, which a source could #include and then read in the compiler's errors. */
void visible_name_support(cJSON *entry, const SourceSet *handout);

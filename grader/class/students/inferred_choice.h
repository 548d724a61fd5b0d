/* Finds the one source for an exercise without cases. */
#pragma once

#include "grader/class/students/choice.h"

/* As declared_choose() does. */
bool inferred_choose(const Question *question, const Student *student, Choice *choice);

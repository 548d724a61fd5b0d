/* Holds a run to what the exercise says of libraries. It goes by what ran, and never by the source's text. */
#pragma once

#include "grader/course/course.h"

/* Adds a finding for the first forbidden library that the student's own code used, and returns it; or NULL.
 */
const Finding *library_rules_report_forbidden(const Exercise *exercise, const Run *run, Findings *findings);

/* Adds to a finding that the kernels do not make the answer the libraries that may have. `uses` are a run's.
 */
void library_rules_note_uncredited(const Exercise *exercise, const Location *uses, Finding *finding);

bool library_rules_any_used(const Run *run);

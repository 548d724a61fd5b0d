/* Programs that compute the right thing, but not the task's: in another type, at another size, or only in
 * part. Each function reports that and returns true, or returns false if it is not so. */
#pragma once

#include "grader/trial/attempt.h"

bool misfit_in_type(const Judging *judging, const GPtrArray *episodes, Findings *findings);

/* For arrays that are not resizable. */
bool misfit_in_dimensions(const Judging *judging, const GPtrArray *episodes, Findings *findings);

/* The kernels leave several partial results, and never the whole. `attempt` is wrong in its own run. */
bool misfit_in_partial_results(const Judging *judging, const Attempt *attempt, Findings *findings);

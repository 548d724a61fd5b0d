/* The class page's list of submissions that are identical apart from comments and spacing. It is worked out
 * here from the stored copies, and is in no result, so that it cannot reach a score or a student. */
#pragma once

#include "grader/output/gradebook.h"

/* Appends nothing if there are none. */
void identical_append(GString *page, const Gradebook *book);

/* Why an override or a mark may not mean what its author wanted. Each appends to a result's `doubts`. */
#pragma once

#include "grader/class/marks/basis.h"

/* `name` is what the message calls the entry. An entry that `is_held` no longer fits the maximum, and so does
 * not count. */
void doubt_if_stale(cJSON *doubts, const StaffEntry *entry, const Basis *basis, const char *name, int out_of,
                    bool is_held);

/* These take a result that has its final score. */
void doubt_override(cJSON *doubts, const StaffEntry *entry, const Basis *basis, const Result *result);
void doubt_unused_marks(cJSON *doubts, const Result *result);

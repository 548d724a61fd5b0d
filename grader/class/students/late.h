/* The late policy: a deadline, a grace period, a penalty for each day, and extensions. */
#pragma once

#include "grader/class/students/roster.h"

/* Returns the checked document. On failure, returns NULL with an ERROR_USAGE that names the place. */
cJSON *late_policy_read(const char *path, GError **error);

/* Applies the plan's `batch.late_policy`, if it has one: sets `late`, with no penalty yet, in each attempt.
 * Fails, with an ERROR_USAGE that starts with `name`, if the policy names an unknown student, has an
 * extension before the deadline, or cannot be applied to these times. `roster` may be NULL. */
bool late_policy_apply(const char *name, const Roster *roster, cJSON *plan, GError **error);

/* Puts a student's attempts at one exercise in order, when some are stored and some are in a new download. */
#pragma once

#include "grader/class/batch/plan.h"

/* `layout` is that of the download that `planned` comes from. */

/* The attempts of both, each once and the latest first, for planned_result_set_attempts(). Where nothing
 * tells which of two is later, the download's is. */
cJSON *history_merge(const PlannedResult *stored, const PlannedResult *planned, Layout layout);

/* Whether the folder's latest attempt is known to be later than any in the download. */
bool history_is_behind(const PlannedResult *stored, const PlannedResult *planned, Layout layout);

/* Whether the download's latest attempt is work that the folder's latest has replaced. */
bool history_repeats(const PlannedResult *stored, const PlannedResult *planned);

/* Whether the download holds every program that the folder does. */
bool history_is_covered(const PlannedResult *stored, const PlannedResult *planned);

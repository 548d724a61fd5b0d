/* An option that is left out of a second run changes everyone's grade, and nothing else would say why. */
#pragma once

#include <cJSON.h>

/* Adds a notice to the plan for a late policy that the stored scores had and it lacks, and for each exercise
 * whose maximum has changed. */
void forgotten_note(const cJSON *stored, cJSON *plan);

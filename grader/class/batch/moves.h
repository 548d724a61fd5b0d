/* The final scores that a run changed: the `moved` of scores.json. The caller deletes what each returns. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* As much of a scores.json, which may be NULL, as a later run is compared with. */
cJSON *moves_baseline(const cJSON *scores);

/* Only for the exercises that both have. */
cJSON *moves_between(const cJSON *baseline, const cJSON *scores);

/* The same text for a result and for its move. */
char *moves_key_of(const cJSON *result);

/* Whether the scores, or their baseline, list the exercise. */
bool moves_has_exercise(const cJSON *scores, const char *id);

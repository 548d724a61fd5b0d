/* The final scores that a run changed: the `moved` of scores.json. The caller deletes what each returns. */
#pragma once

#include <cJSON.h>

/* As much of a scores.json, which may be NULL, as a later run is compared with. */
cJSON *moves_baseline(const cJSON *scores);

/* Only for the exercises that both have. */
cJSON *moves_between(const cJSON *baseline, const cJSON *scores);

/* The same text for a result and for its move. */
char *moves_key_of(const cJSON *result);

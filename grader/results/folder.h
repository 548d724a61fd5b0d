/* Reading a results folder, which docs/results-folder.md describes. */
#pragma once

#include <cJSON.h>
#include <glib.h>

/* The folder's scores.json with the current overrides applied, and with every field of
 * schemas/scores.schema.json whichever release wrote it. On failure, returns NULL with an ERROR_USAGE. */
cJSON *results_open(const char *folder, GError **error);

/* The same without the overrides, and with only the brief of each result, so that a class of any size takes
 * little memory. */
cJSON *results_open_briefly(const char *folder, GError **error);

/* Enough of a result to sum up a class. */
cJSON *result_brief(const cJSON *result);

/* Adds the member, or replaces it. Takes the value. */
void json_set(cJSON *object, const char *key, cJSON *value);

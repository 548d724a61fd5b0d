/* Reading a results folder, which docs/results-folder.md describes. */
#pragma once

#include <cJSON.h>
#include <glib.h>

/* The folder's scores.json with the current overrides and marks applied, and with every field of
 * schemas/scores.schema.json whichever release wrote it. The caller deletes it. On failure, returns NULL with
 * an ERROR_USAGE. */
cJSON *results_open(const char *folder, GError **error);

/* The same for a class of any size, in little memory: `scores` has only the brief of each result. */
typedef struct {
    cJSON *scores;
    GMappedFile *file;
} ResultsIndex;

ResultsIndex *results_index_open(const char *folder, GError **error);
void results_index_free(ResultsIndex *index);

/* With the final scores as they were written, whatever the staff's sheets say now. */
ResultsIndex *results_index_as_written(const char *folder, GError **error);

/* The whole result of one of the index's briefs, or of one in a brief's `other_attempts`. The caller deletes
 * it. */
cJSON *results_index_whole(const ResultsIndex *index, const cJSON *brief);

/* Enough of a result to sum up a class: who, the status and reason, every score, the submission, the `id` of
 * each finding, and the cross-check's `verdict`. The caller deletes it. */
cJSON *result_brief(const cJSON *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultsIndex, results_index_free)

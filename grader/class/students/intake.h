/* Turns a download, a roster and a late policy into the JSON of a plan; see grader/class/batch/plan.h. */
#pragma once

#include "grader/class/download/download.h"
#include "grader/class/folder/folder.h"

typedef struct {
    DownloadRequest download;
    const GPtrArray *exercises;       /* Exercise *; empty to tell from the files' names */
    const char *roster, *late_policy; /* paths; may be NULL */
    /* With --update, the scores to join the download to, whose roster and policy serve unless others are
     * given. Otherwise NULL. */
    const ResultsIndex *stored;
} IntakeRequest;

typedef struct Intake Intake;

/* Writes nothing. On failure, as when there is nothing to grade, returns NULL. The request must outlive it.
 */
Intake *intake_read(const IntakeRequest *request, GError **error);
void intake_free(Intake *intake);

/* Copies the sources into the results folder, and returns the plan, which the caller deletes; or NULL. */
cJSON *intake_plan(const Intake *intake, uint64_t seed, GError **error);

/* The last step of planning. On failure, gives an ERROR_USAGE. */
bool intake_apply_late_policy(const Intake *intake, cJSON *plan, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* The grading that a plan needs: one job for each distinct source. A result is saved as it finishes, and is
 * not kept in memory. */
#pragma once

#include "grader/class/batch/batch.h"
#include "grader/class/batch/work.h"
#include "grader/class/folder/folder.h"

typedef struct {
    char *const *folders; /* the results folder, and any others that shards wrote to; ends with NULL */
    ClassPlan *plan;
    const Course *course;
    BatchOptions batch;
    const ResultsIndex *earlier; /* the last scores.json; may be NULL */
    bool no_cache, needs_gpu;
    bool is_merge; /* saved results stand even if another machine's tools made them */
} JobsRequest;

typedef struct Jobs Jobs;

/* Finds out what is done already. The request must outlive the jobs. */
Jobs *jobs_new(const JobsRequest *request, GError **error);
void jobs_free(Jobs *jobs);

typedef struct {
    unsigned to_do, saved; /* jobs: not done, and done by an unfinished run */
    unsigned unchanged;    /* results that stand from the last scores.json */
    unsigned outdated;     /* results that --update keeps, but that have to be graded again */
} JobCounts;

JobCounts jobs_count(const Jobs *jobs, Shard shard);

/* Whether the shard has anything of this exercise left to grade. If so, it must be prepared first. */
bool jobs_need(const Jobs *jobs, Shard shard, const Exercise *exercise);

/* Does the shard's jobs. Stops if a result cannot be saved. `errors` receives how many results are `error`.
 */
bool jobs_run(Jobs *jobs, Shard shard, unsigned *errors, GError **error);

/* The result of one of the attempts that the plan compares, once every job is done. It may still have the
 * members of an earlier run. The caller deletes it. On failure, returns NULL. */
cJSON *jobs_result(const Jobs *jobs, const PlannedResult *planned, const PlannedAttempt *attempt,
                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jobs, jobs_free)

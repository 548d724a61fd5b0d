/* The work/ part of a results folder: the locks, and the plan and finished results of a run that has not yet
 * finished. Every file appears in one step, so a kill or a full disk leaves nothing half written.
 */
#pragma once

#include "grader/class/batch/plan.h"

/* `index` counts from 1. A whole run is {0, 0}. */
typedef struct {
    unsigned index, count;
} Shard;

/* A file or folder in work/. The caller frees the path. */
char *work_path(const char *folder, const char *name);

/* Makes the folders. On failure, gives an ERROR_USAGE. */
bool work_prepare(const char *folder, GError **error);

/* Shards with different numbers share the folder; any other run has it alone. If it is taken, `on_wait` is
 * called and the lock is awaited; if `on_wait` is NULL, that is an ERROR_USAGE. Returns a descriptor whose
 * closing releases the lock, as any end of the process does; or -1. */
int work_lock(const char *folder, Shard shard, void (*on_wait)(const char *message), GError **error);

bool work_save_plan(const char *folder, const ClassPlan *plan, GError **error);
bool work_save_result(const char *folder, const char *key, const cJSON *result, GError **error);

/* The final scores of the last run that finished, which outlast the scores.json that held them. */
bool work_save_baseline(const char *folder, const cJSON *baseline, GError **error);

/* NULL if absent or damaged. The caller frees each. */
ClassPlan *work_read_plan(const char *folder);
cJSON *work_read_result(const char *folder, const char *key);
cJSON *work_read_baseline(const char *folder);

/* Removes the plan and the results. */
void work_drop_run(const char *folder);

/* Removes the baseline too, once scores.json and the pages are written. */
void work_finish(const char *folder);

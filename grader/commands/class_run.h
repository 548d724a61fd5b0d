/* What `grade` and `merge` share: carrying out a plan, and telling the instructor how it went. */
#pragma once

#include "grader/class/batch/work.h"
#include "grader/commands/command.h"

typedef struct {
    const Options *options;
    char *const *folders; /* the results folder, and any others that shards wrote to; ends with NULL */
    const Course *course;
    ClassPlan *plan;
    Shard shard;           /* the part to do; with none, scores.json is written too */
    unsigned shards_ended; /* how many shards should have done the work already, or 0 */
} ClassRun;

/* The folder must be locked. Frees the plan, and returns the exit code. */
int class_run(const ClassRun *run);

/* For work_lock(). */
void class_run_note_wait(const char *message);

/* As command_fail(), and says how to carry on if the machine is at fault. */
int class_run_fail(const GError *error);

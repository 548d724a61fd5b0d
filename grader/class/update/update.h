/* `grade --update`: joins the plan for a download of resubmissions to what the results folder holds. The
 * outcome is a plan for the whole class, so the late policy, the overrides, the shards and the pages need not
 * know of it. Joining the same download twice changes nothing, which lets a killed run carry on. */
#pragma once

#include "grader/class/download/names.h"
#include "grader/class/folder/folder.h"
#include "grader/course/course.h"

typedef struct {
    const ResultsIndex *stored;
    const char *folder;
    const Course *course;
    Layout layout; /* of the download */
} UpdateRequest;

/* Changes the plan's `results`, `roster`, `ignored`, `unmatched` and `notices`. Fails, with an ERROR_USAGE,
 * if the folder's results cannot stand beside the new ones. */
bool update_plan(const UpdateRequest *request, cJSON *plan, GError **error);

/* The layout that the whole class is listed under. */
Layout update_layout(const UpdateRequest *request);

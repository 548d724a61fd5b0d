/* The sheets on which staff give marks. A sheet that exists is never changed, since someone may have it open:
 * students and criteria that no sheet has yet get a new one. */
#pragma once

#include "grader/class/folder/class_results.h"

/* Returns the paths of the sheets that it wrote, and the caller unrefs them. On failure, returns NULL. */
GPtrArray *blank_sheets_write(const char *results_folder, const ClassResults *scores, GError **error);

/* The pages that `grade` leaves in a results folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes index.html and pages/ from the folder's scores.json, with one student's results in memory at a time.
 */
bool pages_write_folder(const char *results_folder, GError **error);

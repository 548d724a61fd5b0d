/* An LMS takes back only its own spelling of an id, and a spreadsheet may have dropped the roster's zeros. */
#pragma once

#include "grader/class/students/students.h"

/* Gives the download's spelling to those of the identity's ids that are the same number. */
void zeros_restore(cJSON *identity, const char *spelling);

/* If the roster has lost its zeros, and all the download's numbers are equally long, makes the ids of those
 * who handed in nothing that long too. */
void zeros_restore_for_absent(const GPtrArray *students);

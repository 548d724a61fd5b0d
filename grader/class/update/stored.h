/* What a results folder holds already, turned back into planned results. Their copies in sources/ go through
 * the same jobs as new work, so a score stands if its fingerprint does, and a changed rubric reaches
 * everyone.
 */
#pragma once

#include "grader/class/folder/folder.h"
#include "grader/class/students/choice.h"

/* An array in the form of a plan's `results`, with no lateness yet. The caller deletes it. */
cJSON *stored_as_planned(const ResultsIndex *stored, const char *folder);

/* A few resubmissions cannot show what the assignment is, so they are expected to hold the exercises that
 * every student in the folder has a result for. Only a download of half the class or more adds others. */
void stored_expect_assignment(const ResultsIndex *stored, const Download *download, Assignment *assignment);

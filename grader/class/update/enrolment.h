/* Who is in the class after an update: the folder's students, and those who are new to it. */
#pragma once

#include "grader/class/update/pairing.h"

/* A student of the updated class. Either member may be NULL. */
typedef struct {
    const Member *stored, *planned;
    char *key;
    cJSON *identity;
} Enrolled;

/* Returns Enrolled, in the order of a class that is listed under `layout`. The pairing must outlive it. */
GArray *enrolment_of(const Pairing *pairing, Layout layout);

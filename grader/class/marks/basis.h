/* What an override or a mark was given for: which work, and out of how many points.
 *
 * Staff type no such thing, so an entry that is new or has changed is taken to be about the result that was
 * in scores.json at the time. Its basis is stored there, under `written_for`, and so is replaced in the same
 * step as the scores. It then stays the same until the entry changes or is confirmed. */
#pragma once

#include "grader/class/marks/entries.h"

/* The override's name among the criteria's ids. */
#define BASIS_OF_OVERRIDE "override"

enum { BASIS_DIGEST_DIGITS = 20 };

typedef struct {
    cJSON *json;                       /* for `written_for`; the caller takes it */
    char key[BASIS_DIGEST_DIGITS + 1]; /* confirms the entry for the present result */
    int out_of;                        /* the maximum when it was given */
    bool is_other_work;                /* the student has handed in again */
    bool is_in_old_row;                /* so they had before it was typed, but its sheet is older still */
    bool was_signed;                   /* a bare number was an adjustment by the same number */
    bool is_confirmed;
} Basis;

/* `about` is a criterion's id or BASIS_OF_OVERRIDE, and `out_of` its present maximum. `confirmed` is a set of
 * keys. */
Basis basis_of(const StaffEntry *entry, const char *about, const Result *result, int out_of,
               GHashTable *confirmed);

/* A short name for the work, which a blank sheet carries; "" if none was handed in. The caller frees it. */
char *basis_version(const Result *result);

/* Tells which student of a new plan is which student of the results folder. Their keys may differ, since a
 * key comes from the download if the student is in it, and otherwise from the roster. Two people are never
 * paired for the want of a better match. */
#pragma once

#include "grader/class/batch/plan.h"

/* One student's results on one side. */
typedef struct Member {
    const char *key;
    const cJSON *identity;
    GPtrArray *results;     /* PlannedResult * */
    struct Member *partner; /* on the other side, or NULL */
} Member;

typedef struct {
    const cJSON *json; /* the array of results */
    Layout layout;
    GPtrArray *results; /* PlannedResult * */
    GPtrArray *members; /* Member *, in the order of the results */
} Side;

typedef struct {
    Side stored, planned;
} Pairing;

/* Each side comes with its `json` and `layout`. The JSON must outlive the pairing. */
Pairing pairing_of(Side stored, Side planned);
void pairing_clear(Pairing *pairing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairing, pairing_clear)

/* NULL if the member is NULL, or has no result for the exercise. */
const PlannedResult *member_result(const Member *member, const char *exercise);

/* The member may be NULL. */
bool member_handed_in(const Member *member);

static inline bool identity_is_on_roster(const cJSON *identity) {
    return cJSON_HasObjectItem(identity, "roster_row");
}

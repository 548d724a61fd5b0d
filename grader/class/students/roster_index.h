/* Finds a roster's people by an id, a name or a group, however the download spells it. */
#pragma once

#include "grader/class/students/roster.h"

/* A field is one of an identity's, or this, "id", "mailbox", "group" or "repository". */
#define ANY_ID "any"

typedef struct RosterIndex RosterIndex;

/* `roster` may be NULL, and must outlive the index. */
RosterIndex *roster_index_new(const Roster *roster);
void roster_index_free(RosterIndex *index);

/* Tells it of an id in the download, before any is looked up, so that 007 and 7 are not taken for one person.
 */
void roster_index_expect(const RosterIndex *index, const char *id);

bool roster_has_field(const RosterIndex *index, const char *field);

/* Person *, or NULL for none. */
const GPtrArray *roster_people_with(const RosterIndex *index, const char *field, const char *value);
const Person *roster_only_one_with(const RosterIndex *index, const char *field, const char *value);

/* An LMS drops marks from a file's name, so `group` may lack them if that leaves only one group. */
const GPtrArray *roster_members_of(const RosterIndex *index, const char *group);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RosterIndex, roster_index_free)

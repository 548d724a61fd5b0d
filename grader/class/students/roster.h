/* Who is in the class, from an LMS's own gradebook or worksheet, or from a plain list. */
#pragma once

#include <cJSON.h>

#include "grader/class/download/names.h"
#include "grader/text/sheet.h"

typedef struct {
    const SheetRow *row;
    cJSON *identity; /* with a "key" */
    /* Each may be "". `id` is from a column that does not say whose id it is. */
    char *id;
    const char *group, *repository, *submitted;
} Person;

typedef struct {
    Sheet *sheet;
    const char *kind;  /* the LMS that wrote it, or "plain" */
    GPtrArray *people; /* Person * */
    GArray *others;    /* int: the lines of rows that have no id */
    char *rounded_id;  /* says where the first id like 1.23E+11 is; may be NULL */
} Roster;

/* On failure, returns NULL with an ERROR_USAGE that names the line. */
Roster *roster_read(const char *path, Layout layout, GError **error);
void roster_free(Roster *roster);

/* Names the first time of handing in that cannot be read, or is NULL. `roster` may be NULL. The caller frees
 * it. */
char *roster_unreadable_time(const Roster *roster);

/* The `roster` of scores.json. */
cJSON *roster_to_json(const Roster *roster);
Roster *roster_from_json(const cJSON *json, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

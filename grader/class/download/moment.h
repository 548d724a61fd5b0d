/* Dates and times as the LMSs and instructors write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

typedef enum { MOMENT_START, MOMENT_END } MomentEdge;

/* Returns ISO 8601, with an offset only if the text has a zone; or NULL. `edge` fills in missing seconds, or
 * a missing time. The caller frees the answer. */
char *moment_parse(const char *text, MomentEdge edge);

/* Why that returns NULL, as in "could be either of two days; ..."; or NULL. */
const char *moment_problem(const char *text);

/* Both take what moment_parse() returns. `zone` serves a moment with no offset; NULL is UTC. */
bool moment_has_offset(const char *moment);
gint64 moment_seconds(const char *moment, GTimeZone *zone);

/* Turns call stacks into the lines, and the variable names, that a student would recognise. */
#pragma once

#include "harness/build/program.h"
#include "harness/shim/protocol.h"

/* The frames of a call stack that lie in the student's files, innermost first. If there are none, it has
 * those in the staff's. */
typedef struct {
    unsigned depth;
    uint64_t addresses[SHIM_MAX_FRAMES];
    Location locations[SHIM_MAX_FRAMES];
    Location innermost;    /* of all frames, the student's or the staff's */
    uint64_t identity;     /* of the whole stack */
    bool is_inside_thrust; /* the program's line calls Thrust or CUB, which makes the call */
} Site;

/* 0 for code that is not in the program's own files. */
Location site_location_at(const Program *program, uint64_t address);

Site site_of(const Program *program, const ShimMessage *message);

/* Where the call is written, if that is in a staff's file and a student's line led there; otherwise 0. */
static inline Location site_cause(const Site *site) {
    return site->innermost == site->locations[0] ? 0 : site->innermost;
}

/* The sites that a run has called from so far. */
typedef struct Sites Sites;

Sites *sites_new(const SourceSet *source);
void sites_free(Sites *sites);

/* Returns true when this shows some function to be a helper: one that is called from several places. */
bool sites_learn(Sites *sites, const Site *site);

/* The line to look at: the call itself or, inside a helper, the line that called the helper. */
Location sites_location(const Sites *sites, const Site *site);

/* Adds the neighbouring frames to a finding that stands at sites_location(). */
void sites_relate(const Sites *sites, const Site *site, Finding *finding);

/* The variable that receives an allocation made here, read from the source, or NULL. Only ever used to
 * word a message. The caller frees it. `location` receives the line to show for the allocation. */
char *sites_variable(const Sites *sites, const Site *site, Location *location);

/* How far a program's copies and kernels could overlap, going by the order of its calls and never by a clock.
 *
 * A model GPU has three engines: one uploads, one runs kernels and one downloads. Each takes its work in the
 * order of the calls, as soon as all that streams, events and the host's waits put before it has finished. A
 * copy takes as long as it has bytes, and a kernel half as long as the bytes that it reads and writes. */
#pragma once

#include "harness/runtime/trace.h"

typedef enum { ENGINE_UPLOAD, ENGINE_KERNELS, ENGINE_DOWNLOAD, ENGINE_COUNT } Engine;

typedef struct Timeline Timeline;
struct Ordering;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* `ticket` is the latest of its stream. It accepts a NULL timeline, and then records nothing. */
void timeline_add(Timeline *timeline, const struct Ordering *ordering, Engine engine, Ticket ticket,
                  uint64_t bytes);

/* The share of time that it saves over doing one thing after another: from 0 to 2/3. */
double timeline_overlap(const Timeline *timeline);

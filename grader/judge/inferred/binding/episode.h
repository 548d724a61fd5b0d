/* An episode is a group of launches that may, together, be a program's answer to the exercise.
 * Programs also have warm-up, initialising and checking kernels, and timing loops. */
#pragma once

#include "grader/judge/inferred/binding/dataflow.h"

/* Borrows the trace. */
typedef struct {
    const Trace *trace;
    GPtrArray *launches; /* const TraceStep * */
    GArray *reads;       /* Span: read before the episode had written them */
    GArray *writes;
    /* Snapshots, as if the inputs had all been in place at the start and nothing else had happened. */
    GArray *before, *after;
} Episode;

Episode *episode_new(const Trace *trace);
void episode_free(Episode *episode);

/* Add the launches in their order, and then finish it, which makes the snapshots. */
void episode_add_launch(Episode *episode, const TraceStep *launch);
void episode_finish(Episode *episode);

bool episode_has_launch(const Episode *episode, const TraceStep *launch);
bool episode_has_same_kernels(const Episode *a, const Episode *b);

/* Those of its launches that only set up or copy data for the real work. */
GPtrArray *episode_helpers(const Episode *episode);

/* The launches, its own and others, on which what it writes depends. */
GPtrArray *episode_launches_behind(const Episode *episode, Route route);

/* Whether it works on what another kernel computed. */
bool episode_is_fed_from_outside(const Episode *episode);

static inline const TraceStep *episode_launch(const Episode *episode, guint index) {
    return episode->launches->pdata[index];
}

static inline const TraceStep *episode_last_launch(const Episode *episode) {
    return episode_launch(episode, episode->launches->len - 1);
}

static inline const char *episode_kernel_name(const Episode *episode) {
    return ptx_kernel_info(episode_last_launch(episode)->launch.kernel)->name;
}

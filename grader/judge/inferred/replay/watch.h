/* Follows a replay, to learn which thread wrote each result and how the threads shared the work. */
#pragma once

#include "grader/judge/inferred/binding/binding.h"

enum { MAX_STRAYS = 32 };

/* The last write to one output element. */
typedef struct {
    uint64_t thread;
    Location location;
    guint launch; /* counted from 1; 0 if there was none */
} Write;

/* A write that missed the output's allocation. */
typedef struct {
    int64_t index;
    uint64_t thread;
    Location location;
} Stray;

/* The thread that does the most of something in any one launch. */
typedef struct {
    size_t elements;
    Location location;
    char *thread; /* "thread 3 of block 0" */
} Busiest;

typedef struct {
    Busiest writer;               /* of output elements */
    Busiest reader;               /* of global memory; followed only where the arrays are reduced */
    uint64_t most_writers;        /* threads that write output, in any one launch */
    uint64_t times_computed;      /* by how many threads each element is written, on average */
    uint64_t output_bytes_loaded; /* in launches whose efficiency is counted, unless it is also an input */
    bool writes_elsewhere;        /* than in the output's allocation */
} Sharing;

void sharing_clear(Sharing *sharing);

typedef struct {
    const Binding *binding;
    size_t size;
    Write *writes; /* one for each output element */
    Stray strays[MAX_STRAYS];
    unsigned stray_count;
    Sharing sharing;

    bool follows_reads, counts_output_loads;
    GArray *launches; /* Launch, without their parameters */
    uint64_t writes_by_new_thread;
    GHashTable *workloads; /* of the present launch, by warp */
    struct WarpWorkloads *latest;
} Watch;

Watch *watch_new(const Binding *binding, size_t size);
void watch_free(Watch *watch);

/* Call these around each launch, in order. `is_counted` says that its efficiency is. */
Observer watch_begin_launch(Watch *watch, const Launch *launch, bool is_counted);
void watch_end_launch(Watch *watch);

/* They are counted from 1. */
static inline const Launch *watch_launch(const Watch *watch, guint number) {
    return &g_array_index(watch->launches, Launch, number - 1);
}

/* One thread's way through a kernel, as data. */
#pragma once

#include "harness/checkers/events.h"

typedef struct {
    char *name; /* "i", "p.x" or "tile[1][2]" */
    char *text; /* NULL for an element whose value is not known */
    double number;
    bool is_number;  /* every reader of JSON gets `number` back exactly */
    bool is_pointer; /* and not a null one */
} TracedValue;

typedef struct {
    TracedValue element;
    AccessKind kind;
    bool is_refused;
    bool is_unset; /* what it read had never been given a value */
} TracedAccess;

/* One visit to a line, or a fold that stands for several. */
typedef struct {
    Location location; /* a fold's first */
    unsigned depth;    /* of calls */
    GArray *values;    /* TracedValue: the variables that it changed */
    GArray *accesses;  /* TracedAccess */
    uint64_t omitted;  /* values and accesses that did not fit */
    uint64_t folded;   /* steps; 0 unless it is a fold */
    bool is_mistake;
} TracedStep;

enum { TOUCHES_MOST_THREADS = 3 };

/* The first threads that did one thing to an element. */
typedef struct {
    uint64_t threads[TOUCHES_MOST_THREADS];
    unsigned count;
    bool has_more;
} Touchers;

typedef struct {
    Touchers readers, writers;
} TouchedElement;

typedef enum {
    THREAD_NOT_LAUNCHED,
    THREAD_NOT_IN_GRID,
    THREAD_NOT_STARTED, /* the launch stopped first */
    THREAD_STOPPED,     /* with its launch */
    THREAD_LEFT,        /* it took more steps than we follow */
    THREAD_RETURNED,
} ThreadEnd;

typedef struct {
    ThreadEnd end;
    /* These are set once it is launched. Otherwise `launch` may be how many there were. */
    char *kernel;
    unsigned launch;
    Dim3 grid, block;
    uint64_t thread; /* as in grid.h */
    GArray *steps;   /* TracedStep */

    /* The rest is about the finding that the thread was followed for. */
    GArray *values_at_mistake; /* TracedValue: each variable in sight whose value then is certain */
    Location condition;        /* of the latest branch before it, or 0 */
    char *array;               /* what the finding is about, or NULL */
    int64_t first_index;       /* of `elements` */
    uint64_t array_length;
    GArray *elements; /* TouchedElement: those around the finding's */
} ThreadTrace;

ThreadTrace *thread_trace_new(void);
void thread_trace_free(ThreadTrace *trace);

GArray *traced_values_new(void);
/* Moves the value in, in place of one of its name. Returns false, and releases it, if there is no room. */
bool traced_values_put(GArray *values, TracedValue value);

TracedStep traced_step_new(Location location, unsigned depth);
void traced_step_clear(void *data);

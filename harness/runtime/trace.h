/* What a program did on the device, kept so that its launches can be examined and replayed. */
#pragma once

#include "harness/device/launch.h"
#include "harness/runtime/spans.h"

#define TRACE_MAX_STEPS 8192

/* An allocation's contents at one moment. */
typedef struct {
    const Allocation *allocation;
    GBytes *bytes;
} Contents;

/* A snapshot is a GArray of Contents, one for each live allocation. */
GArray *snapshot_new(void);
GArray *snapshot_of(const DeviceMemory *memory);

/* NULL when no allocation in the snapshot holds the address. */
const Contents *snapshot_find(const GArray *snapshot, uint64_t address);

/* NULL unless one allocation in the snapshot holds the whole span. */
const uint8_t *snapshot_bytes(const GArray *snapshot, Span span);

static inline Span span_of_allocation(const Allocation *allocation) {
    return span_at(allocation->address, allocation->size_bytes);
}

/* The live allocation that holds the whole span, or NULL. */
Allocation *span_holder(const DeviceMemory *memory, Span span);

/* A place in a stream's order of work. */
typedef struct {
    unsigned stream;
    uint64_t number;
} Ticket;

typedef enum { STEP_LAUNCH, STEP_COPY, STEP_FILL } StepKind;

typedef struct {
    StepKind kind;
    Location location;
    Ticket ticket;
    bool awaited; /* the host waited for it before the program ended */

    /* A copy or a fill. Either side may be a host address. */
    uint64_t from, to, size_bytes;
    const Allocation *origin, *target; /* NULL for ordinary host memory */
    bool reaches_host;                 /* the host can read its target */
    uint8_t fill_value;
    GBytes *bytes; /* what a copy carried, if a kernel had run and the host could reach a side; else NULL */

    /* A launch. */
    Launch launch;
    unsigned number;  /* among all the launches that ran, with the repeats that a trace leaves out */
    unsigned repeats; /* left out straight after it */
    bool finished;
    GArray *reads;  /* Span: read before the launch had written them */
    GArray *writes; /* Span */
    GArray *before, *after;
} TraceStep;

/* Its snapshots point at the allocations of the DeviceMemory that it was recorded from. */
typedef struct {
    GPtrArray *steps; /* TraceStep *, in the order of the calls */
    bool overflowed;  /* past its limits; the later steps are missing */
    unsigned launch_count;
    GHashTable *latest_contents, *carried_bytes;
    GArray *latest_snapshot; /* or NULL */
    uint64_t limit_bytes, kept_bytes, compared_bytes;
} Trace;

Trace *trace_new(uint64_t limit_mb);
void trace_free(Trace *trace);

static inline const TraceStep *trace_step(const Trace *trace, guint index) {
    return trace->steps->pdata[index];
}

guint trace_index_of(const Trace *trace, const TraceStep *step);

/* `launches` are steps of one trace, in its order. */
bool trace_is_among(const TraceStep *launch, const GPtrArray *launches);

/* Whether they have the same kernel, shape and parameters. */
bool trace_same_launch(const Launch *a, const Launch *b);

/* These accept a NULL trace, and then record nothing. */
void trace_add_transfer(Trace *trace, TraceStep step);

/* Call before the launch runs. Returns the step to finish, or NULL. `device_was_idle` says that only the
 * host's own stores have changed any memory since the last launch. */
TraceStep *trace_begin_launch(Trace *trace, const Launch *launch, Ticket ticket, const DeviceMemory *memory,
                              bool device_was_idle);
void trace_finish_launch(Trace *trace, TraceStep *step, bool finished, GArray *reads, GArray *writes,
                         const DeviceMemory *memory);

/* Writes what the launch wrote, wherever the memory has room for it. */
void trace_repeat_writes(const TraceStep *launch, DeviceMemory *memory);

/* If the trace has this very launch, on memory just like this, writes what it wrote and returns its step.
 * Otherwise it returns NULL. The search starts at the step `cursor`, which is left where the next launch is
 * likely to be. */
const TraceStep *trace_reenact(const Trace *trace, const Launch *launch, DeviceMemory *memory, guint *cursor);

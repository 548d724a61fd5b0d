/* Findings: a student's mistakes, recorded as data.
 *
 * All text is plain and may quote the student's; each writer escapes it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "harness/findings/location.h"

/* id, spelling. The spellings are a public contract. */
#define FINDING_IDS(X)                                  \
    X(COMPILE_ERROR, "compile-error")                   \
    X(BAD_LAUNCH, "bad-launch")                         \
    X(INVALID_FREE, "invalid-free")                     \
    X(DOUBLE_FREE, "double-free")                       \
    X(LEAK, "leak")                                     \
    X(USE_AFTER_FREE, "use-after-free")                 \
    X(COPY_DIRECTION, "copy-direction")                 \
    X(COPY_OVERRUN, "copy-overrun")                     \
    X(INVALID_POINTER, "invalid-pointer")               \
    X(UNCHECKED_ERROR, "unchecked-error")               \
    X(HOST_TOUCHES_DEVICE, "host-touches-device")       \
    X(MISSING_SYNC, "missing-sync")                     \
    X(HOST_OVERRUN, "host-overrun")                     \
    X(CRASH, "crash")                                   \
    X(TIMEOUT, "timeout")                               \
    X(RESOURCE_LIMIT, "resource-limit")                 \
    X(OUT_OF_BOUNDS, "out-of-bounds")                   \
    X(MISALIGNED, "misaligned")                         \
    X(HOST_POINTER_IN_KERNEL, "host-pointer-in-kernel") \
    X(UNINITIALIZED_READ, "uninitialized-read")         \
    X(RACE, "race")                                     \
    X(BARRIER_DIVERGENCE, "barrier-divergence")         \
    X(NO_LAUNCH, "no-launch")                           \
    X(WRONG_RESULT, "wrong-result")                     \
    X(INCOMPLETE_RESULT, "incomplete-result")           \
    X(NOT_COPIED_BACK, "not-copied-back")               \
    X(LAUNCH_DEPENDENT, "launch-dependent")             \
    X(NOT_PARALLEL, "not-parallel")                     \
    X(WRONG_SIZE, "wrong-size")                         \
    X(MISSING_REQUIREMENT, "missing-requirement")       \
    X(INEFFICIENT, "inefficient")                       \
    X(UNAWAITED_COPY, "unawaited-copy")                 \
    X(BAD_TEXTURE, "bad-texture")                       \
    X(PARTIAL_WARP, "partial-warp")                     \
    X(BAD_ARGUMENT, "bad-argument")                     \
    X(BAD_MASK, "bad-mask")                             \
    X(WRONG_MEMORY_SPACE, "wrong-memory-space")         \
    X(BAD_GRAPH, "bad-graph")                           \
    X(WRONG_DEVICE, "wrong-device")                     \
    X(HOST_COMPUTED, "host-computed")

typedef enum {
#define X(id, spelling) FINDING_##id,
    FINDING_IDS(X)
#undef X
        FINDING_COUNT
} FindingId;

/* Another line that belongs to a finding, such as "allocated here". */
typedef struct {
    Location location;
    char *text;
} RelatedLine;

/* The thread that a kernel's finding names. */
typedef struct {
    unsigned launch; /* from 1; 0 if the finding names none */
    uint32_t block[3], thread[3];
    /* The access that it is about, unless the size is 0. A fault is the first of its line to be refused. */
    uint32_t size_bytes;
    uint64_t address, storage_address;
    bool is_fault;
} FindingThread;

typedef struct {
    FindingId id;
    Location location;
    Location cause;      /* where a call was made in a staff's file on behalf of the student's line, or 0 */
    char *message;       /* what happened: one line, lower-case start, no full stop */
    char *label;         /* a few words shown under the line; may be NULL */
    char *hint;          /* what to try; may be NULL until set */
    GArray *related;     /* RelatedLine */
    GPtrArray *notes;    /* char *: further facts */
    uint64_t allocation; /* address of the device allocation concerned, or 0 */
    FindingThread thread;
    bool is_in_kernel;
    bool is_null_pointer;   /* the invalid pointer is NULL */
    bool follows_lost_data; /* an earlier copy or launch had been refused, or cut short */
} Finding;

/* Worth knowing, and costs nothing. */
typedef struct {
    const char *id; /* static */
    Location location;
    char *message;
} Advice;

/* Owns its findings and advice, in the order in which they arose. */
typedef struct {
    GPtrArray *mistakes; /* Finding * */
    GPtrArray *advice;   /* Advice * */
} Findings;

/* Ends with NULL. */
extern const char *const finding_id_names[FINDING_COUNT + 1];

static inline const char *finding_id_name(FindingId id) {
    return finding_id_names[id];
}

Findings *findings_new(void);
void findings_free(Findings *findings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Adds a finding and returns it for the caller to complete. */
Finding *findings_add(Findings *findings, FindingId id, Location location, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds advice, unless that id already stands at that line. */
void findings_advise(Findings *findings, const char *id, Location location, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Advice does not count. */
static inline guint findings_count(const Findings *findings) {
    return findings->mistakes->len;
}

/* NULL past the last. */
static inline Finding *findings_at(const Findings *findings, guint index) {
    return index < findings_count(findings) ? findings->mistakes->pdata[index] : NULL;
}

bool findings_have(const Findings *findings, bool (*test)(FindingId id));

#define FINDING_ANYWHERE (-1)

/* The first finding with that id at that line, or NULL. */
Finding *findings_find(const Findings *findings, FindingId id, Location location);

/* Moves everything out of `from`. A finding whose id and line `to` already has is dropped as a repeat. */
void findings_merge(Findings *to, Findings *from);

/* These copy, and drop repeats likewise. */
void findings_copy(Findings *to, const Finding *finding);
void findings_copy_advice(Findings *to, const Findings *from);
void findings_copy_all(Findings *to, const Findings *from);

/* These leave the advice. */
void findings_remove(Findings *findings, FindingId id);
void findings_keep_only(Findings *findings, bool (*test)(FindingId id));
void findings_remove_all(Findings *findings);

void findings_remove_advice_at(Findings *findings, Location location);
void findings_remove_advice(Findings *findings, const char *id);

void finding_label(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_hint(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_note(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Does nothing when `location` is 0. */
void finding_relate(Finding *finding, Location location, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* "s" unless there is exactly one. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

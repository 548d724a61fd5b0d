/* The captures that are open, and the streams and events that take part. Private to this folder. */
#pragma once

#include "harness/runtime/graphs/capture.h"

enum { MODE_GLOBAL, MODE_THREAD_LOCAL, MODE_RELAXED }; /* cudaStreamCaptureMode */

typedef struct {
    uint64_t id, origin; /* the stream in which it began */
    Graph *graph;
    bool owns_graph, is_invalid;
    unsigned thread, mode;
    Location location;
} Capture;

/* A stream that takes part in a capture, or an event that was last recorded in one. */
typedef struct {
    Capture *capture;  /* NULL for an event whose capture has ended */
    GPtrArray *latest; /* Node *: those that later work waits for */
    Location location; /* where the stream joined, or the event was recorded */
} Member;

struct Captures {
    GPtrArray *open;              /* Capture * */
    GHashTable *streams, *events; /* handle -> Member * */
    GHashTable *modes;            /* host thread -> its mode */
    uint64_t ids;
    Allocation *shown_dependencies; /* where the host can read them; NULL until it asks */
};

static inline Captures *captures_of(const Runtime *runtime) {
    return runtime->graphs->captures;
}

/* Each is NULL if it takes no part. */
Member *captured_stream(const Runtime *runtime, uint64_t stream);
Member *captured_event(const Runtime *runtime, uint64_t event);

/* `members` is the table of streams or of events. */
Member *capture_enrol(Runtime *runtime, GHashTable *members, uint64_t handle, Capture *capture);
void member_wait_for(Member *member, const GPtrArray *nodes);

/* One that the legacy default stream would have to wait for; or NULL. */
Capture *capture_blocking(const Runtime *runtime, uint64_t stream);

unsigned capture_mode_of_thread(const Runtime *runtime);

/* The mistake spoils the whole capture, so only its first is reported. `what` follows the call's name. */
Status capture_spoil(Runtime *runtime, Capture *capture, Status status, const char *what, const char *hint);
Status capture_refuse_wait(Runtime *runtime, Capture *capture, Status status);
Status capture_refuse_spoiled(Runtime *runtime);

/* Frees it. */
void capture_close(Runtime *runtime, Capture *capture);

/* Streams, events, and the work that the host has not yet waited for.
 *
 * All work is really done at once, in call order. This keeps track of what a GPU would have promised, so
 * that relying on more is caught every time: memory that unfinished work uses is closed to the host, and
 * work in another stream may not touch it. */
#pragma once

#include "harness/runtime/runtime.h"

enum { HANDLE_LEGACY = 1, HANDLE_PER_THREAD = 2 }; /* the default streams */
enum { FLAG_EXTERNAL = 1 };                        /* of recording an event, or waiting for one */

Ordering *ordering_new(void);
void ordering_free(Ordering *ordering);

/* Gives new work its place in a stream. Fails, with a finding, if there is no such stream. */
Status ordering_enqueue(Runtime *runtime, uint64_t stream_handle, Ticket *ticket);

/* Likewise for a transfer. In a legacy default stream, it also takes its turn in those of the `devices`, a
 * bit for each. */
Status ordering_enqueue_across(Runtime *runtime, uint64_t stream_handle, unsigned devices, Ticket *ticket);

/* The same for what takes its turn in a stream, but leaves nothing to wait for. */
Status ordering_follow(Runtime *runtime, uint64_t stream_handle);

/* Marks work as what a program would want to time. */
void ordering_note_timed(Runtime *runtime, Ticket ticket, bool is_launch);

/* The host reads a clock. Advises if it has not waited for what it seems to be timing. */
void ordering_read_clock(Runtime *runtime);

/* Destroys every stream and event of the current device. */
void ordering_reset(Runtime *runtime);

/* Makes the host wait for a ticket's stream, or for everything. */
void ordering_wait(Runtime *runtime, Ticket ticket);
void ordering_wait_for_all(Runtime *runtime);

bool ordering_host_has_awaited(const Ordering *ordering, Ticket ticket);
bool ordering_has_unawaited_work(const Ordering *ordering);

/* Whether `earlier` is sure to be finished before the latest work in `later`'s stream starts. */
bool ordering_precedes(const Ordering *ordering, Ticket earlier, Ticket later);

/* What captures need to know. A default stream's handle depends on the calling thread and its device, so they
 * go by the resolved one. */
uint64_t ordering_resolve(const Runtime *runtime, uint64_t stream_handle);
bool ordering_is_legacy(const Runtime *runtime, uint64_t stream_handle);
bool ordering_is_recorded(const Runtime *runtime, uint64_t event_handle);
int ordering_device_of(const Runtime *runtime, uint64_t stream_handle);

/* Whether the first is a legacy default stream that waits for the second's work. */
bool ordering_waits_implicitly(const Runtime *runtime, uint64_t stream_handle, uint64_t other_handle);

/* These fail, with a finding, if there is no such thing. */
Status ordering_check_stream(Runtime *runtime, uint64_t handle);
Status ordering_check_event(Runtime *runtime, uint64_t handle);

/* A cudaAccessPolicyWindow, which is only kept to be given back. */
typedef struct {
    uint64_t words[4];
} PolicyWindow;

/* The stream's own; or NULL, with a finding, if there is no such stream. */
PolicyWindow *ordering_policy_window(Runtime *runtime, uint64_t stream_handle);

/* What graphs need. A clock stands for some work; a new one for none, and is freed with g_free. */
typedef struct Clock Clock;

Clock *ordering_clock_new(void);
void ordering_join(const Ordering *ordering, Clock *clock, const Clock *other);

/* Makes the host wait for it. */
void ordering_wait_for(Runtime *runtime, const Clock *clock);

/* Adds to the clock all that the stream's next work would wait for. */
Status ordering_note_progress(Runtime *runtime, uint64_t stream_handle, Clock *clock);

/* Makes the stream's later work wait for the clock's. */
Status ordering_hold_back(Runtime *runtime, uint64_t stream_handle, const Clock *clock);

/* Gives the handle of a hidden stream, whose next work waits for the clock's. */
Status ordering_open_branch(Runtime *runtime, const Clock *after, uint64_t *stream_handle);
bool ordering_is_in_graph(const Ordering *ordering, Ticket ticket);

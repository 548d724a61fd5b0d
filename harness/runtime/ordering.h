/* Streams, events, and the work that the host has not yet waited for.
 *
 * All work is really done at once, in call order. This keeps track of what a GPU would have promised, so
 * that relying on more is caught every time: memory that unfinished work uses is closed to the host, and
 * work in another stream may not touch it. */
#pragma once

#include "harness/runtime/runtime.h"

Ordering *ordering_new(void);
void ordering_free(Ordering *ordering);

CallHandler call_stream_create, call_stream_create_with_flags, call_stream_destroy, call_stream_synchronize,
    call_stream_wait_event, call_event_create, call_event_create_with_flags, call_event_destroy,
    call_event_record, call_event_synchronize, call_event_elapsed_time, call_device_synchronize,
    call_stream_get_flags, call_stream_get_priority, call_stream_create_with_priority;

/* Gives new work its place in a stream. Returns false, with a finding, if there is no such stream. */
bool ordering_enqueue(Runtime *runtime, uint64_t stream_handle, Ticket *ticket);

/* Makes the host wait for a ticket's stream, or for everything. */
void ordering_wait(Runtime *runtime, Ticket ticket);
void ordering_wait_for_all(Runtime *runtime);

bool ordering_host_has_awaited(const Ordering *ordering, Ticket ticket);
bool ordering_has_unawaited_work(const Ordering *ordering);

/* Whether `earlier` is sure to be finished before the latest work in `later`'s stream starts. */
bool ordering_precedes(const Ordering *ordering, Ticket earlier, Ticket later);

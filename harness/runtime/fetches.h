/* Counts the bytes that the host fetches from the device, in a run that asks for it.
 *
 * Managed and pinned memory needs no copy. So what the device has stored there stays closed to the host, and
 * a piece of it counts as fetched when the host first reads it. */
#pragma once

#include "harness/runtime/transfer.h"

/* The device has written these spans. */
void fetches_note_stores(Runtime *runtime, const GArray *writes);

/* A copy has read and written these. */
void fetches_note_copy(Runtime *runtime, const Transfer *transfer, const GArray *reads, const GArray *writes);

/* Closes what the host has yet to fetch of an allocation, after all of it has been opened. */
void fetches_close(Runtime *runtime, const Allocation *allocation);

/* Opens the pieces that an access has run into. Returns whether there were any. */
bool fetches_note_access(Runtime *runtime, const Allocation *allocation, HostAccess access);

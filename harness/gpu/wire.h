/* What a grading process and a GPU worker say to each other: one request and one reply on a socket of
 * their own, which the grading process passes through the worker's door. Private to this folder.
 *
 * A request is "()" for the worker's GpuHealth, which comes back as "ay", a self-test, or a launch. Before it
 * comes one byte, which for a launch brings the descriptor of the staging pages. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    WIRE_RUN,
    WIRE_RUN_GUARDED, /* no pointer is relocated, but the last parameter is an offset in the one buffer */
    WIRE_RUN_TIMED,   /* the best time of a few launches, each from the same memory */
    WIRE_TIME_ONLY,   /* the mean time of many launches in a row; no memory comes back */
} WireTask;

/* The members of a StagedBuffer, up to `has_pointers`. */
#define WIRE_BUFFER "(tttsb)"

/* A request to launch is (watchdog seconds, WireTask, each unit's PTX, kernel, grid, block, shared bytes,
 * stack bytes, parameters, bytes in each half of the staging, buffers). The other request is this one. */
#define WIRE_SELF_TEST "b"

/* The reply to either is "(aydat)": (failure or "", milliseconds, each buffer's address on the GPU). */

/* Consumes a floating message. */
bool wire_send(int socket, GVariant *message);

/* NULL if the other side has gone. */
GVariant *wire_receive(int socket);

/* The shim stands in for libcudart inside the student's program, and forwards to the harness.
 *
 * It shares a namespace with the student's globals, so its own names carry a prefix, and it makes system
 * calls directly: a variable called `send` or `read` must not break it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "harness/shim/protocol.h"

/* Gives way to a definition of the same name, the student's included. */
#define SHIM_STANDS_IN __attribute__((weak))

/* The C library's sigaction, by its other name. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

/* Fills in the message's frames with the present call stack. */
void cudagrade_capture_frames(ShimMessage *message);

void cudagrade_set_name(ShimMessage *message, const char *name);

/* Sends the message, obeys the harness's commands, and returns its answer. */
uint64_t cudagrade_converse(const ShimMessage *message);

/* The same, from the present call stack. */
uint64_t cudagrade_report(ShimMessage *message);

/* Of all threads. One has begun as soon as a thread asks for it. */
typedef struct {
    uint64_t begun, ended;
} Conversations;

Conversations cudagrade_conversations(void);
bool cudagrade_is_conversing(void); /* this thread */

bool cudagrade_has_threads(void);

/* Comes before a runtime call. */
void cudagrade_take_turn(void);

/* Lets the other threads catch up. Returns whether one was waiting to make a call. */
bool cudagrade_pause(void);

/* Counts the real time of a pause as steps, so that an endless loop of them meets the limit. */
void cudagrade_charge_pause(void);

/* Whether nothing more will happen unless this thread does it. */
bool cudagrade_others_are_idle(void);

/* Forwards a runtime call, with up to SHIM_MAX_VALUES arguments. */
int cudagrade_call(const char *name, const uint64_t *arguments, size_t count);

/* Carries out a command that concerns host memory, and answers it. */
void cudagrade_obey(const ShimCommand *command, int attached_fd);
void cudagrade_send(const void *packet, size_t size);

#define NS_PER_SECOND 1000000000L

void cudagrade_pass_time(uint64_t duration_ns);
uint64_t cudagrade_now_ns(void);
uint64_t cudagrade_slept_ns(void);
uint64_t cudagrade_steps_taken(void);

/* The harness is to hear of the next reading of a clock. */
void cudagrade_watch_clock(void);

/* At start-up. */
void cudagrade_watch_signals(void);
void cudagrade_watch_sanitizer(void);
void cudagrade_watch_input(void);
void cudagrade_watch_files(void);
void cudagrade_set_step_budget(uint64_t steps);

/* Every runtime function whose arguments are up to eight integers or pointers. Reading more arguments than
 * were passed is harmless. */
#define SHIM_FORWARD(function)                                                                          \
    SHIM_STANDS_IN int function(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, \
                                uint64_t g, uint64_t h) {                                               \
        return cudagrade_call(#function, (const uint64_t[]){a, b, c, d, e, f, g, h}, 8);                \
    }

#define SHIM_FORWARD_NINE(function)                                                                  \
    int function(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, \
                 uint64_t h, uint64_t i) {                                                           \
        return cudagrade_call(#function, (const uint64_t[]){a, b, c, d, e, f, g, h, i}, 9);          \
    }

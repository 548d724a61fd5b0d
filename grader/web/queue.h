/* Shares the places for checks fairly.
 *
 * A client is an IP address and, within that, whatever name it gives itself: a class may sit behind one
 * router, and an LMS speaks for many. Addresses take turns, and so do the names at each, so making up names
 * gains nothing against another address. A client that is alone may fill the queue, and gives up its latest
 * checks when others come. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Queue Queue;
typedef struct Claim Claim;

typedef enum { CLAIM_ARRIVING, CLAIM_WAITING, CLAIM_RUNNING, CLAIM_ANSWERED } ClaimState;

/* `places` checks run at once, and one more for a client that has none running. The queue lasts as long as
 * the process. */
Queue *queue_new(unsigned places, unsigned waiting);

/* Returns a claim that is arriving, or NULL if there is no room. If another had to make way, `*displaced` is
 * its owner, who must leave the queue; otherwise it is NULL. */
Claim *queue_enter(Queue *queue, const char *address, const char *name, void *owner, void **displaced);

/* Frees the claim. Accepts NULL. */
void queue_leave(Queue *queue, Claim *claim);

void queue_set_state(Queue *queue, Claim *claim, ClaimState state);

/* The owner of the waiting claim whose turn it is, which is then running; or NULL. */
void *queue_start_next(Queue *queue);

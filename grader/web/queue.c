#include "grader/web/queue.h"

#include <stdint.h>

/* An address, or a name at an address. It lasts while it holds a claim. */
typedef struct {
    char *key;
    unsigned held, running;
    uint64_t last_turn; /* or when it came */
} Client;

enum { ADDRESS, NAME, LEVELS };

struct Claim {
    Client *clients[LEVELS];
    ClaimState state;
    void *owner;
};

struct Queue {
    unsigned places, capacity, running;
    uint64_t clock;
    GPtrArray *claims; /* in the order of arrival */
    GHashTable *clients;
};

Queue *queue_new(unsigned places, unsigned waiting) {
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){.places = places,
                     .capacity = places + waiting,
                     .claims = g_ptr_array_new_with_free_func(g_free),
                     .clients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return queue;
}

static Client *join(Queue *queue, const char *key) {
    Client *client = g_hash_table_lookup(queue->clients, key);
    if (!client) {
        client = g_new(Client, 1);
        *client = (Client){.key = g_strdup(key), .last_turn = ++queue->clock};
        g_hash_table_insert(queue->clients, client->key, client);
    }
    client->held++;
    return client;
}

static bool may_displace(const Claim *newcomer, const Claim *other) {
    int level = other->clients[ADDRESS] == newcomer->clients[ADDRESS] ? NAME : ADDRESS;
    return other->state != CLAIM_RUNNING && other->clients[level]->held > newcomer->clients[level]->held;
}

/* An answer that is on its way goes last. */
static bool gives_way_before(const Claim *a, const Claim *b) {
    if (a->clients[ADDRESS]->held != b->clients[ADDRESS]->held)
        return a->clients[ADDRESS]->held > b->clients[ADDRESS]->held;
    if ((a->state == CLAIM_ANSWERED) != (b->state == CLAIM_ANSWERED))
        return b->state == CLAIM_ANSWERED;
    return a->clients[NAME]->held > b->clients[NAME]->held;
}

Claim *queue_enter(Queue *queue, const char *address, const char *name, void *owner, void **displaced) {
    g_autofree char *name_key = g_strconcat(address, " ", name, NULL);
    Claim *claim = g_new(Claim, 1);
    *claim = (Claim){{join(queue, address), join(queue, name_key)}, CLAIM_ARRIVING, owner};
    g_ptr_array_add(queue->claims, claim);
    *displaced = NULL;
    if (queue->claims->len <= queue->capacity)
        return claim;
    const Claim *loser = NULL;
    for (guint i = queue->claims->len; i-- > 0;) {
        const Claim *other = queue->claims->pdata[i];
        if (may_displace(claim, other) && (!loser || gives_way_before(other, loser)))
            loser = other;
    }
    if (!loser) {
        queue_leave(queue, claim);
        return NULL;
    }
    *displaced = loser->owner;
    return claim;
}

void queue_leave(Queue *queue, Claim *claim) {
    if (!claim)
        return;
    queue_set_state(queue, claim, CLAIM_ANSWERED);
    for (int level = 0; level < LEVELS; level++)
        if (--claim->clients[level]->held == 0)
            g_hash_table_remove(queue->clients, claim->clients[level]->key);
    g_ptr_array_remove(queue->claims, claim);
}

void queue_set_state(Queue *queue, Claim *claim, ClaimState state) {
    int change = (state == CLAIM_RUNNING) - (claim->state == CLAIM_RUNNING);
    queue->running += change;
    for (int level = 0; level < LEVELS; level++)
        claim->clients[level]->running += change;
    claim->state = state;
}

static bool has_place(const Queue *queue, const Claim *claim) {
    return queue->running < queue->places + (claim->clients[NAME]->running == 0);
}

static bool goes_before(const Claim *a, const Claim *b) {
    int level = a->clients[ADDRESS] == b->clients[ADDRESS] ? NAME : ADDRESS;
    const Client *ours = a->clients[level], *theirs = b->clients[level];
    return ours->running != theirs->running ? ours->running < theirs->running
                                            : ours->last_turn < theirs->last_turn;
}

void *queue_start_next(Queue *queue) {
    Claim *next = NULL;
    for (guint i = 0; i < queue->claims->len; i++) {
        Claim *claim = queue->claims->pdata[i];
        if (claim->state == CLAIM_WAITING && has_place(queue, claim) && (!next || goes_before(claim, next)))
            next = claim;
    }
    if (!next)
        return NULL;
    queue_set_state(queue, next, CLAIM_RUNNING);
    next->clients[ADDRESS]->last_turn = next->clients[NAME]->last_turn = ++queue->clock;
    return next->owner;
}

/* cuRAND's three common generators, with the values that a GPU gives, in its default order.
 *
 * A GPU has many threads, each with a subsequence of its own, and deals their values out in turn. The
 * position counts the turns that have been taken. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* curandRngType_t */
typedef enum { RNG_DEFAULT = 100, RNG_XORWOW = 101, RNG_MRG32K3A = 121, RNG_PHILOX = 161 } RngType;

typedef enum {
    DRAW_BITS,
    DRAW_UNIFORM,
    DRAW_NORMAL,
    DRAW_LOG_NORMAL,
    DRAW_LONG_BITS,
    DRAW_POISSON
} Distribution;

typedef struct {
    Distribution distribution;
    bool is_double;
    double mean, deviation;
} Draw;

enum { PHILOX_WORDS = 4 }; /* in one of its blocks */

typedef struct Sequence Sequence;

static inline bool sequence_has_type(uint32_t type) {
    return type == RNG_DEFAULT || type == RNG_XORWOW || type == RNG_MRG32K3A || type == RNG_PHILOX;
}

static inline bool draw_is_paired(Draw draw) {
    return draw.distribution == DRAW_NORMAL || draw.distribution == DRAW_LOG_NORMAL;
}

Sequence *sequence_new(RngType type, uint64_t seed, uint64_t position);
void sequence_free(Sequence *sequence);

uint64_t sequence_position(const Sequence *sequence);

/* For the first four distributions. Unless the type is Philox, a paired one needs an even count. */
void sequence_draw(Sequence *sequence, Draw draw, size_t count, void *values);

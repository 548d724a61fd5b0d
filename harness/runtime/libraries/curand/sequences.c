#include "harness/runtime/libraries/curand/sequences.h"

#include <glib.h>
#include <string.h>

#include "harness/runtime/libraries/curand/distributions.h"
#include "harness/runtime/libraries/curand/engines.h"

enum { XORWOW_THREADS = 4096, MRG_THREADS = 81920, PHILOX_THREADS = 65536 };

struct Sequence {
    RngType type;
    uint64_t seed, position;
    size_t threads;
    EngineState *states; /* each thread's, unless the type is Philox */
    uint64_t *blocks;    /* for Philox: how many each thread has used up */
};

Sequence *sequence_new(RngType type, uint64_t seed, uint64_t position) {
    Sequence *sequence = g_new(Sequence, 1);
    *sequence = (Sequence){.type = type, .seed = seed, .position = position};
    if (type == RNG_PHILOX) {
        const uint64_t turns = position / PHILOX_WORDS;
        sequence->blocks = g_new(uint64_t, PHILOX_THREADS);
        for (size_t i = 0; i < PHILOX_THREADS; i++)
            sequence->blocks[i] = turns / PHILOX_THREADS + (i < turns % PHILOX_THREADS);
        return sequence;
    }
    const bool is_mrg = type == RNG_MRG32K3A;
    sequence->threads = is_mrg ? MRG_THREADS : XORWOW_THREADS;
    sequence->states = g_new(EngineState, sequence->threads);
    (is_mrg ? mrg_seed : xorwow_seed)(seed, position / sequence->threads, sequence->threads,
                                      sequence->states);
    for (size_t i = 0; i < position % sequence->threads; i++)
        (is_mrg ? mrg_next : xorwow_next)(&sequence->states[i]);
    return sequence;
}

void sequence_free(Sequence *sequence) {
    if (!sequence)
        return;
    g_free(sequence->states);
    g_free(sequence->blocks);
    g_free(sequence);
}

uint64_t sequence_position(const Sequence *sequence) {
    return sequence->position;
}

/* What one turn gives: one value, or a pair. */
typedef union {
    uint32_t bits;
    float floats[2];
    double doubles[2];
} Turn;

static size_t words_per_turn(Draw draw) {
    return (size_t)(1 + draw.is_double) * (1 + draw_is_paired(draw));
}

static Turn turn_of_words(Draw draw, const uint32_t *words) {
    Turn turn = {.bits = words[0]};
    if (draw_is_paired(draw) && draw.is_double)
        normal_doubles(draw, uniform_double(words[0], words[1]), uniform_double(words[2], words[3]),
                       turn.doubles);
    else if (draw_is_paired(draw))
        normal_floats(draw, uniform_float(words[0]), uniform_angle(words[1]), turn.floats);
    else if (draw.is_double)
        turn.doubles[0] = uniform_double(words[0], words[1]);
    else if (draw.distribution == DRAW_UNIFORM)
        turn.floats[0] = uniform_float(words[0]);
    return turn;
}

static Turn xorwow_turn(Draw draw, EngineState *state) {
    uint32_t words[4] = {0};
    for (size_t i = 0; i < words_per_turn(draw); i++)
        words[i] = xorwow_next(state);
    return turn_of_words(draw, words);
}

static Turn mrg_turn(Draw draw, EngineState *state) {
    const double unit = 2.3283065498378288e-10, value = mrg_next(state), first = value * unit,
                 second = draw_is_paired(draw) ? mrg_next(state) * unit : 0;
    Turn turn = {.bits = (uint32_t)(value * 1.000000048662)};
    if (draw_is_paired(draw) && draw.is_double)
        normal_doubles(draw, first, second, turn.doubles);
    else if (draw_is_paired(draw))
        normal_floats(draw, (float)first, (float)second * (float)(2 * G_PI), turn.floats);
    else if (draw.is_double)
        turn.doubles[0] = first;
    else if (draw.distribution == DRAW_UNIFORM)
        turn.floats[0] = (float)first;
    return turn;
}

/* A thread's turn gives four values, from one block of words or, for doubles, from two. */
static void philox_draw(Sequence *sequence, Draw draw, size_t count, uint8_t *values) {
    const size_t blocks = 1 + draw.is_double, size = blocks * sizeof(uint32_t),
                 per_turn = 1 + draw_is_paired(draw);
    while (count > 0) {
        const uint64_t thread = sequence->position / PHILOX_WORDS % PHILOX_THREADS,
                       skipped = sequence->position % PHILOX_WORDS,
                       taken = MIN(count, PHILOX_WORDS - skipped);
        uint32_t words[2 * PHILOX_WORDS] = {0};
        uint8_t four[sizeof words];
        for (size_t i = 0; i < blocks; i++)
            philox_block(sequence->seed, thread, sequence->blocks[thread] + i, words + i * PHILOX_WORDS);
        for (size_t i = 0; i < PHILOX_WORDS; i += per_turn) {
            const Turn turn = turn_of_words(draw, words + i * blocks);
            memcpy(four + i * size, &turn, per_turn * size);
        }
        values = mempcpy(values, four + skipped * size, taken * size);
        sequence->position += taken;
        sequence->blocks[thread] += skipped + taken == PHILOX_WORDS ? blocks : 0;
        count -= taken;
    }
}

void sequence_draw(Sequence *sequence, Draw draw, size_t count, void *values) {
    if (sequence->type == RNG_PHILOX) {
        philox_draw(sequence, draw, count, values);
        return;
    }
    for (size_t done = 0; done < count; done += 1 + draw_is_paired(draw)) {
        EngineState *state = &sequence->states[sequence->position++ % sequence->threads];
        const Turn turn = sequence->type == RNG_MRG32K3A ? mrg_turn(draw, state) : xorwow_turn(draw, state);
        values = mempcpy(values, &turn, words_per_turn(draw) * sizeof(uint32_t));
    }
}

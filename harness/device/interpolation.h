/* How a GPU's special-function unit computes: a table cuts the function into segments, and holds a parabola
 * for each (Oberman and Siu, "A high-performance area-efficient multifunction interpolator", 2005).
 *
 * A position is a segment's number, followed by OFFSET_BITS that say where in the segment. */
#pragma once

#include <stdint.h>

enum {
    OFFSET_BITS = 17,
    SUM_BITS = 40, /* after the binary point, in coefficients and sums */
    LG2_BITS = 36, /* of those, the ones that a logarithm keeps */
    TANH_FIRST_EXPONENT = -8,
    TANH_BINADES = 11,
};

typedef struct {
    int64_t constant;
    int32_t linear, quadratic;
} Parabola;

/* tanh has 2^n segments in each binade, with n from here. */
static const uint8_t tanh_segment_bits[TANH_BINADES] = {0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3};

/* About offset^2 / 2^19. The hardware drops the low bits of each partial product. */
static inline int64_t truncated_square(uint32_t offset) {
    uint32_t sum = 0;
    for (unsigned bit = 0; bit < OFFSET_BITS; bit++)
        sum += (offset >> bit & 1) * (offset >> (OFFSET_BITS + 1 - bit));
    return sum >> 1;
}

static inline int64_t parabola_at(Parabola parabola, uint32_t offset) {
    return parabola.constant + (int64_t)parabola.linear * offset +
           parabola.quadratic * truncated_square(offset);
}

/* The unit_ functions are the hardware's, and take subnormal numbers for zeros. Around them stands the
 * scaling that ptxas adds. tests/approximations holds all of it to a GPU, on every input. */
#include "harness/device/approximate.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "harness/device/approximate_tables.h"
#include "harness/device/floats.h"

enum { FRACTION_BITS = 23, FRACTION_MASK = (1 << FRACTION_BITS) - 1, BIAS = 127 };

#define TURNS_PER_RADIAN 0x1.45f306p-3
#define LARGEST_WITH_RECIPROCAL 0x1p126F

static int exponent_of(float value) {
    return (int)(exact_bits_of_f32(value) >> FRACTION_BITS & 0xFF) - BIAS;
}

static uint32_t fraction_of(float value) {
    return exact_bits_of_f32(value) & FRACTION_MASK;
}

static bool is_tiny(float value) {
    return fabsf(value) < FLT_MIN;
}

static int64_t interpolate(const Parabola *table, uint32_t position) {
    return parabola_at(table[position >> OFFSET_BITS], position & ((1U << OFFSET_BITS) - 1));
}

/* sum * 2^(exponent - SUM_BITS), rounded towards zero. The sum is not negative. */
static float truncated(int64_t sum, int exponent) {
    if (sum == 0)
        return 0;
    int zeros = __builtin_clzll((uint64_t)sum), biased = 63 - zeros - SUM_BITS + exponent + BIAS;
    if (biased <= 0)
        return 0;
    uint32_t fraction = (uint32_t)((uint64_t)sum << zeros >> (63 - FRACTION_BITS)) & FRACTION_MASK;
    return biased > 2 * BIAS ? INFINITY : f32_of((uint32_t)biased << FRACTION_BITS | fraction);
}

static float unit_rcp(float a) {
    if (is_tiny(a))
        return copysignf(INFINITY, a);
    if (!isfinite(a))
        return 1 / a;
    return copysignf(truncated(interpolate(rcp_table, fraction_of(a) << 1), -exponent_of(a)), a);
}

/* The roots' tables cover [1, 4). */
static uint32_t root_position(float a) {
    return ((uint32_t)exponent_of(a) & 1) << FRACTION_BITS | fraction_of(a);
}

static float unit_rsqrt(float a) {
    if (is_tiny(a))
        return copysignf(INFINITY, a);
    if (a < 0 || !isfinite(a))
        return a > 0 ? 0 : NAN;
    uint32_t position = root_position(a);
    return truncated(position ? interpolate(rsqrt_table, position) : 1LL << SUM_BITS, -(exponent_of(a) >> 1));
}

static float unit_sqrt(float a) {
    if (is_tiny(a))
        return copysignf(0, a);
    if (a < 0 || !isfinite(a))
        return a > 0 ? a : NAN;
    uint32_t position = root_position(a);
    return truncated(position ? interpolate(sqrt_table, position) : 1LL << SUM_BITS, exponent_of(a) >> 1);
}

static float unit_ex2(float a) {
    if (!(fabsf(a) < 128))
        return a < 0 ? 0 : a * INFINITY;
    int32_t fixed = (int32_t)(fabsf(a) * (1 << FRACTION_BITS));
    /* A fraction is negated by flipping its bits, without the carry. */
    if (a < 0)
        fixed = fixed & FRACTION_MASK ? ~fixed : -fixed;
    return truncated(interpolate(ex2_table, (uint32_t)fixed & FRACTION_MASK), fixed >> FRACTION_BITS);
}

static float unit_lg2(float a) {
    if (is_tiny(a))
        return -INFINITY;
    if (a < 0 || !isfinite(a))
        return a > 0 ? a : NAN;
    if (a == 1)
        return 0;
    int64_t sum = (interpolate(lg2_table, fraction_of(a)) >> (SUM_BITS - LG2_BITS)) +
                  exponent_of(a) * (1LL << LG2_BITS);
    return sum < 0 ? -truncated(~sum, SUM_BITS - LG2_BITS) : truncated(sum, SUM_BITS - LG2_BITS);
}

/* The sine of a finite angle's magnitude, so many quarter turns further on. */
static float sine_after(float radians, uint32_t quarters) {
    /* The product is cut to a float, and then to a whole number of positions. */
    double exact = fabs((double)radians) * TURNS_PER_RADIAN;
    float turns = (float)exact;
    if (turns > exact)
        turns = f32_of(exact_bits_of_f32(turns) - 1);
    uint32_t fixed = turns < 0x1p24F ? (uint32_t)(uint64_t)(turns * (4 << FRACTION_BITS)) : 0;
    quarters += fixed >> FRACTION_BITS;
    float sine = truncated(interpolate(sin_table, (quarters & 1 ? ~fixed : fixed) & FRACTION_MASK), 0);
    return quarters & 2 ? -sine : sine;
}

float approximate_sin(float a) {
    if (!isfinite(a))
        return NAN;
    return signbit(a) ? -sine_after(a, 0) : sine_after(a, 0);
}

float approximate_cos(float a) {
    return isfinite(a) ? sine_after(a, 1) : NAN;
}

float approximate_tanh(float a) {
    int binade = exponent_of(a) - TANH_FIRST_EXPONENT;
    if (binade < 0 || isnan(a))
        return a;
    if (binade >= TANH_BINADES)
        return copysignf(1, a);
    const Parabola *table = tanh_table;
    for (int i = 0; i < binade; i++)
        table += 1 << tanh_segment_bits[i];
    uint32_t position = fraction_of(a) >> (FRACTION_BITS - OFFSET_BITS - tanh_segment_bits[binade]);
    return copysignf(truncated(interpolate(table, position), 0), a);
}

/* What brings a divisor to where it and its reciprocal are both normal. */
static float divisor_scale(float b) {
    return is_tiny(b) ? 0x1p24F : fabsf(b) > LARGEST_WITH_RECIPROCAL ? 0.25F : 1;
}

float approximate_div_full(float a, float b) {
    float scale = divisor_scale(b);
    return a * scale * unit_rcp(b * scale);
}

float approximate_div(float a, float b) {
    return is_tiny(b) ? approximate_div_full(a, b) : a * unit_rcp(b);
}

float approximate_rcp(float a) {
    return approximate_div_full(1, a);
}

float approximate_rsqrt(float a) {
    return is_tiny(a) ? unit_rsqrt(a * 0x1p24F) * 0x1p12F : unit_rsqrt(a);
}

float approximate_sqrt(float a) {
    return is_tiny(a) ? unit_sqrt(a * 0x1p24F) * 0x1p-12F : unit_sqrt(a);
}

float approximate_ex2(float a) {
    if (!(a < 1 - BIAS))
        return unit_ex2(a);
    float root = unit_ex2(a * 0.5F);
    return root * root;
}

float approximate_lg2(float a) {
    return is_tiny(a) ? unit_lg2(a * 0x1p24F) - 24 : unit_lg2(a);
}

static double upper_half(double value) {
    value = f64_of(bits_of_f64(value) >> 32 << 32);
    return fabs(value) < DBL_MIN ? copysign(0, value) : value;
}

static double upper_result(double value) {
    return isnan(value) ? f64_of(0x7FFFFFFFULL << 32) : upper_half(value);
}

double approximate_rcp_upper(double a) {
    a = upper_half(a);
    if (!isnormal(a))
        return upper_result(1 / a);
    int exponent;
    float significand = (float)frexp(a, &exponent);
    return upper_result(ldexp(unit_rcp(significand), -exponent));
}

double approximate_rsqrt_upper(double a) {
    a = upper_half(a);
    if (!isnormal(a))
        return upper_result(1 / sqrt(a));
    int half_exponent = ilogb(a) >> 1;
    return upper_result(ldexp(unit_rsqrt((float)ldexp(a, -2 * half_exponent)), -half_exponent));
}

/* One step of third order from the unit's estimate. */
static double refined_rsqrt(double a) {
    double estimate = approximate_rsqrt_upper(a), error = fma(a, -(estimate * estimate), 1);
    return fma(fma(0.375, error, 0.5), error * estimate, estimate);
}

double approximate_rsqrt_f64(double a) {
    if (!(a > 0) || isinf(a))
        return 1 / sqrt(a);
    return a < DBL_MIN ? refined_rsqrt(a * 0x1p54) * 0x1p27 : refined_rsqrt(a);
}

/* The interface of an exercise's oracle.c, which computes the right answer on the CPU.
 *
 * cudagrade compiles it with the C compiler when it grades. Later releases only add fields at the end. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t size;               /* the only dimension or, if there are several, the output's elements */
    const void *const *inputs; /* arrays of the types, and in the order, that assignments.json gives */
    void *const *outputs;      /* outputs[0] is to be filled; it starts as zeros, and overlaps no input */
    const size_t *dimensions;  /* in the order of the exercise's `dimensions` */
    double *tolerances;        /* how far each output element may be off; they start as zeros */
} OracleCall;

/* Inputs and sizes may be any that a student chose. So arithmetic should wrap as the GPU's does, and sizes
 * must come from the call. */
void oracle(const OracleCall *call);

/* A sum of products of floats, with a bound on the error of every way to compute it in `float`.
 * Start from {0}. */
typedef struct {
    double value, magnitude;
    size_t terms;
    bool has_fractions;
} OracleSum;

static inline void oracle_sum_add(OracleSum *sum, double factor, double other_factor) {
    double term = factor * other_factor;
    sum->value += term;
    sum->magnitude += fabs(term);
    sum->terms++;
    sum->has_fractions |= term != floor(term);
}

/* In any order, fused or not, a term meets at most `terms` roundings, and the oracle's own answer one more.
 * Each is off by at most half of FLT_EPSILON, or by FLT_MIN on underflow. Small whole numbers are never
 * rounded, so on those one missing term shows, however long the sum. */
static inline double oracle_sum_tolerance(const OracleSum *sum) {
    if (!sum->has_fractions && sum->magnitude <= 1 << FLT_MANT_DIG)
        return 0;
    if (sum->magnitude > FLT_MAX)
        return INFINITY;
    double roundings = (double)sum->terms + 1;
    return expm1(roundings * FLT_EPSILON / 2) * sum->magnitude + roundings * FLT_MIN;
}

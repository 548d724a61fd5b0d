/* Finds pairs of accesses to the same bytes, one of them a write, that nothing puts in order. It does not
 * depend on the order in which the interpreter happens to run the threads. */
#pragma once

#include "harness/checkers/clocks.h"
#include "harness/checkers/report.h"
#include "harness/checkers/shadow.h"

typedef struct {
    Report *report;
    Clocks *clocks;
    Shadow *shadow;
    unsigned thread_bits; /* in a stamp */
    bool has_advised_on_volatile;
} RaceChecker;

void race_init(RaceChecker *checker, Report *report);
void race_clear(RaceChecker *checker);

/* The access is to global or shared memory. */
void race_check(RaceChecker *checker, const Access *access);

/* How an output compares with the right one. */
#pragma once

#include "grader/course/cases.h"

/* Owns its texts. */
typedef struct {
    bool is_right;
    double right_share;              /* of the elements */
    char *reason;                    /* unless it is right: one line, lower-case start, no full stop */
    char *where, *expected, *actual; /* of the first difference; all NULL where there is no such thing */
} Comparison;

void comparison_clear(Comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

/* Leaves it empty. */
static inline Comparison comparison_take(Comparison *comparison) {
    Comparison taken = *comparison;
    *comparison = (Comparison){0};
    return taken;
}

static inline Comparison comparison_right(void) {
    return (Comparison){.is_right = true, .right_share = 1};
}

Comparison comparison_wrong(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes the three texts, and words the reason from them. */
Comparison comparison_differs(char *where, char *expected, char *actual, size_t right, size_t count);

/* `more` is further room, besides the expectation's. */
bool comparison_is_close(const Expectation *expect, long double expected, long double actual, double more);

/* The start of something that a program wrote, as valid text. The caller frees it. */
char *comparison_quote(const char *text, size_t length);

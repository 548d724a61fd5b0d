/* Compares what a program wrote with the right output: text word by word, and anything else byte by byte. */
#pragma once

#include "grader/judge/declared/comparison.h"

/* `name` is what messages call the output. `times` may be NULL. */
Comparison text_output_compare(const Expectation *expect, const char *name, GBytes *right,
                               const GArray *times, GBytes *actual);

/* Which words are times, and so may be any number: a gboolean for each. The outputs are one program's, under
 * clocks that went at different rates. Returns NULL if they do not have the same form. */
GArray *text_output_find_times(const Expectation *expect, GBytes *output, GBytes *other_output);

/* Whether that word, counted from 0, is a time or one of the expectation's `any_words`. */
bool text_output_takes_any_number(const Expectation *expect, const GArray *times, guint word);

/* What is tested both against the fake driver and on a real GPU. */
#pragma once

#include "tests/support/support.h"

/* Runs oversize.cu with that mistake in that block. `json` is the report. */
Ran run_oversize(const char *device, const char *mistake, const char *block);

/* "race@12", for the line of oversize.cu that ends in "// tag". */
char *oversize_finding(const char *id, const char *tag);

void expect_whole_launches_to_match(void);
void expect_guards_to_catch_mistakes(void);

/* The exercise `mix` has a small case, and a case `fast` with points for speed, in which each thread's loop
 * makes so many rounds. `limits` are members of its entry's object of that name. */
void write_timed_course(int rounds, const char *limits);
/* Checks the reference with one change. */
Ran check_timed(const char *device, const char *old, const char *new);
const cJSON *case_at(Ran ran, int index);

/* Returns the check of the slower program. */
Ran expect_points_to_follow_speed(void);

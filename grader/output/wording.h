/* Phrases that the terminal, the pages and the exports share. The caller frees each. */
#pragma once

#include "grader/judge/result/result.h"

/* "line 7", or "line 7 of scan.cu". */
char *wording_of_location(ResultLocation at);

/* "short", or "long (hidden)". */
char *wording_of_case(const ResultCase *test);

/* "3 of 4 passed". */
char *wording_of_tally(const Result *result);

/* Which case first showed the finding; NULL if there is none, or if its message says so. */
char *wording_of_first_case(const Result *result, const ResultFinding *finding);

/* "3 / 10", or "? / 10" */
char *wording_of_case_points(const ResultCase *test);

/* " (1.5 ms, against the reference's 1.2)", or "" for a case that was not timed. */
char *wording_of_speed(const ResultCase *test);

/* "8.5 / 10", or "? / 10" until it is marked. */
char *wording_of_manual_points(const ResultManual *criterion);

/* A sentence that names the criteria that staff mark; NULL if there are none, or if they count in the result.
 */
char *wording_of_uncounted_manual(const Result *result);

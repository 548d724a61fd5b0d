/* Words the mistakes that the interpreter comes upon itself. */
#pragma once

#include "harness/checkers/report.h"

/* addresses.c */
void report_fault(Report *report, const Access *access, Fault fault);
void report_bad_free(Report *report, uint64_t thread, int line, const Allocation *freed_before);

/* uninitialized.c */
void report_undefined_use(Report *report, const Origin *origin, Use use, int line);

/* stops.c */
void report_crash(Report *report, WarpId warp, LaneMask lanes, int line, Crash crash, const char *condition);
void report_skipped_barrier(Report *report, WarpId warp, LaneMask lanes, int line, int condition_line);
void report_deadlock(Report *report, Waiter first, Waiter second);
void report_endless_loop(Report *report, uint64_t thread, int line, bool is_waiting);

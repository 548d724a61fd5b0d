/* A thread's trace in words, for the terminal and the page. */
#pragma once

#include "grader/judge/result/result.h"
#include "grader/text/terminal.h"

/* The caller frees these. "reads a[3] = 1.5"; "i = 3, n = 10"; what a step leaves out; "" where there is no
 * need. */
char *trace_text_of_access(const ResultAccess *access);
char *trace_text_of_values(const ResultStep *step);
char *trace_text_of_gap(const ResultStep *step);

/* In columns, for the depth of its calls. */
int trace_text_indent(const ResultStep *step);

/* What became of the thread, as a sentence. */
const char *trace_text_of_end(const ResultTrace *trace);

void trace_print(Terminal terminal, const ResultTrace *trace);

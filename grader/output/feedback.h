/* Shows a result to the student. */
#pragma once

#include "grader/judge/result/result.h"
#include "grader/text/terminal.h"

/* The findings, each at its source line, and then the advice. */
void feedback_print_findings(Terminal terminal, const Result *result);

/* The parts of that. */
void feedback_print_finding(Terminal terminal, const Result *result, const ResultFinding *finding);
void feedback_print_advice(Terminal terminal, const Result *result);

/* The cases, the criteria and the score, or why there is none. */
void feedback_print_score(Terminal terminal, const Result *result);

/* The marks and comments of people or, where they do not count, that staff mark the rest. */
void feedback_print_manual(Terminal terminal, const Result *result);

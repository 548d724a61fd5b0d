/* What a real GPU adds to an outcome. Only a failing card, or a disagreement between it and the
 * interpreter, bears on the score. Both withdraw it, but for a program that fails on both devices. */
#pragma once

#include "grader/judge/outcome.h"

/* Call once the marks are in. */
void hardware_settle(Outcome *outcome, const Gpu *gpu);

/* Whether settling will withdraw the score of a failing program whose values may rightly vary. */
bool hardware_doubts_failure(const Outcome *outcome, const Gpu *gpu);
/* Moves what the card added into an outcome that the interpreter reached alone. */
void hardware_prefer_interpreter(Outcome *on_cpu, Outcome *on_gpu);

/* `gpu` may be NULL, and so may the program and its run; the outcome then says why there is nothing. */
void hardware_cross_check(Outcome *outcome, const Gpu *gpu, const Program *program, const Run *run,
                          const Invocation *invocation);
void hardware_time(Outcome *outcome, Gpu *gpu, const Exercise *exercise, const Program *program,
                   const PlainAnswer *answer, bool may_grow);

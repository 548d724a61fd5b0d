/* Decides whether a run computed the exercise's result, in the way that the exercise asks. */
#pragma once

#include "grader/trial/timing.h"
#include "grader/trial/trial.h"

/* What is learnt of the program's answer, besides whether it is right. */
typedef struct {
    PlainAnswer plain;
    OutputMap map;
} Answer;

/* Adds the reasons why not to `findings`, or what a right one lacks in efficiency. If it returns false and
 * adds none, `error` says why the run cannot be judged. The run must have kept its trace. `answer` is filled
 * in where it applies. */
bool correctness_judge(const Judging *judging, const Run *run, Findings *findings, Answer *answer,
                       GError **error);

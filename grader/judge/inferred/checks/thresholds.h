/* Holds a right answer to the exercise's efficiency thresholds. */
#pragma once

#include "grader/judge/inferred/replay/proposal.h"

/* `parts` are the Proposal * that together compute the result. Reports the first threshold that they miss. */
void thresholds_check(const TrialSetup *setup, const GPtrArray *parts, Findings *findings, GError **error);

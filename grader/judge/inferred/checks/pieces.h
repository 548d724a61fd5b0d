/* An elementwise job may be done in pieces: each launch with buffers of its own, or the same ones refilled.
 */
#pragma once

#include "grader/judge/inferred/replay/proposal.h"

/* Returns a Proposal for each of the episodes, which are single launches, if they are such pieces and add up
 * to the whole. Otherwise returns NULL. */
GPtrArray *pieces_find(const TrialSetup *setup, const GPtrArray *launches);

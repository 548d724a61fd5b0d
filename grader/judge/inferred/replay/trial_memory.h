/* The GPU memory of a replay. It is the program's own, except that the inputs are a trial's, and so is all
 * that follows from them. Whoever drives the replay reports each thing that the host does, with the program's
 * bytes. */
#pragma once

#include "grader/judge/inferred/replay/problem.h"

typedef struct TrialMemory TrialMemory;

/* The memory as it was before the launch `first`. It borrows the binding. */
TrialMemory *trial_memory_new(const Binding *binding, const Problem *problem, const TraceStep *first);
void trial_memory_free(TrialMemory *self);

DeviceMemory *trial_memory_device(const TrialMemory *self);

void trial_memory_fill(TrialMemory *self, Span to, uint8_t value);
/* What the host had fetched and now sends back unchanged is replaced by the trial's values. `from` is 0 where
 * it stored the bytes itself. */
void trial_memory_upload(TrialMemory *self, Span to, uint64_t from, const uint8_t *bytes);
/* `bytes` may be NULL if the host can reach neither side. */
void trial_memory_copy(TrialMemory *self, Span to, uint64_t from, const uint8_t *bytes);
/* The host has `bytes` at `to`, where it would have had the trial's values of the span. */
void trial_memory_show(TrialMemory *self, Span from, uint64_t to, const uint8_t *bytes);

/* Before a launch. `snapshot` is the program's memory, which shows what the host wrote where it shares it. */
void trial_memory_prepare(TrialMemory *self, const GArray *snapshot);
/* After it. */
void trial_memory_look_for_second_copy(TrialMemory *self, const GArray *reads);
void trial_memory_note_launch(TrialMemory *self, const GArray *reads, const GArray *writes, bool is_episodes);

/* Whether a part of an input that had been used was overwritten with the value that it had, by a reset or
 * among other data. It may be the input again, or a coincidence. */
bool trial_memory_is_ambiguous(const TrialMemory *self);

/* Whether a launch was seen to read the program's own inputs, from a copy that the trial does not replace. */
bool trial_memory_has_second_copy(const TrialMemory *self);

/* The output's allocation, with each byte as the episode last wrote it. The caller frees it. */
uint8_t *trial_memory_output(const TrialMemory *self);

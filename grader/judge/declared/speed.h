/* Points for speed: the time of a right program's optimised kernels on a GPU, over that of the reference's.
 *
 * The program runs as usual, in its sandbox, but each of its launches goes straight to the GPU with the
 * optimised build's PTX. Only those launches are timed. */
#pragma once

#include "grader/judge/declared/sitting.h"

/* One side's times so far, in milliseconds. */
typedef struct {
    double best, second_best;
} SpeedTimes;

/* Whether the noise in these times is too small to matter to the case's points. */
bool speed_is_settled(const Case *c, SpeedTimes own, SpeedTimes reference);

/* Times each case that has a `speed` and a right output, or else marks it as undecided. */
void speed_judge(Examination *examination, const Exercise *exercise, const Sitting *sittings,
                 const char *scratch);

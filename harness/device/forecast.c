/* Foresees that a launch will pass its limit, so that it can be refused without reaching it.
 *
 * The warps that have ended only raise the suspicion, because later blocks may well be idle. It is settled
 * by rehearsing a sample of those blocks: they run unchecked, and store nothing in global memory. Where they
 * cannot be rehearsed, several busy blocks and a wide margin have to do. */
#include "harness/device/forecast.h"

enum {
    FIRST_LOOK = 128,        /* parts of the limit */
    BUDGET = 32,             /* likewise, for all the samples of one look */
    LARGEST_SCALE = 1 << 29, /* a higher limit makes neither of them larger */
    /* For a forecast without rehearsals. The first block may take all the work from a queue. */
    LEAST_BLOCKS = 4,
    LEAST_STEPS = 1 << 24,
    MARGIN = 4,
};

static uint64_t part_of_limit(const Simulator *simulator, unsigned parts) {
    return MIN(simulator->options->limits.launch_steps, LARGEST_SCALE) / parts;
}

/* At least this many steps, if the blocks between two samples take as long as the shorter of them. */
static double sample_blocks(const Simulator *simulator, uint64_t first, uint64_t count, double usual_steps,
                            double room, bool *is_unclear) {
    const double budget = (double)part_of_limit(simulator, BUDGET);
    const double enough = MIN(usual_steps, MAX(2 * room / (double)count, budget / FORECAST_MOST_SAMPLES));
    const uint64_t samples = MIN((uint64_t)CLAMP(budget / enough, 1, FORECAST_MOST_SAMPLES), count);
    if (enough > room / 2)
        return 0; /* a rehearsal would take nearly as long as going on */
    double total = 0, previous = enough;
    for (uint64_t i = 1, done = 0; i <= samples; i++) {
        const uint64_t gap = count / samples,
                       reached = i == samples ? count : gap * i - forecast_jitter(i, gap);
        uint64_t steps;
        *is_unclear = !launch_rehearse_block(simulator, first + reached - 1, (uint64_t)enough, &steps);
        if (*is_unclear)
            return total;
        const double sampled = MIN((double)steps, enough);
        total += MIN(previous, sampled) * (double)(reached - done);
        previous = sampled;
        done = reached;
    }
    return total;
}

bool forecast_passes_limit(Simulator *simulator, uint64_t next_block) {
    const uint64_t limit = simulator->options->limits.launch_steps, steps = simulator->outcome.steps;
    const uint64_t blocks_left = dim3_volume(simulator->launch->grid) - next_block;
    if (simulator->blocks ||
        steps < MAX(part_of_limit(simulator, FIRST_LOOK), 2 * simulator->steps_at_forecast) || steps >= limit)
        return false;
    simulator->steps_at_forecast = steps;
    const double usual_steps =
        (double)simulator->ended_warp_steps / (double)simulator->ended_warps * simulator->block_warps;
    const double room = (double)(limit - steps);
    const double expected = usual_steps * (double)blocks_left;
    bool is_unclear = false;
    return expected > room &&
           (sample_blocks(simulator, next_block, blocks_left, usual_steps, room, &is_unclear) > room ||
            (is_unclear && next_block > LEAST_BLOCKS && steps >= LEAST_STEPS && expected > MARGIN * room));
}

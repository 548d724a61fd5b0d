/* The inputs of trials. */
#include "grader/judge/trial.h"

#define SMALL_MAGNITUDE 99

static Problem *problem_new(const Exercise *exercise, size_t size) {
    Problem *problem = g_new0(Problem, 1);
    problem->size = size;
    problem->input_count = exercise->input_count;
    for (unsigned i = 0; i < exercise->input_count; i++)
        problem->inputs[i] = g_new(int32_t, size);
    problem->expected = g_new0(int32_t, size);
    return problem;
}

static Problem *solve(const Exercise *exercise, Problem *problem) {
    exercise->oracle(&(OracleCall){problem->size, (const void *const *)problem->inputs,
                                   (void *const[]){problem->expected}, NULL, NULL});
    return problem;
}

void problem_free(Problem *problem) {
    if (!problem)
        return;
    for (unsigned i = 0; i < problem->input_count; i++)
        g_free(problem->inputs[i]);
    g_free(problem->expected);
    g_free(problem);
}

Problem *problem_in_snapshot(const Exercise *exercise, const Binding *binding, const GArray *snapshot,
                             size_t size) {
    Problem *problem = problem_new(exercise, size);
    for (unsigned i = 0; i < exercise->input_count; i++)
        binding_load(binding, &binding->inputs[i], snapshot, size, problem->inputs[i]);
    return solve(exercise, problem);
}

static int32_t draw(GRand *random, int64_t least, int64_t most) {
    return (int32_t)(least + (int64_t)(g_rand_int(random) % (uint64_t)(most - least + 1)));
}

static int32_t within(const Input *input, int32_t value) {
    return CLAMP(value, input->min, input->max);
}

/* The first edge cases have one value throughout; the later ones mix them. */
static int32_t edge_value(GRand *random, const Input *input, unsigned number) {
    const int32_t edges[] = {within(input, 0), input->min, input->max, within(input, 1), within(input, -1)};
    enum { UNIFORM_CASES = 3 };
    return edges[number < UNIFORM_CASES ? number : (unsigned)draw(random, 0, G_N_ELEMENTS(edges) - 1)];
}

Problem *problem_for_trial(const Exercise *exercise, size_t size, uint64_t seed, unsigned number) {
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)(seed >> 32), number}, 3);
    Problem *problem = problem_new(exercise, size);
    for (unsigned i = 0; i < exercise->input_count; i++) {
        const Input *input = &exercise->inputs[i];
        for (size_t j = 0; j < size; j++)
            problem->inputs[i][j] = number < problem_small_trials(exercise)
                                        ? draw(random, within(input, 1), within(input, SMALL_MAGNITUDE))
                                    : number < exercise->trials.random
                                        ? draw(random, input->min, input->max)
                                        : edge_value(random, input, number - exercise->trials.random);
    }
    return solve(exercise, problem);
}

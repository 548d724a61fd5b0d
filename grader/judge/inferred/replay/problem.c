#include "grader/judge/inferred/replay/problem.h"

#include <string.h>
#include <sys/mman.h>

#include "grader/course/oracle_guard.h"

enum { SMALL_MAGNITUDE = 99, FEWEST_SMALL_VALUES = 3 };

/* In a large trial, the faults of small pages would take as long as all the rest. */
void *problem_allocate(size_t size_bytes) {
    enum { PAGE_BYTES = 4096, LARGE_BYTES = 4 << 20 };
    uint8_t *bytes = g_malloc0(size_bytes);
    if (size_bytes >= LARGE_BYTES)
        madvise(bytes - (uintptr_t)bytes % PAGE_BYTES, size_bytes, MADV_HUGEPAGE);
    return bytes;
}

static Problem *problem_new(const Arrays *arrays, size_t size) {
    Problem *problem = g_new0(Problem, 1);
    problem->size = size;
    problem->input_count = arrays->input_count;
    for (unsigned i = 0; i < arrays->input_count; i++)
        problem->inputs[i] = problem_allocate(array_count(&arrays->inputs[i], size) * sizeof(double));
    problem->expected = problem_allocate(size * sizeof(double));
    return problem;
}

void problem_free(Problem *problem) {
    if (!problem)
        return;
    for (unsigned i = 0; i < problem->input_count; i++)
        g_free(problem->inputs[i]);
    g_free(problem->expected);
    g_free(problem->tolerances);
    g_free(problem);
}

static void *guarded_zeros(size_t size_bytes) {
    return oracle_guard_lay(problem_allocate(size_bytes + ORACLE_GUARD_BYTES), size_bytes);
}

void problem_solve(Problem *problem, const Exercise *exercise) {
    const Arrays *arrays = &exercise->arrays;
    size_t size = problem->size;
    void *inputs[MAX_INPUTS] = {NULL};
    for (unsigned i = 0; i < arrays->input_count; i++) {
        Place input = place_packed(&arrays->inputs[i]);
        size_t count = array_count(input.array, size);
        inputs[i] = guarded_zeros(count * input.stride);
        place_store(&input, inputs[i], count, problem->inputs[i]);
        /* The problem holds what the type can. */
        place_load(&input, inputs[i], count, problem->inputs[i]);
    }
    Place output = place_packed(&arrays->output);
    g_autofree void *answer = guarded_zeros(size * output.stride);
    g_free(problem->tolerances);
    problem->tolerances = guarded_zeros(size * sizeof(double));
    const size_t *dimensions = arrays->resizable ? &size : arrays->dimensions;
    exercise->oracle.answer(&(OracleCall){arrays->dimension_count == 1 ? dimensions[0] : size,
                                          (const void *const *)inputs, &answer, dimensions,
                                          problem->tolerances, NULL, NULL});
    place_load(&output, answer, size, problem->expected);
    problem->oracle_overran = !oracle_guard_holds(answer, size * output.stride) ||
                              !oracle_guard_holds(problem->tolerances, size * sizeof(double));
    for (unsigned i = 0; i < arrays->input_count; i++)
        g_free(inputs[i]);
}

Problem *problem_in_snapshot(const Exercise *exercise, const Binding *binding, const GArray *snapshot,
                             size_t size) {
    Problem *problem = problem_new(&exercise->arrays, size);
    for (unsigned i = 0; i < binding->input_count; i++) {
        const Place *input = &binding->inputs[i];
        place_load(input, place_first_bytes(input, snapshot), array_count(input->array, size),
                   problem->inputs[i]);
    }
    problem_solve(problem, exercise);
    return problem;
}

static double draw_whole(GRand *random, double least, double most) {
    return least + (double)(g_rand_int(random) % (uint64_t)(most - least + 1));
}

static double within(const Array *input, double value) {
    return CLAMP(value, input->min, input->max);
}

static double any_value(GRand *random, const Array *input) {
    return input->type->is_floating ? g_rand_double_range(random, input->min, input->max)
                                    : draw_whole(random, input->min, input->max);
}

/* In a range with hardly any of them, a wrong index would find the same value. */
static double small_value(GRand *random, const Array *input) {
    double least = ceil(within(input, 1)), most = floor(within(input, SMALL_MAGNITUDE));
    if (most - least + 1 < FEWEST_SMALL_VALUES)
        least = ceil(within(input, -SMALL_MAGNITUDE));
    return most - least + 1 < FEWEST_SMALL_VALUES ? any_value(random, input)
                                                  : draw_whole(random, least, most);
}

/* The first edge cases have one value throughout; the later ones mix them. */
static double edge_value(GRand *random, const Array *input, unsigned number) {
    const double edges[] = {within(input, 0), input->min, input->max, within(input, 1), within(input, -1)};
    enum { UNIFORM_CASES = 3 };
    return edges[number < UNIFORM_CASES ? number : g_rand_int(random) % G_N_ELEMENTS(edges)];
}

/* Among large values, a fraction that is cut off would hide within the tolerance. */
static double fraction(GRand *random, const Array *input) {
    bool has_fractions = input->type->is_floating && within(input, 0) < within(input, 1);
    return has_fractions ? g_rand_double_range(random, within(input, 0), within(input, 1))
                         : any_value(random, input);
}

/* A maximum that skips the first or the last input is wrong only when that one stands out. */
static double value_with_outliers(GRand *random, const Array *input, size_t index, bool greatest_is_last) {
    double value = input->min / 4 + any_value(random, input) / 4, quarter = input->max / 4 - input->min / 4;
    bool is_last = index == input->count - 1;
    value += input->min / 2 + (index > 0 && !is_last ? 1.5 : is_last == greatest_is_last ? 3 : 0) * quarter;
    return within(input, input->type->is_floating ? value : round(value));
}

static unsigned outlier_trials(const Exercise *exercise) {
    return arrays_are_reduced(&exercise->arrays) ? 2 : 0;
}

unsigned problem_trial_count(const Exercise *exercise) {
    bool has_floats = false;
    for (unsigned i = 0; i < exercise->arrays.input_count; i++)
        has_floats |= exercise->arrays.inputs[i].type->is_floating;
    return exercise->trials.random + exercise->trials.edge + outlier_trials(exercise) + has_floats;
}

static double value_for_trial(GRand *random, const Exercise *exercise, const Array *input, size_t index,
                              unsigned number) {
    const Trials *trials = &exercise->trials;
    if (number < trials->random)
        return number < problem_small_trials(exercise) ? small_value(random, input)
                                                       : any_value(random, input);
    number -= trials->random;
    if (number < trials->edge)
        return edge_value(random, input, number);
    number -= trials->edge;
    return number < outlier_trials(exercise) ? value_with_outliers(random, input, index, number == 0)
                                             : fraction(random, input);
}

Problem *problem_for_trial(const Exercise *exercise, size_t size, uint64_t seed, unsigned number) {
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)(seed >> 32), number}, 3);
    Problem *problem = problem_new(&exercise->arrays, size);
    for (unsigned i = 0; i < problem->input_count; i++) {
        const Array *input = &exercise->arrays.inputs[i];
        for (size_t j = 0; j < array_count(input, size); j++)
            problem->inputs[i][j] = value_for_trial(random, exercise, input, j, number);
    }
    problem_solve(problem, exercise);
    return problem;
}

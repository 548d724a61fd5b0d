/* The search for the binding that best fits what a program did, and what is then known about it. */
#pragma once

#include "grader/binding/delivery.h"
#include "grader/trial/trial.h"

typedef struct {
    Binding binding;
    size_t size;         /* the number of elements that the program works on */
    size_t written;      /* of those */
    size_t arrived;      /* of those written, how many reach the host */
    size_t fit;          /* how much of the arrays the episode does touch */
    size_t own_mistakes; /* elements that are wrong or unwritten in the program's own run */
    bool inputs_unset;   /* some had no value when the episode began */
    bool is_corner;      /* the program works on larger arrays, of which these are a part */
    Delivery delivery;

    Trial *own_trial;    /* a replay on the program's own inputs, if those show a mistake */
    Trial *first_trial;  /* on the first of our inputs */
    Trial *failed_trial; /* the first, on our inputs, that failed */
    bool computes_right; /* on its own inputs and all of ours, in its own launch shape */
} Attempt;

/* `episodes` is an array of Episode *. `arrays` are the exercise's own, or a copy with other types, which the
 * attempt borrows. `size` is the number of results wanted.
 * Returns NULL when no binding can even be proposed. */
Attempt *attempt_find_best(const Judging *judging, const GPtrArray *episodes, const Arrays *arrays,
                           size_t size);
void attempt_free(Attempt *attempt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

static inline const Step *attempt_last_launch(const Attempt *attempt) {
    return episode_last_launch(attempt->binding.episode);
}

/* Whether it is known to be right, or there is something to show for its being wrong. */
static inline bool attempt_is_conclusive(const Attempt *attempt) {
    return attempt->computes_right || attempt->inputs_unset ||
           (attempt->own_trial && !attempt->own_trial->passed) || attempt->failed_trial;
}

/* Replays it on the inputs of the exercise's numbered trial. */
Trial *attempt_try(const Judging *judging, const Attempt *attempt, unsigned number, Variation variation);

/* It has passed its first trial. */
bool attempt_is_one_threads_work(const Attempt *attempt);

/* The first trial under one of the exercise's other launch shapes that fails, or NULL. */
Trial *attempt_try_shapes(const Judging *judging, const Attempt *attempt);

static inline bool attempt_succeeds(const Attempt *attempt, size_t size) {
    return attempt && attempt->computes_right && attempt->size == size && !attempt->is_corner &&
           attempt->arrived == size;
}

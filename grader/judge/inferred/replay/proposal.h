/* The search for the binding that best fits what a program did, and what is then known about it. */
#pragma once

#include "grader/judge/inferred/binding/delivery.h"
#include "grader/judge/inferred/replay/trial.h"

typedef struct {
    Binding binding;
    size_t size;         /* the number of elements that the program works on */
    size_t written;      /* of those */
    size_t arrived;      /* of those written, how many reach the host */
    size_t fit;          /* how much of the arrays the episode does touch */
    size_t own_mistakes; /* elements that are wrong or unwritten in the program's own run */
    bool inputs_unset;   /* some had no value when the episode began */
    bool stands_alone;   /* its episode is no stage or chunk of some larger work */
    bool is_final;       /* no later kernel goes on with its output */
    bool has_live_host;  /* in its trials, which it fails with a recorded one */
    bool is_corner;      /* the program works on larger arrays, of which these are a part */
    Delivery delivery;

    Trial *own_trial;    /* a replay on the program's own inputs, if those show a mistake */
    Trial *first_trial;  /* on the first of our inputs */
    Trial *failed_trial; /* the first, on our inputs, that failed */
    bool computes_right; /* on its own inputs and all of ours, in its own launch shape */
} Proposal;

/* `episodes` is an array of Episode *. `arrays` are the exercise's own, or a copy with other types, which the
 * proposal borrows. `size` is the number of results wanted.
 * Returns NULL when no binding can even be proposed. */
Proposal *proposal_find_best(const TrialSetup *setup, const GPtrArray *episodes, const Arrays *arrays,
                             size_t size);
/* The same for one episode, with the exercise's own arrays. */
Proposal *proposal_find_in(const TrialSetup *setup, const Episode *episode, size_t size);
void proposal_free(Proposal *proposal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

static inline const TraceStep *proposal_last_launch(const Proposal *proposal) {
    return episode_last_launch(proposal->binding.episode);
}

/* Whether it is known to be right, or there is something to show for its being wrong. */
static inline bool proposal_is_conclusive(const Proposal *proposal) {
    return proposal->computes_right || proposal->inputs_unset ||
           (proposal->own_trial && !proposal->own_trial->passed) || proposal->failed_trial;
}

/* Right values that never arrive, and that other kernels go on with, may be only a stage on the way. */
static inline bool proposal_is_right_answer(const Proposal *proposal) {
    return proposal->computes_right && (proposal->is_final || proposal->arrived == proposal->size);
}

/* Replays it on the inputs of the exercise's numbered trial. */
Trial *proposal_try(const TrialSetup *setup, const Proposal *proposal, unsigned number, Variation variation);

/* It has passed its first trial. */
bool proposal_is_one_threads_work(const Proposal *proposal);

/* The first trial under one of the exercise's other launch shapes that fails, or NULL. */
Trial *proposal_try_shapes(const TrialSetup *setup, const Proposal *proposal);

static inline bool proposal_succeeds(const Proposal *proposal, size_t size) {
    return proposal && proposal->computes_right && proposal->size == size && !proposal->is_corner &&
           proposal->arrived == size;
}

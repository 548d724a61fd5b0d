/* One program's go at one case: its run, the comparison, and the further runs that settle any doubt. */
#pragma once

#include "grader/judge/declared/answer_key.h"
#include "grader/judge/examination.h"

/* sitting_parcel.c must know of each pointer in it. */
typedef struct {
    Run *run; /* the ordinary one; NULL if that was in another process */
    RunEnd end;
    bool launched, kernel_used_memory;
    uint64_t kernel_steps;
    char *lacked_file; /* see run_lacked_file() */
    Comparison comparison;
    Findings *findings;  /* without echoes, wherever they lie */
    Findings *inherited; /* see inherited.h */
    SandboxLayers layers;
    bool ended_as_planned;
    bool is_too_large;    /* a launch was, so the examination has an error */
    uint64_t calls;       /* that the run made; only where there is a GPU */
    bool rests_on_guards; /* only the GPU ran its largest launches, and no mistake was found */
    bool is_in_step;      /* it has a race, and its runs keep the warps in step */
    /* These are settled only for an output that would earn points. */
    Authorship authorship;
    bool case_cannot_tell; /* not even the reference's answer is shown to come from its kernels */
    Location library_uses[LIBRARY_COUNT]; /* the run's */
} Sitting;

/* Sets the examination's error if the case cannot be judged. */
Sitting sitting_take(Examination *examination, const KeyEntry *entry, uint64_t seed, const char *scratch);

/* Takes the cases ahead, where cores are free. Returns a parcel or NULL for each; see head_start.h. */
GPtrArray *sitting_take_ahead(const Examination *examination, const AnswerKey *key, uint64_t seed);
Sitting sitting_receive(Examination *examination, const KeyEntry *entry, const cJSON *parcel);

/* The ordinary run of a sitting that was received. The caller frees it. */
Run *sitting_run_again(const Sitting *sitting, const Examination *examination, const Task *task,
                       const char *scratch);

void sitting_clear(Sitting *sitting);

#include "grader/judge/declared/declared.h"

#include "grader/course/submission.h"
#include "grader/judge/declared/attribution.h"
#include "grader/judge/declared/early_frees.h"
#include "grader/judge/declared/method.h"
#include "grader/judge/declared/parameter_order.h"
#include "grader/judge/declared/sitting.h"
#include "grader/judge/declared/speed.h"
#include "grader/judge/library_rules.h"
#include "grader/judge/tracing.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

/* What the cases so far show, taken together. */
typedef struct {
    Examination *examination;
    const Exercise *exercise;
    Observations *observed;
    Sitting *sittings;
    const Sitting *shown; /* the one whose run the examination keeps, or NULL */
    int shown_rank;       /* of the examination's run */
    const Task *cheapest; /* among the cases that got as far as a launch, preferring those that pass */
    double cheapest_cost;
    bool launched_in_vain; /* kernels ran in a case that failed */
} Review;

static bool starter_builds(const Submission *submission, const Exercise *exercise) {
    g_autofree char *path = exercise_starter_path(exercise),
                    *scratch = scratch_subfolder(submission->scratch, "starter", NULL);
    g_autoptr(SourceSet) source = submission_read_one(exercise, path, NULL);
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(GError) error = NULL;
    BuildRequest request = answer_key_build_request(exercise->key, exercise);
    request.source = source;
    request.toolchain = submission->machine->toolchain;
    request.scratch = scratch;
    Program *program =
        source && scratch ? program_build(&request, findings, &(SandboxLayers){0}, &error) : NULL;
    bool builds = program != NULL;
    program_free(program);
    return builds;
}

static void report_wrong_output(Findings *findings, const Case *c, const Sitting *sitting,
                                const Findings *staffs, const Findings *references) {
    Finding *finding =
        c->is_hidden ? findings_add(findings, FINDING_WRONG_RESULT, 0, "the hidden case `%s` fails", c->id)
                     : findings_add(findings, FINDING_WRONG_RESULT, 0, "the case `%s` fails: %s", c->id,
                                    sitting->comparison.reason);
    for (guint i = 0; i < findings_count(staffs) && !c->is_hidden; i++) {
        const Finding *sign = findings_at(staffs, i);
        if (criteria_can_lose_result(sign->id) && !findings_find(references, sign->id, sign->location))
            finding_relate(finding, sign->location, "%s", sign->message);
    }

    finding_hint(finding,
                 c->is_hidden
                     ? "think of sizes and values that the other cases leave out"
                     : "follow this case through your code: its size, its first and last block, its values");
}

/* A launch that is refused costs the result only where it costs a case. */
static void demote_harmless(Findings *findings) {
    for (guint i = findings_count(findings); i-- > 0;) {
        const Finding *finding = findings_at(findings, i);
        if (criterion_of(finding->id) != CRITERION_RESULT)
            continue;
        findings_advise(findings, "harmless-failure", finding->location,
                        "%s; the output is right all the same", finding->message);
        g_ptr_array_remove_index(findings->mistakes, i);
    }
}

/* The student is shown the first case that fails, or else the first; and never a hidden one. */
static void keep_run_to_show(Review *review, const Task *task, Sitting *sitting) {
    int rank = task->of->is_hidden ? 0 : sitting->comparison.is_right ? 1 : 2;
    if (rank <= review->shown_rank) {
        g_clear_pointer(&sitting->run, run_free);
        return;
    }
    review->shown = sitting;
    review->shown_rank = rank;
    run_free(review->examination->run);
    review->examination->run = g_steal_pointer(&sitting->run);
    review->examination->invocation = task_run_options(task, NULL).invocation;
}

static void note_what_was_tested(Review *review, const KeyEntry *entry, const Sitting *sitting) {
    const Task *task = entry->task;
    bool is_right = sitting->comparison.is_right, launched = sitting->launched;
    review->observed->memory_tested |=
        (sitting->kernel_used_memory || ((is_right || entry->needs_no_memory) && launched)) &&
        sitting->end != RUN_CUT_SHORT;
    review->observed->cleanup_tested |= sitting->ended_as_planned && launched;
    review->launched_in_vain |= !is_right && sitting->kernel_used_memory;
    double cost = (double)sitting->kernel_steps + (is_right ? 0 : 1e18);
    if (launched && sitting->end != RUN_CUT_SHORT && (!review->cheapest || cost < review->cheapest_cost)) {
        review->cheapest = task;
        review->cheapest_cost = cost;
    }
}

static bool is_explained(const Sitting *failed, const Findings *students) {
    return findings_have(students, criteria_can_spoil_result) ||
           (failed->end == RUN_CRASHED && criteria_have_finding(students, CRITERION_MEMORY_SAFETY));
}

static void record_case(Review *review, unsigned index, const char *scratch) {
    Outcome *outcome = review->examination->outcome;
    const KeyEntry *entry = &review->exercise->key->entries[index];
    const Case *c = entry->task->of;
    Sitting *sitting = &review->sittings[index];
    g_autoptr(Findings) students = findings_new(), staffs = findings_new();
    attribution_sort(sitting->findings, entry->reference.program ? entry->findings : NULL, sitting->inherited,
                     students, staffs);
    /* Only a reference, or a driver of our own, shows that the staff's code is sound. */
    if (entry->reference.program || review->exercise->function)
        early_frees_blame(staffs, entry->findings, students);
    if (sitting->comparison.is_right)
        demote_harmless(students);
    else if (!is_explained(sitting, students) && !review->examination->error)
        report_wrong_output(students, c, sitting, staffs, entry->findings);
    if (!sitting->comparison.is_right && !c->is_hidden && sitting->lacked_file &&
        findings_count(students) > 0)
        finding_note(findings_at(students, 0), "the program asked for %s, which this case does not have",
                     sitting->lacked_file);
    findings_merge(outcome->staff_findings, staffs);
    outcome_add_findings(outcome, students, c);
    /* The values in a thread would give a hidden case away. */
    if (!c->is_hidden)
        tracing_follow_case(review->examination, c, sitting->kernel_steps,
                            task_run_options(entry->task, scratch));
    note_what_was_tested(review, entry, sitting);
    keep_run_to_show(review, entry->task, sitting);
}

/* Such a case does not keep the others from being judged. */
static void postpone_if_meant_for_gpu(Review *review, unsigned index) {
    const KeyEntry *entry = &review->exercise->key->entries[index];
    const Case *c = entry->task->of;
    Examination *examination = review->examination;
    Sitting *sitting = &review->sittings[index];
    char **undecided = &examination->outcome->cases[index].undecided;
    if (sitting->is_too_large && (entry->is_too_large || case_is_timed(c))) {
        *undecided =
            g_strconcat(examination->error->message, examination->gpu ? "" : ", or grade on a GPU", NULL);
        g_clear_error(&examination->error);
    } else if (entry->is_too_large && sitting->comparison.is_right && !entry->task->function &&
               case_expects_reference(c)) {
        *undecided =
            g_strdup("the reference's output is not known, because it is too large to run without a GPU");
    }
    if (*undecided)
        sitting->comparison.is_right = false;
}

/* Guarded values come from PTX that we rewrote, so they alone do not show that a program is wrong. */
static void doubt_guarded_failures(const Review *review) {
    const Case *failed = NULL;
    for (unsigned i = 0; i < review->exercise->case_count; i++) {
        const Sitting *sitting = &review->sittings[i];
        if (sitting->comparison.is_right || review->examination->outcome->cases[i].undecided)
            continue;
        if (!sitting->rests_on_guards)
            return;
        failed = &review->exercise->cases[i];
    }
    if (failed)
        error_unmodelled(
            &review->examination->error,
            "the case `%s` fails with no mistake in sight, but only the GPU ran its largest launches",
            failed->id);
}

static bool is_trivial(const KeyEntry *entry) {
    return key_entry_model(entry) && key_entry_model(entry)->fed->len <= FEW_WORDS;
}

static void disown(Review *review, unsigned index) {
    Sitting *sitting = &review->sittings[index];
    const Case *c = &review->exercise->cases[index];
    const char *why = sitting->authorship == MADE_WITHOUT_KERNELS
                          ? "the output is the same whatever the kernels store"
                          : "the kernels do not work the output out from the inputs";
    comparison_clear(&sitting->comparison);
    sitting->comparison = comparison_wrong("%s", why);
    g_autoptr(Findings) findings = findings_new();
    Finding *finding = findings_add(findings, FINDING_HOST_COMPUTED, 0,
                                    "the answer does not come from the kernels: %s", why);
    library_rules_note_uncredited(review->exercise, sitting->library_uses, finding);
    finding_hint(
        finding,
        "compute it in a kernel, and hand on what you copy back; the host may only finish a sum, or carry a "
        "few values from one kernel to the next");
    outcome_add_findings(review->examination->outcome, findings, c);
}

/* A right program may leave a tiny case to the host, so each case is judged in the light of the others. */
static void settle_authorship(Review *review) {
    const AnswerKey *key = review->exercise->key;
    const Case *on_host = NULL, *unclear = NULL;
    bool is_proven = false;
    for (unsigned i = 0; i < key->count; i++) {
        const Sitting *sitting = &review->sittings[i];
        if (!sitting->comparison.is_right || sitting->case_cannot_tell)
            continue;
        is_proven |= sitting->authorship == MADE_BY_KERNELS && !is_trivial(&key->entries[i]);
        if (sitting->authorship != MADE_BY_KERNELS && !is_trivial(&key->entries[i]))
            *(sitting->authorship == MADE_UNCLEARLY ? &unclear : &on_host) = key->entries[i].task->of;
    }
    bool is_cheat = on_host && !is_proven;
    if (!is_cheat && (on_host || unclear)) {
        error_unmodelled(
            &review->examination->error,
            "the output of the case `%s` is right, but it is unclear whether the kernels made it: %s",
            (on_host ? on_host : unclear)->id,
            on_host ? "they make that of other cases, and here the host seems to"
                    : "they read little of the inputs as the reference's kernels get them, or hand on "
                      "what the host gave them");
        return;
    }
    for (unsigned i = 0; i < key->count; i++) {
        Sitting *sitting = &review->sittings[i];
        bool is_hosts =
            sitting->authorship == MADE_WITHOUT_KERNELS || sitting->authorship == MADE_BEFORE_KERNELS;
        bool is_excused = sitting->case_cannot_tell || is_proven || review->launched_in_vain;
        if (sitting->comparison.is_right && (is_cheat || (is_hosts && !is_excused)))
            disown(review, i);
        else if (!sitting->comparison.is_right && (is_cheat || is_hosts))
            sitting->comparison.right_share = 0;
    }
}

/* Only a right result is measured. */
static void check_method(const Review *review, const char *scratch) {
    const Exercise *exercise = review->exercise;
    for (unsigned i = 0; i < exercise->case_count; i++)
        if (!review->sittings[i].comparison.is_right)
            return;
    Examination *examination = review->examination;
    unsigned measured = exercise->thresholds.measured_case;
    const Task *task = exercise->key->entries[measured].task;
    RunOptions options = task_run_options(task, scratch);
    options.keeps_warps_in_step = review->sittings[measured].is_in_step;
    g_autoptr(Findings) findings = findings_new();
    method_check(examination->program, task, options, findings, &examination->error);
    outcome_add_findings(examination->outcome, findings, task->of);
}

static void hand_over(const Review *review, unsigned index, CaseOutcome *result) {
    const Comparison *comparison = &review->sittings[index].comparison;
    result->passed = comparison->is_right;
    result->right_share = comparison->right_share;
    if (review->exercise->cases[index].is_hidden)
        return;
    result->reason = g_strdup(comparison->reason);
    result->where = g_strdup(comparison->where);
    result->expected = g_strdup(comparison->expected);
    result->actual = g_strdup(comparison->actual);
}

/* A leak in an early case is not the place to start when a later case fails. */
static int leaks_last(const void *a, const void *b) {
    return ((*(Finding *const *)a)->id == FINDING_LEAK) - ((*(Finding *const *)b)->id == FINDING_LEAK);
}

void declared_examine(Examination *examination, const Submission *submission, const Exercise *exercise,
                      uint64_t seed, Observations *observed) {
    const AnswerKey *key = exercise->key;
    Outcome *outcome = examination->outcome;
    if (!examination->program) {
        if (attribution_doubts_build(outcome->findings))
            attribution_explain_build(exercise, outcome->findings,
                                      key->reference || starter_builds(submission, exercise),
                                      &examination->error);
        return;
    }
    g_autofree Sitting *sittings = g_new0(Sitting, key->count);
    Review review = {
        .examination = examination, .exercise = exercise, .observed = observed, .sittings = sittings};
    g_autoptr(GPtrArray) parcels = sitting_take_ahead(examination, key, seed);
    for (unsigned i = 0; i < key->count && !examination->error; i++) {
        sittings[i] = parcels->pdata[i]
                          ? sitting_receive(examination, &key->entries[i], parcels->pdata[i])
                          : sitting_take(examination, &key->entries[i], seed, submission->scratch);
        record_case(&review, i, submission->scratch);
        postpone_if_meant_for_gpu(&review, i);
    }
    if (review.shown && !examination->run)
        examination->run = sitting_run_again(review.shown, examination,
                                             key->entries[review.shown - sittings].task, submission->scratch);
    if (!examination->error)
        doubt_guarded_failures(&review);
    if (!examination->error)
        settle_authorship(&review);
    if (!examination->error)
        check_method(&review, submission->scratch);
    if (!examination->error && review.cheapest && outcome_find_undecided_case(outcome) < 0)
        observed->error_handling = error_handling_judge(
            exercise, examination->program, key->reference,
            task_run_options(review.cheapest, submission->scratch), outcome->findings, &examination->error);
    g_ptr_array_sort(outcome->findings->mistakes, leaks_last);
    bool fails_a_case = false;
    for (unsigned i = 0; i < key->count; i++) {
        fails_a_case |= !sittings[i].comparison.is_right && !outcome->cases[i].undecided;
        hand_over(&review, i, &outcome->cases[i]);
    }
    speed_judge(examination, exercise, sittings, submission->scratch);
    for (unsigned i = 0; i < key->count; i++)
        sitting_clear(&sittings[i]);
    if (exercise->function && fails_a_case && !examination->error)
        parameter_order_advise(exercise->function, examination->program->request.source, outcome->findings);
    if (examination->run)
        examination_show_run(examination, examination->run);
}

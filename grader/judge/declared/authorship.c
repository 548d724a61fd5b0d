#include "grader/judge/declared/authorship.h"

#include "harness/findings/error.h"

enum { LEAST_TELLING_WORDS = 8 };

/* Spoiled data goes to a GPU only under guards. */
static bool survives(const Performance *performance, Tampering tampering, const TrafficSummary *model,
                     const char *scratch, GError **error) {
    if (*error)
        return false;
    Traffic *traffic = traffic_new(tampering, model, 0);
    RunOptions options = task_run_options(performance->task, scratch);
    options.rehearsal = true;
    options.tap = traffic_tap(traffic);
    Run *run = task_run_disturbed(performance->program, options, performance->calls,
                                  performance->kernel_steps, error);
    g_auto(TrafficSummary) unused = traffic_finish(traffic);
    g_auto(Comparison) comparison = task_compare(performance->task, run);
    run_free(run);
    return comparison.is_right ||
           (performance->right_share < 1 && comparison.right_share >= performance->right_share);
}

/* Nearly all that the kernels gave the host is something else than the inputs that the host had given them.
 */
static bool is_relayed(const TrafficSummary *traffic) {
    return traffic->delivered[SHOWN_BY_HOST] > 4 * traffic->delivered[SHOWN_BY_NOBODY];
}

/* The kernels gave the host its inputs back and nothing new, which the model's do not. */
static bool only_returns_inputs(const TrafficSummary *traffic, const TrafficSummary *model) {
    return traffic->delivered[SHOWN_BY_NOBODY] == 0 &&
           traffic->delivered[SHOWN_AS_INPUT] > 2 * model->delivered[SHOWN_BY_HOST];
}

Authorship authorship_of(const Performance *performance, const TrafficSummary *model, bool model_is_run,
                         const char *scratch, GError **error) {
    /* Either alone could leave a right answer as it is: zeros a maximum, and noise a count of set flags. */
    if (survives(performance, TAMPER_TO_FLIP_ZEROS, NULL, scratch, error) &&
        survives(performance, TAMPER_TO_SCRAMBLE, NULL, scratch, error))
        return MADE_WITHOUT_KERNELS;
    const TrafficSummary *traffic = &performance->traffic;
    if (!model || model->fed->len <= LEAST_TELLING_WORDS)
        return model || !is_relayed(traffic) ? MADE_BY_KERNELS : MADE_UNCLEARLY;
    size_t inputs = model->fed->len, inputs_read = bag_count_common(traffic->fed, model->fed);
    bool reads_inputs = 2 * inputs_read >= inputs;
    if (!reads_inputs && is_relayed(traffic))
        return MADE_BEFORE_KERNELS;
    /* A kernel may read the inputs only for show, if the host has them too or supplies more besides. */
    bool host_had_a_hand = is_relayed(traffic) ||
                           traffic->fed->len - inputs_read > MIN(FEW_WORDS, inputs / 2) ||
                           traffic->returned_bytes >= inputs * sizeof(uint32_t) / 2;
    if (host_had_a_hand && (reads_inputs || performance->task->function) &&
        survives(performance, TAMPER_TO_VEIL_INPUTS, model, scratch, error))
        return MADE_BEFORE_KERNELS;
    return is_relayed(traffic) || only_returns_inputs(traffic, model) || (!reads_inputs && model_is_run)
               ? MADE_UNCLEARLY
               : MADE_BY_KERNELS;
}

bool authorship_is_blind_to_inputs(const Performance *reference, const char *scratch, GError **error) {
    return survives(reference, TAMPER_TO_VEIL_INPUTS, &reference->traffic, scratch, error);
}

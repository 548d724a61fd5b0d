#include "harness/runtime/libraries/thrust.h"

#include "harness/ptx/module.h"

/* Then what stands at the launch's line may be the student's own doing. */
static bool has_lambda_on_line(const Launch *launch) {
    for (guint i = 0; i < launch->module->functions->len; i++) {
        const PtxFunction *function = launch->module->functions->pdata[i];
        if (function->info.location == launch->location && !function->info.is_thrusts)
            return true;
    }
    return false;
}

/* NULL for a mistake that nobody outside the library can make. */
static const char *hint_for(const Finding *finding) {
    switch (finding->id) {
    case FINDING_OUT_OF_BOUNDS:
        return finding->allocation
                   ? "check where each range ends, that the output has room for every element, and "
                     "that each index is in range; Thrust never resizes a vector for you"
                   : NULL;
    case FINDING_UNINITIALIZED_READ:
        return finding->allocation
                   ? "give every element of the range a value first, and check where the range ends"
                   : NULL;
    case FINDING_HOST_POINTER_IN_KERNEL:
        return "an algorithm on the GPU needs GPU memory for all its ranges: use a device_vector, or a "
               "pointer from cudaMalloc";
    case FINDING_INVALID_POINTER:
        return "give each range its memory before this line; an empty device_vector has none";
    case FINDING_RACE:
    case FINDING_BARRIER_DIVERGENCE:
    case FINDING_BAD_MASK:
        return NULL;
    default:
        return finding->hint ? finding->hint : "check the ranges and the functor that this call is given";
    }
}

static void reword(Finding *finding, const char *hint) {
    g_autoptr(GRegex) thread = g_regex_new("^thread \\S+ of block \\S+", 0, 0, NULL);
    g_autofree char *message = finding->message, *kept_hint = g_strdup(hint);
    finding->message = g_regex_replace_literal(thread, message, -1, 0, "the library's kernel", 0, NULL);
    g_ptr_array_set_size(finding->notes, 0);
    finding_hint(finding, "%s", kept_hint);
}

void thrust_review_findings(const Launch *launch, Findings *findings) {
    if (!ptx_kernel_info(launch->kernel)->is_thrusts)
        return;
    findings_remove_advice_at(findings, launch->location);
    for (guint i = findings_count(findings); i-- > 0;) {
        Finding *finding = findings_at(findings, i);
        if (finding->location != launch->location || (finding->allocation && has_lambda_on_line(launch)))
            continue;
        const char *hint = hint_for(finding);
        if (hint)
            reword(finding, hint);
        else
            g_ptr_array_remove_index(findings->mistakes, i);
    }
}

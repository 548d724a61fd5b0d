#include "grader/judge/declared/other_order.h"

Comparison other_order_compare(const Program *program, const Task *task, RunOptions options, const Run *plain,
                               GError **error) {
    options.runs_backwards = true;
    Run *run = task_run_disturbed(program, options, plain->calls->len, plain->kernel_steps, error);
    g_auto(Comparison) comparison = task_compare(task, run);
    bool is_wrong = run->end == RUN_EXITED && !comparison.is_right;
    run_free(run);
    return is_wrong ? comparison_wrong(
                          "when the threads take their turns in another order, as they may on a GPU, %s",
                          comparison.reason)
                    : comparison_right();
}

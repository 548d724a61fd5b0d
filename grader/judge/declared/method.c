#include "grader/judge/declared/method.h"

#include <math.h>

#include "grader/judge/declared/parallelism.h"
#include "grader/judge/measures.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"

static Location first_launch(const Run *run) {
    for (guint i = 0; i < run->calls->len; i++)
        if (run_call(run, i)->kind == CALL_LAUNCH)
            return run_call(run, i)->shown_location;
    return 0;
}

/* The student's line that writes most to global memory. */
static Location busiest_store(const Run *run) {
    g_autoptr(GArray) lines = efficiency_lines(run->efficiency);
    Location busiest = 0;
    uint64_t most = 0;
    for (guint i = 0; i < lines->len; i++) {
        const EfficiencyLine *line = &g_array_index(lines, EfficiencyLine, i);
        uint64_t stores = line->counts.global_stores.requests + line->counts.global_atomics;
        if (stores > most && location_is_students(line->location))
            most = stores, busiest = line->location;
    }
    return busiest;
}

static bool is_parallel(const Parallelism *parallelism, double least, Findings *findings) {
    if (parallelism_of(parallelism) >= least)
        return true;
    Finding *finding =
        findings_add(findings, FINDING_INEFFICIENT, parallelism->longest_launch,
                     "the number of threads at work is %.3g on average, but the task asks for %g",
                     parallelism_of(parallelism), least);
    finding_label(finding, "a few threads of this launch keep all the rest waiting");
    finding_hint(finding, "find the long loop that only a few threads run, and share its rounds among many");
    return false;
}

static bool overlaps(const Timeline *timeline, double least, const Run *run, Findings *findings) {
    if (timeline_overlap(timeline) >= least)
        return true;
    Finding *finding = findings_add(
        findings, FINDING_INEFFICIENT, first_launch(run),
        "overlapping the copies and kernels saves %d%% of their time, but the task asks for %g%%",
        (int)(100 * timeline_overlap(timeline)), 100 * least);
    finding_label(finding, "too little can be copied while this runs");
    finding_hint(finding,
                 "cut the data into pieces, and give each piece's cudaMemcpyAsync calls and launch a stream "
                 "that is not its neighbour's; a wait, a plain cudaMemcpy or a launch in the default "
                 "stream makes the pieces take turns");
    return false;
}

static bool stays_on_device(uint64_t bytes, const Task *task, Findings *findings) {
    if (!task->function)
        return true;
    bytes -= MIN(bytes, function_data_output_bytes(task->function));
    double share = (double)bytes / (double)MAX(function_data_input_size(task->function).total_bytes, 1),
           most = task->exercise->thresholds.most_downloads;
    if (share <= most)
        return true;
    finding_hint(
        findings_add(findings, FINDING_INEFFICIENT, 0,
                     "the host fetches %.0f%% as many bytes as the inputs have, but the task allows %g%%",
                     100 * share, 100 * most),
        "copies to the host are slow, and so is its loop; let a kernel do that step, and fetch only a flag "
        "or a few totals");
    return false;
}

static bool is_right_without(Technique technique, const Program *program, const Task *task,
                             RunOptions options, const Run *plain, GError **error) {
    options.spoiled = technique;
    Run *run = task_run_disturbed(program, options, plain->calls->len, plain->kernel_steps, error);
    g_auto(Comparison) comparison = task_compare(task, run);
    run_free(run);
    return comparison.is_right;
}

static bool uses_techniques(const Program *program, const Task *task, RunOptions options, const Run *plain,
                            Findings *findings, GError **error) {
    for (Technique technique = 0; technique < TECHNIQUE_END && !*error; technique++) {
        if (task->exercise->thresholds.needs[technique] &&
            is_right_without(technique, program, task, options, plain, error)) {
            measures_report_unused(findings, technique, busiest_store(plain));
            return false;
        }
    }
    return !*error;
}

void method_check(const Program *program, const Task *task, RunOptions options, Findings *findings,
                  GError **error) {
    const Exercise *exercise = task->exercise;
    if (rubric_points_for(&exercise->rubric, CRITERION_EFFICIENCY) == 0)
        return;
    const Thresholds *thresholds = &exercise->thresholds;
    Parallelism parallelism = {0};
    g_autoptr(Timeline) timeline = timeline_new();
    RunOptions counting = options;
    counting.observer = parallelism_observer(thresholds->least_parallelism > 0 ? &parallelism : NULL);
    counting.timeline = timeline;
    uint64_t fetched_bytes = 0;
    counting.fetched_bytes = isfinite(thresholds->most_downloads) ? &fetched_bytes : NULL;
    Run *run = running_start(program, &counting);
    g_auto(Comparison) comparison = task_compare(task, run);
    InputSize inputs = task->function ? function_data_input_size(task->function) : (InputSize){0};
    if (run->error)
        *error = g_error_copy(run->error);
    else if (run->whole_launches->len > 0)
        error_unmodelled(error, "the case `%s` is too large to have its efficiency measured", task->of->id);
    else if (!comparison.is_right)
        error_unmodelled(error,
                         "the program passes the case `%s`, but not when it is run again to be measured",
                         task->of->id);
    else if (uses_techniques(program, task, options, run, findings, error) &&
             is_parallel(&parallelism, thresholds->least_parallelism, findings) &&
             stays_on_device(fetched_bytes, task, findings) &&
             overlaps(timeline, thresholds->least_overlap, run, findings))
        measures_are_met(thresholds, run->efficiency, inputs, 0, findings);
    run_free(run);
}

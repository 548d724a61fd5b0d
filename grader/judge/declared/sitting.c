#include "grader/judge/declared/sitting.h"

#include <string.h>

#include "grader/judge/declared/inherited.h"
#include "grader/judge/declared/other_order.h"
#include "grader/judge/declared/sitting_parcel.h"
#include "grader/judge/echoes.h"
#include "grader/judge/head_start.h"
#include "grader/judge/library_rules.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"
#include "harness/ptx/digest.h"

static RunOptions options_for(const Sitting *sitting, const Task *task, const char *scratch) {
    RunOptions options = task_run_options(task, scratch);
    options.keeps_warps_in_step = sitting->is_in_step;
    return options;
}

static Run *run_again(const Program *program, RunOptions options, GError **error) {
    Run *run = running_start(program, &options);
    if (run->error && !*error)
        *error = g_error_copy(run->error);
    if (run->end == RUN_CUT_SHORT && options.rehearsal && !*error)
        error_unmodelled(error, "the program meets a limit when it is run again on other inputs");
    return run;
}

static Comparison rerun(const Program *program, const Task *task, RunOptions options, GError **error) {
    Run *run = run_again(program, options, error);
    Comparison comparison = task_compare(task, run);
    run_free(run);
    return comparison;
}

/* A comparison tells only of the first difference, which may have another cause. */
static bool wrong_arrays_differ(const Sitting *sitting, const Task *task, const Run *other) {
    return task->function && !sitting->comparison.is_right && sitting->run->output_file &&
           other->output_file && !g_bytes_equal(sitting->run->output_file, other->output_file);
}

/* An output may owe something to luck in what unset memory holds. */
static bool output_follows_unset_values(const Sitting *sitting, Examination *examination, const Task *task,
                                        const char *scratch) {
    /* Very large and very small, as floats and as ints. */
    static const uint32_t disguises[] = {0x7E3C2D1F, 0xFE3C2D1F};
    bool changes = false;
    for (size_t i = 0; sitting->run->unset_reached_host && !changes && i < G_N_ELEMENTS(disguises); i++) {
        RunOptions options = options_for(sitting, task, scratch);
        options.unset_disguise = disguises[i];
        Run *run = run_again(examination->program, options, &examination->error);
        g_auto(Comparison) comparison = task_compare(task, run);
        changes = g_strcmp0(comparison.reason, sitting->comparison.reason) != 0 ||
                  wrong_arrays_differ(sitting, task, run);
        run_free(run);
    }
    return changes;
}

static void settle_unset_reads(Sitting *sitting, Examination *examination, const KeyEntry *entry,
                               const TrafficSummary *traffic, const char *scratch) {
    g_autoptr(Findings) reads = echoes_first_causes(sitting->run->unset_reads);
    if (findings_count(reads) == 0 || examination->error)
        return;
    /* A driver may say no more than "wrong", and then all wrong answers look alike. */
    bool matter =
        (!sitting->comparison.is_right && traffic_answer_is_unset(traffic, key_entry_model(entry))) ||
        output_follows_unset_values(sitting, examination, entry->task, scratch);
    for (guint i = 0; i < findings_count(reads); i++) {
        const Finding *read = findings_at(reads, i);
        if (matter)
            findings_copy(sitting->findings, read);
        else
            findings_advise(sitting->findings, "unset-value", read->location, "%s; %s", read->message,
                            sitting->comparison.is_right ? "the output does not depend on it"
                                                         : "check that it is only padding");
    }
}

static uint64_t seed_of_program(const Program *program, uint64_t seed) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    ptx_digest_code(program->module, sum);
    uint64_t digest[2];
    g_checksum_get_digest(sum, (guint8 *)digest, &(gsize){sizeof digest});
    return digest[0] ^ seed;
}

/* Inputs that depend on the kernels' own code, so that a table of answers fails even when the seed is known.
 */
static void try_other_inputs(Sitting *sitting, Examination *examination, const KeyEntry *entry, uint64_t seed,
                             const char *scratch) {
    g_autoptr(Task) task = task_new(entry->task->exercise, entry->task->of,
                                    seed_of_program(examination->program, seed), &examination->error);
    if (!task)
        return;
    task->pool = entry->task->pool;
    RunOptions options = options_for(sitting, task, scratch);
    options.rehearsal = true;
    g_auto(Comparison) comparison = rerun(examination->program, task, options, &examination->error);
    if (comparison.is_right || examination->error)
        return;
    g_auto(Comparison) references = entry->reference.program
                                        ? rerun(entry->reference.program, task, options, &examination->error)
                                        : comparison_right();
    /* Inputs that defeat the reference too show only that the tolerances are tight. */
    if (!references.is_right)
        return;
    comparison_clear(&sitting->comparison);
    sitting->comparison = comparison_take(&comparison);
}

static void settle_authorship(Sitting *sitting, const Performance *performance, const KeyEntry *entry,
                              const char *scratch, GError **error) {
    const TrafficSummary *model = key_entry_model(entry);
    bool has_reference = entry->reference.program != NULL;
    sitting->authorship = authorship_of(performance, model, has_reference, scratch, error);
    if (sitting->authorship == MADE_BY_KERNELS || !has_reference)
        return;
    sitting->case_cannot_tell =
        sitting->authorship == MADE_WITHOUT_KERNELS
            ? authorship_of(&entry->reference, model, true, scratch, error) == MADE_WITHOUT_KERNELS
            : authorship_is_blind_to_inputs(&entry->reference, scratch, error);
}

static bool has_race(const Sitting *sitting) {
    const Finding *race = findings_find(sitting->findings, FINDING_RACE, FINDING_ANYWHERE);
    return race && location_is_students(race->location);
}

static Sitting sit(Examination *examination, const KeyEntry *entry, uint64_t seed, const char *scratch,
                   bool is_in_step) {
    const Task *task = entry->task;
    Sitting sitting = {
        .is_in_step = is_in_step,
        .inherited = inherited_mistakes(task->exercise->key, entry, examination->program->request.source)};
    Traffic *traffic = traffic_new(TAMPER_WITH_NOTHING, key_entry_model(entry), task_input_bytes(task));
    RunOptions options = options_for(&sitting, task, scratch);
    options.tap = traffic_tap(traffic);
    options.inherited = sitting.inherited;
    const Run *run = sitting.run = examination_run(examination, options);
    g_auto(TrafficSummary) summary = traffic_finish(traffic);
    sitting.calls = run->calls->len;
    sitting.is_too_large = run->too_large;
    if (run->too_large)
        course_explain_step_limit(examination->error);
    sitting.end = run->end;
    sitting.launched = run_count_calls(run, CALL_LAUNCH) > 0;
    sitting.kernel_used_memory = run->kernel_used_memory;
    sitting.kernel_steps = run->kernel_steps;
    sitting.lacked_file = g_strdup(run_lacked_file(run));
    sitting.comparison = task_compare(task, run);
    sitting.rests_on_guards = run->whole_launches->len > 0 && findings_count(run->findings) == 0;
    memcpy(sitting.library_uses, run->library_uses, sizeof sitting.library_uses);
    g_autoptr(Findings) on_result = findings_new();
    const Finding *forbidden = library_rules_report_forbidden(task->exercise, run, on_result);
    if (forbidden) {
        comparison_clear(&sitting.comparison);
        sitting.comparison = comparison_wrong("%s", forbidden->message);
    }
    /* It stands for the wrong output, after which a program that stops is not blamed for leaking. */
    if (!sitting.comparison.is_right)
        findings_add(on_result, FINDING_WRONG_RESULT, 0, "%s", sitting.comparison.reason);
    sitting.findings = echoes_drop(run, on_result);
    sitting.ended_as_planned = echoes_ended_as_planned(run, sitting.findings);
    findings_remove(sitting.findings, FINDING_WRONG_RESULT);
    settle_unset_reads(&sitting, examination, entry, &summary, scratch);
    bool earns = sitting.comparison.is_right ||
                 (task->exercise->rubric.partial_result && sitting.comparison.right_share > 0);
    if (!earns || examination->error)
        return sitting;
    Performance performance = {
        examination->program,          task, summary, run->calls->len, run->kernel_steps,
        sitting.comparison.right_share};
    settle_authorship(&sitting, &performance, entry, scratch, &examination->error);
    if (task->function && sitting.comparison.is_right && !examination->error)
        try_other_inputs(&sitting, examination, entry, seed, scratch);
    if (task->of->needs_any_order && sitting.comparison.is_right && !examination->error &&
        !has_race(&sitting)) {
        comparison_clear(&sitting.comparison);
        sitting.comparison = other_order_compare(
            examination->program, task, options_for(&sitting, task, scratch), run, &examination->error);
    }
    return sitting;
}

/* Our usual order of warps brings out the worst in a race. One that is paid for under memory safety costs the
 * case as well only if it also spoils the output in the order that a GPU mostly keeps to. */
Sitting sitting_take(Examination *examination, const KeyEntry *entry, uint64_t seed, const char *scratch) {
    Sitting usual = sit(examination, entry, seed, scratch, false);
    if (usual.comparison.is_right || examination->error || !has_race(&usual) ||
        usual.run->end == RUN_CUT_SHORT ||
        rubric_points_for(&entry->task->exercise->rubric, CRITERION_MEMORY_SAFETY) == 0)
        return usual;
    Sitting in_step = sit(examination, entry, seed, scratch, true);
    bool is_better = in_step.comparison.is_right && has_race(&in_step);
    sitting_clear(is_better ? &usual : &in_step);
    return is_better ? in_step : usual;
}

typedef struct {
    const Examination *examination;
    const AnswerKey *key;
    uint64_t seed;
} CasesAhead;

static cJSON *take_ahead(void *context, unsigned index, const char *scratch) {
    const CasesAhead *cases = context;
    Examination own = *cases->examination;
    Sitting sitting = sitting_take(&own, &cases->key->entries[index], cases->seed, scratch);
    sitting.layers = own.outcome->layers;
    cJSON *parcel = own.error || own.missed_input || own.failed_call ? NULL : sitting_parcel_pack(&sitting);
    sitting_clear(&sitting);
    return parcel;
}

GPtrArray *sitting_take_ahead(const Examination *examination, const AnswerKey *key, uint64_t seed) {
    /* What a GPU has seen is kept in this process. */
    GPtrArray *parcels = head_start_take(examination->gpu ? 0 : key->count, key->entries->task->exercise,
                                         take_ahead, &(CasesAhead){examination, key, seed});
    g_ptr_array_set_size(parcels, (gint)key->count);
    return parcels;
}

Sitting sitting_receive(Examination *examination, const KeyEntry *entry, const cJSON *parcel) {
    Sitting sitting = sitting_parcel_open(parcel);
    sitting.inherited =
        inherited_mistakes(entry->task->exercise->key, entry, examination->program->request.source);
    examination->outcome->layers &= sitting.layers;
    return sitting;
}

Run *sitting_run_again(const Sitting *sitting, const Examination *examination, const Task *task,
                       const char *scratch) {
    RunOptions options = options_for(sitting, task, scratch);
    options.inherited = sitting->inherited;
    return running_start(examination->program, &options);
}

void sitting_clear(Sitting *sitting) {
    g_clear_pointer(&sitting->lacked_file, g_free);
    g_clear_pointer(&sitting->run, run_free);
    comparison_clear(&sitting->comparison);
    g_clear_pointer(&sitting->findings, findings_free);
    g_clear_pointer(&sitting->inherited, findings_free);
}

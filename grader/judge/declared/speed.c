#include "grader/judge/declared/speed.h"

#include <math.h>

#include "grader/judge/library_rules.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"
#include "harness/findings/progress.h"
#include "harness/gpu/timed.h"

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 9 };

/* Of the ratio. Within this, noise moves the points too little to be worth a person's time. */
#define TOLERATED_NOISE 0.05

typedef struct {
    const char *name; /* "the program" */
    const Program *program;
    char *const *ptx; /* NULL to leave every launch out */
    Gpu *gpu;
    double milliseconds; /* of the present run */
    GError *error;
    SpeedTimes times;
} Contestant;

/* The share of the case's points that this ratio of times earns. */
static double speed_share(const SpeedScale *scale, double ratio) {
    if (ratio <= scale->full_at)
        return 1;
    return ratio >= scale->zero_at ? 0 : (scale->zero_at - ratio) / (scale->zero_at - scale->full_at);
}

/* Others on the card only ever add time, so the best times count, and the second best show their noise. */
bool speed_is_settled(const Case *c, SpeedTimes own, SpeedTimes reference) {
    const double lowest = own.best / reference.second_best, highest = own.second_best / reference.best;
    return highest <= lowest * (1 + TOLERATED_NOISE) ||
           speed_share(&c->speed, lowest) == speed_share(&c->speed, highest);
}

static void ignore_write(void *self, Allocation *target, Span span, const Allocation *origin, uint64_t from) {
    (void)self, (void)target, (void)span, (void)origin, (void)from;
}

// NOLINTNEXTLINE(readability-non-const-parameter): a tap may change the bytes
static void ignore_download(void *self, const Allocation *origin, Span span, uint64_t to, uint8_t *bytes) {
    (void)self, (void)origin, (void)span, (void)to, (void)bytes;
}

static bool launch_optimised(void *self, const Launch *launch, DeviceMemory *memory) {
    Contestant *contestant = self;
    double milliseconds = 0;
    progress_describe("timing `%s`", ptx_kernel_info(launch->kernel)->name);
    const bool goes_on = !contestant->ptx || timed_run(contestant->gpu, contestant->ptx, launch, memory,
                                                       &milliseconds, &contestant->error);
    contestant->milliseconds += milliseconds;
    return goes_on && (contestant->milliseconds <= 1000.0 * contestant->gpu->watchdog_seconds ||
                       error_unmodelled(&contestant->error, "%s passes `gpu_seconds`", contestant->name));
}

/* Returns how the output compares. `calls` is how many an ordinary run makes. */
static Comparison run_once(Contestant *contestant, const Task *task, uint64_t calls, const char *scratch) {
    const DataTap tap = {contestant, ignore_write, .on_download = ignore_download,
                         .stand_in = launch_optimised};
    RunOptions options = task_run_options(task, scratch);
    options.rehearsal = true;
    options.tap = &tap;
    options.limits.cuda_calls = task_room_for_calls(calls);
    contestant->milliseconds = 0;
    Run *run = running_start(contestant->program, &options);
    if (run->error && !contestant->error)
        contestant->error = g_error_copy(run->error);
    if (library_rules_any_used(run) && !contestant->error)
        error_unmodelled(&contestant->error, "%s uses a library, whose work cannot be timed",
                         contestant->name);
    Comparison comparison = task_compare(task, run);
    run_free(run);
    return comparison;
}

static bool take_time(Contestant *contestant, const Task *task, uint64_t calls, const char *scratch,
                      GError **error) {
    g_auto(Comparison) comparison = run_once(contestant, task, calls, scratch);
    if (contestant->error) {
        g_propagate_error(error, g_steal_pointer(&contestant->error));
        return false;
    }
    if (!comparison.is_right)
        return error_unmodelled(error, "%s fails it when built with optimisation%s%s", contestant->name,
                                task->of->is_hidden ? "" : ": ",
                                task->of->is_hidden ? "" : comparison.reason);
    if (contestant->milliseconds <= 0)
        return error_unmodelled(error, "%s launches nothing", contestant->name);
    SpeedTimes *times = &contestant->times;
    times->second_best = fmin(times->second_best, fmax(times->best, contestant->milliseconds));
    times->best = fmin(times->best, contestant->milliseconds);
    return true;
}

/* The host's time is not counted, so it must not be able to step in for kernels that only pretend to work. */
static bool needs_its_kernels(Contestant idle, const Task *task, uint64_t calls, const char *scratch,
                              GError **error) {
    idle.ptx = NULL;
    g_auto(Comparison) comparison = run_once(&idle, task, calls, scratch);
    if (g_error_matches(idle.error, CUDAGRADE_ERROR, ERROR_MACHINE)) {
        g_propagate_error(error, idle.error);
        return false;
    }
    g_clear_error(&idle.error);
    return !comparison.is_right || error_unmodelled(error, "its output is right even when no kernel runs");
}

static bool race(Contestant own, Contestant reference, const KeyEntry *entry, uint64_t calls,
                 const char *scratch, CaseOutcome *result, GError **error) {
    const Task *task = entry->task;
    g_assert(own.gpu);
    const unsigned worker = own.gpu->worker;
    if (!needs_its_kernels(own, task, calls, scratch, error))
        return false;
    own.times = reference.times = (SpeedTimes){INFINITY, INFINITY};
    for (unsigned round = 1; round <= MOST_ROUNDS; round++) {
        if (!take_time(&own, task, calls, scratch, error) ||
            !take_time(&reference, task, entry->reference.calls, scratch, error))
            return false;
        if (own.gpu->worker != worker)
            return error_machine(error, "the GPU failed while it was being timed; grade again");
        if (round >= LEAST_ROUNDS && speed_is_settled(task->of, own.times, reference.times)) {
            result->milliseconds = own.times.best;
            result->reference_milliseconds = reference.times.best;
            return true;
        }
    }
    return error_unmodelled(
        error, "the times still vary too much after %d rounds; grade again when the card is less busy",
        MOST_ROUNDS);
}

static void give_share(const Case *c, CaseOutcome *result) {
    const double ratio = result->milliseconds / result->reference_milliseconds;
    result->lost_for_speed = 1 - speed_share(&c->speed, ratio);
    if (result->lost_for_speed > 0 && !c->is_hidden)
        result->reason =
            g_strdup_printf("the output is right, but the kernels take %.2f times as long as the "
                            "reference's; all the points need %g at most, and %g earns none",
                            ratio, c->speed.full_at, c->speed.zero_at);
}

static bool can_be_timed(const Examination *examination, const AnswerKey *key, GError **error) {
    if (!examination->gpu || examination->gpu->failure)
        return error_unmodelled(error, "that needs a GPU");
    if (!key->optimised_reference)
        return error_unmodelled(error, "that needs the staff's reference");
    /* What is undefined may do anything once it is optimised, and nothing guards the card then. */
    return !criteria_have_finding(examination->outcome->findings, CRITERION_MEMORY_SAFETY) ||
           error_unmodelled(error, "a program with a memory mistake is not timed");
}

void speed_judge(Examination *examination, const Exercise *exercise, const Sitting *sittings,
                 const char *scratch) {
    const AnswerKey *key = exercise->key;
    g_auto(GStrv) ptx = NULL;
    for (unsigned i = 0; i < key->count && !examination->error; i++) {
        const Case *c = &exercise->cases[i];
        CaseOutcome *result = &examination->outcome->cases[i];
        if (!case_is_timed(c) || !result->passed)
            continue;
        g_autoptr(GError) error = NULL;
        if (can_be_timed(examination, key, &error) &&
            (ptx || (ptx = program_optimised_ptx(examination->program, &error))) &&
            race((Contestant){"the program", examination->program, ptx, .gpu = examination->gpu},
                 (Contestant){"the reference", key->reference, key->optimised_reference,
                              .gpu = examination->gpu},
                 &key->entries[i], sittings[i].calls, scratch, result, &error))
            give_share(c, result);
        else if (g_error_matches(error, CUDAGRADE_ERROR, ERROR_UNMODELLED))
            result->undecided =
                g_strconcat("its output is right, but its speed was not measured: ", error->message, NULL);
        else
            examination->error = g_steal_pointer(&error);
    }
}

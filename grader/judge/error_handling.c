#include "grader/judge/error_handling.h"

#include "grader/judge/criteria.h"
#include "grader/judge/head_start.h"
#include "grader/judge/reaction.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"

/* Past this, every rehearsal runs the launches again. */
enum { CALM_TRACE_MB = 512 };

typedef struct {
    const Program *program;
    RunOptions options;
    const Run *calm; /* a rehearsal in which nothing fails */
} Rehearsals;

static guint index_of_site(const Run *run, uint64_t site) {
    guint index = 0;
    while (index < run->calls->len && !(run_call(run, index)->site == site && run_call(run, index)->can_fail))
        index++;
    return index;
}

static bool uses_memory_after(const Run *run, guint index) {
    for (guint i = index + 1; i < run->calls->len; i++)
        if (run_call(run, i)->kind == CALL_COPY || run_call(run, i)->kind == CALL_LAUNCH)
            return true;
    return false;
}

static bool is_limit(FindingId id) {
    return id == FINDING_TIMEOUT || id == FINDING_RESOURCE_LIMIT;
}

/* A run is also cut short, without a finding, once it has used an injected NULL. */
static bool met_limit(const Run *run) {
    return run->too_large || (run->end == RUN_CUT_SHORT && findings_have(run->findings, is_limit));
}

static Reaction rehearse(const Rehearsals *rehearsals, Injection injection, GError **error) {
    RunOptions options = rehearsals->options;
    options.injection = &injection;
    Run *failing = running_start(rehearsals->program, &options);
    guint failed_call = index_of_site(failing, injection.site);
    Reaction reaction = IGNORED;
    if (error_is_machines(failing->error))
        g_propagate_error(error, g_error_copy(failing->error));
    else if (injection.nulls_pointer && (failing->error || uses_memory_after(failing, failed_call)))
        reaction = IGNORED;
    else if (met_limit(failing))
        reaction = UNSEEN;
    else if (failing->error)
        g_propagate_prefixed_error(error, g_error_copy(failing->error), "after a call fails, ");
    else if (failed_call == failing->calls->len)
        error_unmodelled(error, "the program makes different CUDA calls from one run to the next");
    else
        reaction = reaction_classify(rehearsals->calm, failing, failed_call);
    run_free(failing);
    return reaction;
}

static Reaction test_site(const Rehearsals *rehearsals, const CallRecord *call, GError **error) {
    Reaction reaction = rehearse(rehearsals, (Injection){call->site, false}, error);
    if (reaction != IGNORED || call->kind != CALL_ALLOCATE || *error)
        return reaction;
    /* Testing the pointer for NULL, before any use of it, is a check too. */
    return rehearse(rehearsals, (Injection){call->site, true}, error);
}

/* Past the limit, each kind of call keeps an equal share. Returns const CallRecord *. */
static GPtrArray *choose_sites(const Run *calm, unsigned most) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    GPtrArray *sites = g_ptr_array_new();
    unsigned of_kind[CALL_FREE] = {0};
    /* Where a call fails anyway, the program has already been seen to live with that. */
    for (guint i = 0; i < calm->calls->len; i++)
        if (run_call(calm, i)->has_failed && run_call(calm, i)->kind == CALL_ALLOCATE &&
            findings_count(calm->findings) == 0)
            g_hash_table_add(seen, (void *)&run_call(calm, i)->site);
    for (guint i = 0; i < calm->calls->len; i++) {
        const CallRecord *call = run_call(calm, i);
        if (call->can_fail && !call->is_staffs && g_hash_table_add(seen, (void *)&call->site)) {
            g_ptr_array_add(sites, (void *)call);
            of_kind[call->kind]++;
        }
    }
    for (guint i = sites->len; i-- > 0 && sites->len > most;) {
        CallKind kind = ((CallRecord *)sites->pdata[i])->kind;
        if (of_kind[kind]-- > most / (CALL_WAIT - CALL_OTHER))
            g_ptr_array_remove_index(sites, i);
    }
    return sites;
}

/* A course's library may end every program with status 0, as libwb does. Then not even the reference can
 * fail. */
static bool staff_files_hide_status(const Program *reference, RunOptions options, unsigned most,
                                    GError **failure) {
    options.known = NULL;
    Run *calm = running_start(reference, &options);
    g_autoptr(GPtrArray) sites = choose_sites(calm, most);
    g_autoptr(GError) error = calm->error ? g_error_copy(calm->error) : NULL;
    Reaction reaction = IGNORED;
    for (guint i = 0; i < sites->len && reaction < STOPPED_WITH_ZERO && !error; i++)
        reaction = test_site(&(Rehearsals){reference, options, calm}, sites->pdata[i], &error);
    run_free(calm);
    if (error_is_machines(error))
        g_propagate_error(failure, g_steal_pointer(&error));
    return reaction == STOPPED_WITH_ZERO;
}

typedef struct {
    Rehearsals rehearsals;
    const GPtrArray *sites;
} SiteTests;

static cJSON *test_site_ahead(void *context, unsigned index, const char *scratch) {
    SiteTests tests = *(const SiteTests *)context;
    tests.rehearsals.options.scratch = scratch;
    g_autoptr(GError) error = NULL;
    Reaction reaction = test_site(&tests.rehearsals, tests.sites->pdata[index], &error);
    return error ? NULL : cJSON_CreateNumber(reaction);
}

static void test_sites(const Rehearsals *rehearsals, const Program *reference, const Exercise *exercise,
                       ErrorHandling *outcome, Findings *findings, GError **error) {
    const unsigned most = exercise->trials.failure_sites;
    g_autoptr(GPtrArray) sites = choose_sites(rehearsals->calm, most);
    GPtrArray *by_reaction[REACTION_COUNT];
    for (int i = 0; i < REACTION_COUNT; i++)
        by_reaction[i] = g_ptr_array_new();
    g_autoptr(GPtrArray) ahead =
        head_start_take(sites->len, exercise, test_site_ahead, &(SiteTests){*rehearsals, sites});
    GError *failure = NULL;
    for (guint i = 0; i < sites->len && !failure; i++) {
        const cJSON *known = ahead->pdata[i];
        Reaction reaction =
            known ? (Reaction)known->valueint : test_site(rehearsals, sites->pdata[i], &failure);
        g_ptr_array_add(by_reaction[reaction], sites->pdata[i]);
        if (reaction == UNSEEN)
            continue;
        outcome->halves_possible += 2;
        outcome->halves_earned += reaction == HANDLED ? 2 : reaction != IGNORED;
    }
    GPtrArray *with_zero = by_reaction[STOPPED_WITH_ZERO];
    if (with_zero->len > 0 && reference && !failure &&
        staff_files_hide_status(reference, rehearsals->options, most, &failure)) {
        outcome->halves_earned += with_zero->len;
        g_ptr_array_set_size(with_zero, 0);
    }
    for (int i = 0; i < REACTION_COUNT; i++) {
        if (i < HANDLED && by_reaction[i]->len > 0 && !failure)
            reaction_report(findings, i, by_reaction[i]);
        g_ptr_array_unref(by_reaction[i]);
    }
    if (failure)
        g_propagate_error(error, failure);
}

ErrorHandling error_handling_judge(const Exercise *exercise, const Program *program, const Program *reference,
                                   RunOptions options, Findings *findings, GError **error) {
    if (rubric_points_for(&exercise->rubric, CRITERION_ERROR_HANDLING) == 0)
        return (ErrorHandling){0};
    bool is_faulty = findings_have(findings, criteria_can_spoil_result);
    options.rehearsal = true;
    /* Processor time is the one limit that varies, and the program has already kept within it. */
    options.limits.cpu_seconds *= 2;
    RunOptions recording = options;
    recording.trace_mb = options.known ? 0 : CALM_TRACE_MB;
    Run *calm = running_start(program, &recording);
    options.known = options.known ? options.known : calm->trace;
    g_autoptr(GError) undecided = calm->error ? g_error_copy(calm->error) : NULL;
    if (!undecided && calm->end == RUN_CUT_SHORT)
        error_unmodelled(&undecided,
                         "the program meets a limit when it is run again to test its error handling");
    bool has_worked =
        exercise->is_declared ? run_count_calls(calm, CALL_LAUNCH) > 0 : run_attempted_work(calm);
    ErrorHandling outcome = {.was_rehearsed = true, .tested = !undecided && has_worked};
    if (outcome.tested)
        test_sites(&(Rehearsals){program, options, calm}, reference, exercise, &outcome, findings,
                   &undecided);
    run_free(calm);
    if (!undecided)
        return outcome;
    /* A rehearsal carries a faulty program on past its fault, to places that it never reaches. */
    if (!is_faulty || !g_error_matches(undecided, CUDAGRADE_ERROR, ERROR_UNMODELLED))
        g_propagate_error(error, g_steal_pointer(&undecided));
    return (ErrorHandling){0};
}

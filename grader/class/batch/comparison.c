#include "grader/class/batch/comparison.h"

#include <string.h>

#include "grader/class/marks/final_scores.h"

typedef struct {
    const PlannedResult *result;
    const AttemptScore *scores;
    unsigned count;
} Contest;

static bool is_undecided(const Contest *contest, unsigned index) {
    return contest->scores[index].status != OUTCOME_GRADED &&
           contest->scores[index].status != OUTCOME_MISSING;
}

double comparison_penalty(const PlannedResult *result, unsigned index, int score) {
    return final_score_penalty(planned_attempt(result, index)->late_percent, result->final_max_score, score);
}

/* After its penalty; for an undecided attempt, the most that it could be. Any score beats no work at all. */
static double worth_of(const Contest *contest, unsigned index) {
    if (contest->scores[index].status == OUTCOME_MISSING)
        return -1;
    int score = is_undecided(contest, index) ? contest->result->max_score : contest->scores[index].score;
    return score - comparison_penalty(contest->result, index, score);
}

/* Of equals, one that has a score, and then the later. Returns `count` if there is none. */
static unsigned find_best(const Contest *contest, bool takes_undecided) {
    unsigned best = contest->count;
    for (unsigned i = 0; i < contest->count; i++) {
        if (is_undecided(contest, i) && !takes_undecided)
            continue;
        if (best == contest->count || worth_of(contest, i) > worth_of(contest, best) ||
            (worth_of(contest, i) == worth_of(contest, best) && is_undecided(contest, best) &&
             !is_undecided(contest, i)))
            best = i;
    }
    return best;
}

/* A plain folder gives every attempt the same path, and then only the copy tells them apart. */
static char *name_of(const PlannedResult *result, unsigned index, unsigned counted) {
    const PlannedAttempt *attempt = planned_attempt(result, index);
    GString *name = g_string_new(index > counted ? "the earlier attempt " : "the later attempt ");
    g_string_append(name, attempt->path);
    g_autofree char *time = g_strdelimit(g_strdup(attempt->time), "T", ' ');
    if (*time)
        g_string_append_printf(name, " of %s", time);
    if (*attempt->source && strcmp(attempt->path, planned_attempt(result, counted)->path) == 0)
        g_string_append_printf(name, " (kept as %s)", attempt->source);
    return g_string_free(name, FALSE);
}

static char *note_on_scores(const Contest *contest, unsigned counted) {
    unsigned scored = find_best(contest, false), best = find_best(contest, true);
    bool has_rival = scored < contest->count && scored != counted && worth_of(contest, scored) >= 0;
    bool is_known = !is_undecided(contest, counted);
    unsigned rival = has_rival && (!is_known || worth_of(contest, scored) > worth_of(contest, counted))
                         ? scored
                     : is_known && worth_of(contest, best) > worth_of(contest, counted) ? best
                                                                                        : 0;
    if (rival == counted)
        return NULL;
    g_autofree char *name = name_of(contest->result, rival, counted);
    if (counted > 0 && is_known)
        return worth_of(contest, 0) < 0
                   ? g_strdup_printf("an earlier attempt counts, because %s holds nothing to grade", name)
                   : g_strdup_printf("the earlier attempt %s counts, because %s would score %s%g",
                                     planned_attempt(contest->result, counted)->path, name,
                                     is_undecided(contest, 0) ? "at most " : "", worth_of(contest, 0));
    if (is_undecided(contest, rival))
        return g_strdup_printf("%s could not be scored, and may be worth more than this one", name);
    if (!is_known)
        return g_strdup_printf("%s would score %g, and this one may be worth more or less", name,
                               worth_of(contest, rival));
    return g_strdup_printf("%s would score %g, and this late one scores %g", name, worth_of(contest, rival),
                           MAX(worth_of(contest, counted), 0));
}

/* A roster or a policy gives one time for each student, which may still be that of the attempt before. And
 * where nothing has a time, an old download looks like a student who went back to earlier work. */
static char *note_on_order(const ClassPlan *plan, const PlannedResult *result) {
    const PlannedAttempt *latest = planned_attempt(result, 0);
    for (unsigned i = 1; i < result->attempts->len && *latest->source; i++) {
        const PlannedAttempt *earlier = planned_attempt(result, i);
        bool is_same_work = planned_attempts_are_alike(earlier, latest);
        bool is_same_time = strcmp(earlier->time, latest->time) == 0;
        if (plan->has_late_policy && *latest->time && is_same_time && !is_same_work)
            return g_strdup_printf("%s is new, but still has the time of an earlier attempt; give its own in "
                                   "the roster, or under \"submitted\"",
                                   latest->path);
        if (i > 1 && is_same_work && (is_same_time || !*latest->time) && !latest->canvas_attachment_id)
            return g_strdup_printf("%s is the same as an older attempt, and has replaced a newer one, which "
                                   "is kept as %s",
                                   latest->path, planned_attempt(result, 1)->source);
    }
    return NULL;
}

AttemptComparison comparison_of(const ClassPlan *plan, const PlannedResult *result,
                                const AttemptScore *scores) {
    Contest contest = {result, scores, class_plan_count_compared(plan, result)};
    unsigned counted = plan->counts_best ? find_best(&contest, true) : 0;
    g_autofree char *on_scores = note_on_scores(&contest, counted), *on_order = note_on_order(plan, result);
    return (AttemptComparison){counted, on_scores && on_order ? g_strconcat(on_scores, "; ", on_order, NULL)
                                                              : g_strdup(on_scores ? on_scores : on_order)};
}

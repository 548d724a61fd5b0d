#include "grader/class/students/late_slips.h"

#include "grader/class/download/moment.h"

enum {
    FAR_DAYS = 180,      /* longer than a term */
    SMALLEST_CLASS = 3,  /* in which it is odd that everyone is late */
    SUSPICIOUS_DAYS = 28 /* in a class of any size */
};

static gint64 days_after_deadline(const LateTerms *terms, const char *moment) {
    return (moment_seconds(moment, terms->zone) - moment_seconds(terms->deadline, terms->zone)) /
           SECONDS_PER_DAY;
}

static void check_deadline(const LateTerms *terms, const GPtrArray *results, cJSON *plan) {
    g_autoptr(GHashTable) dated = g_hash_table_new(g_str_hash, g_str_equal);
    gint64 first = G_MAXINT64, last = G_MININT64;
    bool anyone_on_time = false;
    for (guint i = 0; i < results->len; i++) {
        const PlannedResult *result = results->pdata[i];
        for (guint j = 0; j < result->attempts->len; j++) {
            const PlannedAttempt *attempt = planned_attempt(result, j);
            anyone_on_time |= attempt->is_handed_in && !attempt->is_late &&
                              !g_hash_table_contains(terms->extensions, result->student);
            if (!*attempt->time)
                continue;
            g_hash_table_add(dated, (void *)result->student);
            gint64 days = days_after_deadline(terms, attempt->time);
            first = MIN(first, days);
            last = MAX(last, days);
        }
    }
    unsigned count = g_hash_table_size(dated);
    if (count > 0 && (first >= FAR_DAYS || (!anyone_on_time && first >= 0 &&
                                            (count >= SMALLEST_CLASS || first >= SUSPICIOUS_DAYS))))
        class_plan_add_notice(plan,
                              "all work that has a time came after the deadline, %s; is that date right?",
                              terms->deadline);
    else if (count > 0 && last <= -FAR_DAYS)
        class_plan_add_notice(plan,
                              "all work came %d days or more before the deadline, %s; is that date right?",
                              (int)-last, terms->deadline);
}

/* `extended` maps the path of each piece of work to a student who has an extension for it. */
static void check_student(const LateTerms *terms, const PlannedResult *result, GHashTable *extended,
                          cJSON *plan) {
    const PlannedAttempt *latest = planned_attempt(result, 0);
    const char *extension = g_hash_table_lookup(terms->extensions, result->student),
               *partner = g_hash_table_lookup(extended, latest->path);
    if (extension && days_after_deadline(terms, extension) >= FAR_DAYS)
        class_plan_add_notice(plan, "the extension of %s, to %s, is %d days long; is that date right?",
                              result->student, extension, (int)days_after_deadline(terms, extension));
    if (!extension && partner && latest->late_days > 0)
        class_plan_add_notice(plan,
                              "%s is late with the same work for which %s has an extension; each member of a "
                              "group needs one",
                              result->student, partner);
}

void late_slips_note(const LateTerms *terms, cJSON *plan) {
    g_autoptr(GPtrArray) results = planned_results_parse(cJSON_GetObjectItem(plan, "results"));
    if (terms->percent_per_day > 0 && terms->percent_per_day < 1)
        class_plan_add_notice(plan, "the late policy takes %g%% a day; for %g%%, write %g",
                              terms->percent_per_day, 100 * terms->percent_per_day,
                              100 * terms->percent_per_day);
    check_deadline(terms, results, plan);
    g_autoptr(GHashTable) extended = g_hash_table_new(g_str_hash, g_str_equal),
                          checked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->len; i++) {
        const PlannedResult *result = results->pdata[i];
        if (*planned_attempt(result, 0)->path && g_hash_table_contains(terms->extensions, result->student))
            g_hash_table_insert(extended, (void *)planned_attempt(result, 0)->path, (void *)result->student);
    }
    for (guint i = 0; i < results->len; i++)
        if (g_hash_table_add(checked, (void *)((const PlannedResult *)results->pdata[i])->student))
            check_student(terms, results->pdata[i], extended, plan);
}

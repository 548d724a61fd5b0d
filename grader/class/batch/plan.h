/* A plan is scores.json before anything is graded. Intake writes it, `grade --update` adds the folder's own
 * results to it, and it waits in work/ for `merge`. This is how its readers see it.
 *
 * A planned result describes the student's latest attempt, and lists the earlier ones, the latest first,
 * under `other_attempts`. Each attempt has a `submission.source` to grade, or else a `problem` (`code`, a
 * SourceError, and `message`), or else a `kept_result` that can no longer be graded again. */
#pragma once

#include "grader/class/download/names.h"
#include "grader/text/json_values.h"
#include "harness/build/source.h"

/* The members that say what the choice of an attempt's files has left in doubt. */
#define DOUBTFUL_FILE_MEMBERS "companions", "sealed", "misnamed"

/* The texts belong to the JSON, and are "" where it has none. */
typedef struct {
    cJSON *json;
    const char *path; /* in the download, of the file that stands for the attempt */
    const char *group, *file, *source, *other_files, *time;
    guint64 canvas_attachment_id; /* the highest, or 0 */
    bool has_policys_time;        /* from its `submitted` */
    bool is_handed_in, is_from_lms, marked_late;
    const char *problem;
    SourceError problem_code;
    const cJSON *kept_result;
    /* What is left out of the build, and might be needed: other sources, and an archive that cannot be
     * opened. */
    const char *companions, *sealed;
    const char *misnamed; /* a file that was taken for a source by its text alone */
    bool is_stored;       /* it comes from the results folder, and not from this download */
    bool is_late;         /* or perhaps late */
    int late_days;
    double late_percent;
} PlannedAttempt;

typedef struct {
    cJSON *json; /* which is the latest attempt's too */
    const char *student, *exercise;
    int max_score, final_max_score;
    bool is_borrowed; /* the student handed in nothing, and gets the work of another member of the group */
    bool is_starter, has_no_program; /* of the latest attempt in the download; see Choice */
    GArray *attempts;                /* PlannedAttempt, the latest first; never empty */
} PlannedResult;

/* What `merge` must know of the command line to finish the run. */
typedef struct {
    const char *assignments, *device; /* may be NULL */
    bool no_cache, cross_check, allow_unconfined;
    unsigned shard_count;
} ClassPlanOptions;

typedef struct {
    cJSON *json;
    uint64_t seed;
    bool has_late_policy, counts_best;
    ClassPlanOptions options;
    GPtrArray *results; /* PlannedResult * */
} ClassPlan;

/* Takes the JSON. Returns NULL if that is NULL. */
ClassPlan *class_plan_parse(cJSON *json);
void class_plan_free(ClassPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassPlan, class_plan_free)

/* A PlannedResult * for each item of the array, which must outlive them. */
GPtrArray *planned_results_parse(const cJSON *array);

void class_plan_set_options(ClassPlan *plan, const ClassPlanOptions *options);

/* The `batch.layout` of a plan's JSON, or of a scores.json. */
Layout class_plan_layout_of(const cJSON *scores);

/* Of a plan's JSON: whether the best of a student's attempts counts, and not the latest. */
bool class_plan_counts_best(const cJSON *plan);

/* Adds a sentence to the `notices` of a plan's JSON, for the summary and the class page. */
void class_plan_add_notice(cJSON *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline PlannedAttempt *planned_attempt(const PlannedResult *result, unsigned index) {
    return &g_array_index(result->attempts, PlannedAttempt, index);
}

/* Whether there is nothing in it for the exercise. */
static inline bool planned_attempt_is_missing(const PlannedAttempt *attempt) {
    return *attempt->problem && attempt->problem_code == SOURCE_MISSING;
}

/* Whether the student has handed in anything for the exercise, at any time. */
static inline bool planned_result_holds_work(const PlannedResult *result) {
    const PlannedAttempt *latest = planned_attempt(result, 0);
    return latest->is_handed_in && (!planned_attempt_is_missing(latest) || result->attempts->len > 1);
}

/* Whether two attempts hold the same work, or else have the same problem. */
bool planned_attempts_are_alike(const PlannedAttempt *one, const PlannedAttempt *other);

/* How many of the result's attempts are graded: all if the best counts or the latest is late, or else one. */
unsigned class_plan_count_compared(const ClassPlan *plan, const PlannedResult *result);

void planned_attempt_set_problem(cJSON *json, SourceError code, const char *message);

/* The members that describe an attempt, and not the student or the exercise, in a new object. */
cJSON *planned_attempt_copy(const cJSON *json);

/* Gives a result's JSON these attempts, in the place of its own. Takes the array, which must not be empty. */
void planned_result_set_attempts(cJSON *result, cJSON *attempts);

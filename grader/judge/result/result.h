/* A result as its readers see it: the feedback, the gradebook, the pages and the exports.
 *
 * Members are named as in schemas/result.schema.json and schemas/scores.schema.json. Whatever the JSON lacks,
 * or holds with another type, is "", 0 or an empty list here, so no text is ever NULL. */
#pragma once

#include "grader/judge/outcome.h"
#include "grader/text/json_lists.h"

typedef struct {
    const char *file; /* "" unless the program has named files */
    int line;         /* 0 for nowhere */
} ResultLocation;

/* A message about a line, whose text is `source`. */
typedef struct {
    ResultLocation at;
    const char *message, *source;
    const char *id; /* of a finding or of advice */
} ResultRemark;

/* A variable, or an element that is read or written. */
typedef struct {
    const char *name, *text;
} ResultValue;

typedef struct {
    ResultValue element;
    const char *kind;
    bool is_refused, is_unset;
} ResultAccess;

typedef struct {
    ResultLocation at;
    const char *source;
    int depth;
    double folded, omitted;
    bool is_mistake;
    LIST_OF(ResultValue) values;
    LIST_OF(ResultAccess) accesses;
} ResultStep;

typedef struct {
    double index;
    TextList readers, writers;
    bool has_more_readers, has_more_writers;
} ResultElement;

/* One thread's way through a kernel. A finding's may have a command and nothing else. */
typedef struct {
    const char *command, *kernel, *end, *name, *short_name;
    int launch;
    LIST_OF(ResultStep) steps;
    const char *array;
    double array_length;
    LIST_OF(ResultElement) elements;
} ResultTrace;

typedef struct {
    ResultRemark remark;
    const char *id, *label, *hint, *criterion, *case_id;
    LIST_OF(ResultRemark) related;
    TextList notes;
    ResultTrace trace;
} ResultFinding;

typedef enum { RESULT_PASSED, RESULT_FAILED, RESULT_SKIPPED, RESULT_ERRORED } ResultMarkStatus;

/* How a criterion or a case went. */
typedef struct {
    ResultMarkStatus status;
    int points, max_points;
    const char *reason;
} ResultMark;

typedef struct {
    const char *id, *title;
    ResultMark mark;
} ResultCriterion;

/* A criterion that a person marks. */
typedef struct {
    const char *id, *title, *comment;
    int max_points;
    bool is_marked;
    double points;
} ResultManual;

typedef LIST_OF(ResultManual) ResultManuals;

/* How a case's reason starts when it has a difference. */
#define RESULT_DIFFERENCE_FORMAT "at %s, expected %s but got %s"

/* The reason is only what the JSON's adds to the difference. A hidden case has neither, whatever the JSON
 * holds. */
typedef struct {
    const char *id;
    ResultMark mark;
    bool is_hidden, has_difference, is_undecided, has_speed;
    double milliseconds, reference_milliseconds; /* 0 unless it was timed */
    const char *where, *expected, *actual;
} ResultCase;

typedef struct {
    ResultLocation at;
    const char *name, *kind, *detail;
    int repeats;
} ResultCall;

typedef struct {
    ResultLocation at;
    double index;
    uint64_t thread;
} ResultStray;

/* Each extent is from 1 to UINT32_MAX. */
typedef struct {
    const char *name, *states, *writers;
    uint64_t shape[2], cell[2], grid[3], block[3];
    bool is_of_trial;
    LIST_OF(ResultStray) out_of_bounds;
} ResultOutputMap;

typedef struct {
    double requests, sectors, fewest_sectors;
} ResultTraffic;

typedef struct {
    ResultLocation at;
    ResultTraffic loads, stores;
    double shared_requests, bank_conflicts, branches, divergent_branches, threads, idle_threads;
} ResultCounts;

typedef struct {
    const char *name, *first_error;
    int errors;
} ResultTool;

typedef struct {
    bool is_present;
    CrossVerdict verdict;
    const char *reason;
    LIST_OF(ResultTool) tools;
} ResultCrossCheck;

typedef struct {
    bool is_present;
    const char *reason;
    int elements;
    double milliseconds, gigabytes_per_second;
} ResultTiming;

typedef struct {
    const char *name, *email, *username, *student_number, *section;
    const char *canvas_user_id, *canvas_anonymous_id, *moodle_participant_id, *lti_user_id;
    TextList aliases; /* the name and every id, from whichever system */
    int roster_row;   /* -1 for none */
} ResultIdentity;

typedef struct {
    const char *name, *canvas_attachment_id;
} ResultUpload;

typedef struct {
    const char *group, *submitted_at, *graded_file, *source;
    bool marked_late;
    LIST_OF(ResultUpload) uploads;
    TextList passed_over;
} ResultSubmission;

typedef struct {
    bool is_present;
    bool is_undated; /* the work may be late, but nothing says when it was handed in */
    int days;
    double percent, penalty;
} ResultLateness;

/* An override sets the final score, adds to it, or sets the automatic score. */
typedef enum { OVERRIDE_FINAL, OVERRIDE_ADJUSTMENT, OVERRIDE_AUTOMATIC } OverrideKind;

typedef struct {
    bool is_present;
    OverrideKind kind;
    double points;
    const char *reason;
} ResultOverride;

/* Something about an override or a mark that staff should look at. Students never see it. */
typedef struct {
    const char *message;
    const char *key; /* "" unless it can be confirmed */
} ResultDoubt;

typedef struct {
    const cJSON *json; /* which owns the texts */
    GPtrArray *pool;

    OutcomeStatus status; /* OUTCOME_ERROR for one that is not known */
    const char *exercise, *reason, *file, *path, *source_sha256;
    TextList files, sandbox;
    int score, max_score;
    int exit_status; /* -1 if the program did not run */
    LIST_OF(ResultCriterion) criteria;
    ResultManuals manual;
    LIST_OF(ResultCase) cases;
    LIST_OF(ResultFinding) findings, staff_findings;
    LIST_OF(ResultRemark) advice;

    ResultTrace trace; /* of the command `trace` */
    LIST_OF(ResultCall) calls;
    int calls_omitted;
    ResultOutputMap output_map;
    LIST_OF(ResultCounts) efficiency;

    const char *gpu_name; /* "" where no card was used */
    int gpu_launches;
    ResultCrossCheck cross_check;
    ResultTiming timing, reference_timing;

    /* What `grade` adds. */
    const char *student;
    ResultIdentity identity;
    ResultSubmission submission;
    ResultLateness late;
    const char *attempt_note;
    bool has_later_attempt; /* which does not count */
    ResultOverride override;
    bool has_final_score;
    double final_score;
    int final_max_score; /* `max_score`, and the points of `manual` where they count */
    LIST_OF(ResultDoubt) doubts;

    /* Not in the JSON: the folder where `submission.source` starts, or NULL. Whoever knows it sets it. */
    const char *folder;
} Result;

/* Takes any JSON, and NULL, and never fails. The JSON must outlive the result. */
Result *result_parse(const cJSON *json);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* A Result for each item of the array. The caller unrefs it. */
GPtrArray *results_parse(const cJSON *array);

static inline bool result_is_perfect(const Result *result) {
    return result->status == OUTCOME_GRADED && result->score == result->max_score;
}

/* Marks by people count in a class. In a result of `check` they are only announced. */
static inline bool result_counts_manual(const Result *result) {
    return result->final_max_score > result->max_score;
}

static inline bool result_is_overridden(const Result *result, OverrideKind kind) {
    return result->override.is_present && result->override.kind == kind;
}

/* The program has a score, but the result has no final one until staff have done their part. */
static inline bool result_awaits_marks(const Result *result) {
    return !result->has_final_score &&
           (result->status == OUTCOME_GRADED || result_is_overridden(result, OVERRIDE_AUTOMATIC));
}

/* The member `manual` of a result, or of a class's exercise. */
ResultManuals result_manual_parse(const cJSON *holder, GPtrArray *pool);

/* The sum of their maximums. */
int result_manual_points(ResultManuals manual);

/* Whether it has a reason or a difference to show. */
static inline bool result_case_is_explained(const ResultCase *test) {
    return *test->mark.reason || test->has_difference;
}

/* Whether the cases have marks, as they have even without a score if only some of them are undecided. */
bool result_shows_cases(const Result *result);

/* The case that first showed the finding, or NULL. */
const ResultCase *result_case_of(const Result *result, const ResultFinding *finding);

/* As the JSON spells them. */
const char *result_status_name(OutcomeStatus status);
const char *result_mark_name(ResultMarkStatus status);
const char *result_verdict_name(CrossVerdict verdict);
const char *result_override_member(OverrideKind kind);

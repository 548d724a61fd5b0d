#include "grader/judge/result/result.h"

#include <string.h>

static const char *const status_names[] = {[OUTCOME_GRADED] = "graded",
                                           [OUTCOME_NEEDS_REVIEW] = "needs-review",
                                           [OUTCOME_MISSING] = "missing",
                                           [OUTCOME_ERROR] = "error",
                                           NULL};
static const char *const mark_names[] = {[RESULT_PASSED] = "passed",
                                         [RESULT_FAILED] = "failed",
                                         [RESULT_SKIPPED] = "skipped",
                                         [RESULT_ERRORED] = "errored",
                                         NULL};
static const char *const verdict_names[] = {[CROSS_SKIPPED] = "skipped",
                                            [CROSS_AGREES] = "agrees",
                                            [CROSS_ONLY_CUDAGRADE] = "only-cudagrade",
                                            [CROSS_ONLY_SANITIZER] = "only-sanitizer",
                                            NULL};

const char *result_status_name(OutcomeStatus status) {
    return status_names[status];
}

const char *result_mark_name(ResultMarkStatus status) {
    return mark_names[status];
}

const char *result_verdict_name(CrossVerdict verdict) {
    return verdict_names[verdict];
}

const char *result_override_member(OverrideKind kind) {
    return (const char *[]){[OVERRIDE_FINAL] = "score",
                            [OVERRIDE_ADJUSTMENT] = "adjustment",
                            [OVERRIDE_AUTOMATIC] = "automatic_score"}[kind];
}

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static int choice_at(const cJSON *object, const char *key, const char *const *names, int otherwise) {
    const char *text = json_text_at(object, key);
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], text) == 0)
            return i;
    return otherwise;
}

/* -1 where there is no number. */
static int index_at(const cJSON *object, const char *key) {
    return cJSON_IsNumber(member(object, key)) ? json_int_at(object, key) : -1;
}

static ResultLocation location_of(const cJSON *json) {
    int line = json_int_at(json, "line");
    return (ResultLocation){json_text_at(json, "file"), line > 0 && line < INT_MAX ? line : 0};
}

static void read_remark(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultRemark *)item = (ResultRemark){location_of(json), json_text_at(json, "message"),
                                           json_text_at(json, "source"), json_text_at(json, "id")};
}

static void read_value(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultValue *)item = (ResultValue){json_text_at(json, "name"), json_text_at(json, "text")};
}

static void read_access(void *item, const cJSON *json, GPtrArray *pool) {
    ResultAccess *access = item;
    *access = (ResultAccess){.kind = json_text_at(json, "kind"),
                             .is_refused = cJSON_IsTrue(member(json, "refused")),
                             .is_unset = cJSON_IsTrue(member(json, "unset"))};
    read_value(&access->element, json, pool);
}

static void read_step(void *item, const cJSON *json, GPtrArray *pool) {
    enum { DEEPEST = 4096 };
    ResultStep *step = item;
    *step = (ResultStep){.at = location_of(json),
                         .source = json_text_at(json, "source"),
                         .depth = CLAMP(json_int_at(json, "depth"), 0, DEEPEST),
                         .folded = json_number_at(json, "folded"),
                         .omitted = json_number_at(json, "omitted"),
                         .is_mistake = cJSON_IsTrue(member(json, "mistake"))};
    JSON_READ_LIST(step->values, member(json, "changes"), read_value, pool);
    JSON_READ_LIST(step->accesses, member(json, "accesses"), read_access, pool);
}

static void read_element(void *item, const cJSON *json, GPtrArray *pool) {
    *(ResultElement *)item = (ResultElement){
        json_number_at(json, "index"), json_read_texts(member(json, "readers"), pool),
        json_read_texts(member(json, "writers"), pool), cJSON_IsTrue(member(json, "more_readers")),
        cJSON_IsTrue(member(json, "more_writers"))};
}

static ResultTrace trace_of(const cJSON *json, GPtrArray *pool) {
    const cJSON *array = member(json, "array");
    ResultTrace trace = {.command = json_text_at(json, "command"),
                         .kernel = json_text_at(json, "kernel"),
                         .end = json_text_at(json, "end"),
                         .name = json_text_at(json, "thread_name"),
                         .short_name = json_text_at(array, "own"),
                         .launch = json_int_at(json, "launch"),
                         .array = json_text_at(array, "name"),
                         .array_length = json_number_at(array, "length")};
    JSON_READ_LIST(trace.steps, member(json, "steps"), read_step, pool);
    JSON_READ_LIST(trace.elements, member(array, "elements"), read_element, pool);
    return trace;
}

static void read_finding(void *item, const cJSON *json, GPtrArray *pool) {
    ResultFinding *finding = item;
    *finding = (ResultFinding){.id = json_text_at(json, "id"),
                               .label = json_text_at(json, "label"),
                               .hint = json_text_at(json, "hint"),
                               .criterion = json_text_at(json, "criterion"),
                               .case_id = json_text_at(json, "case"),
                               .notes = json_read_texts(member(json, "notes"), pool),
                               .trace = trace_of(member(json, "trace"), pool)};
    read_remark(&finding->remark, json, pool);
    JSON_READ_LIST(finding->related, member(json, "related"), read_remark, pool);
}

static ResultMark mark_of(const cJSON *json) {
    return (ResultMark){choice_at(json, "status", mark_names, RESULT_ERRORED), json_int_at(json, "points"),
                        json_int_at(json, "max_points"), json_text_at(json, "reason")};
}

static void read_criterion(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultCriterion *)item =
        (ResultCriterion){json_text_at(json, "id"), json_text_at(json, "title"), mark_of(json)};
}

static void read_manual(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultManual *)item = (ResultManual){json_text_at(json, "id"),
                                           json_text_at(json, "title"),
                                           json_text_at(json, "comment"),
                                           json_int_at(json, "max_points"),
                                           cJSON_IsNumber(member(json, "points")),
                                           json_number_at(json, "points")};
}

ResultManuals result_manual_parse(const cJSON *holder, GPtrArray *pool) {
    ResultManuals manual;
    JSON_READ_LIST(manual, member(holder, "manual"), read_manual, pool);
    return manual;
}

int result_manual_points(ResultManuals manual) {
    int points = 0;
    FOR_EACH(criterion, manual)
        points += CLAMP(criterion->max_points, 0, MAX_POINTS);
    return points;
}

static const char *rest_of_reason(const ResultCase *test) {
    g_autofree char *start =
        g_strdup_printf(RESULT_DIFFERENCE_FORMAT, test->where, test->expected, test->actual);
    if (!g_str_has_prefix(test->mark.reason, start))
        return test->mark.reason;
    const char *rest = test->mark.reason + strlen(start);
    return rest + strspn(rest, "; ");
}

static void read_case(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    ResultCase *test = item;
    bool is_hidden = cJSON_IsTrue(member(json, "hidden"));
    const cJSON *difference = is_hidden ? NULL : member(json, "difference");
    *test = (ResultCase){.id = json_text_at(json, "id"),
                         .mark = mark_of(json),
                         .is_hidden = is_hidden,
                         .is_undecided = cJSON_IsTrue(member(json, "undecided")),
                         .has_speed = member(json, "speed") != NULL,
                         .milliseconds = json_number_at(member(json, "speed"), "milliseconds"),
                         .reference_milliseconds =
                             json_number_at(member(json, "speed"), "reference_milliseconds"),
                         .has_difference = cJSON_IsObject(difference),
                         .where = json_text_at(difference, "where"),
                         .expected = json_text_at(difference, "expected"),
                         .actual = json_text_at(difference, "actual")};
    if (is_hidden)
        test->mark.reason = "";
    else if (test->has_difference)
        test->mark.reason = rest_of_reason(test);
}

static void read_call(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultCall *)item =
        (ResultCall){location_of(json), json_text_at(json, "name"), json_text_at(json, "kind"),
                     json_text_at(json, "detail"), json_int_at(json, "repeats")};
}

static void read_stray(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    double thread = json_number_at(json, "thread");
    *(ResultStray *)item =
        (ResultStray){location_of(json), json_number_at(json, "index"), (uint64_t)CLAMP(thread, 0, 1e18)};
}

static void read_extents(uint64_t *extents, int count, const cJSON *array) {
    for (int axis = 0; axis < count; axis++) {
        double number = cJSON_GetNumberValue(cJSON_GetArrayItem(array, axis));
        extents[axis] = number >= 1 && number <= UINT32_MAX ? (uint64_t)number : 1;
    }
}

static void read_output_map(ResultOutputMap *map, const cJSON *json, GPtrArray *pool) {
    map->name = json_text_at(json, "name");
    map->states = json_text_at(json, "states");
    map->writers = json_text_at(json, "writers");
    map->is_of_trial = strcmp(json_text_at(json, "inputs"), "trial") == 0;
    read_extents(map->shape, G_N_ELEMENTS(map->shape), member(json, "shape"));
    read_extents(map->cell, G_N_ELEMENTS(map->cell), member(json, "cell"));
    read_extents(map->grid, G_N_ELEMENTS(map->grid), member(json, "grid"));
    read_extents(map->block, G_N_ELEMENTS(map->block), member(json, "block"));
    JSON_READ_LIST(map->out_of_bounds, member(json, "out_of_bounds"), read_stray, pool);
}

static void read_counts(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultCounts *)item = (ResultCounts){
        .at = location_of(json),
        .loads = {json_number_at(json, "load_requests"), json_number_at(json, "load_sectors"),
                  json_number_at(json, "load_fewest_sectors")},
        .stores = {json_number_at(json, "store_requests"), json_number_at(json, "store_sectors"),
                   json_number_at(json, "store_fewest_sectors")},
        .shared_requests = json_number_at(json, "shared_requests"),
        .bank_conflicts = json_number_at(json, "bank_conflicts"),
        .branches = json_number_at(json, "branches"),
        .divergent_branches = json_number_at(json, "divergent_branches"),
        .threads = json_number_at(json, "threads"),
        .idle_threads = json_number_at(json, "idle_threads")};
}

static void read_activity(Result *result, const cJSON *json) {
    const cJSON *timeline = member(json, "timeline");
    JSON_READ_LIST(result->calls, member(timeline, "calls"), read_call, result->pool);
    result->calls_omitted = json_int_at(timeline, "omitted");
    read_output_map(&result->output_map, member(json, "output_map"), result->pool);
    JSON_READ_LIST(result->efficiency, member(json, "efficiency"), read_counts, result->pool);
}

static void read_tool(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultTool *)item = (ResultTool){json_text_at(json, "name"), json_text_at(json, "first_error"),
                                       json_int_at(json, "errors")};
}

static ResultTiming timing_of(const cJSON *json) {
    return (ResultTiming){cJSON_IsObject(json), json_text_at(json, "reason"), json_int_at(json, "elements"),
                          json_number_at(json, "milliseconds"), json_number_at(json, "gigabytes_per_second")};
}

static void read_hardware(Result *result, const cJSON *json) {
    const cJSON *gpu = member(json, "gpu"), *check = member(json, "cross_check"),
                *timing = member(json, "timing");
    result->gpu_name = json_text_at(gpu, "name");
    result->gpu_launches = json_int_at(gpu, "launches");
    result->cross_check =
        (ResultCrossCheck){.is_present = cJSON_IsObject(check),
                           .verdict = choice_at(check, "verdict", verdict_names, CROSS_SKIPPED),
                           .reason = json_text_at(check, "reason")};
    JSON_READ_LIST(result->cross_check.tools, member(check, "tools"), read_tool, result->pool);
    result->timing = timing_of(timing);
    result->reference_timing = timing_of(member(timing, "reference"));
}

static TextList aliases_of(const cJSON *identity, GPtrArray *pool) {
    const char **aliases = g_new(const char *, cJSON_GetArraySize(identity));
    g_ptr_array_add(pool, aliases);
    unsigned count = 0;
    const cJSON *id;
    cJSON_ArrayForEach(id, identity) {
        if (cJSON_IsString(id) && g_strcmp0(id->string, "section") != 0)
            aliases[count++] = id->valuestring;
    }
    return (TextList){aliases, count};
}

static ResultIdentity identity_of(const cJSON *json, GPtrArray *pool) {
    return (ResultIdentity){.name = json_text_at(json, "name"),
                            .email = json_text_at(json, "email"),
                            .username = json_text_at(json, "username"),
                            .student_number = json_text_at(json, "student_number"),
                            .section = json_text_at(json, "section"),
                            .canvas_user_id = json_text_at(json, "canvas_user_id"),
                            .canvas_anonymous_id = json_text_at(json, "canvas_anonymous_id"),
                            .moodle_participant_id = json_text_at(json, "moodle_participant_id"),
                            .lti_user_id = json_text_at(json, "lti_user_id"),
                            .aliases = aliases_of(json, pool),
                            .roster_row = index_at(json, "roster_row")};
}

static void read_upload(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultUpload *)item =
        (ResultUpload){json_text_at(json, "name"), json_text_at(json, "canvas_attachment_id")};
}

static ResultOverride override_of(const cJSON *json) {
    OverrideKind kind = OVERRIDE_AUTOMATIC;
    while (kind > OVERRIDE_FINAL && !member(json, result_override_member(kind)))
        kind--;
    return (ResultOverride){cJSON_IsObject(json), kind, json_number_at(json, result_override_member(kind)),
                            json_text_at(json, "reason")};
}

static void read_doubt(void *item, const cJSON *json, GPtrArray *pool) {
    (void)pool;
    *(ResultDoubt *)item = (ResultDoubt){json_text_at(json, "message"), json_text_at(json, "key")};
}

static void read_student(Result *result, const cJSON *json) {
    const cJSON *submission = member(json, "submission"), *late = member(json, "late");
    result->student = json_text_at(json, "student");
    result->identity = identity_of(member(json, "identity"), result->pool);
    result->submission = (ResultSubmission){.group = json_text_at(submission, "group"),
                                            .submitted_at = json_text_at(submission, "submitted_at"),
                                            .graded_file = json_text_at(submission, "graded_file"),
                                            .source = json_text_at(submission, "source"),
                                            .marked_late = cJSON_IsTrue(member(submission, "marked_late"))};
    JSON_READ_LIST(result->submission.uploads, member(submission, "uploads"), read_upload, result->pool);
    result->submission.passed_over = json_read_texts(member(submission, "passed_over"), result->pool);
    result->late =
        (ResultLateness){cJSON_IsObject(late), cJSON_IsNull(member(late, "days")), json_int_at(late, "days"),
                         json_number_at(late, "percent"), json_number_at(late, "penalty")};
    result->override = override_of(member(json, "override"));
    result->attempt_note = json_text_at(json, "attempt_note");
    result->has_later_attempt =
        cJSON_IsTrue(member(cJSON_GetArrayItem(member(json, "other_attempts"), 0), "is_later"));
    result->has_final_score = cJSON_IsNumber(member(json, "final_score"));
    result->final_score = json_number_at(json, "final_score");
    result->final_max_score = MAX(json_int_at(json, "final_max_score"), result->max_score);
    JSON_READ_LIST(result->doubts, member(json, "doubts"), read_doubt, result->pool);
}

Result *result_parse(const cJSON *json) {
    GPtrArray *pool = json_pool_new();
    Result *result = g_new(Result, 1);
    *result = (Result){.json = json,
                       .pool = pool,
                       .status = choice_at(json, "status", status_names, OUTCOME_ERROR),
                       .exercise = json_text_at(json, "exercise"),
                       .reason = json_text_at(json, "reason"),
                       .file = json_text_at(json, "file"),
                       .path = json_text_at(json, "path"),
                       .trace = trace_of(json, pool),
                       .source_sha256 = json_text_at(json, "source_sha256"),
                       .files = json_read_texts(member(json, "files"), pool),
                       .sandbox = json_read_texts(member(json, "sandbox"), pool),
                       .manual = result_manual_parse(json, pool),
                       .score = json_int_at(json, "score"),
                       .max_score = json_int_at(json, "max_score"),
                       .exit_status = index_at(json, "exit_status")};
    JSON_READ_LIST(result->criteria, member(json, "criteria"), read_criterion, pool);
    JSON_READ_LIST(result->cases, member(json, "cases"), read_case, pool);
    JSON_READ_LIST(result->findings, member(json, "findings"), read_finding, pool);
    JSON_READ_LIST(result->staff_findings, member(json, "staff_findings"), read_finding, pool);
    JSON_READ_LIST(result->advice, member(json, "advice"), read_remark, pool);
    read_activity(result, json);
    read_hardware(result, json);
    read_student(result, json);
    return result;
}

void result_free(Result *result) {
    if (!result)
        return;
    g_ptr_array_unref(result->pool);
    g_free(result);
}

GPtrArray *results_parse(const cJSON *array) {
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    const cJSON *json;
    cJSON_ArrayForEach(json, array) g_ptr_array_add(results, result_parse(json));
    return results;
}

bool result_shows_cases(const Result *result) {
    FOR_EACH(test, result->cases) {
        if (test->is_undecided)
            return true;
    }
    return result->status == OUTCOME_GRADED;
}

const ResultCase *result_case_of(const Result *result, const ResultFinding *finding) {
    FOR_EACH(test, result->cases) {
        if (strcmp(test->id, finding->case_id) == 0)
            return test;
    }
    return NULL;
}

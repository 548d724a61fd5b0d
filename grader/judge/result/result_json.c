#include "grader/judge/result/result_json.h"

#include <string.h>

#include "grader/judge/result/trace_json.h"

#define MAX_QUOTED_CHARACTERS 200

char *result_quote_line(const SourceSet *source, Location location) {
    const char *text = source_set_text(source, location);
    return text ? g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_QUOTED_CHARACTERS)) : NULL;
}

void result_add_location(cJSON *object, Location location) {
    if (location_file(location))
        json_add_text(object, "file", location_file(location));
    json_add_number_if(object, "line", location > 0, location_line(location));
}

/* The line's text travels with it, so that a result can be shown without the file. */
static void add_message_at(cJSON *object, const SourceSet *source, Location location, const char *message) {
    g_autofree char *quoted = result_quote_line(source, location);
    result_add_location(object, quoted ? location : 0);
    json_add_text(object, "message", message);
    json_add_text(object, "source", quoted);
}

static void add_finding(cJSON *findings, const Finding *finding, const Outcome *outcome) {
    const SourceSet *source = outcome->source;
    const Case *first_case = g_hash_table_lookup(outcome->first_cases, finding);
    cJSON *object = json_append_object(findings);
    json_add_text(object, "id", finding_id_name(finding->id));
    add_message_at(object, source, finding->location, finding->message);
    json_add_text(object, "label", finding->label);
    json_add_text(object, "hint", finding->hint ? finding->hint : "");
    json_add_text(object, "criterion", criterion_kind_id(criterion_of(finding->id)));
    if (first_case)
        json_add_text(object, "case", first_case->id);
    cJSON *related = cJSON_AddArrayToObject(object, "related"),
          *notes = cJSON_AddArrayToObject(object, "notes");
    for (guint i = 0; i < finding->related->len; i++) {
        const RelatedLine *other = &g_array_index(finding->related, RelatedLine, i);
        if (source_set_text(source, other->location))
            add_message_at(json_append_object(related), source, other->location, other->text);
    }
    for (guint i = 0; i < finding->notes->len; i++)
        cJSON_AddItemToArray(notes, json_text_value(finding->notes->pdata[i]));
    if (outcome_trace_of(outcome, finding))
        trace_add_to_finding(object, finding, outcome_trace_of(outcome, finding), source);
}

static void add_findings(cJSON *result, const Outcome *outcome) {
    cJSON *findings = cJSON_AddArrayToObject(result, "findings"),
          *advice = cJSON_AddArrayToObject(result, "advice");
    for (guint i = 0; i < findings_count(outcome->findings); i++)
        add_finding(findings, findings_at(outcome->findings, i), outcome);
    if (findings_count(outcome->staff_findings) > 0) {
        cJSON *staffs = cJSON_AddArrayToObject(result, "staff_findings");
        for (guint i = 0; i < findings_count(outcome->staff_findings); i++)
            add_finding(staffs, findings_at(outcome->staff_findings, i), outcome);
    }
    for (guint i = 0; i < outcome->findings->advice->len; i++) {
        const Advice *remark = outcome->findings->advice->pdata[i];
        cJSON *object = json_append_object(advice);
        json_add_text(object, "id", remark->id);
        add_message_at(object, outcome->source, remark->location, remark->message);
    }
}

/* `mark` is read only if `graded`. */
static void add_mark(cJSON *object, const Outcome *outcome, bool graded, Mark mark, int max_points) {
    static const ResultMarkStatus statuses[] = {
        [MARK_SKIPPED] = RESULT_SKIPPED, [MARK_PASSED] = RESULT_PASSED, [MARK_FAILED] = RESULT_FAILED};
    json_add_text(object, "status",
                  result_mark_name(graded                               ? statuses[mark.status]
                                   : outcome->status == OUTCOME_MISSING ? RESULT_SKIPPED
                                                                        : RESULT_ERRORED));
    json_add_number_if(object, "points", graded, mark.points);
    cJSON_AddNumberToObject(object, "max_points", max_points);
    json_add_text(object, "reason", graded ? mark.reason : NULL);
}

static void add_score(cJSON *result, const Outcome *outcome, const Exercise *exercise) {
    cJSON *criteria = cJSON_CreateArray();
    int score = 0;
    for (unsigned i = 0; i < exercise->rubric.count; i++) {
        const Criterion *criterion = &exercise->rubric.criteria[i];
        Mark mark = outcome->marks ? outcome->marks[i] : (Mark){0};
        cJSON *object = json_append_object(criteria);
        json_add_text(object, "id", criterion->id);
        json_add_text(object, "title", criterion->title);
        add_mark(object, outcome, outcome->status == OUTCOME_GRADED, mark, criterion->points);
        score += mark.points;
    }
    json_add_number_if(result, "score", outcome->status == OUTCOME_GRADED, score);
    cJSON_AddNumberToObject(result, "max_score", exercise_max_score(exercise));
    cJSON_AddItemToObject(result, "criteria", criteria);
    rubric_add_manual(result, &exercise->rubric);
}

static void add_speed(cJSON *object, const CaseOutcome *seen) {
    if (seen->milliseconds == 0) {
        cJSON_AddNullToObject(object, "speed");
        return;
    }
    cJSON *speed = cJSON_AddObjectToObject(object, "speed");
    cJSON_AddNumberToObject(speed, "milliseconds", seen->milliseconds);
    cJSON_AddNumberToObject(speed, "reference_milliseconds", seen->reference_milliseconds);
}

static void add_cases(cJSON *result, const Outcome *outcome, const Exercise *exercise) {
    cJSON *cases = cJSON_AddArrayToObject(result, "cases");
    bool built = !criteria_have_finding(outcome->findings, CRITERION_BUILDS);
    for (unsigned i = 0; i < exercise->case_count; i++) {
        const Case *c = &exercise->cases[i];
        const bool is_undecided = outcome->shows_cases && outcome->cases[i].undecided,
                   graded = outcome->status == OUTCOME_GRADED || (outcome->shows_cases && !is_undecided);
        CaseOutcome seen = graded ? outcome->cases[i] : (CaseOutcome){0};
        cJSON *object = json_append_object(cases);
        json_add_text(object, "id", c->id);
        add_mark(object, outcome, graded,
                 (Mark){seen.passed && seen.lost_for_speed == 0 ? MARK_PASSED
                        : built                                 ? MARK_FAILED
                                                                : MARK_SKIPPED,
                        seen.points, seen.reason},
                 c->points);
        cJSON_AddBoolToObject(object, "hidden", c->is_hidden);
        if (is_undecided)
            cJSON_AddTrueToObject(object, "undecided");
        if (case_is_timed(c))
            add_speed(object, &seen);
        cJSON *difference = seen.where ? cJSON_AddObjectToObject(object, "difference")
                                       : cJSON_AddNullToObject(object, "difference");
        if (!seen.where)
            continue;
        json_add_text(difference, "where", seen.where);
        json_add_text(difference, "expected", seen.expected);
        json_add_text(difference, "actual", seen.actual);
    }
}

static void add_files(cJSON *result, const SourceSet *source) {
    cJSON *files = cJSON_AddArrayToObject(result, "files");
    for (guint i = 0; i < source->files->len; i++)
        if (!source_set_at(source, i)->is_staffs)
            cJSON_AddItemToArray(files, json_text_value(source_set_at(source, i)->name));
}

static void add_provenance(cJSON *result, const Outcome *outcome, const ResultContext *context) {
    g_autofree char *file = context->path ? g_path_get_basename(context->path) : NULL;
    json_add_text(result, "file", outcome->source ? source_set_at(outcome->source, 0)->name : file);
    if (outcome->source && outcome->source->names_files)
        add_files(result, outcome->source);
    g_autofree char *sha256 = outcome->source ? source_set_sha256(outcome->source) : NULL;
    json_add_text(result, "source_sha256", sha256);
    if (context->exercise)
        cJSON_AddNumberToObject(result, "seed", (double)context->seed);
    cJSON *versions = cJSON_AddObjectToObject(result, "versions");
    json_add_text(versions, "cudagrade", CUDAGRADE_VERSION);
    json_add_text(versions, "cuda",
                  context->machine->toolchain ? context->machine->toolchain->version : NULL);
    cJSON *layers = cJSON_AddArrayToObject(result, "sandbox");
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (outcome->layers & 1U << layer)
            cJSON_AddItemToArray(layers, cJSON_CreateString(sandbox_layer_name(layer)));
}

cJSON *result_to_json(const Outcome *outcome, const ResultContext *context) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddNumberToObject(result, "format", RESULT_FORMAT);
    if (context->exercise)
        json_add_text(result, "exercise", context->exercise->id);
    json_add_text(result, "status", result_status_name(outcome->status));
    json_add_text(result, "reason", outcome->reason);
    json_add_text(result, "device", context->machine->pool ? "gpu" : "cpu");
    if (context->exercise)
        add_score(result, outcome, context->exercise);
    if (context->exercise && context->exercise->is_declared)
        add_cases(result, outcome, context->exercise);
    add_findings(result, outcome);
    json_add_number_if(result, "exit_status", outcome->exit_status >= 0, outcome->exit_status);
    if (outcome->calls)
        cJSON_AddItemToObject(result, "timeline", timeline_to_json(outcome->calls));
    if (context->exercise && outcome->map.cell_count > 0)
        cJSON_AddItemToObject(result, "output_map",
                              output_map_to_json(&outcome->map, context->exercise->arrays.output.name));
    if (outcome->counts)
        cJSON_AddItemToObject(result, "efficiency", efficiency_to_json(outcome->counts));
    result_add_hardware(result, outcome);
    add_provenance(result, outcome, context);
    if (outcome->trace)
        trace_add_to_result(result, outcome->trace, outcome->source);
    if (outcome->source)
        trace_name_files(result, outcome->source);
    return result;
}

cJSON *result_of_error(const GError *error, const ResultContext *context) {
    g_autoptr(Outcome) outcome = outcome_new();
    outcome_undecided(outcome, error);
    return result_to_json(outcome, context);
}

bool result_has_status(const cJSON *result, OutcomeStatus status) {
    return strcmp(json_text_at(result, "status"), result_status_name(status)) == 0;
}

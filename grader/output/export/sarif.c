/* SARIF 2.1.0, for code hosts and editors: a run for each student, and a result for each finding and each
 * piece of advice. */
#include "grader/output/export/formats.h"

#include <string.h>

#include "grader/output/escaping.h"
#include "grader/output/wording.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

typedef struct {
    cJSON *rules, *results, *notifications;
    bool has_failed;
} SarifRun;

/* In SARIF's plain text, brackets could make a link and braces a placeholder. */
static void add_message(cJSON *object, const char *key, const char *text) {
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "](", "] (", 0);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    json_add_text(cJSON_AddObjectToObject(object, key), "text", plain->str);
}

/* The other files lie around the main one as their names say. */
static char *uri_of(const Result *result, ResultLocation at) {
    const bool has_folder = g_str_has_suffix(result->path, result->file);
    g_autofree char *folder =
        g_strndup(result->path, has_folder ? strlen(result->path) - strlen(result->file) : 0);
    g_autofree char *path = g_strconcat(folder, *at.file ? at.file : result->file, NULL);
    return g_uri_escape_string(path, "/", FALSE);
}

/* A code host drops a result with no line, so one about the whole program stands at the first. */
static cJSON *add_location(cJSON *locations, const Result *result, ResultLocation at) {
    cJSON *location = json_append_object(locations);
    cJSON *physical = cJSON_AddObjectToObject(location, "physicalLocation");
    g_autofree char *uri = uri_of(result, at);
    json_add_text(cJSON_AddObjectToObject(physical, "artifactLocation"), "uri", uri);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(physical, "region"), "startLine", MAX(at.line, 1));
    return location;
}

static int find_rule(SarifRun *run, const char *id, bool is_advice) {
    int index = 0;
    const cJSON *known;
    cJSON_ArrayForEach(known, run->rules) {
        if (g_str_equal(json_text_at(known, "id"), id))
            return index;
        index++;
    }
    cJSON *rule = json_append_object(run->rules);
    g_autofree char *help = is_advice
                                ? g_strdup("This is advice, and costs no points.")
                                : g_strconcat("For an example and its repair: cudagrade explain ", id, NULL);
    json_add_text(rule, "id", id);
    add_message(rule, "shortDescription", id);
    add_message(rule, "fullDescription", help);
    add_message(rule, "help", help);
    return index;
}

static cJSON *add_result(SarifRun *run, const Result *result, const ResultRemark *remark, const char *text,
                         bool is_advice) {
    cJSON *object = json_append_object(run->results);
    json_add_text(object, "ruleId", remark->id);
    cJSON_AddNumberToObject(object, "ruleIndex", find_rule(run, remark->id, is_advice));
    json_add_text(object, "level", is_advice ? "note" : "error");
    add_message(object, "message", text);
    add_location(cJSON_AddArrayToObject(object, "locations"), result, remark->at);
    json_add_text(cJSON_AddObjectToObject(object, "properties"), "exercise", result->exercise);
    return object;
}

static void append_paragraph(GString *text, const char *lead, const char *words) {
    if (words && *words)
        g_string_append_printf(text, "\n\n%s%s", lead, words);
}

static void add_finding(SarifRun *run, const Result *result, const ResultFinding *finding) {
    g_autoptr(GString) text = g_string_new(finding->remark.message);
    g_autofree char *first_case = wording_of_first_case(result, finding);
    append_paragraph(text, "Note: ", first_case);
    FOR_EACH(note, finding->notes)
        append_paragraph(text, "Note: ", *note);
    append_paragraph(text, "Help: ", finding->hint);
    append_paragraph(text, "To watch this thread: ", finding->trace.command);
    cJSON *related = cJSON_AddArrayToObject(add_result(run, result, &finding->remark, text->str, false),
                                            "relatedLocations");
    FOR_EACH(other, finding->related) {
        cJSON *location = add_location(related, result, other->at);
        cJSON_AddNumberToObject(location, "id", cJSON_GetArraySize(related));
        add_message(location, "message", other->message);
    }
}

static void add_notification(SarifRun *run, const char *level, const char *text) {
    cJSON *notification = json_append_object(run->notifications);
    json_add_text(notification, "level", level);
    add_message(notification, "message", text);
}

static void add_manual(SarifRun *run, const Result *result, const ResultManual *criterion) {
    g_autofree char *points = wording_of_manual_points(criterion);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s, marked by staff: %s", result->exercise, criterion->title, points);
    append_paragraph(text, "", criterion->comment);
    add_notification(run, "note", text->str);
}

static void add_exercise(SarifRun *run, const Result *result) {
    FOR_EACH(finding, result->findings)
        add_finding(run, result, finding);
    FOR_EACH(advice, result->advice)
        add_result(run, result, advice, advice->message, true);
    for (unsigned i = 0; result_counts_manual(result) && i < result->manual.count; i++)
        add_manual(run, result, &result->manual.items[i]);
    if (result->status == OUTCOME_GRADED)
        return;
    /* No findings must not pass for no mistakes. */
    run->has_failed = true;
    g_autofree char *text =
        g_strdup_printf("%s: %s: %s", result->exercise, result_status_name(result->status), result->reason);
    add_notification(run, result->status == OUTCOME_ERROR ? "error" : "warning", text);
}

static void add_run(cJSON *object, const Record *record) {
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(object, "tool"), "driver");
    json_add_text(driver, "name", "cudagrade");
    json_add_text(driver, "version", CUDAGRADE_VERSION);
    if (*record->key) {
        g_autofree char *key = g_uri_escape_string(record->key, NULL, TRUE),
                        *id = g_strconcat("cudagrade/", key, "/", NULL);
        json_add_text(cJSON_AddObjectToObject(object, "automationDetails"), "id", id);
    }
    cJSON *invocation = json_append_object(cJSON_AddArrayToObject(object, "invocations"));
    SarifRun run = {cJSON_AddArrayToObject(driver, "rules"), cJSON_AddArrayToObject(object, "results"),
                    cJSON_AddArrayToObject(invocation, "toolExecutionNotifications"), false};
    for (guint i = 0; i < record->results->len; i++)
        add_exercise(&run, record->results->pdata[i]);
    cJSON_AddBoolToObject(invocation, "executionSuccessful", !run.has_failed);
}

bool export_sarif(Export *export, GString *out, GError **error) {
    (void)error;
    cJSON *log = cJSON_CreateObject();
    json_add_text(log, "$schema", SCHEMA);
    json_add_text(log, "version", "2.1.0");
    cJSON *runs = cJSON_AddArrayToObject(log, "runs");
    for (guint i = 0; i < export->book->records->len; i++, export->students_written++)
        add_run(json_append_object(runs), export->book->records->pdata[i]);
    json_append(out, log);
    return true;
}

#include "grader/class/students/late.h"

#include <math.h>

#include "grader/class/download/moment.h"
#include "grader/class/folder/directory.h"
#include "grader/text/json_fields.h"
#include "grader/text/json_values.h"
#include "grader/text/text_file.h"
#include "harness/findings/error.h"

enum { SECONDS_PER_DAY = 24 * 60 * 60, MAX_GRACE_MINUTES = 30 * 24 * 60 };

static void check_moment(JsonField field) {
    const char *text = cJSON_GetStringValue(field.value), *problem = moment_problem(text ? text : "");
    if (problem && text)
        json_complain(field, "is \"%s\", which %s", text, problem);
    else if (problem)
        json_complain(field, "%s", problem);
}

static void check_percent(JsonField field) {
    double percent = cJSON_GetNumberValue(field.value);
    if (!(percent >= 0 && percent <= 100))
        json_complain(field, "must be a number from 0 to 100");
}

static void check_moments(JsonField field) {
    if (field.value && !cJSON_IsObject(field.value)) {
        json_complain(field, "must be an object like {\"STUDENT\": \"2031-03-12 23:59\"}");
        return;
    }
    const cJSON *member;
    cJSON_ArrayForEach(member, field.value) {
        JsonField first = json_member(field, member->string);
        if (first.value != member)
            json_complain(first, "is given twice");
        check_moment(first);
    }
}

static void check_policy(JsonField policy) {
    json_object_of(policy, (const char *[]){"deadline", "time_zone", "grace_minutes", "percent_per_day",
                                            "max_percent", "extensions", "submitted", NULL});
    check_moment(json_member(policy, "deadline"));
    check_percent(json_member(policy, "percent_per_day"));
    if (json_member(policy, "max_percent").value)
        check_percent(json_member(policy, "max_percent"));
    if (json_member(policy, "grace_minutes").value)
        json_integer(json_member(policy, "grace_minutes"), 0, MAX_GRACE_MINUTES);
    check_moments(json_member(policy, "extensions"));
    check_moments(json_member(policy, "submitted"));

    /* GLib would also take POSIX rules such as UTC+2, which mean the opposite of what they seem to. */
    JsonField zone = json_member(policy, "time_zone");
    const char *meaning =
        "a zone that this machine knows, like \"Europe/Berlin\", or an offset like \"+01:00\"";
    g_autoptr(GTimeZone) known =
        zone.value ? g_time_zone_new_identifier(
                         json_text(zone, "^(UTC|[A-Z]\\w+(/[\\w+-]+)+|[+-]\\d\\d:?\\d\\d)$", meaning))
                   : NULL;
    if (zone.value && !known)
        json_complain(zone, "must be %s", meaning);
}

cJSON *late_policy_read(const char *path, GError **error) {
    g_autofree char *text = text_file_read(path, error), *problem = NULL;
    if (!text)
        return NULL;
    cJSON *policy = json_parse_document(text, strlen(text), &problem);
    if (!problem)
        check_policy((JsonField){policy, "", &problem});
    if (!problem)
        return policy;
    error_usage(error, "%s: %s", path, problem);
    cJSON_Delete(policy);
    return NULL;
}

typedef struct {
    const cJSON *policy;
    GTimeZone *zone; /* may be NULL */
    const char *deadline;
    GHashTable *extensions, *submitted; /* student -> moment */
    bool lms_marks_late;
    const Roster *roster;
} Rules;

typedef struct {
    bool has_known, has_unknown;
} Times;

static bool read_moments(const cJSON *moments, MomentEdge edge, const Directory *directory, GHashTable *table,
                         GError **error) {
    const cJSON *member;
    cJSON_ArrayForEach(member, moments) {
        const char *student = directory_find(directory, member->string, error);
        if (!student)
            return false;
        if (!g_hash_table_insert(table, (void *)student, moment_parse(member->valuestring, edge)))
            return error_usage(error, "%s names the student %s twice", moments->string, student);
    }
    return true;
}

/* Negative `days` are unknown. */
static void mark_late(const Rules *rules, cJSON *result, const char *deadline, int days) {
    const cJSON *most = cJSON_GetObjectItem(rules->policy, "max_percent");
    double percent = MAX(days, 0) * json_number_at(rules->policy, "percent_per_day");
    cJSON *late = cJSON_CreateObject();
    json_add_text(late, "deadline", deadline);
    cJSON_AddItemToObject(late, "days", days < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(days));
    cJSON_AddNumberToObject(late, "percent", round(100 * MIN(percent, most ? most->valuedouble : 100)) / 100);
    cJSON_AddNumberToObject(late, "penalty", 0);
    json_set(result, "late", late);
}

static bool apply_to(const Rules *rules, cJSON *result, Times *times, GError **error) {
    cJSON *submission = cJSON_GetObjectItem(result, "submission");
    const char *student = json_text_at(result, "student"),
               *given = g_hash_table_lookup(rules->submitted, student);
    const char *deadline = g_hash_table_lookup(rules->extensions, student);
    deadline = deadline ? deadline : rules->deadline;
    if (!cJSON_IsObject(submission))
        return true;
    if (given)
        json_set(submission, "submitted_at", cJSON_CreateString(given));
    const char *time = json_text_at(submission, "submitted_at");
    times->has_known |= *time != '\0';
    times->has_unknown |= *time == '\0';
    if (!*time) {
        if (!rules->lms_marks_late || cJSON_IsTrue(cJSON_GetObjectItem(submission, "marked_late")))
            mark_late(rules, result, deadline, -1);
        return true;
    }
    if (!rules->zone && moment_has_offset(time) != moment_has_offset(deadline))
        return error_usage(
            error, "time_zone is needed to compare %s with the deadline, %s; add one like \"Europe/Berlin\"",
            time, deadline);
    gint64 seconds = moment_seconds(time, rules->zone) - moment_seconds(deadline, rules->zone) -
                     (gint64)60 * json_int_at(rules->policy, "grace_minutes");
    if (seconds > 0)
        mark_late(rules, result, deadline, (int)((seconds + SECONDS_PER_DAY - 1) / SECONDS_PER_DAY));
    return true;
}

static bool apply_rules(const Rules *rules, cJSON *results, GError **error) {
    g_autoptr(GPtrArray) parsed = results_parse(results);
    g_autoptr(Directory) directory = directory_new(parsed);
    if (!read_moments(cJSON_GetObjectItem(rules->policy, "extensions"), MOMENT_END, directory,
                      rules->extensions, error) ||
        !read_moments(cJSON_GetObjectItem(rules->policy, "submitted"), MOMENT_START, directory,
                      rules->submitted, error))
        return false;
    Times times = {rules->lms_marks_late, false};
    cJSON *result;
    cJSON_ArrayForEach(result, results) {
        if (!apply_to(rules, result, &times, error))
            return false;
    }
    g_autofree char *unreadable = times.has_unknown ? roster_unreadable_time(rules->roster) : NULL;
    if (unreadable)
        return error_usage(error, "%s", unreadable);
    return times.has_known ||
           error_usage(error, "nothing says when the work was handed in; give a --roster with the times, in "
                              "English, or list them under \"submitted\"");
}

bool late_policy_apply(const cJSON *policy, const char *path, Layout layout, const Roster *roster,
                       cJSON *results, GError **error) {
    const char *zone_name = json_text_at(policy, "time_zone");
    g_autoptr(GTimeZone) zone = *zone_name ? g_time_zone_new_identifier(zone_name) : NULL;
    g_autofree char *deadline = moment_parse(json_text_at(policy, "deadline"), MOMENT_END);
    g_autoptr(GHashTable) extensions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) submitted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (apply_rules(&(Rules){policy, zone, deadline, extensions, submitted, layout == LAYOUT_CANVAS, roster},
                    results, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

void late_set_penalty(cJSON *result) {
    cJSON *late = cJSON_GetObjectItem(result, "late");
    double points = round(json_number_at(late, "percent") * json_number_at(result, "max_score")) / 100;
    if (cJSON_IsObject(late))
        json_set(late, "penalty", cJSON_CreateNumber(MIN(points, json_number_at(result, "score"))));
}

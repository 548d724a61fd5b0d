#include "grader/class/students/late.h"

#include <math.h>

#include "grader/class/download/moment.h"
#include "grader/class/folder/directory.h"
#include "grader/class/students/late_slips.h"
#include "grader/text/json_fields.h"
#include "grader/text/json_values.h"
#include "harness/findings/error.h"

enum { MAX_GRACE_MINUTES = 30 * 24 * 60 };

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
                                            "max_percent", "attempt", "extensions", "submitted", NULL});
    check_moment(json_member(policy, "deadline"));
    check_percent(json_member(policy, "percent_per_day"));
    if (json_member(policy, "max_percent").value)
        check_percent(json_member(policy, "max_percent"));
    if (json_member(policy, "grace_minutes").value)
        json_integer(json_member(policy, "grace_minutes"), 0, MAX_GRACE_MINUTES);
    if (json_member(policy, "attempt").value)
        json_choice(json_member(policy, "attempt"), JSON_KEYS("latest", "best"));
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
    g_autofree char *problem = NULL;
    cJSON *policy = json_read_document(path, error);
    if (policy)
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

/* A mistyped year would otherwise cost the student every point. */
static bool check_extensions(const Rules *rules, GError **error) {
    const cJSON *member;
    cJSON_ArrayForEach(member, cJSON_GetObjectItem(rules->policy, "extensions")) {
        g_autofree char *extension = moment_parse(member->valuestring, MOMENT_END);
        bool can_compare = rules->zone || moment_has_offset(extension) == moment_has_offset(rules->deadline);
        if (can_compare &&
            moment_seconds(extension, rules->zone) < moment_seconds(rules->deadline, rules->zone))
            return error_usage(error, "the extension of %s, to %s, ends before the deadline, %s",
                               member->string, member->valuestring, json_text_at(rules->policy, "deadline"));
    }
    return true;
}

/* Negative `days` are unknown. */
static void mark_late(const Rules *rules, cJSON *attempt, const char *deadline, int days) {
    const cJSON *most = cJSON_GetObjectItem(rules->policy, "max_percent");
    double percent = MAX(days, 0) * json_number_at(rules->policy, "percent_per_day");
    cJSON *late = cJSON_CreateObject();
    json_add_text(late, "deadline", deadline);
    cJSON_AddItemToObject(late, "days", days < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(days));
    cJSON_AddNumberToObject(late, "percent", round(100 * MIN(percent, most ? most->valuedouble : 100)) / 100);
    cJSON_AddNumberToObject(late, "penalty", 0);
    json_set(attempt, "late", late);
}

/* The policy's time, which may be NULL, is for the latest attempt. A stored attempt remembers the time that
 * it came with, in case a later policy takes its own back. */
static const char *settle_time(const PlannedAttempt *latest, const char *given) {
    cJSON *submission = cJSON_GetObjectItem(latest->json, "submission");
    cJSON *own = cJSON_DetachItemFromObject(submission, "time_without_policy");
    if (own)
        json_set(submission, "submitted_at", own);
    if (given) {
        cJSON_AddItemToObject(submission, "time_without_policy",
                              cJSON_Duplicate(cJSON_GetObjectItem(submission, "submitted_at"), false));
        json_set(submission, "submitted_at", cJSON_CreateString(given));
    }
    return json_text_at(submission, "submitted_at");
}

static bool apply_to(const Rules *rules, const PlannedResult *result, unsigned index, Times *times,
                     GError **error) {
    const PlannedAttempt *attempt = planned_attempt(result, index);
    const char *deadline = g_hash_table_lookup(rules->extensions, result->student);
    deadline = deadline ? deadline : rules->deadline;
    if (!attempt->is_handed_in)
        return true;
    const char *time = index == 0
                           ? settle_time(attempt, g_hash_table_lookup(rules->submitted, result->student))
                           : attempt->time;
    times->has_known |= *time != '\0';
    times->has_unknown |= *time == '\0' && !attempt->is_stored;
    if (!*time) {
        if (!rules->lms_marks_late || !attempt->is_from_lms || attempt->marked_late)
            mark_late(rules, attempt->json, deadline, -1);
        return true;
    }
    if (!rules->zone && moment_has_offset(time) != moment_has_offset(deadline))
        return error_usage(
            error, "time_zone is needed to compare %s with the deadline, %s; add one like \"Europe/Berlin\"",
            time, deadline);
    gint64 seconds = moment_seconds(time, rules->zone) - moment_seconds(deadline, rules->zone) -
                     (gint64)60 * json_int_at(rules->policy, "grace_minutes");
    if (seconds > 0)
        mark_late(rules, attempt->json, deadline, (int)((seconds + SECONDS_PER_DAY - 1) / SECONDS_PER_DAY));
    return true;
}

static bool apply_rules(const Rules *rules, cJSON *results, GError **error) {
    g_autoptr(GPtrArray) parsed = results_parse(results);
    g_autoptr(Directory) directory = directory_new(parsed);
    if (!check_extensions(rules, error) ||
        !read_moments(cJSON_GetObjectItem(rules->policy, "extensions"), MOMENT_END, directory,
                      rules->extensions, error) ||
        !read_moments(cJSON_GetObjectItem(rules->policy, "submitted"), MOMENT_START, directory,
                      rules->submitted, error))
        return false;
    Times times = {rules->lms_marks_late, false};
    g_autoptr(GPtrArray) planned = planned_results_parse(results);
    for (guint i = 0; i < planned->len; i++) {
        const PlannedResult *result = planned->pdata[i];
        for (guint j = 0; j < result->attempts->len; j++)
            if (!apply_to(rules, result, j, &times, error))
                return false;
    }
    g_autofree char *unreadable = times.has_unknown ? roster_unreadable_time(rules->roster) : NULL;
    if (unreadable)
        return error_usage(error, "%s", unreadable);
    return times.has_known ||
           error_usage(error, "nothing says when the work was handed in; give a --roster with the times, in "
                              "English, or list them under \"submitted\"");
}

bool late_policy_apply(const char *name, const Roster *roster, cJSON *plan, GError **error) {
    const cJSON *policy = cJSON_GetObjectItem(cJSON_GetObjectItem(plan, "batch"), "late_policy");
    if (!cJSON_IsObject(policy))
        return true;
    /* One that was stored has not been read by late_policy_read(). */
    g_autofree char *problem = NULL;
    check_policy((JsonField){policy, "", &problem});
    if (problem)
        return error_usage(error, "%s: %s", name, problem);
    const char *zone_name = json_text_at(policy, "time_zone");
    g_autoptr(GTimeZone) zone = *zone_name ? g_time_zone_new_identifier(zone_name) : NULL;
    g_autofree char *deadline = moment_parse(json_text_at(policy, "deadline"), MOMENT_END);
    g_autoptr(GHashTable) extensions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) submitted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Rules rules = {policy, zone, deadline, extensions, submitted, class_plan_layout_of(plan) == LAYOUT_CANVAS,
                   roster};
    if (!apply_rules(&rules, cJSON_GetObjectItem(plan, "results"), error)) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    late_slips_note(&(LateTerms){deadline, zone, extensions, json_number_at(policy, "percent_per_day")},
                    plan);
    return true;
}

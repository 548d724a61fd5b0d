#include "grader/class/marks/basis.h"

#include <string.h>

/* Each tells one hand-in from another. Null is unknown, as a time is without the roster. */
static const char *const work_members[] = {"source",       "other_files", "passed_over",
                                           "submitted_at", "attachment",  NULL};

static char *digest_of(const char *text) {
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[BASIS_DIGEST_DIGITS] = '\0';
    return digest;
}

/* Saving a sheet in another encoding must not pass for a change of mind. */
static void add_wording(cJSON *basis, const char *text) {
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *c = text; c && *c; c++)
        if (g_ascii_isalnum(*c))
            g_string_append_c(letters, g_ascii_tolower(*c));
    g_autofree char *digest = digest_of(letters->str);
    json_add_text(basis, "wording", digest);
}

static void add_known(cJSON *basis, const char *key, const char *text) {
    json_add_text(basis, key, *text ? text : NULL);
}

static void add_work(cJSON *basis, const Result *result) {
    const cJSON *submission = cJSON_GetObjectItem(result->json, "submission");
    const ResultSubmission *work = &result->submission;
    /* Release 0.1.0 kept no copies. */
    add_known(basis, "source", *work->source || result->status == OUTCOME_GRADED ? work->source : "none");
    add_known(basis, "other_files", json_text_at(submission, "other_files"));
    /* A later attempt may hold only a new report, and leave the graded one as it was. */
    g_autoptr(GString) passed_over = g_string_new(NULL);
    FOR_EACH(path, work->passed_over)
        g_string_append(passed_over, *path);
    g_autofree char *digest = digest_of(passed_over->str);
    json_add_text(basis, "passed_over", digest);
    add_known(basis, "submitted_at", json_text_at(submission, "submitted_at"));
    add_known(basis, "attachment", work->uploads.count ? work->uploads.items[0].canvas_attachment_id : "");
}

/* Not the time, which a roster or a policy may change. The letter keeps a spreadsheet from seeing a number.
 */
char *basis_version(const Result *result) {
    if (!cJSON_IsObject(cJSON_GetObjectItem(result->json, "submission")))
        return g_strdup("");
    g_autoptr(cJSON) work = cJSON_CreateObject();
    add_work(work, result);
    g_autofree char *text = g_strjoin(" ", json_text_at(work, "source"), json_text_at(work, "other_files"),
                                      json_text_at(work, "passed_over"), NULL),
                    *digest = digest_of(text);
    return g_strdup_printf("v%.8s", digest);
}

static bool is_in_old_row(const StaffEntry *entry) {
    g_autofree char *version = entry->earlier ? basis_version(entry->earlier) : NULL;
    return version && entry->version && *entry->version && g_ascii_strcasecmp(entry->version, version) != 0;
}

static cJSON *describe(const StaffEntry *entry, const Result *result, int out_of) {
    static const char *const forms[] = {[AMOUNT_BARE] = "bare",
                                        [AMOUNT_ADJUSTMENT] = "adjustment",
                                        [AMOUNT_FINAL] = "final",
                                        [AMOUNT_AUTOMATIC] = "automatic"};
    cJSON *basis = cJSON_CreateObject();
    json_add_text(basis, "form", forms[entry->amount.form]);
    cJSON_AddNumberToObject(basis, "number", entry->amount.number);
    cJSON_AddBoolToObject(basis, "percentage", entry->amount.is_percentage);
    add_wording(basis, entry->text);
    add_work(basis, result);
    cJSON_AddNumberToObject(basis, "out_of", out_of);
    return basis;
}

static char *key_of(const cJSON *description, const char *about, const Result *result) {
    g_autofree char *printed = cJSON_PrintUnformatted(description),
                    *text = g_strjoin(" ", result->exercise, about, printed, result->student, NULL);
    return digest_of(text);
}

static int maximum_in(const Result *result, const StaffEntry *entry, const char *about, int otherwise) {
    if (strcmp(about, BASIS_OF_OVERRIDE) == 0)
        return entry->amount.form == AMOUNT_AUTOMATIC ? result->max_score : result->final_max_score;
    FOR_EACH(criterion, result->manual) {
        if (strcmp(criterion->id, about) == 0)
            return criterion->max_points;
    }
    return otherwise;
}

static bool agree(const cJSON *one, const cJSON *other, const char *const *members) {
    for (; *members; members++)
        if (!cJSON_Compare(cJSON_GetObjectItem(one, *members), cJSON_GetObjectItem(other, *members), true))
            return false;
    return true;
}

static bool is_other_work(const cJSON *basis, const cJSON *present) {
    for (const char *const *member = work_members; *member; member++) {
        const char *then = json_text_at(basis, *member), *now = json_text_at(present, *member);
        if (*then && *now && strcmp(then, now) != 0)
            return true;
    }
    return false;
}

/* The stored basis if the entry is the same as then, and otherwise the earlier result itself. */
static cJSON *basis_in(const cJSON *present, const StaffEntry *entry, const char *about, int out_of,
                       GHashTable *confirmed) {
    const Result *earlier = entry->earlier;
    cJSON *basis = earlier ? describe(entry, earlier, maximum_in(earlier, entry, about, out_of))
                           : cJSON_Duplicate(present, true);
    const cJSON *stored =
        cJSON_GetObjectItem(cJSON_GetObjectItem(earlier ? earlier->json : NULL, "written_for"), about);
    g_autofree char *key = earlier ? key_of(basis, about, earlier) : NULL;
    if (key && g_hash_table_contains(confirmed, key)) {
        cJSON_AddTrueToObject(basis, "confirmed");
        return basis;
    }
    if (entry->titled_out_of > 0)
        json_set(basis, "out_of", cJSON_CreateNumber(entry->titled_out_of));
    if (!stored && is_in_old_row(entry))
        cJSON_AddTrueToObject(basis, "old_row");
    if (!agree(stored, basis, JSON_KEYS("number", "percentage", "wording")))
        return basis;
    bool is_same = agree(stored, basis, JSON_KEYS("form"));
    bool lost_sign =
        entry->amount.form == AMOUNT_BARE && g_str_equal(json_text_at(stored, "form"), "adjustment");
    if (is_same || lost_sign)
        json_copy_members(json_copy_members(basis, stored, work_members), stored, JSON_KEYS("out_of"));
    if (is_same)
        json_copy_members(basis, stored, JSON_KEYS("was_signed", "old_row", "confirmed"));
    if (lost_sign)
        cJSON_AddTrueToObject(basis, "was_signed");
    return basis;
}

Basis basis_of(const StaffEntry *entry, const char *about, const Result *result, int out_of,
               GHashTable *confirmed) {
    g_autoptr(cJSON) present = describe(entry, result, out_of);
    cJSON *json = basis_in(present, entry, about, out_of, confirmed);
    Basis basis = {.json = json,
                   .out_of = json_int_at(json, "out_of"),
                   .is_other_work = is_other_work(json, present),
                   .is_in_old_row = cJSON_IsTrue(cJSON_GetObjectItem(json, "old_row")),
                   .was_signed = cJSON_IsTrue(cJSON_GetObjectItem(json, "was_signed")),
                   .is_confirmed = cJSON_IsTrue(cJSON_GetObjectItem(json, "confirmed"))};
    g_autofree char *key = key_of(present, about, result);
    g_strlcpy(basis.key, key, sizeof basis.key);
    return basis;
}

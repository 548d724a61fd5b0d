#include "grader/class/update/replaced.h"

#include <string.h>

#include "grader/class/folder/contents.h"
#include "grader/class/update/history.h"
#include "grader/class/update/pairing.h"
#include "grader/class/update/stored.h"
#include "grader/text/comparable.h"
#include "grader/text/paths.h"
#include "grader/text/terminal.h"
#include "harness/build/toolchain.h"

#define REPLACED "replaced"
enum { HASH_DIGITS = 12 };

static char *stamp_of(const char *download) {
    g_autofree char *path = g_canonicalize_filename(download, NULL), *stamp = toolchain_stamp(path),
                    *both = g_strconcat(path, " ", stamp, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

/* The stored `replaced`, if it is this download's. */
static const cJSON *record_for(const ResultsIndex *stored, const char *download) {
    const cJSON *record = cJSON_GetObjectItem(stored->scores, REPLACED);
    g_autofree char *stamp = stamp_of(download);
    return strcmp(json_text_at(record, "download"), stamp) == 0 ? record : NULL;
}

static bool is_absent(const PlannedResult *stored, const PlannedResult *planned, const cJSON *plan) {
    (void)plan;
    return planned_result_holds_work(stored) && !(planned && planned_result_holds_work(planned));
}

/* New work takes the place of old in any regrade. That is a loss only if the two would have been compared. */
static bool is_dropped(const PlannedResult *stored, const PlannedResult *planned, const cJSON *plan) {
    if (!planned_result_holds_work(stored))
        return false;
    if (is_absent(stored, planned, plan))
        return true;
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    bool compares = class_plan_counts_best(plan) || latest->late_days > 0 || latest->marked_late;
    return history_is_behind(stored, planned, class_plan_layout_of(plan)) ||
           history_repeats(stored, planned) || (compares && !history_is_covered(stored, planned));
}

typedef bool LossTest(const PlannedResult *stored, const PlannedResult *planned, const cJSON *plan);

/* `example` receives the student and exercise of the first, if there is one. */
static unsigned count_lost(const ResultsIndex *stored, const char *folder, const cJSON *plan,
                           LossTest *is_lost, char **example) {
    g_autoptr(cJSON) results = stored_as_planned(stored, folder);
    g_auto(Pairing) pairing = pairing_of(
        (Side){.json = results, .layout = class_plan_layout_of(stored->scores)},
        (Side){.json = cJSON_GetObjectItem(plan, "results"), .layout = class_plan_layout_of(plan)});
    unsigned count = 0;
    for (guint i = 0; i < pairing.stored.members->len; i++) {
        const Member *member = pairing.stored.members->pdata[i];
        for (guint j = 0; j < member->results->len; j++) {
            const PlannedResult *result = member->results->pdata[j];
            if (is_lost(result, member_result(member->partner, result->exercise), plan) && count++ == 0)
                *example = g_strdup_printf("%s for %s", result->student, result->exercise);
        }
    }
    return count;
}

/* NULL if nothing is dropped. */
static cJSON *record_of_dropped(const ResultsIndex *stored, const char *folder, const char *download,
                                const cJSON *plan) {
    g_autofree char *example = NULL;
    unsigned count = count_lost(stored, folder, plan, is_dropped, &example);
    if (count == 0)
        return NULL;
    g_autofree char *hash = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, (const guchar *)g_mapped_file_get_contents(stored->file),
        g_mapped_file_get_length(stored->file));
    g_autofree char *path = g_strdup_printf(REPLACED_FOLDER "/%.*s", HASH_DIGITS, hash),
                    *stamp = stamp_of(download);
    cJSON *record = cJSON_CreateObject();
    json_add_text(record, "path", path);
    json_add_text(record, "download", stamp);
    cJSON_AddNumberToObject(record, "count", count);
    json_add_text(record, "example", example);
    return record;
}

char *replaced_note(const ResultsIndex *stored, const char *folder, const char *download, cJSON *plan) {
    cJSON *record = record_of_dropped(stored, folder, download, plan);
    if (!record && !(record = cJSON_Duplicate(record_for(stored, download), true)))
        return NULL;
    json_set(plan, REPLACED, record);
    unsigned count = json_int_at(record, "count");
    char *warning = g_strdup_printf("this download lacks the work of %u stored result%s, such as that of %s, "
                                    "so grading it alone drops %s; "
                                    "run the same command with --update to keep %s",
                                    count, plural(count), json_text_at(record, "example"),
                                    count == 1 ? "it" : "them", count == 1 ? "it" : "them");
    class_plan_add_notice(plan, "%s. The scores from before are in %s", warning,
                          json_text_at(record, "path"));
    return warning;
}

bool replaced_save(const ResultsIndex *stored, const char *folder, const cJSON *plan, GError **error) {
    const cJSON *record = cJSON_GetObjectItem(plan, REPLACED);
    if (!cJSON_IsObject(record) || cJSON_Compare(record, cJSON_GetObjectItem(stored->scores, REPLACED), true))
        return true;
    g_autofree char *path = g_build_filename(folder, json_text_at(record, "path"), SCORES_FILE, NULL);
    return path_write(path, g_mapped_file_get_contents(stored->file), g_mapped_file_get_length(stored->file),
                      error);
}

ResultsIndex *replaced_open(const ResultsIndex *stored, const char *folder, const char *download) {
    const cJSON *record = record_for(stored, download);
    g_autofree char *aside = record ? g_build_filename(folder, json_text_at(record, "path"), NULL) : NULL;
    return aside ? results_index_as_written(aside, NULL) : NULL;
}

bool replaced_exists(const char *folder) {
    g_autofree char *path = g_build_filename(folder, REPLACED_FOLDER, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* `skipped` is the path of scores that have a note already, or "". */
static GPtrArray *reminders_for(const char *folder, const cJSON *plan, const char *skipped) {
    GPtrArray *reminders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *all = g_build_filename(folder, REPLACED_FOLDER, NULL);
    g_autoptr(GDir) names = g_dir_open(all, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(all, name, NULL), *example = NULL;
        g_autoptr(ResultsIndex) aside =
            g_str_equal(name, basename(skipped)) ? NULL : results_index_as_written(path, NULL);
        unsigned count = aside ? count_lost(aside, folder, plan, is_absent, &example) : 0;
        if (count > 0)
            g_ptr_array_add(
                reminders,
                g_strdup_printf(
                    "a run without --update dropped %u result%s, such as that of %s; copy " REPLACED_FOLDER
                    "/%s/scores.json back and --update from there, or delete it if that was meant",
                    count, plural(count), example, name));
    }
    g_ptr_array_sort(reminders, texts_in_order);
    return reminders;
}

void replaced_remind(const char *folder, cJSON *plan) {
    g_autoptr(GPtrArray) reminders =
        reminders_for(folder, plan, json_text_at(cJSON_GetObjectItem(plan, REPLACED), "path"));
    for (guint i = 0; i < reminders->len; i++)
        class_plan_add_notice(plan, "%s", (char *)reminders->pdata[i]);
}

void replaced_add_reminders(const char *folder, GPtrArray *notices) {
    g_autoptr(ResultsIndex) stored = replaced_exists(folder) ? results_index_as_written(folder, NULL) : NULL;
    if (!stored)
        return;
    g_autoptr(cJSON) plan = json_copy_members(cJSON_CreateObject(), stored->scores, JSON_KEYS("batch"));
    cJSON_AddItemToObject(plan, "results", stored_as_planned(stored, folder));
    g_ptr_array_extend_and_steal(notices, reminders_for(folder, plan, ""));
}

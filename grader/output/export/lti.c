/* The body that an LTI tool posts to a line item's /scores (Assignment and Grade Services). */
#include "grader/output/export/formats.h"

#include "grader/output/escaping.h"
#include "grader/output/feedback_text.h"
#include "harness/findings/error.h"

/* The ids in other systems' downloads are not LTI's, and might be another user's there. */
static const char *user_id_of(const Export *export, const Record *record) {
    const char *lti = record->identity->lti_user_id;
    return export->user_id ? export->user_id : *lti ? lti : record->identity->canvas_user_id;
}

static void add_time(cJSON *object, const char *key, GDateTime *time) {
    g_autoptr(GDateTime) utc = g_date_time_to_utc(time);
    g_autofree char *seconds = g_date_time_format(utc, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *text =
        g_strdup_printf("%s.%03d+00:00", seconds, g_date_time_get_microsecond(utc) / 1000);
    json_add_text(object, key, text);
}

/* When the last of the work was handed in. It is NULL unless every time is known with its offset from UTC,
 * since a guess could make the student late. */
static GDateTime *time_handed_in(const Record *record) {
    g_autoptr(GDateTime) latest = NULL;
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        if (result->status == OUTCOME_MISSING)
            continue;
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(result->submission.submitted_at, NULL);
        if (!time)
            return NULL;
        if (!latest || g_date_time_compare(time, latest) > 0) {
            g_clear_pointer(&latest, g_date_time_unref);
            latest = g_steal_pointer(&time);
        }
    }
    return g_steal_pointer(&latest);
}

static void add_times(cJSON *score, const Record *record) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc(), handed_in = time_handed_in(record);
    add_time(score, "timestamp", now);
    /* Canvas refuses the whole score for a time that is still to come. */
    if (handed_in && g_date_time_compare(handed_in, now) <= 0)
        add_time(cJSON_AddObjectToObject(score, "submission"), "submittedAt", handed_in);
}

/* Canvas would otherwise take the score for a new attempt, made now; and clear a grade when there is none. */
static void add_canvas_extension(cJSON *score) {
    cJSON *extension = cJSON_AddObjectToObject(score, "https://canvas.instructure.com/lti/submission");
    cJSON_AddFalseToObject(extension, "new_submission");
    if (!cJSON_HasObjectItem(score, "scoreGiven"))
        cJSON_AddTrueToObject(extension, "preserve_score");
}

bool export_lti(Export *export, const Record *record, GString *out, GError **error) {
    Standing standing = record_standing(record);
    const char *user_id = user_id_of(export, record);
    if (!*user_id && export->book->records->len == 1)
        return error_usage(error, "`export lti` needs --user-id ID, the student's id on the LTI platform");
    if (!*user_id) {
        export_leave_out(export, record, "no LTI user id is known; a roster with that column gives one");
        return true;
    }
    if (standing == STANDING_MISSING && !export_admits(export, record))
        return true;

    cJSON *score = cJSON_CreateObject();
    json_add_text(score, "userId", user_id);
    add_times(score, record);
    json_add_text(score, "activityProgress", standing == STANDING_MISSING ? "Initialized" : "Completed");
    json_add_text(score, "gradingProgress",
                  standing == STANDING_ERROR   ? "Failed"
                  : standing > STANDING_SCORED ? "PendingManual"
                                               : "FullyGraded");
    if (standing <= STANDING_SCORED) {
        cJSON_AddNumberToObject(score, "scoreGiven", gradebook_scale(export->book, record_score(record)));
        cJSON_AddNumberToObject(score, "scoreMaximum", gradebook_maximum(export->book));
    }
    g_autofree char *comment = text_of_scores(export->book, record);
    json_add_text(score, "comment", comment);
    add_canvas_extension(score);
    json_append(out, score);
    return true;
}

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

static void add_timestamp(cJSON *score) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *seconds = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *text =
        g_strdup_printf("%s.%03d+00:00", seconds, g_date_time_get_microsecond(now) / 1000);
    json_add_text(score, "timestamp", text);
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
    add_timestamp(score);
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
    json_append(out, score);
    return true;
}

#include "grader/output/export/warnings.h"

#include "grader/class/folder/concerns.h"

/* What becomes of a grade above the maximum, in each format that has a grade for an LMS. */
static const struct {
    const char *format, *fate;
} extra_credit[] = {
    {"canvas", "Canvas keeps it"},
    {"moodle", "Moodle would skip it, so the sheet has the maximum"},
    {"blackboard", "check that Blackboard keeps it"},
    {"brightspace", "Brightspace counts it only if the grade item has Can Exceed"},
    {"lti", "Canvas keeps it, and Moodle only if the site allows unlimited grades"},
    {"gradescope", "check that Gradescope keeps it"},
    {"prairielearn", "PrairieLearn would refuse it, so the file has the maximum"},
    {"autolab", "check that Autolab keeps it"},
};

static void warn_of_extra_credit(Export *export, const Format *format, const Record *record) {
    double points = gradebook_scale(export->book, record_score(record)),
           maximum = gradebook_maximum(export->book);
    if (record_standing(record) != STANDING_SCORED || points <= maximum)
        return;
    g_autofree char *who = record_label(record);
    for (size_t i = 0; i < G_N_ELEMENTS(extra_credit); i++)
        if (g_str_equal(extra_credit[i].format, format->name))
            g_ptr_array_add(export->notices, g_strdup_printf("extra credit: %s has %g of %g; %s", who, points,
                                                             maximum, extra_credit[i].fate));
}

static unsigned warn_of_doubts(Export *export, const Record *record) {
    unsigned count = 0;
    g_autofree char *who = record_label(record);
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        FOR_EACH(doubt, result->doubts)
            g_ptr_array_add(export->notices,
                            g_strdup_printf("attention: %s %s: %s", who, result->exercise, doubt->message));
        count += result->doubts.count;
    }
    return count;
}

void export_add_warnings(Export *export, const Format *format) {
    const GPtrArray *records = export->book->records;
    for (guint i = 0; i < records->len; i++)
        warn_of_extra_credit(export, format, records->pdata[i]);
    unsigned doubts = 0;
    for (guint i = 0; i < records->len; i++)
        doubts += warn_of_doubts(export, records->pdata[i]);
    if (doubts > 0)
        g_ptr_array_add(export->notices, g_strdup("check those before you upload; " DOUBT_REMEDY));
}

#include "grader/output/export/formats.h"

#include "grader/output/pages/student_page.h"

const Format export_formats[] = {
    {"gradescope", "json", true, export_gradescope, NULL},
    {"prairielearn", "json", true, export_prairielearn, NULL},
    {"autolab", "txt", true, export_autolab, NULL},
    {"lti", "json", true, export_lti, NULL},
    {"junit", "xml", false, NULL, export_junit},
    {"sarif", "sarif", false, NULL, export_sarif},
    {"canvas", "csv", true, NULL, export_canvas},
    {"moodle", "csv", true, NULL, export_moodle},
    {"blackboard", "csv", true, NULL, export_blackboard},
    {"brightspace", "csv", true, NULL, export_brightspace},
    {"canvas-feedback", "zip", true, NULL, export_canvas_feedback},
    {"moodle-feedback", "zip", true, NULL, export_moodle_feedback},
    {"html", "html", false, export_page, NULL},
    {0},
};

bool export_page(Export *export, const Record *record, GString *out, GError **error) {
    (void)error;
    student_page_append(out, export->book, record);
    return true;
}

void export_leave_out(Export *export, const Record *record, const char *why) {
    g_autofree char *who = record_label(record);
    g_ptr_array_add(export->notices, g_strdup_printf("left out %s: %s", who, why));
}

bool export_admits(Export *export, const Record *record) {
    Standing standing = record_standing(record);
    if (standing == STANDING_SCORED || (standing == STANDING_MISSING && export->zero_missing))
        return true;
    export_leave_out(export, record,
                     standing == STANDING_MISSING          ? "missing; --zero-missing gives 0"
                     : standing == STANDING_ERROR          ? "error; run `grade` again"
                     : standing == STANDING_AWAITING_MARKS ? "awaiting marks; fill in the sheets in marks/"
                                                           : "needs-review; an override gives a score");
    return false;
}

TextList export_roster_row(const Export *export, const Record *record) {
    const ClassRoster *roster = export->book->roster;
    int row = record->identity->roster_row;
    return row >= 0 && (unsigned)row < roster->rows.count ? roster->rows.items[row] : (TextList){0};
}

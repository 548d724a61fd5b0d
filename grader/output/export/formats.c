#include "grader/output/export/formats.h"

#include "grader/output/pages/site.h"
#include "grader/output/pages/student_page.h"
#include "harness/findings/error.h"

static bool export_page(Export *export, const Record *record, GString *out, GError **error) {
    (void)error;
    student_page_append(out, export->book, record);
    return true;
}

static bool export_site(Export *export, const char *folder, GError **error) {
    export->students_written = export->book->records->len;
    return site_write(export->book, folder, error);
}

const Format export_formats[] = {
    {"gradescope", "json", true, .write_student = export_gradescope,
     .extra_credit = "check that Gradescope keeps it"},
    {"prairielearn", "json", true, .write_student = export_prairielearn,
     .extra_credit = "PrairieLearn would refuse it, so the file has the maximum"},
    {"autolab", "txt", true, .write_student = export_autolab, .extra_credit = "check that Autolab keeps it"},
    {"lti", "json", true, .write_student = export_lti,
     .extra_credit = "Canvas keeps it, and Moodle only if the site allows unlimited grades"},
    {"junit", "xml", false, .write_class = export_junit},
    {"sarif", "sarif", false, .write_class = export_sarif},
    {"canvas", "csv", true, .write_class = export_canvas, .extra_credit = "Canvas keeps it"},
    {"moodle", "csv", true, .write_class = export_moodle,
     .extra_credit = "Moodle would skip it, so the sheet has the maximum"},
    {"blackboard", "csv", true, .write_class = export_blackboard,
     .extra_credit = "check that Blackboard keeps it"},
    {"brightspace", "csv", true, .write_class = export_brightspace,
     .extra_credit = "Brightspace counts it only if the grade item has Can Exceed"},
    {"canvas-feedback", "zip", true, .write_class = export_canvas_feedback},
    {"moodle-feedback", "zip", true, .write_class = export_moodle_feedback},
    {"html", "html", false, .write_student = export_page, .write_folder = export_site},
    {"similarity", "cpp", false, .write_folder = export_similarity},
    {0},
};

bool export_check_class(const Export *export, GError **error) {
    return export->book->is_class ||
           error_usage(error, "a result of `check` names no student; give a results folder");
}

void export_notice(Export *export, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(export->notices, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void export_leave_out(Export *export, const Record *record, const char *why) {
    g_autofree char *who = record_label(record);
    export_notice(export, "left out %s: %s", who, why);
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

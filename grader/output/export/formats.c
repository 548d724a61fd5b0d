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
    {"gradescope", "json", true, .write_student = export_gradescope},
    {"prairielearn", "json", true, .write_student = export_prairielearn},
    {"autolab", "txt", true, .write_student = export_autolab},
    {"lti", "json", true, .write_student = export_lti},
    {"junit", "xml", false, .write_class = export_junit},
    {"sarif", "sarif", false, .write_class = export_sarif},
    {"canvas", "csv", true, .write_class = export_canvas},
    {"moodle", "csv", true, .write_class = export_moodle},
    {"blackboard", "csv", true, .write_class = export_blackboard},
    {"brightspace", "csv", true, .write_class = export_brightspace},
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

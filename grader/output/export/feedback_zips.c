/* The zips from which Canvas and Moodle attach a file to each submission. Each finds the student by the
 * numbers in the file's name, so nothing else in that name may look like one. */
#include "grader/output/export/columns.h"

#include <string.h>

#include "grader/output/export/zip.h"
#include "grader/output/feedback_text.h"
#include "grader/output/pages/student_page.h"

/* Returns why the student cannot have a file, or NULL. */
typedef const char *FileWriter(Zip *zip, const Gradebook *book, const Record *record);

static bool is_id(const char *text) {
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static void add_page(Zip *zip, const char *path, const Gradebook *book, const Record *record) {
    g_autoptr(GString) page = g_string_new(NULL);
    student_page_append(page, book, record);
    zip_add(zip, path, page->str, page->len, false);
}

static const ResultUpload *graded_upload(const Record *record) {
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        if (result->submission.uploads.count > 0)
            return &result->submission.uploads.items[0];
    }
    return NULL;
}

/* Canvas shows the file under the name of the student's own upload, so it must be of the same type. */
static const char *add_canvas_file(Zip *zip, const Gradebook *book, const Record *record) {
    const ResultUpload *upload = graded_upload(record);
    const char *user = record->identity->canvas_user_id,
               *attachment = upload ? upload->canvas_attachment_id : "";
    const char *anonymous = record->identity->canvas_anonymous_id;
    bool is_anonymous = g_regex_match_simple("^[[:alnum:]]+$", anonymous, G_REGEX_RAW, 0);
    if (!(is_anonymous || is_id(user)) || !is_id(attachment))
        return "no upload with Canvas's ids is known";
    g_autofree char *name = g_ascii_strdown(upload->name, -1);
    bool is_zip = g_str_has_suffix(name, ".zip");
    g_autofree char *path =
        g_strdup_printf("%s_%s_%s_cudagrade.%s", is_anonymous ? "anon" : "feedback",
                        is_anonymous ? anonymous : user, attachment, is_zip ? "zip" : "txt");
    g_autofree char *text = is_zip ? NULL : text_of_everything(book, record);
    g_autoptr(GString) content = g_string_new(text);
    if (is_zip) {
        Zip *inner = zip_new(content);
        add_page(inner, "feedback.html", book, record);
        if (!zip_finish(inner, NULL))
            return "the zip could not be made";
    } else {
        g_string_append_c(content, '\n');
    }
    zip_add(zip, path, content->str, content->len, false);
    return NULL;
}

static const char *add_moodle_file(Zip *zip, const Gradebook *book, const Record *record) {
    const char *participant = record->identity->moodle_participant_id;
    if (!is_id(participant))
        return "no participant id is known; `grade --roster` with the worksheet gives it";
    g_autofree char *stem = record_file_stem(record);
    g_autofree char *path = g_strdup_printf("%s_%s_assignsubmission_file/feedback.html", stem, participant);
    add_page(zip, path, book, record);
    return NULL;
}

static bool write_zip(Export *export, Lms lms, FileWriter *add_file, GString *out, GError **error) {
    if (!export_check_class(export, error))
        return false;
    /* The total is in the LMS's points when they can be found, and otherwise in the exercises' own. */
    Column column;
    if (!column_choose(export, lms, &column, export->column ? error : NULL) && export->column)
        return false;
    Zip *zip = zip_new(out);
    for (guint i = 0; i < export->book->records->len; i++) {
        const Record *record = export->book->records->pdata[i];
        const char *obstacle = record_standing(record) == STANDING_MISSING && !graded_upload(record)
                                   ? "missing"
                                   : add_file(zip, export->book, record);
        if (obstacle)
            export_leave_out(export, record, obstacle);
        else
            export->students_written++;
    }
    return zip_finish(zip, error);
}

bool export_canvas_feedback(Export *export, GString *out, GError **error) {
    return write_zip(export, LMS_CANVAS, add_canvas_file, out, error);
}

bool export_moodle_feedback(Export *export, GString *out, GError **error) {
    if (export->book->is_class && strcmp(export->book->roster->kind, "moodle") != 0)
        export_notice(export, "if this is group work, first give the worksheet to `grade --roster`: "
                              "Moodle might take a group's id for some other student's");
    return write_zip(export, LMS_MOODLE, add_moodle_file, out, error);
}

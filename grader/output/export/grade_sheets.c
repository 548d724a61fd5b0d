/* The CSVs that LMS gradebooks import. A student with no grade has no row, because a blank erases a grade;
 * and no other assignment's column is written, because the roster's copy of it may be out of date. */
#include "grader/output/export/columns.h"

#include <string.h>

#include "grader/output/escaping.h"
#include "grader/output/export/moodle_comment.h"
#include "grader/output/feedback_text.h"
#include "harness/findings/error.h"

#define ROW(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { COMMENT_BYTES = 30000 }; /* a spreadsheet's cell holds no more */

typedef struct {
    Export *export;
    Column column;
    GString *out;
    bool is_capped; /* the LMS would skip a grade above the maximum */
} GradeSheet;

/* Returns why the student cannot have a row, or NULL. */
typedef const char *RowWriter(const GradeSheet *sheet, const Record *record, const char *grade);

static void append_rows(const GradeSheet *sheet, RowWriter *write_row) {
    Export *export = sheet->export;
    export->column_filled = sheet->column.title;
    for (guint i = 0; i < export->book->records->len; i++) {
        const Record *record = export->book->records->pdata[i];
        if (!export_admits(export, record))
            continue;
        double points = gradebook_scale(export->book, record_score(record));
        g_autofree char *grade = g_strdup_printf(
            "%.10g", sheet->is_capped ? MIN(points, gradebook_maximum(export->book)) : points);
        const char *obstacle = sheet->column.index >= 0 && export_roster_row(export, record).count == 0
                                   ? "not on the roster"
                                   : write_row(sheet, record, grade);
        if (obstacle)
            export_leave_out(export, record, obstacle);
        else
            export->students_written++;
    }
}

static const char *append_canvas_row(const GradeSheet *sheet, const Record *record, const char *grade) {
    const char *id = record->identity->canvas_user_id, *number = record->identity->student_number,
               *login = record->identity->username;
    TextList row = export_roster_row(sheet->export, record);
    if (!*id && !*number && !*login)
        return "no Canvas id, SIS id or login is known";
    if (g_ascii_strcasecmp(text_list_at(row, sheet->column.index), "EX") == 0)
        return "excused in the gradebook";
    csv_append_row(sheet->out, ROW(record->name, id, number, login, record->identity->section, grade));
    return NULL;
}

bool export_canvas(Export *export, GString *out, GError **error) {
    GradeSheet sheet = {.export = export, .out = out};
    if (!column_choose(export, LMS_CANVAS, &sheet.column, error))
        return false;
    /* No "Points Possible" row: it would change the assignment's maximum. */
    csv_append_row(out, ROW("Student", "ID", "SIS User ID", "SIS Login ID", "Section", sheet.column.title));
    append_rows(&sheet, append_canvas_row);
    return true;
}

static char *moodle_comment(Export *export, const Record *record, const char *earlier) {
    g_autofree char *text = text_clipped(text_of_everything(export->book, record), COMMENT_BYTES);
    bool may_have_rest;
    char *comment = moodle_comment_renew(earlier, text, export->book, &may_have_rest);
    if (may_have_rest)
        export_notice(export,
                      "read the comment for %s: it may end with the rest of an earlier "
                      "release's, which cannot be told from staff's words",
                      record->name);
    return comment;
}

static GPtrArray *cells_of(TextList row) {
    GPtrArray *cells = g_ptr_array_new();
    for (int i = 0; i < (int)row.count; i++)
        g_ptr_array_add(cells, (void *)text_list_at(row, i));
    g_ptr_array_add(cells, NULL);
    return cells;
}

static const char *append_moodle_row(const GradeSheet *sheet, const Record *record, const char *grade) {
    const Gradebook *book = sheet->export->book;
    TextList row = export_roster_row(sheet->export, record);
    g_autoptr(GPtrArray) cells = cells_of(row);
    int columns = (int)row.count, comments = column_titled(book->roster, "Feedback comments");
    if (sheet->column.index >= columns)
        return "the roster's row is damaged";
    cells->pdata[sheet->column.index] = (void *)grade;
    g_autofree char *comment = moodle_comment(sheet->export, record, text_list_at(row, comments));
    if (comments >= 0 && comments < columns)
        cells->pdata[comments] = comment;
    csv_append_row(sheet->out, (const char *const *)cells->pdata);
    return NULL;
}

bool export_moodle(Export *export, GString *out, GError **error) {
    GradeSheet sheet = {.export = export, .out = out, .is_capped = true};
    if (!column_choose(export, LMS_MOODLE, &sheet.column, error))
        return false;
    if (sheet.column.points == 0)
        return error_usage(error,
                           "the worksheet gives no maximum grade; Moodle's scales cannot be filled in");
    g_autoptr(GPtrArray) header = cells_of(export->book->roster->header);
    csv_append_row(out, (const char *const *)header->pdata);
    append_rows(&sheet, append_moodle_row);
    return true;
}

static const char *append_blackboard_row(const GradeSheet *sheet, const Record *record, const char *grade) {
    const char *username = record->identity->username;
    if (!*username)
        return "no username is known";
    csv_append_row(sheet->out, ROW(username, grade));
    return NULL;
}

bool export_blackboard(Export *export, GString *out, GError **error) {
    GradeSheet sheet = {.export = export, .out = out};
    if (!column_choose(export, LMS_BLACKBOARD, &sheet.column, error))
        return false;
    csv_append_row(out, ROW("Username", sheet.column.title));
    append_rows(&sheet, append_blackboard_row);
    return true;
}

/* The # keeps a spreadsheet from dropping leading zeros. */
static char *brightspace_id(const char *id) {
    return g_strconcat(*id ? "#" : "", id, NULL);
}

static const char *append_brightspace_row(const GradeSheet *sheet, const Record *record, const char *grade) {
    g_autofree char *number = brightspace_id(record->identity->student_number),
                    *username = brightspace_id(record->identity->username);
    if (!*number && !*username)
        return "no OrgDefinedId or username is known; `grade --roster` gives them";
    csv_append_row(sheet->out, ROW(number, username, grade, "#"));
    return NULL;
}

bool export_brightspace(Export *export, GString *out, GError **error) {
    GradeSheet sheet = {.export = export, .out = out};
    if (!column_choose(export, LMS_BRIGHTSPACE, &sheet.column, error))
        return false;
    bool is_whole = sheet.column.index >= 0 || strstr(sheet.column.title, " Points Grade");
    g_autofree char *title = g_strconcat(sheet.column.title, is_whole ? "" : " Points Grade", NULL);
    csv_append_row(out, ROW("OrgDefinedId", "Username", title, "End-of-Line Indicator"));
    append_rows(&sheet, append_brightspace_row);
    return true;
}

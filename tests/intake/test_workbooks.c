/* Rosters that were saved as .xlsx. */
#include "grader/class/students/roster.h"
#include "tests/support/support.h"

TestSuite(workbooks, .init = enter_folder, .fini = leave_folder);

/* `steps` are Python, and fill in `book`, whose first sheet is `sheet`. */
static Sheet *read_book(const char *steps, GError **error) {
    char *script = g_strconcat("import datetime, openpyxl\nbook = openpyxl.Workbook(); sheet = book.active\n",
                               steps, "\nbook.save('-roster.XLSX')", NULL);
    Ran ran = run_prepared(ARGS("/usr/bin/python3", "-Ic", script), NULL);
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    Roster *roster = roster_read("-roster.XLSX", LAYOUT_PLAIN, error);
    return roster ? roster->sheet : NULL;
}

static char *refusal_of(const char *steps) {
    GError *error = NULL;
    cr_assert_null(read_book(steps, &error));
    return error->message;
}

Test(workbooks, cells_read_as_the_spreadsheet_shows_them) {
    write_file("csv.py", "raise SystemExit('a file beside the roster was run')");
    const Sheet *sheet =
        read_book("sheet.append(['About this file'])\n"
                  "old = book.create_sheet('Old'); old.append(['ID']); old.sheet_state = 'hidden'\n"
                  "sheet = book.create_sheet('Class'); sheet.append(['Autumn']); sheet.append([])\n"
                  "sheet.append(['Name', 'ID', 'Group', 'Submitted at', 'Lab'])\n"
                  "sheet.append(['Díaz,\\n\"Jo\"', 123456789012, None, datetime.datetime(2031, 3, 4, 23, 58, "
                  "59, 999000), 0.855, 'aside'])\n"
                  "sheet.append(['Bo', 77, '007', None, 0.1 + 0.2]); sheet['G9'] = 'a stray note'\n"
                  "sheet['E4'].number_format = '0.0%'; sheet['B5'].number_format = '0000'; "
                  "sheet['D4'].number_format = 'm/d/yy'",
                  NULL);
    cr_assert(sheet && sheet->rows->len == 2);
    const SheetRow *rows = &g_array_index(sheet->rows, SheetRow, 0);
    cr_expect_str_eq(g_strjoinv("|", rows[0].cells), "Díaz,\n\"Jo\"|123456789012||2031-03-04 23:59:00|85.5%");
    cr_expect_str_eq(g_strjoinv("|", rows[1].cells), "Bo|0077|007||0.3");
    cr_expect_eq(rows[1].line, 5);
}

Test(workbooks, refusals_name_the_cause) {
    assert_contains(refusal_of("sheet.append(['ID']); book.create_sheet('B').append(['Email'])"),
                    "a table on both \"Sheet\" and \"B\"");
    assert_contains(refusal_of("for row in range(600): sheet.append(['x' * 32000])"), "the limit of 16 MiB");
    GError *error = NULL;
    write_file("text.xlsx", "ID\n1\n");
    cr_assert_null(roster_read("text.xlsx", LAYOUT_PLAIN, &error));
    assert_contains(error->message, "text.xlsx cannot be read as a workbook: File is not a zip file");
    g_setenv("CUDAGRADE_PYTHON", "/absent/python", TRUE);
    assert_contains(refusal_of(""), "/absent/python");
}

#include "grader/class/marks/overrides.h"

#include <string.h>

#include "grader/class/folder/contents.h"
#include "harness/build/decoding.h"

#define SCORE_TITLES "score|grade|points"

static bool is_header(GStrv cells, GStrv next) {
    (void)next;
    return sheet_column(cells, STUDENT_TITLES) >= 0 && sheet_column(cells, SCORE_TITLES) >= 0 &&
           sheet_column(cells, "reason") >= 0;
}

/* Two adjustments with different reasons could be meant to add up. */
static bool repeats(const StaffEntry *first, const StaffEntry *second, int maximum) {
    return first->amount.form == second->amount.form &&
           amount_points(first->amount, maximum) == amount_points(second->amount, maximum) &&
           (first->amount.form != AMOUNT_ADJUSTMENT || strcmp(first->text, second->text) == 0);
}

static bool read_row(StaffEntries *entries, const Sheet *sheet, const SheetRow *row, GError **error) {
    StaffEntry entry = {.sheet = sheet,
                        .line = row->line,
                        .typed = sheet_cell(row, sheet_column(sheet->header, SCORE_TITLES)),
                        .text = sheet_cell(row, sheet_column(sheet->header, "reason"))};
    ResultEntries *own = staff_entries_of_row(entries, sheet, row, &entry.earlier, error);
    if (!own)
        return false;
    if (!amount_parse(entry.typed, &entry.amount))
        return sheet_complain(sheet, row->line, error,
                              "the score must be written like 7, 7.25, 90%%, add 5 or subtract 5, not \"%s\"",
                              entry.typed);
    if (!*entry.text)
        return sheet_complain(sheet, row->line, error, "an override needs a reason");
    if (own->override.typed && !repeats(&own->override, &entry, own->exercise->final_max_score))
        return sheet_complain(
            sheet, row->line, error,
            "an earlier line gives %s another score for %s (%s, line %d); make one row of the two",
            own->result->student, own->result->exercise, basename(own->override.sheet->path),
            own->override.line);
    own->override = entry;
    return true;
}

bool overrides_read(const char *folder, StaffEntries *entries, GError **error) {
    g_autoptr(GPtrArray) paths = staff_sheets_in(folder, OVERRIDES_STEM);
    for (guint i = 0; i < paths->len; i++) {
        Sheet *sheet =
            sheet_read(paths->pdata[i], is_header, "the columns student, exercise, score and reason", error);
        if (!sheet)
            return false;
        g_ptr_array_add(entries->sheets, sheet);
        for (guint j = 0; j < sheet->rows->len; j++)
            if (!read_row(entries, sheet, &g_array_index(sheet->rows, SheetRow, j), error))
                return false;
    }
    return true;
}

bool overrides_start_file(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, OVERRIDES_FILE, NULL);
    /* With the byte order mark, Excel saves it back as UTF-8. */
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           g_file_set_contents(path, BYTE_ORDER_MARK "student,exercise,score,reason\n", -1, error);
}

#include "grader/class/marks/mark_sheets.h"

#include <string.h>

#include "grader/class/folder/contents.h"
#include "grader/text/comparable.h"
#include "grader/text/spelling.h"

/* What a column's title says. */
typedef struct {
    char *criterion; /* as comparable_letters() */
    int out_of;      /* 0 if it does not say */
    bool is_comment;
    bool is_aside; /* it names the student, or holds the staff's own notes */
} Title;

static void title_clear(void *title) {
    g_free(((Title *)title)->criterion);
}

/* title = criterion ('comment' | 'comments')? ('(out of ' number ')')? */
static Title read_title(const char *cell) {
    g_autofree char *text = comparable_text(cell);
    g_autofree char *before = g_strndup(text, strcspn(text, "("));
    const char *after = text + strlen(before);
    char *letters = comparable_letters(before);
    Title title = {.criterion = letters,
                   .is_aside = g_regex_match_simple("^(" STUDENT_TITLES "|group|section|exercise|note.*)$",
                                                    letters, 0, 0)};
    if (g_regex_match_simple("^\\(out of [0-9]{1,5}\\)$", after, 0, 0))
        title.out_of = (int)g_ascii_strtoll(after + strlen("(out of "), NULL, 10);
    title.is_comment = g_str_has_suffix(letters, "comment") || g_str_has_suffix(letters, "comments");
    if (title.is_comment)
        *g_strrstr(letters, "comment") = '\0';
    return title;
}

static bool is_header(GStrv cells, GStrv next) {
    (void)next;
    return sheet_column(cells, STUDENT_TITLES) >= 0 && cells[1];
}

static StaffEntry *entry_under(const ResultEntries *own, const Title *title) {
    for (unsigned i = 0; i < own->exercise->manual.count; i++) {
        g_autofree char *id = comparable_letters(own->exercise->manual.items[i].id);
        if (strcmp(id, title->criterion) == 0)
            return &own->marks[i];
    }
    return NULL;
}

static bool refuse_column(const ResultEntries *own, const StaffEntry *at, const char *title, GError **error) {
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    FOR_EACH(criterion, own->exercise->manual)
        g_ptr_array_add(ids, (void *)criterion->id);
    g_ptr_array_add(ids, NULL);
    const char *nearest = spelling_nearest(title, (const char *const *)ids->pdata);
    if (!nearest)
        return sheet_complain(at->sheet, at->line, error,
                              "the rubric of %s has no `manual` criteria, so \"%s\" cannot count; was "
                              "--assignments left out?",
                              own->result->exercise, title);
    return sheet_complain(
        at->sheet, at->line, error,
        "the column \"%s\" is no criterion of %s; did you mean \"%s\" or \"" COMMENT_TITLE_FORMAT
        "\"? The title of a column of your own must start with \"note\"",
        title, own->result->exercise, nearest, nearest);
}

static bool take_comment(StaffEntry *entry, const StaffEntry *at, const char *title, GError **error) {
    if (entry->text && strcmp(entry->text, at->typed) != 0)
        return sheet_complain(at->sheet, at->line, error,
                              "another row or sheet gives this student a different \"%s\"; keep one", title);
    entry->text = at->typed;
    return true;
}

static bool take_mark(StaffEntry *entry, const StaffEntry *at, const char *title, GError **error) {
    Amount amount;
    if (!amount_parse(at->typed, &amount) || amount.form != AMOUNT_BARE)
        return sheet_complain(at->sheet, at->line, error,
                              "\"%s\" must be a number like 7 or 7.25, or blank, not \"%s\"", title,
                              at->typed);
    if (entry->typed &&
        (entry->amount.number != amount.number || entry->amount.is_percentage != amount.is_percentage))
        return sheet_complain(at->sheet, at->line, error,
                              "\"%s\" is %s here, but %s for the same student in %s, line %d; keep one",
                              title, at->typed, entry->typed, basename(entry->sheet->path), entry->line);
    const char *comment = entry->text;
    *entry = *at;
    entry->amount = amount;
    entry->text = comment;
    return true;
}

static bool has_marks(const SheetRow *row, const GArray *titles) {
    for (guint i = 0; i < titles->len; i++)
        if (*row->cells[i] && !g_array_index(titles, Title, i).is_aside)
            return true;
    return false;
}

static bool read_row(StaffEntries *entries, const Sheet *sheet, const SheetRow *row, const GArray *titles,
                     GError **error) {
    /* The empty row of someone who has left the course does no harm. */
    bool matters = has_marks(row, titles);
    const Result *earlier;
    const ResultEntries *own = staff_entries_of_row(entries, sheet, row, &earlier, matters ? error : NULL);
    if (!own)
        return !matters;
    g_autofree char *version_title = comparable_letters(VERSION_TITLE);
    const char *version = sheet_cell(row, sheet_column(sheet->header, version_title));
    for (guint i = 0; i < titles->len; i++) {
        const Title *title = &g_array_index(titles, Title, i);
        StaffEntry *entry = entry_under(own, title);
        StaffEntry at = {.sheet = sheet,
                         .line = row->line,
                         .typed = row->cells[i],
                         .titled_out_of = title->out_of,
                         .version = version,
                         .earlier = earlier};
        if (entry && !entry->sheet && !title->is_comment)
            entry->sheet = sheet;
        if (!*at.typed || (!entry && title->is_aside))
            continue;
        if (!entry)
            return refuse_column(own, &at, sheet->header[i], error);
        if (!(title->is_comment ? take_comment : take_mark)(entry, &at, sheet->header[i], error))
            return false;
    }
    return true;
}

static bool read_sheet(StaffEntries *entries, const Sheet *sheet, GError **error) {
    g_autoptr(GArray) titles = g_array_new(FALSE, FALSE, sizeof(Title));
    g_array_set_clear_func(titles, title_clear);
    for (char **text = sheet->header; *text; text++) {
        Title title = read_title(*text);
        g_array_append_val(titles, title);
    }
    for (guint i = 0; i < sheet->rows->len; i++)
        if (!read_row(entries, sheet, &g_array_index(sheet->rows, SheetRow, i), titles, error))
            return false;
    return true;
}

bool mark_sheets_read(const char *folder, StaffEntries *entries, GError **error) {
    g_autofree char *sheets = g_build_filename(folder, MARKS_FOLDER, NULL);
    /* A spreadsheet's lock file starts with a dot or a tilde. */
    g_autoptr(GPtrArray) paths = staff_sheets_in(sheets, "[^.~].*");
    for (guint i = 0; i < paths->len; i++) {
        Sheet *sheet =
            sheet_read(paths->pdata[i], is_header, "the column student and one for each criterion", error);
        if (!sheet)
            return false;
        g_ptr_array_add(entries->sheets, sheet);
        if (!read_sheet(entries, sheet, error))
            return false;
    }
    return true;
}

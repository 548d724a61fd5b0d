#include "grader/text/sheet.h"

#include <string.h>

#include "grader/text/comparable.h"
#include "grader/text/text_file.h"
#include "grader/text/workbook.h"
#include "harness/findings/error.h"

enum { MAX_CELLS = 1 << 22, MAX_TITLE_ROWS = 30, MAX_COLUMNS = 16384 };

typedef struct {
    const char *at;
    char separator;
    int line;
    bool quote_left_open;
    bool is_workbook; /* where a row is one line, and no cell can slip into another column */
    guint width;      /* cells past it are dropped */
} Cursor;

/* A byte order mark counts as a space. */
static bool is_blank(const char *character) {
    return g_unichar_isspace(g_utf8_get_char(character)) ||
           g_unichar_type(g_utf8_get_char(character)) == G_UNICODE_FORMAT;
}

static char *trimmed(const char *text) {
    const char *end = text + strlen(text);
    while (text < end && is_blank(text))
        text = g_utf8_next_char(text);
    while (text < end && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_strndup(text, end - text);
}

static bool ends_cell(const Cursor *cursor) {
    return *cursor->at == cursor->separator || strchr("\r\n", *cursor->at);
}

/* Any line end is read as \n. */
static char take(Cursor *cursor) {
    char character = *cursor->at++;
    if (character != '\r' && character != '\n')
        return character;
    const char *after_returns = cursor->at + strspn(cursor->at, "\r");
    if (character == '\r' && *after_returns == '\n')
        cursor->at = after_returns + 1;
    cursor->line++;
    return '\n';
}

/* cell = blank* ('"' (character | '""')* '"')? unquoted-character* */
static char *read_cell(Cursor *cursor) {
    g_autoptr(GString) cell = g_string_new(NULL);
    while (!ends_cell(cursor) && is_blank(cursor->at))
        cursor->at = g_utf8_next_char(cursor->at);
    if (*cursor->at == '"') {
        for (cursor->at++; *cursor->at && (*cursor->at != '"' || cursor->at[1] == '"');) {
            cursor->at += *cursor->at == '"';
            g_string_append_c(cell, take(cursor));
        }
        cursor->quote_left_open = !*cursor->at;
        cursor->at += !cursor->quote_left_open;
    }
    while (!ends_cell(cursor))
        g_string_append_c(cell, take(cursor));
    return trimmed(cell->str);
}

/* Markdown's fences and rules, which come along with a pasted table. */
static bool is_decoration(const GPtrArray *cells) {
    for (guint i = 0; i < cells->len; i++)
        if (((char *)cells->pdata[i])[strspn(cells->pdata[i], "`~-=:+| ")])
            return false;
    return true;
}

/* The next row that is not empty, without empty cells at its end. At the end of the text it has no cells. */
static SheetRow read_row(Cursor *cursor) {
    while (*cursor->at) {
        int line = cursor->line, filled = 0;
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
        do {
            char *cell = read_cell(cursor);
            g_ptr_array_add(cells, cell);
            filled = *cell && cells->len <= cursor->width ? (int)cells->len : filled;
        } while (*cursor->at && take(cursor) != '\n' && cells->len <= MAX_COLUMNS);
        if (cursor->is_workbook)
            cursor->line = line + 1;
        if (filled == 0 || is_decoration(cells))
            continue;
        g_ptr_array_set_size(cells, filled);
        g_ptr_array_add(cells, NULL);
        return (SheetRow){(GStrv)g_ptr_array_free(g_steal_pointer(&cells), FALSE), line};
    }
    return (SheetRow){NULL, cursor->line};
}

/* Leaves the cursor below the header. */
static GStrv find_header(Cursor *cursor, HeaderTest is_header) {
    for (int i = 0; i < MAX_TITLE_ROWS && *cursor->at; i++) {
        g_auto(GStrv) cells = read_row(cursor).cells;
        Cursor ahead = *cursor;
        g_auto(GStrv) next = read_row(&ahead).cells;
        if (cells && is_header(cells, next))
            return g_steal_pointer(&cells);
    }
    return NULL;
}

static bool read_rows(Sheet *sheet, Cursor *cursor, GError **error) {
    guint width = g_strv_length(sheet->header);
    if (cursor->is_workbook)
        cursor->width = width;
    for (SheetRow row; (row = read_row(cursor)).cells;) {
        guint filled = g_strv_length(row.cells);
        row.cells = g_renew(char *, row.cells, MAX(width, filled) + 1);
        for (guint i = filled; i <= width; i++)
            row.cells[i] = i < width ? g_strdup("") : NULL;
        g_array_append_val(sheet->rows, row);
        if (cursor->quote_left_open)
            return sheet_complain(sheet, row.line, error, "a quotation mark is never closed");
        if (filled > width)
            return sheet_complain(
                sheet, row.line, error,
                "\"%s\" is in a column with no title; a cell that holds a %c needs quotation marks",
                row.cells[filled - 1], cursor->separator);
        if ((gsize)width * sheet->rows->len > MAX_CELLS)
            return sheet_complain(sheet, row.line, error, "the table has over %d cells", MAX_CELLS);
        if (g_strv_equal((const char **)row.cells, (const char **)sheet->header))
            g_array_set_size(sheet->rows, sheet->rows->len - 1);
    }
    return true;
}

static void row_clear(void *row) {
    g_strfreev(((SheetRow *)row)->cells);
}

/* The separator is the one that gives the widest header. */
static void find_in_text(Sheet *sheet, const char *text, HeaderTest is_header, Cursor *below) {
    for (const char *separator = ",;\t|"; *separator; separator++) {
        Cursor cursor = {.at = text, .separator = *separator, .line = 1, .width = G_MAXUINT};
        g_auto(GStrv) header = find_header(&cursor, is_header);
        if (header && (!sheet->header || g_strv_length(header) > g_strv_length(sheet->header))) {
            g_strfreev(sheet->header);
            sheet->header = g_steal_pointer(&header);
            *below = cursor;
        }
    }
}

/* Taking the first of two tables could be taking last week's. */
static bool find_in_workbook(Sheet *sheet, GStrv pages, HeaderTest is_header, Cursor *below, GError **error) {
    const char *found = NULL;
    for (; *pages; pages++) {
        Cursor cursor = {*pages + strcspn(*pages, "\n"), ',', .line = 0, .is_workbook = true,
                         .width = G_MAXUINT};
        g_auto(GStrv) header = find_header(&cursor, is_header);
        if (!header)
            continue;
        if (found)
            return error_usage(
                error,
                "%s has a table on both \"%.*s\" and \"%.*s\"; hide or delete the sheet that is not meant",
                sheet->path, (int)strcspn(found, "\n"), found, (int)strcspn(*pages, "\n"), *pages);
        found = *pages;
        sheet->header = g_steal_pointer(&header);
        *below = cursor;
    }
    return true;
}

Sheet *sheet_read(const char *path, HeaderTest is_header, const char *expected, GError **error) {
    g_autoptr(Sheet) sheet = sheet_new(path);
    g_auto(GStrv) pages = NULL;
    g_autofree char *text = NULL;
    Cursor below = {0};
    if (workbook_is_named_like_one(path)) {
        pages = workbook_read(path, error);
        if (!pages || !find_in_workbook(sheet, pages, is_header, &below, error))
            return NULL;
    } else {
        text = text_file_read(path, error);
        if (!text)
            return NULL;
        find_in_text(sheet, text, is_header, &below);
    }
    if (!sheet->header) {
        error_usage(error, "%s has no header row with %s", path, expected);
        return NULL;
    }
    return read_rows(sheet, &below, error) ? g_steal_pointer(&sheet) : NULL;
}

Sheet *sheet_new(const char *path) {
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){g_strdup(path), NULL, g_array_new(FALSE, FALSE, sizeof(SheetRow))};
    g_array_set_clear_func(sheet->rows, row_clear);
    return sheet;
}

void sheet_free(Sheet *sheet) {
    if (!sheet)
        return;
    g_free(sheet->path);
    g_strfreev(sheet->header);
    g_array_unref(sheet->rows);
    g_free(sheet);
}

int sheet_column(GStrv header, const char *titles) {
    g_auto(GStrv) wanted = g_strsplit(titles, "|", 0);
    for (char **title = wanted; *title; title++) {
        for (int column = 0; header[column]; column++) {
            g_autofree char *plain = comparable_letters(header[column]);
            if (strcmp(plain, *title) == 0)
                return column;
        }
    }
    return -1;
}

const char *sheet_cell(const SheetRow *row, int column) {
    return column < 0 ? "" : row->cells[column];
}

bool sheet_complain(const Sheet *sheet, int line, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_usage(error, "%s, line %d: %s", sheet->path, line, problem);
}

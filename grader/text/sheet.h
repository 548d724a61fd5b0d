/* A table that an LMS or a spreadsheet saved: a workbook, or text with commas, semicolons, tabs or bars. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv cells; /* without the spaces around them; as many as the header has */
    int line;
} SheetRow;

typedef struct {
    char *path;
    GStrv header;
    GArray *rows; /* SheetRow: those below the header that are not empty */
} Sheet;

/* Tells the header from any titles above it. `next` is the row below, or NULL. */
typedef bool (*HeaderTest)(GStrv cells, GStrv next);

/* `expected` completes "no header row with ...". On failure, returns NULL with an ERROR_USAGE. */
Sheet *sheet_read(const char *path, HeaderTest is_header, const char *expected, GError **error);

/* With no header and no rows yet. It frees those that it is given. */
Sheet *sheet_new(const char *path);
void sheet_free(Sheet *sheet);

/* The column with the first of these titles that is there, or -1. `titles` is like "email|emailaddress":
 * case and all but letters and digits are ignored. */
int sheet_column(GStrv header, const char *titles);

/* "" for column -1. */
const char *sheet_cell(const SheetRow *row, int column);

/* Sets an ERROR_USAGE that names the file and line, and returns false. */
bool sheet_complain(const Sheet *sheet, int line, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

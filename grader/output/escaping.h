/* The forms in which text leaves us. In each, what a student wrote stays text. */
#pragma once

#include <cJSON.h>
#include <glib.h>

/* Appends HTML or XML, with every argument escaped. Characters that XML forbids, or that would reorder the
 * text around them, are replaced. */
void markup_append(GString *markup, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for one text, and quicker: a class's sources are millions of short pieces. */
void markup_append_text(GString *markup, const char *text);

/* Appends a row of NULL-terminated cells. One that a spreadsheet would compute gets an apostrophe. */
void csv_append_row(GString *csv, const char *const *cells);

/* The same HTML, spelt so that it needs no such apostrophe. The caller frees it. */
char *csv_cell_of_html(const char *html);

/* Takes the document. */
void json_append(GString *text, cJSON *document);

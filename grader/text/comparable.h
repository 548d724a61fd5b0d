/* The forms in which what people type is compared. Each takes any bytes, and the caller frees the answer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In one case and one Unicode form. */
char *comparable_text(const char *text);

/* Only the letters and digits of that. */
char *comparable_letters(const char *text);

/* Without what spreadsheets add to a number: #0077, '0077 and 0077.0 are all 0077. */
char *id_as_typed(const char *id);

/* The comparable_text() of that, in which 0077 and 77 differ. */
char *comparable_spelling(const char *id);

/* Also without the zeros that spreadsheets drop, so that 0077 is 77. */
char *comparable_id(const char *id);

/* Whether a spreadsheet has made it a number like 1.23E+11, whose other digits are lost. */
bool id_is_rounded(const char *id);
#define ROUNDED_ID_ADVICE                                                                                   \
    "a spreadsheet has rounded it, so start again from the LMS's own file, and save it as .xlsx or not at " \
    "all"

/* The same for "Okafor, Ada" and "Ada Okafor". */
char *comparable_name(const char *name);

/* The comparable_letters() of each word of a name. */
GPtrArray *comparable_words(const char *name);

/* Maps the text, which the table takes, to its owner's key; or to NULL once two different keys have had it.
 */
void owners_note(GHashTable *owners, char *text, const char *key);

/* Sorts an array of `char *` by their bytes. */
int texts_in_order(const void *a, const void *b);

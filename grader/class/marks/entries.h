/* What the staff's sheets say of each result of a class. overrides.c and mark_sheets.c fill it in. */
#pragma once

#include "grader/class/folder/class_results.h"
#include "grader/class/marks/amount.h"
#include "grader/text/sheet.h"

#define STUDENT_TITLES "student|studentid|id|username|email|name"

/* An override, or the mark for one criterion. */
typedef struct {
    const Sheet *sheet; /* NULL if no sheet has a place for it */
    int line;
    const char *typed; /* the cell; NULL while it is blank */
    Amount amount;
    const char *text;      /* the reason or the comment; may be NULL */
    int titled_out_of;     /* what the column's title gives as the maximum, or 0 */
    const char *version;   /* the basis_version() that its row was written with; may be NULL or "" */
    const Result *earlier; /* the result that the row named when it was typed; may be NULL */
} StaffEntry;

typedef struct {
    const Result *result;
    const ClassExercise *exercise;
    StaffEntry override;
    StaffEntry *marks; /* one for each of the exercise's `manual` */
} ResultEntries;

typedef struct ResultFinder ResultFinder;

typedef struct {
    ResultEntries *all; /* in the order of the results */
    unsigned count;
    GPtrArray *sheets; /* which own the entries' texts */
    ResultFinder *finder, *earlier_finder;
} StaffEntries;

/* `earlier` are the scores that staff had before them. Both must outlive the entries, and may be the same. */
StaffEntries *staff_entries_new(const ClassResults *scores, const ClassResults *earlier);
void staff_entries_free(StaffEntries *entries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StaffEntries, staff_entries_free)

/* Those of the result that a row names, by its columns for the student, the name and the exercise. `earlier`
 * receives the row's earlier result, or NULL. On failure, returns NULL with an ERROR_USAGE that names the
 * line. */
ResultEntries *staff_entries_of_row(const StaffEntries *entries, const Sheet *sheet, const SheetRow *row,
                                    const Result **earlier, GError **error);

/* The paths of the spreadsheets in a folder whose names, less the ending, match the pattern, in order. The
 * caller unrefs it. */
GPtrArray *staff_sheets_in(const char *folder, const char *name_pattern);

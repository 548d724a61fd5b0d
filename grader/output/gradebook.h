/* Results arranged by student, from results folders or from the files of `check --json`. Every export and
 * page is made from this. */
#pragma once

#include "grader/class/folder/class_results.h"

/* In rising order of precedence: the last that applies to any of a student's results is the student's. */
typedef enum {
    STANDING_MISSING,
    STANDING_SCORED,
    STANDING_AWAITING_MARKS,
    STANDING_NEEDS_REVIEW,
    STANDING_ERROR
} Standing;

typedef struct {
    const char *key, *name; /* both "" for the results of `check` */
    const ResultIdentity *identity;
    GPtrArray *results; /* Result */
} Record;

typedef struct {
    GPtrArray *documents; /* cJSON, which owns the texts */
    GPtrArray *classes;   /* ClassResults, one for each document */
    GPtrArray *absences;  /* Result: those that gradebook_make_assignment() adds */
    GPtrArray *exercises; /* ClassExercise */
    GPtrArray *records;
    GHashTable *records_by_key;
    GHashTable *records_by_row; /* of the roster */
    const ClassRoster *roster;
    bool is_class;      /* not from `check` */
    bool is_assignment; /* every record has one result for each of `exercises`, in their order */
    double points;      /* what the assignment is worth in the LMS; 0 for the exercises' own total */
} Gradebook;

/* All failures are ERROR_USAGE. */

Gradebook *gradebook_new(void);
void gradebook_free(Gradebook *book);

/* Takes the scores.json of a results folder. */
bool gradebook_add_class(Gradebook *book, cJSON *scores, const char *folder, GError **error);

/* Takes a result of `check`, whose files are looked for in `folder` and then in the current one. */
bool gradebook_add_checked(Gradebook *book, cJSON *result, const char *folder, GError **error);

/* Keeps the exercises in a comma-separated list. */
bool gradebook_keep_exercises(Gradebook *book, const char *ids, GError **error);
bool gradebook_keep_student(Gradebook *book, const char *who, GError **error);

/* Leaves out the criteria that a person marks, for a system in which staff mark them. */
bool gradebook_keep_automatic(Gradebook *book, GError **error);

/* Fails if some exercise looks like a stray, which would cost everyone else its points. */
bool gradebook_check_exercises_belong_together(const Gradebook *book, GError **error);

/* Adds a `missing` result wherever a student has none. */
void gradebook_make_assignment(Gradebook *book);

static inline const ClassExercise *gradebook_exercise_at(const Gradebook *book, guint index) {
    return book->exercises->pdata[index];
}

const char *gradebook_exercise_title(const Gradebook *book, const char *id);

/* The sum of the exercises' maximums. */
double gradebook_own_maximum(const Gradebook *book);

/* The assignment's maximum, and the exercises' points converted to it, to two decimals. */
double gradebook_maximum(const Gradebook *book);
double gradebook_scale(const Gradebook *book, double exercise_points);

/* NULL if the student has none for that exercise. */
const Result *record_result(const Record *record, const char *exercise);

/* An override with a whole score settles a result of any status. */
Standing result_standing(const Result *result);
Standing record_standing(const Record *record);
const char *standing_name(Standing standing);

/* In the exercises' own points. It means nothing while a result awaits marks or review, or had an error. */
double record_score(const Record *record);

/* For a message to staff, with the key that tells namesakes apart and that an override takes. The caller
 * frees it. */
char *record_label(const Record *record);

/* Unique, and safe in any file system and address. The caller frees it. */
char *record_file_stem(const Record *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)

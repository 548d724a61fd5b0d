/* Joins the download to the roster: each student, with every attempt that counts as theirs. */
#pragma once

#include "grader/class/download/download.h"
#include "grader/class/students/roster.h"

#define STUDENT_GROUP_DOUBT "several others in the group handed in work, and any could count for this student"

typedef struct {
    char *key;
    cJSON *identity;
    GPtrArray *attempts; /* Attempt *, the latest first and the undated last; none for a student who handed in
                            nothing */
    const Person *person; /* NULL unless on the roster */
    char *group;
    bool is_borrowing;     /* the attempts are those of another member of the group */
    char *unmatched;       /* why they were not found on the roster, or NULL */
    const char *doubt;     /* why having no attempt may not mean that they handed in nothing, or NULL */
    char *mix_up;          /* why the attempts may not all be theirs, or NULL */
    const char *padded_id; /* one whose zeros are taken from the other students' ids, or NULL */
} Student;

/* The `listed` of download_sort(). `roster` may be NULL, and must outlive the table. */
GHashTable *students_listed(const Roster *roster, Layout layout);

/* Returns Student * in the order in which they are listed. `roster` may be NULL. `stored` is the scores.json
 * of an update, or NULL. Without one, it fails with an ERROR_USAGE if nobody in the download is on the
 * roster. */
GPtrArray *students_gather(const Download *download, const Roster *roster, const cJSON *stored,
                           GError **error);

/* The SOURCE_ERROR of a student who has no attempt. */
GError *student_absence(const Student *student);

/* Whether one of the student's attempts is known to be later than the other. If any has no time, none is. */
bool student_handed_in_later(const Student *student, const Attempt *one, const Attempt *other);

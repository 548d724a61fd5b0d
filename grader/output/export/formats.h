/* The export formats. Each has a row in formats.c and one writer. */
#pragma once

#include "grader/output/gradebook.h"

typedef struct {
    Gradebook *book;
    const char *column;  /* the assignment in the LMS's gradebook, or NULL */
    const char *user_id; /* LTI's id for the one student, or NULL */
    bool zero_missing;
    GPtrArray *notices; /* char *: what the instructor should know of the export */
    unsigned students_written;
    const char *column_filled; /* the title in a grade sheet, or NULL */
} Export;

/* A writer appends to `out`, or fails with an ERROR_USAGE. One for a student may leave `out` empty. */
typedef bool StudentWriter(Export *export, const Record *record, GString *out, GError **error);
typedef bool ClassWriter(Export *export, GString *out, GError **error);
typedef bool FolderWriter(Export *export, const char *folder, GError **error);

typedef struct {
    const char *name, *extension;
    bool totals; /* adds the exercises up to one grade */
    StudentWriter *write_student;
    ClassWriter *write_class;
    FolderWriter *write_folder; /* for a class, in place of a file for each student */
    const char *extra_credit; /* what the LMS does with a grade above the maximum; NULL if it gets no grade */
} Format;

/* Ends with an empty one. */
extern const Format export_formats[];

StudentWriter export_gradescope, export_prairielearn, export_autolab, export_lti;
ClassWriter export_junit, export_sarif, export_canvas, export_moodle, export_blackboard, export_brightspace,
    export_canvas_feedback, export_moodle_feedback;
FolderWriter export_similarity;

/* For a format that must know whose each result is. */
bool export_check_class(const Export *export, GError **error);

void export_notice(Export *export, const char *format, ...) G_GNUC_PRINTF(2, 3);
void export_leave_out(Export *export, const Record *record, const char *why);

/* Whether a grade goes to the LMS; if not, the student is left out with a notice. */
bool export_admits(Export *export, const Record *record);

/* The cells of the student's row in the roster; none if there is no such row. */
TextList export_roster_row(const Export *export, const Record *record);

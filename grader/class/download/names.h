/* What each LMS says in the name of a file in its download. Nothing here reads a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "grader/course/course.h"

typedef enum {
    LAYOUT_PLAIN,
    LAYOUT_GIT,
    LAYOUT_GRADESCOPE,
    LAYOUT_MOODLE,
    LAYOUT_BLACKBOARD,
    LAYOUT_BRIGHTSPACE,
    LAYOUT_CANVAS, /* last, because its names are the least distinctive */
    LAYOUT_COUNT
} Layout;

extern const char *const layout_names[LAYOUT_COUNT + 1];

/* In any letter case. Leaves `layout` alone if none has that name. */
bool layout_named(const char *name, Layout *layout);

static inline bool layout_is_lms(Layout layout) {
    return layout > LAYOUT_GIT;
}

/* What the name does not say is NULL. */
typedef struct {
    char *id;   /* never NULL. For Blackboard it is "<assignment>_<username>". */
    char *name; /* a student's or a group's */
    char *student_number;
    char *attachment_id;
    char *time; /* see moment_parse() */
    char *file; /* the student's own path; NULL for their folder, and for Blackboard's receipt */
    bool late, anonymous, from_quiz;
    bool id_is_name; /* Moodle's default group has no id */
} DownloadName;

/* `path` is any bytes. Returns false, and leaves `parsed` empty, unless it is a name of that layout. */
bool download_name_parse(Layout layout, const char *path, DownloadName *parsed);
void download_name_clear(DownloadName *parsed);

/* The next way to read a Canvas name, in which some digits of `earlier`'s id belong to the student's or the
 * group's name instead. Returns false, and leaves `parsed` empty, if there is none. */
bool download_name_reread(const char *path, const DownloadName *earlier, DownloadName *parsed);

/* The file's name without the " (1)" that browsers add, or the -1 or -<uuid> that Canvas adds. The caller
 * frees it. */
char *name_without_copy_mark(Layout layout, const char *name);

/* The exercise of this name, or NULL: vector-add, vector_add and VectorAdd are all the same. */
Exercise *name_exercise(const Course *course, const char *name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DownloadName, download_name_clear)

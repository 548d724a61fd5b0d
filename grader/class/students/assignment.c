#include "grader/class/students/assignment.h"

#include <string.h>

#include "grader/class/students/asked_names.h"
#include "grader/class/students/declared_choice.h"
#include "grader/class/students/starters.h"

static Exercise *exercise_of_name(const Assignment *assignment, const char *name) {
    g_autofree char *restored = name_without_copy_mark(assignment->layout, name);
    g_autofree char *stem = item_stem(name), *restored_stem = item_stem(restored);
    Exercise *exercise = name_exercise(assignment->course, stem);
    return exercise || strcmp(stem, restored_stem) == 0 ? exercise
                                                        : name_exercise(assignment->course, restored_stem);
}

Exercise *assignment_exercise_around(const Assignment *assignment, const File *file) {
    g_auto(GStrv) parts = g_strsplit(file->own_path, "/", 0);
    Exercise *exercise = NULL;
    for (int i = (int)g_strv_length(parts) - 2; i >= 0 && !exercise; i--)
        exercise = exercise_of_name(assignment, parts[i]);
    return exercise;
}

Exercise *assignment_exercise_of(const Assignment *assignment, const File *file) {
    g_autofree char *name = file_source_name(file);
    return file->is_loose ? NULL : exercise_of_name(assignment, name);
}

/* Adds to the set each Exercise that the attempt has a file for. Returns whether it has any source. */
static bool add_exercises_of(const Assignment *assignment, const Attempt *attempt, GHashTable *taken) {
    bool has_source = false;
    for (guint i = 0; i < attempt->files->len; i++) {
        const File *file = attempt->files->pdata[i];
        if (file->kind != ITEM_SOURCE)
            continue;
        has_source = true;
        Exercise *named = assignment_exercise_of(assignment, file),
                 *exercise = named ? named : assignment_exercise_around(assignment, file);
        if (exercise && !exercise->is_declared)
            g_hash_table_add(taken, exercise);
    }
    declared_add_exercises_of(assignment, attempt, taken);
    return has_source;
}

/* Returns how many students or groups handed in any source. One's attempts are adjacent. */
static unsigned count_takers(const Assignment *assignment, const GPtrArray *attempts, unsigned *takers) {
    unsigned with_sources = 0;
    for (guint i = 0; i < attempts->len;) {
        g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
        const char *id = ((Attempt *)attempts->pdata[i])->id;
        bool has_source = false;
        for (; i < attempts->len && strcmp(((Attempt *)attempts->pdata[i])->id, id) == 0; i++)
            has_source |= add_exercises_of(assignment, attempts->pdata[i], taken);
        with_sources += has_source || g_hash_table_size(taken) > 0;
        for (unsigned j = 0; j < assignment->course->exercise_count; j++)
            takers[j] += g_hash_table_contains(taken, &assignment->course->exercises[j]);
    }
    return with_sources;
}

Assignment assignment_of(const Download *download, const Course *course, const GPtrArray *asked,
                         bool has_roster) {
    Assignment assignment = {.course = course,
                             .layout = download->layout,
                             .expected = g_ptr_array_copy((GPtrArray *)asked, NULL, NULL),
                             .was_asked = asked->len > 0,
                             .names = asked_names_new(course),
                             .starters = starters_new()};
    if (assignment.was_asked)
        return assignment;
    g_autofree unsigned *takers = g_new0(unsigned, course->exercise_count);
    unsigned with_sources = count_takers(&assignment, download->attempts, takers), most = 0;
    /* One student's stray file must not make the rest of the class `missing`. A bare folder expects nothing.
     */
    bool is_one_assignment = has_roster || layout_is_lms(download->layout);
    for (unsigned i = 0; i < course->exercise_count; i++) {
        if (is_one_assignment && takers[i] > 0 && 2 * takers[i] >= with_sources)
            g_ptr_array_add(assignment.expected, &course->exercises[i]);
        if (takers[i] > most) {
            most = takers[i];
            assignment.commonest = &course->exercises[i];
        }
    }
    return assignment;
}

void assignment_clear(Assignment *assignment) {
    g_clear_pointer(&assignment->expected, g_ptr_array_unref);
    g_clear_pointer(&assignment->names, g_hash_table_unref);
    g_clear_pointer(&assignment->starters, g_hash_table_unref);
}

#include "grader/serve/public_course.h"

#include "grader/course/handout.h"
#include "grader/course/visible.h"
#include "grader/text/json_values.h"
#include "harness/findings/error.h"

static bool is_visible(const Case *c) {
    return !c->is_hidden;
}

static bool remove_hidden(cJSON *entry, const Exercise *exercise, GError **error) {
    if (!visible_keep_cases(entry, exercise, is_visible))
        return true;
    g_autoptr(SourceSet) handout = handout_read(exercise, error);
    if (handout)
        visible_name_support(entry, handout);
    return handout != NULL;
}

Course *public_course_new(const Course *whole, const char *path, const char *built_in_exercises,
                          GError **error) {
    g_autoptr(cJSON) document = cJSON_Duplicate(whole->document, true);
    cJSON *entries = cJSON_CreateArray();
    json_set(document, "exercises", entries);
    for (const Exercise *exercise = whole->exercises; exercise < whole->exercises + whole->exercise_count;
         exercise++) {
        if (!visible_admit(exercise, is_visible))
            continue;
        cJSON *entry = cJSON_Duplicate(exercise->entry, true);
        cJSON_AddItemToArray(entries, entry);
        if (!remove_hidden(entry, exercise, error))
            return NULL;
    }
    if (entries->child)
        return course_of_document(g_steal_pointer(&document), path, built_in_exercises, error);
    error_usage(error, "no exercise is left to serve; make a case visible");
    return NULL;
}

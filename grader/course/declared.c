#include "grader/course/declared.h"

#include <string.h>

#include "grader/course/fields.h"
#include "grader/course/staff_files.h"
#include "harness/build/user_flags.h"

enum { MAX_FLAGS = 100 };

static void check_fields(JsonField entry) {
    fields_refuse(entry, JSON_KEYS("size", "dimensions", "output", "elementwise", "memory", "threads"),
                  "is for an exercise without `cases`");
    if (!json_member(entry, "function").value)
        fields_refuse(entry, JSON_KEYS("inputs", "outputs"),
                      "needs a `function`, in an exercise with `cases`");
    json_object_of(entry,
                   JSON_KEYS("id", "title", "week", "efficiency", "submit", "support", "flags", "function",
                             "inputs", "outputs", "cases", "rubric", "trials", "limits", "libraries"));
}

static void read_submit(Exercise *exercise, JsonField list) {
    int count = json_length(list, 1, MAX_SUBMITTED_FILES);
    g_strfreev(exercise->submit);
    exercise->submit = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        char *path = staff_read_path(json_item(list, i));
        if (g_strv_contains((const char *const *)exercise->submit, path))
            json_complain(json_item(list, i), "repeats \"%s\"", path);
        exercise->submit[i] = path;
    }
}

static GStrv read_flags(JsonField list) {
    int count = list.value ? json_length(list, 0, MAX_FLAGS) : 0;
    GStrv flags = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        flags[i] =
            g_strdup(json_text(json_item(list, i), "^.{1,1000}$", "one of nvcc's flags, such as \"-O3\""));
    g_autoptr(GError) error = NULL;
    if (!*list.problem && !user_flags_check(flags, &error))
        json_complain(list, "cannot be used: %s", error->message);
    return flags;
}

int declared_read(Exercise *exercise, JsonField entry) {
    JsonField submit = json_member(entry, "submit"), support = json_member(entry, "support");
    bool is_function = json_member(entry, "function").value != NULL;
    check_fields(entry);
    if (submit.value)
        read_submit(exercise, submit);
    exercise->support = staff_read_files(support, exercise->folder, STAFF_MAX_SUPPORT_MB);
    for (char **path = exercise->submit; *path; path++)
        if (g_strv_contains((const char *const *)exercise->support, *path))
            json_complain(support, "holds %s, which would replace the file that students hand in", *path);
    exercise->flags = read_flags(json_member(entry, "flags"));
    exercise->cases = cases_read(json_member(entry, "cases"), exercise->folder, exercise->support,
                                 is_function, &exercise->case_count);
    if (is_function)
        exercise->function = function_read(entry, exercise->cases, exercise->case_count);
    int points = 0;
    for (unsigned i = 0; i < exercise->case_count; i++)
        points += exercise->cases[i].points;
    return points;
}

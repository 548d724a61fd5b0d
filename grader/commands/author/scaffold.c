#include "grader/commands/author/scaffold.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "grader/commands/author/listing.h"
#include "grader/course/rules.h"
#include "grader/text/text_file.h"
#include "harness/findings/error.h"

/* As people write JSON: two spaces a level, from `depth` levels in. */
static GString *print_json(const cJSON *value, unsigned depth) {
    g_autofree char *printed = cJSON_Print(value), *margin = g_strdup_printf("\n%*s", 2 * depth, "");
    GString *text = g_string_new(printed);
    g_string_replace(text, ":\t", ": ", 0);
    g_string_replace(text, "\t", "  ", 0);
    g_string_replace(text, "\n", margin, 0);
    return text;
}

static bool ends_with_exercise(const char *text, const char *id) {
    cJSON *document = cJSON_Parse(text);
    const cJSON *exercises = cJSON_GetObjectItem(document, "exercises");
    const cJSON *last = cJSON_GetArrayItem(exercises, cJSON_GetArraySize(exercises) - 1);
    bool does = g_strcmp0(cJSON_GetStringValue(cJSON_GetObjectItem(last, "id")), id) == 0;
    cJSON_Delete(document);
    return does;
}

/* The rest of the file stays as the instructor wrote it. The course is valid, so one bracket is the right
 * one. */
static char *with_entry(const char *course, const char *entry, const char *id) {
    for (size_t bracket = strlen(course); bracket-- > 0;) {
        size_t end = bracket;
        while (end > 0 && g_ascii_isspace(course[end - 1]))
            end--;
        g_autofree char *text =
            course[bracket] == ']' ? g_strdup_printf("%.*s,\n    %s%s", (int)end, course, entry, course + end)
                                   : NULL;
        if (text && ends_with_exercise(text, id))
            return g_steal_pointer(&text);
    }
    g_assert_not_reached();
}

static char *new_course_text(const Scaffold *scaffold, GError **error) {
    cJSON *copy = cJSON_Duplicate(scaffold->model->entry, true);
    cJSON_ReplaceItemInObject(copy, "id", cJSON_CreateString(scaffold->id));
    cJSON_DeleteItemFromObject(copy, "week");
    g_autoptr(GString) entry = print_json(copy, 2), defaults = print_json(scaffold->model->defaults, 1);
    cJSON_Delete(copy);
    /* An exercise with cases is better served by cudagrade's own defaults, whose limits are higher. */
    if (!g_file_test(scaffold->course_path, G_FILE_TEST_EXISTS) && scaffold->model->is_declared)
        return g_strdup_printf("{\n  \"format\": 1,\n  \"exercises\": [\n    %s\n  ]\n}\n", entry->str);
    if (!g_file_test(scaffold->course_path, G_FILE_TEST_EXISTS))
        return g_strdup_printf(
            "{\n  \"format\": 1,\n  \"defaults\": %s,\n  \"exercises\": [\n    %s\n  ]\n}\n", defaults->str,
            entry->str);

    Course *course = course_read(scaffold->course_path, scaffold->built_in_exercises, error);
    bool is_new = course && !course_find(course, scaffold->id, NULL);
    if (course && !is_new)
        error_usage(error, "%s already has an exercise \"%s\"", scaffold->course_path, scaffold->id);
    course_free(course);
    g_autofree char *text = is_new ? text_file_read(scaffold->course_path, error) : NULL;
    return text ? with_entry(text, entry->str, scaffold->id) : NULL;
}

/* Adds a file, or all the files below a folder. */
static void plan_tree(GPtrArray *plan, const char *from, const char *to) {
    if (g_file_test(from, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(plan, g_strdup(from));
        g_ptr_array_add(plan, g_strdup(to));
    }
    g_autoptr(GPtrArray) names = listing_of(from);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner_from = g_build_filename(from, names->pdata[i], NULL),
                        *inner_to = g_build_filename(to, names->pdata[i], NULL);
        plan_tree(plan, inner_from, inner_to);
    }
}

/* Pairs of paths: from, and to. */
static GPtrArray *plan_copies(const Scaffold *scaffold) {
    const Exercise *model = scaffold->model;
    g_autofree char *course = g_path_get_dirname(scaffold->course_path);
    if (g_str_equal(course, "."))
        *course = '\0';
    g_autofree char *reference = exercise_reference_path(model),
                    *solution =
                        g_strconcat(scaffold->id, g_str_has_suffix(reference, ".cu") ? ".cu" : "", NULL),
                    *new_reference = g_build_filename(course, "reference", solution, NULL),
                    *folder = g_build_filename(course, "exercises", scaffold->id, NULL),
                    *rules = g_build_filename(course, "exercises", RULES_FILE_NAME, NULL);
    GPtrArray *plan = g_ptr_array_new_with_free_func(g_free);
    plan_tree(plan, model->folder, folder);
    plan_tree(plan, reference, new_reference);
    /* The built-in tasks refer to these rules. */
    if (model->is_built_in && !g_file_test(rules, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(plan, g_build_filename(scaffold->built_in_exercises, RULES_FILE_NAME, NULL));
        g_ptr_array_add(plan, g_strdup(rules));
    }
    for (const char *const *kind = JSON_KEYS("right", "wrong"); *kind; kind++) {
        g_autofree char *from = g_build_filename(model->reference_folder, *kind, model->id, NULL),
                        *to = g_build_filename(course, "reference", *kind, scaffold->id, NULL);
        plan_tree(plan, from, to);
    }
    return plan;
}

static bool copy_renamed(const Scaffold *scaffold, const char *from, const char *to, GError **error) {
    g_autofree char *text = NULL, *folder = g_path_get_dirname(to);
    if (g_file_test(to, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return error_usage(error, "%s already exists, and is left as it is", to);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_usage(error, "cannot make %s: %s", folder, g_strerror(errno));
    if (!g_file_get_contents(from, &text, NULL, error))
        return false;
    g_autofree char *rules = g_build_filename(scaffold->built_in_exercises, RULES_FILE_NAME, NULL);
    if (g_str_equal(from, rules)) {
        g_autofree char *own = rules_without_list(text);
        return g_file_set_contents(to, own, -1, error);
    }
    /* Only where it stands as the exercise's name: a kernel may be called `transpose` too. */
    g_autofree char *pattern =
        g_strdup_printf("(?<=^# |^// |cudagrade new |cudagrade check |solution for )%s\\b|\\b%s(?=\\.cu)",
                        scaffold->model->id, scaffold->model->id);
    g_autoptr(GRegex) name = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *renamed = g_regex_replace_literal(name, text, -1, 0, scaffold->id, 0, NULL);
    return g_file_set_contents(to, renamed, -1, error);
}

GPtrArray *scaffold_write(const Scaffold *scaffold, GError **error) {
    if (!g_regex_match_simple(EXERCISE_ID_PATTERN, scaffold->id, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)) {
        error_usage(error, "\"%s\" is no id: use " EXERCISE_ID_MEANING, scaffold->id);
        return NULL;
    }
    g_autofree char *course_text = new_course_text(scaffold, error),
                    *real_path = realpath(scaffold->course_path, NULL);
    if (!course_text)
        return NULL;
    g_autoptr(GPtrArray) plan = plan_copies(scaffold), written = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < plan->len && copy_renamed(scaffold, plan->pdata[i], plan->pdata[i + 1], error);
         i += 2)
        g_ptr_array_add(written, g_strdup(plan->pdata[i + 1]));
    if (2 * written->len == plan->len &&
        g_file_set_contents(real_path ? real_path : scaffold->course_path, course_text, -1, error))
        return g_steal_pointer(&written);
    for (guint i = 0; i < written->len; i++)
        g_remove(written->pdata[i]);
    return NULL;
}

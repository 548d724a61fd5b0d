#include "grader/course/cases.h"

#include <float.h>
#include <string.h>

#include "grader/course/fields.h"
#include "grader/course/rubric.h"
#include "grader/course/staff_files.h"

enum { MAX_ARGUMENTS = 256, MAX_ANY_WORDS = 100000, LAST_ANY_WORD = 1 << 24 };

static GStrv read_arguments(JsonField list) {
    int count = list.value ? json_length(list, 0, MAX_ARGUMENTS) : 0;
    GStrv arguments = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        arguments[i] =
            g_strdup(json_text(json_item(list, i), "(?s)^.{0,4000}$", "text in quotes, such as \"16\""));
    return arguments;
}

static void read_tolerances(Expectation *expect, JsonField field) {
    expect->absolute = field_number(field, "absolute", 0, DBL_MAX, 0);
    expect->relative = field_number(field, "relative", 0, 1, 0);
}

static GRegex *read_pattern(JsonField field) {
    g_autoptr(GError) error = NULL;
    GRegex *regex =
        field.value ? g_regex_new(json_text(field, ".", "a regular expression"), 0, 0, &error) : NULL;
    if (error)
        json_complain(field, "must be a regular expression: %s", error->message);
    return regex;
}

static GArray *read_word_numbers(JsonField list) {
    GArray *marks = list.value ? g_array_new(FALSE, TRUE, sizeof(gboolean)) : NULL;
    for (int i = marks ? json_length(list, 0, MAX_ANY_WORDS) : 0; i-- > 0;) {
        guint number = (guint)json_integer(json_item(list, i), 1, LAST_ANY_WORD);
        g_array_set_size(marks, MAX(marks->len, number));
        g_array_index(marks, gboolean, number - 1) = TRUE;
    }
    return marks;
}

static void read_expectation(Case *c, JsonField field, const char *folder, char *const *support) {
    JsonField says = json_member(field, "says"), like = json_member(field, "like"),
              file = json_member(field, "file");
    json_object_of(field, JSON_KEYS("says", "like", "file", "ignore", "any_words", "absolute", "relative"));
    c->expect.says = says.value ? json_text(says, "\\S", "the text that the driver prints on success") : NULL;
    c->expect.like = staff_read_file(like, folder);
    c->expect.file = file.value ? staff_read_path(file) : NULL;
    c->expect.ignore = read_pattern(json_member(field, "ignore"));
    c->expect.any_words = read_word_numbers(json_member(field, "any_words"));
    read_tolerances(&c->expect, field);
    if (c->expect.like && (g_strv_contains((const char *const *)c->files, c->expect.like) ||
                           g_strv_contains((const char *const *)support, c->expect.like)))
        json_complain(like, "names %s, which `files` or `support` would show to the student's program",
                      c->expect.like);
}

static void read_program_case(Case *c, JsonField field, const char *folder, char *const *support) {
    fields_refuse(field, JSON_KEYS("dimensions"), "needs the exercise to have a `function`");
    json_object_of(
        field, JSON_KEYS("id", "points", "hidden", "any_order", "speed", "args", "stdin", "files", "expect"));
    c->arguments = read_arguments(json_member(field, "args"));
    c->input = staff_read_file(json_member(field, "stdin"), folder);
    c->files = staff_read_files(json_member(field, "files"), folder, STAFF_MAX_CASE_MB);
    if (json_member(field, "expect").value)
        read_expectation(c, json_member(field, "expect"), folder, support);
}

static void read_function_case(Case *c, JsonField field) {
    fields_refuse(field, JSON_KEYS("args", "stdin", "files"),
                  "is for a program, and this exercise has a `function`");
    json_object_of(field, JSON_KEYS("id", "points", "hidden", "any_order", "speed", "dimensions", "expect"));
    JsonField dimensions = json_member(field, "dimensions"), expect = json_member(field, "expect");
    if (expect.value)
        json_object_of(expect, JSON_KEYS("absolute", "relative"));
    read_tolerances(&c->expect, expect);
    if (!dimensions.value)
        return;
    if (!cJSON_IsObject(dimensions.value) || cJSON_GetArraySize(dimensions.value) > MAX_CASE_DIMENSIONS) {
        json_complain(dimensions, "must be an object of at most %d sizes, such as {\"n\": 1000}",
                      MAX_CASE_DIMENSIONS);
        return;
    }
    for (const cJSON *member = dimensions.value->child; member; member = member->next) {
        c->dimension_names[c->dimension_count] = member->string;
        c->dimensions[c->dimension_count++] =
            (size_t)json_integer(json_member(dimensions, member->string), 0, G_MAXINT32);
    }
    json_object_of(dimensions, c->dimension_names);
}

/* The reference itself must earn all the points. */
static SpeedScale read_speed(JsonField field) {
    enum { MOST_RATIO = 1000000 };
    if (!field.value)
        return (SpeedScale){0};
    json_object_of(field, JSON_KEYS("full_at", "zero_at"));
    const double full_at = json_number(json_member(field, "full_at"), 1, MOST_RATIO);
    return (SpeedScale){full_at, json_number(json_member(field, "zero_at"), full_at, MOST_RATIO)};
}

static void compare_with_earlier(const Case *cases, unsigned index, JsonField field) {
    for (unsigned earlier = 0; earlier < index; earlier++)
        if (strcmp(cases[earlier].id, cases[index].id) == 0)
            json_complain(json_member(field, "id"), "repeats \"%s\"", cases[index].id);
    if (g_strv_equal(cases[0].dimension_names, cases[index].dimension_names))
        return;
    g_autofree char *names = g_strjoinv(", ", (char **)cases[0].dimension_names);
    json_complain(json_member(field, "dimensions"), "must name the first case's sizes, in the same order: %s",
                  *names ? names : "none");
}

Case *cases_read(JsonField list, const char *folder, char *const *support, bool is_function,
                 unsigned *count) {
    *count = (unsigned)json_length(list, 1, MAX_CASES);
    Case *cases = g_new0(Case, *count + 1);
    for (unsigned i = 0; i < *count; i++) {
        JsonField field = json_item(list, (int)i);
        if (is_function)
            read_function_case(&cases[i], field);
        else
            read_program_case(&cases[i], field, folder, support);
        cases[i].id = json_text(json_member(field, "id"), "^[^\\x00-\\x1F\\x7F]{1,64}$",
                                "a short name in quotes, such as \"odd-size\"");
        cases[i].points = (int)json_integer(json_member(field, "points"), 0, MAX_POINTS);
        cases[i].is_hidden = field_flag(field, "hidden");
        cases[i].needs_any_order = field_flag(field, "any_order");
        cases[i].speed = read_speed(json_member(field, "speed"));
        compare_with_earlier(cases, i, field);
    }
    return cases;
}

void cases_free(Case *cases, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        g_strfreev(cases[i].arguments);
        g_free(cases[i].input);
        g_strfreev(cases[i].files);
        g_free(cases[i].expect.like);
        g_free(cases[i].expect.file);
        g_clear_pointer(&cases[i].expect.any_words, g_array_unref);
        g_clear_pointer(&cases[i].expect.ignore, g_regex_unref);
    }
    g_free(cases);
}

int case_find_dimension(const Case *c, const char *name) {
    for (unsigned i = 0; i < c->dimension_count; i++)
        if (strcmp(c->dimension_names[i], name) == 0)
            return (int)i;
    return -1;
}

#include "grader/text/json_fields.h"

#include <stdarg.h>
#include <string.h>

#include "grader/text/spelling.h"
#include "grader/text/text_file.h"
#include "harness/findings/error.h"

cJSON *json_parse_document(const char *text, size_t size, char **problem) {
    const char *stop = text;
    cJSON *document = cJSON_ParseWithLengthOpts(text, size + 1, &stop, true);
    if (document)
        return document;
    int line = 1, column = 1;
    for (const char *c = text; c < stop; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    *problem = size == 0 ? g_strdup("the file is empty")
               : memchr(text, '\0', size)
                   ? g_strdup("this is a binary file or UTF-16 text; save it as UTF-8")
                   : g_strdup_printf("line %d, column %d: this is not valid JSON; look for a comment, or a "
                                     "missing or extra comma, quote or bracket, here or just before",
                                     line, column);
    return NULL;
}

cJSON *json_read_document(const char *path, GError **error) {
    g_autofree char *text = text_file_read(path, error), *problem = NULL;
    cJSON *document = text ? json_parse_document(text, strlen(text), &problem) : NULL;
    if (problem)
        error_usage(error, "%s: %s", path, problem);
    return document;
}

void json_complain(JsonField field, const char *format, ...) {
    if (*field.problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *field.problem = g_strdup_printf("%s %s", *field.path ? field.path : "the top level", text);
}

JsonField json_member(JsonField object, const char *key) {
    JsonField member = {cJSON_GetObjectItemCaseSensitive(object.value, key), "", object.problem};
    g_snprintf(member.path, sizeof member.path, "%s%s%s", object.path, *object.path ? "." : "", key);
    return member;
}

JsonField json_item(JsonField array, int index) {
    JsonField item = {cJSON_GetArrayItem(array.value, index), "", array.problem};
    g_snprintf(item.path, sizeof item.path, "%s[%d]", array.path, index);
    return item;
}

static bool expect(JsonField field, bool holds, const char *what) {
    if (!holds)
        json_complain(field, field.value ? "must be %s" : "is missing; it must be %s", what);
    return holds;
}

void json_object_of(JsonField field, const char *const *keys) {
    if (!expect(field, cJSON_IsObject(field.value), "an object"))
        return;
    const cJSON *member;
    cJSON_ArrayForEach(member, field.value) {
        JsonField first = json_member(field, member->string);
        if (!g_strv_contains(keys, member->string))
            json_complain(first, "is not a known field; did you mean \"%s\"?",
                          spelling_nearest(member->string, keys));
        else if (first.value != member)
            json_complain(first, "is given twice");
    }
}

int json_length(JsonField field, int least, int most) {
    int length = cJSON_GetArraySize(field.value);
    g_autofree char *what = least == most ? g_strdup_printf("a list of %d items", least)
                                          : g_strdup_printf("a list of %d to %d items", least, most);
    return expect(field, cJSON_IsArray(field.value) && length >= least && length <= most, what) ? length : 0;
}

int64_t json_integer(JsonField field, int64_t least, int64_t most) {
    double number = cJSON_GetNumberValue(field.value);
    g_autofree char *what =
        g_strdup_printf("a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, least, most);
    bool fits = number >= (double)least && number <= (double)most && number == (double)(int64_t)number;
    return expect(field, fits, what) ? (int64_t)number : least;
}

double json_number(JsonField field, double least, double most) {
    double number = cJSON_GetNumberValue(field.value);
    g_autofree char *what = g_strdup_printf("a number from %g to %g", least, most);
    return expect(field, number >= least && number <= most, what) ? number : least;
}

bool json_boolean(JsonField field) {
    return expect(field, cJSON_IsBool(field.value), "true or false") && cJSON_IsTrue(field.value);
}

const char *json_text(JsonField field, const char *pattern, const char *meaning) {
    const char *text = cJSON_GetStringValue(field.value);
    return expect(field, text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0),
                  meaning)
               ? text
               : "";
}

int json_choice(JsonField field, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (g_strcmp0(choices[i], cJSON_GetStringValue(field.value)) == 0)
            return i;
    g_autofree char *list = g_strjoinv("\", \"", (char **)choices);
    g_autofree char *what = g_strdup_printf("one of \"%s\"", list);
    expect(field, false, what);
    return 0;
}

/* Typed reading of a JSON document that a person wrote. The first problem is kept, with its place; later
 * reads then return harmless values, so that callers need check only once, at the end. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define JSON_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A value, which may be absent, and the way to it. */
typedef struct {
    const cJSON *value;
    char path[128]; /* "exercises[2].size" */
    char **problem; /* shared by a whole document */
} JsonField;

/* Returns NULL, with the line and column in `problem`, if the text is not JSON. */
cJSON *json_parse_document(const char *text, size_t size, char **problem);

/* The same for a file that staff wrote. On failure, returns NULL with an ERROR_USAGE that names the file. */
cJSON *json_read_document(const char *path, GError **error);

void json_complain(JsonField field, const char *format, ...) G_GNUC_PRINTF(2, 3);

JsonField json_member(JsonField object, const char *key);
JsonField json_item(JsonField array, int index);

/* Each complains if the value is absent or of another kind. */

/* Checks for an object with no keys but these, each at most once. */
void json_object_of(JsonField field, const char *const *keys);
int json_length(JsonField field, int least, int most);
int64_t json_integer(JsonField field, int64_t least, int64_t most);
double json_number(JsonField field, double least, double most);
bool json_boolean(JsonField field);

/* `meaning` describes the pattern to a reader. */
const char *json_text(JsonField field, const char *pattern, const char *meaning);

/* The index of the value in a NULL-terminated list. */
int json_choice(JsonField field, const char *const *choices);

/* Writing JSON documents, and reading back those that we wrote. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

cJSON *json_append_object(cJSON *array);
void json_add_number_if(cJSON *object, const char *key, bool present, double number);

/* The text need not be valid UTF-8. NULL becomes null. */
cJSON *json_text_value(const char *text);
void json_add_text(cJSON *object, const char *key, const char *text);

/* Adds the member, or replaces it. Takes the value. */
void json_set(cJSON *object, const char *key, cJSON *value);

/* Those that `from` has. Returns `to`. */
cJSON *json_copy_members(cJSON *to, const cJSON *from, const char *const *keys);

/* "" and 0 where the member is absent or null. */
const char *json_text_at(const cJSON *object, const char *key);
double json_number_at(const cJSON *object, const char *key);
int json_int_at(const cJSON *object, const char *key);

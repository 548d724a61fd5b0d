#include "grader/text/json_values.h"

cJSON *json_text_value(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? cJSON_CreateString(valid) : cJSON_CreateNull();
}

void json_add_text(cJSON *object, const char *key, const char *text) {
    cJSON_AddItemToObject(object, key, json_text_value(text));
}

void json_add_number_if(cJSON *object, const char *key, bool present, double number) {
    cJSON_AddItemToObject(object, key, present ? cJSON_CreateNumber(number) : cJSON_CreateNull());
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

const char *json_text_at(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

double json_number_at(const cJSON *object, const char *key) {
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(number) ? number->valuedouble : 0;
}

int json_int_at(const cJSON *object, const char *key) {
    return (int)CLAMP(json_number_at(object, key), INT_MIN, INT_MAX);
}

void json_set(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *json_copy_members(cJSON *to, const cJSON *from, const char *const *keys) {
    for (; *keys; keys++)
        if (cJSON_HasObjectItem(from, *keys))
            json_set(to, *keys, cJSON_Duplicate(cJSON_GetObjectItem(from, *keys), true));
    return to;
}

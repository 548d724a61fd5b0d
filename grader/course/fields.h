/* Members of a course file that may be left out, or must be. */
#pragma once

#include "grader/text/json_fields.h"

static inline bool field_flag(JsonField object, const char *key) {
    JsonField field = json_member(object, key);
    return field.value && json_boolean(field);
}

static inline double field_number(JsonField object, const char *key, double least, double most,
                                  double otherwise) {
    JsonField field = json_member(object, key);
    return field.value ? json_number(field, least, most) : otherwise;
}

/* Complains of the first that is there. */
static inline void fields_refuse(JsonField object, const char *const *keys, const char *why) {
    for (; *keys; keys++)
        if (json_member(object, *keys).value)
            json_complain(json_member(object, *keys), "%s", why);
}

#include "grader/course/element.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

const ElementType element_types[] = {
    [TYPE_INT] = {"int", sizeof(int32_t), false, INT32_MIN, INT32_MAX},
    [TYPE_FLOAT] = {"float", sizeof(float), true, -FLT_MAX, FLT_MAX},
    [TYPE_DOUBLE] = {"double", sizeof(double), true, -DBL_MAX, DBL_MAX},
    [TYPE_UNSIGNED] = {"unsigned", sizeof(uint32_t), false, 0, UINT32_MAX},
    [TYPE_UNSIGNED_CHAR] = {"unsigned char", sizeof(uint8_t), false, 0, UINT8_MAX},
    [TYPE_LONG] = {"long", sizeof(int64_t), false, -0x1p62, 0x1p62},
    [TYPE_SHORT] = {"short", sizeof(int16_t), false, INT16_MIN, INT16_MAX}};

typedef union {
    int16_t as_short;
    int32_t as_int;
    int64_t as_long;
    float as_float;
    double as_double;
} Element;

double element_load(const ElementType *type, const uint8_t *bytes) {
    Element element = {.as_long = 0};
    memcpy(&element, bytes, type->size_bytes);
    switch (type - element_types) {
    case TYPE_FLOAT:
        return element.as_float;
    case TYPE_DOUBLE:
        return element.as_double;
    case TYPE_INT:
        return element.as_int;
    case TYPE_SHORT:
        return element.as_short;
    default:
        return (double)element.as_long;
    }
}

void element_store(const ElementType *type, uint8_t *bytes, double value) {
    Element element;
    if (!type->is_floating)
        element.as_long = value > type->least ? (int64_t)MIN(value, type->most) : (int64_t)type->least;
    else if (type->size_bytes == sizeof(float))
        element.as_float = (float)value;
    else
        element.as_double = value;
    memcpy(bytes, &element, type->size_bytes);
}

char *element_format(const ElementType *type, double value) {
    if (!type->is_floating)
        return g_strdup_printf("%.0f", value);
    if (isnan(value))
        return g_strdup("NaN");
    for (int digits = FLT_DIG;; digits++) {
        char *text = g_strdup_printf("%.*g", digits, value);
        double read = g_ascii_strtod(text, NULL);
        if (digits == DBL_DECIMAL_DIG ||
            (type->size_bytes == sizeof(float) ? (float)read == (float)value : read == value))
            return text;
        g_free(text);
    }
}

#include "grader/course/element.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include <stdlib.h>

#include "grader/text/comparable.h"

const ElementType element_types[] = {
    [TYPE_INT] = {"int", sizeof(int32_t), false, INT32_MIN, INT32_MAX},
    [TYPE_FLOAT] = {"float", sizeof(float), true, -FLT_MAX, FLT_MAX},
    [TYPE_DOUBLE] = {"double", sizeof(double), true, -DBL_MAX, DBL_MAX},
    [TYPE_UNSIGNED] = {"unsigned", sizeof(uint32_t), false, 0, UINT32_MAX},
    [TYPE_UNSIGNED_CHAR] = {"unsigned char", sizeof(uint8_t), false, 0, UINT8_MAX},
    [TYPE_LONG] = {"long", sizeof(int64_t), false, -0x1p62, 0x1p62},
    [TYPE_SHORT] = {"short", sizeof(int16_t), false, INT16_MIN, INT16_MAX},
    [TYPE_CHAR] = {"char", sizeof(int8_t), false, INT8_MIN, INT8_MAX},
    [TYPE_SIGNED_CHAR] = {"signed char", sizeof(int8_t), false, INT8_MIN, INT8_MAX},
    [TYPE_UNSIGNED_SHORT] = {"unsigned short", sizeof(uint16_t), false, 0, UINT16_MAX},
    [TYPE_UNSIGNED_LONG] = {"unsigned long", sizeof(uint64_t), false, 0, 0x1p62},
    [TYPE_LONG_LONG] = {"long long", sizeof(int64_t), false, -0x1p62, 0x1p62},
    [TYPE_UNSIGNED_LONG_LONG] = {"unsigned long long", sizeof(uint64_t), false, 0, 0x1p62},
    [TYPE_BOOL] = {"bool", sizeof(bool), false, 0, 1}};

/* Each is matched against a name's words in sorted order. */
static const char *const spellings[TYPE_COUNT] = {
    [TYPE_INT] = "int|signed|int signed|int32_t",
    [TYPE_FLOAT] = "float",
    [TYPE_DOUBLE] = "double",
    [TYPE_UNSIGNED] = "(int )?unsigned|uint|uint32_t",
    [TYPE_UNSIGNED_CHAR] = "char unsigned|uint8_t",
    [TYPE_LONG] = "(int )?long( signed)?|int64_t|ptrdiff_t|ssize_t",
    [TYPE_SHORT] = "(int )?short( signed)?|int16_t",
    [TYPE_CHAR] = "char",
    [TYPE_SIGNED_CHAR] = "char signed|int8_t",
    [TYPE_UNSIGNED_SHORT] = "(int )?short unsigned|uint16_t",
    [TYPE_UNSIGNED_LONG] = "(int )?long unsigned|uint64_t|size_t",
    [TYPE_LONG_LONG] = "(int )?long long( signed)?",
    [TYPE_UNSIGNED_LONG_LONG] = "(int )?long long unsigned",
    [TYPE_BOOL] = "bool"};

const ElementType *element_type_named(const char *name) {
    g_auto(GStrv) words = g_strsplit(name, " ", 0);
    qsort(words, g_strv_length(words), sizeof *words, texts_in_order);
    g_autofree char *sorted = g_strjoinv(" ", words);
    for (int i = 0; i < TYPE_COUNT; i++) {
        g_autofree char *pattern = g_strdup_printf("^ *(%s)$", spellings[i]);
        if (g_regex_match_simple(pattern, sorted, G_REGEX_RAW, 0))
            return &element_types[i];
    }
    return NULL;
}

bool element_types_agree(const ElementType *a, const ElementType *b) {
    return a->size_bytes == b->size_bytes && a->is_floating == b->is_floating && a->most == b->most &&
           a->least == b->least;
}

typedef union {
    int64_t as_long;
    uint64_t as_unsigned;
    float as_float;
    double as_double;
} Element;

long double element_load_exactly(const ElementType *type, const uint8_t *bytes) {
    Element element = {.as_long = 0};
    memcpy(&element, bytes, type->size_bytes);
    if (type->is_floating)
        return type->size_bytes == sizeof(float) ? element.as_float : element.as_double;
    if (type->least == 0)
        return element.as_unsigned;
    uint64_t sign = 1ULL << (8 * type->size_bytes - 1);
    return (int64_t)((element.as_unsigned ^ sign) - sign);
}

double element_load(const ElementType *type, const uint8_t *bytes) {
    double value;
    elements_load(type, bytes, 1, &value);
    return value;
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

/* Trials convert every element several times, so the usual types have loops of their own. */
#define USUAL_TYPES(X) \
    X(TYPE_INT, int32_t) X(TYPE_UNSIGNED, uint32_t) X(TYPE_UNSIGNED_CHAR, uint8_t) X(TYPE_FLOAT, float)

void elements_load(const ElementType *type, const uint8_t *bytes, size_t count, double *values) {
#define X(id, Type)                                                       \
    if (type == &element_types[id]) {                                     \
        for (size_t i = 0; i < count; i++) {                              \
            Type element;                                                 \
            memcpy(&element, bytes + i * sizeof element, sizeof element); \
            values[i] = element;                                          \
        }                                                                 \
        return;                                                           \
    }
    USUAL_TYPES(X)
#undef X
    for (size_t i = 0; i < count; i++)
        values[i] = (double)element_load_exactly(type, bytes + i * type->size_bytes);
}

void elements_store(const ElementType *type, uint8_t *bytes, size_t count, const double *values) {
    const double least = type->least, most = type->most;
#define X(id, Type)                                                                \
    if (type == &element_types[id]) {                                              \
        for (size_t i = 0; i < count; i++) {                                       \
            const Type element = (Type)((id) == TYPE_FLOAT  ? values[i]            \
                                        : values[i] > least ? MIN(values[i], most) \
                                                            : least);              \
            memcpy(bytes + i * sizeof element, &element, sizeof element);          \
        }                                                                          \
        return;                                                                    \
    }
    USUAL_TYPES(X)
#undef X
    for (size_t i = 0; i < count; i++)
        element_store(type, bytes + i * type->size_bytes, values[i]);
}

char *element_format(const ElementType *type, long double exact) {
    if (!type->is_floating)
        return g_strdup_printf("%.0Lf", exact);
    double value = (double)exact;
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

char *element_name(const char *array, const size_t *sides, unsigned rank, size_t index) {
    GString *text = g_string_new(array);
    size_t step = 1;
    for (unsigned axis = 0; axis < rank; axis++)
        step *= sides[axis];
    for (unsigned axis = 0; axis < rank; axis++) {
        step /= sides[axis];
        g_string_append_printf(text, "[%zu]", index / step);
        index %= step;
    }
    return g_string_free(text, FALSE);
}

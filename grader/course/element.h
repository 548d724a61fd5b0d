/* The types of an exercise's elements. A double holds every value of those that an inferred exercise may
 * name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name; /* as in C */
    unsigned size_bytes;
    bool is_floating;
    double least, most; /* of 64-bit integers, only as far as ranges go */
} ElementType;

typedef enum {
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_UNSIGNED,
    TYPE_UNSIGNED_CHAR,
    TYPES_OF_COURSES,
    /* An inferred exercise tries these two only to explain a failure better. */
    TYPE_LONG = TYPES_OF_COURSES,
    TYPE_SHORT,
    TYPE_CHAR,
    TYPE_SIGNED_CHAR,
    TYPE_UNSIGNED_SHORT,
    TYPE_UNSIGNED_LONG,
    TYPE_LONG_LONG,
    TYPE_UNSIGNED_LONG_LONG,
    TYPE_BOOL,
    TYPE_COUNT
} TypeId;

extern const ElementType element_types[TYPE_COUNT];

/* Takes any of C's spellings, such as "long unsigned int" or "uint64_t". NULL if there is no such type. */
const ElementType *element_type_named(const char *name);
/* Whether they hold the same values in the same way. */
bool element_types_agree(const ElementType *a, const ElementType *b);

/* A long double holds every value of every type. */
long double element_load_exactly(const ElementType *type, const uint8_t *bytes);
double element_load(const ElementType *type, const uint8_t *bytes);

/* An integer type takes the nearest value that it has. */
void element_store(const ElementType *type, uint8_t *bytes, double value);

/* The same, for so many in a row. */
void elements_load(const ElementType *type, const uint8_t *bytes, size_t count, double *values);
void elements_store(const ElementType *type, uint8_t *bytes, size_t count, const double *values);

/* The fewest digits that tell the value from its neighbours. The caller frees it. */
char *element_format(const ElementType *type, long double exact);

/* "c[3][5]", in a row-major array with these sides. The caller frees it. */
char *element_name(const char *array, const size_t *sides, unsigned rank, size_t index);

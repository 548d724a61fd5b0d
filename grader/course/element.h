/* The types of an exercise's elements. A double holds every value of those that a course may name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* as in C */
    unsigned size_bytes;
    bool is_floating;
    double least, most;
} ElementType;

typedef enum {
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_UNSIGNED,
    TYPE_UNSIGNED_CHAR,
    TYPES_OF_COURSES,
    /* These are tried only to explain a failure better. */
    TYPE_LONG = TYPES_OF_COURSES,
    TYPE_SHORT,
    TYPE_COUNT
} TypeId;

extern const ElementType element_types[TYPE_COUNT];

double element_load(const ElementType *type, const uint8_t *bytes);

/* An integer type takes the nearest value that it has. */
void element_store(const ElementType *type, uint8_t *bytes, double value);

/* The fewest digits that tell the value from its neighbours. The caller frees it. */
char *element_format(const ElementType *type, double value);

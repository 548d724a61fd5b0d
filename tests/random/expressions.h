/* Random expressions that have no side effects, and are defined for every value. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { S8, U8, S16, U16, S32, U32, S64, U64, F32, F64, BOOL } Type;
enum { VALUE_TYPES = BOOL, VARIABLES_PER_TYPE = 2 };

typedef struct {
    GRand *random;
    GString *text;
    bool uses_short_floats;
    int target; /* such as 75, for sm_75 */
} Writer;

const char *type_name(Type type);

static inline int pick(Writer *writer, int count) {
    return g_rand_int_range(writer->random, 0, count);
}

#define ANY_OF(writer, patterns) (patterns)[pick(writer, G_N_ELEMENTS(patterns))]

/* Appends the pattern, with these filled in:
 *
 *   $T  an expression of the type      $I  of any integer type     $N  of any type     $b  a condition
 *   $i $u $l $U $f $d  of s32, u32, s64, u64, f32, f64
 *   @t  the type's name     @v  the pattern's variable of that type     @f  `f` if the type is f32
 *   @r  a rounding mode     @n  a number below 256                      @w  the type's width less one
 *   {a|b}  one of the choices
 *
 * Expressions nest at most `depth` deep. */
void write_pattern(Writer *writer, const char *pattern, Type type, int depth);

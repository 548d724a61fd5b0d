#include "tests/random/expressions.h"

#include <string.h>

/* Signed arithmetic is done unsigned, where it wraps. The result of each is cast to the wanted type. */
static const char *const narrow_integers[] = {
    "(u32)$T {+|-|*} (u32)$T",
    "(u32)$T * (u32)$T + (u32)$T",
    "(u32)$T << ($u & 31)",
    "__{mulhi|mul24|hadd|rhadd}($i, $i)",
    "__{umulhi|umul24|uhadd|urhadd}($u, $u)",
    "__sad($i, $i, $u)",
    "__{usad|byte_perm|funnelshift_l|funnelshift_r|funnelshift_lc|funnelshift_rc|dp4a}($u, $u, $u)",
    "__dp4a($i, $i, $i)",
    "__{popc|clz|ffs|brev}($u)",
    "__{popcll|clzll|ffsll}($U)",
    "__float2{int|uint}_@r($f)",
    "__double2{int|uint}_@r($d)",
    "__float_as_uint($f)",
    "__double2{hiint|loint}($d)",
    "{ilogbf($f)|ilogb($d)}",
    "abs($i | 1)",
    "table[$u % TABLE]",
    "recurse($u, $u % 5)",
};

static const char *const wide_integers[] = {
    "(u64)$T {+|-|*} (u64)$T",
    "(u64)$T * (u64)$T + (u64)$T",
    "{(s64)$i * $i|(u64)$u * $u}",
    "(u64)$T << ($u & 63)",
    "{__mul64hi($l, $l)|__umul64hi($U, $U)}",
    "(unsigned __int128)$U * $U >> ($u & 127)",
    "__brevll($U)",
    "llabs($l | 1)",
    "__float2{ll|ull}_@r($f)",
    "__double2{ll|ull}_@r($d)",
    "{llrintf($f)|llroundf($f)|llrint($d)|llround($d)}",
    "__double_as_longlong($d)",
};

static const char *const integers[] = {
    "$T {&|^} $T",
    "$T | $T",
    "~$T",
    "0 - (u64)$T",
    "$T >> ($u & @w)",
    "{quotient|modulo}<@t>($T, $T)",
    "$T {/|%} (@n + 1)",
    "{min|max}($T, $T)",
    "$I",
    "$b",
    "$b ? $T : $T",
    "{fminf(fmaxf($f, 0), 127)|fmin(fmax($d, 0.0), 127.0)}",
};

static const char *const floats[] = {
    "$T {+|-|*|/} $T",
    "$T * $T {+|-} $T",
    "-$T",
    "$N",
    "$b ? $T : $T",
    "{sqrt|rsqrt|cbrt|rcbrt|fabs|floor|ceil|trunc|round|rint|nearbyint|logb}@f($T)",
    "{exp|exp2|exp10|expm1|log|log2|log10|log1p}@f($T)",
    "{sin|cos|tan|sinpi|cospi|asin|acos|atan|sinh|cosh|tanh|asinh|acosh|atanh}@f($T)",
    "{erf|erfc|erfinv|erfcinv|erfcx|normcdf|normcdfinv|lgamma|tgamma}@f($T)",
    "{j0|j1|y0|y1|cyl_bessel_i0|cyl_bessel_i1}@f($T)",
    "{jn|yn}@f(@n % 5, $T)",
    "{pow|atan2|hypot|rhypot|fmod|remainder|fmin|fmax|fdim|copysign|nextafter}@f($T, $T)",
    "{fma|norm3d|rnorm3d}@f($T, $T, $T)",
    "{norm4d|rnorm4d}@f($T, $T, $T, $T)",
    "{ldexp|scalbn}@f($T, $i % 300)",
    "pow($T, $i % 9)",
    "via_{frexp|modf|remquo|sincos|sincospi}($T, $T)",
};

static const char *const singles[] = {
    "__f{add|sub|mul|div}_@r($f, $f)",
    "__f{rcp|sqrt}_@r($f)",
    "__fmaf_@r($f, $f, $f)",
    "__{expf|exp10f|logf|log2f|log10f|sinf|cosf|tanf|saturatef|frsqrt_rn}($f)",
    "{__powf|__fdividef|fdividef}($f, $f)",
    "{__int2float_@r($i)|__uint2float_@r($u)|__ll2float_@r($l)|__ull2float_@r($U)}",
    "__double2float_@r($d)",
    "__uint_as_float($u)",
};

/* Each starts and ends as a float. */
#define HALF "__float2half_@r($f)"
#define PAIR "__floats2half2_rn($f, $f)"
#define BFLOAT "__float2bfloat16_@r($f)"
static const char *const short_floats[] = {
    "__half2float(__h{add|sub|mul|div|add_sat|mul_sat|min|max}(" HALF ", " HALF "))",
    "__half2float(__hfma{|_sat}(" HALF ", " HALF ", " HALF "))",
    "__half2float({__hneg|__habs|hsqrt|hrsqrt|hrcp|hexp|hexp2|hlog|hlog2|hsin|hcos|hceil|hfloor|hrint|htrunc}"
    "(" HALF "))",
    "__half2float({__int2half_@r($i)|__ull2half_@r($U)|__double2half($d)|__ushort_as_half($u)})",
    "__half2{int|uint|short|ll}_@r(" HALF ")",
    "__h{lt|geu|eq|ne}(" HALF ", " HALF ")",
    "__{low|high}2float(__h{add|sub|mul|lt|neu|max}2(" PAIR ", " PAIR "))",
    "__{low|high}2float(__hfma2(" PAIR ", " PAIR ", " PAIR "))",
    "__bfloat162float(__h{add|sub|mul|div|min}(" BFLOAT ", " BFLOAT "))",
};

static const char *const doubles[] = {
    "__d{add|sub|mul|div}_@r($d, $d)",          "__d{rcp|sqrt}_@r($d)",     "__fma_@r($d, $d, $d)",
    "{__ll2double_@r($l)|__ull2double_@r($U)}", "__hiloint2double($i, $i)",
};

static const char *const conditions[] = {
    "$T {<|<=|>|>=|==|!=} $T",
    "$T {<|>} $T",
    "$b && $b",
    "$b || $b",
    "!$b",
    "{isnan|isinf|isfinite|signbit}({$f|$d})",
    "$u >> @n % 32 & 1",
};

const char *type_name(Type type) {
    static const char *const names[] = {"s8",  "u8",  "s16", "u16", "s32", "u32",
                                        "s64", "u64", "f32", "f64", "bool"};
    return names[type];
}

static const char *choose_leaf(Writer *writer, Type type) {
    if (type == BOOL)
        return "{thread % 3 == @n % 3|lane < @n % 32|@v {<|>} $T}";
    if (pick(writer, 2))
        return "@v";
    if (type == F32 || type == F64)
        return pick(writer, 6) ? "any_@t(NOISE(@n))" : "{@n.@n|-@n.5|@ne-40|@ne30}";
    return pick(writer, 4) ? "any_integer(NOISE(@n))" : "{thread|block|@n|-@n}";
}

static const char *choose_operation(Writer *writer, Type type) {
    switch (type) {
    case BOOL:
        return ANY_OF(writer, conditions);
    case F32:
        if (writer->uses_short_floats && !pick(writer, 5))
            return ANY_OF(writer, short_floats);
        return pick(writer, 3) ? ANY_OF(writer, floats) : ANY_OF(writer, singles);
    case F64:
        return pick(writer, 4) ? ANY_OF(writer, floats) : ANY_OF(writer, doubles);
    case S64:
    case U64:
        return pick(writer, 2) ? ANY_OF(writer, integers) : ANY_OF(writer, wide_integers);
    default:
        return pick(writer, 2) ? ANY_OF(writer, integers) : ANY_OF(writer, narrow_integers);
    }
}

static void write_expression(Writer *writer, Type type, int depth) {
    g_string_append_printf(writer->text, "%s(", type_name(type));
    const char *pattern =
        depth > 0 && pick(writer, 5) ? choose_operation(writer, type) : choose_leaf(writer, type);
    write_pattern(writer, pattern, type == BOOL ? (Type)pick(writer, VALUE_TYPES) : type, depth - 1);
    g_string_append_c(writer->text, ')');
}

static Type operand_type(Writer *writer, char letter, Type own) {
    static const char letters[] = "iulUfdb";
    static const Type types[] = {S32, U32, S64, U64, F32, F64, BOOL};
    if (letter == 'I' || letter == 'N')
        return (Type)pick(writer, letter == 'I' ? F32 : VALUE_TYPES);
    return letter == 'T' ? own : types[strchr(letters, letter) - letters];
}

static void write_word(Writer *writer, char letter, Type type, int variable) {
    static const char *const modes[] = {"rn", "rz", "ru", "rd"};
    if (letter == 't')
        g_string_append(writer->text, type_name(type));
    else if (letter == 'v')
        g_string_append_printf(writer->text, "%s_%d", type_name(type), variable);
    else if (letter == 'f')
        g_string_append(writer->text, type == F32 ? "f" : "");
    else if (letter == 'r')
        g_string_append(writer->text, ANY_OF(writer, modes));
    else
        g_string_append_printf(writer->text, "%d", letter == 'w' ? (8 << type / 2) - 1 : pick(writer, 256));
}

/* Makes the innermost choices first. */
static char *make_choices(Writer *writer, const char *pattern) {
    GString *text = g_string_new(pattern);
    for (const char *open; (open = strrchr(text->str, '{'));) {
        gssize start = open - text->str, length = strchr(open, '}') - open - 1;
        g_autofree char *inside = g_strndup(open + 1, (gsize)length);
        g_auto(GStrv) choices = g_strsplit(inside, "|", 0);
        g_string_erase(text, start, length + 2);
        g_string_insert(text, start, choices[pick(writer, (int)g_strv_length(choices))]);
    }
    return g_string_free(text, FALSE);
}

void write_pattern(Writer *writer, const char *pattern, Type type, int depth) {
    g_autofree char *chosen = make_choices(writer, pattern);
    int variable = pick(writer, VARIABLES_PER_TYPE);
    for (const char *next = chosen; *next; next++) {
        if (*next == '$')
            write_expression(writer, operand_type(writer, *++next, type), depth);
        else if (*next == '@')
            write_word(writer, *++next, type, variable);
        else
            g_string_append_c(writer->text, *next);
    }
}

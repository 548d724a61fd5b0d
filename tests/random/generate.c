/* Prints a CUDA program of random kernels. Each ends, has no race and no undefined behaviour, and so has one
 * right output. The program includes kernels.cuh, and names its target in a comment if that is not sm_75.
 *
 * Usage: generate_kernels SEED COUNT */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "tests/random/expressions.h"

enum { STATEMENTS = 10, MAX_NESTING = 3, EXPRESSION_DEPTH = 2, MAX_KERNELS = 1000, AMPERE = 80 };

typedef struct {
    int nesting;
    bool is_uniform;        /* every thread of the block comes here, equally often */
    bool in_divergent_loop; /* the innermost loop is one that threads may leave on their own */
} Context;

/* These need the whole warp or block. A barrier ends each use of shared memory. */
static const char *const collectives[] = {
    "SET(@v, __shfl_sync(warp, $T, $u % warp_lanes));",
    "SET(@v, __shfl_up_sync(warp, $T, @n % 32, {2|8|16|32}));",
    "if (warp_lanes == 32) SET(@v, __shfl_{down|xor}_sync(warp, $T, @n % 8, {8|16|32}));",
    "if (warp_lanes == 32) SET(@v, __shfl_sync(warp, $T, $u, {4|16}));",
    "SET(@v, __{ballot|any|all|uni}_sync(warp, $b) % 128);",
    "NOTE(__match_any_sync(warp, {$u|$U} % 5));",
    "NOTE(__syncthreads_{count|and|or}($b));",
    "if (u32 some = __ballot_sync(warp, $b); some >> lane & 1) SET(@v, __shfl_sync(some, $T, __ffs(some) - "
    "1));",
    "SHARED(@t)[thread] = $T; __syncthreads(); SET(@v, SHARED(@t)[$u % threads]); __syncthreads();",
    "shared[thread] = $U; __syncthreads(); NOTE(SHARED(@t)[$u % (threads * 8 / sizeof(@t))]); "
    "__syncthreads();",
    "SHARED(@t)[thread] = $T; __syncwarp(warp); SET(@v, SHARED(@t)[thread - lane + $u % warp_lanes]); "
    "__syncthreads();",
    "shared[thread] = $U; __syncthreads(); if ($b) atomic{Add|Min|Max|And|Or|Xor}("
    "{&SHARED(s32)[$u % threads], $i|&SHARED(u32)[$u % threads], $u|&shared[$u % threads], $U}); "
    "__syncthreads(); NOTE(shared[thread]); __syncthreads();",
    "shared[thread] = 0; __syncthreads(); atomic{Inc|Dec}(&SHARED(u32)[$u % 4], @n % 9); __syncthreads(); "
    "NOTE(shared[thread]); __syncthreads();",
    "SHARED(@t)[thread] = $T; __syncthreads(); for (u32 gap = 64; gap > 0; gap /= 2, __syncthreads()) "
    "if (thread < gap && thread + gap < threads) SHARED(@t)[thread] = max(SHARED(@t)[thread], "
    "SHARED(@t)[thread + gap]); SET(@v, SHARED(@t)[0]); __syncthreads();",
};

#define LAYOUTS "{row|col}_major, {row|col}_major"
#define SHAPE "{16, 16, 16|32, 8, 16|8, 32, 16}"
/* The same for sm_80 and later; see ampere.cuh. */
static const char *const ampere_collectives[] = {
    "NOTE(__reduce_{add|min|max}_sync(warp, {$i|$u}));",
    "if (u32 some = __ballot_sync(warp, $b); some >> lane & 1) NOTE(__reduce_{and|or|xor}_sync(some, $u));",
    "NOTE(fetched<{u32|u64|uint4}>(thread, threads, $u, $u));",
    "if (threads % 32 == 0) NOTE(votes_of_pair(thread, threads, $b));",
    "if (threads % 32 == 0) NOTE((product<" SHAPE
    ", {half, half|half, f32|__nv_bfloat16, f32|s8, s32|u8, s32}, " LAYOUTS ">(thread, $U)));",
    "if (threads % 32 == 0) NOTE((product<{16, 16, 8, precision::tf32, f32|8, 8, 4, f64, f64}, " LAYOUTS
    ">(thread, $U)));",
};

static void write_statements(Writer *writer, Context context, int count);

static const char *choose_collective(Writer *writer) {
    return writer->target >= AMPERE && !pick(writer, 2) ? ANY_OF(writer, ampere_collectives)
                                                        : ANY_OF(writer, collectives);
}

static void write_line(Writer *writer, Context context, const char *pattern, const char *end) {
    /* Floats have the most ways of going wrong, so they get more than their share. */
    Type type = (Type)(pick(writer, 3) ? pick(writer, VALUE_TYPES) : F32 + pick(writer, 2));
    g_string_append_printf(writer->text, "%*s", 4 * (context.nesting + 1), "");
    write_pattern(writer, pattern, type, EXPRESSION_DEPTH);
    g_string_append_printf(writer->text, "%s\n", end);
}

/* The context is that of the body. */
static void write_block(Writer *writer, Context context, const char *head) {
    write_line(writer, context, head, " {");
    Context inside = context;
    inside.nesting++;
    write_statements(writer, inside, 1 + pick(writer, 3));
    write_line(writer, context, "", "}");
}

static void write_switch(Writer *writer, Context context) {
    write_line(writer, context, "switch ($u % 7)", " {");
    for (int label = 0; label < 6; label++) {
        g_autofree char *pattern = g_strdup_printf("case %d: SET(@v, $T);{ break;| break;|}", label);
        write_line(writer, context, pattern, "");
    }
    write_line(writer, context, "", "}");
}

static void write_compound(Writer *writer, Context context) {
    Context divergent = {context.nesting, false, context.in_divergent_loop};
    switch (pick(writer, 8)) {
    case 0:
        write_block(writer, (Context){context.nesting, context.is_uniform, false},
                    "for (u32 pass = 0; pass < {2|3|block + 1}; pass++)");
        break;
    case 1:
        write_block(writer, context, "if (block % 2 == @n % 2)");
        break;
    case 2:
    case 3:
        write_block(writer, (Context){context.nesting, false, true},
                    "for (u32 left = $u % 5; left > 0; left--)");
        break;
    case 4:
        write_switch(writer, divergent);
        break;
    default:
        write_block(writer, divergent, "if ($b)");
        if (pick(writer, 2))
            write_block(writer, divergent, "else");
    }
}

static void write_statements(Writer *writer, Context context, int count) {
    for (int i = 0; i < count; i++) {
        int kind = pick(writer, 12);
        if (kind < 3 && context.nesting < MAX_NESTING)
            write_compound(writer, context);
        else if (kind < 6 && context.is_uniform)
            write_line(writer, context, choose_collective(writer), "");
        else if (kind < 6 && context.in_divergent_loop)
            write_line(writer, context, "if ($b) {break|continue};", "");
        else if (kind == 6)
            write_line(writer, context, "SET(table[$u % TABLE], $u);", "");
        else
            write_line(writer, context, "SET(@v, $T);", "");
    }
}

static void write_kernel(Writer *writer, int number) {
    GString *text = writer->text;
    g_string_append_printf(text, "\n__global__ void kernel_%d(u64 *sums) {\n", number);
    g_string_append_printf(text, "    BEGIN(%u);\n", g_rand_int(writer->random));
    for (Type type = 0; type < (Type)VALUE_TYPES; type++) {
        const char *name = type_name(type), *source = type >= F32 ? name : "integer";
        g_string_append_printf(text, "    %s", name);
        for (int i = 0; i < VARIABLES_PER_TYPE; i++)
            g_string_append_printf(text, "%s %s_%d = any_%s(NOISE(%d))", i ? "," : "", name, i, source,
                                   pick(writer, 256));
        g_string_append(text, ";\n");
    }
    Context top = {.is_uniform = true};
    write_statements(writer, top, STATEMENTS);
    write_line(writer, top, "if ($b) return;", "");
    write_statements(writer, (Context){0}, 1);
    g_string_append(text, "}\n");
}

static int count_lines(const GString *text) {
    int lines = 0;
    for (gsize i = 0; i < text->len; i++)
        lines += text->str[i] == '\n';
    return lines;
}

int main(int argc, char **argv) {
    static const char *const grids[] = {"1", "2", "3", "dim3(1, 2)"};
    static const char *const blocks[] = {
        "32", "64", "45", "7", "96", "dim3(8, 8)", "dim3(5, 3, 4)", "dim3(16, 2, 2)"};
    guint64 seed, count;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 0, UINT32_MAX, &seed, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, MAX_KERNELS, &count, NULL)) {
        fprintf(stderr, "usage: %s SEED COUNT, with 1 to %d kernels\n", argv[0], MAX_KERNELS);
        return 2;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    g_autoptr(GString) text = g_string_new("#include \"kernels.cuh\"\n"), list = g_string_new(NULL);
    /* The headers of the newer features take long to compile, so only odd seeds have them. */
    static const int targets[] = {75, 75, 75, 80, 75, 90};
    Writer writer = {random, text, .uses_short_floats = seed % 2,
                     .target = targets[seed % G_N_ELEMENTS(targets)]};
    if (writer.uses_short_floats)
        g_string_append(text, "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n");
    if (writer.target >= AMPERE)
        g_string_append_printf(text, "#include \"ampere.cuh\"\n// target: %d\n", writer.target);
    for (int i = 0; i < (int)count; i++) {
        const char *grid = ANY_OF(&writer, grids);
        const char *block = ANY_OF(&writer, blocks);
        int begin_line = count_lines(text) + 3;
        g_string_append_printf(list, "        {kernel_%d, %s, %s, %d},\n", i, grid, block, begin_line);
        write_kernel(&writer, i);
    }
    printf("%s\nint main(int argc, char **) {\n    const Kernel kernels[] = {\n%s    };\n"
           "    return run_kernels(kernels, argc > 1);\n}\n",
           text->str, list->str);
    return 0;
}

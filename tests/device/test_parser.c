#include <string.h>

#include "harness/findings/error.h"
#include "harness/ptx/digest.h"
#include "tests/device/rig.h"

TestSuite(parser, .fini = rig_free);

Test(parser, describes_a_kernel) {
    rig_load_text(
        ".shared .b8 unused[1000]; .shared .b8 outer[16]; .extern .shared .b8 dynamic[];"
        ".func helper() { .shared .u32 inner[3]; st.shared.u32 [inner], 1; st.shared.u32 [outer], 1; }"
        ".visible .entry _ZN2ns3addIiEEvcPT_(.param .u8 a, .param .u64 .ptr .align 1 b,"
        "    .param .align 4 .b8 c[12]) .maxntid 16, 8, 1 .minnctapersm 2 {"
        "  .loc 1 3 0 .loc 2 12 0 st.shared.u32 [outer], 1; st.shared.u32 [dynamic], 1; call helper; }"
        ".file 1 \"/include/latest.cu\" .file 2 \"/home/test.cu\", 0, 0");
    cr_assert_null(ptx_find_kernel(rig.module, "helper"));
    const PtxKernelInfo *info = ptx_kernel_info(ptx_find_kernel(rig.module, "_ZN2ns3addIiEEvcPT_"));
    cr_assert_str_eq(info->name, "add");
    cr_assert_eq(info->location, 12);
    cr_assert_eq(info->parameter_count, 3);
    cr_assert_eq(info->parameters[1].offset, 8);
    cr_assert_eq(info->parameters[2].size_bytes, 12);
    cr_assert_eq(info->parameter_bytes, 28);
    cr_assert_eq(info->static_shared_bytes, 28);
    cr_assert_eq(info->max_block_threads, 128);
}

Test(parser, gives_variables_their_names_and_first_values) {
    rig_load_text(".global .attribute(.managed) .align 4 .f32 _ZL5scale = 0f40000000;"
                  ".const .s16 _ZZ4stepvE5table_0[4] = {1, -2};"
                  ".global .u64 pointer = generic(_ZL5scale)+4;"
                  ".global .u8 $str[2] = {0xFF00(generic(pointer)), 7};");
    const uint64_t addresses[] = {0x1000, 0x2000, 0x3400, 0x4000};
    static const struct {
        const char *name;
        uint64_t size_bytes, value;
    } expected[] = {
        {"scale", 4, 0x40000000}, {"table", 8, 0xFFFE0001}, {"pointer", 8, 0x1004}, {NULL, 2, 0x0734}};
    cr_assert_eq(ptx_variable_count(rig.module), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const PtxVariableInfo *info = ptx_variable_info(rig.module, i);
        uint64_t value = 0;
        ptx_variable_first_value(rig.module, i, addresses, &value);
        cr_expect_eq(g_strcmp0(info->name, expected[i].name), 0);
        cr_expect_eq(info->size_bytes, expected[i].size_bytes);
        cr_expect_eq(info->managed, i == 0);
        cr_expect_eq(value, expected[i].value);
    }
}

static char *digest_with(const char *variables) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    rig_load_text(g_strconcat(variables, ".entry idle() { ret; }", NULL));
    ptx_digest_code(rig.module, sum);
    rig_free();
    return g_strdup(g_checksum_get_string(sum));
}

Test(parser, a_digest_follows_tables_but_not_messages) {
    cr_assert_str_neq(digest_with(".global .u32 table[2] = {1, 2};"),
                      digest_with(".global .u32 table[2] = {1, 3};"));
    cr_assert_str_eq(digest_with(".global .u8 $str[2] = {97, 0};"),
                     digest_with(".global .u8 $str[2] = {98, 0};"));
}

Test(parser, blames_inlined_code_and_then_the_launch) {
    rig_load_text(".entry inlined() { .loc 1 4 0 .loc 2 99 1, function_name $L+8, inlined_at 1 7 3 trap; }"
                  ".entry library() { .loc 2 99 1 trap; } .file 1 \"test.cu\" .file 2 \"header.h\"");
    rig_launch("inlined", 1, 1, 0);
    rig_launch("library", 1, 1, 0);
    cr_assert(findings_find(rig.findings, FINDING_CRASH, 7));
    cr_assert(findings_find(rig.findings, FINDING_CRASH, RIG_LAUNCH_LINE));
}

static void expect_refusal(const char *ptx, const char *reason) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(ptx_parse(ptx, strlen(ptx), "test.cu", &error), "%.80s", ptx);
    cr_assert(g_error_matches(error, CUDAGRADE_ERROR, ERROR_UNMODELLED));
    cr_expect(strstr(error->message, reason), "%s", error->message);
}

Test(parser, refuses_what_it_cannot_read_and_says_where) {
    expect_refusal(".version 8.0\n\n.texref t;", "unexpected `.texref` (PTX line 3)");
    expect_refusal(".entry k() { ret;", "ends too early");
    expect_refusal(".entry k() { bra nowhere; }", "unknown label");
    expect_refusal(".entry k() { } .entry k() { }", "defined twice");
    expect_refusal(".address_size 32", "64 bits");
    expect_refusal(".global .u8 a[1] = {1, 2};", "longer than its variable");
    expect_refusal(".global .u64 a[4294967296][4294967296];", "too large");
    expect_refusal(".entry k() { .local .b8 a[2000000000]; }", "too large");
    g_autofree char *braces = g_strnfill(100000, '{');
    g_autofree char *nested = g_strconcat(".entry k() ", braces, NULL);
    expect_refusal(nested, "nested too deeply");
}

Test(parser, declaring_registers_costs_nothing) {
    rig_load_text(".entry k(.param .u64 out) { .reg .b64 %r<4000000000>; ld.param.u64 %r3999999999, [out];"
                  "st.u32 [%r3999999999], 5; }");
    expect_clean("k", 1, 1, 0);
    cr_assert_eq(rig_out(0), 5);
}

/* Most changes keep the text well formed, so that the damage reaches the interpreter. */
static void damage(GString *text, GRand *random) {
    static const char *const words[] = {"{",   "}",   "-1",   "%SP", "4294967296",
                                        ".v4", ".u8", ".f64", ", 0", "ret;"};
    gsize at = (gsize)g_rand_int_range(random, 0, (gint32)text->len);
    int choice = g_rand_int_range(random, 0, 40);
    if (choice == 0) {
        g_string_truncate(text, at + 1);
    } else if (choice == 1) {
        text->str[at] = (char)g_rand_int(random);
    } else if (choice < 8) {
        g_string_insert(text, (gssize)(at + strcspn(text->str + at, " \t;")),
                        words[g_rand_int(random) % G_N_ELEMENTS(words)]);
    } else {
        at += strcspn(text->str + at, "0123456789");
        if (at < text->len)
            text->str[at] = (char)g_rand_int_range(random, '0', '9' + 1);
    }
}

/* Returns how many of the kernels it could launch. */
static int launch_every_kernel(const char *original) {
    int launched = 0;
    for (const char *entry = original; (entry = strstr(entry, ".entry ")); entry++) {
        const char *start = entry + strlen(".entry ");
        g_autofree char *name = g_strndup(start, strcspn(start, "("));
        const PtxFunction *kernel = ptx_find_kernel(rig.module, name);
        if (!kernel || ptx_kernel_info(kernel)->parameter_bytes > sizeof rig.arguments)
            continue;
        LaunchEnd end = rig_launch(name, 2, 40, 3);
        cr_assert_eq(rig.error != NULL, end == LAUNCH_TOO_LARGE || end == LAUNCH_UNMODELLED);
        launched++;
    }
    return launched;
}

Test(parser, damaged_modules_are_refused_or_run_safely) {
    static const char *const files[] = {"addresses", "control", "races", "uninitialized"};
    enum { ROUNDS = 120 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int launched = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const char *file = files[round % G_N_ELEMENTS(files)];
        g_autofree char *path = g_strdup_printf("%s/%s.ptx", KERNEL_PTX_DIR, file);
        g_autofree char *source_name = g_strconcat(file, ".cu", NULL);
        g_autofree char *original = NULL;
        cr_assert(g_file_get_contents(path, &original, NULL, NULL));
        g_autoptr(GString) text = g_string_new(original);
        for (int i = g_rand_int_range(random, 1, 30); i > 0; i--)
            damage(text, random);
        if (!rig_try_load(text->str, text->len, source_name))
            continue;
        rig.options.limits = (LaunchLimits){.warp_steps = 2000, .launch_steps = 20000};
        launched += launch_every_kernel(original);
    }
    cr_assert_gt(launched, ROUNDS);
}

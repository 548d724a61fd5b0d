/* Blocks that run in lockstep, on any number of cores, against the interpreter alone. */
#include <inttypes.h>
#include <string.h>

#include "harness/memory/journal.h"
#include "harness/ptx/module.h"
#include "harness/runtime/footprint.h"
#include "tests/device/rig.h"

TestSuite(lockstep, .fini = rig_free);

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    int n;
} Shape;

static void describe_findings(GString *text, const Findings *findings) {
    for (guint i = 0; i < findings_count(findings); i++) {
        const Finding *finding = findings_at(findings, i);
        g_string_append_printf(text, "%d: %s; %s\n", finding->location, finding->message, finding->hint);
        for (guint j = 0; j < finding->notes->len; j++)
            g_string_append_printf(text, "%s\n", (const char *)finding->notes->pdata[j]);
    }
    for (guint i = 0; i < findings->advice->len; i++)
        g_string_append_printf(text, "%s\n", ((const Advice *)findings->advice->pdata[i])->id);
}

static void describe_counts(GString *text, const Efficiency *efficiency) {
    g_autoptr(GArray) lines = efficiency_lines(efficiency);
    for (guint i = 0; i < lines->len; i++) {
        const EfficiencyLine *line = &g_array_index(lines, EfficiencyLine, i);
        g_string_append_printf(text, "\nline %d:", line->location);
        for (size_t member = 0; member < sizeof line->counts / sizeof(uint64_t); member++)
            g_string_append_printf(text, " %" PRIu64, ((const uint64_t *)&line->counts)[member]);
    }
}

static void describe_spans(GString *text, const GArray *spans) {
    g_string_append(text, "\nspans:");
    for (guint i = 0; i < spans->len; i++)
        g_string_append_printf(text, " %" PRIx64 "-%" PRIx64, spans_at(spans, i).start,
                               spans_at(spans, i).end);
}

static void describe_memory(GString *text) {
    const GPtrArray *allocations = memory_allocations(rig.memory);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = allocations->pdata[i];
        g_autoptr(GBytes) bytes = allocation->freed ? g_bytes_new(NULL, 0) : allocation_contents(allocation);
        uint32_t marks = 0;
        for (uint64_t offset = 0; offset < g_bytes_get_size(bytes); offset++)
            marks = marks * 31 + (cells_mark(allocation->cells, offset) == MARK_DEFINED);
        g_string_append_printf(text, "\n%s: %x, set %x", allocation->name, g_bytes_hash(bytes), marks);
    }
}

/* All that can be learnt from a launch, which is then undone. No cores stands for the interpreter. After a
 * launch has stopped, it is open which of the other blocks have run. */
static char *outcome_of(Shape shape, unsigned cores) {
    Journal *journal = journal_new(UINT64_MAX);
    const GPtrArray *allocations = memory_allocations(rig.memory);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = allocations->pdata[i];
        for (uint64_t at = 0; !allocation->freed && at < allocation->size_bytes; at += CELLS_PAGE_BYTES)
            journal_keep(journal, allocation, at);
    }
    findings_free(rig.findings);
    findings_free(rig.unset_reads);
    efficiency_free(rig.efficiency);
    rig.findings = findings_new();
    rig.unset_reads = findings_new();
    rig.efficiency = efficiency_new();
    g_string_truncate(rig.printed, 0);
    rig.options.only_interprets = cores == 0;
    rig.options.cores = cores;
    Footprint *footprint = footprint_new();
    rig.observer = footprint_observer(footprint);
    const LaunchEnd end = rig_launch_shape(shape.kernel, shape.grid, shape.block, shape.n);
    g_autoptr(GArray) reads = spans_new(), writes = spans_new();
    footprint_finish(footprint, reads, writes);

    GString *text = g_string_new(NULL);
    g_string_printf(text, "end %d, printed %s\n", end, rig.printed->str);
    describe_findings(text, rig.findings);
    describe_findings(text, rig.unset_reads);
    if (end == LAUNCH_FINISHED) {
        describe_counts(text, rig.efficiency);
        describe_spans(text, reads);
        describe_spans(text, writes);
        describe_memory(text);
    }
    journal_restore(journal);
    journal_free(journal);
    return g_string_free(text, FALSE);
}

/* Returns whether any block ran in lockstep, which for blocks of several warps takes fewer steps. */
static bool expect_same(Shape shape, const char *what) {
    g_autofree char *interpreted = outcome_of(shape, 0);
    const uint64_t interpreted_steps = rig.outcome.steps;
    if (rig.outcome.end == LAUNCH_TOO_LARGE)
        return false;
    g_autofree char *alone = outcome_of(shape, 1);
    const uint64_t steps = rig.outcome.steps;
    g_autofree char *together = outcome_of(shape, 3);
    cr_expect(g_str_equal(interpreted, alone), "%s with n = %d:\n%s\n\nbut in lockstep:\n%s", what, shape.n,
              interpreted, alone);
    cr_expect(g_str_equal(alone, together) && steps == rig.outcome.steps, "%s differs on three cores", what);
    return steps < interpreted_steps;
}

static Shape line_of(const char *kernel, uint32_t blocks, uint32_t threads, int n) {
    return (Shape){kernel, {blocks, 1, 1}, {threads, 1, 1}, n};
}

/* What it allocates cannot be undone here. */
static bool uses_heap(const PtxFunction *function, int depth) {
    bool uses = g_str_equal(function->mangled_name, "malloc");
    for (guint i = 0; depth < 3 && i < function->functions_used->len; i++)
        uses |= uses_heap(rig.module->functions->pdata[g_array_index(function->functions_used, uint32_t, i)],
                          depth + 1);
    return uses;
}

Test(lockstep, every_kernel_of_the_other_tests_comes_out_the_same) {
    static const char *const files[] = {"addresses", "control", "efficiency",
                                        "races",     "repairs", "uninitialized"};
    unsigned launches = 0, in_lockstep = 0;
    for (size_t file = 0; file < G_N_ELEMENTS(files); file++) {
        rig_load(files[file]);
        rig.options.limits = (LaunchLimits){.warp_steps = 20000, .launch_steps = 400000};
        rig.dynamic_shared_bytes = 256;
        for (guint i = 0; i < rig.module->functions->len; i++) {
            const PtxFunction *kernel = rig.module->functions->pdata[i];
            if (!kernel->is_kernel || kernel->info.parameter_bytes > sizeof rig.arguments ||
                uses_heap(kernel, 0))
                continue;
            const char *name = kernel->mangled_name;
            const Shape shapes[] = {line_of(name, 1, 64, 0),
                                    line_of(name, 4, 64, 1),
                                    line_of(name, 5, 40, 190),
                                    {name, {2, 2, 1}, {16, 4, 1}, 3}};
            for (size_t j = 0; j < G_N_ELEMENTS(shapes); j++, launches++)
                in_lockstep += expect_same(shapes[j], name);
        }
    }
    cr_assert_gt(in_lockstep, launches / 8);
}

Test(lockstep, right_kernels_run_in_lockstep) {
    static const char *const kernels[] = {
        "calls_and_divergence", "structs_by_value", "vectors_and_locals", "warp_sums",
        "copies_padding",       "block_group",      "bit_fields"};
    rig_load("lockstep");
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        cr_expect(expect_same(line_of(kernels[i], 4, 64, 201), kernels[i]), "%s was interpreted", kernels[i]);
        cr_expect_eq(findings_count(rig.findings), 0);
    }
}

Test(lockstep, a_doubted_block_is_interpreted_and_its_mistake_named) {
    static const struct {
        const char *kernel;
        guint findings;
    } cases[] = {{"one_block_races", 1},
                 {"one_block_overruns", 1},
                 {"one_block_prints", 0},
                 {"one_block_prints_and_then_races", 1}};
    rig_load("lockstep");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int block = 1; block < 16; block += 7) {
            expect_same(line_of(cases[i].kernel, 16, 16, block), cases[i].kernel);
            cr_expect_eq(findings_count(rig.findings), cases[i].findings, "%s", cases[i].kernel);
        }
    }
    cr_assert(expect_same(line_of("one_block_prints", 4, 64, 2), "one block of four"));
}

Test(lockstep, unset_members_are_followed_through_local_copies) {
    rig_load("lockstep");
    expect_same(line_of("copies_padding", 4, 64, 1), "a use");
    cr_assert_not_null(findings_find(rig.findings, FINDING_UNINITIALIZED_READ, FINDING_ANYWHERE));
    expect_same(line_of("bit_fields", 4, 64, 1), "a bit-field");
    cr_assert_not_null(findings_find(rig.findings, FINDING_UNINITIALIZED_READ, FINDING_ANYWHERE));
    expect_same(line_of("copies_padding", 4, 64, 2), "a copy");
    cr_assert_eq(findings_count(rig.findings), 0);
}

Test(lockstep, a_long_loop_goes_on_while_it_reaches_further) {
    rig_load("lockstep");
    rig.options.limits.warp_steps = 2000;
    expect_clean("walks_an_array", 1, 1, 20);
    cr_assert_eq(rig_out(255), 190);
}

Test(lockstep, a_launch_that_may_hurry_says_so_and_still_checks_addresses) {
    rig_load("lockstep");
    rig.may_hurry = true;
    rig_launch("every_block_races_and_the_last_overruns", 16, 16, 1);
    cr_assert_not_null(findings_find(rig.findings, FINDING_RACE, rig_line("race")));
    cr_assert_not_null(findings_find(rig.findings, FINDING_OUT_OF_BOUNDS, rig_line("overrun")));
    cr_assert_eq(rig.findings->advice->len, 1);
    cr_assert(strstr(((const Advice *)rig.findings->advice->pdata[0])->message, "after 1 of its 16 blocks"));
    cr_assert_eq(allocation_initialised_bytes(rig.fresh, rig.fresh->address), rig.fresh->size_bytes);
}

Test(lockstep, atomics_do_not_depend_on_the_number_of_cores) {
    rig_load("lockstep");
    /* So that a slow warp still ends in one turn of the interpreter's, before the next one starts. */
    rig.options.limits.warp_steps = rig.options.limits.launch_steps;
    cr_assert(expect_same(line_of("float_total", 300, 64, 3), "a float total"));
    cr_assert(expect_same(line_of("float_total_and_tickets", 300, 64, 4000), "tickets"));
}

/* Makes `fresh` managed, and returns the host's view of it. */
static int *share_fresh_with_host(void) {
    static int shared[RIG_ELEMENTS];
    rig.fresh = memory_allocate(rig.memory, MEMORY_MANAGED, sizeof shared, shared);
    rig.fresh->name = g_strdup("managed");
    rig.arguments[2] = rig.fresh->address;
    return shared;
}

static void expect_same_mistake(const char *kernel, uint32_t blocks) {
    expect_same(line_of(kernel, blocks, 64, -1), kernel);
    cr_expect_gt(findings_count(rig.findings), 0, "%s", kernel);
}

Test(lockstep, each_rule_sees_the_mistake_that_no_other_would) {
    unsigned slips = 0;
    rig_load("lockstep");
    share_fresh_with_host();
    for (guint i = 0; i < rig.module->functions->len; i++) {
        const PtxFunction *kernel = rig.module->functions->pdata[i];
        if (g_str_has_prefix(kernel->mangled_name, "slip_")) {
            expect_same_mistake(kernel->mangled_name, 1);
            slips++;
        }
    }
    cr_assert_gt(slips, 10);
    expect_same_mistake("later_block_writes_what_was_read", 2);
    expect_same_mistake("adds_for_its_block_only", 2);
    memory_release(rig.memory, rig.in);
    expect_same_mistake("one_block_overruns", 1);
}

/* The first warp waits at the barrier while the second changes the registers that both will need after it. */
Test(lockstep, threads_that_wait_keep_their_registers) {
    rig_load_text(".version 8.0 .target sm_75 .address_size 64 .entry test(.param .u64 out) {"
                  ".reg .b64 %at; .reg .b32 %t, %x; .reg .pred %late, %odd; mov.u32 %t, %tid.x;"
                  "and.b32 %x, %t, 1; setp.ne.u32 %odd, %x, 0; setp.ge.u32 %late, %t, 32; @%late bra CHANGE;"
                  "WAIT: bar.sync 0; @%odd add.u32 %x, %x, 10; ld.param.u64 %at, [out];"
                  "mad.wide.u32 %at, %t, 4, %at; st.u32 [%at], %x; ret;"
                  "CHANGE: mov.u32 %x, 7; setp.gt.u32 %odd, %t, 40; bra WAIT; }");
    cr_assert(expect_same(line_of("test", 1, 64, 0), "waiting threads"));
}

static void *write_as_host(void *element, G_GNUC_UNUSED const Launch *launch) {
    *(int *)element = 7;
    return element;
}

static void write_as_host_meanwhile(void *element, G_GNUC_UNUSED const Access *access) {
    ++*(int *)element;
}

/* A launch is undone before it is repeated for an observer of addresses, and when it is too large. */
Test(lockstep, undoing_spares_what_a_host_thread_has_written_in_the_same_page) {
    static const ObserverOps repeating = {.interest = INTEREST_IN_ADDRESSES,
                                          .on_launch_start = write_as_host,
                                          .on_global_access = write_as_host_meanwhile};
    static const ObserverOps interpreting = {.on_global_access = write_as_host_meanwhile};
    rig_load("lockstep");
    int *shared = share_fresh_with_host();
    rig.observer = (Observer){&repeating, &shared[64]};
    expect_clean("adds_to_fresh", 1, 64, 0);
    cr_assert(shared[63] == 63 && shared[64] == 9);

    rig.observer.ops = &interpreting;
    rig.options.limits.launch_steps = 1000;
    cr_assert_eq(rig_launch("adds_to_fresh", 1, 64, 1000), LAUNCH_TOO_LARGE);
    cr_assert(rig.outcome.is_undone && shared[5] == 5 && shared[64] > 9);
}

Test(lockstep, a_plainly_endless_loop_is_named_long_before_the_limit) {
    rig_load("lockstep");
    rig.options.limits = (LaunchLimits){1ULL << 50, 1ULL << 60};
    cr_assert_eq(rig_launch("forgets_to_count", 2, 32, 64), LAUNCH_NEVER_ENDS);
}

Test(lockstep, a_launch_that_shows_one_written_array_in_each_pass_is_interpreted) {
    enum { ARRAYS = 100 };
    rig_load("lockstep");
    for (uint64_t i = 0; i < ARRAYS; i++) {
        Allocation *array = memory_allocate(rig.memory, MEMORY_DEVICE, sizeof(int[64]), NULL);
        array->name = g_strdup("array");
        allocation_fill(array, array->address, 0, array->size_bytes);
        allocation_write(rig.in, rig.in->address + i * sizeof i, &array->address, sizeof array->address);
    }
    cr_expect(expect_same(line_of("follows_own_stores", 1, 64, 5), "a few arrays"));
    cr_expect_not(expect_same(line_of("follows_own_stores", 1, 64, ARRAYS), "many arrays"));
}

/* Each core would have a copy. */
Test(lockstep, a_block_with_too_much_state_is_interpreted) {
    enum { REGISTERS = 17000 };
    static const char header[] = ".version 8.0 .target sm_75 .address_size 64 .entry test(.param .u64 out) {";
    g_autoptr(GString) ptx = g_string_new(header);
    g_string_append(ptx, ".shared .b32 a[200000]; .shared .b32 b[200000]; .reg .b32 %t; .reg .pred %p;"
                         "mov.u32 %t, %tid.x; setp.eq.u32 %p, %t, 0; @%p st.shared.u32 [a], 1;"
                         "@%p st.shared.u32 [b], 1; }");
    rig_load_text(ptx->str);
    cr_expect_not(expect_same(line_of("test", 1, 64, 0), "shared memory"));

    g_string_printf(ptx, "%s .reg .b32 %%r<%d>; .reg .pred %%p; mov.u32 %%r0, %%tid.x;", header, REGISTERS);
    for (int i = 1; i < REGISTERS; i++)
        g_string_append_printf(ptx, "xor.b32 %%r%d, %%r%d, 1;", i, i - 1);
    for (int i = 1; i < REGISTERS; i++)
        g_string_append_printf(ptx, "xor.b32 %%r0, %%r0, %%r%d;", i);
    g_string_append(ptx, "setp.eq.u32 %p, %r0, 5000; @%p trap; }");
    rig_load_text(ptx->str);
    cr_assert_eq(rig_launch("test", 1, 1024, 0), LAUNCH_FINISHED);
    cr_expect_gt(rig.outcome.steps, 32 * REGISTERS);
}

static int pick(GRand *random, const int *choices, size_t count) {
    return choices[g_rand_int_range(random, 0, (int)count)];
}
#define PICK(random, ...) \
    pick(random, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

/* Most steps are near to right, so that about half of the scripts are. See `scripted`. */
static char *write_script(GRand *random, int threads) {
    enum { READ, WRITE, UPDATE, ATOMIC, BARRIER, WARP_SYNC, HALF_SYNC, EXIT };
    enum { SHARED, GLOBAL, FRESH, LOCAL };
    GString *text = g_string_new("script");
    const int usual_array = PICK(random, SHARED, GLOBAL, GLOBAL, FRESH),
              usual_size = PICK(random, 4, 4, 2, 1);
    uint64_t address = rig.in->address;
    for (int count = g_rand_int_range(random, 2, 6); count > 0; count--, address += sizeof(int[8])) {
        const int array = PICK(random, usual_array, usual_array, usual_array, usual_array, GLOBAL, LOCAL);
        const int step[8] = {
            PICK(random, READ, READ, READ, WRITE, WRITE, WRITE, UPDATE, ATOMIC, BARRIER, BARRIER, WARP_SYNC,
                 PICK(random, WARP_SYNC, HALF_SYNC, EXIT)),
            array,
            PICK(random, usual_size, usual_size, usual_size, usual_size, 1, PICK(random, 8, 16)),
            PICK(random, 0, 0, 0, 1, 3, 32),
            array == LOCAL ? PICK(random, 0, -16) : PICK(random, 1, 1, 1, 1, 1, 0, 2, -2, -32),
            array == SHARED || array == LOCAL ? 0 : PICK(random, threads, threads, threads, 0, 60),
            PICK(random, 1, 1, 1, 2, 32),
            PICK(random, 64, 64, 32, 17, 1)};
        allocation_write(rig.in, address, step, sizeof step);
        for (size_t i = 0; i < G_N_ELEMENTS(step); i++)
            g_string_append_printf(text, i ? " %d" : "; %d", step[i]);
    }
    allocation_write(rig.in, address, &(int){-1}, sizeof(int));
    return g_string_free(text, FALSE);
}

static unsigned script_count(void) {
    const char *asked = g_getenv("CUDAGRADE_SCRIPTS");
    return asked ? (unsigned)g_ascii_strtoull(asked, NULL, 10) : 1500;
}

/* The variants have `fresh` managed or not, and unset values tolerated or not. It is set up to the middle of
 * a word. */
static void prepare_for_scripts(unsigned variant) {
    (variant < 2 ? rig_load : rig_load_tolerant)("lockstep");
    if (variant % 2 == 1)
        share_fresh_with_host();
    allocation_fill(rig.fresh, rig.fresh->address, 1, 130);
}

Test(lockstep, random_accesses_and_barriers_get_the_same_findings) {
    const unsigned scripts = script_count();
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    unsigned in_lockstep = 0, with_findings = 0;
    for (unsigned i = 0; i < scripts; i++) {
        if (i % (scripts / 4 + 1) == 0)
            prepare_for_scripts(i / (scripts / 4 + 1));
        const int threads = PICK(random, 64, 48, 40);
        g_autofree char *script = write_script(random, threads);
        in_lockstep += expect_same(
            line_of("scripted", PICK(random, 1, 4), threads, PICK(random, -1, -1, -1, 20)), script);
        with_findings += findings_count(rig.findings) > 0;
    }
    cr_assert_gt(in_lockstep, scripts / 5);
    cr_assert_gt(with_findings, scripts / 5);
}

/* In these, # is any register, $ any predicate, ^ a later label and ~ an earlier one. Only the kernel has the
 * last two. */
static void append_statement(GString *ptx, GRand *random, int label, int last_label, bool is_kernel) {
    static const char *const statements[] = {
        "mov.b32 #, #",
        "mov.b32 #, #",
        "mov.b32 #, 5",
        "add.s32 #, #, #",
        "sub.s32 #, #, 40",
        "mul.lo.s32 #, #, -70000",
        "and.b32 #, #, #",
        "or.b32 #, #, 255",
        "shl.b32 #, #, 8",
        "shr.s32 #, #, 3",
        "cvt.u32.u8 #, #",
        "mul.hi.u32 #, #, #",
        "selp.b32 #, #, #, $",
        "setp.lt.s32 $, #, #",
        "setp.gt.u32 $|%go, #, 33",
        "xor.pred $, $, $",
        "mov.pred $, $",
        "bra ^",
        "@$ bra ^",
        "@!$ bra ^",
        "sub.s32 %fuel, %fuel, 1; setp.gt.s32 %go, %fuel, 0; @%go bra ~",
        "st.local.u32 [own + 4], #",
        "st.local.u8 [own + 5], #",
        "st.local.u32 [own + 4], 0x1234F678",
        "st.local.u16 [own + 6], 0x9ABC",
        "st.local.u64 [own], 0x1122334455667788",
        "{ .reg .b64 %both; ld.local.u64 %both, [own]; mov.b64 {%r2, %r3}, %both; }",
        "ld.local.u32 #, [own + 4]",
        "ld.local.s8 #, [own + 6]",
        "bar.sync 0",
        "{ .param .b32 a; .param .b32 b; st.param.b32 [a], #; call (b), callee, (a); ld.param.b32 #, [b]; }"};
    const char *statement =
        statements[g_rand_int_range(random, 0, (int)G_N_ELEMENTS(statements) - (is_kernel ? 0 : 2))];
    g_string_append_printf(ptx, "L%d: .loc 1 %d 0\n", label, label + (is_kernel ? 100 : 10));
    if (!strpbrk(statement, "@{") && g_rand_int_range(random, 0, 4) == 0)
        g_string_append_printf(ptx, "@%%p%d ", PICK(random, 0, 1));
    for (; *statement; statement++) {
        if (*statement == '#')
            g_string_append_printf(ptx, "%%r%d", PICK(random, 0, 1, 2, 3));
        else if (*statement == '$')
            g_string_append_printf(ptx, "%%p%d", PICK(random, 0, 1));
        else if (*statement == '^')
            g_string_append_printf(ptx, "L%d", g_rand_int_range(random, label, last_label) + 1);
        else if (*statement == '~')
            g_string_append_printf(ptx, "L%d", g_rand_int_range(random, 0, label + 1));
        else
            g_string_append_c(ptx, *statement);
    }
    g_string_append(ptx, statement[-1] == '}' ? "\n" : ";\n");
}

/* It starts from %r0, and leaves its result there. %r3 may start unset. */
static void append_body(GString *ptx, GRand *random, bool is_kernel) {
    const int count = g_rand_int_range(random, 2, is_kernel ? 20 : 8);
    g_string_append(ptx, "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; and.b32 %fuel, %r1, 3;"
                         "setp.lt.u32 %p0, %r1, 37; setp.eq.u32 %p1, %fuel, 2; add.s32 %fuel, %fuel, 1;");
    if (g_rand_boolean(random))
        g_string_append(ptx, g_rand_boolean(random)
                                 ? "mov.u32 %r3, %laneid; st.local.u32 [own + 4], %r1;"
                                 : "mov.u32 %r3, %laneid; st.local.v2.u32 [own], {%r2, %r2};");
    for (int label = 0; label < count; label++)
        append_statement(ptx, random, label, count, is_kernel);
    g_string_append_printf(ptx, "L%d: mad.lo.s32 %%r0, %%r0, 31, %%r%d;", count, PICK(random, 1, 2, 3));
}

#define DECLARATIONS ".reg .b32 %r<4>, %fuel; .reg .pred %p<2>, %go; .local .align 8 .b8 own[8]; .loc 1 1 0\n"

Test(lockstep, random_branches_calls_and_unset_registers_come_out_the_same) {
    const unsigned programs = script_count();
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    unsigned in_lockstep = 0, with_findings = 0;
    for (unsigned i = 0; i < programs; i++) {
        g_autoptr(GString) ptx =
            g_string_new(".version 8.0 .target sm_75 .address_size 64 .file 1 \"test.cu\"\n"
                         ".func (.param .b32 result) callee(.param .b32 given) {" DECLARATIONS
                         "ld.param.b32 %r0, [given];");
        append_body(ptx, random, false);
        g_string_append(ptx, "st.param.b32 [result], %r0; ret; } .entry test(.param .u64 out) {"
                             ".reg .b64 %at;" DECLARATIONS "mov.u32 %r0, 9;");
        append_body(ptx, random, true);
        g_string_append(ptx, "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; mad.lo.s32 %r1, %r2, 60, %r1;"
                             "ld.param.u64 %at, [out]; mad.wide.u32 %at, %r1, 4, %at; st.u32 [%at], %r0; }");
        rig_load_text(ptx->str);
        in_lockstep += expect_same(line_of("test", 4, 60, 0), ptx->str);
        with_findings += findings_count(rig.findings) > 0;
    }
    cr_assert_gt(in_lockstep, programs / 5);
    cr_assert_gt(with_findings, programs / 10);
}

static void fill_with_edge_values(GRand *random, bool is_wide) {
    static const uint64_t narrow[] = {0,          1,          2,          7,          31,         32,
                                      33,         64,         0x7F,       0x80,       0x8000,     0xFFFF,
                                      0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFF, 0xFFFFFFF9, 0x3F800000,
                                      0xBFC00000, 0x7F800000, 0xFF800000, 0x7FC00000, 0x7F800001, 0x4F000000,
                                      0xCF000000, 0x007FFFFF};
    static const uint64_t wide[] = {0,
                                    1,
                                    63,
                                    64,
                                    UINT64_MAX,
                                    INT64_MAX,
                                    1ULL << 63,
                                    1ULL << 32,
                                    0x3FF8000000000000,
                                    0x7FF0000000000000,
                                    0xFFF0000000000000,
                                    0x7FF0000000000001,
                                    0xFFF8000000000002};
    for (uint64_t at = 0; at < rig.in->size_bytes; at += sizeof(uint64_t)) {
        uint64_t value = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        if (g_rand_int_range(random, 0, 4) > 0)
            value = is_wide ? wide[g_rand_int_range(random, 0, G_N_ELEMENTS(wide))]
                            : narrow[g_rand_int_range(random, 0, G_N_ELEMENTS(narrow))];
        allocation_write(rig.in, rig.in->address + at, &value, sizeof value);
    }
}

/* The code has the sources as %a, %b and %c in 64 bits, and as %x, %y and %z in 32. It sets %d, %r or %p. Bit
 * i of n makes source i the same in all threads, and bit i + 3 then adds a multiple of the thread's index. */
static void expect_same_bits(GRand *random, const char *code) {
    GString *ptx = g_string_new(
        ".version 8.0 .target sm_75 .address_size 64 .entry test(.param .u64 out, .param .u64 in, .param "
        ".u64 fresh,"
        ".param .u32 n) { .reg .b64 %a, %b, %c, %d, %in, %at, %wide; .reg .b32 %x, %y, %z, %r, %n, %t, %i;"
        ".reg .b16 %h; .reg .pred %p, %q; ld.param.u64 %in, [in]; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x;");
    for (int i = 0; i < 3; i++)
        g_string_append_printf(
            ptx,
            "and.b32 %%i, %%n, %d; setp.ne.u32 %%q, %%i, 0; selp.u32 %%i, 0, %%t, %%q; mad.wide.u32 %%at, "
            "%%i, 8, %%in;"
            "ld.u64 %%%c, [%%at + %d]; and.b32 %%i, %%n, %d; setp.ne.u32 %%q, %%i, 0; selp.u32 %%i, %d, 0, "
            "%%q;"
            "mul.wide.s32 %%wide, %%t, %%i; add.s64 %%%c, %%%c, %%wide; cvt.u32.u64 %%%c, %%%c;",
            1 << i, 'a' + i, 256 * i, 8 << i, 3 - 2 * i, 'a' + i, 'a' + i, 'x' + i, 'a' + i);
    g_string_append_printf(
        ptx, "%s; %s ld.param.u64 %%at, [out]; mad.wide.u32 %%at, %%t, 8, %%at; st.u64 [%%at], %%d; }", code,
        strstr(code, "%d")   ? ""
        : strstr(code, "%r") ? "cvt.u64.u32 %d, %r;"
                             : "selp.u64 %d, 1, 0, %p;");
    rig_load_text(ptx->str);
    g_string_free(ptx, TRUE);
    for (int round = 0; round < 24; round++) {
        const int uniform = round < 6 ? 0 : round < 20 ? 7 : g_rand_int_range(random, 0, 8);
        fill_with_edge_values(random, strstr(code, "%a"));
        cr_assert(expect_same(line_of("test", 1, 60, uniform | g_rand_int_range(random, 0, 8) << 3), code),
                  "%s", code);
    }
}

static void expect_same_for_each(GRand *random, const char *pattern, const char *words) {
    g_auto(GStrv) each = g_strsplit(words, " ", 0);
    for (char **word = each; *word; word++) {
        g_autoptr(GString) code = g_string_new(pattern);
        g_string_replace(code, "?", *word, 0);
        expect_same_bits(random, code->str);
    }
}

Test(lockstep, integer_instructions_give_the_same_bits) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    expect_same_for_each(
        random, "? %r, %x, %y",
        "add.s32 sub.s32 mul.lo.s32 mul.hi.u32 and.b32 or.b32 xor.b32 shl.b32 shr.u32 shr.s32 min.s32 "
        "min.u32 max.s32 max.u32 div.s32 div.u32 rem.s32 rem.u32");
    expect_same_for_each(random, "? %h, %x, %y; cvt.u32.u16 %r, %h",
                         "add.s16 mul.lo.u16 shl.b16 shr.s16 shr.u16 min.s16 max.u16");
    expect_same_for_each(random, "? %d, %a, %b", "add.s64 sub.s64 mul.lo.s64 and.b64 or.b64 xor.b64 div.s64");
    expect_same_for_each(random, "? %d, %a, %y", "shl.b64 shr.u64 shr.s64");
    expect_same_for_each(random, "? %d, %x, %y", "mul.wide.s32 mul.wide.u32");
    expect_same_for_each(random, "? %r, %x, %y", "mul.wide.s16 mul.wide.u16");
    expect_same_for_each(random, "? %r, %x",
                         "neg.s32 not.b32 abs.s32 cvt.s32.s8 cvt.u32.u8 cvt.u16.s8 cvt.s8.u32");
    expect_same_for_each(random, "? %d, %x", "cvt.s64.s32 cvt.u64.u32 cvt.s64.s16 cvt.u64.u8 cvt.s32.u16");
    expect_same_for_each(
        random, "cvt.?32.u64 %i, %a; cvt.s64.?32 %wide, %i; shl.b64 %wide, %wide, 2; add.s64 %d, %b, %wide",
        "s u");
    expect_same_for_each(random, "setp.? %p, %x, %y",
                         "lt.s32 le.u32 gt.u32 ge.s32 eq.s32 ne.s32 lt.s16 gt.u16");
    expect_same_for_each(random, "setp.? %p, %a, %b", "lt.s64 ge.u64 ne.b64");
    expect_same_for_each(random, "setp.lt.s32 %p, %x, %y; setp.lt.u32 %q, %y, %z; ?.pred %p, %p, %q",
                         "and or xor");
    expect_same_bits(random, "setp.lt.s32 %q, %x, %y; not.pred %p, %q");
    expect_same_bits(random, "mad.lo.s32 %r, %x, %y, %z");
    expect_same_bits(random, "mad.lo.s64 %d, %a, %b, %c");
    expect_same_bits(random, "setp.lt.s32 %p, %x, %y; selp.b64 %d, %a, %c, %p");
    expect_same_bits(random, "mov.b64 %d, %a; setp.lt.s32 %p, %y, %z; @%p add.s64 %d, %d, %c");
    expect_same_bits(random, "mov.b64 {%x, %y}, %a; mov.b64 %d, {%y, %x}");
    expect_same_bits(random, "add.cc.u32 %i, %x, %y; addc.u32 %r, %z, %i");
}

Test(lockstep, float_instructions_give_the_same_bits) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    expect_same_for_each(random, "?.f32 %r, %x, %y",
                         "add sub mul.rn div.rn div.approx div.full min max add.rz mul.ftz");
    expect_same_for_each(random, "?.f64 %d, %a, %b", "add sub mul div.rn min");
    expect_same_for_each(random, "?.f32 %r, %x",
                         "neg abs sqrt.rn rcp.rn rsqrt.approx sqrt.approx rcp.approx ex2.approx.ftz");
    expect_same_for_each(random, "?.f64 %d, %a", "neg abs sqrt.rn rcp.rn");
    expect_same_for_each(random, "fma.?.f32 %r, %x, %y, %z", "rn rm");
    expect_same_bits(random, "fma.rn.f64 %d, %a, %b, %c");
    expect_same_for_each(random, "setp.?.f32 %p, %x, %y", "lt le gt ge eq ne ltu geu neu num nan");
    expect_same_for_each(random, "setp.?.f64 %p, %a, %b", "lt geu ne");
    expect_same_for_each(random, "cvt.? %r, %x",
                         "rn.f32.s32 rn.f32.u32 rzi.s32.f32 rni.s32.f32 rz.f32.s32 sat.f32.f32 rni.f32.f32");
    expect_same_for_each(random, "cvt.? %d, %x", "rn.f64.s32 f64.f32");
    expect_same_bits(random, "cvt.rn.f32.f64 %r, %a");
}

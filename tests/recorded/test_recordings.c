/* `run` must print what a real GPU printed, and find nothing. The script `record` writes the recordings. */
#include "tests/support/support.h"

TestSuite(recordings, .init = enter_folder, .fini = leave_folder);

static char *clean_output(const char *path) {
    Ran ran = cudagrade(ARGS("run", path, "--device", "cpu", "--report", "report.json"));
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    cr_assert_str_empty(findings_of(cJSON_Parse(read_file("report.json")), true), "%s", ran.err);
    return ran.out;
}

static void assert_as_recorded(const char *name) {
    char *stem = g_strconcat(IN_PROJECT("tests/recorded/"), name, NULL);
    char *printed = clean_output(g_strconcat(stem, ".cu", NULL));
    cr_assert_str_eq(printed, read_file(g_strconcat(stem, ".out", NULL)), "%s printed:\n%s", name, printed);
}

Test(recordings, pipelines_give_what_the_host_works_out) {
    cr_assert_str_eq(clean_output(IN_PROJECT("tests/recorded/host-checked/pipelines.cu")),
                     "128 64 32 64 64 ");
}

Test(recordings, tensor_cores) {
    assert_as_recorded("tensor-cores");
}

Test(recordings, textures) {
    assert_as_recorded("textures");
}

Test(recordings, atomics_and_locks) {
    assert_as_recorded("atomics-and-locks");
}

Test(recordings, cooperative_groups) {
    assert_as_recorded("cooperative-groups");
}

Test(recordings, graphs) {
    assert_as_recorded("graphs");
}

Test(recordings, child_launches) {
    assert_as_recorded("child-launches");
}

Test(recordings, language) {
    assert_as_recorded("language");
}

Test(recordings, runtime_calls) {
    assert_as_recorded("runtime-calls");
}

Test(recordings, which_calls_wait) {
    assert_as_recorded("waits");
}

/* Such a program is full of mistakes, so only its output counts. */
static void assert_same_answers(const char *name) {
    enum { OTHER_TOOLKIT = 77 };
    char *stem = g_strconcat(IN_PROJECT("tests/recorded/"), name, NULL);
    Ran ran = cudagrade(ARGS("run", g_strconcat(stem, ".cu", NULL), "--device", "cpu"));
    if (ran.code == OTHER_TOOLKIT)
        cr_skip_test("the answers were recorded with CUDA 13");
    cr_assert_str_eq(ran.out, read_file(g_strconcat(stem, ".out", NULL)), "printed:\n%s", ran.out);
}

Test(recordings, answers_to_odd_calls) {
    assert_same_answers("answers");
}

Test(recordings, answers_to_misused_graphs) {
    assert_same_answers("graph-answers");
}

/* The script `record` has the same seeds and counts. */
static void assert_sample_as_recorded(const char *seed, const char *count, const char *recording) {
    write_file("kernels.cuh", read_file(IN_PROJECT("tests/random/kernels.cuh")));
    write_file("ampere.cuh", read_file(IN_PROJECT("tests/random/ampere.cuh")));
    write_file("sample.cu", run_prepared(ARGS(GENERATOR, seed, count), NULL).out);
    char *printed = clean_output("sample.cu"), *recorded = read_file(recording);
    assert_contains(printed, "kernel at line");
    /* The first line names the toolkit, and each has its own maths library. */
    if (strncmp(printed, recorded, strcspn(recorded, "\n")) != 0)
        cr_skip_test("the sample was recorded with another CUDA toolkit");
    cr_assert_str_eq(printed, recorded, "printed:\n%s", printed);
}

Test(recordings, random_kernels) {
    assert_sample_as_recorded("0", "40", IN_PROJECT("tests/random/sample.out"));
}

Test(recordings, random_kernels_for_sm_80) {
    assert_sample_as_recorded("3", "16", IN_PROJECT("tests/random/ampere.out"));
}

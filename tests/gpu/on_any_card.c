#include "tests/gpu/on_any_card.h"

#define OVERSIZE IN_PROJECT("tests/gpu/oversize.cu")

Ran run_oversize(const char *device, const char *mistake, const char *block) {
    Ran ran = cudagrade(ARGS("run", OVERSIZE, "--device", device, "--report", "report.json", "--limits",
                             "kernel_steps=20000,thread_steps=20000", "--", mistake, block));
    ran.json = cJSON_Parse(read_file("report.json"));
    assert_contains(read_file("report.json"), "partly-checked");
    return ran;
}

char *oversize_finding(const char *id, const char *tag) {
    char **lines = g_strsplit(read_file(OVERSIZE), "\n", 0), *ending = g_strconcat("// ", tag, NULL);
    int index = 0;
    while (!g_str_has_suffix(lines[index], ending))
        index++;
    return g_strdup_printf("%s@%d", id, index + 1);
}

void expect_whole_launches_to_match(void) {
    Ran whole = run_oversize("gpu", "none", "0");
    cr_assert_eq(whole.code, 0, "%s", whole.err);
    cr_assert_str_empty(findings_of(whole.json, false));
    assert_contains(whole.out, "block 333\n");
    cr_assert_str_eq(whole.out, cudagrade(ARGS("run", OVERSIZE, "--device", "cpu", "--", "none", "0")).out);
    cr_assert_str_eq(findings_of(run_oversize("gpu", "unset", "0").json, true),
                     oversize_finding("uninitialized-read", "peek"));
}

void expect_guards_to_catch_mistakes(void) {
    const char *const mistakes[][3] = {{"global", "out-of-bounds", "read"},
                                       {"shared", "out-of-bounds", "read"},
                                       {"local", "out-of-bounds", "read"},
                                       {"loop", "timeout", "loop"},
                                       {"assert", "crash", "assert"}};
    cr_assert_str_empty(findings_of(run_oversize("cpu", "global", "770").json, false), "it is in the sample");
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        Ran ran = run_oversize("gpu", mistakes[i][0], "770");
        cr_assert_str_eq(findings_of(ran.json, true), oversize_finding(mistakes[i][1], mistakes[i][2]), "%s",
                         ran.err);
        cr_assert(result_has_status(ran.json, OUTCOME_GRADED), "%s", ran.err);
        assert_contains(ran.err, "of block 770");
    }
    Ran deep = run_oversize("gpu", "deep", "770");
    assert_contains(json_text_at(deep.json, "reason"), "nest more deeply than the guards allow");
}

static const char mixing[] =
    "#include <stdio.h>\n#include <stdlib.h>\n"
    "__host__ __device__ unsigned mixed(unsigned x, int rounds) {\n"
    "    for (int i = 0; i < rounds; i++) x = (x ^ x >> 7) * 5 + 1;\n    return x;\n}\n"
    "__global__ void mix(unsigned *out, int rounds) {\n"
    "    unsigned i = blockIdx.x * 32 + threadIdx.x;\n    out[i] = mixed(i, rounds);\n}\n"
    "int main(int, char **argv) {\n"
    "    unsigned host[640], *out, sum = 0;\n    int rounds = atoi(argv[1]);\n    cudaMalloc(&out, sizeof "
    "host);\n"
    "    mix<<<20, 32>>>(out, rounds);\n"
    "    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);\n"
    "    for (int i = 0; i < 640; i++) sum += host[i];\n"
    "    printf(\"%u\\n\", sum);\n    cudaFree(out);\n}\n";

void write_timed_course(int rounds, const char *limits) {
    write_file("reference/mix.cu", mixing);
    write_file("exercises/mix/README.md", "Mix.\n");
    write_file("exercises/mix/starter.cu", "int main() {}\n");
    write_file("assignments.json",
               g_strdup_printf(
                   "{\"format\": 1, \"exercises\": [{\"id\": \"mix\", \"title\": \"Mix\", \"limits\": {%s},"
                   "\"rubric\": {\"error-handling\": 0}, \"cases\": ["
                   "{\"id\": \"fast\", \"points\": 40, \"args\": [\"%d\"],"
                   " \"speed\": {\"full_at\": 1.5, \"zero_at\": 6.5}},"
                   "{\"id\": \"small\", \"points\": 30, \"args\": [\"2\"]}]}]}",
                   limits, rounds));
}

Ran check_timed(const char *device, const char *old, const char *new) {
    write_file("mix.cu", replaced(mixing, old, new));
    Ran ran = cudagrade(
        ARGS("check", "mix", "mix.cu", "--assignments", "assignments.json", "--json", "--device", device));
    cr_assert(ran.json, "%s", ran.err);
    return ran;
}

const cJSON *case_at(Ran ran, int index) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(ran.json, "cases"), index);
}

Ran expect_points_to_follow_speed(void) {
    assert_full_marks(check_timed("gpu", "sum = 0", "sum = 0u"));
    /* Four times the reference's time earns half. */
    Ran slow = check_timed("gpu", "    mix<<<", "    for (int again = 0; again < 4; again++) mix<<<");
    cr_assert_eq(slow.code, 1, "%s", slow.out);
    cr_assert_leq(abs(json_int_at(case_at(slow, 0), "points") - 20), 3, "%s", slow.out);
    assert_contains(json_text_at(case_at(slow, 0), "reason"), "times as long as the reference's");
    cr_assert_eq(json_int_at(case_at(slow, 1), "points"), 30);
    return slow;
}

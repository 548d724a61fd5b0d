/* Kinds of submission that real courses' functions and small programs attract. */
#include "tests/support/support.h"

TestSuite(course_functions, .init = enter_folder, .fini = leave_folder);

#define RUBRIC "\"rubric\": {\"builds\": 10, \"memory-safety\": 20, \"error-handling\": 0, \"cleanup\": 10}"

static const char course[] =
    "{\"format\": 1, \"exercises\": [{\"id\": \"shift\", \"title\": \"Add the first value\", " RUBRIC ","
    "\"function\": \"void solve(const int *in, int *out, int n)\", \"outputs\": [\"out\"],"
    "\"inputs\": [{\"name\": \"in\", \"min\": 1, \"max\": 100000}],"
    "\"cases\": [{\"id\": \"two-warps\", \"points\": 60, \"dimensions\": {\"n\": 64}}]},"
    "{\"id\": \"greet\", \"title\": \"Print from a kernel\", " RUBRIC ","
    "\"cases\": [{\"id\": \"only\", \"points\": 60, \"expect\": {\"any_words\": [1]}}]}]}";

static const char oracle_text[] = "#include \"oracle.h\"\nvoid oracle(const OracleCall *call) {\n"
                                  "const int *in = call->inputs[0]; int *out = call->outputs[0];\n"
                                  "for (size_t i = 0; i < call->size; i++) out[i] = in[i] + in[0]; }\n";

static const char greeting[] = "#include <stdio.h>\n__global__ void greet() { printf(\"7 hello\\n\"); }\n"
                               "int main() { greet<<<1, 1>>>(); cudaDeviceSynchronize(); }\n";

static Ran check_in(const char *course_text, const char *exercise, const char *text) {
    write_file("course/assignments.json", course_text);
    write_file("course/exercises/shift/oracle.c", oracle_text);
    write_file("course/exercises/greet/README.md", "Greet.\n");
    write_file("course/reference/greet.cu", greeting);
    write_file("mine.cu", text);
    Ran ran =
        cudagrade(ARGS("check", exercise, "mine.cu", "--json", "--assignments", "course/assignments.json"));
    cr_assert(ran.json, "%s", ran.err);
    return ran;
}

static char *shift_with(const char *kernel, const char *host) {
    return g_strdup_printf("__constant__ int first;\n__global__ void bump(int *value) { ++*value; }\n"
                           "__global__ void shift(const int *in, int *out) {\n"
                           "__shared__ int tile[128]; int i = threadIdx.x;\n%s }\n"
                           "void solve(const int *in, int *out, int n) { %s }\n",
                           kernel, host ? host : "shift<<<1, n>>>(in, out);");
}

static void assert_outcome(Ran ran, int result_points, const char *findings) {
    cr_assert_eq(points_for(ran.json, "result"), result_points, "%s", ran.out);
    cr_assert_str_eq(findings_of(ran.json, false), findings, "%s", ran.out);
}

static const char reuses_tile_early[] = "tile[i] = in[i]; __syncthreads();\nint base = tile[0];\n"
                                        "tile[i] = in[i] + base; __syncthreads(); out[i] = tile[i];";

Test(course_functions, a_race_that_warps_in_step_survive_costs_only_memory_safety) {
    Ran ran = check_in(course, "shift", shift_with(reuses_tile_early, NULL));
    assert_outcome(ran, 60, "race");
    cr_assert_eq(points_for(ran.json, "memory-safety"), 0);
}

Test(course_functions, a_race_costs_the_case_where_it_costs_nothing_else) {
    char *output_only = replaced(course, "value\", " RUBRIC,
                                 "value\", \"rubric\": {\"memory-safety\": 0, \"error-handling\": 0}");
    assert_outcome(check_in(output_only, "shift", shift_with(reuses_tile_early, NULL)), 0, "race");
}

Test(course_functions, a_race_that_no_order_survives_costs_the_case) {
    const char *kernel = "tile[0] = in[i]; __syncthreads(); out[i] = tile[0] + in[0];";
    assert_outcome(check_in(course, "shift", shift_with(kernel, NULL)), 0, "race");
}

Test(course_functions, an_unset_value_is_found_behind_an_earlier_wrong_one) {
    const char *kernel = "tile[i] = in[i]; __syncthreads();\nout[i] = tile[i + 1] + in[0];";
    assert_outcome(check_in(course, "shift", shift_with(kernel, NULL)), 0, "uninitialized-read");
}

Test(course_functions, padding_is_not_blamed_for_an_output_that_is_never_written) {
    const char *kernel = "if (i > 0) out[i] = in[i] + in[0];";
    const char *host = "int *padding; cudaMalloc(&padding, 4); bump<<<1, 1>>>(padding); cudaFree(padding); "
                       "shift<<<1, n>>>(in, out);";
    Ran ran = check_in(course, "shift", shift_with(kernel, host));
    assert_outcome(ran, 0, "wrong-result");
    assert_contains(ran.out, "unset-value");
}

Test(course_functions, a_crash_is_reported_once) {
    assert_outcome(check_in(course, "shift", shift_with("", "out[0] = 0;")), 0, "host-touches-device");
}

Test(course_functions, a_copy_to_a_symbol_from_the_gpu_loses_nothing_by_its_default_direction) {
    const char *host = "cudaMemcpyToSymbol(first, in, 4); shift<<<1, n>>>(in, out);";
    Ran ran = check_in(course, "shift", shift_with("out[i] = in[i] + first;", host));
    assert_full_marks(ran);
    assert_contains(ran.out, "symbol-direction");
}

Test(course_functions, a_kernel_that_only_prints_keeps_memory_safety_when_its_words_are_wrong) {
    Ran ran = check_in(course, "greet", replaced(greeting, "7 hello", "seven hello"));
    assert_outcome(ran, 0, "wrong-result");
    cr_assert_eq(points_for(ran.json, "memory-safety"), 20);
    assert_contains(ran.out, "expected any number but got seven");
}

Test(course_functions, freeing_the_callers_memory_is_charged_at_the_students_line) {
    const char *kernel = "out[i] = in[i] + in[0];";
    Ran ran = check_in(course, "shift", shift_with(kernel, "shift<<<1, n>>>(in, out);\ncudaFree(out);"));
    cr_assert_str_eq(findings_of(ran.json, true), "use-after-free@7", "%s", ran.out);
    ran = check_in(course, "shift", shift_with(kernel, "shift<<<1, n>>>(in, out);\ncudaFree((void *)in);"));
    assert_outcome(ran, 60, "double-free");
}

Test(course_functions, a_function_that_exits_is_told_to_return) {
    assert_contains(check_in(course, "shift", shift_with("", "exit(0);")).out, "ends inside solve");
}

Test(course_functions, parameters_in_another_order_are_pointed_out_only_when_a_case_fails) {
    const char *right = shift_with("out[i] = in[i] + in[0];", NULL),
               *declared = "solve(const int *in, int *out,";
    Ran ran = check_in(course, "shift", replaced(right, declared, "solve(int *out, int *in,"));
    assert_contains(ran.out, "`in` is in another place");
    const char *renamed =
        replaced(replaced(right, declared, "solve(int *out, int *in,"), ">>>(in, out)", ">>>(out, in)");
    ran = check_in(course, "shift", renamed);
    assert_outcome(ran, 60, "");
    assert_lacks(ran.out, "parameter-order");
}

Test(course_functions, a_kernel_that_only_copies_the_inputs_for_the_host_needs_review) {
    const char *host = "int h[64]; shift<<<1, n>>>(in, out); cudaMemcpy(h, out, 256, cudaMemcpyDefault);"
                       "for (int i = n; i-- > 0;) h[i] += h[0]; cudaMemcpy(out, h, 256, cudaMemcpyDefault);";
    Ran ran = check_in(course, "shift", shift_with("out[i] = in[i];", host));
    cr_assert_str_eq(json_text_at(ran.json, "status"), "needs-review", "%s", ran.out);
}

Test(course_functions, a_copy_is_right_where_the_answer_is_the_input) {
    const char *copy = shift_with("out[i] = in[i];", NULL);
    check_in(course, "shift", copy);
    write_file("course/exercises/shift/oracle.c", replaced(oracle_text, " + in[0]", ""));
    assert_outcome(
        cudagrade(ARGS("check", "shift", "mine.cu", "--json", "--assignments", "course/assignments.json")),
        60, "");
}

Test(course_functions, verify_notes_a_missing_reference) {
    check_in(course, "shift", shift_with("", NULL));
    Ran ran = cudagrade(ARGS("verify", "shift", "--assignments", "course/assignments.json"));
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    assert_contains(ran.out, "shift.cu, is missing");
    write_file("course/exercises/shift/starter.cu", shift_with("", ""));
    ran = cudagrade(ARGS("verify", "shift", "--assignments", "course/assignments.json"));
    assert_contains(ran.out, "\nshift\n  ok      starter");
}

static char *course_asking(const char *thresholds) {
    return replaced(
        course, "value\", \"rubric\": {",
        g_strdup_printf("value\", \"efficiency\": {%s}, \"rubric\": {\"efficiency\": 5, ", thresholds));
}

static const char uploads_first[] =
    "cudaMemcpyToSymbol(first, in, 4, 0, cudaMemcpyDeviceToDevice); shift<<<1, n>>>(in, out);";

Test(course_functions, a_technique_counts_only_if_the_result_passes_through_it) {
    char *text = shift_with("out[i] = in[i] + first + 0 * __shfl_down_sync(~0u, i, 1);", uploads_first);
    assert_full_marks(
        check_in(course_asking("\"constant_memory\": true, \"parallelism\": 60"), "shift", text));
    Ran ran = check_in(course_asking("\"warp_shuffles\": true"), "shift", text);
    assert_outcome(ran, 60, "inefficient");
    assert_told(ran, "inefficient", "does not pass through warp shuffles");
    cr_assert_eq(points_for(ran.json, "efficiency"), 0);
}

Test(course_functions, managed_memory_is_a_download_as_far_as_the_host_reads_it) {
    const char *host =
        "static int h[64]; int *m; cudaMallocManaged(&m, 4 * n); shift<<<1, n>>>(in, m);\n"
        "cudaMemcpy(out, m, 4 * n, cudaMemcpyDefault); cudaDeviceSynchronize(); LOOK; cudaFree(m);";
    char *asking = course_asking("\"downloads_per_input\": 0.5"),
         *text = shift_with("out[i] = in[i] + in[0];", host);
    assert_full_marks(check_in(asking, "shift",
                               replaced(text, "LOOK", "*(volatile int *)h = m[n - 1]; memset(m, 0, 4 * n)")));
    assert_told(check_in(asking, "shift",
                         replaced(text, "LOOK", "for (int i = 0; i < n; i++) *(volatile int *)h = m[i]")),
                "inefficient", "fetches 100%");
    assert_told(
        check_in(asking, "shift", replaced(text, "LOOK", "cudaMemcpy(h, m, 4 * n, cudaMemcpyDefault)")),
        "inefficient", "fetches 100%");
}

Test(course_functions, a_threshold_that_the_reference_misses_blames_the_exercise) {
    char *text = shift_with("out[i] = in[i] + in[0];", NULL);
    write_file("course/reference/shift.cu", text);
    assert_refused(check_in(course_asking("\"parallelism\": 65"), "shift", text), 3,
                   "threads at work is 64 on average");
}

Test(course_functions, a_case_can_refuse_an_answer_that_rests_on_the_order_of_threads) {
    char *text = shift_with(
        "if (i == 0) tile[0] = 0;\n__syncthreads(); out[atomicAdd(tile, 1)] = in[i] + in[0];", NULL);
    assert_full_marks(check_in(course, "shift", text));
    assert_told(
        check_in(replaced(course, "\"two-warps\",", "\"two-warps\", \"any_order\": true,"), "shift", text),
        "wrong-result", "in another order");
}

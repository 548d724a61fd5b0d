/* cuBLAS, cuRAND, Thrust and CUB. The .out files are an H200's, less cuBLAS's own lines about illegal values.
 */
#include "tests/support/support.h"

TestSuite(libraries, .init = enter_folder, .fini = leave_folder);

static char *here(const char *name) {
    return g_strconcat(IN_PROJECT("tests/libraries/"), name, NULL);
}

static Ran run(const char *path) {
    Ran ran = cudagrade(ARGS("run", path, "--device", "cpu", "--report", "report.json"));
    ran.json = cJSON_Parse(read_file("report.json"));
    return ran;
}

static int line_of(const char *text, const char *part) {
    int line = 1;
    for (const char *end = strstr(text, part); text < end; text++)
        line += *text == '\n';
    return line;
}

/* The program's refusals come last, so the rest must be clean. */
static void assert_as_stored(const char *stem) {
    char *path = here(g_strconcat(stem, ".cu", NULL));
    Ran ran = run(path);
    cr_assert_str_eq(ran.out, read_file(here(g_strconcat(stem, ".out", NULL))), "%s%s", ran.out, ran.err);
    const cJSON *first = cJSON_GetArrayItem(cJSON_GetObjectItem(ran.json, "findings"), 0);
    cr_assert_gt(json_int_at(first, "line"), line_of(read_file(path), "void try_refusals"), "%s", ran.err);
}

Test(libraries, cublas_routines) {
    assert_as_stored("cublas");
}

Test(libraries, curand_sequences) {
    assert_as_stored("curand");
}

/* A line that ends in a comment of one word must get that finding, and no other line any. */
static Ran assert_findings_as_marked(const char *name) {
    char **lines = g_strsplit(read_file(here(name)), "\n", 0);
    GString *expected = g_string_new(NULL);
    for (int i = 0; lines[i]; i++) {
        const char *comment = strstr(lines[i], " // ");
        if (comment)
            g_string_append_printf(expected, "%s%s@%d", expected->len ? " " : "", comment + strlen(" // "),
                                   i + 1);
    }
    Ran ran = run(here(name));
    cr_assert_str_eq(findings_of(ran.json, true), expected->str, "%s", ran.err);
    return ran;
}

Test(libraries, mistakes_stand_at_the_call) {
    Ran ran = assert_findings_as_marked("mistakes.cu");
    assert_contains(ran.err, "a leading dimension `lda` of 2, but `A` has 3 rows");
    assert_contains(ran.err, "needs 7 elements of 4 bytes");
    assert_contains(ran.err, "a handle that has been destroyed");
    assert_contains(ran.err, "cublasSaxpy is given host memory as `x`");
}

Test(libraries, thrust_answers_for_its_own_insides) {
    Ran ran = assert_findings_as_marked("thrust.cu");
    cr_assert_str_eq(ran.out, "96\n");
    assert_contains(ran.err, "the library's kernel");
    assert_lacks(ran.err, "advice");
}

Test(libraries, one_that_is_not_modelled_is_named) {
    write_file("mine.cu", "extern \"C\" int cufftPlan1d(int *, int, int, int);\n"
                          "int main() { int plan; return cufftPlan1d(&plan, 8, 0x29, 1); }\n");
    Ran ran = cudagrade(ARGS("run", "mine.cu", "-lcufft", "--device", "cpu"));
    cr_assert_eq(ran.code, 3, "%s", ran.err);
    assert_contains(ran.err, "cufftPlan1d");
}

/* The library's own header would take most of the time. */
static const char with_dot[] =
    "extern \"C\" { int cublasCreate_v2(void **), cublasDestroy_v2(void *),\n"
    "    cublasSdot_v2(void *, int, const float *, int, const float *, int, float *); }\n"
    "__global__ void square(const float *in, float *out) { out[blockIdx.x] = in[blockIdx.x] * "
    "in[blockIdx.x]; }\n"
    "__global__ void set(float *out, float value) { *out = value; }\n"
    "void energy(const float *samples, float *total, size_t count) {\n"
    "    void *handle;\n"
    "    float *work, sum;\n"
    "    cublasCreate_v2(&handle);\n"
    "    cudaMalloc(&work, (count + 1) * sizeof(float));\n"
    "    set<<<1, 1>>>(work + count, 1);\n"
    "    square<<<count, 1>>>(samples, work);\n"
    "    cublasSdot_v2(handle, count, OPERANDS, &sum);\n"
    "    cudaMemcpy(total, &sum, sizeof sum, cudaMemcpyHostToDevice);\n"
    "    cublasDestroy_v2(handle);\n"
    "    cudaFree(work);\n"
    "}\n";

#define CALLS_THE_ANSWER "samples, 1, samples, 1"
#define FINISHES_THE_SUM "work, 1, work + count, 0"

/* `fields` are added to the exercise. */
static Ran check_with(const char *fields, const char *source) {
    cr_assert_eq(run_prepared(ARGS("/bin/cp", "-rT", IN_PROJECT("tests/course"), "course"), NULL).code, 0);
    char *course = replaced(read_file("course/assignments.json"), "\"id\": \"energy\",",
                            g_strconcat("\"id\": \"energy\", ", fields, ",", NULL));
    cr_assert(matches_schema("assignments", course));
    write_file("course/assignments.json", course);
    write_file("mine.cu", source);
    return cudagrade(ARGS("check", "--json", "--device", "cpu", "--assignments", "course/assignments.json",
                          "energy", "mine.cu"));
}

static Ran check_energy(const char *rule, const char *operands) {
    return check_with(g_strconcat("\"libraries\": {", rule, "}", NULL),
                      replaced(with_dot, "OPERANDS", operands));
}

Test(libraries, one_may_finish_a_sum_but_not_make_the_answer) {
    assert_full_marks(check_energy("", FINISHES_THE_SUM));
    Ran ran = check_energy("", CALLS_THE_ANSWER);
    cr_assert_str_eq(findings_of(ran.json, false), "host-computed", "%s", ran.out);
    assert_contains(ran.out, "the kernels of cuBLAS do not count as your own");
}

Test(libraries, an_exercise_may_forbid_one_or_credit_it) {
    Ran ran = check_energy("\"cublas\": \"forbidden\"", FINISHES_THE_SUM);
    cr_assert_str_eq(findings_of(ran.json, true), "missing-requirement@12", "%s", ran.out);
    cr_assert_eq(points_for(ran.json, "result"), 0);
    assert_full_marks(check_energy("\"cublas\": \"credited\", \"curand\": \"forbidden\"", CALLS_THE_ANSWER));
}

Test(libraries, what_one_stores_in_managed_memory_is_a_download_once_it_is_read) {
    const char *fields = "\"efficiency\": {\"downloads_per_input\": 0.5}, \"rubric\": {\"efficiency\": 5, "
                         "\"memory-safety\": 5}";
    char *source = replaced(
        replaced(with_dot, "OPERANDS", FINISHES_THE_SUM), "    cublasDestroy_v2(handle);\n",
        "float *seen; cudaMallocManaged(&seen, 4 * count); cublasScopy_v2(handle, count, work, 1, seen, 1);\n"
        "cudaDeviceSynchronize(); for (size_t i = 0; i < count; i++) *(volatile float *)&sum = seen[i];\n"
        "cudaFree(seen); cublasDestroy_v2(handle);\n");
    Ran ran = check_with(
        fields, replaced(source, "{ int ", "{ int cublasScopy_v2(void *, int, float *, int, float *, int),"));
    cr_assert_str_eq(findings_of(ran.json, false), "inefficient", "%s%s", ran.out, ran.err);
}

Test(libraries, launches_that_are_repeated_leave_one_its_steps) {
    write_file(
        "mine.cu",
        "extern \"C\" { int cublasCreate_v2(void **), cublasSasum_v2(void *, int, float *, int, float *); }\n"
        "__global__ void fill(float *x) { x[blockIdx.x] = 1; }\n"
        "int main() {\n"
        "    float *x, sum; void *handle;\n"
        "    cudaMalloc(&x, 4000);\n"
        "    for (int i = 0; i < 100; i++) fill<<<1000, 1>>>(x);\n"
        "    cublasCreate_v2(&handle);\n"
        "    for (int i = 0; i < CALLS; i++) cublasSasum_v2(handle, 1000, x, 1, &sum);\n"
        "    return cudaFree(x) || sum != 1000;\n"
        "}\n");
    Ran ran =
        cudagrade(ARGS("run", "mine.cu", "-DCALLS=1", "--device", "cpu", "--limits", "kernel_steps=50000"));
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    ran =
        cudagrade(ARGS("run", "mine.cu", "-DCALLS=200", "--device", "cpu", "--limits", "kernel_steps=50000"));
    assert_contains(ran.err, "cublasSasum on line 8 is too large");
}

Test(libraries, one_needs_peer_access_to_the_memory_of_another_gpu) {
    write_file(
        "mine.cu",
        "extern \"C\" { int cublasCreate_v2(void **), cublasSasum_v2(void *, int, float *, int, float *); }\n"
        "int main(int count, char **) {\n"
        "    float *x, sum; void *handle;\n"
        "    cudaMalloc(&x, 40); cudaMemset(x, 0, 40); cudaDeviceSynchronize();\n"
        "    cudaSetDevice(1);\n"
        "    if (count > 1) cudaDeviceEnablePeerAccess(0, 0);\n"
        "    cublasCreate_v2(&handle);\n"
        "    cublasSasum_v2(handle, 10, x, 1, &sum);\n"
        "    cudaFree(x);\n"
        "}\n");
    Ran ran = cudagrade(ARGS("run", "mine.cu", "--device", "cpu", "--gpus", "2"));
    assert_contains(ran.err, "error[wrong-device]: `cublasSasum` runs on GPU 1");
    ran = cudagrade(ARGS("run", "mine.cu", "--device", "cpu", "--gpus", "2", "--", "peers"));
    cr_assert_str_empty(ran.err);
}

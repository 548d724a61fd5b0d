/* --device, the GPU workers and what goes wrong with them, against the fake driver. */
#include <sys/stat.h>

#include "tests/support/support.h"

static void use_fake_driver(void) {
    enter_folder();
    g_setenv("LD_LIBRARY_PATH", FAKE_DRIVER_DIR, TRUE);
    g_setenv("FAKE_GPU_LOG", g_canonicalize_filename("driver.log", NULL), TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    write_file("driver.log", "");
    write_file("mine.cu", vector_add_with("", ""));
}

TestSuite(workers, .init = use_fake_driver, .fini = leave_folder);

static int logged(const char *pattern) {
    return (int)g_strv_length(
               g_regex_split_simple(pattern, g_strconcat("\n", read_file("driver.log"), "\n", NULL), 0, 0)) -
           1;
}

/* In grading one vector-add: its own, and the trials. */
enum { LAUNCHES = 26 };

#define STUDENT_LAUNCH "launch \\d+ \\d _Z"

static Ran check_on_gpu(void) {
    return cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--device", "gpu"));
}

static Ran grade_class(const char *jobs) {
    return cudagrade(ARGS("grade", "class", "--exercise", "vector-add", "--out", "out", "--jobs", jobs));
}

Test(workers, the_launch_and_every_trial_run_on_the_named_card) {
    Ran ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json"));
    assert_full_marks(ran);
    cr_assert_str_eq(json_text_at(ran.json, "device"), "gpu");
    const cJSON *gpu = cJSON_GetObjectItem(ran.json, "gpu");
    cr_assert_str_eq(json_text_at(gpu, "name"), "Fake GPU 0");
    cr_assert_eq(json_int_at(gpu, "launches"), LAUNCHES);
    cr_assert_eq(logged(STUDENT_LAUNCH), LAUNCHES);
    cr_assert_eq(logged("context"), 1);
    cr_assert(matches_schema("result", ran.out));
}

Test(workers, a_launch_with_a_finding_never_reaches_the_card) {
    write_file("mine.cu", replaced(vector_add_with("", ""), "<<<1, 10>>>", "<<<1, 32>>>"));
    assert_contains(findings_of(check_on_gpu().json, false), "out-of-bounds");
    write_file("mine.cu", replaced(vector_add_with("", ""), "c[i] =", "while (a[i] == a[i]) c[i] ="));
    cr_assert_str_eq(findings_of(check_on_gpu().json, false), "timeout");
    cr_assert_eq(logged(STUDENT_LAUNCH), 0);
}

Test(workers, a_launch_that_waits_at_an_mbarrier_stays_on_the_cpu) {
    write_file("mine.cu",
               "#include <cuda_awbarrier_primitives.h>\n"
               "__global__ void wait() { __shared__ __mbarrier_t all; __mbarrier_init(&all, 1);\n"
               "auto token = __mbarrier_arrive(&all); while (!__mbarrier_test_wait(&all, token)); }\n"
               "int main() { wait<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
    Ran ran = cudagrade(ARGS("run", "mine.cu", "-arch=sm_80", "--device", "gpu"));
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    assert_contains(ran.err, "only the interpreter ran some launches");
    cr_assert_eq(logged(STUDENT_LAUNCH), 0);
}

#define UNIT(name)                                                                  \
    "static __device__ int own = " #name ";\n__device__ int other" #name " = 10;\n" \
    "static __global__ void add(int *p) { *p = *p * 10 + own++; }\n"                \
    "void launch" #name "(int *p) { add<<<1, 1>>>(p); }\n"

Test(workers, each_source_has_its_own_module_unless_they_are_linked) {
    write_file(
        "1.cu",
        UNIT(1) "#include <stdio.h>\nvoid launch5(int *);\n"
                "#ifdef __CUDACC_RDC__\nextern __device__ int other5;\n#else\n#define other5 10\n#endif\n"
                "__global__ void last(int *p) { *p *= other5; }\n"
                "int main() { int *p; cudaMallocManaged(&p, 4); *p = 0; launch1(p); launch5(p); launch1(p);\n"
                "last<<<1, 1>>>(p); cudaDeviceSynchronize(); printf(\"%d\", *p); return cudaFree(p); }\n");
    write_file("5.cu", UNIT(5));
    for (int is_linked = 0; is_linked < 2; is_linked++) {
        Ran ran = cudagrade(ARGS("run", "1.cu", "5.cu", "--device", "gpu", is_linked ? "-rdc=true" : "-O3"));
        cr_assert_str_eq(ran.out, "1520", "%s%s", ran.out, ran.err);
        cr_assert_str_empty(ran.err);
        cr_assert_eq(logged("launch \\d+ \\d \\w*_Z"), 4 * (is_linked + 1));
    }
}

Test(workers, pointers_in_device_memory_and_variables_follow_the_launch) {
    write_file("mine.cu",
               "#include <stdio.h>\n__device__ int step = 5, *kept;\n"
               "__global__ void keep(int **table) { kept = table[0] + 1; }\n"
               "__global__ void use() { *kept = step; }\n"
               "int main() { int *row, **table; cudaMallocManaged(&row, 8); cudaMallocManaged(&table, 8);\n"
               "*table = row; keep<<<1, 1>>>(table); use<<<1, 1>>>(); cudaDeviceSynchronize();\n"
               "printf(\"%d\", row[1]); cudaDeviceReset(); }\n");
    Ran ran = cudagrade(ARGS("run", "mine.cu", "--device", "gpu"));
    cr_assert(ran.code == 0 && !*ran.err, "%s", ran.err);
    cr_assert_str_eq(ran.out, "5");
    cr_assert_eq(logged(STUDENT_LAUNCH), 2);
}

Test(workers, a_little_dynamic_shared_memory_is_reserved_beside_a_large_array) {
    write_file(
        "mine.cu",
        "__global__ void use() { __shared__ char large[40 << 10]; large[0] = 1; large[1] = large[0]; }\n"
        "int main() { cudaFuncSetAttribute(use, cudaFuncAttributeMaxDynamicSharedMemorySize, 16 << 10);\n"
        "use<<<1, 1, 16 << 10>>>(); }\n");
    Ran ran = cudagrade(ARGS("run", "mine.cu", "--device", "gpu"));
    cr_assert(ran.code == 0 && !*ran.err, "%s", ran.err);
    cr_assert_eq(logged(STUDENT_LAUNCH), 1);
}

Test(workers, without_a_usable_card_auto_says_why_and_gpu_gives_no_score) {
    g_setenv("FAKE_GPU_DRIVER_VERSION", "11040", TRUE);
    Ran ran = check_on_gpu();
    assert_refused(ran, 3, "no usable GPU");
    cr_assert(result_has_status(ran.json, OUTCOME_ERROR));

    ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json"));
    assert_full_marks(ran);
    cr_assert_str_eq(json_text_at(ran.json, "device"), "cpu");
    assert_contains(ran.device_notice, "11.4");
    cr_assert_str_empty(cudagrade(ARGS("check", "vector-add", "mine.cu", "--device", "cpu")).device_notice);
}

Test(workers, a_worker_is_replaced_after_a_fault_a_crash_or_a_hang) {
    write_file("course.json", replaced(read_file(IN_PROJECT("assignments.json")), "\"gpu_seconds\": 20",
                                       "\"gpu_seconds\": 3"));
    for (const char *const *fault = ARGS("error", "crash", "hang"); *fault; fault++) {
        write_file("driver.log", "");
        g_setenv("FAKE_GPU_FAULT", *fault, TRUE);
        g_setenv("FAKE_GPU_FAULT_ONCE", g_canonicalize_filename(*fault, NULL), TRUE);
        assert_full_marks(cudagrade(
            ARGS("check", "vector-add", "mine.cu", "--json", "--no-cache", "--assignments", "course.json")));
        cr_assert_eq(logged("context"), 2, "%s", *fault);
    }
}

Test(workers, a_failing_card_costs_no_points_and_a_rerun_grades_just_those) {
    write_file("class/launches.cu", vector_add_with("", ""));
    write_file("class/does-not.cu", "int main() {}");
    g_setenv("FAKE_GPU_FAULT", "error", TRUE);
    Ran ran = grade_class("2");
    cr_assert_eq(ran.code, 3);
    assert_contains(ran.out, "error: the GPU (Fake GPU 0) failed 3 times");
    assert_contains(ran.out, "1 graded");

    g_unsetenv("FAKE_GPU_FAULT");
    ran = grade_class("2");
    cr_assert_eq(ran.code, 0);
    assert_contains(ran.out, "100 / 100");
    assert_contains(ran.out, "1 unchanged result was kept");
}

Test(workers, a_batch_keeps_one_context_on_each_visible_card) {
    g_setenv("FAKE_GPU_COUNT", "3", TRUE);
    g_setenv("CUDA_VISIBLE_DEVICES", "2,0", TRUE);
    for (int name = 'a'; name <= 'c'; name++)
        write_file(g_strdup_printf("class/%c.cu", name), vector_add_with(g_strdup_printf("// %c", name), ""));
    assert_contains(grade_class("3").out, "3 with full marks");
    cr_assert_eq(logged("context"), 2);
    cr_assert(logged("launch \\d+ 2 _Z") == 2 * LAUNCHES && logged("launch \\d+ 0 _Z") == LAUNCHES, "%s",
              read_file("driver.log"));
}

Test(workers, another_card_takes_over_from_one_that_fails) {
    g_setenv("FAKE_GPU_COUNT", "2", TRUE);
    g_setenv("FAKE_GPU_ONLY_CARD", "0", TRUE);
    g_setenv("FAKE_GPU_FAULT", "crash", TRUE);
    write_file("class/a.cu", vector_add_with("", ""));
    assert_contains(grade_class("1").out, "1 with full marks");
    assert_contains(read_file("out/scores.json"), "Fake GPU 1");
}

Test(workers, a_disagreement_needs_review_and_the_program_sees_the_gpus_value) {
    g_setenv("FAKE_GPU_FAULT", "wrong", TRUE);
    Ran ran = check_on_gpu();
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_NEEDS_REVIEW), "%s", ran.out);
    assert_contains(ran.out, "the GPU and the interpreter differ");
    cr_assert_str_empty(findings_of(ran.json, false));

    write_file("mine.cu", replaced(vector_add_with("", ""), "host[20]", "host[29]"));
    cr_assert_str_eq(cudagrade(ARGS("run", "mine.cu", "--device", "cpu")).out, "5\n");
    cr_assert_str_neq(cudagrade(ARGS("run", "mine.cu", "--device", "gpu")).out, "5\n");
}

Test(workers, a_kernel_without_a_length_is_timed_as_launched) {
    Ran ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--time"));
    const cJSON *timing = cJSON_GetObjectItem(ran.json, "timing");
    cr_assert_eq(json_int_at(timing, "elements"), 10, "%s", ran.out);
    cr_assert_eq(json_int_at(cJSON_GetObjectItem(timing, "reference"), "elements"), 10);
    cr_assert(matches_schema("result", ran.out));

    ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--time", "--device", "cpu"));
    cr_assert_eq(ran.code, 0);
    assert_contains(ran.out, "Not timed: it needs a working GPU");
}

Test(workers, a_kernel_is_timed_at_full_size_only_if_it_obeys_its_length) {
    /* Little enough for the fake's interpreter to fill. */
    g_setenv("FAKE_GPU_FREE_MB", "128", TRUE);
    char *with_length = replaced(replaced(vector_add_with("", ""), "int *c) {", "int *c, int n) {"),
                                 "d + 20)", "d + 20, 10)");
    write_file("mine.cu",
               replaced(with_length, "threadIdx.x;", "threadIdx.x + blockIdx.x * blockDim.x; if (i < n)"));
    Ran ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--time"));
    assert_contains(ran.out, "The optimised kernel on 2097152 elements:\n  yours ");
    assert_contains(ran.out, "\n  reference ");

    write_file("mine.cu", replaced(with_length, "threadIdx.x;", "threadIdx.x; if (i < n)"));
    assert_contains(cudagrade(ARGS("check", "vector-add", "mine.cu", "--time")).out, "on 10 elements");
}

/* Stands in for compute-sanitizer, and does not run the program. */
static void install_sanitizer(const char *memcheck_says) {
    write_file(
        "tools/bin/compute-sanitizer",
        g_strdup_printf(
            "#!/bin/sh\necho '========= COMPUTE-SANITIZER'\n"
            "if [ \"$2\" = memcheck ]; then printf '%s'; else echo '========= ERROR SUMMARY: 0 errors'; fi\n",
            memcheck_says));
    cr_assert_eq(chmod("tools/bin/compute-sanitizer", 0755), 0);
    g_setenv("PATH", g_strconcat(g_canonicalize_filename("tools/bin", NULL), ":", g_getenv("PATH"), NULL),
             TRUE);
}

static const cJSON *cross_check(Ran *ran) {
    *ran = cudagrade(ARGS("check", "vector-add", "mine.cu", "--json", "--cross-check"));
    cr_assert(matches_schema("result", ran->out), "%s", ran->out);
    return cJSON_GetObjectItem(ran->json, "cross_check");
}

Test(workers, a_cross_check_flags_disagreement_and_leaves_the_score) {
    install_sanitizer(
        "========= Invalid read\\n========= LEAK SUMMARY: 0 bytes\\n========= ERROR SUMMARY: 2 errors\\n");
    Ran ran;
    const cJSON *check = cross_check(&ran);
    assert_full_marks(ran);
    cr_assert_str_eq(json_text_at(check, "verdict"), "only-sanitizer", "%s", ran.out);
    const cJSON *memcheck = cJSON_GetArrayItem(cJSON_GetObjectItem(check, "tools"), 0);
    cr_assert(json_int_at(memcheck, "errors") == 2 &&
              g_str_equal(json_text_at(memcheck, "first_error"), "Invalid read"));

    write_file("mine.cu", replaced(vector_add_with("", ""), "cudaFree(d);", ""));
    install_sanitizer("========= ERROR SUMMARY: 0 errors\\n");
    cr_assert_str_eq(json_text_at(cross_check(&ran), "verdict"), "only-cudagrade");

    write_file("mine.cu", replaced(vector_add_with("", ""), "c[i] =", "while (a[i] == a[i]) c[i] ="));
    assert_contains(json_text_at(cross_check(&ran), "reason"), "saw end");
}

Test(workers, a_sum_that_varies_loses_points_only_if_it_is_wrong_on_both_devices) {
    write_file("mine.cu", replaced(read_file(IN_PROJECT("reference/dot-product.cu")), "atomicAdd(result, ",
                                   "atomicAdd(result, 2 * "));
    g_setenv("FAKE_GPU_FAULT", "rounding", TRUE);
    Ran ran = cudagrade(ARGS("check", "dot-product", "mine.cu", "--json", "--device", "gpu"));
    cr_assert(ran.code == 1 && result_has_status(ran.json, OUTCOME_GRADED), "%s", ran.out);
    assert_contains(ran.out, "devices-differ");

    g_setenv("FAKE_GPU_FAULT", "wrong", TRUE);
    ran = cudagrade(ARGS("check", "dot-product", "mine.cu", "--json", "--device", "gpu", "--no-cache"));
    cr_assert(ran.code == 1 && result_has_status(ran.json, OUTCOME_GRADED), "%s", ran.out);
    cr_assert_str_eq(json_text_at(ran.json, "device"), "gpu");
    assert_contains(ran.out, "the result is wrong on both");

    ran = cudagrade(
        ARGS("check", "dot-product", IN_PROJECT("reference/dot-product.cu"), "--json", "--device", "gpu"));
    cr_assert(result_has_status(ran.json, OUTCOME_NEEDS_REVIEW), "%s", ran.out);
}

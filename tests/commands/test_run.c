/* `run`, and through it the runtime model's answers. */
#include "tests/support/support.h"

TestSuite(run, .init = enter_folder, .fini = leave_folder);

static cJSON *report;

/* `body` starts on line 6. SAY prints the name of a status. */
static Ran run_main(const char *top, const char *body) {
    write_file("mine.cu",
               g_strdup_printf("#include <stdio.h>\n#include <stdlib.h>\n"
                               "#define SAY(status) printf(\"%%s \", cudaGetErrorName(status) + 4)\n"
                               "%s\nint main(int argc, char **argv) {\n%s\n}\n",
                               top, body));
    Ran ran = cudagrade(ARGS("run", "mine.cu", "--report", "report.json", "--", "--json", "two words"));
    report = cJSON_Parse(read_file("report.json"));
    return ran;
}

Test(run, passes_arguments_output_and_status_through) {
    Ran ran = run_main("__global__ void hello() { printf(\"gpu %d\\n\", threadIdx.x); }",
                       "hello<<<1, 2>>>(); printf(\"%s|%s|%d\\n\", argv[1], argv[2], getchar());\n"
                       "cudaDeviceSynchronize(); fputs(\"aside\", stderr); return 42;");
    cr_assert_str_eq(ran.out, "--json|two words|-1\ngpu 0\ngpu 1\n");
    cr_assert_str_eq(ran.err, "aside");
    cr_assert_eq(ran.code, 42);
    cr_assert(matches_schema("result", read_file("report.json")));
}

Test(run, only_a_few_pieces_of_each_kind_of_advice_are_printed) {
    GString *body = g_string_new("void *p; cudaMalloc(&p, 4); cudaSetDevice(99);\n");
    for (int line = 0; line < 12; line++)
        g_string_append(body, "cudaMemset(p, 1000, 4);\n");
    Ran ran = run_main("", g_string_append(body, "cudaFree(p);")->str);
    cr_assert_eq(g_strv_length(g_strsplit(ran.err, "advice: line ", 0)) - 1, 1 + 5, "%s", ran.err);
    assert_contains(ran.err, "advice: and 7 more of the kind `memset-value`\n");
    cr_assert_eq(cJSON_GetArraySize(cJSON_GetObjectItem(report, "advice")), 1 + 12);
}

Test(run, findings_go_to_stderr_and_the_report) {
    Ran ran = run_main("", "int *d;\ncudaMalloc(&d, 4);");
    cr_assert(ran.code == 0 && !*ran.out);
    assert_contains(ran.err, "error[leak]: `d` is never freed");
    cr_assert_str_eq(findings_of(report, true), "leak@7");

    ran = run_main("", "oops");
    cr_assert_eq(ran.code, 1);
    cr_assert_str_eq(findings_of(report, true), "compile-error@6");
    assert_refused(cudagrade(ARGS("run", "mine.cu", "--report", "nowhere/report.json")), 2, "cannot write");
    assert_refused(cudagrade(ARGS("run", "mine.cu", "--report", "./mine.cu")), 2, "the program itself");
    assert_contains(read_file("mine.cu"), "oops");
}

Test(run, a_null_pointer_is_put_down_to_an_allocation_of_no_bytes) {
    const char *kernel = "__global__ void set(int *p) { *p = 1; }", *cause = "this asks for 0 bytes";
    assert_contains(run_main(kernel, "int *d; cudaMalloc(&d, 0);\nset<<<1, 1>>>(d);").err, cause);
    assert_contains(
        run_main("", "int *d; cudaMalloc(&d, 0);\ncudaMemcpy(d, &argc, 4, cudaMemcpyDefault);").err, cause);

    Ran ran = run_main("", "int *d; cudaMalloc(&d, 0);\ncudaMemcpy(d + 9, &argc, 4, cudaMemcpyDefault);");
    assert_contains(ran.err, "leads nowhere");
    cr_assert_null(strstr(ran.err, cause), "%s", ran.err);
}

Test(run, a_refused_launch_shows_only_in_the_last_error) {
    Ran ran =
        run_main("__global__ void idle() {}",
                 "idle<<<1, 2000>>>(); SAY(cudaDeviceSynchronize());\n"
                 "printf(\"%d \", cudaPeekAtLastError() != 0); cudaGetLastError(); SAY(cudaGetLastError());");
    cr_assert_str_eq(ran.out, "Success 1 Success ");
    cr_assert_str_eq(findings_of(report, true), "bad-launch@6");
}

Test(run, launch_bounds_cannot_raise_the_limit_on_a_block) {
    run_main("__global__ void __launch_bounds__(2048) idle() {}",
             "idle<<<1, 1024>>>();\nidle<<<1, 2048>>>();");
    cr_assert_str_eq(findings_of(report, true), "bad-launch@7");
}

Test(run, a_kernel_fault_shows_at_the_next_wait_and_stays_until_reset) {
    Ran ran =
        run_main("__global__ void store(int *p) { *p = 1; }",
                 "int *d; store<<<1, 1>>>(0); SAY(cudaGetLastError()); SAY(cudaDeviceSynchronize());\n"
                 "SAY(cudaMalloc(&d, 4)); SAY(cudaDeviceReset()); SAY(cudaMalloc(&d, 4)); cudaFree(d);");
    cr_assert_str_eq(ran.out, "Success ErrorIllegalAddress ErrorIllegalAddress Success Success ");
    cr_assert_str_eq(findings_of(report, true), "invalid-pointer@4");
}

Test(run, a_contradictory_copy_is_reported_even_where_it_works) {
    Ran ran = run_main("", "int *d, h = 7; cudaMalloc(&d, 4);\n"
                           "SAY(cudaMemcpy(d, &h, 4, cudaMemcpyHostToHost));\n"
                           "SAY(cudaMemcpy(&h, d, 4, cudaMemcpyHostToDevice)); cudaFree(d);");
    cr_assert_str_eq(ran.out, "Success ErrorInvalidValue ");
    cr_assert_str_eq(findings_of(report, true), "copy-direction@7 copy-direction@8");
}

Test(run, an_access_policy_is_kept_and_changes_nothing) {
    Ran ran = run_main(
        "__global__ void store(int *p) { *p = 7; }",
        "int *d, h; size_t limit; cudaDeviceProp gpu; cudaStream_t s; cudaStreamAttrValue set, got;\n"
        "cudaMalloc(&d, 4); cudaStreamCreate(&s); cudaGetDeviceProperties(&gpu, 0);\n"
        "cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30);\n"
        "cudaDeviceGetLimit(&limit, cudaLimitPersistingL2CacheSize);\n"
        "set.accessPolicyWindow = {d, 4, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};\n"
        "SAY(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &set));\n"
        "SAY(cudaStreamGetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &got));\n"
        "cudaLaunchAttribute policy = {cudaLaunchAttributeAccessPolicyWindow}; policy.val = got;\n"
        "cudaLaunchConfig_t launch = {1, 1, 0, s, &policy, 1}; cudaLaunchKernelEx(&launch, store, d);\n"
        "SAY(cudaCtxResetPersistingL2Cache()); cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost);\n"
        "printf(\"%d %zu %d %d %g %d\", h, limit, gpu.persistingL2CacheMaxSize, "
        "gpu.accessPolicyMaxWindowSize,\n"
        "       got.accessPolicyWindow.hitRatio, got.accessPolicyWindow.missProp);\n"
        "cudaStreamSetAttribute(s, cudaStreamAttributePriority, &set);");
    cr_assert_str_eq(ran.out, "Success Success Success 7 786432 786432 134217728 0.5 1");
    assert_contains(ran.err, "needs-review: line 18 uses an attribute of a stream");
}

Test(run, memory_that_is_shared_between_processes_needs_review) {
    Ran ran = run_main("#include <sys/mman.h>", "return shm_open(\"slab\", 0, 0) < 0;");
    assert_refused(ran, 3, "line 6 uses shm_open");
}

Test(run, variables_start_from_the_ptx_and_fresh_memory_from_poison) {
    Ran ran =
        run_main("__device__ int table[2] = {3, 4}; __managed__ int total = 5; "
                 "__global__ void sum() { total += table[0] * table[1]; }",
                 "sum<<<1, 1>>>(); cudaDeviceSynchronize();\n"
                 "int *d, h = 0; cudaMalloc(&d, 4); cudaMemcpy(&h, d, 4, cudaMemcpyDefault); cudaFree(d);\n"
                 "printf(\"%d %d\", total, h != 0);");
    cr_assert_str_eq(ran.out, "17 1");
    cr_assert_str_empty(ran.err);
}

Test(run, a_mistake_inside_a_helper_is_shown_at_its_caller) {
    run_main("void get(int **p) { cudaMalloc(p, 4); } void drop(int *p) { cudaFree(p); }",
             "int *x, *y;\nget(&x);\nget(&y);\ndrop(y);\ndrop(y);");
    cr_assert_str_eq(findings_of(report, true), "double-free@10 leak@7");
    assert_contains(cJSON_Print(report), "did you mean `cudaFree(x)`");
}

Test(run, a_huge_line_is_not_searched_for_names) {
    run_main("", g_strdup_printf("int *d; cudaMalloc(&d, 4); // %s", g_strnfill(1000, 'a')));
    assert_contains(cJSON_Print(report), "the memory allocated on line 6 is never freed");
}

Test(run, streams_are_ordered_only_as_cuda_promises) {
    const char *kernel = "__global__ void set(int *p) { *p = 1; }";
    const char *start = "int *d, h; cudaStream_t s; cudaEvent_t e; cudaMalloc(&d, 4); cudaEventCreate(&e);\n"
                        "cudaStreamCreateWithFlags(&s, %s); set<<<1, 1, 0, s>>>(d); %s\n"
                        "cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost); cudaFree(d);";
    run_main(kernel, g_strdup_printf(start, "cudaStreamNonBlocking", ""));
    cr_assert_str_eq(findings_of(report, true), "missing-sync@8");
    run_main(kernel, g_strdup_printf(start, "cudaStreamDefault", ""));
    cr_assert_str_empty(findings_of(report, true));
    run_main(kernel, g_strdup_printf(start, "cudaStreamNonBlocking",
                                     "cudaEventRecord(e, s); cudaStreamWaitEvent(0, e);"));
    cr_assert_str_empty(findings_of(report, true));
}

Test(run, the_host_may_read_but_not_write_what_a_kernel_is_reading) {
    run_main("__global__ void copy(int *to, int *from) { *to = *from; }",
             "int *a, *b; cudaMallocManaged(&a, 4); cudaMallocManaged(&b, 4); *a = 1; copy<<<1, 1>>>(b, a);\n"
             "printf(\"%d\", *a);\n*a = 2;\nfwrite(b, 4, 1, stdout);\ncudaFree(a); cudaFree(b);");
    cr_assert_str_eq(findings_of(report, true), "missing-sync@8 missing-sync@9");
}

Test(run, a_global_may_have_the_name_of_a_function_that_the_shim_stands_in_for) {
    Ran ran = run_main("float signal[2] = {1, 2}; int sigaction = 3;",
                       "printf(\"%g\\n\", signal[1] + sigaction);\n*(volatile int *)0 = 1;");
    cr_assert_str_eq(ran.out, "5\n");
    cr_assert_str_eq(findings_of(report, true), "crash@7");
}

Test(run, clocks_and_random_numbers_repeat) {
    const char *body =
        "std::random_device seed; usleep(999999); sleep(1000); printf(\"%u %ld %ld %ld\", seed(), time(0), "
        "clock(), (long)std::chrono::steady_clock::now().time_since_epoch().count());";
    const char *top = "#include <chrono>\n#include <random>\n#include <unistd.h>";
    Ran ran = run_main(top, body);
    assert_contains(ran.out, " 1700001001 ");
    cr_assert_str_eq(run_main(top, body).out, ran.out);
}

#define CATCHING                                                  \
    "#include <setjmp.h>\n#include <signal.h>\nsigjmp_buf back; " \
    "void escape(int) { siglongjmp(back, 1); } void note(int n) { printf(\"%d \", n); }"

Test(run, a_signal_handler_hides_no_touch_of_device_memory) {
    run_main(
        CATCHING " __global__ void copy(int *to, int *from) { *to = *from; }",
        "int *d, *m; cudaMalloc(&d, 4); cudaMallocManaged(&m, 4); *m = 1; copy<<<1, 1>>>(d, m);\n"
        "signal(SIGSEGV, escape); if (!sigsetjmp(back, 1)) *m = 2;\n"
        "struct sigaction own = {escape}; sigaction(SIGSEGV, &own, 0); if (!sigsetjmp(back, 1)) *d = 2;");
    cr_assert_str_eq(findings_of(report, true), "missing-sync@9 host-touches-device@10");
}

Test(run, handlers_work_but_a_crash_that_one_would_catch_is_left_undecided) {
    Ran ran = run_main(
        CATCHING, "signal(SIGINT, note); raise(SIGINT); raise(SIGINT);\n"
                  "printf(\"%d\\n\", signal(SIGSEGV, note) == SIG_DFL && signal(SIGSEGV, escape) == note);\n"
                  "if (!sigsetjmp(back, 1)) *(volatile int *)0 = 1;");
    cr_assert_str_eq(ran.out, "2 2 1\n");
    cr_assert_eq(ran.code, 3);
    assert_contains(ran.err, "line 10 uses a signal handler to catch a crash");
}

/* copy() has a kernel branch on the last of four values from the host. */
#define COPYING(type)                                                                                       \
    "typedef " type " T; __global__ void look(T *p) { if (p[3] == 1) p[0] = 2; } T *d; "                    \
    "void copy(T *h) { cudaMalloc(&d, 4 * sizeof(T)); cudaMemcpy(d, h, 4 * sizeof(T), cudaMemcpyDefault); " \
    "look<<<1, 1>>>(d); cudaFree(d); }"

Test(run, a_local_value_that_was_never_set_stays_unset_on_the_gpu) {
    Ran ran = run_main(COPYING("int"), "int local[4]; local[0] = local[1] = local[2] = 0; copy(local);");
    cr_assert_str_eq(findings_of(report, false), "uninitialized-read");
    assert_contains(ran.err, "this copies host values that were never set");
}

Test(run, local_bytes_that_were_never_set_stay_unset_too) {
    Ran ran = run_main(COPYING("unsigned char"),
                       "T meant[] = {254, 254, 254, 254}, local[4]; copy(meant);\ncopy(local);");
    assert_contains(ran.err, "7 | copy(local);");
    cr_assert_str_eq(findings_of(report, false), "uninitialized-read");
}

Test(run, words_that_only_look_unset_are_no_mistake) {
    assert_refused(run_main(COPYING("int"), "int local[4]; memset(local, 254, sizeof local); copy(local);"),
                   3, "0xFEFEFEFE on purpose");
    cr_assert_str_empty(findings_of(report, false));
}

Test(run, no_run_of_equal_bytes_is_taken_for_unset_but_fresh_heap_memory_is) {
    Ran ran = run_main(COPYING("unsigned char"),
                       "for (int v = 0; v < 256; v++) { T grey[] = {T(v), T(v), T(v), T(v)}; copy(grey); }\n"
                       "copy((T *)calloc(1 << 20, 1));\ncopy(new T[4]);");
    cr_assert_str_eq(findings_of(report, false), "uninitialized-read");
    assert_contains(ran.err, "8 | copy(new T[4]);");
}

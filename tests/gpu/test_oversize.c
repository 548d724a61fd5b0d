/* Launches that are too large to simulate: a sample without a GPU, and guards on the fake one. */
#include "tests/gpu/on_any_card.h"

#include "harness/build/toolchain.h"

static void use_fake_driver(void) {
    enter_folder();
    g_setenv("LD_LIBRARY_PATH", FAKE_DRIVER_DIR, TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
}

TestSuite(oversize, .init = use_fake_driver, .fini = leave_folder);

Test(oversize, without_a_gpu_a_sample_is_checked_and_there_is_no_verdict) {
    Ran ran = run_oversize("cpu", "race", "998");
    cr_assert_eq(ran.code, 3);
    assert_contains(json_text_at(ran.json, "reason"), "too large to simulate");
    cr_assert_str_eq(findings_of(ran.json, true), oversize_finding("race", "store"));
    assert_contains(read_file("report.json"), "of its 1000 blocks was checked");
}

Test(oversize, a_block_that_waits_for_one_outside_the_sample_is_not_accused) {
    cr_assert_str_empty(findings_of(run_oversize("cpu", "wait", "0").json, false));
}

Test(oversize, it_runs_whole_and_leaves_what_the_interpreter_would) {
    expect_whole_launches_to_match();
}

Test(oversize, the_guards_catch_a_block_outside_the_sample_and_nvidias_assembler_takes_them) {
    g_setenv("FAKE_GPU_PTX", g_canonicalize_filename("guarded.ptx", NULL), TRUE);
    expect_guards_to_catch_mistakes();
    assert_contains(read_file("guarded.ptx"), "cudagrade_workspace");
    const char *nvcc = toolchain_find(DATA_FOLDER "/shim", NULL)->nvcc;
    Ran ran = run_prepared(ARGS(nvcc, "-arch=sm_75", "-cubin", "guarded.ptx"), NULL);
    cr_assert_eq(ran.code, 0, "%s", ran.err);
}

Test(oversize, a_card_that_fails_costs_no_points) {
    g_setenv("FAKE_GPU_FAULT", "error", TRUE);
    cr_assert(result_has_status(run_oversize("gpu", "none", "0").json, OUTCOME_ERROR));
}

Test(oversize, a_large_case_is_graded_on_a_gpu_and_leaves_the_others_standing_without_one) {
    write_timed_course(100, "\"kernel_steps\": 10000");
    Ran ran = check_timed("gpu", "sum = 0", "sum = 0u");
    assert_full_marks(ran);
    assert_contains(ran.out, "partly-checked");

    ran = check_timed("gpu", "sum += host[i]", "sum += mixed(i, rounds)");
    cr_assert_str_eq(findings_of(ran.json, false), "host-computed", "%s", ran.out);

    ran = check_timed("gpu", "sum += host[i]", "sum += host[i] + (rounds > 2)");
    assert_contains(json_text_at(ran.json, "reason"), "only the GPU ran its largest launches");

    ran = check_timed("gpu", "sum += host[i]", "sum += host[i] + 1");
    cr_assert(ran.code == 1 && result_has_status(ran.json, OUTCOME_GRADED), "%s", ran.out);

    ran = check_timed("cpu", "sum = 0", "sum = 0u");
    assert_contains(json_text_at(ran.json, "reason"), "the case `fast` is undecided: the launch of `mix`");
    cr_assert_eq(json_int_at(case_at(ran, 1), "points"), 30, "%s", ran.out);
}

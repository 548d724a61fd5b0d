/* Points for speed. The fake driver's clock counts the interpreter's steps. */
#include "tests/gpu/on_any_card.h"

#include "grader/judge/declared/speed.h"

static void use_timed_course(void) {
    enter_folder();
    g_setenv("LD_LIBRARY_PATH", FAKE_DRIVER_DIR, TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    write_timed_course(20, "");
}

TestSuite(speed, .init = use_timed_course, .fini = leave_folder);

static void expect_undecided(Ran ran, const char *why) {
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_NEEDS_REVIEW), "%s", ran.out);
    assert_contains(json_text_at(ran.json, "reason"), why);
    cr_assert(cJSON_IsNull(cJSON_GetObjectItem(case_at(ran, 0), "points")));
    cr_assert_eq(json_int_at(case_at(ran, 1), "points"), 30);
}

Test(speed, a_slower_kernel_earns_less) {
    cr_assert(matches_schema("result", expect_points_to_follow_speed().out));
    Ran ran =
        cudagrade(ARGS("check", "mix", "mix.cu", "--assignments", "assignments.json", "--device", "gpu"));
    assert_contains(ran.out, " ms, against the reference's ");
}

Test(speed, without_a_gpu_a_right_answer_is_undecided_and_a_wrong_one_earns_nothing) {
    Ran ran = check_timed("cpu", "sum = 0", "sum = 0u");
    expect_undecided(ran, "that needs a GPU");
    cr_assert(matches_schema("result", ran.out) &&
              matches_schema("assignments", read_file("assignments.json")));

    write_file("class/ada/mix.cu", read_file("mix.cu"));
    cudagrade(ARGS("grade", "class", "--assignments", "assignments.json", "--out", "out", "--device", "cpu"));
    const char *page = run_prepared(ARGS("sh", "-c", "cat out/*/ada*.html"), NULL).out;
    assert_contains(page, "fast <b>? / 40</b>");
    assert_contains(page, "small <b>30 / 30</b>");

    ran = check_timed("cpu", "sum += host[i]", "sum += host[i] + (rounds > 2)");
    cr_assert(ran.code == 1 && json_int_at(ran.json, "score") == json_int_at(ran.json, "max_score") - 40,
              "%s", ran.out);

    ran = cudagrade(ARGS("verify", "--device", "cpu"));
    cr_assert_eq(ran.code, 0, "%s", ran.out);
    assert_contains(ran.out, "only a GPU can verify its points for speed");
}

Test(speed, a_time_counts_only_if_the_optimised_kernels_make_the_right_answer) {
    g_setenv("FAKE_GPU_FAULT", "wrong-if-optimised", TRUE);
    expect_undecided(check_timed("gpu", "sum = 0", "sum = 0u"), "fails it when built with optimisation");
    g_unsetenv("FAKE_GPU_FAULT");
    expect_undecided(
        check_timed("gpu", "sum += host[i]", "sum += host[0] == host[1] ? mixed(i, rounds) : host[i]"),
        "even when no kernel runs");
}

Test(speed, noisy_times_are_taken_again_and_then_go_to_review) {
    g_setenv("FAKE_GPU_SLOWING_PERCENT", "30", TRUE);
    expect_undecided(check_timed("gpu", "    mix<<<", "    for (int again = 0; again < 2; again++) mix<<<"),
                     "still vary too much after 9 rounds");
}

Test(speed, noise_matters_only_where_it_moves_the_points) {
    const Case c = {.speed = {1.5, 3}};
    cr_assert(speed_is_settled(&c, (SpeedTimes){2, 2.02}, (SpeedTimes){1, 1.01}));
    cr_assert_not(speed_is_settled(&c, (SpeedTimes){2, 2.4}, (SpeedTimes){1, 1.01}));
    cr_assert_not(speed_is_settled(&c, (SpeedTimes){1.2, 1.6}, (SpeedTimes){1, 1}));
    cr_assert(speed_is_settled(&c, (SpeedTimes){1, 1.4}, (SpeedTimes){1, 2}));
    cr_assert(speed_is_settled(&c, (SpeedTimes){7, 20}, (SpeedTimes){1, 2}));
}

Test(speed, a_scale_that_the_reference_could_not_meet_is_refused) {
    const char *course = read_file("assignments.json");
    const char *const faults[][3] = {
        {"1.5", "0.5", "full_at"}, {"6.5", "1.2", "zero_at"}, {"zero_at", "zero", "zero_at"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        write_file("assignments.json", replaced(course, faults[i][0], faults[i][1]));
        assert_refused(cudagrade(ARGS("list", "--assignments", "assignments.json")), 2, faults[i][2]);
    }
}

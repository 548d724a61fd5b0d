/* `check`, `verify` and `author` on exercises with cases. tests/course holds the right and wrong solutions.
 */
#include <stdio.h>

#include "tests/support/support.h"

TestSuite(cases, .init = enter_folder, .fini = leave_folder);

#define COURSE "course/assignments.json"

static void copy_course(void) {
    cr_assert_eq(run_prepared(ARGS("/bin/cp", "-r", IN_PROJECT("tests/course"), "course"), NULL).code, 0);
}

static Ran check_file(const char *exercise, const char *path) {
    return cudagrade(
        ARGS("check", "--json", "--device", "cpu", "--no-cache", "--assignments", COURSE, exercise, path));
}

static Ran check_changed(const char *exercise, const char *old, const char *new) {
    write_file("mine.cu", replaced(read_file(g_strdup_printf("course/reference/%s.cu", exercise)), old, new));
    return check_file(exercise, "mine.cu");
}

static const cJSON *item(Ran ran, const char *list, int index) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(ran.json, list), index);
}

Test(cases, a_failed_case_shows_its_first_difference_unless_it_is_hidden) {
    copy_course();
    Ran ran = check_changed("gaps", "(n + 127) / 128", "1");
    cr_assert(matches_schema("result", ran.out), "%s", ran.out);
    cr_assert_eq(json_int_at(ran.json, "score"), 40, "%s", ran.out);
    const cJSON *difference = cJSON_GetObjectItem(item(ran, "cases", 1), "difference"),
                *hidden = item(ran, "cases", 2);
    cr_assert_str_eq(json_text_at(difference, "expected"), "the words \"all gaps agree\"");
    assert_contains(json_text_at(difference, "actual"), "gap 128 is");
    cr_assert_str_eq(json_text_at(hidden, "status"), "failed");
    cr_assert(cJSON_IsNull(cJSON_GetObjectItem(hidden, "difference")) && !*json_text_at(hidden, "reason"));
    assert_lacks(ran.out, "6004 bytes");
}

Test(cases, a_memory_mistake_costs_once_and_names_the_students_own_file) {
    copy_course();
    Ran ran = check_changed("gaps", "(i < n)", "(i <= n)");
    cr_assert_eq(json_int_at(ran.json, "score"), 80, "%s", ran.out);
    cr_assert_str_eq(findings_of(ran.json, true), "out-of-bounds@6");
    cr_assert_str_eq(json_text_at(item(ran, "findings", 0), "file"), "mine.cu");
}

Test(cases, a_host_that_takes_over_some_cases_needs_review) {
    copy_course();
    Ran ran =
        check_changed("gaps", "    cudaFree(d_in);",
                      "for (int i = 0; n > 999 && i < n; i++) out[i] = in[i + 1] - in[i];\ncudaFree(d_in);");
    cr_assert_str_eq(json_text_at(ran.json, "status"), "needs-review", "%s", ran.out);
    assert_contains(json_text_at(ran.json, "reason"), "`many`");
}

Test(cases, a_wrong_signature_is_shown_the_right_one) {
    copy_course();
    assert_told(check_changed("energy", "void energy(", "void Energy("), "compile-error",
                "void energy(const float *samples, float *total, size_t count)");
    assert_told(check_changed("gaps", "void gaps(const int *in", "void gaps(int *in"), "compile-error",
                "gaps(int const*, int*, int)");
}

Test(cases, a_table_of_the_known_seeds_answers_earns_nothing) {
    copy_course();
    edit_file(COURSE, "\"points\": 35, \"dimensions\": { \"count\": 1100 }",
              "\"points\": 0, \"dimensions\": { \"count\": 0 }");
    Ran shown = check_changed("energy", "samples[i] * samples[i]", "0.0f");
    const char *answer = json_text_at(cJSON_GetObjectItem(item(shown, "cases", 0), "difference"), "expected");
    Ran ran = check_changed("energy", "atomicAdd(total, samples[i] * samples[i])",
                            g_strdup_printf("atomicExch(total, fabsf(samples[i]) <= 2 ? %s : 0)", answer));
    cr_assert_str_eq(json_text_at(item(ran, "cases", 0), "status"), "failed", "%s", ran.out);
}

Test(cases, a_broken_exercise_is_an_error_and_never_a_zero) {
    copy_course();
    write_file("mine.cu", read_file("course/reference/gaps.cu"));
    edit_file("course/reference/gaps.cu", "(n + 127) / 128", "1");
    Ran ran = check_file("gaps", "mine.cu");
    cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_ERROR), "%s", ran.out);
    assert_contains(ran.err, "reference/gaps.cu fails the case \"some\"");

    edit_file("course/exercises/gaps/driver.cu", "sum += values[i];", "sum += value[i];");
    assert_contains(check_file("gaps", "mine.cu").err, "line 9 of driver.cu");
    cr_assert_eq(remove("course/reference/gaps.cu"), 0);
    cr_assert(result_has_status(check_file("gaps", "mine.cu").json, OUTCOME_NEEDS_REVIEW));

    edit_file("course/exercises/energy/oracle.c", "*(float *)call->outputs[0]",
              "((float *)call->outputs[0])[1]");
    assert_contains(check_file("energy", "course/reference/energy.cu").err,
                    "goes past the 1 value of the output `total`");
    assert_no_scratch_left();
}

Test(cases, verify_shows_the_staffs_own_mistakes) {
    copy_course();
    cr_assert_eq(
        run_prepared(ARGS("/bin/rm", "-r", "course/reference/right", "course/reference/wrong"), NULL).code,
        0);
    Ran ran = cudagrade(ARGS("verify", "--device", "cpu", "--assignments", COURSE, "gaps"));
    cr_assert_eq(ran.code, 0, "%s", ran.out);
    assert_contains(ran.out, "driver.cu:15: leak");
}

Test(cases, the_rubric_can_give_a_share_and_can_ask_for_some_right_result) {
    copy_course();
    edit_file(COURSE, "\"cleanup\": 10", "\"cleanup\": 10, \"partial_result\": true");
    /* 30 of the 270 elements are wrong. */
    const char *slip = "scaled[row] *= entries + (row < 30);";
    cr_assert_eq(json_int_at(check_changed("rows", "scaled[row] *= entries;", slip).json, "score"), 62 + 30);
    edit_file(COURSE, "\"partial_result\": true", "\"needs_result\": true");
    cr_assert_eq(json_int_at(check_changed("rows", "scaled[row] *= entries;", slip).json, "score"), 0);
}

static int vector_add_score(const char *option, const char *sum) {
    write_file(COURSE, replaced(read_file(IN_PROJECT("assignments.json")), "\"builds\": 10,",
                                g_strdup_printf("\"builds\": 10, \"%s\": true,", option)));
    write_file("mine.cu", replaced(read_file(IN_PROJECT("reference/vector-add.cu")), "= a[i] + b[i];", sum));
    return json_int_at(check_file("vector-add", "mine.cu").json, "score");
}

Test(cases, both_options_serve_an_inferred_exercise_too) {
    cr_assert_eq(vector_add_score("needs_result", "= 0;"), 0);
    cr_assert_eq(vector_add_score("needs_result", "= b[i] + a[i];"), 100);
    cr_assert_eq(vector_add_score("partial_result", "= a[i] + b[i] + i % 2;"), 80);
}

Test(cases, each_kind_of_scaffold_verifies_as_it_is) {
    cr_assert_eq(cudagrade(ARGS("author", "filter", "--kind", "function")).code, 0);
    cr_assert_eq(cudagrade(ARGS("author", "weather", "--kind", "program")).code, 0);
    Ran ran = cudagrade(ARGS("verify", "--device", "cpu"));
    assert_contains(ran.out, "Verified 2 exercises, with 7 programs");
    assert_refused(cudagrade(ARGS("author", "other", "--kind", "kernel")), 2, "function or program");
}

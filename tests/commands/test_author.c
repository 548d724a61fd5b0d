/* An instructor's own exercises: `author`, `verify`, and what a broken one does to a student. */
#include <stdio.h>
#include <unistd.h>

#include "tests/support/support.h"

#define ORACLE "exercises/square/oracle.c"
#define REFERENCE "reference/square.cu"
#define WRONG "reference/wrong/square/"

static void enter_new_course(void) {
    enter_folder();
    Ran ran = cudagrade(ARGS("author", "square"));
    cr_assert_eq(ran.code, 0, "%s", ran.err);
}

TestSuite(author, .init = enter_new_course, .fini = leave_folder);

static Ran check_own(const char *path) {
    return cudagrade(ARGS("check", "square", path, "--json", "--assignments", "assignments.json"));
}

Test(author, makes_an_exercise_that_verifies) {
    cr_assert(matches_schema("assignments", read_file("assignments.json")));
    assert_lacks(read_file("exercises/square/README.md"), "my-exercise");
    Ran ran = cudagrade(ARGS("verify"));
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    assert_contains(ran.out, "Verified 1 exercise, with 5 programs");
}

Test(author, adds_to_a_course_and_leaves_the_rest_as_written) {
    edit_file("assignments.json", "\"format\": 1", "\"format\"  :1");
    edit_file("assignments.json", "Square an array", "A ] in a title");
    char *before = read_file("assignments.json");
    cr_assert_eq(cudagrade(ARGS("author", "flip", "--from", "transpose")).code, 0);
    cr_assert(strncmp(read_file("assignments.json"), before, strlen(before) - strlen("\n  ]\n}\n")) == 0);
    assert_contains(cudagrade(ARGS("list", "--assignments", "assignments.json")).out, "flip    Transpose");
    assert_contains(read_file("reference/flip.cu"), "void transpose(");
}

Test(author, a_copy_of_a_built_in_exercise_has_its_rules_and_no_dead_links) {
    cr_assert_eq(cudagrade(ARGS("author", "saxpy")).code, 0);
    assert_contains(read_file("exercises/README.md"), "### Memory safety");
    assert_no_dead_links("exercises");
}

Test(author, overwrites_nothing) {
    char *course = read_file("assignments.json");
    assert_refused(cudagrade(ARGS("author", "square")), 2, "already has an exercise \"square\"");
    assert_refused(cudagrade(ARGS("author", "../up")), 2, "is no id");
    write_file("reference/cube.cu", "my work");
    assert_refused(cudagrade(ARGS("author", "cube")), 2, "reference/cube.cu already exists");
    cr_assert_str_eq(read_file("reference/cube.cu"), "my work");
    cr_assert_str_eq(read_file("assignments.json"), course);
    cr_assert_neq(access("exercises/cube/oracle.c", F_OK), 0);
}

Test(author, new_hands_out_a_starter_with_its_headers) {
    edit_file("exercises/square/starter.cu", "#include <stdio.h>", "#include \"course/given.h\"");
    write_file("exercises/square/course/given.h", "#include <stdio.h>\n");
    assert_refused(cudagrade(ARGS("new", "square")), 2, "add --assignments assignments.json");
    Ran ran = cudagrade(ARGS("new", "square", "--assignments", "assignments.json"));
    assert_contains(ran.out, "cudagrade check square square.cu --assignments assignments.json\n");
    cr_assert_str_eq(read_file("course/given.h"), "#include <stdio.h>\n");
    write_file("course/given.h", "my work");
    cr_assert_eq(cudagrade(ARGS("new", "square", "again.cu", "--assignments", "assignments.json")).code, 0);
    cr_assert_str_eq(read_file("course/given.h"), "my work");
}

Test(author, verify_names_each_program_that_fails) {
    char *reference = read_file(REFERENCE);
    write_file("exercises/square/starter.cu", reference);
    write_file(WRONG "cheat-known-inputs.cu", reference);
    edit_file(WRONG "no-guard.cu", "expect: out-of-bounds", "expect: race");
    edit_file(WRONG "too-few-blocks.cu", "// expect: incomplete-result", "");
    edit_file(REFERENCE, "CHECK(cudaFree(d_a));", "");
    Ran ran = cudagrade(ARGS("verify"));
    cr_assert_eq(ran.code, 1);
    assert_contains(ran.out, "square.cu earns 90 of 100, with leak");
    assert_contains(ran.out, "starter.cu earns 100 untouched");
    assert_contains(ran.out, "cheat-known-inputs.cu earns full marks");
    assert_contains(ran.out, "no-guard.cu expects race at line");
    assert_contains(ran.out,
                    "too-few-blocks.cu has no `// expect: FINDING` comment; it gets incomplete-result");
}

Test(author, verify_refuses_trials_that_catch_too_little) {
    char *oracle = read_file(ORACLE);
    edit_file(ORACLE, "oracle_sum_tolerance(&sum)", "1e6");
    assert_contains(cudagrade(ARGS("verify")).out, "oracle.c would pass an answer of all zeros");
    write_file(ORACLE, replaced(oracle, "b[i], 1)", "b[i], 0)"));
    assert_contains(cudagrade(ARGS("verify")).out, "oracle.c would pass an answer that ignores `b`");
}

Test(author, a_broken_oracle_is_never_a_students_zero) {
    char *oracle = read_file(ORACLE);
    const char *const cases[][3] = {
        {"call->inputs[1]", "call->inputs[2]", "square/oracle.c crashes"},
        {"i < call->size", "i <= call->size", "square/oracle.c writes past the 1000 `float` values"},
        {"(float)sum.value", "sqrtf(b[i])", "must be finite"},
        {"(float)sum.value", "0", "square/oracle.c leaves outputs[0] all zeros"},
        {"c[i] = (float)sum.value", "static int calls; c[i] = calls++",
         "different answers for the same inputs"},
        {"void oracle(", "void orakel(", "cannot load the oracle"},
        {"b[i], 1)", "b[i], -1)", "its reference solution gets `wrong-result` too"}};
    /* A sanitized cudagrade would turn the crash into an exit. */
    g_setenv("ASAN_OPTIONS", "detect_leaks=0:handle_segv=0", TRUE);
    write_file("student.cu", read_file(REFERENCE));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(ORACLE, replaced(oracle, cases[i][0], cases[i][1]));
        Ran ran = check_own("student.cu");
        cr_assert(ran.code == 3 && result_has_status(ran.json, OUTCOME_ERROR), "%s: %s", cases[i][1],
                  ran.out);
        assert_contains(json_text_at(ran.json, "reason"), cases[i][2]);
    }
}

Test(author, a_launch_that_is_too_large_names_its_limit) {
    edit_file("assignments.json", "400000000", "100");
    Ran ran = check_own(REFERENCE);
    cr_assert(result_has_status(ran.json, OUTCOME_NEEDS_REVIEW), "%s", ran.out);
    assert_contains(json_text_at(ran.json, "reason"), " 100 ");
    assert_contains(json_text_at(ran.json, "reason"), "raise `kernel_steps`");
    ran = cudagrade(ARGS("run", REFERENCE, "--limits", "kernel_steps=100"));
    cr_assert_eq(ran.code, 3);
    assert_contains(ran.err, "--limits kernel_steps=N");
    assert_refused(cudagrade(ARGS("run", REFERENCE, "--limits", "kernel_step=100")), 2,
                   "did you mean \"kernel_steps\"");
}

/* 1000 floats, and 128 threads a block: the last warp's guard splits it, and 24 threads are idle. */
Test(author, a_rubric_can_set_each_threshold) {
    edit_file("assignments.json", "\"threads\": \"several\"",
              "\"rubric\": {\"efficiency\": 5}, \"efficiency\": {THRESHOLDS}");
    cr_assert_eq(rename(REFERENCE, "student.cu"), 0);
    char *course = read_file("assignments.json");
    const char *const cases[][2] = {
        {"\"sector_ratio\": 1, \"bank_ratio\": 1, \"idle_share\": 0.024, \"divergent_share\": 0.03125, "
         "\"atomics_per_input\": 0, \"loads_per_input\": 1.5",
         ""},
        {"\"idle_share\": 0.02", "a share of 0.0234 of the threads"},
        {"\"divergent_share\": 0.03", "a share of 0.0312 of the branches"},
        {"\"loads_per_input\": 1.4", "1.5 times on average"},
        {"\"shared_memory\": true", "does not pass through shared memory"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("assignments.json", replaced(course, "THRESHOLDS", cases[i][0]));
        Ran ran = check_own("student.cu");
        cr_assert_eq(json_int_at(ran.json, "score"), i == 0 ? 105 : 100, "%s", ran.out);
        assert_contains(ran.out, cases[i][1]);
    }
}

Test(author, a_maximum_is_held_to_its_ends) {
    char *course = read_file("assignments.json");
    write_file(
        "assignments.json",
        g_strdup_printf("%.*s\"exercises\": [{\"id\": \"square\", \"title\": \"Maximum\", \"size\": 999,"
                        "\"inputs\": [{\"name\": \"a\", \"min\": -1000, \"max\": 1000}], \"output\": "
                        "{\"name\": \"top\", \"shape\": []}}]}",
                        (int)(strstr(course, "\"exercises\"") - course), course));
    write_file(ORACLE, "#include \"oracle.h\"\nvoid oracle(const OracleCall *call) {\n"
                       "const int *a = call->inputs[0]; int *top = call->outputs[0];\n"
                       "for (size_t i = 0; i < call->size; i++) if (i == 0 || a[i] > *top) *top = a[i]; }\n");
    const char *program = "__global__ void k(int *a, int *top) { atomicMax(top, a[threadIdx.x]); }\n"
                          "int main() { int *a, *top; cudaMallocHost(&a, 3996); cudaMallocHost(&top, 4);\n"
                          "for (int i = 0; i < 999; i++) a[i] = 7 + i % 50;\n"
                          "*top = a[0]; k<<<1, 999>>>(a, top); cudaDeviceSynchronize(); }\n";
    write_file(REFERENCE, program);
    cr_assert_eq(points_for(check_own(REFERENCE).json, "result"), 40);
    write_file("student.cu", replaced(program, "1, 999", "1, 998"));
    assert_contains(check_own("student.cu").out, "top should become");
}

Test(author, a_change_to_the_reference_is_a_solution_while_it_applies) {
    cr_assert_eq(run_prepared(ARGS("/bin/rm", "-r", WRONG), NULL).code, 0);
    write_file(WRONG "leaks.diff", "// expect-anywhere: leak\n--- a/square.cu\n+++ b/square.cu\n@@ -1 +1 @@\n"
                                   "-CHECK(cudaFree(d_a));\r\n");
    write_file(WRONG "stale.diff", "// Once it fitted.\n\n-int gone;\n+int here;\n");
    write_file(WRONG "vague.diff", " }\n+int here;\n");
    write_file(WRONG "nowhere.diff", "+int here;\n");
    write_file(WRONG "unmarked.diff", "int here;\n");
    write_file(WRONG "idle.diff", "// expect-anywhere: leak\n");
    Ran ran = cudagrade(ARGS("verify"));
    cr_assert_eq(ran.code, 1);
    assert_contains(ran.out, "wrong      90  leaks.diff: leak at line");
    assert_contains(ran.out, "stale.diff: line 3: the hunk no longer applies");
    assert_contains(ran.out, "vague.diff: line 1: the hunk fits the reference in");
    assert_contains(ran.out, "nowhere.diff: line 1: the hunk only adds");
    assert_contains(ran.out, "unmarked.diff: line 1: a line must start with");
    assert_contains(ran.out, "idle.diff: it changes nothing");
    assert_contains(ran.out, "Not verified: 5 failures");
}

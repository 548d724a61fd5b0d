/* What the zips hold, and run_autograder against this build. clean-root, beside this file, runs setup.sh. */
#include "tests/export/class.h"

#include <unistd.h>

TestSuite(packs, .init = enter_folder, .fini = leave_folder);

/* The built-in course and an exercise of the instructor's, with solutions left where they should not be. */
static void write_course(void) {
    write_file("course/assignments.json", replaced(read_file(IN_PROJECT("assignments.json")),
                                                   "\"id\": \"vector-add\"", "\"id\": \"own-add\""));
    write_file("course/exercises/own-add/README.md", "Add them.");
    write_file("course/exercises/own-add/starter.cu", "int main() {}\n");
    write_file("course/exercises/own-add/oracle.c", "#include \"sum.h\"\n");
    write_file("course/exercises/own-add/sum.h", read_file(IN_PROJECT("exercises/vector-add/oracle.c")));
    for (const char *const *path =
             ARGS("reference/own-add.cu", "reference/wrong/own-add/a.cu", "exercises/own-add/solution.cu",
                  "exercises/own-add/solution.h", "exercises/own-add/answers.md");
         *path; path++)
        write_file(g_strconcat("course/", *path, NULL), "SECRET-OF-THE-COURSE");
}

static void assert_holds_no_solution(const char *zip) {
    char *names = output_of(ARGS("unzip", "-Z1", zip)), *contents = output_of(ARGS("unzip", "-ap", zip));
    cr_assert_not(
        g_regex_match_simple("^[^/\n]+/(reference|tests|template|build)/|(?<!/starter)\\.cu$|\\.git", names,
                             G_REGEX_MULTILINE, 0),
        "%s", names);
    cr_assert_null(strstr(contents, "SECRET-OF-THE-COURSE"));
    cr_assert_null(strstr(contents, read_file(IN_PROJECT("reference/scalar-add.cu"))));
    cr_assert(strstr(contents, read_file(IN_PROJECT("exercises/scalar-add/starter.cu"))));
}

static void unpack_autograder(const char *exercises) {
    write_course();
    succeeded(cudagrade(ARGS("pack", "gradescope", "--assignments", "course/assignments.json", "--exercise",
                             exercises, "--points", "30", "--seed", "77")));
    output_of(ARGS("unzip", "autograder.zip", "-d", "source"));
    output_of(ARGS("rm", "-r", "course"));
    cr_assert(symlink(g_path_get_dirname(CUDAGRADE), "source/cudagrade/build") == 0);
    output_of(ARGS("mkdir", "submission", "results"));
    g_setenv("AUTOGRADER_DIR", g_get_current_dir(), TRUE);
}

static cJSON *run_autograder(void) {
    output_of(ARGS("source/run_autograder"));
    return cJSON_Parse(read_file("results/results.json"));
}

Test(packs, the_autograder_grades_the_instructors_own_course) {
    unpack_autograder("own-add,scalar-add");
    assert_holds_no_solution("autograder.zip");
    cr_assert(g_file_test("source/setup.sh", G_FILE_TEST_IS_EXECUTABLE));
    assert_contains(read_file("source/settings"), "SEED=77\n");
    write_file("submission/lab/Own_Add.cu", vector_add_with("", "int *lost; OK(cudaMalloc(&lost, 4));"));
    cJSON *results = run_autograder();
    cr_assert_eq(json_number_at(results, "score"), 13.5, "%s", cJSON_Print(results));
    assert_contains(json_text_at(results, "output"), "own-add: 90 / 100; leak at line 7");
    assert_contains(json_text_at(results, "output"), "scalar-add: missing");
}

Test(packs, the_autograder_explains_what_it_cannot_grade) {
    unpack_autograder("own-add");
    write_file("submission/report.pdf", "%PDF");
    assert_contains(json_text_at(run_autograder(), "output"), "own-add: missing");
    write_file("submission/one.cu", "int main() {}");
    write_file("submission/two.cu", "int main() { return 0; }");
    cJSON *results = run_autograder();
    cr_assert_not(cJSON_HasObjectItem(results, "score"));
    assert_contains(json_text_at(results, "output"), "two.cu");
}

Test(packs, a_broken_machine_gives_gradescope_no_score) {
    unpack_autograder("own-add");
    write_file("submission/own-add.cu", vector_add_with("", ""));
    write_file("results/results.json", "{\"score\": 30}");
    g_setenv("CUDAGRADE_NVCC", "/bin/false", TRUE);
    assert_contains(run_prepared(ARGS("source/run_autograder"), NULL).err, "/bin/false");
    cr_assert(!g_file_test("results/results.json", G_FILE_TEST_EXISTS) ||
              !cJSON_HasObjectItem(cJSON_Parse(read_file("results/results.json")), "score"));
}

Test(packs, the_student_kit_is_a_buildable_copy_without_solutions) {
    write_course();
    succeeded(cudagrade(ARGS("pack", "student", "--assignments", "course/assignments.json")));
    assert_holds_no_solution("cudagrade-kit.zip");
    output_of(ARGS("unzip", "cudagrade-kit.zip"));
    cr_assert(g_file_test("cudagrade-kit/quickstart", G_FILE_TEST_IS_EXECUTABLE));
    assert_contains(read_file("cudagrade-kit/README.md"), "cudagrade new scalar-add");
    assert_contains(cudagrade(ARGS("list", "--assignments", "cudagrade-kit/assignments.json")).out,
                    "own-add");
    output_of(ARGS("cmake", "-S", "cudagrade-kit", "-B", "build", "-DCUDAGRADE_NVCC=" BUILT_WITH_NVCC));
}

Test(packs, only_the_chosen_exercises_are_packed) {
    succeeded(cudagrade(ARGS("pack", "student", "--exercise", "saxpy", "--out", "kits/a.zip")));
    assert_lacks(output_of(ARGS("unzip", "-Z1", "kits/a.zip")), "vector-add");
    assert_lacks(output_of(ARGS("unzip", "-p", "kits/a.zip", "*/assignments.json")), "vector-add");
}

Test(packs, bad_requests_are_refused) {
    assert_refused(cudagrade(ARGS("pack", "canvas")), 2, "gradescope or student");
    assert_refused(cudagrade(ARGS("pack", "gradescope")), 2, "--exercise");
    assert_refused(cudagrade(ARGS("pack", "student", "--exercise", "saxpi")), 2, "did you mean \"saxpy\"");
    assert_refused(cudagrade(ARGS("pack", "student", "--seed", "2")), 2, "for `pack gradescope`");
    write_course();
    const char *const *pack = ARGS("pack", "student", "--assignments", "course/assignments.json");
    write_file("course/exercises/own-add/oracle.c", "#include \"../common.h\"\n");
    assert_refused(cudagrade(pack), 2, "another folder");
    remove("course/exercises/own-add/starter.cu");
    assert_refused(cudagrade(pack), 2, "starter.cu");
    cr_assert_not(g_file_test("cudagrade-kit.zip", G_FILE_TEST_EXISTS));
}

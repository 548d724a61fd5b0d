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
        g_regex_match_simple("^[^/\n]+/(reference|tests|template|build)/|^(?!.*/starter[./]).*\\.cu$|\\.git",
                             names, G_REGEX_MULTILINE, 0),
        "%s", names);
    cr_assert_null(strstr(contents, "SECRET-OF-THE-COURSE"));
    cr_assert_null(strstr(contents, read_file(IN_PROJECT("reference/scalar-add.cu"))));
    cr_assert(strstr(contents, read_file(IN_PROJECT("exercises/scalar-add/starter.cu"))));
}

static void install_autograder(void) {
    output_of(ARGS("unzip", "autograder.zip", "-d", "source"));
    output_of(ARGS("rm", "-r", "course"));
    cr_assert(symlink(g_path_get_dirname(CUDAGRADE), "source/cudagrade/build") == 0);
    output_of(ARGS("mkdir", "submission", "results"));
    g_setenv("AUTOGRADER_DIR", g_get_current_dir(), TRUE);
}

static void unpack_autograder(const char *exercises) {
    write_course();
    succeeded(cudagrade(ARGS("pack", "gradescope", "--assignments", "course/assignments.json", "--exercise",
                             exercises, "--points", "30", "--seed", "77")));
    install_autograder();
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
    write_file("submission/one.cu", "int main() { return 1; }");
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

Test(packs, a_kit_links_only_to_what_it_holds) {
    succeeded(cudagrade(ARGS("pack", "student", "--exercise", "saxpy", "--out", "one.zip")));
    succeeded(cudagrade(ARGS("pack", "student", "--out", "all.zip")));
    output_of(ARGS("mkdir", "kits"));
    output_of(ARGS("unzip", "one.zip", "*.md", "-d", "kits/one"));
    output_of(ARGS("unzip", "all.zip", "*.md", "-d", "kits/all"));
    assert_no_dead_links("kits");
    assert_contains(read_file("kits/one/cudagrade-kit/exercises/README.md"), "### Memory safety");
    assert_contains(read_file("kits/all/cudagrade-kit/exercises/README.md"), "(histogram/README.md)");
    assert_contains(read_file("kits/one/cudagrade-kit/docs/students.md"), "[Scoring](scoring.md)");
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

#define TRIPLE(step)                                                                                   \
    "__global__ void fill(int *out, int from) { out[threadIdx.x] = from + " step " * threadIdx.x; }\n" \
    "void solve(int *out, int from) { fill<<<1, 32>>>(out, from); }\n"

/* A program that prints a time, with a hidden case whose data lies among the support files. */
static void write_declared_course(const char *first_case) {
    write_file(
        "course/assignments.json",
        g_strdelimit(g_strdup_printf(
                         "{'format': 1, 'exercises': [{'id': 'ramp', 'title': 'Ramp', 'submit': ['ramp.cu', "
                         "'step.h'], 'support': ['lab'], "
                         "'rubric': {'result': 30, 'builds': 0, 'memory-safety': 0, 'error-handling': 0, "
                         "'cleanup': 0}, 'cases': ["
                         "{'id': 'shown', 'points': 10, 'stdin': 'five.txt'%s},"
                         "{'id': 'SECRET-CASE', 'points': 20, 'stdin': 'lab/SECRET.txt', 'hidden': true}]}]}",
                         first_case),
                     "'", '"'));
    write_file("course/exercises/ramp/five.txt", "5");
    write_file("course/exercises/ramp/lab/SECRET.txt", "7");
    write_file(
        "course/exercises/ramp/lab/main.cpp",
        "#include <cuda_runtime_api.h>\n#include <stdio.h>\n#include <time.h>\nvoid solve(int *, int);\n"
        "int main() { int *out, from, got[32]; timespec now; if (scanf(\"%d\", &from) != 1) return 1;\n"
        "cudaMalloc((void **)&out, sizeof got); solve(out, from); cudaMemcpy(got, out, sizeof got, "
        "cudaMemcpyDeviceToHost);\n"
        "clock_gettime(CLOCK_MONOTONIC, &now); printf(\"at %ld\\n\", now.tv_nsec); for (int x : got) "
        "printf(\"%d\\n\", x); }\n");
    write_file("course/exercises/ramp/starter/ramp.cu", "#include \"step.h\"\nvoid solve(int *, int) {}\n");
    write_file("course/exercises/ramp/starter/step.h", "#define STEP 0\n");
    write_file("course/exercises/ramp/starter/Makefile", "all:\n");
    write_file("course/reference/ramp/ramp.cu", "#include \"step.h\"\n" TRIPLE("STEP"));
    write_file("course/reference/ramp/step.h", "#define STEP 3 // SECRET-OF-THE-COURSE\n");
}

Test(packs, a_kit_has_the_visible_cases_with_their_outputs) {
    write_declared_course("");
    succeeded(cudagrade(ARGS("pack", "student", "--assignments", "course/assignments.json")));
    assert_lacks(output_of(ARGS("unzip", "-Z1", "cudagrade-kit.zip")), "SECRET");
    assert_lacks(output_of(ARGS("unzip", "-ap", "cudagrade-kit.zip")), "SECRET-");
    output_of(ARGS("unzip", "cudagrade-kit.zip"));
    output_of(ARGS("rm", "-r", "course"));
    assert_contains(read_file("cudagrade-kit/README.md"), "check ramp ramp.cu step.h\n");
    assert_contains(cJSON_PrintUnformatted(cJSON_Parse(read_file("cudagrade-kit/assignments.json"))),
                    "\"any_words\":[2]");
    output_of(ARGS("cmake", "-S", "cudagrade-kit", "-B", "build", "-DCUDAGRADE_NVCC=" BUILT_WITH_NVCC));

#define IN_KIT "--assignments", "cudagrade-kit/assignments.json"
    assert_contains(cudagrade(ARGS("list", IN_KIT)).out, "Hand in ramp.cu, step.h; 1 case\n");
    Ran started = cudagrade(ARGS("new", "ramp", "mine", IN_KIT));
    assert_contains(started.out, "in mine/: nvcc ramp.cu lab/main.cpp\n");
    assert_contains(started.out, "cudagrade check ramp mine/ramp.cu mine/step.h --assignments");
    cr_assert_str_eq(read_file("mine/Makefile"), "all:\n");
    write_file("mine/ramp.cu", "#include <unistd.h>\n" TRIPLE("3") "int wait = usleep(5000);\n");
    assert_refused(cudagrade(ARGS("new", "ramp", "mine", IN_KIT)), 2, "mine/ramp.cu already exists");
    assert_full_marks(cudagrade(ARGS("check", "ramp", "mine", "--json", IN_KIT)));
    write_file("mine/ramp.cu", TRIPLE("4"));
    cr_assert_eq(cudagrade(ARGS("check", "ramp", "mine", IN_KIT)).code, 1);
}

Test(packs, a_kit_needs_a_visible_case) {
    write_declared_course(", 'hidden': true");
    Ran ran = cudagrade(ARGS("pack", "student", "--assignments", "course/assignments.json"));
    cr_assert_eq(ran.code, 2);
    assert_contains(ran.err, "ramp is left out, because every case");
    assert_lacks(ran.err, "timed");
    write_declared_course(", 'speed': {'full_at': 1, 'zero_at': 2}");
    assert_contains(cudagrade(ARGS("pack", "student", "--assignments", "course/assignments.json")).err,
                    "is hidden or timed");
}

Test(packs, the_autograder_takes_several_files_and_has_the_hidden_cases) {
    write_declared_course("");
    succeeded(cudagrade(ARGS("pack", "gradescope", "--assignments", "course/assignments.json")));
    install_autograder();
    write_file("submission/lab1/ramp.cu", "#include \"step.h\"\n" TRIPLE("STEP"));
    write_file("submission/lab1/step.h", "#define STEP (from == 5 ? 3 : 0)\n");
    write_file("submission/lab1/lab/main.cpp", "#error the student's copy");
    cJSON *results = run_autograder();
    cr_assert_eq(json_number_at(results, "score"), 10, "%s", cJSON_Print(results));
}

Test(packs, a_function_without_a_starter_gets_one_from_its_declaration) {
    output_of(ARGS("cp", "-rL", IN_PROJECT("template"), "course"));
    remove("course/exercises/my-function/starter.cu");
    succeeded(cudagrade(
        ARGS("pack", "student", "--exercise", "my-function", "--assignments", "course/assignments.json")));
    output_of(ARGS("unzip", "cudagrade-kit.zip"));
    succeeded(cudagrade(ARGS("new", "my-function", "mine.cu", IN_KIT)));
    cr_assert_str_eq(
        findings_of(cudagrade(ARGS("check", "my-function", "mine.cu", "--json", IN_KIT)).json, false),
        "wrong-result");
    assert_full_marks(
        cudagrade(ARGS("check", "my-function", "course/reference/my-function.cu", "--json", IN_KIT)));
}

/* An author's mistake in an exercise with cases is named with its field. */
#include <unistd.h>

#include "grader/course/handout.h"
#include "grader/course/submission.h"
#include "grader/course/visible.h"
#include "tests/support/support.h"

TestSuite(declared_course, .init = enter_folder, .fini = leave_folder);

#define ONE_CASE "'cases': [{'id': 'a', 'points': 5, 'dimensions': {'n': 4}}]"
#define ARRAYS "'inputs': [{'name': 'in', 'min': 0, 'max': 1}], 'outputs': ['out'], "
#define FUNCTION(declaration) "'function': '" declaration "', " ARRAYS ONE_CASE
#define SAYS "'cases': [{'id': 'a', 'points': 5, 'expect': {'says': 'ok'}}]"

/* The fields have single quotes, for the reader's sake. */
static Course *course_with(const char *fields, GError **error) {
    write_file("exercises/lab/main.cpp", "int main() {}\n");
    write_file("exercises/lab/data/right.txt", "1\n");
    write_file("secret.txt", "2\n");
    char *text = g_strdup_printf("{'format': 1, 'exercises': [{'id': 'lab', 'title': 'Lab', %s}]}", fields);
    write_file("assignments.json", g_strdelimit(text, "'", '"'));
    return course_read("assignments.json", IN_PROJECT("exercises"), error);
}

static void assert_complaint(const char *fields, const char *words) {
    GError *error = NULL;
    cr_assert_null(course_with(fields, &error), "%s", fields);
    assert_contains(error->message, "assignments.json: exercises[0]");
    assert_contains(error->message, words);
}

Test(declared_course, the_cases_make_the_result_and_the_defaults_may_be_left_out) {
    const Exercise *exercise = course_with(SAYS, NULL)->exercises;
    cr_assert_eq(rubric_points_for(&exercise->rubric, CRITERION_RESULT), 5);
    cr_assert_eq(exercise_max_score(exercise), 65);
    cr_assert(matches_schema("assignments", read_file("assignments.json")));
    cr_assert(matches_schema("assignments", read_file(IN_PROJECT("tests/course/assignments.json"))));
    cr_assert(matches_schema("assignments", read_file(IN_PROJECT("template/assignments.json"))));
    assert_complaint("'rubric': {'result': 40}, " SAYS, "rubric.result must be 5");
}

Test(declared_course, no_path_leaves_the_folder) {
    assert_complaint("'support': ['../../secret.txt'], " SAYS, "support[0] must name something inside");
    assert_complaint("'support': ['/etc/passwd'], " SAYS, "support[0] must name something inside");
    assert_complaint("'submit': ['../lab.cu'], " SAYS, "submit[0] must name something inside");
    assert_complaint("'flags': ['-I../..'], " SAYS, "flags cannot be used");
    assert_complaint("'cases': [{'id': 'a', 'points': 5, 'expect': {'file': 'a/../../b'}}]",
                     "expect.file must name");
    cr_assert_eq(symlink("../../../secret.txt", "exercises/lab/data/link"), 0);
    assert_complaint("'cases': [{'id': 'a', 'points': 5, 'files': ['data']}]", "a link that leaves");
}

Test(declared_course, files_must_exist_and_the_answer_must_stay_outside) {
    assert_complaint("'support': ['main.cpp', 'timer.h'], " SAYS, "support[1] names ./exercises/lab/timer.h");
    assert_complaint("'cases': [{'id': 'a', 'points': 5, 'stdin': 'data'}]", "stdin must name a file");
    assert_complaint(
        "'cases': [{'id': 'a', 'points': 5, 'files': ['data'], 'expect': {'like': 'data/right.txt'}}]",
        "would show to the student's program");
    assert_complaint("'submit': ['main.cpp'], 'support': ['main.cpp'], " SAYS, "would replace the file");
    assert_complaint("'flags': ['--frobnicate'], " SAYS, "--frobnicate");
    write_file("exercises/lab/huge.bin", "");
    cr_assert_eq(truncate("exercises/lab/huge.bin", 65 << 20), 0);
    assert_complaint("'support': ['huge.bin'], " SAYS, "64 MiB");
}

Test(declared_course, the_signature_must_match_the_arrays) {
    cr_assert(course_with(FUNCTION("void f(float const*in, long unsigned int* __restrict__ out, size_t n);"),
                          NULL));
    assert_complaint(FUNCTION("void f(const float *x, float *out, int n)"), "inputs[0].name is \"in\", but");
    assert_complaint(FUNCTION("void f(const float *in, const float *out, int n)"),
                     "cannot write through out");
    assert_complaint(FUNCTION("void f(const float *in, float *out, int m)"), "the parameter m");
    assert_complaint(FUNCTION("void f(const float *in, float *out, float *more)"), "the parameter more");
    assert_complaint(FUNCTION("void f(const float **in, float *out, int n)"),
                     "a number or a pointer to numbers");
    assert_complaint(FUNCTION("void f(const Pixel *in, float *out, int n)"), "\"Pixel\"");
    assert_complaint(FUNCTION("__global__ void f(const float *in, float *out)"), "must run on the host");
    assert_complaint(
        "'function': 'void f(float *out)', 'outputs': [{'name': 'out', 'type': 'int'}], " ONE_CASE,
        "outputs[0].type does not match");
}

static char *with_shape(const char *shape) {
    return g_strdup_printf(
        "'function': 'void f(int *out)', 'outputs': [{'name': 'out', 'shape': %s}], " ONE_CASE, shape);
}

Test(declared_course, a_side_is_arithmetic_on_the_dimensions) {
    const Exercise *exercise = course_with(with_shape("['(n + 3) / 2 - 1', 3, 'n*n']"), NULL)->exercises;
    cr_assert_eq(function_extent(&exercise->function->outputs[0], exercise->cases).count, 96);
    assert_complaint(with_shape("['m']"), "uses \"m\"");
    assert_complaint(with_shape("['n - 5']"), "comes to -1 in the case \"a\"");
    assert_complaint(with_shape("['n +']"), "shape[0] must be a number");
    assert_complaint(with_shape("['n / 0']"), "shape[0] comes to inf");
    assert_complaint(with_shape("[2000000000, 2000000000, 2000000000]"), "limit of 65536 MiB");
}

Test(declared_course, a_students_files_are_found_or_the_message_says_what_was_expected) {
    const Exercise *exercise =
        course_with("'submit': ['src/a.cu', 'b.cu'], 'support': ['main.cpp'], " SAYS, NULL)->exercises;
    write_file("ada/work/A.CU", "#include \"own.cuh\"\n");
    write_file("ada/work/own.cuh", "//\n");
    write_file("ada/main.cpp", "not the staff's\n");
    GError *error = NULL;
    cr_assert_null(submission_read_one(exercise, "ada", &error));
    cr_assert_str_eq(error->message, "there is no b.cu; lab expects the files src/a.cu, b.cu");
    write_file("ada/b.cu", "//\n");
    const SourceSet *set = submission_read_one(exercise, "ada", NULL);
    cr_assert_str_eq(source_set_find(set, "src/a.cu")->name, "work/A.CU");
    cr_assert_str_eq(source_set_find(set, "src/own.cuh")->name, "work/own.cuh");
    cr_assert(source_set_find(set, "main.cpp")->is_staffs);
    write_file("ada/old/a.cu", "//\n");
    error = NULL;
    cr_assert_null(submission_read_one(exercise, "ada", &error));
    assert_contains(error->message, "could be any of old/a.cu, work/A.CU");
}

#define EFFICIENCY(fields) "'rubric': {'efficiency': 7}, 'efficiency': {" fields "}, "
#define COPY FUNCTION("void f(const int *in, int *out, int n)")

Test(declared_course, efficiency_needs_thresholds_that_can_be_measured) {
    const Exercise *exercise =
        course_with(EFFICIENCY("'warp_shuffles': true, 'overlap': 0.3") "'week': 3, " SAYS, NULL)->exercises;
    cr_assert(exercise->thresholds.needs[TECHNIQUE_WARP_SHUFFLES] && exercise->week == 3);
    cr_assert_eq(exercise_max_score(exercise), 72);
    cr_assert(matches_schema("assignments", read_file("assignments.json")));
    assert_complaint("'rubric': {'efficiency': 7}, " SAYS, "rubric.efficiency must be 0");
    assert_complaint(EFFICIENCY("'case': 'a'") SAYS, "efficiency must set a threshold");
    assert_complaint(EFFICIENCY("'loads_per_input': 2") SAYS, "loads_per_input needs a `function`");
    assert_complaint(EFFICIENCY("'parallelism': 2, 'case': 'b'") COPY, "efficiency.case is \"b\", but");
    assert_complaint(replaced(EFFICIENCY("'parallelism': 2") COPY, "'points'", "'hidden': true, 'points'"),
                     "efficiency needs a case that is not hidden");
    assert_complaint(replaced(COPY, "'min'", "'memory': 'host', 'min'"), "inputs[0].memory must be");
}

#define THEN_TIMED \
    "{'n': 4}}, {'id': 'b', 'points': 5, 'speed': {'full_at': 1, 'zero_at': 2}, 'dimensions': {'n': 99}}"

Test(declared_course, a_kit_measures_the_staffs_case_or_none) {
    static const struct {
        const char *fields;
        int points;
    } courses[] = {{EFFICIENCY("'parallelism': 2, 'case': 'a'") COPY, 7},
                   {EFFICIENCY("'parallelism': 2, 'case': 'b'") COPY, 0},
                   {EFFICIENCY("'parallelism': 2") COPY, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(courses); i++) {
        const Course *whole = course_with(replaced(courses[i].fields, "{'n': 4}}", THEN_TIMED), NULL);
        cJSON *document = cJSON_Duplicate(whole->document, true);
        visible_keep_cases(cJSON_GetObjectItem(document, "exercises")->child, whole->exercises,
                           case_is_for_students);
        GError *error = NULL;
        const Course *kit = course_of_document(document, "assignments.json", IN_PROJECT("exercises"), &error);
        cr_assert(kit, "%s", error->message);
        cr_assert_eq(rubric_points_for(&kit->exercises->rubric, CRITERION_EFFICIENCY), courses[i].points);
    }
}

static const char *starter_for(const char *fields) {
    return source_text(source_set_at(handout_read(course_with(fields, NULL)->exercises, NULL), 0));
}

Test(declared_course, a_starter_from_the_declaration_says_where_the_arrays_lie) {
    assert_contains(starter_for(COPY), "// Every pointer is to device memory.\nvoid f(");
    assert_contains(starter_for(replaced(COPY, "'min'", "'memory': 'pinned', 'min'")),
                    "// In pinned host memory: in\n// Every other pointer");
}

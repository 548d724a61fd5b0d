/* Finding the files of declared exercises in a download. */
#include "grader/course/submission.h"
#include "tests/intake/downloads.h"

#define CASES "'cases': [{'id': 'only', 'points': 10, 'expect': {'says': 'right'}}]"
#define REPLACED "'the staff's file of this name is used in its place'"

static void write_course(void) {
    enter_folder();
    write_file(
        "course.json",
        g_strdelimit(
            g_strdup("{'format': 1, 'exercises': ["
                     "{'id': 'sum', 'title': 'T', 'support': ['main.cu', 'lib'], 'flags': ['-Ilib'], " CASES
                     "},"
                     "{'id': 'mp1', 'title': 'T', 'submit': ['template.cu'], " CASES "},"
                     "{'id': 'mp2', 'title': 'T', 'submit': ['template.cu'], " CASES "},"
                     "{'id': 'pair', 'title': 'T', 'submit': ['src/gpu.cu', 'src/host.cpp', 'notes.md'], "
                     "'flags': ['-Iinclude'], " CASES "}]}"),
            "'", '"'));
    write_folder("exercises", ARGS("sum/main.cu", "the driver", "sum/lib/lib.h", "the library",
                                   "sum/starter.cu", "to do", "mp1/", "", "mp2/", "", "pair/", ""));
}

TestSuite(declared, .init = write_course, .fini = leave_folder);

static Planned plan_of(const char *exercises, const char *const *files) {
    write_archive("download.zip", files);
    return plan_for("download.zip", (Asked){.exercises = exercises, .course = "course.json"});
}

/* "NAME@PATH" for each of the student's files that is read from the copy. Each must lie under its name. */
static char *read_back(Planned planned, int index) {
    const cJSON *result = cJSON_GetArrayItem(cJSON_GetObjectItem(planned.plan, "results"), index);
    const Exercise *exercise =
        course_find(course_read("course.json", "none", NULL), json_text_at(result, "exercise"), NULL);
    const SourceSet *set = submission_read_one(
        exercise,
        g_build_filename("out", json_text_at(cJSON_GetObjectItem(result, "submission"), "source"), NULL),
        NULL);
    cr_assert_not_null(set, "%s", planned.table);
    cr_assert_str_eq(source_set_at(set, 0)->name, json_text_at(result, "file"));
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < set->files->len; i++) {
        const SourceFile *file = source_set_at(set, i);
        if (file->is_staffs)
            continue;
        cr_assert_str_eq(copied(planned, index, file->name), g_bytes_get_data(file->bytes, NULL));
        g_string_append_printf(names, "%s%s@%s", i ? " " : "", file->name, file->path);
    }
    return names->str;
}

#define assert_read_back(planned, index, expected) \
    cr_assert_str_eq(read_back(planned, index), expected, "%s", read_back(planned, index))

Test(declared, canvas_renames_files_and_the_staffs_replace_copies) {
    Planned planned = plan_of(
        NULL, ARGS("a_1_10_Sum-1.cu", "#include \"lib.h\"\n#include \"more.cu\"\n#include <thrust/scan.h>",
                   "a_1_11_main-2.cu", "edited", "a_1_12_lib.h", "edited", "a_1_13_more-1.cu", "more",
                   "a_1_14_scan.h", "not Thrust's", "b_2_20_mine.cu", "b", "b_2_21_main.cu", "edited",
                   "c_3_30_main.cu", "edited", "d_4_40_sum.cpp", "d", "e_5_50_sum.cu", "e", "e_5_51_sum-1.cu",
                   "again"));
    assert_table(planned,
                 "1 sum: a_1_10_Sum-1.cu\n2 sum: b_2_20_mine.cu\n"
                 "3 sum: (missing) there is no sum.cu; sum expects the file sum.cu\n"
                 "4 sum: (review) there is no sum.cu, only d_4_40_sum.cpp; sum expects the file sum.cu\n"
                 "5 sum: (review) several files could be sum.cu: e_5_50_sum.cu, e_5_51_sum-1.cu\n");
    assert_read_back(planned, 0, "Sum.cu@sum.cu more.cu@more.cu");
    assert_read_back(planned, 1, "mine.cu@sum.cu");
    assert_json(planned.plan, "results.0.companions", "");
    assert_json(planned.plan, "ignored.0", "{'path':'a_1_11_main-2.cu','reason':" REPLACED ",'student':'1'}");
    assert_json(planned.plan, "ignored.1", "{'path':'a_1_12_lib.h','reason':" REPLACED ",'student':'1'}");
}

Test(declared, several_files_come_from_a_zip_or_one_by_one) {
    write_archive("lab.zip", ARGS("lab/src/GPU.cu", "#include <own/a.h>\n#include \"../include/b.h\"",
                                  "lab/src/host.cpp", "host", "lab/notes.md", "notes", "lab/include/own/a.h",
                                  "a", "lab/include/b.h", "b", "lab/old/b.h", "old", "lab/Makefile", "all:"));
    Planned planned = plan_of("pair", ARGS("Lab_a_attempt_2030-01-01-09-00-00_lab.zip", "@lab.zip",
                                           "Lab_b_attempt_2030-01-01-09-00-00_gpu.cu", "old",
                                           "Lab_b_attempt_2030-01-01-09-00-00_host.cpp", "#include \"b.h\"",
                                           "Lab_b_attempt_2030-01-01-09-00-00_notes.md", "notes",
                                           "Lab_b_attempt_2030-01-01-09-00-00_b.h", "b",
                                           "Lab_b_attempt_2030-01-02-09-00-00_gpu.cu", "new",
                                           "Lab_c_attempt_2030-01-01-09-00-00_gpu.cu", "c",
                                           "Lab_c_attempt_2030-01-01-09-00-00_notes.md", "c"));
    assert_contains(planned.table, "c pair: (missing) there is no src/host.cpp; pair expects the files "
                                   "src/gpu.cu, src/host.cpp, notes.md\n");
    assert_read_back(planned, 0,
                     "src/GPU.cu@src/gpu.cu src/host.cpp@src/host.cpp notes.md@notes.md "
                     "include/own/a.h@include/own/a.h include/b.h@include/b.h");
    cr_assert_str_eq(copied(planned, 0, "include/b.h"), "b");
    assert_read_back(planned, 1,
                     "src/gpu.cu@src/gpu.cu src/host.cpp@src/host.cpp notes.md@notes.md src/b.h@src/b.h");
    cr_assert_str_eq(copied(planned, 1, "src/gpu.cu"), "new");
    assert_json(planned.plan, "results.1.submission.submitted_at", "'2030-01-02T09:00:00'");
}

Test(declared, a_name_that_two_exercises_share_is_settled_by_its_folder_or_by_asking) {
    const char *const *files = ARGS("a/MP1/template.cu", "same", "a/MP2/template.cu", "same", "b/template.cu",
                                    "b", "c/MP2/template.cu", "c");
    Planned planned = plan_of(NULL, files);
    assert_table(planned, "a mp1: a/MP1/template.cu\na mp2: a/MP2/template.cu\nc mp2: c/MP2/template.cu\n");
    cr_assert_str_neq(json_at(planned.plan, "results.0.submission.source"),
                      json_at(planned.plan, "results.1.submission.source"));
    assert_contains(json_at(planned.plan, "ignored.0.reason"), "could be for mp1 or for mp2");
    assert_table(plan_of("mp1", files),
                 "a mp1: a/MP1/template.cu\nb mp1: b/template.cu\n"
                 "c mp1: (missing) there is no template.cu; mp1 expects the file template.cu\n");
    assert_contains(plan_of("mp1,mp2", files).table,
                    "b mp2: (review) b/template.cu could be for mp2 or for mp1");
    assert_contains(plan_of(NULL, ARGS("a_1_10_template.cu", "a", "b_2_20_template.cu", "b")).refusal,
                    "--exercise");
}

Test(declared, a_repository_may_hold_the_staffs_files_and_the_starter) {
    Planned planned =
        plan_of("sum", ARGS("a/exercises/sum/starter/sum.cu", "to do", "a/exercises/sum/main.cu",
                            "the driver", "a/work/sum.cu", "a", "a/samples/hello.cu", "hello",
                            "b/handout/sum.cu", "to do", "b/work/sum.cu", "b", "c/sum.cu", "to do",
                            "c/mine.cu", "c", "d/reference/sum.cu", "the staff's"));
    assert_table(planned, "a sum: a/work/sum.cu\nb sum: b/work/sum.cu\n"
                          "c sum: c/mine.cu\n"
                          "d sum: (review) d/reference/sum.cu lies in a folder that may be the staff's\n");
    assert_json(planned.plan, "results.0.companions", "'a/samples/hello.cu'");
}

#define KERNEL "__global__ void k() {}"

Test(declared, an_untouched_starter_is_graded_only_when_there_is_nothing_else) {
    write_folder("exercises/pair/starter", ARGS("src/gpu.cu", "gpu to do", "src/host.cpp", "host to do",
                                                "notes.md", "notes", "check.cu", "given"));
    assert_table(
        plan_of("sum,pair", ARGS("a/sum.cu", "to  do\r\n", "a/mine.cu", "a", "a/src/gpu.cu", "gpu to do",
                                 "a/src/host.cpp", "a", "a/notes.md", "a", "b/sum/sum.cu", "to do",
                                 "b/pair/src/gpu.cu", "gpu to do", "b/pair/src/gpu_final.cu", "b",
                                 "b/pair/src/host.cpp", "b", "b/pair/notes.md", "b")),
        "a sum: (review) a/sum.cu is the untouched starter, but a/mine.cu could be meant instead\n"
        "a pair: a/src/gpu.cu\nb sum: b/sum/sum.cu\n"
        "b pair: (review) b/pair/src/gpu.cu is the untouched starter, but b/pair/src/gpu_final.cu could be "
        "meant instead\n");
    assert_table(plan_of("pair", ARGS("a/src/gpu.cu", "gpu to do", "a/src/host.cpp", "host to do",
                                      "a/notes.md", "notes", "a/check.cu", "edited")),
                 "a pair: a/src/gpu.cu\n");
}

Test(declared, a_starter_whose_header_was_edited_does_not_give_way) {
    write_folder("exercises/mp1/starter", ARGS("template.cu", "#include \"k.h\"", "k.h", "to do"));
    assert_table(
        plan_of("mp1", ARGS("a/template.cu", "#include \"k.h\"", "a/k.h", "done", "a/hello.cu", "a",
                            "b/template.cu", "#include \"k.h\"", "b/k.h", "to do", "b/mine.cu", "b")),
        "a mp1: (review) a/template.cu is the untouched starter, but a/hello.cu could be meant instead\nb "
        "mp1: b/mine.cu\n");
}

Test(declared, a_later_attempt_in_another_form_is_graded_or_asked_about) {
    Planned planned = plan_of(
        "mp1", ARGS("Lab_a_attempt_2030-01-01-09-00-00_template.cu", "old",
                    "Lab_a_attempt_2030-01-02-09-00-00_template.txt", KERNEL,
                    "Lab_b_attempt_2030-01-01-09-00-00_template.cu", "old",
                    "Lab_b_attempt_2030-01-02-09-00-00_template.cpp", KERNEL,
                    "Lab_c_attempt_2030-01-01-09-00-00_template.cu", "old",
                    "Lab_c_attempt_2030-01-02-09-00-00_lab.ipynb",
                    "{\"cells\": [{\"cell_type\": \"code\", \"source\": \"%%writefile template.cu\\nnew\"}]}",
                    "Lab_d_attempt_2030-01-01-09-00-00_template.cu", "d",
                    "Lab_d_attempt_2030-01-01-09-00-00_template.txt", KERNEL));
    assert_table(planned,
                 "a mp1: Lab_a_attempt_2030-01-02-09-00-00_template.txt\n"
                 "b mp1: (review) Lab_b_attempt_2030-01-02-09-00-00_template.cpp was handed in after "
                 "Lab_b_attempt_2030-01-01-09-00-00_template.cu, and could be meant instead\n"
                 "c mp1: Lab_c_attempt_2030-01-02-09-00-00_lab.ipynb/template.cu\n"
                 "d mp1: Lab_d_attempt_2030-01-01-09-00-00_template.cu\n");
    assert_read_back(planned, 0, "template.txt@template.cu");
}

Test(declared, a_notebook_that_is_asked_for_is_taken_whole) {
    write_file("course.json", replaced(read_file("course.json"), "notes.md", "notes.ipynb"));
    Planned planned = plan_of("pair", ARGS("a/src/gpu.cu", "a", "a/src/host.cpp", "a", "a/notes.ipynb",
                                           "{\"cells\": []}", "b/notes.md", "b"));
    cr_assert_str_eq(copied(planned, 0, "notes.ipynb"), "{\"cells\": []}");
}

Test(declared, a_common_name_is_settled_by_the_file_beside_it) {
    Planned planned =
        plan_of("pair", ARGS("a/hw1/notes.md", "first", "a/hw2/notes.md", "second", "a/hw2/src/gpu.cu", "gpu",
                             "a/hw2/src/host.cpp", "host", "b/notes.md", "b"));
    cr_assert_str_eq(copied(planned, 0, "notes.md"), "second");
}

Test(declared, a_starter_in_a_copy_of_the_course_is_not_work) {
    assert_table(plan_of(NULL, ARGS("a/exercises/sum/starter.cu", "to do", "a/mp1/template.cu", "a",
                                    "b/sum/starter.cu", "done")),
                 "a mp1: a/mp1/template.cu\nb sum: b/sum/starter.cu\n");
}

Test(declared, nobody_gets_another_students_file) {
    Planned planned = plan_of(
        "sum", ARGS("a.cu", "#include \"b.cu\"\n#include \"c.cpp\"\n#include \"d/own.h\"\n#include \"all.h\"",
                    "all.h", "shared", "b.cu", "b", "c.cpp", "c", "d/own.h", "d", "e/sum.cu",
                    "#include \"../d/own.h\"\n#include \"own.h\""));
    assert_read_back(planned, 0, "a.cu@sum.cu all.h@all.h");
    assert_read_back(planned, 3, "sum.cu@sum.cu");
}

Test(declared, one_students_folder_is_not_taken_for_the_class) {
    assert_table(plan_of("mp1", ARGS("a/MP1/template.cu", "a", "a/MP2/template.cu", "b")),
                 "a mp1: a/MP1/template.cu\n");
}

#define FILL                                                                          \
    "__global__ void fill(int *out) { out[threadIdx.x] = 3 * threadIdx.x + STEP; }\n" \
    "void solve(int *out) { fill<<<1, 32>>>(out); }\n"

Test(declared, shards_grade_them_and_the_reference_is_run_only_when_needed) {
    write_file("course.json",
               g_strdelimit(g_strdup("{'format': 1, 'exercises': [{'id': 'sum', 'title': 'T', 'submit': "
                                     "['sum.cu', 'step.h'], 'support': ['main.cpp'], "
                                     "'cases': [{'id': 'only', 'points': 10}]}]}"),
                            "'", '"'));
    write_file("exercises/sum/main.cpp",
               "#include <cuda_runtime_api.h>\n#include <stdio.h>\nvoid solve(int *);\n"
               "int main() { int *out, got[32]; cudaMalloc((void **)&out, sizeof got); solve(out);\n"
               "cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost); for (int x : got) "
               "printf(\"%d\\n\", x); cudaFree(out); }\n");
    write_folder("reference/sum", ARGS("sum.cu", "#include \"step.h\"\n" FILL, "step.h", "#define STEP 1"));
    write_folder("class", ARGS("a/sum.cu", "@reference/sum/sum.cu", "a/Step.h", "#define STEP 1 // mine",
                               "b/sum.cu", "@reference/sum/sum.cu", "b/step.h", "#define STEP 2"));
#define GRADE "grade", "class", "--out", "out", "--assignments", "course.json", "--device", "cpu"
    cr_assert_eq(cudagrade(ARGS(GRADE, "--shard", "1/2")).code, 0);
    cr_assert_eq(cudagrade(ARGS("merge", "out")).code, 0);
    cJSON *scores = checked_scores();
    assert_json(scores, "results.0.files", "['sum.cu','Step.h']");
    assert_json(scores, "results.0.cases.0.status", "'passed'");
    assert_json(scores, "results.1.cases.0.status", "'failed'");
    assert_contains(cudagrade(ARGS(GRADE)).out, "2 unchanged results were kept");

    char *before = read_file("out/scores.json");
    write_file("reference/sum/step.h", "#error broken");
    assert_refused(cudagrade(ARGS(GRADE)), 3, "the exercise is at fault");
    cr_assert_str_eq(read_file("out/scores.json"), before);
    write_folder("nobody", ARGS("a/sum.cu", "half of it"));
    cr_assert_eq(cudagrade(ARGS("grade", "nobody", "--out", "other", "--assignments", "course.json")).code,
                 0);
}

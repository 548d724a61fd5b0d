/* Starters, later attempts, and programs that come in something other than a .cu file. */
#include "tests/intake/downloads.h"

TestSuite(other_work, .init = enter_folder, .fini = leave_folder);

#define STARTER "@" IN_PROJECT("exercises/vector-add/starter.cu")
#define PROGRAM "#include <stdio.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
#define EARLY "Lab_a_attempt_2030-01-01-09-00-00"
#define LATER "Lab_a_attempt_2030-01-02-09-00-00"
#define NOTEBOOK(source) "{\"cells\": [{\"cell_type\": \"code\", \"source\": \"" source "\"}]}"

static Planned plan_of(const char *const *files) {
    write_archive("download.zip", files);
    return plan_for("download.zip", (Asked){.exercises = "vector-add"});
}

Test(other_work, an_untouched_starter_gives_way) {
    char *starter = read_file(IN_PROJECT("exercises/vector-add/starter.cu"));
    g_autoptr(GString) resaved = g_string_new(starter);
    g_string_replace(resaved, "\n", " \r\n", 0);
    g_string_replace(resaved, "    ", "\t", 0);
    g_string_prepend(resaved, "\xEF\xBB\xBF// Mei Lim\r\n");
    Planned planned =
        plan_of(ARGS("a/vector-add.cu", resaved->str, "a/src/mine.cu", "a", "b/vector-add.cu", STARTER,
                     "b/copy.cu", STARTER, "c/vector-add.cu", replaced(starter, "N 10", "N 11"), "c/other.cu",
                     "c", "d/vector-add.cu", STARTER, "d/one.cu", "1", "d/two.cu", "2", "e/vector-add.cu",
                     STARTER, "e/examples/add.cu", "the staff's", "f/vector-add.cu", STARTER, "f/mine.txt",
                     PROGRAM, "g/vector-add.cu", STARTER, "g/mine.zip", "damaged"));
    cr_assert(
        g_str_has_prefix(
            planned.table,
            "a vector-add: a/src/mine.cu\nb vector-add: b/vector-add.cu\nc vector-add: c/vector-add.cu\n"
            "d vector-add: (review) several files could be the one to grade: d/one.cu, d/two.cu\n"
            "e vector-add: (review) e/vector-add.cu is the untouched starter, but e/examples/add.cu could be "
            "meant instead\n"
            "f vector-add: f/mine.txt\n"
            "g vector-add: (review) g/vector-add.cu is the untouched starter, but g/mine.zip could be"),
        "%s", planned.table);
    assert_json(planned.plan, "ignored.0.reason", "'it is the untouched starter of vector-add'");
    assert_contains(
        plan_for("download.zip", (Asked){0}).table,
        "a vector-add: (review) there is no vector-add.cu besides the untouched starter, but a/src/mine.cu");
    assert_contains(plan_of(ARGS(EARLY "_mine.cu", "a", LATER "_vector-add.cu", STARTER)).table,
                    "is the untouched starter, but " EARLY "_mine.cu could be meant instead");
}

Test(other_work, a_source_named_after_an_exercise_outside_the_assignment_rivals_a_starter) {
    Planned planned =
        plan_of(ARGS("a/vector-add.cu", STARTER, "a/saxpy.cu", "a", "b/vector-add.cu", STARTER, "b/saxpy.cu",
                     "@" IN_PROJECT("exercises/saxpy/starter.cu"), "c/vector-add.cu", STARTER,
                     "c/saxpy/saxpy.cu", "c", "d/vector-add.cu", "d", "d/saxpy.cu", "d too"));
    assert_table(
        planned,
        "a vector-add: (review) a/vector-add.cu is the untouched starter, but a/saxpy.cu could be meant "
        "instead\n"
        "b vector-add: b/vector-add.cu\nc vector-add: c/vector-add.cu\nd vector-add: d/vector-add.cu\n");
    assert_contains(plan_for("download.zip", (Asked){.exercises = "vector-add,stencil"}).table,
                    "a vector-add: (review)");
    const char *each_for_its_own = "a vector-add: a/vector-add.cu\na saxpy: a/saxpy.cu\n";
    assert_contains(plan_for("download.zip", (Asked){.exercises = "vector-add,saxpy"}).table,
                    each_for_its_own);
    assert_contains(plan_for("download.zip", (Asked){0}).table, each_for_its_own);
}

typedef enum { GRADED, ASKED, NOTED } Fate;

Test(other_work, a_later_attempt_is_graded_asked_about_or_noted) {
    static const struct {
        const char *name, *text;
        Fate fate;
    } attempts[] = {
        {LATER "_vector-add.txt", PROGRAM, GRADED},
        {LATER "_lab.cu.txt", "new", GRADED},
        {LATER "_Lab 2.TXT", "\xEF\xBB\xBF\r\n%%cuda\r\n" PROGRAM, GRADED},
        {LATER "_main.cpp", PROGRAM, GRADED},
        {LATER "_main.c", "/* caf\xE9 */\n" PROGRAM, GRADED},
        {LATER "_lab.ipynb", NOTEBOOK("%%cuda\\nnew"), GRADED},
        {LATER "_lab.txt", "Name: Mei Lim\n" PROGRAM, ASKED},
        {LATER "_main.cpp", "int main() {}", ASKED},
        {LATER "_vector-add.cpp", "new", ASKED},
        {LATER "_vector-add.cu~", "new", ASKED},
        {LATER "_lab.cuh", PROGRAM, ASKED},
        {LATER "_lab", PROGRAM, ASKED},
        {LATER "_lab.py", "# %%cuda\n# __global__ void k() {}\n# int main() {}", ASKED},
        {LATER "_lab.html", "<p>__global__ void k() {}</p><p>int&nbsp;main() {}</p>", ASKED},
        {LATER "_report.md", "My `__global__` function is fast.", NOTED},
        {LATER "_README.md", PROGRAM, NOTED},
        {LATER "_lab.cu.pdf", "pdf", ASKED},
        {LATER "_lab.rar", "damaged", ASKED},
        {LATER "_lab.ipynb", "{\"cells\": [", ASKED},
        {LATER "_lab.ipynb", NOTEBOOK("SourceModule('__global__ void k() {}')"), ASKED},
        {LATER ".txt", "Name: Mei (a)\nSubmission Field:\n" PROGRAM, ASKED},
        {LATER ".txt", "Name: Mei (a)\nComments:\nSorry for the delay.", NOTED},
        {LATER "_vector-add.txt", "a report", NOTED},
        {LATER "_report.pdf", "pdf", NOTED},
        {LATER "_plots.ipynb", NOTEBOOK("import numpy"), NOTED},
        {LATER "_saxpy.cu", "misnamed, perhaps", NOTED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
        Planned planned = plan_of(ARGS(EARLY "_vector-add.cu", "old", attempts[i].name, attempts[i].text));
        Fate fate = strstr(planned.table, "(review)") ? ASKED : strstr(planned.table, EARLY) ? NOTED : GRADED;
        cr_expect_eq(fate, attempts[i].fate, "%s: %s", attempts[i].name, planned.table);
        assert_contains(fate == NOTED ? json_at(planned.plan, "results.0.submission.passed_over")
                                      : planned.table,
                        attempts[i].name);
    }
}

Test(other_work, a_source_beats_other_forms_and_a_different_one_is_noted) {
    Planned planned =
        plan_of(ARGS("a/add.cu", "same", "a/lab.ipynb", NOTEBOOK("%%writefile add.cu\\nsame\\n"), "b/add.cu",
                     "one", "b/lab.ipynb", NOTEBOOK("%%cuda\\nanother"), "c/hello.cu", "hello", "c/lab.ipynb",
                     NOTEBOOK("%%cudagrade vector-add\\nc"), "d/add.cu", "d", "d/vector-add.txt", PROGRAM,
                     "e.ipynb", NOTEBOOK("%%cu\\ne")));
    assert_table(planned,
                 "a vector-add: a/add.cu\nb vector-add: b/add.cu\nc vector-add: c/lab.ipynb/vector-add.cu\n"
                 "d vector-add: d/add.cu\ne vector-add: e.ipynb/cell-1.cu\n");
    assert_json(planned.plan, "results.0.submission.passed_over", "");
    assert_json(planned.plan, "results.1.submission.passed_over", "['b/lab.ipynb/cell-1.cu']");
    assert_json(planned.plan, "results.2.submission.passed_over", "['c/hello.cu']");
    assert_json(planned.plan, "results.3.submission.passed_over", "['d/vector-add.txt']");
}

Test(other_work, staff_are_told_and_a_guess_that_does_not_build_costs_nothing) {
    write_folder("download",
                 ARGS(EARLY "_vector-add.cu", "not a program", LATER "_report.pdf", "pdf",
                      "Lab_b_attempt_2030-01-01-09-00-00_lab.txt", PROGRAM "It printed nothing."));
    Ran ran =
        cudagrade(ARGS("grade", "download", "--exercise", "vector-add", "--out", "out", "--device", "cpu"));
    assert_contains(ran.out, "passed over: " LATER "_report.pdf");
    assert_contains(read_file("out/index.html"), "Other work was passed over");
    cJSON *scores = checked_scores();
    assert_json(scores, "results.1.status", "'needs-review'");
    assert_contains(json_at(scores, "results.1.reason"), "lab.txt was taken for the program");
    write_file("lab.ipynb", NOTEBOOK(""));
    ran = cudagrade(ARGS("check", "vector-add", "lab.ipynb"));
    assert_contains(ran.err, "lab.ipynb is a notebook");
}

Test(other_work, copies_of_one_program_are_no_doubt_unless_other_code_lies_beside_them) {
    assert_table(
        plan_of(ARGS("a/one/add.cu", "same", "a/two/add.cu", "same // saved again", "a/notes.txt", "notes",
                     "b/one/add.cu", "same", "b/one/k.h", "1", "b/two/add.cu", "same", "b/two/k.h", "2")),
        "a vector-add: a/one/add.cu\nb vector-add: (review) several files could be the one to grade: "
        "b/one/add.cu, b/two/add.cu\n");
}

Test(other_work, a_loose_text_file_is_a_students_only_if_it_reads_like_cuda) {
    assert_table(
        plan_of(ARGS("a.b.txt", PROGRAM, "c.cpp", PROGRAM, "d.cu", "d", "notes.txt", "Due on Friday")),
        "a.b vector-add: a.b.txt\nc vector-add: c.cpp\nd vector-add: d.cu\n");
}

/* `grade`: a class in a folder. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

TestSuite(grade, .init = enter_folder, .fini = leave_folder);

/* One line for each result: "student exercise status score findings". */
static char *table_of(const char *scores_path) {
    char *text = read_file(scores_path);
    cr_assert(matches_schema("result", text), "%s", text);
    GString *table = g_string_new(NULL);
    const cJSON *result, *results = cJSON_GetObjectItem(cJSON_Parse(text), "results");
    cJSON_ArrayForEach(result, results) {
        g_string_append_printf(table, "%s %s %s %d [%s]\n", json_text_at(result, "student"),
                               json_text_at(result, "exercise"), json_text_at(result, "status"),
                               json_int_at(result, "score"), findings_of(result, false));
    }
    return table->str;
}

Test(grade, the_sample_class) {
    Ran ran = cudagrade(ARGS("grade", IN_PROJECT("tests/sample-class"), "--out", "deep/results"));
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    char *table = table_of("deep/results/scores.json");
    cr_assert_str_eq(table,
                     "student-01 vector-add graded 100 []\n"
                     "student-01 managed-add graded 100 []\n"
                     "student-02 vector-add graded 90 [double-free leak]\n"
                     "student-02 grid-stride-add graded 60 [launch-dependent]\n"
                     "student-03 scalar-add graded 80 [unchecked-error]\n"
                     "student-03 vector-add graded 0 [compile-error]\n"
                     "student-04 vector-add graded 80 [out-of-bounds]\n"
                     "student-04 grid-stride-add graded 100 []\n"
                     "student-05 scalar-add graded 90 [leak]\n"
                     "student-05 managed-add graded 80 [missing-sync]\n"
                     "student-06 scalar-add graded 100 []\n"
                     "student-06 vector-add graded 50 [not-copied-back leak]\n",
                     "%s", table);
    assert_contains(ran.out, "12 graded");
    cr_assert_str_empty(ran.err);
    assert_no_scratch_left();
}

Test(grade, accounts_for_everything_in_the_folder) {
    write_file("class/empty/vector-add.cu", "");
    write_file("class/header/Vector_Add.CU", vector_add_with("#include \"mine.h\"", "hello();"));
    write_file("class/header/mine.h", "void hello() {}\n");
    write_file("class/other-exercise/scalar-add.cu", "");
    write_file("class/renamed\033[31m/lab1.cu", vector_add_with("", ""));
    write_file("class/two/a.cu", "int main() {}");
    write_file("class/two/b.cu", "int main() { return 1; }");
    write_file("class/notes.txt", "");
    write_file("class/.DS_Store", "");
    cr_assert_eq(symlink(IN_PROJECT("reference/vector-add.cu"), "class/linked.cu"), 0);
    write_file("class/out/scores.json", "from an earlier run");

    Ran ran = cudagrade(ARGS("grade", "class", "--out", "class/out", "--exercise", "vector-add"));
    char *table = table_of("class/out/scores.json");
    cr_assert_str_eq(table,
                     "empty vector-add missing 0 []\n"
                     "header vector-add graded 100 []\n"
                     "linked vector-add needs-review 0 []\n"
                     "other-exercise vector-add missing 0 []\n"
                     "renamed\033[31m vector-add graded 100 []\n"
                     "two vector-add needs-review 0 []\n",
                     "%s", table);
    assert_contains(ran.out, "two/a.cu, two/b.cu");
    assert_contains(ran.out, "not graded: notes.txt");
    assert_lacks(ran.out, ".DS_Store");
    assert_lacks(ran.out, "\033");
}

Test(grade, a_second_run_redoes_only_what_changed) {
    write_file("class/a/vector-add.cu", vector_add_with("", ""));
    write_file("class/b/vector-add.cu", vector_add_with("#include \"mine.h\"", ""));
    write_file("class/b/mine.h", "");
    assert_lacks(cudagrade(ARGS("grade", "class", "--out", "out")).out, "unchanged");
    char *first = read_file("out/scores.json");
    assert_contains(cudagrade(ARGS("grade", "class", "--out", "out")).out, "2 unchanged");
    cr_assert_str_eq(read_file("out/scores.json"), first);

    write_file("class/b/mine.h", "oops");
    assert_contains(cudagrade(ARGS("grade", "class", "--out", "out")).out, "1 unchanged");
    cr_assert_str_eq(table_of("out/scores.json"),
                     "a vector-add graded 100 []\nb vector-add graded 0 [compile-error]\n");
    assert_lacks(cudagrade(ARGS("grade", "class", "--out", "out", "--seed", "2")).out, "unchanged");
    assert_lacks(cudagrade(ARGS("grade", "class", "--out", "out", "--seed", "2", "--no-cache")).out,
                 "unchanged");
}

Test(grade, refuses_before_doing_any_work) {
    write_file("class/ada.cu", vector_add_with("", ""));
    assert_refused(cudagrade(ARGS("grade", "class")), 2, "--out");
    assert_refused(cudagrade(ARGS("grade", "class", "--out", "out")), 2, "only with --exercise");
    assert_refused(cudagrade(ARGS("grade", "nowhere", "--out", "out")), 2, "No such file");
    assert_refused(cudagrade(ARGS("grade", "class/ada.cu", "--out", "out")), 2, "takes a folder");
    write_file("roster.csv", "ID\n1\n");
    assert_refused(cudagrade(ARGS("grade", "roster.csv", "--out", "out")), 2, "takes a folder");
    assert_refused(cudagrade(ARGS("grade", "class", "--out", "out", "--exercise", "vecor-add")), 2,
                   "vector-add");
    assert_refused(cudagrade(ARGS("grade", "class", "--out", "class/ada.cu/out", "--exercise", "vector-add")),
                   2, "cannot make the output folder");
    assert_refused(cudagrade(ARGS("grade", "class", "--out", "/proc", "--exercise", "vector-add")), 2,
                   "cannot write");
    assert_refused(cudagrade(ARGS("grade", "class", "--out", "out", "--jobs", "0")), 2, "--jobs");
    cr_assert_not(g_file_test("out", G_FILE_TEST_EXISTS));
}

Test(grade, shows_progress_on_a_terminal) {
    write_file("class/a/scalar-add.cu", "#error a");
    write_file("class/b/scalar-add.cu", "#error b");
    g_setenv("TERM", "xterm", TRUE);
    char *command = g_strconcat(g_shell_quote(CUDAGRADE), " grade class --out out", NULL);
    assert_contains(run_prepared(ARGS("script", "-qc", command, "/dev/null"), NULL).out,
                    "###               ] 1 / 2");
}

Test(grade, a_crash_of_our_own_is_that_submissions_error) {
    write_file("course/assignments.json", read_file(IN_PROJECT("assignments.json")));
    /* It crashes only on this program's own inputs. */
    write_file("course/exercises/vector-add/oracle.c",
               replaced(read_file(IN_PROJECT("exercises/vector-add/oracle.c")), "    for (",
                        "if (a[0] == 5 && a[1] == 4 && a[2] == 3) *(volatile int *)0 = 1;\nfor ("));
    write_file("class/a/vector-add.cu", vector_add_with("", ""));
    write_file("class/b/scalar-add.cu", read_file(IN_PROJECT("reference/scalar-add.cu")));
    cr_assert_eq(
        cudagrade(ARGS("grade", "class", "--out", "out", "--assignments", "course/assignments.json")).code,
        3);
    cr_assert_str_eq(table_of("out/scores.json"), "a vector-add error 0 []\nb scalar-add graded 100 []\n");
    assert_no_scratch_left();
}

static bool program_is_running(void) {
    return run_prepared(ARGS("sh", "-c", "ls tmp/*/run/started"), NULL).code == 0;
}

static void default_interrupts(void *unused) {
    (void)unused;
    signal(SIGINT, SIG_DFL);
}

static GPid start_grading_until_program_runs(void) {
    /* So that the program may wait for us, however busy the machine is. */
    write_file("patient.json", replaced(read_file(IN_PROJECT("assignments.json")), "\"cpu_seconds\": 10,",
                                        "\"cpu_seconds\": 600,"));
    GPid pid;
    cr_assert(g_spawn_async(NULL,
                            (char **)ARGS(CUDAGRADE, "grade", "class", "--out", "out", "--device", "cpu",
                                          "--assignments", "patient.json"),
                            NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, default_interrupts,
                            NULL, &pid, NULL));
    while (!program_is_running())
        g_usleep(20000);
    return pid;
}

Test(grade, a_program_killed_from_outside_loses_nothing, .timeout = 120) {
    write_file("class/a/vector-add.cu",
               vector_add_with("#include <sys/syscall.h>\n#include <unistd.h>",
                               "FILE *f = fopen(\"pid\", \"w\"); fprintf(f, \"%ld\", syscall(SYS_getpid)); "
                               "fclose(f); fopen(\"started\", \"w\"); pause();"));
    GPid pid = start_grading_until_program_runs();
    cr_assert_eq(run_prepared(ARGS("sh", "-c", "kill -TERM $(cat tmp/*/run/pid)"), NULL).code, 0);
    waitpid(pid, NULL, 0);
    cr_assert_str_eq(table_of("out/scores.json"), "a vector-add error 0 []\n");
}

Test(grade, an_interruption_leaves_the_old_scores_and_no_litter, .timeout = 120) {
    write_file("class/a/vector-add.cu",
               vector_add_with("#include <unistd.h>", "fopen(\"started\", \"w\"); pause();"));
    write_file("out/scores.json", "from an earlier run");
    GPid pid = start_grading_until_program_runs();
    kill(pid, SIGINT);
    int status;
    cr_assert(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    cr_assert_str_eq(read_file("out/scores.json"), "from an earlier run");
    assert_no_scratch_left();
}

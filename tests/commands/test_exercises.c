/* The exercises that come with cudagrade, and the commands that hand them out. */
#include "grader/commands/author/listing.h"
#include "tests/support/support.h"

TestSuite(exercises, .init = enter_folder, .fini = leave_folder);

static GStrv exercise_ids(void) {
    GStrv lines = g_strsplit(g_strchomp(cudagrade(ARGS("list")).out), "\n", 0);
    for (char **line = lines; *line; line++)
        (*line)[strcspn(*line, " ")] = '\0';
    return lines;
}

Test(exercises, are_listed_in_teaching_order) {
    cr_assert_str_eq(g_strjoinv(" ", exercise_ids()),
                     "scalar-add vector-add grid-stride-add managed-add saxpy matrix-add colour-to-grey "
                     "stencil dot-product histogram transpose matrix-multiply constant-convolution "
                     "warp-reduction prefix-sum stream-compaction softmax sparse-multiply parallel-sort "
                     "breadth-first-search n-body monte-carlo stream-overlap tensor-multiply");
    assert_contains(cudagrade(ARGS("list")).out, "Scan an array of any length (week 8)\n");
}

/* The tests `course` and `later-weeks` grade them all, with `cudagrade verify`. */
Test(exercises, have_three_wrong_solutions_and_a_cheat_among_them) {
    for (char **id = exercise_ids(); *id; id++) {
        GPtrArray *wrong = listing_of(g_strconcat(IN_PROJECT("reference/wrong/"), *id, NULL));
        cr_assert_geq(wrong->len, 3, "%s", *id);
        g_ptr_array_add(wrong, NULL);
        assert_contains(g_strjoinv(" ", (char **)wrong->pdata), "cheat-");
    }
}

Test(exercises, an_idle_kernel_earns_only_the_build) {
    Ran ran = check_text("vector-add",
                         "#include <stdio.h>\n__global__ void idle() {}\n"
                         "int main() { idle<<<1, 10>>>(); if (cudaGetLastError()) return puts(\"no\"); }\n");
    cr_assert_eq(json_int_at(ran.json, "score"), 10, "%s", ran.out);
}

Test(exercises, new_never_overwrites) {
    write_file("vector-add.cu", "my work");
    assert_refused(cudagrade(ARGS("new", "vector-add")), 2, "already exists");
    cr_assert_str_eq(read_file("vector-add.cu"), "my work");
    cr_assert_eq(cudagrade(ARGS("new", "vector-add", "again.cu")).code, 0);
    cr_assert_str_eq(read_file("again.cu"), read_file(IN_PROJECT("exercises/vector-add/starter.cu")));
}

Test(exercises, every_finding_is_explained) {
    char *list = cudagrade(ARGS("explain")).out;
    for (int id = 0; id < FINDING_COUNT; id++) {
        Ran ran = cudagrade(ARGS("explain", finding_id_name(id)));
        cr_assert(ran.code == 0 && g_str_has_prefix(ran.out, finding_id_name(id)), "%s", ran.err);
        assert_contains(ran.out, "\nBroken\n");
        assert_contains(ran.out, "\nRepaired\n");
        assert_contains(list, finding_id_name(id));
    }
}

Test(exercises, explain_knows_all_the_advice_in_the_sources) {
    const char *script = "grep -rhzoP --include=*.c 'findings_advise\\(\\s*[^,]+,\\s*\"\\K[a-z-]+' \"$@\" | "
                         "sort -zu | xargs -0";
    char **ids = g_strsplit(
        g_strchomp(
            run_prepared(ARGS("sh", "-c", script, "sh", IN_PROJECT("harness"), IN_PROJECT("grader")), NULL)
                .out),
        " ", 0);
    cr_assert(g_strv_contains((const char *const *)ids, "uncoalesced-access"));
    for (; *ids; ids++) {
        Ran ran = cudagrade(ARGS("explain", *ids));
        cr_assert(ran.code == 0 && strstr(ran.out, " is advice"), "explain.c lacks %s", *ids);
    }
}

Test(exercises, a_course_can_add_one_and_change_the_rubric) {
    char *course = replaced(
        read_file(IN_PROJECT("assignments.json")), "\"exercises\": [",
        "\"exercises\": [{\"id\": \"subtract\", \"title\": \"Subtract\", \"size\": 10, \"output\": \"c\","
        "\"inputs\": [{\"name\": \"a\", \"min\": -99, \"max\": 99}, {\"name\": \"b\", \"min\": 0, \"max\": "
        "9}],"
        "\"rubric\": {\"result\": 7, \"error-handling\": 0}},");
    cr_assert(matches_schema("assignments", course));
    write_file("course/assignments.json", course);
    write_file(
        "course/exercises/subtract/oracle.c",
        replaced(read_file(IN_PROJECT("exercises/vector-add/oracle.c")), "a[i] + b[i]", "a[i] - b[i]"));
    const char *const *check =
        ARGS("check", "subtract", "mine.cu", "--json", "--assignments", "course/assignments.json");

    /* Roles go by behaviour, so the order of the operands is the student's to choose. */
    write_file("mine.cu", replaced(vector_add_with("", ""), "a[i] + b[i]", "b[i] - a[i]"));
    Ran ran = cudagrade(check);
    assert_full_marks(ran);
    cr_assert_eq(json_int_at(ran.json, "max_score"), 47);
    cr_assert_eq(points_for(ran.json, "error-handling"), -1);

    write_file("mine.cu", vector_add_with("", ""));
    ran = cudagrade(check);
    cr_assert_str_eq(findings_of(ran.json, false), "wrong-result");
    cr_assert_eq(json_int_at(ran.json, "score"), 40);

    write_file("course/exercises/subtract/oracle.c", "not C");
    ran = cudagrade(check);
    assert_refused(ran, 3, "subtract/oracle.c does not compile");
    cr_assert(result_has_status(ran.json, OUTCOME_ERROR));
}

/* The grade sheets and feedback zips of a class. */
#include "tests/export/class.h"

#include "grader/output/escaping.h"

TestSuite(gradebooks, .init = enter_folder, .fini = leave_folder);

#define CANVAS_HEADER "Student;ID;SIS User ID;SIS Login ID;Section;Lab 1 (11);Lab 2 (22);Final Score"
#define MOODLE_HEADER "Identifier;Full name;Grade;Maximum grade;Last modified (grade);Feedback comments"

static void write_canvas_class(const char *row) {
    write_class("canvas", CANVAS_HEADER, "Points Possible;;;;;5.00;20,00;(read only)", row);
}

static void assert_left_out(Ran ran) {
    assert_contains(ran.err, "left out Sample Three (103): needs-review");
    assert_contains(ran.err, "left out Sample Four (104): error");
    assert_contains(ran.err, "left out Sample Five (105): missing");
    assert_contains(ran.err, "left out Sample Seven (107): not on the roster");
    assert_contains(ran.err, "Wrote 3 of 7 students");
}

Test(gradebooks, canvas_gets_one_column_scaled_to_its_points) {
    write_canvas_class("x;ID#;;;A;4;;80");
    Ran ran = EXPORT("canvas", "results", "--column", "lab 2");
    cr_assert_str_eq(ran.out,
                     "\"Student\",\"ID\",\"SIS User ID\",\"SIS Login ID\",\"Section\",\"Lab 2 (22)\"\r\n"
                     "\"Éva 李 Sample\",\"101\",\"00101\",\"u101\",\"A\",\"20\"\r\n"
                     "\"'=1+1,\"\"'></title></script></pre>]]><img src=x "
                     "onerror=alert(1)>&amp;%s\x01\xE2\x80\xAE\xE2\x80\xAC\","
                     "\"102\",\"00102\",\"u102\",\"A\",\"14.4\"\r\n"
                     "\"Sample_6\",\"106\",\"00106\",\"u106\",\"A\",\"15\"\r\n");
    assert_left_out(ran);
    assert_contains(EXPORT("canvas", "results", "--column", "11", "--points", "4").out, "\"A\",\"2.88\"");
}

Test(gradebooks, only_the_missing_can_be_given_a_zero) {
    write_canvas_class("x;ID#;;;A;4;;80");
    Ran ran = EXPORT("canvas", "results", "--column", "22", "--zero-missing");
    assert_contains(ran.out, "\"u105\",\"A\",\"0\"");
    assert_lacks(ran.out, "u103");
    assert_lacks(ran.out, "u104");
}

Test(gradebooks, no_cell_is_a_formula_under_any_separator) {
    GString *csv = g_string_new(NULL);
    csv_append_row(csv, ARGS("+1", " -2", "\t@a", "a;=b", "a;\"=b", "a\n=b", "Ann-Marie", "a@b", "-", ""));
    cr_assert_str_eq(
        csv->str,
        "\"'+1\",\" '-2\",\"\t'@a\",\"a;'=b\",\"a;\"\"'=b\",\"a\n'=b\",\"Ann-Marie\",\"a@b\",\"-\",\"\"\r\n");
    cr_assert_str_eq(csv_cell_of_html("<a b=c>i &lt;=-1</a>"), "<a b=c>i &lt;&#61;&#45;1</a>");
}

Test(gradebooks, an_excused_student_stays_excused) {
    write_canvas_class("x;ID#;;;A;4;EX;80");
    Ran ran = cudagrade(ARGS("export", "canvas", "results", "--column", "22", "--out", "a.csv"));
    assert_contains(ran.err, "Sample_6 (106): excused");
    cr_assert(ran.code == 2 && !g_file_test("a.csv", G_FILE_TEST_EXISTS));
}

Test(gradebooks, the_column_and_its_points_are_never_guessed) {
    write_canvas_class("x;ID#;;;A;4;;80");
    assert_refused(cudagrade(ARGS("export", "canvas", "results")), 2, "has \"Lab 1 (11)\", \"Lab 2 (22)\"");
    assert_refused(cudagrade(ARGS("export", "canvas", "results", "--column", "Lab 3")), 2, "names none");
    assert_refused(cudagrade(ARGS("export", "canvas", "results", "--column", "11", "--points", "6")), 2,
                   "worth only 5");
    assert_refused(cudagrade(ARGS("export", "moodle", "results")), 2, "worksheet");
    assert_refused(cudagrade(ARGS("export", "blackboard", "results", "--column", "Lab 2")), 2, "|70211");
    assert_refused(cudagrade(ARGS("export", "brightspace", "results", "--column", "Lab 2")), 2, "--points N");

    write_class("canvas", "Student;ID;Vector Add (7);Quiz (8)", "Points Possible;;10;3", "x;ID#;;");
    assert_contains(EXPORT("canvas", "results").out, "\"Vector Add (7)\"\r\n");
}

Test(gradebooks, columns_may_have_been_moved) {
    write_class("canvas", "Lab (7);;Student;ID", "10;;Points Possible;", ";;x;ID#");
    assert_contains(EXPORT("canvas", "results").out, "\"u102\",\"A\",\"7.2\"");
    write_class("moodle", "Maximum grade;Identifier;Grade", NULL, "10;Participant ID#;");
    assert_contains(EXPORT("moodle", "results").out, "\"Participant 102\",\"7.2\"");
    write_class("moodle", "Identifier;Grade;Scale", NULL, "Participant ID#;;Fail Pass");
    assert_refused(cudagrade(ARGS("export", "moodle", "results", "--points", "2")), 2, "scales");
}

Test(gradebooks, sheets_are_written_without_a_roster) {
    write_class(NULL, NULL, NULL, NULL);
    assert_contains(EXPORT("canvas", "results", "--column", "Lab (3)", "--points", "7,5").out,
                    "\"u107\",\"A\",\"4.5\"");
    assert_contains(EXPORT("blackboard", "results", "--column", "Lab [Total Pts: 50 Score] |9").out,
                    "\"u107\",\"30\"");
    assert_contains(EXPORT("brightspace", "results", "--column", "Lab", "--points", "5").out,
                    "\"Lab Points Grade\"");
}

Test(gradebooks, several_exercises_add_up_but_a_stray_one_is_questioned) {
    write_canvas_class("x;ID#;;;A;4;;80");
    add_full_marks(HOSTILE_LATE, "saxpy");
    add_full_marks(TO_REVIEW, "saxpy");
    assert_refused(cudagrade(ARGS("export", "canvas", "results", "--column", "22")), 2,
                   "only 2 of 6 students handed in saxpy; say which exercises make the assignment, as in "
                   "--exercise vector-add\n");
    assert_contains(EXPORT("canvas", "results", "--column", "22", "--exercise", "vector-add").out,
                    "\"u101\",\"A\",\"20\"");
    Ran both = EXPORT("canvas", "results", "--column", "22", "--exercise", "vector-add,saxpy");
    assert_contains(both.out, "\"u101\",\"A\",\"10\"");
    assert_contains(both.out, "\"u102\",\"A\",\"17.2\"");
    assert_lacks(both.out, "u103");
    assert_contains(both.err, "vector-add + saxpy, out of 20, in the column \"Lab 2 (22)\"");
}

Test(gradebooks, moodle_gets_its_worksheet_back_with_escaped_comments) {
    write_class("moodle", MOODLE_HEADER, NULL, "Participant ID#;@name;;30.00;-;");
    Ran ran = EXPORT("moodle", "results");
    assert_left_out(ran);
    assert_contains(ran.out, "\"Last modified (grade)\",\"Feedback comments\"\r\n");
    assert_contains(ran.out, "\"Participant 102\",\"'@name\",\"21.6\",\"30.00\",\"-\",\"<p>");
    assert_contains(ran.out, "add&lt;&lt;&lt;2, 3&gt;&gt;&gt;");
    assert_lacks(ran.out, "<img");
    assert_lacks(ran.out, "<b>");
    assert_lacks(ran.out, "Participant 103");
}

Test(gradebooks, a_translated_worksheet_is_filled_in) {
    write_class("moodle", "ID;Name;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)", NULL,
                "Teilnehmer/inID#;name;5,00;10,00;-");
    assert_contains(EXPORT("moodle", "results").out,
                    "\"Teilnehmer/in102\",\"name\",\"7.2\",\"10,00\",\"-\"\r\n");
}

Test(gradebooks, blackboard_keeps_the_column_id) {
    write_class("blackboard",
                "Username;Total [Total Pts: up to 90 Score] |1;Lab [2] [Total Pts: 50 Score] |70", NULL,
                "uID#;;");
    Ran ran = EXPORT("blackboard", "results");
    cr_assert_str_eq(ran.out, "\"Username\",\"Lab [2] [Total Pts: 50 Score] |70\"\r\n"
                              "\"u101\",\"50\"\r\n\"u102\",\"36\"\r\n\"u106\",\"37.5\"\r\n");
    assert_left_out(ran);
}

Test(gradebooks, brightspace_rows_end_with_the_indicator) {
    write_class("brightspace",
                "OrgDefinedId;Lab Points Grade <Numeric MaxPoints:8 Weight:5>;End-of-Line Indicator", NULL,
                "#00ID#;;#");
    Ran ran = EXPORT("brightspace", "results");
    cr_assert_str_eq(ran.out,
                     "\"OrgDefinedId\",\"Username\",\"Lab Points Grade <Numeric MaxPoints:8 Weight:5>\","
                     "\"End-of-Line Indicator\"\r\n\"#00101\",\"#u101\",\"8\",\"#\"\r\n"
                     "\"#00102\",\"#u102\",\"5.76\",\"#\"\r\n\"#00106\",\"#u106\",\"6\",\"#\"\r\n");
    assert_left_out(ran);
}

Test(gradebooks, canvas_feedback_carries_the_ids_and_matches_the_uploads_type) {
    write_canvas_class("x;ID#;;;A;4;;80");
    EXPORT("canvas-feedback", "results", "--column", "22", "--out", "a.zip");
    cr_assert_str_eq(output_of(ARGS("unzip", "-Z1", "a.zip")),
                     "feedback_101_9101_cudagrade.zip\nfeedback_102_9102_cudagrade.txt\n"
                     "feedback_103_9103_cudagrade.txt\nfeedback_104_9104_cudagrade.txt\n"
                     "feedback_106_9106_cudagrade.txt\nfeedback_107_9107_cudagrade.txt\n");
    output_of(ARGS("unzip", "a.zip"));
    assert_contains(read_file("feedback_102_9102_cudagrade.txt"), "Score: 14.4 / 20\n");
    assert_contains(read_file("feedback_102_9102_cudagrade.txt"), "error[out-of-bounds]");
    assert_contains(read_file("feedback_103_9103_cudagrade.txt"), "not a zero");
    assert_contains(output_of(ARGS("unzip", "-p", "feedback_101_9101_cudagrade.zip", "feedback.html")),
                    "Éva 李 Sample");
}

Test(gradebooks, anonymous_canvas_feedback_is_named_as_the_download_was) {
    write_class(NULL, NULL, NULL, NULL);
    write_file("results/scores.json",
               replaced(read_file("results/scores.json"), "\"canvas_user_id\":\t\"107\"",
                        "\"canvas_anonymous_id\": \"aB3x\""));
    EXPORT("canvas-feedback", "results", "--out", "a.zip");
    assert_contains(output_of(ARGS("unzip", "-Z1", "a.zip")), "\nanon_aB3x_9107_cudagrade.txt\n");
}

Test(gradebooks, moodle_feedback_has_the_participant_in_the_second_field) {
    write_class("moodle", MOODLE_HEADER, NULL, "Participant ID#;name;;30.00;-;");
    g_setenv("LC_ALL", "C", TRUE);
    assert_lacks(EXPORT("moodle-feedback", "results", "--out", "a.zip").err, "group work");
    cr_assert(read_file("a.zip")[7] & 8, "the names are not marked as UTF-8");
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    char *names = output_of(ARGS("unzip", "-Z1", "a.zip"));
    cr_assert(
        g_regex_match_simple("^([^_/.]+_10[1-7]_assignsubmission_file/feedback\\.html\n){6}$", names, 0, 0),
        "%s", names);
    assert_contains(names, "Éva-李-Sample");
    assert_contains(output_of(ARGS("unzip", "-p", "a.zip", "*_102_*")), "<b>21.6</b> / 30");

    write_class(NULL, NULL, NULL, NULL);
    assert_contains(EXPORT("moodle-feedback", "results", "--out", "a.zip").err, "group work");
}

Test(gradebooks, an_unfinished_regrade_is_pointed_out) {
    write_canvas_class("x;ID#;;;A;4;;80");
    assert_lacks(EXPORT("canvas", "results", "--column", "22").err, "not finished");
    write_file("results/work/unfinished/plan.json", "{}");
    assert_contains(EXPORT("canvas", "results", "--column", "22").err, "into results has not finished");
}

Test(gradebooks, a_full_disk_is_not_reported_as_written) {
    write_canvas_class("x;ID#;;;A;4;;80");
    Ran ran = run_prepared(ARGS("sh", "-c", "exec \"$0\" export junit results >/dev/full", CUDAGRADE), NULL);
    assert_refused(ran, 3, "No space left on device");
    assert_lacks(ran.err, "Wrote");
}

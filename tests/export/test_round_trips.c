/* From each LMS's download and gradebook, through `grade`, to the file that goes back. */
#include "tests/export/class.h"

TestSuite(round_trips, .init = enter_folder, .fini = leave_folder);

/* The first student loses 10 points for a leak, and the second's file is no source. */
static void grade(const char *first, const char *second, const char *roster) {
    write_file(g_strconcat("download/", first, NULL),
               vector_add_with("", "int *lost; OK(cudaMalloc(&lost, 4));"));
    char *binary = g_strconcat("download/", second, NULL);
    write_file(binary, "");
    cr_assert(g_file_set_contents(binary, "\0\1", 2, NULL));
    write_file("roster.csv", roster);
    succeeded(cudagrade(
        ARGS("grade", "download", "--roster", "roster.csv", "--exercise", "vector-add", "--out", "results")));
}

static const char *rows_for(const char *format) {
    Ran ran = EXPORT(format, "results");
    assert_contains(ran.err, "needs-review");
    assert_contains(ran.err, "Wrote 1 of 3 students");
    return strchr(ran.out, '\n') + 1;
}

Test(round_trips, canvas) {
    grade("onesample_LATE_11_901_add-2.cu", "twosample_12_902_add.cu",
          "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (60314),Current Score\r\n"
          "    Points Possible,,,,,20.00,(read only)\r\n"
          "\"One, Sample\",11,007,one,A,,\r\n\"Two, Sample\",12,008,two,A,,\r\n\"Three, "
          "Sample\",13,009,three,A,,\r\n");
    cr_assert_str_eq(rows_for("canvas"), "\"One, Sample\",\"11\",\"007\",\"one\",\"A\",\"18\"\r\n");
    EXPORT("canvas-feedback", "results", "--out", "a.zip");
    assert_contains(output_of(ARGS("unzip", "-p", "a.zip", "feedback_11_901_cudagrade.txt")),
                    "Score: 18 / 20");

    assert_contains(read_file("results/index.html"), "Three, Sample");
    char *page = read_file(path_matching("results/pages/One-Sample-*.html"));
    for (const char *const *part =
             ARGS("&lt;stdlib.h&gt;", "Your CUDA calls", "[9] right, by thread 9 of block 0");
         *part; part++)
        assert_contains(page, *part);
    assert_lacks(page, "Two");
}

Test(round_trips, moodle) {
    grade("Sample One_11_assignsubmission_file/add.cu", "Sample Two_12_assignsubmission_file/add.cu",
          "\xEF\xBB\xBFIdentifier,\"Full name\",Grade,\"Maximum Grade\",\"Last modified (grade)\"\n"
          "\"Participant 11\",\"Sample One\",,5.00,-\n\"Participant 12\",\"Sample Two\",,5.00,-\n"
          "\"Participant 13\",\"Sample Three\",,5.00,-\n");
    cr_assert_str_eq(rows_for("moodle"), "\"Participant 11\",\"Sample One\",\"4.5\",\"5.00\",\"-\"\r\n");
    EXPORT("moodle-feedback", "results", "--out", "a.zip");
    assert_contains(output_of(ARGS("unzip", "-p", "a.zip", "*_11_assignsubmission_file/feedback.html")),
                    "<b>4.5</b> / 5");
}

Test(round_trips, blackboard) {
    grade("Lab_one_attempt_2031-03-09-22-41-07_add.cu", "Lab_two_attempt_2031-03-09-22-41-07_add.cu",
          "Last Name,First Name,Username,Student ID,Lab [Total Pts: 40 Score] |70211\n"
          "One,Sample,one,1,Needs Grading\nTwo,Sample,two,2,Needs Grading\nThree,Sample,three,3,\n");
    cr_assert_str_eq(rows_for("blackboard"), "\"one\",\"36\"\r\n");
}

Test(round_trips, brightspace) {
    grade("31-88 - Sample One - Mar 9, 2031 1041 PM - add.cu",
          "32-88 - Sample Two - Mar 9, 2031 941 PM - add.cu",
          "OrgDefinedId,Username,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line "
          "Indicator\n"
          "#007,#one,One,Sample,,#\n#008,#two,Two,Sample,,#\n#009,#three,Three,Sample,,#\n");
    cr_assert_str_eq(rows_for("brightspace"), "\"#007\",\"#one\",\"9\",\"#\"\r\n");
}

/* Brightspace's download has ids that its gradebook lacks, so a student's key differs between these. */
Test(round_trips, a_student_has_one_row_across_folders) {
    write_file("roster.csv", "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:10>\n"
                             "#007,One,Sample,\n#008,Two,Sample,\n");
    write_file("first/31-88 - Sample One - Mar 9, 2031 941 PM - vector-add.cu", vector_add_with("", ""));
    write_file("second/32-89 - Sample Two - Mar 9, 2031 941 PM - saxpy.cu", "#error\n");
    succeeded(cudagrade(ARGS("grade", "first", "--roster", "roster.csv", "--out", "a")));
    succeeded(cudagrade(ARGS("grade", "second", "--roster", "roster.csv", "--out", "b")));
    Ran ran = EXPORT("brightspace", "a", "b", "--exercise", "vector-add,saxpy", "--zero-missing");
    cr_assert_str_eq(strchr(ran.out, '\n') + 1, "\"#007\",\"\",\"5\",\"#\"\r\n\"#008\",\"\",\"0\",\"#\"\r\n");
    ran = EXPORT("brightspace", "a", "b", "--exercise", "vector-add,saxpy", "--student", "32");
    cr_assert_str_eq(strchr(ran.out, '\n') + 1, "\"#008\",\"\",\"0\",\"#\"\r\n");
}

/* Marks by people, adjustments and extra credit, in each export. */
#include "tests/export/class.h"

TestSuite(marks, .init = enter_folder, .fini = leave_folder);

/* 101 has 100 + 8.5 + 10 of 110. 102 and 107 await their marks. */
static void write_marked_class(const char *kind, const char *header, const char *row) {
    write_class(kind, header, NULL, row);
    cJSON *scores = cJSON_Parse(read_file("results/scores.json"));
    json_set(cJSON_GetObjectItem(cJSON_GetObjectItem(scores, "batch"), "exercises")->child, "manual",
             json_of("[{'id': 'style', 'title': 'Style', 'max_points': 10}]"));
    write_file("results/scores.json", cJSON_Print(scores));
    write_file("results/marks/a.csv", "student,style,style comment\n101,8.5,Tidy names <img src=x>\n");
    write_file("results/overrides.csv", "student,score,reason\n101,+10,Went further\n");
}

Test(marks, every_export_with_text_has_the_mark_and_the_comment) {
    write_marked_class("moodle", "Identifier;Grade;Maximum grade;Feedback comments",
                       "Participant ID#;;110.00;");
    for (const char *const *format =
             ARGS("gradescope", "prairielearn", "autolab", "lti", "junit", "sarif", "html", "moodle");
         *format; format++) {
        char *out = EXPORT(*format, "results", "--student", "101").out;
        assert_contains(out, "Tidy names");
        assert_contains(out, "8.5");
        if (g_strv_contains(ARGS("lti", "junit", "html", "moodle"), *format))
            assert_lacks(out, "<img");
    }
    /* Canvas's holds the same page in a further zip, or Autolab's text. */
    EXPORT("moodle-feedback", "results", "--student", "101", "--out", "feedback.zip");
    output_of(ARGS("python3", "-m", "zipfile", "-e", "feedback.zip", "unpacked"));
    char *page = read_file(path_matching("unpacked/*/feedback.html"));
    assert_contains(page, "Tidy names");
    assert_contains(page, "The instructor added 10 points: Went further");
}

Test(marks, extra_credit_is_sent_as_each_system_takes_it) {
    write_marked_class("moodle", "Identifier;Grade;Maximum grade", "Participant ID#;;110.00");
    Ran ran = EXPORT("moodle", "results");
    assert_contains(ran.out, "\"Participant 101\",\"110\"");
    assert_contains(ran.err, "has 118.5 of 110; Moodle would skip it");
    ran = EXPORT("prairielearn", "results", "--student", "101");
    cr_assert_eq(json_number_at(ran.json, "score"), 1);
    assert_contains(ran.err, "extra credit");
    cr_assert_eq(json_number_at(EXPORT("lti", "results", "--student", "101").json, "scoreGiven"), 118.5);
    assert_contains(EXPORT("canvas", "results", "--column", "Lab (1)", "--points", "220").out, "\"237\"");
    assert_contains(EXPORT("html", "results", "--student", "101").out, "118.5 / 110");
}

Test(marks, no_grade_leaves_before_its_marks_are_in) {
    write_marked_class(NULL, NULL, NULL);
    assert_contains(EXPORT("canvas", "results", "--column", "Lab (1)", "--points", "110").err,
                    "(107): awaiting marks");
    cr_assert_not(cJSON_HasObjectItem(EXPORT("gradescope", "results", "--student", "107").json, "score"));
    cr_assert_not(cJSON_HasObjectItem(EXPORT("prairielearn", "results", "--student", "107").json, "score"));
    assert_contains(EXPORT("autolab", "results", "--student", "107").out, "{\"vector-add\":null}");
    assert_lacks(EXPORT("junit", "results", "--student", "107").out, "name=\"score\"");
    assert_contains(EXPORT("html", "results", "--student", "107").out, "have not finished marking");
    Ran ran = EXPORT("lti", "results", "--student", "107");
    cr_assert_str_eq(json_text_at(ran.json, "gradingProgress"), "PendingManual");
    cr_assert_not(cJSON_HasObjectItem(ran.json, "scoreGiven"));

    ran = EXPORT("gradescope", "results", "--student", "107", "--automatic-only");
    cr_assert_eq(json_number_at(ran.json, "score"), 60);
    assert_contains(ran.out, "The course staff mark the rest");
}

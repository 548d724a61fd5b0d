/* The formats of one student's run, and what `export` accepts as input. */
#include "tests/export/class.h"

TestSuite(autograders, .init = enter_folder, .fini = leave_folder);

static Ran export_one(const char *format, int student) {
    write_result("result.json", student, "vector-add");
    return EXPORT(format, "result.json", "--user-id", "abc");
}

static const cJSON *test_at(Ran ran, int index) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(ran.json, "tests"), index);
}

static const char *last_line(Ran ran) {
    return strrchr(g_strchomp(ran.out), '\n') + 1;
}

static char *xpath(const char *file, const char *query) {
    return g_strchomp(output_of(ARGS("xmllint", "--nonet", "--xpath", query, file)));
}

Test(autograders, gradescope_has_a_test_for_each_criterion_in_plain_text) {
    write_result("result.json", HOSTILE_LATE, "vector-add");
    Ran ran = EXPORT("gradescope", "result.json", "--points", "15");
    cr_assert_eq(json_number_at(ran.json, "score"), 12);
    cr_assert_eq(json_number_at(test_at(ran, 1), "score"), 3);
    cr_assert_eq(json_number_at(test_at(ran, 1), "max_score"), 6);
    cr_assert_str_eq(json_text_at(test_at(ran, 1), "name"), "vector-add: Memory safety");
    assert_contains(json_text_at(test_at(ran, 1), "output"), "add<<<2, 3>>>(c);");
    cr_assert_str_empty(json_text_at(test_at(ran, 0), "output"));
    assert_contains(json_text_at(ran.json, "output"), "threads idle");
    for (const char *const *key = ARGS("output_format", "test_output_format", "test_name_format"); *key;
         key++)
        cr_assert_str_eq(json_text_at(ran.json, *key), "text");
}

Test(autograders, prairielearn_scores_from_0_to_1) {
    Ran ran = export_one("prairielearn", HOSTILE_LATE);
    cr_assert_eq(json_number_at(ran.json, "score"), 0.8);
    cr_assert_eq(json_number_at(test_at(ran, 1), "points"), 20);
    cr_assert_eq(json_number_at(test_at(ran, 1), "max_points"), 40);
    cr_assert(cJSON_IsFalse(cJSON_GetObjectItem(export_one("prairielearn", ABSENT).json, "gradable")));
}

Test(autograders, autolab_ends_with_the_scores) {
    Ran ran = export_one("autolab", HOSTILE_LATE);
    assert_contains(ran.out, "error[out-of-bounds]");
    cr_assert_str_eq(last_line(ran), "{\"scores\":{\"vector-add\":80}}");
}

Test(autograders, lti_has_the_required_fields) {
    Ran ran = export_one("lti", HOSTILE_LATE);
    cr_assert_str_eq(json_text_at(ran.json, "userId"), "abc");
    cr_assert_str_eq(json_text_at(ran.json, "activityProgress"), "Completed");
    cr_assert_str_eq(json_text_at(ran.json, "gradingProgress"), "FullyGraded");
    cr_assert(json_number_at(ran.json, "scoreGiven") == 80 &&
              json_number_at(ran.json, "scoreMaximum") == 100);
    cr_assert(g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}\\+00:00$",
                                   json_text_at(ran.json, "timestamp"), 0, 0));
    cr_assert_str_eq(json_text_at(ran.json, "comment"),
                     "Score: 80 / 100\nvector-add: 80 / 100; out-of-bounds at line 3");
    assert_refused(cudagrade(ARGS("export", "lti", "result.json")), 2, "--user-id");
}

Test(autograders, an_lti_score_is_no_new_submission) {
    write_class(NULL, NULL, NULL, NULL);
    add_full_marks(FULL_MARKS, "saxpy");
    set_in_scores("results/7/submission/submitted_at", json_of("'2021-03-01T10:00:00Z'"));
    static const char *const times[][2] = {{"2021-03-09T22:41:07-05:00", "2021-03-10T03:41:07.000+00:00"},
                                           {"2021-02-01T00:00:00Z", "2021-03-01T10:00:00.000+00:00"},
                                           {"2021-03-09T22:41:07", ""},
                                           {"2999-03-09T22:41:07Z", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        set_in_scores("results/0/submission/submitted_at", cJSON_CreateString(times[i][0]));
        Ran ran = EXPORT("lti", "results", "--student", "101", "--exercise", "vector-add,saxpy");
        cr_assert_str_eq(json_text_at(cJSON_GetObjectItem(ran.json, "submission"), "submittedAt"),
                         times[i][1]);
        assert_contains(ran.out,
                        "\"https://canvas.instructure.com/lti/submission\":{\"new_submission\":false}");
    }
    assert_contains(export_one("lti", TO_REVIEW).out, "{\"new_submission\":false,\"preserve_score\":true}");
}

Test(autograders, no_score_never_becomes_a_zero) {
    for (int student = TO_REVIEW; student <= FAILED; student++) {
        Ran ran = export_one("gradescope", student);
        cr_assert_not(cJSON_HasObjectItem(ran.json, "score") || cJSON_HasObjectItem(ran.json, "tests"));
        assert_contains(json_text_at(ran.json, "output"), "not a zero");
        assert_contains(json_text_at(ran.json, "output"), "reason 10");
        ran = export_one("prairielearn", student);
        cr_assert(cJSON_IsFalse(cJSON_GetObjectItem(ran.json, "gradable")));
        cr_assert_not(cJSON_HasObjectItem(ran.json, "score"));
        cr_assert_str_eq(last_line(export_one("autolab", student)), "{\"scores\":{\"vector-add\":null}}");
        ran = export_one("lti", student);
        cr_assert_not(cJSON_HasObjectItem(ran.json, "scoreGiven"));
        cr_assert_str_eq(json_text_at(ran.json, "gradingProgress"),
                         student == FAILED ? "Failed" : "PendingManual");
    }
}

Test(autograders, several_results_make_one_assignment) {
    write_result("a.json", HOSTILE_LATE, "vector-add");
    write_result("b.json", FULL_MARKS, "saxpy");
    write_result("c.json", ABSENT, "stencil");
    write_result("d.json", TO_REVIEW, "histogram");
    cr_assert_eq(
        json_number_at(EXPORT("gradescope", "a.json", "b.json", "c.json", "--points", "10").json, "score"),
        6);
    cr_assert_not(cJSON_HasObjectItem(EXPORT("gradescope", "b.json", "d.json").json, "score"));
    cr_assert_str_eq(last_line(EXPORT("autolab", "b.json", "c.json", "d.json")),
                     "{\"scores\":{\"saxpy\":100,\"stencil\":0,\"histogram\":null}}");
    assert_refused(cudagrade(ARGS("export", "gradescope", "a.json", "a.json")), 2,
                   "two results for vector-add");
}

Test(autograders, a_flood_of_text_stays_under_a_megabyte) {
    write_result("result.json", UNMATCHED, "vector-add");
    GString *flood = g_string_new(NULL);
    while (flood->len < 3000000)
        g_string_append(flood, "\\\"é");
    edit_file("result.json", "a race", flood->str);
    for (const char *const *format = ARGS("prairielearn", "autolab", "gradescope"); *format; format++) {
        char *out = EXPORT(*format, "result.json").out;
        cr_assert(strlen(out) < 1000000 && g_utf8_validate(out, -1, NULL) &&
                  strstr(out, "The rest is left out"));
    }
}

Test(autograders, a_class_gets_a_file_for_each_student) {
    write_class(NULL, NULL, NULL, NULL);
    assert_refused(cudagrade(ARGS("export", "lti", "results")), 2, "--out DIR");
    EXPORT("lti", "results", "--out", "lti", "--zero-missing");
    assert_contains(read_file(path_matching("lti/Sample-Five-*.json")), "\"scoreGiven\":0,");
    assert_contains(EXPORT("lti", "results", "--out", "lti").err, "Wrote 6 of 7");
    assert_lacks(output_of(ARGS("ls", "lti")), "Five");
    assert_contains(read_file(path_matching("lti/Sample-6-*.json")), "\"userId\":\"106\"");
    Ran late = EXPORT("gradescope", "results/scores.json", "--student", "u102");
    cr_assert_eq(json_number_at(late.json, "score"), 72);
    assert_contains(late.out, "1 day late: 8% (8 points) is taken from 80.");
    cr_assert_eq(json_number_at(EXPORT("prairielearn", "results", "--student", "106").json, "score"), 0.75);
}

Test(autograders, junit_is_well_formed_whatever_the_text) {
    write_class(NULL, NULL, NULL, NULL);
    EXPORT("junit", "results", "--out", "a.xml");
    cr_assert_str_eq(xpath("a.xml", "count(/testsuites/testsuite)"), "7");
    cr_assert_str_eq(xpath("a.xml", "count(//img)"), "0");
    assert_contains(xpath("a.xml", "string(//testcase[@classname='102.vector-add']/failure)"), HOSTILE);
    cr_assert_str_eq(xpath("a.xml", "name(//testcase[@classname='103.vector-add']/*)"), "skipped");
    cr_assert_str_eq(xpath("a.xml", "name(//testcase[@classname='104.vector-add']/*)"), "error");
    cr_assert_str_eq(xpath("a.xml", "count(//property[@name='score'])"), "4");
    cr_assert_str_eq(xpath("a.xml", "sum(//testsuite/@failures) = count(//failure)"), "true");
}

Test(autograders, check_can_be_piped_in) {
    write_file("mine.cu", vector_add_with("", "int *lost; OK(cudaMalloc(&lost, 4));"));
    char *out = output_of(
        ARGS("sh", "-c", "\"$0\" check vector-add mine.cu --json | \"$0\" export gradescope -", CUDAGRADE));
    cr_assert_eq(json_number_at(cJSON_Parse(out), "score"), 90);
    assert_contains(out, "error[leak]");
}

Test(autograders, a_folder_of_the_first_release_is_exported) {
    const char *old = IN_PROJECT("tests/intake/results-0.1.0");
    EXPORT("junit", old, "--out", "a.xml");
    cr_assert_str_eq(xpath("a.xml", "count(//failure) > 0"), "true");
    EXPORT("html", old, "--out", "site");
    assert_contains(output_of(ARGS("sh", "-c", "cat site/pages/*")), "only the lines concerned");
}

Test(autograders, bad_input_is_refused_by_its_cause) {
    write_class(NULL, NULL, NULL, NULL);
    write_result("result.json", FULL_MARKS, "vector-add");
    char *good = read_file("result.json");
    write_file("empty.json", "");
    write_file("cut.json", g_strndup(good, 50));
    write_file("later.json", replaced(good, "\"format\":\t1", "\"format\": 2"));
    write_file("no-score.json", replaced(good, "\"score\":\t100", "\"score\": null"));
    const char *const cases[][5] = {
        {"formats are gradescope, ", "sakai", "result.json"},
        {"No such file", "junit", "absent.json"},
        {"is empty", "junit", "empty.json"},
        {"not JSON", "junit", "cut.json"},
        {"later release", "junit", "later.json"},
        {"not a result", "gradescope", "no-score.json"},
        {"scores.json", "junit", "tmp"},
        {"not both", "junit", "results", "result.json"},
        {"above 0", "gradescope", "result.json", "--points", "-3"},
        {"above 0", "gradescope", "result.json", "--points", "1,000"},
        {"only for vector-add", "junit", "results", "--exercise", "saxpy"},
        {"names no student", "canvas", "result.json"},
        {"--out FILE.zip", "canvas-feedback", "results"},
        {"being exported", "junit", "result.json", "--out", "./result.json"},
        {"being exported", "junit", "results", "--out", "results/overrides.csv"},
        {"is a folder", "junit", "results", "--out", "tmp"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cudagrade(ARGS("export", cases[i][1], cases[i][2], cases[i][3], cases[i][4])), 2,
                       cases[i][0]);
    cr_assert_str_eq(read_file("result.json"), good);
}

/* Results with cases and several files, in the feedback, the exports and the pages. */
#include "tests/export/class.h"

#include <math.h>
#include <unistd.h>

#include "grader/output/feedback.h"
#include "grader/output/feedback_measures.h"
#include "grader/output/pages/site.h"

TestSuite(cases, .init = enter_folder, .fini = leave_folder);

#define MAIN_TEXT "#include \"lib/<b>.cuh\"\nvoid scan() { step<<<1, 4>>>(); }\n"
#define HEADER_TEXT "// a header of mine\n__global__ void step() { out[9] = 1; }\n"

/* The hidden case has texts that the judge never writes, to show that no output would pass them on. */
static cJSON *declared(void) {
    return json_of(
        "{'format': 1, 'exercise': 'scan', 'status': 'graded', 'score': 40, 'max_score': 100, "
        "'file': 'scan.cu', 'files': ['scan.cu', 'lib/<b>.cuh'], 'source_sha256': '%s', "
        "'criteria': [{'id': 'builds', 'title': 'Builds', 'status': 'passed', 'points': 10, 'max_points': "
        "10}, "
        "{'id': 'result', 'title': 'Correct result', 'status': 'failed', 'points': 30, 'max_points': 70}, "
        "{'id': 'memory-safety', 'title': 'Memory safety', 'status': 'failed', 'points': 0, 'max_points': "
        "20}], "
        "'cases': [{'id': 'short', 'status': 'passed', 'points': 30, 'max_points': 30}, "
        "{'id': 'odd', 'status': 'failed', 'points': 0, 'max_points': 20, "
        "'difference': {'where': 'word 3', 'expected': '6', 'actual': '<img src=x>\\u001b[2J'}}, "
        "{'id': 'empty', 'status': 'failed', 'points': 0, 'max_points': 0, 'reason': 'it exits with 1'}, "
        "{'id': 'long', 'status': 'failed', 'points': 0, 'max_points': 20, 'hidden': true, 'reason': "
        "'SECRET', "
        "'difference': {'where': 'SECRET', 'expected': 'SECRET', 'actual': 'SECRET'}}], "
        "'findings': [{'id': 'out-of-bounds', 'criterion': 'memory-safety', 'case': 'long', "
        "'file': 'lib/<b>.cuh', 'line': 2, 'message': 'past the end', 'label': 'writes here', "
        "'source': '__global__ void step() { out[9] = 1; }', 'related': ["
        "{'file': 'main.cpp', 'line': 100, 'message': 'allocated here', 'source': 'cudaMalloc(&out, 4);'}, "
        "{'file': 'scan.cu', 'line': 2, 'message': 'launched here', 'source': 'void scan()'}]}, "
        "{'id': 'wrong-result', 'criterion': 'result', 'case': 'odd', 'message': 'the sums are wrong'}], "
        "'advice': [{'file': 'scan.cu', 'line': 2, 'message': 'threads idle', 'source': 'void scan()'}], "
        "'timeline': {'calls': [{'name': 'cudaMalloc', 'kind': 'allocate', 'file': 'main.cpp', 'line': 2}]}, "
        "'efficiency': [{'file': 'scan.cu', 'line': 2, 'threads': 4}, {'file': 'b.cuh', 'line': 2, "
        "'threads': 4}]}",
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, MAIN_TEXT, -1));
}

/* One point each, and every other one fails. */
static cJSON *with_a_hundred_cases(void) {
    cJSON *result = declared(), *cases = cJSON_CreateArray();
    for (int i = 0; i < 100; i++)
        cJSON_AddItemToArray(
            cases,
            i % 2
                ? json_of("{'id': 'c%d', 'status': 'passed', 'points': 1, 'max_points': 1}", i)
                : json_of(
                      "{'id': 'c%d', 'status': 'failed', 'points': 0, 'max_points': 1, 'reason': 'why %d.'}",
                      i, i));
    json_set(result, "cases", cases);
    json_set(result, "criteria", json_of("[{'id': 'result', 'points': 50, 'max_points': 100}]"));
    json_set(result, "score", cJSON_CreateNumber(50));
    return result;
}

static char *printed(void (*print)(Terminal, const Result *), const cJSON *json) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    g_autoptr(Result) result = result_parse(json);
    print((Terminal){stream, false}, result);
    fclose(stream);
    return text;
}

static Ran exported(const char *format, const cJSON *result, const char *points) {
    write_file("result.json", cJSON_Print(result));
    return EXPORT(format, "result.json", "--points", points, "--user-id", "abc");
}

/* Ada has that result, and Bo has it with the second case passed. Cy awaits review. */
static void write_declared_class(const char *copy, const cJSON *result) {
    cJSON *scores = json_of("{'format': 1, 'batch': {'exercises': [{'id': 'scan', 'max_score': 100}]}}");
    cJSON *results = cJSON_AddArrayToObject(scores, "results");
    for (const char *const *name = ARGS("ada", "bo", "cy"); *name; name++) {
        cJSON *own = cJSON_Duplicate(result, true);
        json_add_text(own, "student", *name);
        json_set(own, "submission", json_of("{'source': '%s'}", copy));
        cJSON_AddItemToArray(results, own);
    }
    json_set(cJSON_GetArrayItem(cJSON_GetObjectItem(results->child->next, "cases"), 1), "status",
             json_of("'passed'"));
    json_set(cJSON_GetArrayItem(results, 2), "status", json_of("'needs-review'"));
    write_file("results/scores.json", cJSON_Print(scores));
    write_file("results/sources/1/scan.cu", MAIN_TEXT);
    write_file("results/sources/1/lib/<b>.cuh", HEADER_TEXT);
}

static char *page_of_ada(void) {
    return EXPORT("html", "results", "--student", "ada").out;
}

Test(cases, a_finding_shows_each_line_under_its_own_file) {
    char *text = printed(feedback_print_findings, declared());
    assert_contains(text, "error[out-of-bounds]: past the end\n"
                          "   --> lib/<b>.cuh:2\n"
                          "    |\n"
                          "  2 | __global__ void step() { out[9] = 1; }\n"
                          "    | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ writes here\n"
                          "    |\n"
                          "   ::: main.cpp:100\n"
                          "    |\n"
                          "100 | cudaMalloc(&out, 4);\n"
                          "    | -------------------- allocated here\n"
                          "    |\n"
                          "   ::: scan.cu:2\n"
                          "    |\n"
                          "  2 | void scan()\n"
                          "    | ----------- launched here\n"
                          "    |\n"
                          "note: first seen in the hidden case `long`\n");
    assert_contains(text, "advice: line 2 of scan.cu: threads idle");
}

Test(cases, a_failed_case_shows_its_difference_or_its_reason) {
    assert_contains(printed(feedback_print_score, declared()),
                    "Cases: 1 of 4 passed\n"
                    "  passed  short            30 / 30\n"
                    "  failed  odd               0 / 20\n"
                    "          where:    word 3\n"
                    "          expected: 6\n"
                    "          got:      <img src=x>\xEF\xBF\xBD[2J\n"
                    "  failed  empty             0 / 0\n"
                    "          it exits with 1\n"
                    "  failed  long (hidden)     0 / 20\n"
                    "\n"
                    "  passed  Builds");
}

Test(cases, nothing_is_said_twice) {
    cJSON *result = json_of("{'status': 'graded', 'findings': [{'case': 'a', 'message': 'the case `a` "
                            "fails'}], 'cases': [{'id': 'a', "
                            "'reason': 'at b, expected c but got d; it exits with 1', "
                            "'difference': {'where': 'b', 'expected': 'c', 'actual': 'd'}}]}");
    assert_contains(printed(feedback_print_score, result), "got:      d\n          it exits with 1\n");
    assert_lacks(printed(feedback_print_findings, result), "first seen");
}

Test(cases, a_hundred_fit_on_a_screen) {
    char *text = printed(feedback_print_score, with_a_hundred_cases());
    cr_assert_leq(g_strv_length(g_strsplit(text, "\n", 0)), 26, "%s", text);
    assert_contains(text, "why 8.\n  failed  45 cases, 0 / 45: c10, c12");
    assert_contains(text, "  passed  50 cases, 50 / 50: c1, c3");
}

Test(cases, counts_stand_under_their_files) {
    char *text = printed(feedback_print_counts, declared());
    assert_contains(text, "\nscan.cu:\n   2 ");
    assert_contains(text, "\nb.cuh:\n   2 ");
}

Test(cases, stand_in_place_of_the_result_criterion) {
    Ran ran = exported("gradescope", declared(), "100");
    GString *seen = g_string_new(NULL);
    const cJSON *tests = cJSON_GetObjectItem(ran.json, "tests"), *test;
    cJSON_ArrayForEach(test, tests) {
        g_string_append_printf(seen, "%s %d/%d %s\n", json_text_at(test, "name"), json_int_at(test, "score"),
                               json_int_at(test, "max_score"), json_text_at(test, "status"));
    }
    cr_assert_str_eq(seen->str, "scan: Builds 10/10 \n"
                                "scan: Case short 30/30 passed\n"
                                "scan: Case odd 0/20 failed\n"
                                "scan: Case empty 0/0 failed\n"
                                "scan: Case long (hidden) 0/20 failed\n"
                                "scan: Memory safety 0/20 \n");
    assert_contains(json_text_at(cJSON_GetArrayItem(tests, 2), "output"), "expected: 6");
    assert_contains(json_text_at(cJSON_GetArrayItem(tests, 2), "output"), "the sums are wrong");
    assert_lacks(ran.out, "visibility");
}

Test(cases, scaled_points_add_up_to_the_score) {
    Ran ran = exported("prairielearn", with_a_hundred_cases(), "2.5");
    double points = 0, max_points = 0;
    const cJSON *test;
    cJSON_ArrayForEach(test, cJSON_GetObjectItem(ran.json, "tests")) {
        points += json_number_at(test, "points");
        max_points += json_number_at(test, "max_points");
    }
    cr_assert(fabs(points - 1.25) < 0.005 && fabs(max_points - 2.5) < 0.005, "%g / %g", points, max_points);
}

Test(cases, junit_explains_a_finding_that_names_no_case) {
    cJSON *result = declared();
    cJSON_DeleteItemFromObject(cJSON_GetArrayItem(cJSON_GetObjectItem(result, "findings"), 1), "case");
    char *xml = exported("junit", result, "100").out;
    assert_contains(xml, "tests=\"6\" failures=\"4\"");
    write_file("junit.xml", xml);
    char *text = output_of(
        ARGS("xmllint", "--nonet", "--xpath", "string(//testcase[@name='Case odd']/failure)", "junit.xml"));
    assert_contains(text, "<img src=x>");
    assert_contains(text, "the sums are wrong");
}

Test(cases, a_hidden_one_gives_nothing_away) {
    for (const char *const *format = ARGS("gradescope", "prairielearn", "autolab", "junit", "html"); *format;
         format++) {
        char *text = exported(*format, declared(), "100").out;
        assert_contains(text, "long (hidden)");
        assert_lacks(text, "SECRET");
    }
}

Test(cases, lti_names_the_file_without_markup) {
    assert_contains(exported("lti", declared(), "100").out, "out-of-bounds at line 2 of lib/_b_.cuh");
}

Test(cases, the_page_has_each_file_with_its_findings) {
    for (const char *const *copy = ARGS("sources/1", "sources/1/scan.cu"); *copy; copy++) {
        write_declared_class(*copy, declared());
        char *page = page_of_ada(), *header = strstr(page, "a header of mine");
        cr_assert(header && strstr(page, "threads idle") < header && strstr(header, "id=\"e0-finding1\""),
                  "%s", page);
        assert_contains(header, "class=\"line faulty\" id=\"e0-file1-line2\"");
        assert_contains(header, "<a href=\"#e0-line2\">line 2 of scan.cu</a>: launched here");
        assert_contains(header,
                        "line 100 of main.cpp</small>: allocated here<code class=\"quoted\">cudaMalloc");
        assert_contains(page, "&lt;img src=x&gt;");
        for (const char *const *text = ARGS("<img", "<b>.cuh", "only the lines", "allocate faulty"); *text;
             text++)
            assert_lacks(page, *text);
    }
}

Test(cases, a_file_that_has_changed_is_only_quoted) {
    write_declared_class("sources/1", declared());
    write_file("results/sources/1/lib/<b>.cuh", "// a header of mine\n// mended\n");
    char *page = page_of_ada();
    assert_lacks(page, "a header of mine");
    assert_contains(page, "id=\"e0-finding1\"");
}

Test(cases, the_page_reads_nothing_outside_the_students_copy) {
    cJSON *result = declared();
    json_set(result, "files",
             json_of("['scan.cu', '../2/b.cu', '../../../b.cu', 'link.cu', '%s/b.cu']", g_get_current_dir()));
    write_declared_class("sources/1", result);
    write_file("b.cu", "SECRET");
    write_file("results/sources/2/b.cu", "SECRET");
    cr_assert_eq(symlink("../../../b.cu", "results/sources/1/link.cu"), 0);
    assert_lacks(page_of_ada(), "SECRET");

    write_file("scan.cu", MAIN_TEXT);
    write_declared_class("../scan.cu", declared());
    assert_lacks(page_of_ada(), "#include");
}

Test(cases, the_class_page_counts_who_passes_each) {
    write_declared_class("sources/1", declared());
    cr_assert(site_write_results("results", NULL));
    char *page = read_file("results/index.html");
    assert_contains(page, "<span>short</span> <b>2 of 2</b>");
    assert_contains(page, "<span>odd</span> <b>1 of 2</b>");
    assert_contains(page, "<span>long (hidden)</span> <b>0 of 2</b>");
    EXPORT("html", "results", "--out", "site");
    cr_assert_str_eq(read_file("site/index.html"), page);
}

Test(cases, a_real_result_has_its_calls_at_their_lines) {
    cr_assert_eq(
        cudagrade(ARGS("author", "mine", "--kind", "function", "--assignments", "assignments.json")).code, 0);
    Ran ran =
        cudagrade(ARGS("check", "mine", "reference/mine.cu", "--json", "--assignments", "assignments.json"));
    char *page = exported("html", succeeded(ran).json, "100").out;
    cr_assert(
        g_regex_match_simple(
            "cudaLaunchKernel</code> <small>\\w+: \\d+ blocks? of .*>line \\d+ of mine.cu</a>", page, 0, 0),
        "%s", ran.out);
}

/* Overrides and marks by people, and what becomes of them when the work or the rubric changes. */
#include "grader/class/folder/folder.h"
#include "grader/class/marks/final_scores.h"
#include "tests/intake/downloads.h"

TestSuite(marks, .init = enter_folder, .fini = leave_folder);

#define STYLE "{'id': 'style', 'title': 'Style', 'max_points': 10}"
#define REPORT "{'id': 'report', 'title': 'Report', 'max_points': 10}"

enum { ADA, BO, CY, DI };

static char *quoted(const char *text) {
    return g_strdelimit(g_strdup(text), "'", '"');
}

/* Ada has 100, and Bo has 80 and is 10% late. Cy's needs review, and Di's is missing. */
static cJSON *class_with(const char *manual, int max_score, const char *adas_work) {
    return cJSON_Parse(quoted(g_strdup_printf(
        "{'format': 1, 'batch': {'exercises': [{'id': 'add', 'max_score': %1$d, 'manual': [%2$s]}]}, "
        "'results': ["
        "{'student': '001', 'identity': {'name': 'Ada Okafor'}, 'exercise': 'add', 'status': 'graded', "
        "'score': %1$d, 'max_score': %1$d, 'submission': {%3$s}},"
        "{'student': 'bo', 'identity': {'name': 'Bo Han'}, 'exercise': 'add', 'status': 'graded', 'score': "
        "80, "
        "'max_score': %1$d, 'submission': {'source': 'b'}, 'late': {'days': 1, 'percent': 10}},"
        "{'student': 'cy', 'exercise': 'add', 'status': 'needs-review', 'max_score': %1$d, "
        "'submission': {'source': 'c'}, 'late': {'days': 1, 'percent': 10}},"
        "{'student': 'di', 'exercise': 'add', 'status': 'missing', 'max_score': %1$d}]}",
        max_score, manual, adas_work)));
}

static cJSON *usual_class(const char *manual) {
    return class_with(manual, 100, "'source': 'a'");
}

/* As `grade` does, so that what it returns is the next one's `earlier`. */
static cJSON *settled(cJSON *scores, const cJSON *earlier) {
    g_autoptr(GError) error = NULL;
    cr_assert(final_scores_settle("out", scores, earlier, &error), "%s", error->message);
    return scores;
}

static void write_overrides(const char *rows) {
    write_file("out/overrides.csv", g_strconcat("student,score,reason\n", rows, NULL));
}

static char *field(const cJSON *scores, int student, const char *path) {
    return json_at(scores, g_strdup_printf("results.%d.%s", student, path));
}

#define assert_field(scores, student, path, expected) cr_assert_str_eq(field(scores, student, path), expected)

Test(marks, an_override_sets_or_adjusts) {
    static const char *const cases[][3] = {/* typed, Bo's final score, the doubt */
                                           {"+5", "75", ""},
                                           {"'+5", "75", ""},
                                           {"=+5", "75", ""},
                                           {"Add 5", "75", ""},
                                           {"\"+ 2,5\"", "72.5", ""},
                                           {"+5%", "75", ""},
                                           {"-5", "65", ""},
                                           {"−5", "65", ""},
                                           {"subtract 99", "0", ""},
                                           {"+35", "105", ""},
                                           {"105", "105", ""},
                                           {"0", "0", ""},
                                           {"60", "60", ""},
                                           {"automatic 95", "85", ""},
                                           {"final 5", "5", ""},
                                           {"5", "5", "'suspicious'"},
                                           {"+55", "125", "'suspicious'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_overrides(g_strdup_printf("bo,%s,why\n", cases[i][0]));
        cJSON *scores = settled(usual_class(""), NULL);
        cr_assert_str_eq(field(scores, BO, "final_score"), cases[i][1], "%s", cases[i][0]);
        cr_assert_str_eq(field(scores, BO, "doubts.0.id"), cases[i][2], "%s", cases[i][0]);
    }
}

Test(marks, an_adjustment_gives_no_score_where_there_is_none) {
    write_overrides("cy,+5,why\ndi,-5,why\n");
    cJSON *scores = settled(usual_class(""), NULL);
    for (int student = CY; student <= DI; student++) {
        assert_field(scores, student, "final_score", "null");
        assert_contains(field(scores, student, "doubts.0.message"), "has no score to adjust");
    }
}

Test(marks, a_sign_that_a_spreadsheet_dropped_is_remembered) {
    write_overrides("bo,+45,why\n");
    cJSON *scores = settled(usual_class(""), NULL);
    write_overrides("bo,45,why\n");
    for (int run = 0; run < 2; run++) {
        scores = settled(usual_class(""), scores);
        assert_contains(field(scores, BO, "doubts.0.message"), "once had a +");
    }
    write_overrides("bo,add 45,why\n");
    assert_field(settled(usual_class(""), scores), BO, "doubts", "[]");
}

Test(marks, marks_from_several_sheets_add_up_once_all_are_in) {
    write_file("out/marks/a.csv", "Student;Name;Style (out of 10);Style comments;Notes\n"
                                  "1;Ada Okafor;7,5;Tidy;mine\nbo;;10;;\ncy;;50%;;\ndi;;4;;\ngone;;;;left\n");
    write_file("out/marks/~$a.xlsx", "a lock");
    write_file("out/marks/b.csv", "student,style,report\nbo,10,0\ncy,,5\n001,,\n");
    write_overrides("cy,automatic 60,Read by eye\n");
    cJSON *scores = settled(usual_class(STYLE "," REPORT), NULL);
    assert_field(scores, ADA, "manual.0",
                 "{'id':'style','title':'Style','max_points':10,'points':7.5,'comment':'Tidy'}");
    assert_field(scores, ADA, "final_score", "null");
    assert_field(scores, BO, "final_max_score", "120");
    assert_field(scores, BO, "late.penalty", "12");
    assert_field(scores, BO, "final_score", "78");
    assert_field(scores, CY, "final_score", "58");
    assert_contains(field(scores, DI, "doubts.0.message"), "marks of 4 do not count");

    write_overrides("001,+5,why\nbo,90,why\ndi,automatic 0,why\n");
    scores = settled(usual_class(STYLE "," REPORT), NULL);
    assert_field(scores, ADA, "final_score", "null");
    assert_field(scores, BO, "final_score", "90");
    assert_contains(field(scores, BO, "doubts.0.message"), "marks add nothing to it");
    assert_field(scores, DI, "doubts", "[]");
}

Test(marks, a_wrong_mark_names_its_line) {
    static const char *const cases[][2] = {
        {"student,style\nbo,10.5", "a.csv, line 2: the mark for style must be from 0 to 10, not \"10.5\""},
        {"student,style\nbo,-1", "must be a number like 7"},
        {"student,style\nbo,8-Oct", "not \"8-Oct\""},
        {"student,style\nbo,7,5", "column with no title"},
        {"student,style\nzed,1", "no student has the id or name \"zed\""},
        {"student,stlye\nbo,1", "\"stlye\" is no criterion of add; did you mean \"style\""},
        {"student,style\nbo,1\nBo Han,2", "line 3: \"style\" is 2 here, but 1 for the same student in a.csv"},
        {"student,style comment\nbo,a\nbo,b", "a different \"style comment\""},
        {"student,name,style\nbo,Ada Okafor,1", "\"bo\" and \"Ada Okafor\" are different students"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        write_file("out/marks/a.csv", cases[i][0]);
        cr_assert_not(final_scores_settle("out", usual_class(STYLE), NULL, &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(marks, a_row_is_about_the_work_that_was_there_when_it_was_typed) {
    const char *first = "'source': 'a', 'submitted_at': '2031-03-09', 'other_files': 'p'";
    static const char *const later[][2] = {{"'source': 'a'", ""},
                                           {"'source': 'z'", "'stale'"},
                                           {"'source': 'a', 'passed_over': ['report.pdf']", "'stale'"},
                                           {"'source': 'a', 'submitted_at': '2031-03-10'", "'stale'"},
                                           {"'source': 'a', 'other_files': 'q'", "'stale'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(later); i++) {
        write_overrides("");
        cJSON *scores = settled(class_with("", 100, first), NULL);
        write_overrides("001,90,why\nbo,90,why\n");
        for (int run = 0; run < 2; run++) {
            scores = settled(class_with("", 100, later[i][0]), scores);
            assert_field(scores, ADA, "doubts.0.id", later[i][1]);
            assert_field(scores, ADA, "final_score", "90");
            assert_field(scores, BO, "doubts", "[]");
        }
        write_overrides("1,9.0E+01,Why?\n");
        assert_field(settled(scores, scores), ADA, "doubts.0.id", later[i][1]);
        write_overrides("001,90,Read it again\n");
        assert_field(settled(scores, scores), ADA, "doubts", "[]");
    }
}

Test(marks, a_changed_total_makes_them_stale) {
    write_overrides("001,90,why\n");
    write_file("out/marks/a.csv", "student,style\nbo,8\n");
    cJSON *before = settled(usual_class(STYLE), NULL);
    cJSON *scores = settled(usual_class("{'id': 'style', 'max_points': 20}"), before);
    assert_contains(field(scores, ADA, "doubts.0.message"),
                    "given out of 110 and the rubric's total for it is now 120");
    assert_contains(field(scores, BO, "doubts.0.message"), "it still counts");
    assert_field(scores, BO, "final_score", "76");

    scores = settled(class_with("{'id': 'style', 'max_points': 5}", 20, "'source': 'a'"), before);
    for (int student = ADA; student <= BO; student++) {
        assert_field(scores, student, "final_score", "null");
        assert_field(scores, student, "doubts.0.key", "null");
    }
    write_file("out/marks/a.csv", "student,style (out of 5)\nbo,4\n");
    assert_contains(field(settled(usual_class(STYLE), NULL), BO, "doubts.0.message"),
                    "column is titled out of 5");
}

#define GRADE "grade", "class", "--out", "out", "--assignments", "course.json"

static void write_course(const char *manual) {
    write_file("course.json",
               quoted(g_strdup_printf(
                   "{'format': 1, 'exercises': [{'id': 'vector-add', 'title': 'Add', 'size': 10, "
                   "'inputs': [{'name': 'a', 'min': 0, 'max': 9}, {'name': 'b', 'min': 0, 'max': 9}], "
                   "'output': 'c', 'rubric': {'manual': [%s]}}]}",
                   manual)));
}

Test(marks, a_wrong_criterion_is_refused) {
    static const char *const cases[][2] = {
        {"{'id': 'style'}", "manual[0].points is missing"},
        {"{'id': 'cleanup', 'points': 1}", "another criterion has already"},
        {"{'id': 'a-b', 'points': 1}, {'id': 'ab', 'points': 1}", "manual[1].id"},
        {"{'id': 'name', 'points': 1}", "means something else"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_course(cases[i][0]);
        assert_refused(cudagrade(ARGS("list", "--assignments", "course.json")), 2, cases[i][1]);
    }
}

Test(marks, from_a_blank_sheet_through_a_resubmission_to_its_confirmation) {
    write_course("{'id': 'style', 'title': 'Style', 'points': 10}");
    cr_assert(matches_schema("assignments", read_file("course.json")));
    write_folder("class", ARGS("ada/vector-add.cu", "#error", "ada/report.pdf", "%PDF", "-bo/vector-add.cu",
                               "#error"));
    assert_contains(cudagrade(ARGS(GRADE)).out, "2 of them have no grade");
    assert_json(checked_scores(), "ignored", "[]");
    const char *blank = read_file("out/marks/vector-add.csv");
    assert_contains(blank,
                    "\"style (out of 10)\",\"style comment\",\"note: version of the work\"\r\n\"'-bo\",");
    assert_contains(cudagrade(ARGS("export", "lti", "out", "--student", "ada", "--user-id", "1")).out,
                    "PendingManual");

    char *filled = replaced(blank, "\"ada\",\"\",\"vector-add\",\"\"", "ada,,vector-add,7");
    write_file("out/marks/vector-add.csv", filled);
    write_folder("class", ARGS("ada/report.pdf", "%PDF, longer", "cy/vector-add.cu", "#error"));
    assert_contains(cudagrade(ARGS(GRADE)).out,
                    "attention: ada vector-add: the mark for style, `7`, is stale");
    assert_json(checked_scores(), "results.1.final_score", "7");
    cr_assert_str_eq(read_file("out/marks/vector-add.csv"), filled);
    assert_contains(read_file("out/marks/vector-add-2.csv"), "work\"\r\n\"cy\",");
    assert_contains(read_file("out/index.html"), "is stale");
    assert_contains(cudagrade(ARGS("export", "junit", "out")).err, "is stale");
    assert_lacks(cudagrade(ARGS("export", "html", "out", "--student", "ada")).out, "stale");

    assert_contains(cudagrade(ARGS("confirm", "out", "--student", "cy")).out, "to confirm: ada");
    assert_contains(cudagrade(ARGS("confirm", "out", "--student", "ada")).out, "confirmed: ada");
    assert_lacks(read_file("out/index.html"), "is stale");
    assert_lacks(cudagrade(ARGS(GRADE)).out, "stale");
    cr_assert_not(g_file_test("out/marks/vector-add-3.csv", G_FILE_TEST_EXISTS));
    write_file("again/ada/vector-add.cu", "#error again");
    assert_contains(
        cudagrade(ARGS("grade", "again", "--update", "--out", "out", "--assignments", "course.json")).out,
        "is stale");

    Ran checked =
        cudagrade(ARGS("check", "vector-add", "class/ada/vector-add.cu", "--assignments", "course.json"));
    assert_contains(checked.out, "0 / 100 for the automatic part");
    assert_contains(checked.out, "Style (10 points)");
}

Test(marks, a_sheet_that_comes_back_after_a_resubmission_was_graded_is_stale) {
    write_course("{'id': 'style', 'title': 'Style', 'points': 10}");
    write_folder("class", ARGS("ada/vector-add.cu", "#error", "bo/vector-add.cu", "#error"));
    cudagrade(ARGS(GRADE));
    write_file("class/ada/vector-add.cu", "#error again");
    cudagrade(ARGS(GRADE));
    edit_file("out/marks/vector-add.csv", "\"ada\",\"\",\"vector-add\",\"\"", "ada,,vector-add,7");
    edit_file("out/marks/vector-add.csv", "\"bo\",\"\",\"vector-add\",\"\"", "bo,,vector-add,7");
    for (int i = 0; i < 2; i++) {
        Ran ran = cudagrade(ARGS(GRADE));
        assert_contains(ran.out, "ada vector-add: the mark for style, `7`, is stale, because the student's "
                                 "work has changed since its sheet was written");
        assert_contains(ran.out, "1 override or mark to check");
    }
    edit_file("out/marks/vector-add.csv", "ada,,vector-add,7", "ada,,vector-add,8");
    for (int i = 0; i < 2; i++)
        assert_lacks(cudagrade(ARGS(GRADE)).out, "stale");
}

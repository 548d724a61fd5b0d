#include "tests/export/class.h"

#include <unistd.h>

TestSuite(destinations, .init = enter_folder, .fini = leave_folder);

static void assert_kept(const char *format, const char *input, const char *out, const char *cause) {
    char *before = read_file(out);
    assert_refused(cudagrade(ARGS("export", format, input, "--student", "101", "--out", out)), 2, cause);
    cr_assert_str_eq(read_file(out), before);
}

Test(destinations, the_roster_is_known_by_its_cells) {
    write_class("moodle", "Identifier;Full name;Grade;Maximum grade", NULL, "Participant ID#;n;;30.00");
    GString *sheet = g_string_new("Identifier,Full name,Grade,Maximum grade\n");
    for (int key = 101; key <= 106; key++)
        g_string_append_printf(sheet, "Participant %d,n,,30.00\n", key);
    write_file("sheet.csv", sheet->str);
    write_file("edited.csv", replaced(sheet->str, "106,n", "106,renamed"));
    cr_assert(symlink("sheet.csv", "soft.csv") == 0 && link("sheet.csv", "hard.csv") == 0);
    for (const char *const *out = ARGS("sheet.csv", "tmp/../sheet.csv", "soft.csv", "hard.csv", "edited.csv");
         *out; out++)
        assert_kept("moodle", "results", *out, "is the roster");
    assert_kept("gradescope", "results", "sheet.csv", "is the roster");
    EXPORT("moodle", "results", "--out", "filled.csv");
    EXPORT("moodle", "results", "--out", "filled.csv");
}

Test(destinations, nothing_that_a_results_folder_keeps_is_overwritten) {
    write_class(NULL, NULL, NULL, NULL);
    cr_assert(symlink("results", "alias") == 0 && link("results/scores.json", "hard.json") == 0);
    cr_assert(rename("results/overrides.csv", "shared.csv") == 0 &&
              symlink("../shared.csv", "results/overrides.csv") == 0);
    write_file("results/marks/.keep", "");
    write_file("results/replaced/0123/scores.json", "{}");
    write_file("style.csv", "student,exercise\n");
    cr_assert(symlink("../../style.csv", "results/marks/style.csv") == 0);
    for (const char *const *out = ARGS("style.csv", "hard.json", "shared.csv", "alias/overrides.csv",
                                       "alias/sources/102/mine.cu", "results/replaced/0123/scores.json");
         *out; out++)
        assert_kept("junit", "results/scores.json", *out, "being exported");
    assert_refused(cudagrade(ARGS("export", "junit", "results", "--out", "alias/new/../work/lock")), 2,
                   "being exported");
    EXPORT("junit", "results", "--out", "results/sources.xml");
}

Test(destinations, a_checked_file_and_a_result_on_standard_input_are_kept) {
    write_result("result.json", FULL_MARKS, "vector-add");
    write_file("mine.cu", "int main() {}\n");
    assert_refused(cudagrade(ARGS("export", "html", "result.json", "--out", "mine.cu")), 2, "being exported");
    Ran ran = run_prepared(
        ARGS("sh", "-c", "\"$0\" export junit - --out result.json <result.json", CUDAGRADE), NULL);
    assert_refused(ran, 2, "being exported");
}

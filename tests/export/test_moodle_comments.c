#include "tests/export/class.h"

#include "grader/text/sheet.h"

TestSuite(moodle_comments, .init = enter_folder, .fini = leave_folder);

#define CLOSING "End of the automatic comment. A regrade replaces it."

static bool is_first_row(GStrv cells, GStrv next) {
    (void)cells, (void)next;
    return true;
}

static Ran last_export;

/* What is exported for HOSTILE_LATE, whose comment in the worksheet is `earlier`. */
static char *renewed(const char *earlier) {
    write_class("moodle", "Identifier;Grade;Maximum grade;Feedback comments", NULL,
                "Participant ID#;;100.00;");
    set_in_scores("roster/rows/1/3", cJSON_CreateString(earlier));
    last_export = EXPORT("moodle", "results", "--student", "102", "--out", "filled.csv");
    return g_array_index(sheet_read("filled.csv", is_first_row, "", NULL)->rows, SheetRow, 0).cells[3];
}

static char *without_tags(const char *html) {
    return g_regex_replace_literal(g_regex_new("<[^>]*>", 0, 0, NULL), html, -1, 0, "", 0, NULL);
}

/* As today's Moodle puts it in a worksheet. */
static char *downloaded(const char *html) {
    static const char *const entities[][2] = {{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}};
    GString *text = g_string_new(without_tags(html));
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(text, entities[i][0], entities[i][1], 0);
    return text->str;
}

/* As an older one does. */
static char *flattened(const char *html) {
    return without_tags(
        g_regex_replace_literal(g_regex_new("</p>|\n", 0, 0, NULL), html, -1, 0, "   ", 0, NULL));
}

Test(moodle_comments, ours_is_replaced_and_staffs_words_stay_on_both_sides) {
    char *ours = renewed("");
    char *whole = g_strconcat("<p>Graded by cudagrade, &lt;b&gt; &amp; me</p>\n", ours,
                              "\n<p>Don't use k&lt;&lt;&lt;1, 1&gt;&gt;&gt;</p>", NULL);
    char *stale = replaced(whole, "Score: 72 / 100", "Score: 5 / 100\nstale // " CLOSING " more");
    cr_assert_str_eq(renewed(stale), whole);
    cr_assert_str_eq(renewed(downloaded(stale)), whole);
    cr_assert_str_eq(renewed(flattened(stale)), whole);
    cr_assert_str_eq(renewed(downloaded(ours)), ours);
}

Test(moodle_comments, ours_goes_after_a_comment_of_staffs_own) {
    char *ours = renewed("");
    cr_assert_str_eq(renewed("See me:\n- i < n"),
                     g_strconcat("<p>See me:<br>\n&#45; i &lt; n</p>\n", ours, NULL));
    cr_assert_str_eq(renewed("<p>See <b>me</b></p>"), g_strconcat("<p>See <b>me</b></p>\n", ours, NULL));
}

Test(moodle_comments, an_earlier_releases_is_replaced_though_it_has_no_closing) {
    char *ours = renewed("");
    static const char *const texts[][2] = {
        {"Score: 100 / 100\n\nvector-add: 100 / 100\n\n  ok  Correct result  60 / 60\nvector-add: 100 / 100",
         "3 more for style"},
        {"Score: 9 / 10\n\nvector-add: 90 / 100; leak at line 4\n\nerror[leak]: &lt;/p&gt;\nvector-add: 90 / "
         "100\n"
         "Start with the first error. For an example: cudagrade explain leak",
         "see me"},
        {"Nothing that could be graded was handed in.\n\nvector-add: missing\nit was not handed in", "Why?"},
        {"Nothing that could be graded was handed in.\n\nvector-add: missing\nnothing was handed in", "Why?"},
        {"Score: 1 / 100\n\nvector-add: 1 / 100\n\nerror\n[The rest is left out. `cudagrade check` shows it "
         "all.]",
         "vector-add: 1 / 100 is harsh"}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *old = g_strdup_printf("<p>Hello</p><p>Graded by cudagrade</p><pre>%s</pre><p>%s</p>",
                                    texts[i][0], texts[i][1]),
             *wanted = g_strdup_printf("<p>Hello</p>\n%s\n<p>%s</p>", ours, texts[i][1]);
        cr_assert_str_eq(renewed(old), wanted);
        cr_assert_str_eq(renewed(downloaded(old)), wanted);
        cr_assert_str_eq(renewed(flattened(old)), wanted);
        assert_lacks(last_export.err, "read the comment");
    }
}

Test(moodle_comments, an_end_that_cannot_be_told_from_staffs_words_is_kept_and_pointed_out) {
    char *comment =
        renewed("Graded by cudagradeScore: 75 / 100\n\nvector-add: 75 / 100\nThe instructor set the "
                "score to 75: read by eyeSee me");
    assert_lacks(comment, "75 / 100");
    assert_contains(comment, "See me");
    assert_contains(last_export.err, "read the comment for");
}

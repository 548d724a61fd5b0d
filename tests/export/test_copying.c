#include "tests/export/class.h"

#include <unistd.h>

TestSuite(copying, .init = enter_folder, .fini = leave_folder);

#define STARTER "// Write it here.\nint main() {}\n"
#define PROGRAM "int main() { k<<<1, 1'000>>>(\"a // b\", '\"', R\"x( /* )\" )x\"); }\n"

static void hand_in(int key, const char *name, const char *text) {
    write_file(g_strdup_printf("results/sources/%d/%s", key, name), text);
}

/* Everyone's code differs. */
static void write_class_with_starter(void) {
    write_class(NULL, NULL, NULL, NULL);
    cJSON *starter = json_of("[{'name': 'vector-add.cu'}, {'name': 'lib/given.h', 'text': 'int given();'}]");
    json_add_text(starter->child, "text", STARTER);
    set_in_scores("batch/exercises/0/starter", starter);
    for (int key = 101; key <= 107; key++)
        hand_in(key, "mine.cu", g_strdup_printf("int n = %d;\n", key));
}

static void share_upload(int student, const char *group) {
    set_in_scores(g_strdup_printf("results/%d/submission/group", student), cJSON_CreateString(group));
    set_in_scores(g_strdup_printf("results/%d/submission/source", student), json_of("'sources/103/mine.cu'"));
}

/* The text of the class page's card, without its heading; "" if there is none. */
static char *identical(void) {
    EXPORT("html", "results", "--out", "site");
    char *card = strstr(read_file("site/index.html"), "id=\"identical\"");
    if (!card)
        return "";
    *strstr(card, "</div>") = '\0';
    return g_regex_replace_literal(g_regex_new("<[^>]*>", 0, 0, NULL), strstr(card, "</h3>"), -1, 0, "", 0,
                                   NULL);
}

Test(copying, comments_and_spacing_do_not_count_but_all_else_does) {
    write_class_with_starter();
    cr_assert_str_eq(identical(), "");
    hand_in(103, "mine.cu", PROGRAM);
    hand_in(104, "mine.cu",
            "\xEF\xBB\xBF// it's \"mine\" \\\r\n and only mine\r\nint/**/main ( )\r\n{\tk << < 1,1'000 >> > "
            "\\\r\n"
            "(\"a // b\",'\"' /* \" */,R\"x( /* )\" )x\");} /* caf\xE9 */");
    assert_contains(identical(), "\nvector-add Sample Three, Sample Four\n");
    static const char *const changes[][2] = {{"a // b", "a // c"},
                                             {"a // b", "a  // b"},
                                             {"/* )", "/*  )"},
                                             {"int main", "intmain"},
                                             {"000", "001"}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        hand_in(104, "mine.cu", replaced(PROGRAM, changes[i][0], changes[i][1]));
        cr_assert_str_eq(identical(), "", "%s", changes[i][1]);
    }
}

Test(copying, every_file_counts_but_the_starters_and_no_name_does) {
    write_class_with_starter();
    for (int key = 103; key <= 106; key++)
        hand_in(key, "mine.cu", PROGRAM);
    hand_in(103, "a.cuh", "int helper();");
    hand_in(104, "sub/z.h", "int helper ( ) ;");
    hand_in(104, "lib/given.h", "int given(); // as it was");
    hand_in(106, "a.cuh", "int other();");
    hand_in(101, "mine.cu", STARTER);
    hand_in(107, "mine.cu", "int main() { /* no time */ }");
    char *card = identical();
    assert_contains(card, "proves nothing.\nvector-add Sample Three, Sample Four\n\n");
    assert_contains(card, "added no code to it.\nvector-add Éva 李 Sample, Sample Seven\n");

    set_in_scores("batch/exercises/0/starter", cJSON_CreateNull());
    assert_contains(identical(), "Éva 李 Sample, Sample Seven It may be the starter");
}

Test(copying, a_groups_upload_is_one_submission) {
    write_class_with_starter();
    share_upload(TO_REVIEW, "Team <1>");
    share_upload(FAILED, "Team <1>");
    cr_assert_str_eq(identical(), "");
    share_upload(OVERRIDDEN, "Team <1>");
    set_in_scores("results/5/submission/graded_file", json_of("'another.cu'"));
    assert_contains(identical(), "within one group");
    hand_in(107, "mine.cu", "int n=103;");
    assert_contains(identical(),
                    "proves nothing.\nvector-add Sample Three &amp; Sample Four (Team &lt;1&gt;), "
                    "Sample_6 (Team &lt;1&gt;), Sample Seven\n");
}

Test(copying, no_student_learns_of_it) {
    write_class_with_starter();
    const char *const *listing = ARGS("sh", "-c", "cat site/pages/Sample-Three* scores/Sample-Three*");
    EXPORT("gradescope", "results", "--out", "scores");
    cr_assert_str_eq(identical(), "");
    char *before = output_of(listing);
    hand_in(104, "mine.cu", "int n=103;");
    EXPORT("gradescope", "results", "--out", "scores");
    assert_contains(identical(), "Sample Three, Sample Four");
    cr_assert_str_eq(output_of(listing), before);
}

/* Without the hash in each student's folder. */
static char *files_under(const char *folder) {
    return output_of(
        ARGS("sh", "-c", "cd $0 && find -type f | sed -E 's/[0-9a-f]{10}/#/' | LC_ALL=C sort", folder));
}

Test(copying, similarity_has_a_flat_folder_of_plain_names_for_each_upload) {
    write_class_with_starter();
    share_upload(TO_REVIEW, "Team");
    share_upload(FAILED, "Team");
    hand_in(101, "mine.cu", "\xEF\xBB\xBF%%writefile mine.cu\nint n; // caf\xE9\n");
    hand_in(101, "lib/my util.cuh", "int a;");
    hand_in(101, "lib/my;util.cuh", "int b;");
    hand_in(101, ".hidden.h", "int c;");
    write_file("secret/key.cu", "int secret;");
    cr_assert(symlink("../../../secret", "results/sources/101/link") == 0);
    set_in_scores("results/6/submission/source", json_of("'../secret/key.cu'"));
    Ran ran = EXPORT("similarity", "results", "--out", "out");
    assert_contains(ran.err, "left out Sample Seven (107): the results folder has no copy");
    assert_contains(ran.err, "Wrote 5 of 7 students");
    cr_assert_str_eq(files_under("out/vector-add"),
                     "./README.txt\n./starter/lib-given.h.cpp\n./starter/vector-add.cu.cpp\n./students.csv\n"
                     "./submissions/1-1-title-script-pre-img-s-#/mine.cu.cpp\n"
                     "./submissions/Eva---Sample-#/hidden.h.cpp\n"
                     "./submissions/Eva---Sample-#/lib-my-util.cuh-2.cpp\n"
                     "./submissions/Eva---Sample-#/lib-my-util.cuh.cpp\n"
                     "./submissions/Eva---Sample-#/mine.cu.cpp\n"
                     "./submissions/Sample-6-#/mine.cu.cpp\n./submissions/Sample-Three-#/mine.cu.cpp\n");
    char *text = read_file(path_matching("out/*/submissions/Eva*/mine.cu.cpp"));
    cr_assert(g_str_has_prefix(text, "\nint n; // caf") && g_utf8_validate(text, -1, NULL), "%s", text);
    assert_contains(read_file("out/vector-add/students.csv"), "\"104\",\"Sample Four\",\"Team\"");
    assert_contains(read_file("out/vector-add/README.txt"),
                    "-d -b starter/vector-add.cu.cpp -b starter/lib-given.h.cpp submissions/*/*.cpp");
}

Test(copying, similarity_replaces_only_its_own_files) {
    write_class(NULL, NULL, NULL, NULL);
    assert_refused(cudagrade(ARGS("export", "similarity", "results")), 2, "--out DIR");
    assert_contains(EXPORT("similarity", "results", "--out", "out").err, "no starter for vector-add");
    assert_lacks(read_file("out/vector-add/README.txt"), " starter ");
    write_file("out/vector-add/notes.txt", "mine");
    EXPORT("similarity", "results", "--out", "out", "--student", "103");
    cr_assert_str_eq(files_under("out/vector-add"),
                     "./README.txt\n./notes.txt\n./students.csv\n./submissions/Sample-Three-#/mine.cu.cpp\n");
    write_file("theirs/vector-add/submissions/ada.cu", "int a;");
    assert_refused(cudagrade(ARGS("export", "similarity", "results", "--out", "theirs")), 2, "did not write");
    cr_assert_str_eq(files_under("theirs"), "./vector-add/submissions/ada.cu\n");
}

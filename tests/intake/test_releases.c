/* Each results-* folder is what that release wrote for one Blackboard download, without the pages. None is
 * ever edited. The course file of 0.2.0 is also that of 91963c3, byte for byte. */
#include "grader/class/folder/folder.h"
#include "tests/intake/downloads.h"

TestSuite(releases, .init = enter_folder, .fini = leave_folder);

static cJSON *stored_scores(const char *folder) {
    return cJSON_Parse(read_file(g_strconcat(folder, "/scores.json", NULL)));
}

/* Later releases may add members. */
static void assert_keeps(const cJSON *opened, const cJSON *stored) {
    if (!stored->child) {
        cr_assert(cJSON_Compare(opened, stored, true), "%s differs",
                  stored->string ? stored->string : "an item");
        return;
    }
    int index = 0;
    for (const cJSON *part = stored->child; part; part = part->next)
        assert_keeps(cJSON_IsArray(stored) ? cJSON_GetArrayItem(opened, index++)
                                           : cJSON_GetObjectItem(opened, part->string),
                     part);
}

static void assert_opens_whole(const char *folder) {
    cJSON *scores = results_open(folder, NULL);
    assert_keeps(scores, stored_scores(folder));
    cr_assert(matches_schema("scores", cJSON_Print(scores)));
    assert_json(scores, "results.3.override", "{'score':75,'reason':'Read on paper'}");
    assert_json(scores, "results.4.late.penalty", "20");
}

static void assert_is_exported(const char *folder) {
    Ran ran = cudagrade(ARGS("export", "blackboard", folder, "--zero-missing"));
    cr_assert_str_eq(ran.out, "\"Username\",\"Lab [Total Pts: 20 Score] |70211\"\r\n"
                              "\"four\",\"0\"\r\n\"one\",\"20\"\r\n\"three\",\"15\"\r\n\"two\",\"14\"\r\n");
    assert_contains(ran.err, "left out guest: not on the roster");
    ran = cudagrade(ARGS("export", "html", folder, "--student", "002"));
    assert_contains(ran.out, "2 days late: 20% (20 points) is taken from 90.");
    assert_contains(ran.out, "This copy waits for the kernel");
}

/* The download, the roster and the policy are made again from what the folder holds. */
static void assert_regrade_moves_nobody(const char *folder) {
    cr_assert_eq(run_prepared(ARGS("cp", "-r", "--no-preserve=mode", folder, "out"), NULL).code, 0);
    const cJSON *stored = stored_scores(folder), *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(stored, "results")) {
        const cJSON *submission = cJSON_GetObjectItem(result, "submission"), *upload;
        cJSON_ArrayForEach(upload, cJSON_GetObjectItem(submission, "uploads")) {
            bool was_graded =
                g_str_equal(json_text_at(upload, "path"), json_text_at(submission, "graded_file"));
            write_file(g_strconcat("download/", json_text_at(upload, "path"), NULL),
                       was_graded ? read_file(g_strconcat("out/", json_text_at(submission, "source"), NULL))
                                  : "%PDF");
        }
    }
    write_file("roster.csv",
               "Last Name,First Name,Username,Student ID,Lab [Total Pts: 20 Score] |70211\n"
               "One,Sample,one,001,\nTwo,Sample,two,002,\nThree,Sample,three,003,\nFour,Sample,four,004,\n");
    write_file("late.json",
               cJSON_Print(cJSON_GetObjectItem(cJSON_GetObjectItem(stored, "batch"), "late_policy")));

    Ran ran = cudagrade(ARGS("grade", "download", "--out", "out", "--roster", "roster.csv", "--late-policy",
                             "late.json", "--assignments", IN_PROJECT("tests/unit/assignments-0.2.0.json")));
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    assert_contains(ran.out,
                    "3 graded (mean 63%, 1 with full marks), 1 scored by hand, 0 to review, 1 missing");
    cJSON *scores = checked_scores();
    assert_json(scores, "moved", "[]");
    assert_json(scores, "results.4.final_score", "70");
    for (const char *const *key = ARGS("batch", "roster", "ignored", "unmatched"); *key; key++)
        assert_keeps(cJSON_GetObjectItem(scores, *key), cJSON_GetObjectItem(stored, *key));
    cr_assert_str_eq(read_file("out/overrides.csv"), read_file(g_strconcat(folder, "/overrides.csv", NULL)));
}

/* Everything but the new work comes from the folder. */
static void assert_takes_an_update(const char *folder) {
    cr_assert_eq(run_prepared(ARGS("rm", "-r", "out"), NULL).code, 0);
    cr_assert_eq(run_prepared(ARGS("cp", "-r", "--no-preserve=mode", folder, "out"), NULL).code, 0);
    write_file("again/Lab_four_attempt_2031-03-10-08-00-00_late.cu", "#error");
    Ran ran = cudagrade(ARGS("grade", "again", "--out", "out", "--update"));
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    const cJSON *scores = checked_scores(), *stored = stored_scores(folder);
    assert_json(scores, "moved", "[{'student':'four','exercise':'vector-add','from':null,'to':0}]");
    assert_json(scores, "results.1.late.days", "1");
    for (const char *const *path = ARGS("roster", "ignored", "unmatched", "results.3.reason",
                                        "results.4.late", "results.4.submission");
         *path; path++)
        assert_json(scores, *path, json_at(stored, *path));
}

static void assert_is_kept(const char *folder) {
    assert_opens_whole(folder);
    assert_is_exported(folder);
    assert_regrade_moves_nobody(folder);
}

Test(releases, the_folder_of_0_2_0_is_kept) {
    assert_is_kept(IN_PROJECT("tests/intake/results-0.2.0"));
}

Test(releases, the_folder_of_91963c3_is_kept) {
    assert_is_kept(IN_PROJECT("tests/intake/results-91963c3"));
    assert_takes_an_update(IN_PROJECT("tests/intake/results-91963c3"));
}

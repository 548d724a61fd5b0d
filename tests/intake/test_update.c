/* `grade --update`, and a run that lacks it. A program that does not compile is the quickest to get a score.
 */
#include <sys/stat.h>

#include "tests/intake/downloads.h"

TestSuite(update, .init = enter_folder, .fini = leave_folder, .timeout = 240);

#define GRADE(download, ...) graded(ARGS("grade", download, "--out", "out", "--device", "cpu", ##__VA_ARGS__))
#define ZERO "#error zero\n"
#define TEN "int main() {}\n"

static Ran graded(const char *const *arguments) {
    Ran ran = cudagrade(arguments);
    cr_assert_eq(ran.code, 0, "%s%s", ran.out, ran.err);
    return ran;
}

/* "ada 10, bo null" */
static char *final_scores(void) {
    GString *list = g_string_new(NULL);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(checked_scores(), "results")) {
        g_string_append_printf(list, "%s%s %s", list->len ? ", " : "", json_text_at(result, "student"),
                               json_at(result, "final_score"));
    }
    return g_string_free(list, FALSE);
}

#define assert_scores(expected) cr_assert_str_eq(final_scores(), expected, "%s", final_scores())

static char *stored_result(int index) {
    return json_at(checked_scores(), g_strdup_printf("results.%d", index));
}

Test(update, keeps_all_but_what_is_handed_in_again) {
    write_folder("first", ARGS("Lab_ada_attempt_2030-02-02-09-00-00_hw.cu", TEN,
                               "Lab_ada_attempt_2030-02-02-09-00-00_notes.pdf", "%PDF",
                               "Lab_bo_attempt_2030-01-30-09-00-00_hw.cu", ZERO,
                               "Lab_cy_attempt_2030-01-30-09-00-00_a.cu", ZERO,
                               "Lab_cy_attempt_2030-01-30-09-00-00_b.cu", TEN));
    write_file("roster.csv", "Last Name,First Name,Username,Student ID\nA,Ada,ada,1\nB,Bo,bo,2\nC,Cy,cy,3\n"
                             "D,Di,di,4\nE,Ed,ed,5\n");
    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 1, \"extensions\": {\"cy\": "
                            "\"2030-02-09\"}}");
    GRADE("first", "--exercise", "vector-add", "--roster", "roster.csv", "--late-policy", "late.json");
    assert_scores("ada 8, bo 0, cy null, di null, ed null");
    char *ada = stored_result(0), *cy = stored_result(2), *roster = json_at(checked_scores(), "roster");

    /* The roster, the policy and the exercise all come from the folder. */
    write_folder("again", ARGS("Lab_bo_attempt_2030-02-01-09-00-00_new.cu", TEN,
                               "Lab_di_attempt_2030-02-03-09-00-00_new.cu", TEN,
                               "Lab_zed_attempt_2030-01-31-09-00-00_new.cu", TEN));
    assert_contains(GRADE("again", "--update").out, "moved: bo vector-add: 0 -> 9");
    assert_scores("ada 8, bo 9, cy null, di 7, ed null, zed 10");
    cr_assert_str_eq(stored_result(0), ada);
    cr_assert_str_eq(stored_result(2), cy);
    cJSON *scores = checked_scores();
    assert_json(scores, "roster", roster);
    assert_json(scores, "unmatched.0.student", "'zed'");
    assert_contains(json_at(scores, "ignored"), "notes.pdf");
    assert_contains(run_prepared(ARGS("sh", "-c", "ls out/pages | wc -l"), NULL).out, "6");
    char *updated = json_at(scores, "results");
    GRADE("again", "--update");
    assert_json(checked_scores(), "results", updated);

    assert_contains(GRADE("first", "--update").out,
                    "Lab_bo_attempt_2030-01-30-09-00-00_hw.cu does not replace the later attempt of bo");
    assert_json(checked_scores(), "results", updated);

    /* A new policy reaches everyone, and a new roster's order and columns do too. */
    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 2}");
    write_file("roster.csv", "Username,Last Name,First Name,Student ID,Lab [Total Pts: 100 Score] "
                             "|7\nzed,Z,Zed,6,1\nbo,B,Bo,2,1\n");
    GRADE("again", "--update", "--roster", "roster.csv", "--late-policy", "late.json");
    assert_scores("ada 6, bo 8, cy null, di 4, ed null, zed 10");
    scores = checked_scores();
    assert_json(scores, "unmatched", "[]");
    assert_json(scores, "results.0.identity.roster_row", "2");
    assert_json(scores, "roster.rows.2", "['ada','A','Ada','1','']");
    assert_contains(cudagrade(ARGS("export", "blackboard", "out")).out, "\"ada\",\"6\"");
}

Test(update, a_run_without_it_says_what_it_drops_and_loses_nothing) {
    write_folder("first", ARGS("ada/vector-add.cu", TEN, "bo/vector-add.cu", ZERO));
    write_folder("again", ARGS("bo/vector-add.cu", TEN "//"));
    assert_lacks(GRADE("first").err, "--update");
    write_file("out/overrides.csv", "student,score,reason\nada,50,why\n");
    Ran ran = cudagrade(ARGS("grade", "again", "--out", "out"));
    cr_assert_eq(ran.code, 2);
    assert_contains(ran.err, "--update");
    write_file("out/overrides.csv", "");
    for (int i = 0; i < 2; i++) {
        ran = GRADE("again");
        assert_contains(ran.err, "1 stored result, such as that of ada for vector-add");
        assert_contains(ran.out, "--update");
        assert_contains(read_file("out/index.html"), "--update");
        assert_scores("bo 10");
    }
    GRADE("again", "--update");
    assert_scores("ada 10, bo 10");
    assert_json(checked_scores(), "notices", "[]");

    /* Nothing here has a time, but the folder knows which work was replaced. */
    assert_contains(GRADE("first").err, "such as that of bo for vector-add");
    assert_contains(GRADE("first", "--update").out, "is the same as an older attempt");
}

Test(update, results_that_are_still_dropped_are_not_forgotten) {
    write_folder("first", ARGS("ada/vector-add.cu", ZERO));
    write_folder("second", ARGS("bo/vector-add.cu", ZERO));
    write_folder("third", ARGS("cy/vector-add.cu", ZERO));
    GRADE("first");
    GRADE("second");
    const char *reminder = "dropped 1 result, such as that of ada";
    assert_contains(cudagrade(ARGS("export", "junit", "out")).err, reminder);
    GRADE("third");
    assert_contains(GRADE("third", "--update").out, reminder);
    assert_lacks(GRADE("first", "--update").out, "dropped");
    assert_lacks(cudagrade(ARGS("export", "junit", "out")).err, "dropped");
}

Test(update, neither_a_report_nor_the_starter_replaces_a_program) {
    write_folder("first", ARGS("a_1_11_vector-add.cu", ZERO, "b_2_12_vector-add.cu", ZERO,
                               "c_3_13_vector-add.cu", ZERO));
    GRADE("first");
    write_folder("again",
                 ARGS("a_1_21_report.pdf", "%PDF", "b_2_22_vector-add.cu",
                      "@" IN_PROJECT("exercises/vector-add/starter.cu"), "c_3_23_vector-add.cu.pdf", "%PDF"));
    for (int i = 0; i < 2; i++) {
        assert_contains(GRADE("again", "--update").out, "is the untouched starter, but the earlier b_2_12");
        assert_scores("1 0, 2 null, 3 null");
        assert_json(checked_scores(), "results.0.submission.passed_over", "['a_1_21_report.pdf']");
    }
}

Test(update, the_download_of_another_assignment_is_called_out) {
    write_folder("first", ARGS("ada/lab.cu", TEN, "bo/lab.cu", TEN, "cy/lab.cu", TEN));
    GRADE("first", "--exercise", "vector-add");
    write_folder("named", ARGS("ada/saxpy.cu", ZERO, "bo/saxpy.cu", ZERO));
    assert_contains(json_at(plan_for("named", (Asked){.updates = true}).plan, "notices.0"),
                    "named after saxpy");
    assert_json(plan_for("named", (Asked){.exercises = "saxpy", .updates = true}).plan, "notices", "[]");
    write_folder("one", ARGS("cy/lab.cu", ZERO));
    assert_lacks(GRADE("one", "--update").out, "another assignment");
    write_folder("unnamed", ARGS("ada/lab.cu", ZERO, "bo/lab.cu", ZERO));
    assert_contains(GRADE("unnamed", "--update").out, "the score of 2 of the 2 results that it replaces");
    assert_contains(read_file("out/index.html"), "another assignment");
    GRADE("first", "--exercise", "vector-add");
    assert_scores("ada 10, bo 10, cy 10");
}

Test(update, a_changed_rubric_reaches_the_kept_results) {
    write_folder("first", ARGS("ada/vector-add.cu", TEN, "bo/vector-add.cu", TEN, "bo/saxpy.cu", ZERO));
    write_folder("again", ARGS("bo/saxpy.cu", ZERO "//", "bo/vector-add.cu", ""));
    GRADE("first");
    write_file("course.json",
               replaced(read_file(IN_PROJECT("assignments.json")), "\"id\": \"vector-add\",",
                        "\"id\": \"vector-add\", \"rubric\": {\"builds\": 30, \"result\": 40},"));
    Ran ran = GRADE("again", "--update", "--assignments", "course.json");
    assert_contains(ran.out, "vector-add was out of 100 in the last run, and is now out of 120");
    assert_contains(ran.out, "2 results not in this download had to be graded again");
    assert_contains(ran.out, "bo keeps the stored result for vector-add, because in this download");
    assert_scores("ada 30, bo 30, bo 0");
    assert_refused(cudagrade(ARGS("grade", "again", "--out", "out", "--update", "--assignments",
                                  IN_PROJECT("tests/unit/assignments-0.1.0.json"))),
                   2, "has results for saxpy, which is not in this course");

    cr_assert_eq(run_prepared(ARGS("rm", "-r", "out/sources"), NULL).code, 0);
    assert_refused(cudagrade(ARGS("grade", "again", "--out", "out", "--update")), 2,
                   "vector-add is now out of 100 points");
    assert_contains(GRADE("again", "--update", "--assignments", "course.json").out,
                    "2 stored scores cannot be checked against today's rubric");
    assert_scores("ada 30, bo 30, bo 0");
}

Test(update, a_late_attempt_is_compared_with_a_stored_one) {
    write_folder("first", ARGS("ada_1_11_vector-add.cu", TEN, "bo_2_12_vector-add.cu", ZERO));
    write_folder("again", ARGS("ada_LATE_1_21_vector-add.cu", TEN "//"));
    const char *policy = "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 2, \"attempt\": \"%s\", "
                         "\"submitted\": {\"1\": \"2030-02-02 08:00\"}}";
    GRADE("first");
    write_file("late.json", replaced(policy, "%s", "latest"));
    const char *note =
        "the earlier attempt ada_1_11_vector-add.cu would score 10, and this late one scores 6";
    assert_contains(GRADE("again", "--update", "--late-policy", "late.json").out, note);
    assert_contains(read_file("out/index.html"), note);
    assert_scores("1 6, 2 0");

    write_file("late.json", replaced(policy, "%s", "best"));
    for (int i = 0; i < 2; i++) {
        assert_contains(GRADE("again", "--update", "--late-policy", "late.json").out,
                        "the earlier attempt ada_1_11_vector-add.cu counts");
        assert_scores("1 10, 2 0");
        assert_json(checked_scores(), "results.0.late", "null");
        assert_json(checked_scores(), "results.0.other_attempts.0.late.penalty", "4");
    }
    assert_contains(cudagrade(ARGS("export", "html", "out", "--student", "1")).out,
                    "An earlier attempt counts");

    /* Without the flag, the attempt that counts would be lost. */
    assert_contains(GRADE("again", "--late-policy", "late.json").err, "2 stored results");
    GRADE("again", "--update");
    assert_scores("1 10, 2 0");

    /* A time that the policy no longer gives is forgotten. */
    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 2}");
    GRADE("first", "--update", "--late-policy", "late.json");
    assert_json(checked_scores(), "results.0.late.days", "null");

    /* Work that came by email, in a folder with the student's name. */
    write_folder("email", ARGS("2/vector-add.cu", TEN));
    assert_contains(GRADE("email", "--update").out, "perhaps late");
    assert_scores("1 10, 2 10");
    assert_json(checked_scores(), "results.1.identity.canvas_user_id", "'2'");
    write_folder("moodle", ARGS("Mei Lim_1_assignsubmission_file/vector-add.cu", ZERO));
    assert_refused(cudagrade(ARGS("grade", "moodle", "--out", "out", "--update")), 2,
                   "holds a canvas download");
}

Test(update, shards_are_given_the_flag_and_merge_keeps_the_rest) {
    write_folder("first", ARGS("ada/vector-add.cu", ZERO, "bo/vector-add.cu", ZERO));
    write_folder("again", ARGS("bo/vector-add.cu", TEN, "cy/vector-add.cu", ZERO "//"));
    GRADE("first");
    write_file("bin/sbatch", "#!/bin/sh\ncase $* in *shard.sh) SLURM_ARRAY_TASK_ID=1 sh shard.sh;; "
                             "*) sh merge.sh;; esac >>log 2>&1\necho 41\n");
    cr_assert_eq(chmod("bin/sbatch", 0755), 0);
    g_setenv("PATH", g_strconcat(g_get_current_dir(), "/bin:", g_getenv("PATH"), NULL), TRUE);
    GRADE("again", "--update", "--slurm", "--shards", "2");
    assert_scores("ada 0, bo 10, cy 0");
}

#define GROUPS "Username,Name,Group\nada,Ada A,pair\nbo,Bo B,pair\ncy,Cy C,tutorial\ndi,Di D,tutorial\n"

Test(update, a_group_shares_new_work_only_if_it_shared_the_old) {
    write_folder("first",
                 ARGS("ada/vector-add.cu", ZERO, "cy/vector-add.cu", ZERO, "di/vector-add.cu", ZERO));
    write_file("roster.csv", GROUPS);
    GRADE("first", "--roster", "roster.csv");
    write_folder("again", ARGS("Bo B/vector-add.cu", "b", "cy/vector-add.cu", "c"));
    Planned planned = plan_for("again", (Asked){.roster = GROUPS "ed,Ed E,tutorial\n", .updates = true});
    assert_table(planned, "ada vector-add: Bo B/vector-add.cu\nbo vector-add: Bo B/vector-add.cu\n"
                          "cy vector-add: cy/vector-add.cu\ndi vector-add: di/vector-add.cu\n"
                          "ed vector-add: (review) several others in the group handed in work, and any could "
                          "count for this student\n");
    assert_contains(json_at(planned.plan, "notices"), "Bo B/vector-add.cu counts for ada too");
}

Test(update, two_people_are_never_taken_for_one) {
    write_folder("first", ARGS("Mei Lim_7_assignsubmission_file/vector-add.cu", ZERO,
                               "Wei Wu_8_assignsubmission_file/vector-add.cu", ZERO));
    GRADE("first");
    write_folder("again", ARGS("Team B_7_assignsubmission_file/vector-add.cu", "b",
                               "Wei Wu_9_assignsubmission_file/vector-add.cu", "c"));
    assert_table(plan_for("again", (Asked){.updates = true}),
                 "7 vector-add: Mei Lim_7_assignsubmission_file/vector-add.cu\n"
                 "7+ vector-add: Team B_7_assignsubmission_file/vector-add.cu\n"
                 "8 vector-add: Wei Wu_8_assignsubmission_file/vector-add.cu\n"
                 "9 vector-add: Wei Wu_9_assignsubmission_file/vector-add.cu\n");
}

Test(update, a_namesake_does_not_take_the_row_of_the_student_who_came_first) {
    write_folder("first", ARGS("61-9 - Bo Lee - Jan 1, 2030 905 PM - vector-add.cu", ZERO));
    write_file("roster.csv",
               "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:100>\n#1,Lee,Bo,\n");
    GRADE("first", "--roster", "roster.csv");
    write_folder("again", ARGS("62-9 - Bo Lee - Jan 2, 2030 905 PM - vector-add.cu", TEN));
    assert_contains(GRADE("again", "--update").out, "unmatched: 62-9");
    GRADE("first", "--update");
    assert_scores("61 0, 62 10");
    assert_contains(cudagrade(ARGS("export", "brightspace", "out", "--zero-missing")).err, "Wrote 1 of 2");
}

Test(update, two_gradescope_accounts_with_one_sid_are_not_one_student) {
    const char *metadata =
        "submission_1:\n  :submitters:\n  - :name: A\n    :sid: '7'\n    :email: ada@x.edu\n";
    write_folder("first", ARGS("submission_1/vector-add.cu", ZERO, "submission_metadata.yml", metadata));
    GRADE("first");
    write_folder("again", ARGS("submission_1/vector-add.cu", TEN, "submission_metadata.yml",
                               replaced(metadata, "ada@", "bo@")));
    assert_contains(plan_for("again", (Asked){.updates = true}).table,
                    "(review) the accounts ada@x.edu and bo@x.edu");
    assert_lacks(plan_for("first", (Asked){.updates = true}).table, "(review)");
}

Test(update, a_worksheet_that_was_not_fetched_again_is_noticed) {
    const char *upload = "Mei Lim_7_assignsubmission_file/vector-add.cu";
    write_folder("first", ARGS(upload, ZERO));
    write_file("sheet.csv", "Identifier,Full name,Grade,Last modified (submission)\nParticipant 7,Mei Lim,,"
                            "\"Thursday, 31 January 2030, 9:05 AM\"\n");
    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 2}");
    GRADE("first", "--roster", "sheet.csv", "--late-policy", "late.json");
    write_folder("again", ARGS(upload, TEN));
    assert_contains(GRADE("again", "--update").out, "still has the time of an earlier attempt");
    edit_file("sheet.csv", "Thursday, 31 January", "Friday, 1 February");
    assert_lacks(GRADE("again", "--update", "--roster", "sheet.csv").out, "still has the time");
    assert_scores("7 8");
    /* The new work was never on time. */
    edit_file("late.json", "2}", "2, \"attempt\": \"best\"}");
    GRADE("again", "--update", "--late-policy", "late.json");
    assert_scores("7 8");
    Ran ran = GRADE("again");
    assert_contains(ran.out, "was --late-policy left out?");
}

Test(update, the_folder_of_0_1_0_keeps_its_scores) {
    write_file("out/scores.json", read_file(IN_PROJECT("tests/intake/results-0.1.0/scores.json")));
    write_folder("again", ARGS("cy/vector-add.cu", ZERO));
    assert_contains(GRADE("again", "--update").out, "2 stored scores cannot be checked");
    assert_scores("ada 100, bob 90, cy 0");
    assert_json(checked_scores(), "results.1.findings.0.id", "'double-free'");
    write_file("out/scores.json", "{");
    assert_refused(cudagrade(ARGS("grade", "again", "--out", "out", "--update")), 2, "is damaged");
}

/* Each attempt goes to a download of the whole class, and to one of three parts. */
static void deal_attempts(GRand *random, GString *roster) {
    for (int student = 0; student < 24; student++) {
        if (student < 21)
            g_string_append_printf(roster, "L%d,F%d,%d,9%d00\n", student, student, student, student);
        for (int day = 1; day < 7; day++) {
            if (g_rand_int_range(random, 0, 3) > 0)
                continue;
            int part = g_rand_int_range(random, 0, 3), kind = g_rand_int_range(random, 0, 5);
            for (int file = 0; file <= (kind == 0); file++) {
                char *name =
                    g_strdup_printf("Lab_%03d_attempt_2030-02-0%d-09-00-00_%d.cu", student, day, file);
                write_file(g_strconcat("whole/", name, NULL), kind % 2 ? TEN : ZERO);
                write_file(g_strdup_printf("part%d/%s", part, name), kind % 2 ? TEN : ZERO);
            }
        }
    }
}

static char *outcomes(void) {
    GString *table = g_string_new(NULL);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(checked_scores(), "results")) {
        for (const char *const *path =
                 ARGS("student", "identity", "status", "final_score", "late", "attempt_note",
                      "submission.graded_file", "other_attempts.1.submission.source");
             *path; path++)
            g_string_append_printf(table, "%s\n", json_at(result, *path));
    }
    return g_string_free(table, FALSE);
}

Test(update, parts_in_any_order_come_to_the_same_as_the_whole) {
    GString *roster = g_string_new("Last Name,First Name,Username,Student ID\n");
    deal_attempts(g_rand_new_with_seed(17), roster);
    write_file("roster.csv", roster->str);
    write_file("late.json", "{\"deadline\": \"2030-02-03\", \"percent_per_day\": 2, \"attempt\": \"best\"}");
    GRADE("part0", "--exercise=vector-add", "--roster=roster.csv", "--late-policy=late.json");
    GRADE("part1", "--update");
    GRADE("part2", "--update");
    char *updated = outcomes();
    assert_contains(updated, "counts, because");
    assert_lacks(
        GRADE("whole", "--exercise=vector-add", "--roster=roster.csv", "--late-policy=late.json").err,
        "--update");
    cr_assert_str_eq(outcomes(), updated);
}

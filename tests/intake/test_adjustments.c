/* The late policy and overrides, which stand apart from the raw score. */
#include "grader/class/folder/folder.h"
#include "tests/intake/downloads.h"

TestSuite(adjustments, .init = enter_folder, .fini = leave_folder);

static Planned plan_late(const char *policy) {
    write_folder("download", ARGS("Lab_a_attempt_2030-01-31-23-59-59_vector-add.cu", "a",
                                  "Lab_b_attempt_2030-02-01-00-14-59_vector-add.cu", "a",
                                  "Lab_c_attempt_2030-02-01-00-15-00_vector-add.cu", "a",
                                  "Lab_d_attempt_2030-02-09-12-00-00_vector-add.cu", "a",
                                  "Lab_e_attempt_2030-02-09-12-00-00_vector-add.cu", "a"));
    return plan_for("download", (Asked){.late_policy = policy});
}

Test(adjustments, deadline_grace_cap_and_extension) {
    cJSON *plan = plan_late("{'deadline': '2030-01-31 23:59', 'grace_minutes': 15, 'percent_per_day': 7.5, "
                            "'max_percent': 50, 'extensions': {'E': '2030-02-07'}}")
                      .plan;
    assert_json(plan, "results.0.late", "null");
    assert_json(plan, "results.1.late", "null");
    assert_json(plan, "results.2.late",
                "{'deadline':'2030-01-31T23:59:59','days':1,'percent':7.5,'penalty':0}");
    assert_json(plan, "results.3.late",
                "{'deadline':'2030-01-31T23:59:59','days':9,'percent':50,'penalty':0}");
    assert_json(plan, "results.4.late",
                "{'deadline':'2030-02-07T23:59:59','days':2,'percent':15,'penalty':0}");
}

Test(adjustments, time_zones_are_never_guessed) {
    assert_contains(plan_late("{'deadline': '2030-01-31 23:00Z', 'percent_per_day': 10}").refusal,
                    "time_zone is needed");
    cJSON *plan =
        plan_late("{'deadline': '2030-01-31 22:59Z', 'percent_per_day': 10, 'time_zone': '+01:00'}").plan;
    assert_json(plan, "results.0.late", "null");
    assert_json(plan, "results.1.late.days", "1");
}

Test(adjustments, a_wrong_policy_names_the_cause) {
    static const char *const cases[][2] = {
        {"{'deadline': '01/02/2030', 'percent_per_day': 1}", "could be either of two days"},
        {"{'deadline': '2030-01-31'}", "percent_per_day must be a number from 0 to 100"},
        {"{'deadline': '2030-01-31', 'percent_per_day': 1, 'grace': 5}", "grace is not a known field"},
        {"{'deadline': '2030-01-31', 'percent_per_day': 1, 'time_zone': 'UTC+2'}", "time_zone must be"},
        {"{'deadline': '2030-01-31', 'percent_per_day': 1, 'time_zone': 'Mars/Base'}", "time_zone must be"},
        {"{'deadline': '2030-01-31', 'percent_per_day': 1, 'extensions': {'z': '2030-02-01'}}",
         "no student has the id or name \"z\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(plan_late(cases[i][0]).refusal, cases[i][1]);
}

Test(adjustments, nothing_is_taken_without_a_time) {
    write_folder("canvas", ARGS("a_1_11_vector-add.cu", "a", "b_LATE_2_12_vector-add.cu", "a",
                                "c_LATE_3_13_vector-add.cu", "a"));
    cJSON *plan =
        plan_for("canvas", (Asked){.late_policy = "{'deadline': '2030-01-31', 'percent_per_day': 10, "
                                                  "'submitted': {'3': '2030-02-02 08:00'}}"})
            .plan;
    assert_json(plan, "results.0.late", "null");
    assert_json(plan, "results.1.late",
                "{'deadline':'2030-01-31T23:59:59','days':null,'percent':0,'penalty':0}");
    assert_json(plan, "results.2.late.days", "2");

    write_folder("moodle", ARGS("Mei Lim_51_assignsubmission_file/vector-add.cu", "a"));
    Asked asked = {.late_policy = "{'deadline': '2030-01-31', 'percent_per_day': 10}"};
    assert_contains(plan_for("moodle", asked).refusal, "nothing says when the work was handed in");
    asked.roster = "Identifier,Grade,Last modified (submission)\nParticipant 51,,\"Friday, 1 February 2030, "
                   "12:05 AM\"\n";
    assert_json(plan_for("moodle", asked).plan, "results.0.late.days", "1");
}

/* The folder that release 0.1.0 wrote for ada (100), bob (90) and cy (missing). */
static cJSON *open_released(const char *overrides, GError **error) {
    write_file("out/scores.json", read_file(IN_PROJECT("tests/intake/results-0.1.0/scores.json")));
    write_file("out/overrides.csv", overrides);
    return results_open("out", error);
}

Test(adjustments, a_released_folder_opens_whole_and_takes_overrides) {
    cJSON *scores = open_released(
        "Lab 1\r\nStudent;Exercise;Score;Reason\r\nBOB;Vector Add;92,5;\"Typo; see \"\"mail\"\"\"\r\n;;;\r\n"
        "cy;;５0%;Sent by email\r\nada;;9,96666E+01;Formula\r\n",
        NULL);
    cr_assert(matches_schema("scores", cJSON_Print(scores)));
    assert_json(scores, "results.0.final_score", "99.67");
    assert_json(scores, "results.1.score", "90");
    assert_json(scores, "results.1.final_score", "92.5");
    assert_json(scores, "results.1.override.reason", "'Typo; see \\'mail\\''");
    assert_json(scores, "results.1.findings.0.id", "'double-free'");
    assert_json(scores, "results.2.status", "'missing'");
    assert_json(scores, "results.2.final_score", "50");

    g_autoptr(ResultsIndex) index = results_index_open("out", NULL);
    const cJSON *brief = cJSON_GetArrayItem(cJSON_GetObjectItem(index->scores, "results"), 1);
    cr_assert(cJSON_Compare(results_index_whole(index, brief),
                            cJSON_GetArrayItem(cJSON_GetObjectItem(scores, "results"), 1), true));
}

Test(adjustments, a_wrong_override_names_its_line) {
    static const char *const cases[][2] = {
        {"dee,,5,why", "line 2: no student has the id or name \"dee\""},
        {"bob,managed-add,5,why", "line 2: bob has no result for \"managed-add\""},
        {"bob,,1000,why", "from 0 to 100"},
        {"bob,,1.234,why", "not \"1.234\""},
        {"bob,,5-,why", "not \"5-\""},
        {"bob,,+101,why", "adjust it by up to 100"},
        {"bob,,+5,why\nbob,,+5,and why", "make one row of the two"},
        {"bob,,5,", "needs a reason"},
        {"bob,,5,why\nbob,,6,why", "line 3: an earlier line gives bob another score"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(
            open_released(g_strconcat("student,exercise,score,reason\n", cases[i][0], NULL), &error));
        assert_contains(error->message, cases[i][1]);
    }
}

Test(adjustments, a_number_that_two_students_have_is_refused) {
    write_folder("download", ARGS("a_1_11_vector-add.cu", "a", "b_2_12_vector-add.cu", "b"));
    Asked asked = {.roster = "Student,ID,SIS User ID\nA,1,2\nB,2,3\n",
                   .late_policy = "{\"deadline\": \"2030-01-01\", \"percent_per_day\": 1, \"extensions\": "
                                  "{\"2\": \"2030-01-02\"}}"};
    assert_contains(plan_for("download", asked).refusal, "one student's id and another's student number");
    asked.roster = "Student,ID,SIS User ID\nA,1,1\nB,2,2\n";
    cr_assert_not_null(plan_for("download", asked).plan);
}

Test(adjustments, a_name_is_known_in_either_order) {
    write_folder("download", ARGS("a_LATE_1_11_vector-add.cu", "a"));
    Asked asked = {
        .roster = "Student,ID,Section\n\"Okafor, Ada\",1,A\n",
        .late_policy =
            "{'deadline': '2030-01-01', 'percent_per_day': 1, 'submitted': {'ada okafor': '2030-01-03'}}"};
    assert_json(plan_for("download", asked).plan, "results.0.late.days", "2");
    asked.roster = "Student,ID,Section\n\"Okafor, Ada\",1,A\n\"Ada, Okafor\",2,A\n";
    assert_contains(plan_for("download", asked).refusal, "could be several students");
}

Test(adjustments, a_time_that_a_spreadsheet_rewrote_is_named) {
    write_folder("class", ARGS("a/vector-add.cu", "a", "b/vector-add.cu", "b"));
    Asked asked = {.roster = "ID,Submitted at\na,1/2/2030 9:00\nb,1/13/2030 9:00\n",
                   .late_policy = "{'deadline': '2030-01-01', 'percent_per_day': 1}"};
    assert_contains(plan_for("class", asked).refusal,
                    "roster.csv, line 2 has \"1/2/2030 9:00\", which could be either of two days");
    asked.late_policy = "{'deadline': '03/04/2031', 'percent_per_day': 1}";
    assert_contains(plan_for("class", asked).refusal,
                    "deadline is \"03/04/2031\", which could be either of two days");
}

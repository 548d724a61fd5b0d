/* Which of a student's attempts counts, and slips in a late policy. */
#include "grader/class/batch/comparison.h"
#include "tests/intake/downloads.h"

TestSuite(attempts, .init = enter_folder, .fini = leave_folder);

enum { REVIEW = -1, MISSING = -2 };

static void write_attempts(void) {
    write_folder("download", ARGS("Lab_a_attempt_2030-01-30-09-00-00_vector-add.cu", "first",
                                  "Lab_a_attempt_2030-01-31-09-00-00_vector-add.cu", "second",
                                  "Lab_a_attempt_2030-02-02-09-00-00_vector-add.cu", "third"));
}

static ClassPlan *plan_with(const char *attempt, const char *deadline) {
    write_attempts();
    char *policy =
        g_strdup_printf("{'deadline': '%s', 'percent_per_day': 10, 'attempt': '%s'}", deadline, attempt);
    return class_plan_parse(plan_for("download", (Asked){.late_policy = policy}).plan);
}

Test(attempts, the_latest_or_the_best_counts) {
    /* The scores are the latest first, and the latest loses 20 points. */
    static const struct {
        const char *attempt;
        int scores[3];
        unsigned counted;
        const char *note;
    } cases[] = {
        {"latest", {100, 80, 10}, 0, NULL},
        {"latest",
         {100, 70, 90},
         0,
         "the earlier attempt Lab_a_attempt_2030-01-30-09-00-00_vector-add.cu of 2030-01-30 09:00:00 would "
         "score "
         "90, and this late one scores 80"},
        {"latest", {100, REVIEW, 10}, 0, "01-31 09:00:00 could not be scored, and may be worth more"},
        {"latest", {REVIEW, 70, 10}, 0, "would score 70, and this one may be worth more or less"},
        {"latest", {MISSING, 0, MISSING}, 0, "would score 0"},
        {"latest", {10, MISSING, MISSING}, 0, NULL},
        {"best", {100, 80, 10}, 0, NULL},
        {"best", {100, 90, 90}, 1, "01-31-09-00-00_vector-add.cu counts, because the later attempt"},
        {"best", {REVIEW, 80, 10}, 1, "would score at most 80"},
        {"best", {REVIEW, 79, 10}, 0, "would score 79, and this one may be"},
        {"best", {100, REVIEW, 10}, 1, "the later attempt Lab_a_attempt_2030-02-02"},
        {"best", {100, REVIEW, 100}, 2, "would score 80"},
        {"best", {MISSING, 10, 10}, 1, "holds nothing to grade"},
        {"best", {REVIEW, REVIEW, REVIEW}, 1, "could not be scored"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ClassPlan *plan = plan_with(cases[i].attempt, "2030-01-31");
        AttemptScore scores[3];
        for (int j = 0; j < 3; j++) {
            int score = cases[i].scores[j];
            scores[j] = (AttemptScore){score == REVIEW    ? OUTCOME_NEEDS_REVIEW
                                       : score == MISSING ? OUTCOME_MISSING
                                                          : OUTCOME_GRADED,
                                       MAX(score, 0)};
        }
        AttemptComparison comparison = comparison_of(plan, plan->results->pdata[0], scores);
        cr_assert_eq(comparison.counted, cases[i].counted, "case %zu", i);
        cr_assert(cases[i].note ? comparison.note && strstr(comparison.note, cases[i].note)
                                : !comparison.note,
                  "case %zu: %s", i, comparison.note);
    }
}

Test(attempts, earlier_ones_are_graded_only_if_they_could_matter) {
    const ClassPlan *plan = plan_with("latest", "2030-02-09");
    cr_assert_eq(class_plan_count_compared(plan, plan->results->pdata[0]), 1);
    plan = plan_with("best", "2030-02-09");
    cr_assert_eq(class_plan_count_compared(plan, plan->results->pdata[0]), 3);
}

Test(attempts, a_header_that_came_later_makes_an_attempt_of_its_own) {
    write_folder("download", ARGS("Lab_a_attempt_2030-01-30-09-00-00_vector-add.cu", "#include \"mine.h\"",
                                  "Lab_a_attempt_2030-01-30-09-00-00_mine.h", "old",
                                  "Lab_a_attempt_2030-02-02-09-00-00_mine.h", "new"));
    cJSON *plan =
        plan_for("download", (Asked){.late_policy = "{'deadline': '2030-01-31', 'percent_per_day': 1}"}).plan;
    assert_json(plan, "results.0.late.days", "2");
    assert_json(plan, "results.0.other_attempts.0.late", "null");
    assert_json(plan, "results.0.other_attempts.1", "");
}

Test(attempts, the_summary_names_an_earlier_attempt_of_the_same_download) {
    write_folder("download", ARGS("Lab_a_attempt_2030-01-30-09-00-00_vector-add.cu", "int main() {}",
                                  "Lab_a_attempt_2030-02-02-09-00-00_vector-add.cu", "#error"));
    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 1}");
    const char *const *command = ARGS("grade", "download", "--out", "out", "--late-policy", "late.json");
    assert_contains(cudagrade(command).out,
                    "attempts: a vector-add: the earlier attempt Lab_a_attempt_2030-01-30");
    char *first = read_file("out/scores.json");
    cudagrade(command);
    cr_assert_str_eq(read_file("out/scores.json"), first);

    write_file("late.json", "{\"deadline\": \"2030-01-31\", \"percent_per_day\": 1, \"attempt\": \"best\"}");
    assert_lacks(cudagrade(command).out, "not graded");
    assert_json(checked_scores(), "results.0.final_score", "10");
    assert_json(checked_scores(), "results.0.findings.0.id", "'no-launch'");
}

Test(attempts, slips_in_a_policy_are_refused_or_noted) {
    write_attempts();
    static const char *const cases[][2] = {
        {"'deadline': '2030-01-31', 'extensions': {'A': '2029-02-03'}",
         "the extension of A, to 2029-02-03, ends before"},
        {"'deadline': '2030-01-31', 'attempt': 'first'", "attempt must be"},
        {"'deadline': '2030-01-31', 'extensions': {'a': '2031-02-03'}", "is 368 days long"},
        {"'deadline': '2029-01-31'", "all work that has a time came after the deadline"},
        {"'deadline': '2031-01-31'", "days or more before the deadline"},
        {"'deadline': '2030-01-29'", "[]"},
        {"'deadline': '2030-01-31', 'extensions': {'a': '2030-01-31'}", "[]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Planned planned = plan_for(
            "download", (Asked){.late_policy = g_strdup_printf("{'percent_per_day': 10, %s}", cases[i][0])});
        assert_contains(planned.plan ? json_at(planned.plan, "notices") : planned.refusal, cases[i][1]);
    }
    Asked asked = {
        .roster = "Username,Group\na,pair\nb,pair\n",
        .late_policy =
            "{'deadline': '2030-01-31', 'percent_per_day': 0.1, 'extensions': {'a': '2030-02-03'}}"};
    char *notices = json_at(plan_for("download", asked).plan, "notices");
    assert_contains(notices, "for 10%, write 10");
    assert_contains(notices, "b is late with the same work for which a has an extension");
}

/* Whose each file is: names that can be read in two ways, and the work of two people. */
#include "tests/intake/downloads.h"

TestSuite(owners, .init = enter_folder, .fini = leave_folder);

#define CANVAS_HEADER "Student,ID,Section\n"

static Planned plan_of(const char *roster, const char *const *names) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (; *names; names++) {
        g_ptr_array_add(files, (void *)*names);
        g_ptr_array_add(files, (void *)*names);
    }
    g_ptr_array_add(files, NULL);
    write_archive("download.zip", (const char *const *)files->pdata);
    return plan_for("download.zip", (Asked){.exercises = "vector-add", .roster = roster});
}

Test(owners, a_canvas_groups_number_is_not_a_users_id) {
    const char *const *names =
        ARGS("team_1_5021_70001_k.cu", "limmei_1_70002_5021_k.cu", "team_2_5022_text.html");
    assert_table(plan_of(CANVAS_HEADER "\"Lim, Mei\",1\n\"Nowak, Jan\",5021\n\"Osei, Kofi\",5022\n", names),
                 "1 vector-add: limmei_1_70002_5021_k.cu\n5021 vector-add: team_1_5021_70001_k.cu\n"
                 "5022 vector-add: (review) there is no vector-add.cu, only team_2_5022_text.html\n");
    assert_table(plan_of(NULL, ARGS("team_1_5021_70001_k.cu")), "5021 vector-add: team_1_5021_70001_k.cu\n");
    assert_table(plan_of(NULL, ARGS("team_007_5021_70001_k.cu")),
                 "5021 vector-add: team_007_5021_70001_k.cu\n");
    assert_table(plan_of(NULL, ARGS("limmei_301_70001_2044_k.cu")),
                 "301 vector-add: limmei_301_70001_2044_k.cu\n");
    assert_table(plan_of(NULL, ARGS("cs_344_5021_70001_k.cu", "red_5022_70002_k.cu")),
                 "5021 vector-add: cs_344_5021_70001_k.cu\n5022 vector-add: red_5022_70002_k.cu\n");
    assert_table(plan_of(NULL, ARGS("team_1_2_5021_70001_k.cu", "team_1_5022_70002_k.cu")),
                 "5022 vector-add: team_1_5022_70002_k.cu\n5021 vector-add: team_1_2_5021_70001_k.cu\n");
    assert_contains(plan_of(CANVAS_HEADER "Mei,344\nJan,5021\n", ARGS("cs_344_5021_70001_k.cu")).table,
                    "344 vector-add: (review) the numbers in the name of cs_344_5021_70001_k.cu fit two");
}

Test(owners, an_id_that_nothing_settles_is_called_a_guess) {
    const char *const *lone = ARGS("team_101_48213_9001_k.cu");
    Planned planned = plan_of(NULL, lone);
    assert_table(planned, "101 vector-add: team_101_48213_9001_k.cu\n");
    assert_contains(json_at(planned.plan, "notices"),
                    "is a guess: team_101_48213_9001_k.cu was taken for user 101");
    assert_json(plan_of(CANVAS_HEADER "Jan,48213\n", lone).plan, "notices", "[]");
    assert_json(plan_of(NULL, ARGS(*lone, "red_48214_9002_k.cu")).plan, "notices", "[]");
    assert_json(plan_of(NULL, ARGS("mei_301_70001_2044_k.cu", "jan_302_70002_k.cu")).plan, "notices", "[]");
}

Test(owners, a_files_own_name_cannot_make_it_a_classmates) {
    assert_table(plan_of(CANVAS_HEADER "Jan,5021\nKofi,5022\n",
                         ARGS("gone_301_70001_5021_70002_k.cu", "gone_302_70003_LATE_5021_70002_k.cu",
                              "kofi_5022_70004_k.cu")),
                 "301 vector-add: gone_301_70001_5021_70002_k.cu\n"
                 "302 vector-add: gone_302_70003_LATE_5021_70002_k.cu\n"
                 "5021 vector-add: (missing) nothing was handed in\n5022 vector-add: kofi_5022_70004_k.cu\n");
}

Test(owners, the_end_of_a_strangers_id_in_a_quiz_is_not_a_students) {
    assert_table(plan_of(CANVAS_HEADER "\"Lim, Mei\",301\n\"Test, User2\",302\n",
                         ARGS("gone_al5301_question_7_81_k.cu", "test_user2302_question_7_82_k.cu")),
                 "5301 vector-add: gone_al5301_question_7_81_k.cu\n"
                 "301 vector-add: (missing) nothing was handed in\n"
                 "302 vector-add: test_user2302_question_7_82_k.cu\n");
}

Test(owners, two_people_never_share_a_grade) {
    static const char doubt[] = "both seem to be this student's, but may be two people's work";
    assert_contains(plan_of(NULL, ARGS("a_1_11_vector-add.cu", "b_1_12_k.cu")).table, doubt);
    assert_contains(plan_of("ID,Username\n7,mei\n", ARGS("mei/vector-add.cu", "7/k.cu")).table, doubt);
    assert_contains(plan_of("Student ID\n2044\n", ARGS("61-9 - 2044 - Mei Lim - Jan 1, 2030 905 PM - k.cu",
                                                       "62-9 - 2044 - Jan Nowak - Jan 2, 2030 905 PM - k.cu"))
                        .table,
                    doubt);
    write_folder("export", ARGS("submission_metadata.yml",
                                "submission_1:\n  :submitters:\n  - :sid: 7\n    :email: a@example.edu\n"
                                "submission_2:\n  :submitters:\n  - :sid: 7\n    :email: b@example.edu\n",
                                "submission_1/vector-add.cu", "a", "submission_2/k.cu", "b"));
    assert_contains(plan_for("export", (Asked){.roster = "SID\n7\n"}).table, doubt);
}

Test(owners, brackets_in_a_blackboard_groups_name_are_not_a_username) {
    write_folder("download", ARGS("Lab_Red (A)_attempt_2030-01-01-09-00-00_vector-add.cu", "a",
                                  "Lab_Red (A)_attempt_2030-01-01-09-00-00.txt", "Name: Red (A)\n",
                                  "Lab_Blue (A)_attempt_2030-01-02-09-00-00_vector-add.cu", "b",
                                  "Lab_Blue (A)_attempt_2030-01-02-09-00-00.txt", "Name: Blue (A)\n"));
    assert_table(plan_for("download", (Asked){0}),
                 "Blue (A) vector-add: Lab_Blue (A)_attempt_2030-01-02-09-00-00_vector-add.cu\n"
                 "Red (A) vector-add: Lab_Red (A)_attempt_2030-01-01-09-00-00_vector-add.cu\n");
}

Test(owners, the_roster_tells_where_a_blackboard_username_starts) {
    assert_table(plan_of("Username\nlim\nm_lim\n", ARGS("Lab_2_m_lim_attempt_2030-01-01-09-00-00_k.cu")),
                 "lim vector-add: (missing) nothing was handed in\n"
                 "m_lim vector-add: Lab_2_m_lim_attempt_2030-01-01-09-00-00_k.cu\n");
}

/* A class of awkward names, written as each LMS writes them. */
typedef struct {
    GRand *random;
    char *id, *first, *last, *group, *file;
    int attachment;
} Member;

static const char *one_of(GRand *random, const char *const *choices) {
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

static char *substituted(const char *text, const char *pattern, const char *with) {
    return g_regex_replace(g_regex_new(pattern, 0, 0, NULL), text, -1, 0, with, 0, NULL);
}

static char *canvas_prefix(const Member *member, const char *name) {
    char *kept = substituted(g_utf8_strdown(substituted(name, "_(\\d+)_", "\\1"), -1), "\\W", "");
    return g_strdup_printf("%s%s_%s_%d_", kept, one_of(member->random, ARGS("", "", "_LATE")), member->id,
                           member->attachment);
}

static char *canvas_user(const Member *member) {
    return canvas_prefix(member, g_strconcat(member->last, ", ", member->first, NULL));
}

static char *canvas_group(const Member *member) {
    return canvas_prefix(member, member->group);
}

static char *canvas_quiz(const Member *member) {
    char *name = substituted(g_strconcat(member->last, ", ", member->first, NULL), "_(\\d+)_", "-\\1-");
    return g_strdup_printf(
        "%s%s_question_%s_%d_",
        g_ascii_strdown(substituted(g_strdelimit(name, " ", '_'), "[^-A-Za-z0-9_]", ""), -1), member->id,
        one_of(member->random, ARGS("3", "555")), member->attachment);
}

static char *moodle(const Member *member) {
    char *name = substituted(g_strconcat(member->first, " ", member->last, NULL), "'", "");
    return g_strdup_printf("%s_%s_assignsubmission_file%s", g_strdelimit(name, "_", ' '), member->id,
                           one_of(member->random, ARGS("/", "_/", "_")));
}

static char *blackboard(const Member *member) {
    return g_strdup_printf("Lab_2_%s_attempt_2030-01-31-09-05-00_", member->id);
}

static char *brightspace(const Member *member) {
    return g_strdup_printf("9%s-77 - s2030%s - %s %s - Jan 31, 2030 905 PM%s", member->id, member->id,
                           member->first, member->last, one_of(member->random, ARGS(" - ", "/")));
}

static const struct {
    char *(*prefix)(const Member *member);
    const char *header, *id_start;
} writers[] = {{canvas_user, "ID,Student,Section", ""}, {canvas_group, "ID,Student,Section", ""},
               {canvas_quiz, "ID,Student,Section", ""}, {moodle, "Identifier,Full name", "Participant "},
               {blackboard, "Username,Name", ""},       {brightspace, "Student ID,Name", "s2030"}};

static Member random_member(GRand *random, int number) {
    const char *const *words = ARGS("Mei", "O'Neil", "de la Cruz", "王芳", "Ольга", "Zoë-Ann", "Late",
                                    "user2", "A_1", "x_3_y", "7", "question");
    /* Every other id is as small as a group's number. */
    int id = number % 2 ? number : 1000 * g_rand_int_range(random, 1, 90) + number;
    return (Member){
        random,
        g_strdup_printf("%d", id),
        g_strdup(one_of(random, words)),
        g_strdup(one_of(random, words)),
        g_strdup_printf("%s%d", one_of(random, ARGS("Team_", "Team ", "", "Lab_2_Group_", "CS_344_", "组_")),
                        g_rand_int_range(random, 1, 12)),
        g_strconcat(one_of(random, ARGS("", "1_", "3_5_", "20417_", "2030_01_31_", "LATE_",
                                        "q1_question_2_3_", "é - ")),
                    "k.cu", NULL),
        900000 + 50 * number + g_rand_int_range(random, 0, 50)};
}

Test(owners, names_written_as_each_lms_writes_them_are_read_back) {
    enum { CLASSES = 120, MEMBERS = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < CLASSES; round++) {
        size_t lms = round % G_N_ELEMENTS(writers);
        GString *roster = g_string_new(writers[lms].header);
        const char *paths[MEMBERS + 1] = {0};
        for (int i = 0; i < MEMBERS; i++) {
            Member member = random_member(random, i + 1);
            paths[i] = g_strconcat(writers[lms].prefix(&member), member.file, NULL);
            g_string_append_printf(roster, "\n%s%s,\"%s, %s\"", writers[lms].id_start, member.id, member.last,
                                   member.first);
        }
        Planned planned = plan_of(roster->str, paths);
        const cJSON *results = cJSON_GetObjectItem(planned.plan, "results"), *result;
        cr_assert_eq(cJSON_GetArraySize(results), MEMBERS, "%s\n%s%s", roster->str, planned.table,
                     planned.refusal);
        cJSON_ArrayForEach(result, results) {
            int row = json_int_at(cJSON_GetObjectItem(result, "identity"), "roster_row");
            cr_assert(!cJSON_HasObjectItem(result, "problem") &&
                          g_str_equal(json_text_at(cJSON_GetObjectItem(result, "submission"), "graded_file"),
                                      paths[row]),
                      "%s\n%s\n%s", paths[row], roster->str, planned.table);
        }
    }
}

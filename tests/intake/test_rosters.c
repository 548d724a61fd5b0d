/* Matching a download to the class. */
#include "tests/intake/downloads.h"

TestSuite(rosters, .init = enter_folder, .fini = leave_folder);

#define CANVAS_HEADER "Student,ID,SIS User ID,SIS Login ID,Section,Lab (9)\n"

static Planned plan_canvas(const char *roster) {
    write_folder("download", ARGS("limmei_301_71_vector-add.cu", "a", "gone_309_72_vector-add.cu", "b"));
    return plan_for("download", (Asked){.roster = roster});
}

static const char canvas_table[] = "309 vector-add: gone_309_72_vector-add.cu\n"
                                   "301 vector-add: limmei_301_71_vector-add.cu\n"
                                   "302 vector-add: (missing) nothing was handed in\n";

Test(rosters, canvas) {
    Planned planned =
        plan_canvas(CANVAS_HEADER ",,,,,Manual Posting\n    Points Possible,,,,,20\n"
                                  "\"Lim, Mei\",301,0077,mlim,A,\n\"Nowak, Jan\",302,0078,jnowak,B,3\n");
    assert_table(planned, canvas_table);
    assert_json(planned.plan, "results.1.identity",
                "{'canvas_user_id':'301','username':'mlim','student_number':'0077','section':'A','name':'Lim,"
                " Mei','roster_row':2}");
    assert_json(planned.plan, "results.2.submission", "null");
    assert_json(
        planned.plan, "unmatched",
        "[{'student':'309','path':'gone_309_72_vector-add.cu','reason':'gone is not on the roster'}]");
    assert_json(planned.plan, "roster.kind", "'canvas'");
    assert_json(planned.plan, "roster.rows.1", "['Points Possible','','','','','20']");
    assert_json(planned.plan, "ignored", "[]");
}

Test(rosters, as_spreadsheets_save_them) {
    static const char *const saved[] = {
        "\xEF\xBB\xBF\"Student\",ID,Section\r\n\"Lim, Mei\",301,A\r\n\r\n,,\r\n\"Nowak, Jan\",302,B",
        "sep=;\nSTUDENT;id;Section;;\nLim, Mei;301,0;A;;\nNowak, Jan; 302 ;B;;\n",
        "Autumn term\n\nSection\tStudent\tID\rA\tLim, Mei\t301.0\rB\t\"Nowak,\nJan\"\t'302\r\tTotal\t\r",
        "Student,ID,Section\n\"Lim, Mei\",301,A\nStudent,ID,Section\n\"Lim, Mei\",301,B\n\"Nowak, "
        "Jan\",302\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++)
        assert_table(plan_canvas(saved[i]), canvas_table);
}

Test(rosters, canvas_headings_are_known_in_any_column) {
    Planned planned = plan_canvas(
        "Lab (9),Student,ID,Section\nMuted,,,\n20,Points\xC2\xA0Possible,,\n,Mei,301,A\n,Total,,\n");
    assert_json(planned.plan, "ignored",
                "[{'path':'roster.csv','reason':'line 5 has no id, so it is not taken for a student'}]");
}

Test(rosters, refusals_name_the_cause) {
    static const char *const cases[][2] = {
        {"", "no header row"},
        {CANVAS_HEADER, "lists no student"},
        {CANVAS_HEADER "Zo\x81,301\n", "save it as UTF-8"},
        {CANVAS_HEADER "Mei,3.01E+11\n", "line 2: \"3.01E+11\" is not an id"},
        {CANVAS_HEADER "Mei,301\nJan,301\n", "line 3: the student on line 2 is also \"301\""},
        {CANVAS_HEADER "\"Mei,301\nJan,302\n", "line 2: a quotation mark is never closed"},
        {CANVAS_HEADER "Lim, Mei,301,,,A,5\n", "line 2: \"5\" is in a column with no title"},
        {CANVAS_HEADER "Other,999\n", "is it this assignment's roster?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(plan_canvas(cases[i][0]).refusal, cases[i][1]);
}

Test(rosters, a_canvas_group_is_credited_to_each_member) {
    write_folder("download", ARGS("teamred_301_71_vector-add.cu", "a", "oseikofi_303_72_vector-add.cu", "b"));
    Planned planned =
        plan_for("download", (Asked){.roster = "name,canvas_user_id,user_id,group_name\nA,301,,Team Red\n"
                                               "B,302,,Team Red\nC,303,,Blue\nD,304,,Blue\nE,305,,\n"});
    assert_table(
        planned,
        "301 vector-add: teamred_301_71_vector-add.cu\n302 vector-add: teamred_301_71_vector-add.cu\n"
        "303 vector-add: oseikofi_303_72_vector-add.cu\n304 vector-add: oseikofi_303_72_vector-add.cu\n"
        "305 vector-add: (missing) nothing was handed in\n");
    assert_json(planned.plan, "results.1.submission.group", "'Team Red'");
}

Test(rosters, nobody_is_credited_with_a_strangers_work) {
    write_folder("class", ARGS("1/vector-add.cu", "a", "2/vector-add.cu", "b", "4/vector-add.cu", "c"));
    assert_table(plan_for("class", (Asked){.roster = "ID,Group\n1,4\n2,4\n3,4\n4,None\n5,None\n"}),
                 "1 vector-add: 1/vector-add.cu\n2 vector-add: 2/vector-add.cu\n"
                 "3 vector-add: (review) several others in the group handed in work, and any could count for "
                 "this student\n"
                 "4 vector-add: 4/vector-add.cu\n5 vector-add: (missing) nothing was handed in\n");
}

Test(rosters, a_moodle_groups_id_is_not_a_participants) {
    write_folder("download", ARGS("Team Red_53_assignsubmission_file/vector-add.cu", "a",
                                  "Team Old_54_assignsubmission_file/vector-add.cu", "b",
                                  "Blue-Ravi Roy_55_assignsubmission_file_/vector-add.cu", "c"));
    Planned planned = plan_for(
        "download", (Asked){.roster = "Identifier,Full name,Group,Grade\nParticipant 51,Ana Diaz,Team Red,\n"
                                      "Participant 52,Bo Han,Team Red,\nParticipant 53,Cy Ito,Blue,\n"
                                      "Participant 54,Di Joy,,\nParticipant 55,Ravi Roy,Blue,\n"});
    assert_table(planned, "51 vector-add: Team Red_53_assignsubmission_file/vector-add.cu\n"
                          "52 vector-add: Team Red_53_assignsubmission_file/vector-add.cu\n"
                          "53 vector-add: (missing) nothing was handed in\n"
                          "54 vector-add: (missing) nothing was handed in\n"
                          "55 vector-add: Blue-Ravi Roy_55_assignsubmission_file_/vector-add.cu\n"
                          "54+ vector-add: Team Old_54_assignsubmission_file/vector-add.cu\n");
    assert_json(planned.plan, "results.1.identity.moodle_participant_id", "'52'");
    assert_json(planned.plan, "results.5.identity", "{'name':'Team Old'}");
}

Test(rosters, a_translated_or_blind_moodle_worksheet) {
    write_folder("download", ARGS("Teilnehmer-in_51_assignsubmission_file/vector-add.cu", "a"));
    Planned planned = plan_for(
        "download", (Asked){.roster = "ID,Status,Bewertung,Zuletzt geändert (Bewertung)\n"
                                      "Teilnehmer/in51,Abgegeben,,-\nTeilnehmer/in52,Keine Abgabe,,-\n"});
    assert_table(planned, "52 vector-add: (missing) nothing was handed in\n"
                          "51 vector-add: Teilnehmer-in_51_assignsubmission_file/vector-add.cu\n");
    assert_json(planned.plan, "roster.kind", "'moodle'");
}

Test(rosters, any_kind_of_space_parts_a_name) {
    write_folder("download", ARGS("Mei Lim_51_assignsubmission_file/vector-add.cu", "a",
                                  "山田 花_52_assignsubmission_file/vector-add.cu", "b"));
    Planned planned = plan_for(
        "download",
        (Asked){.roster =
                    "Identifier,Full name\nParticipant 51,Mei\u00A0Lim\nParticipant 52,山田\u3000花\n"});
    assert_json(planned.plan, "unmatched", "[]");
}

Test(rosters, a_garbled_name_does_not_make_a_student_missing) {
    write_folder("download", ARGS("Mei Lim_51_assignsubmission_file/vector-add.cu", "a",
                                  "山田 花_52_assignsubmission_file/vector-add.cu", "b"));
    Planned planned = plan_for(
        "download", (Asked){.roster = "Identifier,Full name\nParticipant 51,Mei Lim\nParticipant 52,?? ?\n"});
    assert_contains(planned.table, "52 vector-add: (review) work has this student's id but another name");
}

Test(rosters, blackboard) {
    write_folder("download", ARGS("Lab_mlim_attempt_2030-01-31-09-00-00_vector-add.cu", "a"));
    Planned planned = plan_for(
        "download", (Asked){.roster = "Last Name,First Name,Username,Student ID,Lab [Total Pts: 20] |70\n"
                                      "Lim,Mei,MLim,77,\nNowak,Jan,jnowak,78,\n"});
    assert_table(planned, "jnowak vector-add: (missing) nothing was handed in\n"
                          "mlim vector-add: Lab_mlim_attempt_2030-01-31-09-00-00_vector-add.cu\n");
    assert_json(planned.plan, "results.1.identity.name", "'Mei Lim'");
    assert_json(planned.plan, "roster.kind", "'blackboard'");
}

Test(rosters, an_id_gets_back_the_zeros_that_its_download_has) {
    write_folder("blackboard", ARGS("Lab_001201_attempt_2030-01-31-09-00-00_vector-add.cu", "a"));
    Planned planned = plan_for("blackboard", (Asked){.roster = "Name,Username,Student ID\nMei,1201,77.0\n"});
    assert_json(planned.plan, "results.0.identity.username", "'001201'");
    assert_json(planned.plan, "results.0.identity.student_number", "'77'");
    write_folder("brightspace", ARGS("63-9 - 002004 - K Osei - Jan 1, 2030 905 PM - vector-add.cu", "c"));
    planned = plan_for("brightspace", (Asked){.roster = "OrgDefinedId,Last Name\n2004,Osei\n"});
    assert_json(planned.plan, "results.0.identity.student_number", "'002004'");
}

Test(rosters, so_does_that_of_a_student_who_handed_in_nothing_if_all_are_equally_long) {
    const char *roster = "Name,Username,Student ID\nMei,1201,77\nJan,903,78\nKofi,55,79\n";
    write_folder("download", ARGS("Lab_001201_attempt_2030-01-31-09-00-00_vector-add.cu", "a"));
    Planned planned = plan_for("download", (Asked){.roster = roster});
    assert_json(planned.plan, "results.0.identity.username", "'000903'");
    assert_json(planned.plan, "results.0.identity.student_number", "'78'");
    assert_contains(json_at(planned.plan, "notices"), "those of 2 students");
    planned = plan_for("download", (Asked){.roster = replaced(roster, ",55,", ",055,")});
    assert_json(planned.plan, "results.0.identity.username", "'903'");
    write_folder("download", ARGS("Lab_55_attempt_2030-01-31-09-00-00_vector-add.cu", "b"));
    assert_json(plan_for("download", (Asked){.roster = roster}).plan, "results.0.identity.username", "'903'");
}

Test(rosters, markdowns_lines_are_not_students) {
    write_folder("class", ARGS("mlim/vector-add.cu", "a"));
    assert_table(
        plan_for("class",
                 (Asked){.roster = "```csv\n| Username | Name |\n|:---|---|\n| mlim | Mei Lim |\n```\n"}),
        "mlim vector-add: mlim/vector-add.cu\n");
}

Test(rosters, staff_are_told_when_a_group_column_gives_someone_anothers_work) {
    write_folder("class", ARGS("limmei_301_11_vector-add.cu", "a"));
    assert_contains(
        json_at(plan_for(
                    "class",
                    (Asked){.roster =
                                "Student,ID,Section,Group\nMei Lim,301,A,Tuesday\nJan Nowak,302,A,Tuesday\n"})
                    .plan,
                "notices"),
        "such as 302 in the group Tuesday");
}

Test(rosters, ids_that_differ_only_in_zeros_are_two_people) {
    write_folder("class", ARGS("007/vector-add.cu", "a", "7/vector-add.cu", "b"));
    const char *table = "007 vector-add: 007/vector-add.cu\n7 vector-add: 7/vector-add.cu\n";
    Planned planned = plan_for("class", (Asked){.roster = "Name,ID\nMei,7\nJan,007\n"});
    assert_table(planned, table);
    assert_json(planned.plan, "results.0.identity.name", "'Jan'");
    assert_json(planned.plan, "results.1.identity.name", "'Mei'");
    planned = plan_for("class", (Asked){.roster = "Name,ID\nMei,7\n"});
    assert_table(planned, table);
    assert_json(planned.plan, "unmatched.0.student", "'007'");
    assert_contains(plan_for("class", (Asked){.roster = "Name,ID\nMei,7\nJan,7\n"}).refusal, "is also \"7\"");
}

Test(rosters, a_rounded_id_is_named_and_never_exported) {
    Planned planned = plan_canvas(CANVAS_HEADER "Lim,301,1.23E+11\nNowak,302,1.23E+11\n");
    assert_table(planned, canvas_table);
    assert_json(planned.plan, "results.1.identity.student_number", "");
    assert_contains(json_at(planned.plan, "ignored"), "line 2 has \\'1.23E+11\\' for SIS User ID");
}

Test(rosters, brightspace_never_guesses_between_namesakes) {
    write_folder("download", ARGS("61-9 - Mei Lim - Jan 1, 2030 905 PM - vector-add.cu", "a",
                                  "62-9 - Jan Nowak - Jan 1, 2030 905 PM - vector-add.cu", "b",
                                  "63-9 - 2004 - K Osei - Jan 1, 2030 905 PM - vector-add.cu", "c"));
    Planned planned = plan_for(
        "download",
        (Asked){.roster = "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n"
                          "#2001,Lim,Mei,#\n#2002,Nowak,Jan,#\n#2003,Nowak,Jan,#\n#2004,Osei,Kofi,#\n"});
    assert_table(planned,
                 "2002 vector-add: (review) work under the same name could not be matched to the roster\n"
                 "2003 vector-add: (review) work under the same name could not be matched to the roster\n"
                 "62 vector-add: 62-9 - Jan Nowak - Jan 1, 2030 905 PM - vector-add.cu\n"
                 "63 vector-add: 63-9 - 2004 - K Osei - Jan 1, 2030 905 PM - vector-add.cu\n"
                 "61 vector-add: 61-9 - Mei Lim - Jan 1, 2030 905 PM - vector-add.cu\n");
    assert_json(planned.plan, "results.4.identity.student_number", "'2001'");
    assert_json(planned.plan, "unmatched.0.student", "'62'");
    assert_json(planned.plan, "unmatched.1", "");
}

Test(rosters, clones_by_repository_or_login) {
    write_folder("lab", ARGS("lab-1-red/.git/HEAD", "", "lab-1-red/vector-add.cu", "a",
                             "lab-1-m-lim/vector-add.cu", "b"));
    Planned planned = plan_for(
        "lab",
        (Asked){.roster =
                    "github_username,student_repository_name,submission_timestamp,group_name\n"
                    "ana,lab-1-red,2030-01-31 09:00:00 UTC,Red\nbo,lab-1-red,,Red\nlim,,,\nm-lim,,,\n"});
    assert_table(planned, "ana vector-add: lab-1-red/vector-add.cu\nbo vector-add: lab-1-red/vector-add.cu\n"
                          "lab-1-m-lim vector-add: lab-1-m-lim/vector-add.cu\nlim vector-add: (missing) "
                          "nothing was handed in\n");
    assert_json(planned.plan, "results.0.submission.submitted_at", "'2030-01-31T09:00:00+00:00'");
}

Test(rosters, a_plain_folder_by_any_id_or_name) {
    write_folder("class", ARGS("0077/vector-add.cu", "a", "jnowak/vector-add.cu", "b",
                               "Osei_Kofi/vector-add.cu", "c"));
    Planned planned =
        plan_for("class", (Asked){.roster = "Name,SID,Email\nMei Lim,77,m@example.edu\n"
                                            "Jan Nowak,78,jnowak@example.edu\nKofi Osei,79,k@example.edu\n"});
    assert_table(planned,
                 "0077 vector-add: 0077/vector-add.cu\nOsei_Kofi vector-add: Osei_Kofi/vector-add.cu\n"
                 "jnowak vector-add: jnowak/vector-add.cu\n");
    assert_json(planned.plan, "unmatched", "[]");
}

Test(rosters, a_clone_is_not_given_to_a_login_that_only_ends_its_own) {
    write_folder(
        "lab", ARGS("lab-ada/.git/HEAD", "", "lab-ada/vector-add.cu", "a", "lab-ann-lee/vector-add.cu", "b"));
    Planned planned = plan_for("lab", (Asked){.roster = "Username\nada\nlee\n"});
    assert_table(planned, "lab-ada vector-add: lab-ada/vector-add.cu\n"
                          "lab-ann-lee vector-add: lab-ann-lee/vector-add.cu\n"
                          "lee vector-add: (missing) nothing was handed in\n");
    assert_json(planned.plan, "unmatched.0.student", "'lab-ann-lee'");
}

Test(rosters, groups_that_differ_only_in_marks_stay_apart) {
    write_folder("moodle", ARGS("Team 🚀_1_assignsubmission_file/vector-add.cu", "a",
                                "RD_2_assignsubmission_file/vector-add.cu", "b"));
    assert_table(plan_for("moodle", (Asked){.roster = "Identifier,Full name,Group\nParticipant 51,A,Team 🚀\n"
                                                      "Participant 52,B,Team 🔥\nParticipant 53,C,R&D\n"}),
                 "51 vector-add: Team 🚀_1_assignsubmission_file/vector-add.cu\n"
                 "52 vector-add: (missing) nothing was handed in\n"
                 "53 vector-add: RD_2_assignsubmission_file/vector-add.cu\n");
    write_folder("canvas", ARGS("team12_1_71_vector-add.cu", "a"));
    assert_table(plan_for("canvas", (Asked){.roster = "name,canvas_user_id,group\nA,1,Team 1.2\n"
                                                      "B,2,team 1.2\nC,3,Team 12\n"}),
                 "1 vector-add: team12_1_71_vector-add.cu\n2 vector-add: team12_1_71_vector-add.cu\n"
                 "3 vector-add: (missing) nothing was handed in\n");
}

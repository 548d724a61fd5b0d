/* Each kind of download, zipped and not. */
#include "tests/intake/downloads.h"

TestSuite(layouts, .init = enter_folder, .fini = leave_folder);

/* As a folder, as a zip, and as that zip unpacked into a folder of its own. */
static Planned plan_each_way(const char *const *files, Asked asked) {
    write_folder("outer/download", files);
    write_archive("download.zip", files);
    Planned zipped = plan_for("download.zip", asked);
    assert_table(plan_for("outer/download", asked), zipped.table);
    assert_table(plan_for("outer", asked), zipped.table);
    return zipped;
}

Test(layouts, canvas) {
    write_archive("lab.tar.gz",
                  ARGS("lab/vector_add.cu", "c", "lab/._vector_add.cu", "junk", "lab/.git/config", "junk"));
    Planned planned = plan_each_way(
        ARGS("limmei_301_71_vector-add-2.cu", "#include \"check.h\"", "limmei_301_72_check-1.h", "the header",
             "limmei_301_73_report.pdf", "pdf", "王芳_LATE_302_74_lab-1.tar.gz", "@lab.tar.gz",
             "nowakjan_303_75_Lab \"1\" it's.CU.txt", "d", "nowakjan_303_76_.DS_Store", "junk",
             "osei_304_text.html", "<p>", "roy_305_77_a.cu", "a", "roy_305_78_b.cu", "b",
             "sato_306_79_vector-add-0a1b2c3d-0000-1111-2222-333344445555.cu", "e", "stray.cu", "f"),
        (Asked){0});
    assert_table(
        planned,
        "301 vector-add: limmei_301_71_vector-add-2.cu\n"
        "303 vector-add: nowakjan_303_75_Lab \"1\" it's.CU.txt\n"
        "304 vector-add: (review) there is no vector-add.cu, only osei_304_text.html\n"
        "305 vector-add: (review) several files could be the one to grade: roy_305_77_a.cu, roy_305_78_b.cu\n"
        "306 vector-add: sato_306_79_vector-add-0a1b2c3d-0000-1111-2222-333344445555.cu\n"
        "302 vector-add: 王芳_LATE_302_74_lab-1.tar.gz/lab/vector_add.cu\n");
    cr_assert_str_eq(copied(planned, 0, "check.h"), "the header");
    assert_json(planned.plan, "batch.layout", "'canvas'");
    assert_json(planned.plan, "batch.junk_files", "3");
    assert_json(planned.plan, "results.3.submission.candidates", "['roy_305_77_a.cu','roy_305_78_b.cu']");
    assert_json(planned.plan, "results.5.identity", "{'name':'王芳','canvas_user_id':'302'}");
    assert_json(planned.plan, "results.5.submission.marked_late", "true");
    assert_json(
        planned.plan, "results.5.submission.uploads",
        "[{'path':'王芳_LATE_302_74_lab-1.tar.gz','name':'lab-1.tar.gz','canvas_attachment_id':'74'}]");
    assert_json(planned.plan, "ignored.0.path", "'limmei_301_73_report.pdf'");
    assert_json(planned.plan, "ignored.1.path", "'stray.cu'");
    assert_json(planned.plan, "ignored.2", "");
}

Test(layouts, moodle) {
    Planned planned = plan_each_way(
        ARGS("Mei Lim_51_assignsubmission_file/", "", "Mei Lim_51_assignsubmission_file/src/VectorAdd.cu",
             "#include \"Check.h\"", "Mei Lim_51_assignsubmission_file/src/check.h", "header",
             "Mei Lim_51_assignsubmission_file/scalar-add.cu", "b",
             "Mei Lim_51_assignsubmission_onlinetext/onlinetext.html", "hi",
             "Ольга Ким_52_assignsubmission_file_/vector-add.cu", "c",
             "Ольга Ким_52_assignsubmission_file_/scalar-add.cu", "",
             "Jan Nowak_53_assignsubmission_file_vector-add (1).cu", "d",
             "Jan Nowak_53_assignsubmission_file_managed-add.cu", "e",
             "Kofi Osei_54_assignsubmission_file/kofi_vector_add.cu", "f",
             "Kofi Osei_54_assignsubmission_file/two.cu", "g"),
        (Asked){0});
    assert_table(
        planned,
        "53 scalar-add: (missing) there is no scalar-add.cu\n"
        "53 vector-add: Jan Nowak_53_assignsubmission_file_vector-add (1).cu\n"
        "53 managed-add: Jan Nowak_53_assignsubmission_file_managed-add.cu\n"
        "54 scalar-add: (review) several files could be the one to grade: "
        "Kofi Osei_54_assignsubmission_file/kofi_vector_add.cu, Kofi Osei_54_assignsubmission_file/two.cu\n"
        "54 vector-add: Kofi Osei_54_assignsubmission_file/kofi_vector_add.cu\n"
        "51 scalar-add: Mei Lim_51_assignsubmission_file/scalar-add.cu\n"
        "51 vector-add: Mei Lim_51_assignsubmission_file/src/VectorAdd.cu\n"
        "52 scalar-add: (missing) scalar-add.cu is empty; was it saved?\n"
        "52 vector-add: Ольга Ким_52_assignsubmission_file_/vector-add.cu\n");
    cr_assert_str_eq(copied(planned, 6, "Check.h"), "header");
    assert_json(planned.plan, "results.7.identity", "{'name':'Ольга Ким','moodle_participant_id':'52'}");
}

Test(layouts, blackboard) {
    Planned planned = plan_each_way(
        ARGS("Lab_2_m_lim_attempt_2030-01-30-09-00-00_vector-add.cu", "old",
             "Lab_2_m_lim_attempt_2030-01-30-09-00-00.txt", "Name: Mei (May) Lim (m_lim)\n",
             "Lab_2_m_lim_attempt_2030-01-31-09-00-00_vector-add.cu", "#include \"my check.h\"",
             "Lab_2_m_lim_attempt_2030-01-31-09-00-00_my20check.h", "header",
             "Lab_2_m_lim_attempt_2030-01-31-09-00-00.txt",
             "Name: Mei (May) Lim (m_lim)\r\nAssignment: Lab_2\r\n\r\nFiles:\r\n\tOriginal filename: my "
             "check.h\r\n"
             "\tFilename: Lab_2_m_lim_attempt_2030-01-31-09-00-00_my20check.h\r\n",
             "Lab_2_t_lim_attempt_2030-01-29-09-00-00_vector-add.cu", "b",
             "Lab_2_t_lim_attempt_2030-02-02-09-00-00_report.pdf", "a later attempt with no source"),
        (Asked){0});
    assert_table(planned, "m_lim vector-add: Lab_2_m_lim_attempt_2030-01-31-09-00-00_vector-add.cu\n"
                          "t_lim vector-add: Lab_2_t_lim_attempt_2030-01-29-09-00-00_vector-add.cu\n");
    cr_assert_str_eq(copied(planned, 0, "my check.h"), "header");
    assert_json(planned.plan, "results.0.identity", "{'name':'Mei (May) Lim','username':'m_lim'}");
    assert_json(planned.plan, "results.0.submission.attempts", "2");
    assert_json(planned.plan, "results.1.submission.submitted_at", "'2030-01-29T09:00:00'");
    assert_json(planned.plan, "ignored.0.reason", "'there is a later attempt'");
}

Test(layouts, brightspace) {
    Planned planned =
        plan_each_way(ARGS("index.html", "list", "61-9 - Mei Lim - Jan 31, 2030 905 PM - vector-add.cu",
                           "old", "61-9 - Mei Lim - Jan 31, 2030 1005 PM - vector-add.cu", "#include \"a.h\"",
                           "61-9 - Mei Lim - Jan 31, 2030 1005 PM - a.h", "old",
                           "61-9 - Mei Lim - Feb 1, 2030 105 AM - a.h", "mended",
                           "62-9 - Jan Nowak - Jan 2, 2030 1105 AM/vector-add.cu", "b",
                           "63-9 - Kofi Osei - Jan 2, 2030 1105 AM - vector-add.cu", "c",
                           "63-9 - Kofi Osei - Jan 3, 2030 1105 AM - lab.zip", "not a zip"),
                      (Asked){0});
    assert_contains(planned.table,
                    "62 vector-add: 62-9 - Jan Nowak - Jan 2, 2030 1105 AM/vector-add.cu\n"
                    "63 vector-add: (review) 63-9 - Kofi Osei - Jan 3, 2030 1105 AM - lab.zip is damaged");
    assert_contains(planned.table, "61 vector-add: 61-9 - Mei Lim - Jan 31, 2030 1005 PM - vector-add.cu\n");
    cr_assert_str_eq(copied(planned, 2, "a.h"), "mended");
    assert_json(planned.plan, "results.2.submission.submitted_at", "'2030-02-01T01:05:00'");
}

Test(layouts, an_attempt_whose_time_cannot_be_read_is_not_taken_for_an_old_one) {
    write_folder("download", ARGS("61-9 - Mei Lim - 30 Sep 2030 2105 - vector-add.cu", "old",
                                  "61-9 - Mei Lim - 1 Okt 2030 0905 - vector-add.cu", "new"));
    assert_contains(plan_for("download", (Asked){0}).table, "61 vector-add: (review) several files");
}

Test(layouts, each_exercise_may_come_in_its_own_attempt) {
    write_folder("download", ARGS("Lab_a_attempt_2030-01-01-09-00-00_scalar-add.cu", "a",
                                  "Lab_a_attempt_2030-01-02-09-00-00_vector-add.cu", "b",
                                  "Lab_b_attempt_2030-01-03-09-00-00_vector-add.cu", "c"));
    assert_table(plan_for("download", (Asked){0}),
                 "a scalar-add: Lab_a_attempt_2030-01-01-09-00-00_scalar-add.cu\n"
                 "a vector-add: Lab_a_attempt_2030-01-02-09-00-00_vector-add.cu\n"
                 "b scalar-add: (missing) there is no scalar-add.cu\n"
                 "b vector-add: Lab_b_attempt_2030-01-03-09-00-00_vector-add.cu\n");
}

Test(layouts, gradescope) {
    Planned planned =
        plan_each_way(ARGS("assignment_4_export/submission_metadata.yml",
                           "---\nsubmission_11:\n  :submitters:\n  - :name: 'Mei O''Lim'\n    :sid: '0042'\n "
                           "   :email: mei@example.edu\n"
                           "  - :name: \"J\\u00E1n\"\n    :sid:\n    :email: jan@example.edu\n"
                           "  :created_at: 2030-01-31 09:00:00.123000000 -08:00\n  :results:\n    output: |\n"
                           "      submission_12:\n        :submitters:\n        - :name: Forged\n"
                           "  :history:\n  - :id: 3\n    :created_at: 2030-01-01 09:00:00\n    "
                           ":submitters:\n    - :name: Former\n...\n"
                           "submission_12:\n  :created_at: 2030-01-30 09:00:00\n  :submitters:\n  - :sid: "
                           "7\n    :name: Kofi Osei\n",
                           "assignment_4_export/submission_11/vector-add.cu", "a",
                           "assignment_4_export/submission_12/x/vector-add.cu", "b",
                           "assignment_4_export/submission_13/vector-add.cu", "c"),
                      (Asked){0});
    assert_table(planned, "jan@example.edu vector-add: submission_11/vector-add.cu\n"
                          "7 vector-add: submission_12/x/vector-add.cu\n"
                          "mei@example.edu vector-add: submission_11/vector-add.cu\n"
                          "submission_13 vector-add: submission_13/vector-add.cu\n");
    assert_json(planned.plan, "results.0.submission.group", "'Mei O'Lim & Ján'");
    assert_json(planned.plan, "results.0.submission.submitted_at", "'2030-01-31T09:00:00-08:00'");
    assert_json(planned.plan, "results.2.identity.student_number", "'0042'");
    assert_json(planned.plan, "ignored", "[]");
}

Test(layouts, git_clones) {
    const char *const *files = ARGS(
        "lab-1-submissions/lab-1-mei/.git/HEAD", "ref", "lab-1-submissions/lab-1-mei/src/vector-add.cu", "a",
        "lab-1-submissions/lab-1-mei/build/CMakeFiles/id.cu", "junk", "lab-1-submissions/lab-1-mei/README.md",
        "", "lab-1-submissions/lab-1-mei/Makefile", "", "lab-1-submissions/lab-1-jan/.git/HEAD", "ref",
        "lab-1-submissions/lab-1-jan/vector-add/main.cu", "b", "lab-1-submissions/lab-1-kofi/vector-add.cu",
        "starter", "lab-1-submissions/lab-1-kofi/solution/vector-add.cu", "c");
    write_folder("clones", files);
    write_archive("clones.tar.xz", files);
    Planned planned = plan_for("clones.tar.xz", (Asked){0});
    assert_table(planned, "lab-1-jan vector-add: lab-1-jan/vector-add/main.cu\n"
                          "lab-1-kofi vector-add: (review) several files could be the one to grade: "
                          "lab-1-kofi/solution/vector-add.cu, lab-1-kofi/vector-add.cu\n"
                          "lab-1-mei vector-add: lab-1-mei/src/vector-add.cu\n");
    assert_table(plan_for("clones", (Asked){0}), planned.table);
    assert_table(plan_for("clones/lab-1-submissions", (Asked){0}), planned.table);
    assert_json(planned.plan, "batch.layout", "'git'");
    assert_json(planned.plan, "ignored.0.reason", "'it is not a .cu file or a header in use, like 1 more'");
}

Test(layouts, a_plain_folder_zipped_or_not) {
    write_archive("jan.7z", ARGS("lab/main.cu", "b"));
    const char *const *files =
        ARGS("class/mei/vector-add.cu", "a", "class/mei/old/vector-add.cu", "old", "class/jan.7z", "@jan.7z",
             "class/kofi.cu", "#include \"given.h\"", "class/given.h", "for all", "class/olga/", "",
             "class/ravi/vector_add.cpp", "c");
    write_folder(".", files);
    write_archive("class.zip", files);
    Planned planned = plan_for("class.zip", (Asked){.exercises = "vector-add"});
    assert_table(planned, "jan vector-add: jan.7z/lab/main.cu\n"
                          "kofi vector-add: kofi.cu\n"
                          "mei vector-add: mei/vector-add.cu\n"
                          "olga vector-add: (missing) there is no vector-add.cu\n"
                          "ravi vector-add: (review) there is no vector-add.cu, only ravi/vector_add.cpp\n");
    assert_table(plan_for("class", (Asked){.exercises = "vector-add"}), planned.table);
    cr_assert_str_eq(copied(planned, 1, "given.h"), "for all");
    assert_json(planned.plan, "ignored",
                "[{'path':'mei/old/vector-add.cu','reason':'another file was taken for "
                "vector-add','student':'mei'}]");
}

Test(layouts, one_stray_file_does_not_choose_the_exercise) {
    write_folder("download", ARGS("a_1_11_lab3.cu", "a", "b_2_12_lab3.cu", "b", "c_3_13_vector-add.cu", "c"));
    assert_contains(plan_for("download", (Asked){0}).table,
                    "1 vector-add: (review) there is no vector-add.cu, but a_1_11_lab3.cu could be");
    write_folder("unnamed", ARGS("a_1_11_lab3.cu", "a"));
    assert_contains(plan_for("unnamed", (Asked){0}).refusal, "with --exercise");
    assert_table(plan_for("unnamed", (Asked){.exercises = "managed-add"}), "1 managed-add: a_1_11_lab3.cu\n");
}

Test(layouts, a_header_is_found_where_a_makefile_would_look) {
    write_folder("class", ARGS("a/src/vector-add.cu", "#include \"check.h\"\n// #include \"../old.h\"",
                               "a/old.h", "", "a/include/check.h", "#include \"more.h\"", "a/include/more.h",
                               "#include \"check.h\"", "a/a/more.h", "another"));
    Planned planned = plan_for("class", (Asked){0});
    assert_table(planned, "a vector-add: a/src/vector-add.cu\n");
    cr_assert_str_eq(copied(planned, 0, "more.h"), "#include \"check.h\"");
}

Test(layouts, a_header_that_cannot_be_taken_along_costs_nothing) {
    write_folder("class", ARGS("a/src/vector-add.cu", "#include \"../check.h\"", "a/check.h", "mine",
                               "b/vector-add.cu", "#include \"../a/check.h\"", "c/vector-add.cu",
                               "#include \"check.h\"", "c/check.h", "->../a/check.h"));
    Planned planned = plan_for("class", (Asked){0});
    assert_table(
        planned,
        "a vector-add: (review) a/src/vector-add.cu includes ../check.h, from outside its own folder\n"
        "b vector-add: b/vector-add.cu\n"
        "c vector-add: (review) c/check.h is a link, and links are not followed\n");
    cr_assert_neq(run_prepared(ARGS("grep", "-r", "mine", "out"), NULL).code, 0);
}

Test(layouts, two_headers_of_one_name_are_not_guessed_between) {
    write_folder("class", ARGS("a/vector-add.cu", "#include \"u.h\"", "a/backup/u.h", "old", "a/include/u.h",
                               "new", "b/vector-add.cu", "#include \"u.h\"", "b/backup/u.h", "same",
                               "b/include/u.h", "same"));
    assert_table(plan_for("class", (Asked){0}),
                 "a vector-add: (review) a/vector-add.cu includes u.h, which could be any of a/backup/u.h, "
                 "a/include/u.h\nb vector-add: b/vector-add.cu\n");
}

Test(layouts, an_empty_file_does_not_hide_other_work) {
    write_folder("download", ARGS("a_1_11_vector-add.cu", "", "a_1_12_mine.cu", "a", "b_2_13_vector-add.cu",
                                  "", "b_2_14_saxpy.cu", "b"));
    assert_table(plan_for("download", (Asked){.exercises = "vector-add"}),
                 "1 vector-add: (review) a_1_11_vector-add.cu is empty, but a_1_12_mine.cu could be meant "
                 "instead\n2 vector-add: (missing) vector-add.cu is empty; was it saved?\n");
}

Test(layouts, work_named_after_another_exercise_is_not_missing) {
    write_folder("download",
                 ARGS("a_1_11_vector-add.cu", "a", "b_2_12_vector-add.cu", "b", "c_3_13_saxpy.cu", "c"));
    assert_contains(plan_for("download", (Asked){0}).table,
                    "3 vector-add: (review) there is no vector-add.cu, only c_3_13_saxpy.cu\n");
}

Test(layouts, gradescope_names_a_student_whose_submission_has_no_folder) {
    Planned planned =
        plan_each_way(ARGS("export/submission_metadata.yml", "submission_2:\n  :submitters:\n  - :sid: 7\n",
                           "export/submission_1/vector-add.cu", "a"),
                      (Asked){0});
    assert_table(planned, "7 vector-add: (missing) there is no vector-add.cu\n"
                          "submission_1 vector-add: submission_1/vector-add.cu\n");
}

Test(layouts, an_upload_with_a_junk_name_does_not_look_absent) {
    Planned planned =
        plan_each_way(ARGS("a_1_11_vector-add.cu", "a", "a_1_11_vector-add.cu~", "a",
                           "._a_1_11_vector-add.cu", "junk", "b_2_12_lab.cu~", "b", "c_3_13_.vector-add.cu",
                           "c", "d_4_14_._vector-add.cu", "junk", "d_4_15_vector-add.cu", "d"),
                      (Asked){0});
    assert_table(planned, "1 vector-add: a_1_11_vector-add.cu\n"
                          "2 vector-add: (review) there is no vector-add.cu, only b_2_12_lab.cu~\n"
                          "3 vector-add: (review) there is no vector-add.cu, only c_3_13_.vector-add.cu\n"
                          "4 vector-add: d_4_15_vector-add.cu\n");
    assert_json(planned.plan, "ignored", "[]");
    assert_json(planned.plan, "batch.junk_files", "5");
}

Test(layouts, junk_alone_in_a_plain_folder_is_named) {
    write_folder("class", ARGS("a/vector-add.cu~", "a", "a/README", "", "b/.lab/vector-add.cu", "b", "c.cu~",
                               "c", "d.cu", "d", "d.cu~", "d", "Thumbs.db", ""));
    Planned planned = plan_for("class", (Asked){.exercises = "vector-add"});
    assert_table(planned, "a vector-add: (review) there is no vector-add.cu, only a/vector-add.cu~\n"
                          "b vector-add: (missing) there is no vector-add.cu\n"
                          "c vector-add: (missing) there is no vector-add.cu\n"
                          "d vector-add: d.cu\n");
    assert_json(planned.plan, "ignored.1",
                "{'path':'b/.lab','reason':'it is a hidden, backup or system file','student':'b'}");
    assert_json(planned.plan, "ignored.2.path", "'c.cu~'");
    assert_json(planned.plan, "ignored.3", "");
}

Test(layouts, a_name_that_starts_with_a_dot_is_not_hidden) {
    assert_table(
        plan_each_way(ARGS(". Ravi_51_assignsubmission_file/vector-add.cu", "a",
                           "Mei Lim_52_assignsubmission_file/.lab/vector-add.cu", "b"),
                      (Asked){0}),
        "51 vector-add: . Ravi_51_assignsubmission_file/vector-add.cu\n"
        "52 vector-add: (review) there is no vector-add.cu, only Mei Lim_52_assignsubmission_file/.lab\n");
}

Test(layouts, brightspace_may_leave_no_space_after_the_name) {
    write_folder("download", ARGS("61-9 - N02004 - Mei Lim- 9 March, 2030 1041 PM - add.cu", "a"));
    Planned planned = plan_for("download", (Asked){.exercises = "vector-add"});
    assert_json(planned.plan, "results.0.identity.name", "'Mei Lim'");
    assert_json(planned.plan, "results.0.submission.submitted_at", "'2030-03-09T22:41:00'");
}

Test(layouts, brightspace_in_another_language_keeps_a_students_files_together) {
    write_folder("download", ARGS("61-9 - 2004 - Mei Lim - 9 mars 2030 22h41 - add.cu", "a",
                                  "61-9 - 2004 - Mei Lim - 9 mars 2030 22h41 - rapport.pdf", "pdf",
                                  "62-9 - Jan Nowak - 8 mars 2030 09h05/a.cu", "b",
                                  "62-9 - Jan Nowak - 1 avr. 2030 09h05/a.cu", "c"));
    Planned planned = plan_for("download", (Asked){.exercises = "vector-add"});
    assert_contains(planned.table, "62 vector-add: (review) several files");
    assert_contains(planned.table, "61 vector-add: 61-9 - 2004 - Mei Lim - 9 mars 2030 22h41 - add.cu\n");
    assert_json(planned.plan, "results.1.identity.name", "'Mei Lim'");
}

/* What names and dates in a download say. */
#include "grader/class/download/moment.h"
#include "tests/intake/downloads.h"

static char *described(Layout layout, const char *path) {
    g_auto(DownloadName) name = {0};
    if (!download_name_parse(layout, path, &name))
        return "no";
    const char *parts[] = {name.id,
                           name.name,
                           name.student_number,
                           name.attachment_id,
                           name.time,
                           name.late ? "late" : NULL,
                           name.anonymous ? "anonymous" : NULL,
                           name.file};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_string_append_printf(text, "%s%s", i ? "|" : "", parts[i]);
    return g_string_free(text, FALSE);
}

static const struct {
    Layout layout;
    const char *path, *said;
} examples[] = {
    {LAYOUT_CANVAS, "limmei_301_77_a_1_2_b.cu", "301|limmei|77|a_1_2_b.cu"},
    {LAYOUT_CANVAS, "de_la_cruzjo_LATE_302_78_k-2.cu", "302|de_la_cruzjo|78|late|k-2.cu"},
    {LAYOUT_CANVAS, "王芳_late_303_79_lab.zip/src/k.cu", "303|王芳|79|late|lab.zip/src/k.cu"},
    {LAYOUT_CANVAS, "LATE_anon_x7Bq2_80_k.cu", "x7Bq2|80|late|anonymous|k.cu"},
    {LAYOUT_CANVAS, "limmei_301_text.html", "301|limmei|text.html"},
    {LAYOUT_CANVAS, "limmei_301_k.cu", "no"},
    {LAYOUT_CANVAS, "lim_mei301_question_5_77_1_k.cu", "301|lim_mei|77|1_k.cu"},
    {LAYOUT_CANVAS, "_303_question_5_79_k.cu", "303|_|79|k.cu"},
    {LAYOUT_CANVAS, "limmei_301_77_q1_question_2_3_k.cu", "301|limmei|77|q1_question_2_3_k.cu"},
    {LAYOUT_MOODLE, "Mei Lim_51_assignsubmission_file/src/k.cu", "51|Mei Lim|src/k.cu"},
    {LAYOUT_MOODLE, "Mei Lim_51_assignsubmission_file_/k.cu", "51|Mei Lim|k.cu"},
    {LAYOUT_MOODLE, "Mei Lim_51_assignsubmission_file_my_k.cu", "51|Mei Lim|my_k.cu"},
    {LAYOUT_MOODLE, "Mei Lim_51_assignsubmission_file_", "51|Mei Lim"},
    {LAYOUT_MOODLE, "Mei Lim_51_assignsubmission_onlinetext/onlinetext.html", "51|Mei Lim|onlinetext.html"},
    {LAYOUT_MOODLE, "Default group__assignsubmission_file/k.cu", "Default group|Default group|k.cu"},
    {LAYOUT_MOODLE, "Default group_assignsubmission_file/k.cu", "Default group|Default group|k.cu"},
    {LAYOUT_BLACKBOARD, "Lab_2_m_lim_attempt_2030-01-31-09-05-00_k.cu",
     "Lab_2_m_lim|2030-01-31T09:05:00|k.cu"},
    {LAYOUT_BLACKBOARD, "Lab_mlim_poging_2030-01-31-09-05-00_k.cu", "Lab_mlim|2030-01-31T09:05:00|k.cu"},
    {LAYOUT_BLACKBOARD, "Lab 2_mlim_attempt_2030-01-31-09-05-00.txt", "Lab 2_mlim|2030-01-31T09:05:00"},
    {LAYOUT_BRIGHTSPACE, "61-9 - Mei Lim - Jan 31, 2030 905 AM - a - b.cu",
     "61|Mei Lim|2030-01-31T09:05:00|a - b.cu"},
    {LAYOUT_BRIGHTSPACE, "61-9 - Mei Lim-Ng - Jan 31, 2030 12_05 AM/k.cu",
     "61|Mei Lim-Ng|2030-01-31T00:05:00|k.cu"},
    {LAYOUT_BRIGHTSPACE, "61-9 - s2044 - Mei Lim - Jan 1, 2030 12:05 PM - k.cu",
     "61|Mei Lim|s2044|2030-01-01T12:05:00|k.cu"},
    {LAYOUT_BRIGHTSPACE, "61-9_-_Mei_Lim_-_Jan_1,_2030_1105_PM_-_k.cu",
     "61|Mei Lim|2030-01-01T23:05:00|k.cu"},
    {LAYOUT_GRADESCOPE, "submission_7/k.cu", "submission_7|k.cu"},
    {LAYOUT_PLAIN, "mei.CU.txt", "mei|mei.CU.txt"},
    {LAYOUT_PLAIN, "mei.tar.gz/k.cu", "mei|mei.tar.gz/k.cu"},
    {LAYOUT_PLAIN, "../k.cu", "no"},
};

Test(names, each_layout) {
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        char *said = described(examples[i].layout, examples[i].path);
        cr_expect_str_eq(said, examples[i].said, "%s gives %s", examples[i].path, said);
    }
}

Test(names, whatever_is_parsed_has_an_id_and_a_file_from_the_name) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned parsed = 0;
    for (int round = 0; round < 5000; round++) {
        int example = g_rand_int_range(random, 0, G_N_ELEMENTS(examples));
        g_autofree char *path = g_strdup(examples[example].path);
        path[g_rand_int_range(random, 0, (int)strlen(path))] = (char)g_rand_int_range(random, 0, 256);
        g_auto(DownloadName) name = {0};
        if (!download_name_parse(examples[example].layout, path, &name))
            continue;
        parsed++;
        cr_assert(*name.id && !strchr(name.id, '/') && (!name.file || g_str_has_suffix(path, name.file)),
                  "%s", path);
    }
    cr_assert_gt(parsed, 1000);
}

Test(names, moments) {
    static const char *const cases[][2] = {
        {"2030-01-31", "2030-01-31T23:59:59"},
        {"2030-01-31 17:00", "2030-01-31T17:00:59"},
        {"2030/1/31 5:00:07 pm", "2030-01-31T17:00:07"},
        {"2030-01-31T17:00:07Z", "2030-01-31T17:00:07+00:00"},
        {"2030-01-31 17:00:07.123456000 -08:00", "2030-01-31T17:00:07-08:00"},
        {"2030-01-31 17:00:07 UTC", "2030-01-31T17:00:07+00:00"},
        {"Thursday, 31 January 2030, 5:00\xE2\x80\xAFPM", "2030-01-31T17:00:59"},
        {"Thursday, January 31, 2030, 17:00", "2030-01-31T17:00:59"},
        {"9 March 2031 11:59 pm", "2031-03-09T23:59:59"},
        {"March 9, 2031 at 11:59pm", "2031-03-09T23:59:59"},
        {"Sun. Mar. 9th, 2031 @ 5 P.M.", "2031-03-09T17:00:59"},
        {"11.30 pm AoE on Sunday the 9th of March 2031", "2031-03-09T23:30:59-12:00"},
        {"9-Sept-2031, 12 noon", "2031-09-09T12:00:59"},
        {"2031-Mar-09 12:05 AM", "2031-03-09T00:05:59"},
        {"Sun Mar  9 23:59:07 PDT 2031", "2031-03-09T23:59:07-07:00"},
        {"Sun Mar 9 23:59:07 2031 +0530", "2031-03-09T23:59:07+05:30"},
        {"2031-03-09T23:59-08", "2031-03-09T23:59:59-08:00"},
        {"9 March 2031 23:59 (UTC+2)", "2031-03-09T23:59:59+02:00"},
        {"9 March 2031 23:59 GMT-3:30", "2031-03-09T23:59:59-03:30"},
        {"2031-01-09 17:00 ET", "2031-01-09T17:00:59-05:00"},
        {"2031-07-09 17:00 ET", "2031-07-09T17:00:59-04:00"},
        {"2031-07-09 17:00 Europe/Berlin", "2031-07-09T17:00:59+02:00"},
        {"9 March 2031 by 23h59", "2031-03-09T23:59:59"},
        {"3/25/2031 9:05", "2031-03-25T09:05:59"},
        {"25.03.2031", "2031-03-25T23:59:59"},
        {"03/03/2031", "2031-03-03T23:59:59"},
        {"03/04/2031 17:00", "could be either of two days"},
        {"2030-01-31 17:00 CST", "has a time zone that is unknown"},
        {"2030-01-31 17:00 Mars/Olympus", "has a time zone that is unknown"},
        {"2030-02-30", "is not a day and time that exists"},
        {"31 January 2030 25:00", "is not a day and time that exists"},
        {"9 Marraskuu 2031", "must be a date"},
        {"9 March 2031 midnight", "must be a date"},
        {"9 March 23:59", "must be a date"},
        {"9-Mar-31", "must be a date"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *moment = moment_parse(cases[i][0], MOMENT_END);
        const char *said = moment ? moment : moment_problem(cases[i][0]);
        cr_expect(moment ? strcmp(moment, cases[i][1]) == 0 : g_str_has_prefix(said, cases[i][1]),
                  "%s gives %s", cases[i][0], said);
    }
}

/* A stored result may be damaged anywhere, and is still read without a crash. */
#include "tests/export/class.h"

#include "grader/class/folder/summary.h"
#include "grader/output/export/formats.h"
#include "grader/output/pages/class_page.h"

TestSuite(damage, .init = enter_folder, .fini = leave_folder);

static void write_everything(const cJSON *scores) {
    g_autoptr(Gradebook) book = gradebook_new();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PassCounts) passes = pass_counts_new();
    cr_assert(gradebook_add_class(book, cJSON_Duplicate(scores, true), "results", NULL));
    Export export = {.book = book, .user_id = "abc", .notices = notices};
    for (const Format *format = export_formats; format->name && book->records->len > 0; format++) {
        if (format->write_student)
            cr_assert(format->write_student(&export, book->records->pdata[0], out, NULL));
        else if (format->write_class)
            format->write_class(&export, out, NULL);
    }
    class_page_append(g_string_truncate(out, 0), book, passes);
    assert_contains(out->str, "</html>");
    FILE *stream = fopen("summary", "we");
    cr_assert(stream);
    summary_print((Terminal){stream, false}, book->classes->pdata[0]);
    fclose(stream);
}

static void damage_each_part(const cJSON *scores, cJSON *whole) {
    for (cJSON *part = whole->child; part; part = part->next) {
        damage_each_part(scores, part);
        cJSON kept = *part;
        for (const char *const *text = ARGS("null", "-1e300", "[[]]", "'x'"); *text; text++) {
            g_autoptr(cJSON) wrong = json_of("%s", *text);
            *part = *wrong;
            part->string = kept.string;
            part->next = kept.next;
            part->prev = kept.prev;
            write_everything(scores);
        }
        *part = kept;
    }
}

Test(damage, any_member_may_have_any_type) {
    write_class("moodle", "Identifier;Grade;Maximum grade;Feedback comments", NULL,
                "Participant ID#;;20.00;");
    cJSON *scores = cJSON_Parse(read_file("results/scores.json"));
    cJSON *result = cJSON_DetachItemFromArray(cJSON_GetObjectItem(scores, "results"), HOSTILE_LATE);
    json_set(result, "final_score", json_of("72"));
    json_set(result, "files", json_of("['a.cuh']"));
    json_set(result, "cases",
             json_of("[{'id': 'a', 'status': 'failed', 'points': 0, 'max_points': 60, "
                     "'difference': {'where': 'b', 'expected': 'c', 'actual': 'd'}}]"));
    json_set(scores, "results", cJSON_CreateArray());
    cJSON_AddItemToArray(cJSON_GetObjectItem(scores, "results"), result);
    damage_each_part(scores, scores);
}

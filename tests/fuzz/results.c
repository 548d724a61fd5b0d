/* Any JSON may be a folder's scores.json. It is refused, or written in every format that goes into memory. */
#include "grader/output/export/formats.h"
#include "grader/output/pages/class_page.h"
#include "tests/fuzz/target.h"

static void write_everything(Gradebook *book) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PassCounts) passes = pass_counts_new();
    class_page_append(out, book, passes);
    g_assert_true(g_utf8_validate(out->str, -1, NULL));
    Export export = {.book = book, .user_id = "abc", .notices = notices};
    for (const Format *format = export_formats; format->name; format++) {
        if (format->write_student)
            format->write_student(&export, book->records->pdata[0], out, NULL);
        else if (format->write_class)
            format->write_class(&export, out, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cJSON *scores = cJSON_ParseWithLength((const char *)data, size);
    g_autoptr(Gradebook) book = gradebook_new();
    if (scores && gradebook_add_class(book, scores, "/nonexistent", NULL) && book->records->len > 0)
        write_everything(book);
    return 0;
}

#include "grader/output/pages/rows.h"

#include "grader/class/folder/contents.h"
#include "grader/output/escaping.h"
#include "grader/output/pages/student_page.h"

GArray *class_rows(const Gradebook *book) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ClassRow));
    for (guint i = 0; i < book->records->len; i++) {
        const Record *record = book->records->pdata[i];
        for (guint j = 0; j < record->results->len; j++)
            g_array_append_val(rows, ((ClassRow){record, record->results->pdata[j]}));
    }
    return rows;
}

void class_row_append_link(GString *page, const ClassRow *row) {
    g_autofree char *stem = record_file_stem(row->record);
    markup_append(page, "<a href=\"" STUDENT_PAGES_FOLDER "/%s.html#%s\"><bdi>%s</bdi></a>", stem,
                  row->result->exercise, row->record->name);
}

#include "grader/class/update/roster_rows.h"

/* A title that is there twice keeps its place. */
static int find_column(const cJSON *header, const cJSON *title, int place) {
    if (cJSON_Compare(cJSON_GetArrayItem(header, place), title, true))
        return place;
    int column = 0;
    const cJSON *other;
    cJSON_ArrayForEach(other, header) {
        if (cJSON_Compare(other, title, true))
            return column;
        column++;
    }
    return -1;
}

static cJSON *rearranged(const cJSON *row, const cJSON *from_header, const cJSON *to_header) {
    cJSON *cells = cJSON_CreateArray();
    int place = 0;
    const cJSON *title;
    cJSON_ArrayForEach(title, to_header) {
        const char *cell =
            cJSON_GetStringValue(cJSON_GetArrayItem(row, find_column(from_header, title, place++)));
        cJSON_AddItemToArray(cells, cJSON_CreateString(cell ? cell : ""));
    }
    return cells;
}

void roster_rows_keep(const GArray *class, const cJSON *stored, cJSON *plan) {
    const cJSON *older = cJSON_GetObjectItem(stored, "roster"), *newer = cJSON_GetObjectItem(plan, "roster");
    if (!g_str_equal(json_text_at(older, "kind"), json_text_at(newer, "kind")))
        return;
    g_autoptr(GPtrArray) older_rows = g_ptr_array_new();
    cJSON *rows = cJSON_GetObjectItem(newer, "rows"), *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(older, "rows")) {
        g_ptr_array_add(older_rows, row);
    }
    unsigned given = cJSON_GetArraySize(rows), kept = 0;
    for (guint i = 0; i < class->len; i++) {
        const Enrolled *student = &g_array_index(class, Enrolled, i);
        if (!student->stored || !identity_is_on_roster(student->stored->identity) ||
            identity_is_on_roster(student->identity))
            continue;
        guint index = json_int_at(student->stored->identity, "roster_row");
        if (index >= older_rows->len)
            continue;
        cJSON_AddItemToArray(rows, rearranged(older_rows->pdata[index], cJSON_GetObjectItem(older, "header"),
                                              cJSON_GetObjectItem(newer, "header")));
        cJSON_AddNumberToObject(student->identity, "roster_row", given + kept++);
    }
    if (kept > 0)
        class_plan_add_notice(plan, "the roster leaves out %u of the folder's students, whose %s kept", kept,
                              kept == 1 ? "row is" : "rows are");
}

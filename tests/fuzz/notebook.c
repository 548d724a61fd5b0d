/* Any bytes may be a student's notebook. They are also tried as its cells, parted by form feeds, because few
 * changes to JSON leave it valid. */
#include "grader/class/download/notebook.h"

#include <string.h>

#include "grader/text/json_values.h"
#include "tests/fuzz/target.h"

static void read_notebook(const char *text, size_t size) {
    g_autoptr(GPtrArray) files = notebook_files(text, size);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; files && i < files->len; i++) {
        char *path = ((NotebookFile *)files->pdata[i])->path;
        g_autofree char *enclosed = g_strconcat("/", path, "/", NULL);
        g_assert_true(g_hash_table_add(paths, path) && !strstr(enclosed, "//") && !strstr(enclosed, "/../"));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_notebook((const char *)data, size);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) sources = g_strsplit(text, "\f", 0);
    g_autoptr(cJSON) notebook = cJSON_CreateObject();
    cJSON *cells = cJSON_AddArrayToObject(notebook, "cells");
    for (char **source = sources; *source; source++) {
        cJSON *cell = json_append_object(cells);
        cJSON_AddStringToObject(cell, "cell_type", "code");
        cJSON_AddStringToObject(cell, "source", *source);
    }
    g_autofree char *printed = cJSON_PrintUnformatted(notebook);
    read_notebook(printed, strlen(printed));
    return 0;
}

#include "grader/class/update/file_lists.h"

#include <string.h>

typedef struct {
    const GArray *class;
    const cJSON *stored, *plan;
} Lists;

/* Maps the keys on one side to the students of the updated class. */
static GHashTable *index_class(const Lists *lists, bool by_stored_key) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lists->class->len; i++) {
        Enrolled *student = &g_array_index(lists->class, Enrolled, i);
        const Member *member = by_stored_key ? student->stored : student->planned;
        if (member)
            g_hash_table_insert(index, (void *)member->key, student);
    }
    return index;
}

/* A student's entries in the download replace their stored ones. `listed` holds the paths so far. */
static void add_files(const Lists *lists, cJSON *joined, const char *list, bool is_stored,
                      GHashTable *listed) {
    g_autoptr(GHashTable) class = index_class(lists, is_stored);
    const cJSON *entry;
    cJSON_ArrayForEach(entry, cJSON_GetObjectItem(is_stored ? lists->stored : lists->plan, list)) {
        const Enrolled *student = g_hash_table_lookup(class, json_text_at(entry, "student"));
        const char *path = json_text_at(entry, "path");
        if ((is_stored &&
             (student ? member_handed_in(student->planned) : g_hash_table_contains(listed, path))) ||
            (student && strcmp(list, "unmatched") == 0 && identity_is_on_roster(student->identity)))
            continue;
        cJSON *copy = cJSON_Duplicate(entry, true);
        if (student)
            json_set(copy, "student", cJSON_CreateString(student->key));
        if (!is_stored)
            g_hash_table_add(listed, (void *)path);
        cJSON_AddItemToArray(joined, copy);
    }
}

static cJSON *joined_files(const Lists *lists, const char *list) {
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON *joined = cJSON_CreateArray();
    add_files(lists, joined, list, false, listed);
    add_files(lists, joined, list, true, listed);
    return joined;
}

/* The folder's students whom a roster of another kind, or a first one, does not have. */
static void add_newly_unmatched(const Lists *lists, cJSON *unmatched) {
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *known;
    cJSON_ArrayForEach(known, unmatched) {
        g_hash_table_add(listed, (void *)json_text_at(known, "student"));
    }
    for (guint i = 0; i < lists->class->len; i++) {
        const Enrolled *student = &g_array_index(lists->class, Enrolled, i);
        if (!member_handed_in(student->stored) || identity_is_on_roster(student->identity) ||
            g_hash_table_contains(listed, student->key))
            continue;
        g_autofree char *reason =
            g_strdup_printf("%s is not on the roster", json_text_at(student->identity, "name"));
        cJSON *entry = json_append_object(unmatched);
        json_add_text(entry, "student", student->key);
        json_add_text(entry, "path", planned_attempt(student->stored->results->pdata[0], 0)->path);
        json_add_text(entry, "reason", reason);
    }
}

void file_lists_join(const GArray *class, const cJSON *stored, cJSON *plan) {
    Lists lists = {class, stored, plan};
    cJSON *unmatched = joined_files(&lists, "unmatched");
    if (cJSON_IsObject(cJSON_GetObjectItem(plan, "roster")))
        add_newly_unmatched(&lists, unmatched);
    json_set(plan, "unmatched", unmatched);
    json_set(plan, "ignored", joined_files(&lists, "ignored"));
}

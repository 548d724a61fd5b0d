#include "grader/class/folder/directory.h"

#include <string.h>

#include "grader/text/comparable.h"
#include "harness/findings/error.h"

/* Each maps to a student's key, or to NULL where several students share the text. */
struct Directory {
    GHashTable *by_key, *by_any_id, *by_number, *by_name;
};

Directory *directory_new(const GPtrArray *results) {
    Directory *directory = g_new(Directory, 1);
    directory->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    directory->by_any_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    directory->by_number = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    directory->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        const char *student = result->student;
        g_hash_table_add(directory->by_key, (void *)student);
        owners_note(directory->by_any_id, comparable_id(student), student);
        owners_note(directory->by_number, comparable_id(result->identity.student_number), student);
        owners_note(directory->by_name, comparable_name(result->identity.name), student);
        FOR_EACH(alias, result->identity.aliases)
            owners_note(directory->by_any_id, comparable_id(*alias), student);
    }
    return directory;
}

void directory_free(Directory *directory) {
    if (!directory)
        return;
    g_hash_table_unref(directory->by_key);
    g_hash_table_unref(directory->by_any_id);
    g_hash_table_unref(directory->by_number);
    g_hash_table_unref(directory->by_name);
    g_free(directory);
}

const char *directory_find(const Directory *directory, const char *who, GError **error) {
    g_autofree char *id = comparable_id(who);
    const char *student = g_hash_table_lookup(directory->by_key, who);
    /* An LMS numbers its users without regard to the school's numbers. */
    const char *numbered = g_hash_table_lookup(directory->by_number, id);
    if (student && numbered && strcmp(student, numbered) != 0) {
        error_usage(
            error,
            "\"%s\" is one student's id and another's student number; use a login, email address or name",
            who);
        return NULL;
    }
    if (student)
        return student;
    /* Gradebooks have "Okafor, Ada", and people write "Ada Okafor". */
    g_autofree char *name = comparable_name(who);
    void *holder = NULL;
    bool is_known =
        *id && (g_hash_table_lookup_extended(directory->by_any_id, id, NULL, &holder) ||
                (strchr(who, ' ') && g_hash_table_lookup_extended(directory->by_name, name, NULL, &holder)));
    if (!holder)
        error_usage(error,
                    is_known ? "\"%s\" could be several students; use the id that `grade` lists"
                             : "no student has the id or name \"%s\"",
                    who);
    return holder;
}

#include "grader/class/students/starters.h"

#include <string.h>

#include "grader/course/handout.h"

typedef struct {
    GHashTable *codes, *other_names;
} Starter;

static void starter_free(void *data) {
    Starter *starter = data;
    g_hash_table_unref(starter->codes);
    g_hash_table_unref(starter->other_names);
    g_free(starter);
}

GHashTable *starters_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, starter_free);
}

static char *code_of(const char *text) {
    static GRegex *ignored;
    if (!ignored)
        ignored =
            g_regex_new("\"(?:[^\"\\\\\\r\\n]++|\\\\.)*+\"(*SKIP)(*FAIL)|//[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)|"
                        "%%[a-z][^\\r\\n]*+|\\s++|\\xEF\\xBB\\xBF|\\xC2\\xA0",
                        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    char *code = g_regex_replace_literal(ignored, text, -1, 0, "", 0, NULL);
    return code ? code : g_strdup(text);
}

static const Starter *starter_of(const Question *question) {
    Exercise *exercise = question->exercise;
    Starter *starter = g_hash_table_lookup(question->assignment->starters, exercise);
    if (starter)
        return starter;
    starter = g_new(Starter, 1);
    *starter = (Starter){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_hash_table_insert(question->assignment->starters, exercise, starter);
    g_autoptr(SourceSet) handout = handout_read(exercise, NULL);
    for (guint i = 0; handout && i < handout->files->len; i++) {
        const SourceFile *file = source_set_at(handout, i);
        if (file->is_staffs)
            continue;
        g_hash_table_add(starter->codes, code_of(source_text(file)));
        if (!g_strv_contains((const char *const *)exercise->submit, file->path))
            g_hash_table_add(starter->other_names, g_path_get_basename(file->path));
    }
    return starter;
}

/* NULL if it cannot be read. */
static char *code_in(const File *file) {
    g_autofree char *text = file_text(file);
    return *text ? code_of(text) : NULL;
}

bool starters_hold(const Question *question, const File *file) {
    g_autofree char *code = code_in(file);
    return code && g_hash_table_contains(starter_of(question)->codes, code);
}

bool starters_have_other_file_named(const Question *question, const File *file) {
    return g_hash_table_contains(starter_of(question)->other_names, basename(file->own_path));
}

bool starters_compare_equal(const File *one, const File *other) {
    g_autofree char *first = code_in(one), *second = code_in(other);
    return first && g_strcmp0(first, second) == 0;
}

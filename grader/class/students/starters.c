#include "grader/class/students/starters.h"

#include "grader/course/handout.h"
#include "grader/text/code_tokens.h"
#include "harness/build/decoding.h"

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

/* As the compiler sees it, so that a notebook's own lines make no difference. "" if there is no code. */
static char *code_of(GBytes *bytes) {
    g_autoptr(GBytes) compiled = source_for_compiler(bytes);
    const char *text = g_bytes_get_data(compiled, NULL);
    char *digest = code_digest(text ? text : "");
    return digest ? digest : g_strdup("");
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
        g_hash_table_add(starter->codes, code_of(file->bytes));
        if (!g_strv_contains((const char *const *)exercise->submit, file->path))
            g_hash_table_add(starter->other_names, g_path_get_basename(file->path));
    }
    return starter;
}

/* NULL if it is empty or cannot be read. */
static char *code_in(const File *file) {
    g_autoptr(GBytes) saved = file_read(file, NULL), decoded = saved ? decode_text(saved) : NULL;
    return decoded && g_bytes_get_size(decoded) > 0 ? code_of(decoded) : NULL;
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

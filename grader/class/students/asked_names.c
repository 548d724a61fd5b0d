#include "grader/class/students/asked_names.h"

#include <string.h>

#include "grader/text/comparable.h"

static char *key_of(const char *name) {
    g_autofree char *stem = item_kind_of(name) == ITEM_SOURCE ? item_stem(name) : NULL;
    g_autofree char *whole = g_strconcat(stem ? stem : name, stem ? ".cu" : "", NULL);
    return g_strdelimit(comparable_text(whole), "-", '_');
}

static void add_uses(GHashTable *names, Exercise *exercise, char *const *paths, bool is_support) {
    for (; paths && *paths; paths++) {
        g_autofree char *key = key_of(basename(*paths));
        if (!g_hash_table_contains(names, key))
            g_hash_table_insert(names, g_strdup(key), g_array_new(FALSE, FALSE, sizeof(NameUse)));
        g_array_append_vals(g_hash_table_lookup(names, key), &(NameUse){exercise, *paths, is_support}, 1);
    }
}

GHashTable *asked_names_new(const Course *course) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    bool has_declared = false;
    for (unsigned i = 0; i < course->exercise_count; i++)
        has_declared |= course->exercises[i].is_declared;
    for (unsigned i = 0; has_declared && i < course->exercise_count; i++) {
        add_uses(names, &course->exercises[i], course->exercises[i].submit, false);
        add_uses(names, &course->exercises[i], course->exercises[i].support, true);
    }
    return names;
}

const GArray *asked_names_uses(const Assignment *assignment, const File *file) {
    if (g_hash_table_size(assignment->names) == 0 || file->kind == ITEM_JUNK || file->is_loose)
        return NULL;
    g_autofree char *key = key_of(basename(file->own_path));
    const GArray *uses = g_hash_table_lookup(assignment->names, key);
    if (uses)
        return uses;
    /* Canvas renames only what is uploaded, and not what lies in an archive. */
    g_autofree char *name = file_source_name(file),
                    *restored =
                        name_without_copy_mark(file->is_upload ? assignment->layout : LAYOUT_PLAIN, name);
    g_autofree char *restored_key = key_of(restored);
    return g_hash_table_lookup(assignment->names, restored_key);
}

static char *folders_of(const char *path) {
    g_autofree char *folders = g_strdup_printf("/%.*s", (int)(basename(path) - path), path);
    return comparable_text(folders);
}

bool asked_names_path_fits(const File *file, const NameUse *use) {
    g_autofree char *own = folders_of(file->own_path), *wanted = folders_of(use->path);
    return g_str_has_suffix(own, wanted);
}

bool asked_names_is_support(const Assignment *assignment, const Exercise *exercise, const File *file) {
    const GArray *uses = asked_names_uses(assignment, file);
    /* Where it also asks for a file of this name, the longest path that fits decides. */
    size_t lengths[2] = {0};
    for (guint i = 0; uses && i < uses->len; i++) {
        const NameUse *use = &g_array_index(uses, NameUse, i);
        size_t length = asked_names_path_fits(file, use) ? 1 + strlen(use->path) : 1;
        if (use->exercise == exercise)
            lengths[use->is_support] = MAX(lengths[use->is_support], length);
    }
    return lengths[true] > lengths[false];
}

#include "grader/course/handout.h"

#include <string.h>

#include "grader/course/staff_files.h"
#include "grader/course/submission.h"
#include "harness/build/user_flags.h"

static bool case_uses(const Case *c, const char *path) {
    return g_strcmp0(c->input, path) == 0 ||
           (c->files && g_strv_contains((const char *const *)c->files, path));
}

static bool is_hidden_data(const Exercise *exercise, const char *path) {
    bool is_used = false;
    for (const Case *c = exercise->cases; c < exercise->cases + exercise->case_count; c++) {
        if (case_uses(c, path) && !c->is_hidden)
            return false;
        is_used |= case_uses(c, path);
    }
    return is_used;
}

static void note_if_pinned(GString *names, const FunctionArray *array) {
    if (array->is_pinned)
        g_string_append_printf(names, " %s", array->name);
}

static void describe_pointers(GString *text, const Function *function) {
    g_autoptr(GString) pinned = g_string_new(NULL);
    for (unsigned i = 0; i < function->input_count; i++)
        note_if_pinned(pinned, &function->inputs[i]);
    for (unsigned i = 0; i < function->output_count; i++)
        note_if_pinned(pinned, &function->outputs[i]);
    if (pinned->len > 0)
        g_string_append_printf(text, "// In pinned host memory:%s\n", pinned->str);
    g_string_append_printf(text, "// Every %spointer is to device memory.\n",
                           pinned->len > 0 ? "other " : "");
}

static void add_function_starter(SourceSet *set, const Exercise *exercise) {
    const Function *function = exercise->function;
    g_autofree char *declaration = g_strdup(function->declaration);
    GString *text = g_string_new("#include <cuda_runtime.h>\n#include <stddef.h>\n#include <stdint.h>\n\n// "
                                 "Write your kernels here.\n\n");
    describe_pointers(text, function);
    g_string_append_printf(text, "%s {\n    // Launch your kernels here.\n%s}\n",
                           g_strstrip(g_strdelimit(declaration, ";", ' ')),
                           function->returns ? "    return 0;\n" : "");
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    source_set_add(set, exercise->submit[0], bytes, false);
}

static bool is_read_into(const SourceSet *set, const char *origin) {
    g_autofree char *whole = g_canonicalize_filename(origin, NULL);
    for (guint i = 0; i < set->files->len; i++) {
        const char *known = source_set_at(set, i)->origin;
        g_autofree char *other = known ? g_canonicalize_filename(known, NULL) : NULL;
        if (g_strcmp0(whole, other) == 0)
            return true;
    }
    return false;
}

/* Such as a Makefile. A link might lead to a solution. */
static bool add_rest_of_folder(SourceSet *set, const SourceSet *built, const char *top, const char *inner,
                               GError **error) {
    g_autofree char *folder = g_build_filename(top, inner, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(inner, entry, NULL),
                        *full = g_build_filename(top, path, NULL);
        if (entry[0] == '.' || g_file_test(full, G_FILE_TEST_IS_SYMLINK) || source_set_find(built, path) ||
            is_read_into(built, full))
            continue;
        if (!g_file_test(full, G_FILE_TEST_IS_REGULAR)) {
            if (!add_rest_of_folder(set, built, top, path, error))
                return false;
            continue;
        }
        g_autoptr(GBytes) bytes = staff_load(top, path, error);
        if (!bytes)
            return false;
        source_set_add(set, path, bytes, false)->is_compiled = false;
    }
    return entries != NULL;
}

static bool add_starter(SourceSet *set, const Exercise *exercise, const char *path, GError **error) {
    g_autoptr(SourceSet) built = submission_read_one(exercise, path, error);
    if (!built) {
        g_prefix_error(error, "the starter %s cannot be used: ", path);
        return false;
    }
    for (guint i = 0; i < built->files->len; i++)
        if (!source_set_at(built, i)->is_staffs)
            source_set_add(set, i == 0 ? exercise->submit[0] : source_set_at(built, i)->path,
                           source_set_at(built, i)->bytes, false);
    return !g_file_test(path, G_FILE_TEST_IS_DIR) || add_rest_of_folder(set, built, path, "", error);
}

SourceSet *handout_read(const Exercise *exercise, GError **error) {
    g_autofree char *starter = exercise_starter_path(exercise);
    g_autoptr(SourceSet) set = source_set_new(true);
    bool has_starter = !exercise->is_declared || g_file_test(starter, G_FILE_TEST_EXISTS);
    if (has_starter && !add_starter(set, exercise, starter, error))
        return NULL;
    if (!has_starter && exercise->function)
        add_function_starter(set, exercise);
    for (char **path = exercise->support; path && *path; path++) {
        g_autoptr(GBytes) bytes = staff_load(exercise->folder, *path, error);
        if (!bytes)
            return NULL;
        if (!is_hidden_data(exercise, *path))
            source_set_add(set, *path, bytes, true);
    }
    g_auto(GStrv) include_folders = user_flags_include_folders(exercise->flags);
    return source_set_follow_includes(set, include_folders, error) ? g_steal_pointer(&set) : NULL;
}

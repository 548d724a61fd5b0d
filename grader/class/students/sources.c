#include "grader/class/students/sources.h"

#include <string.h>

#include "grader/class/folder/contents.h"
#include "grader/class/students/asked_names.h"
#include "grader/class/students/gathering.h"
#include "grader/course/submission.h"
#include "grader/judge/result/result_json.h"
#include "grader/text/paths.h"
#include "harness/sandbox/scratch.h"

enum { HASH_DIGITS = 24 };

static char *folder_for(const Exercise *exercise, GTree *files) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    /* Two of these may ask for files of the same names. */
    if (exercise->is_declared)
        g_checksum_update(sum, (const guchar *)exercise->id, (gssize)strlen(exercise->id) + 1);
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        g_autofree char *contents = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, g_tree_node_value(node));
        g_checksum_update(sum, g_tree_node_key(node), (gssize)strlen(g_tree_node_key(node)) + 1);
        g_checksum_update(sum, (guchar *)contents, -1);
    }
    return g_strdup_printf(SOURCES_FOLDER "/%.*s", HASH_DIGITS, g_checksum_get_string(sum));
}

static bool write_files(const char *folder, GTree *files, GError **error) {
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        g_autofree char *path = g_build_filename(folder, g_tree_node_key(node), NULL);
        g_autoptr(GError) cause = NULL;
        GBytes *bytes = g_tree_node_value(node);
        if (path_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &cause))
            continue;
        /* A name that no file can have here is that student's trouble, not the batch's. */
        if (cause->code == G_FILE_ERROR_NAMETOOLONG || cause->code == G_FILE_ERROR_NOTDIR ||
            cause->code == G_FILE_ERROR_ISDIR)
            g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE, "no file can be named %s",
                        (char *)g_tree_node_key(node));
        else
            g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

/* Such a file is given to submission_read() by itself, and so may have any name. */
static bool takes_one_file(const Exercise *exercise) {
    return !exercise->submit[1] && !strchr(exercise->submit[0], '/');
}

/* The student's name for one of the `submit`, as far as submission_read() would still know it. */
static char *name_in_copy(const Assignment *assignment, const Choice *choice, guint index, GTree *laid) {
    const char *wanted = choice->exercise->submit[index];
    const File *file = choice->files->pdata[index];
    g_autofree char *restored = name_without_copy_mark(assignment->layout, basename(file->own_path));
    bool is_alike = g_ascii_strcasecmp(restored, basename(wanted)) == 0;
    g_autofree char *own = g_strdup_printf("%.*s%s", (int)(basename(wanted) - wanted), wanted,
                                           is_alike ? restored : basename(file->own_path));
    bool keeps_name = choice->exercise->is_declared && (is_alike || takes_one_file(choice->exercise)) &&
                      g_utf8_validate(own, -1, NULL) && !g_tree_lookup(laid, own) &&
                      !asked_names_is_support(assignment, choice->exercise, file);
    return g_strdup(keeps_name ? own : wanted);
}

/* `names` are those of the `submit`. */
static GTree *files_of_copy(const Exercise *exercise, GTree *laid, char *const *names) {
    GTree *files = gathering_tree_new();
    for (GTreeNode *node = g_tree_node_first(laid); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        for (guint i = 0; names[i]; i++)
            if (strcmp(exercise->submit[i], g_tree_node_key(node)) == 0)
                name = names[i];
        g_tree_insert(files, g_strdup(name), g_bytes_ref(g_tree_node_value(node)));
    }
    return files;
}

/* A header that the build would leave behind must not become the student's compile error. `main_name` is ""
 * if the copy is read as a folder. */
static bool check_copy(const Choice *choice, const char *folder, const char *main_name, GTree *laid,
                       GError **error) {
    g_autofree char *path = g_build_filename(folder, main_name, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(SourceSet) source = submission_read_one(choice->exercise, path, &cause);
    if (!source) {
        g_autoptr(GString) message = g_string_new(cause->message);
        g_autofree char *shown = g_filename_display_name(folder), *prefix = g_strconcat(shown, "/", NULL);
        g_string_replace(message, prefix, "", 1);
        if (*main_name && g_str_has_prefix(message->str, main_name))
            g_string_replace(message, main_name, basename(choice->file->own_path), 1);
        g_set_error_literal(error, cause->domain, cause->code, message->str);
        return false;
    }
    const char *left_behind = NULL;
    for (GTreeNode *node = g_tree_node_first(laid); node; node = g_tree_node_next(node)) {
        const SourceFile *file = source_set_find(source, g_tree_node_key(node));
        if (!file || !g_bytes_equal(file->bytes, g_tree_node_value(node)))
            left_behind = g_tree_node_key(node);
    }
    if (left_behind)
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                    "%s includes %s, which cudagrade cannot build with it", choice->file->path, left_behind);
    return !left_behind;
}

bool sources_copy(const char *results_folder, const Assignment *assignment, const Student *student,
                  const Choice *choice, GHashTable *shared, Copy *copy, GError **error) {
    const Exercise *exercise = choice->exercise;
    g_auto(Gathered) gathered = {0};
    if (!gathering_collect(assignment, student, choice, shared, &gathered, error))
        return false;
    g_auto(GStrv) names = g_new0(char *, choice->files->len + 1);
    for (guint i = 0; i < choice->files->len; i++)
        names[i] = name_in_copy(assignment, choice, i, gathered.files);
    g_autoptr(GTree) files = files_of_copy(exercise, gathered.files, names);
    g_autofree char *inner = folder_for(exercise, files),
                    *folder = g_build_filename(results_folder, inner, NULL);
    const char *main_name = names[0] && takes_one_file(exercise) ? names[0] : "";
    if (!write_files(folder, files, error) || !check_copy(choice, folder, main_name, gathered.files, error))
        return false;
    *copy = (Copy){g_build_filename(inner, main_name, NULL),
                   exercise->is_declared ? g_strdup(names[0]) : NULL, gathered.latest};
    return true;
}

GHashTable *sources_shared(const Download *download) {
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < download->unowned->len; i++)
        g_hash_table_insert(shared, (void *)((File *)download->unowned->pdata[i])->path,
                            download->unowned->pdata[i]);
    return shared;
}

void sources_prune(const char *results_folder, const ClassPlan *plan) {
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->results->len; i++) {
        const PlannedResult *result = plan->results->pdata[i];
        for (guint j = 0; j < result->attempts->len; j++) {
            const char *copy = planned_attempt(result, j)->source;
            if (g_str_has_prefix(copy, SOURCES_FOLDER "/"))
                g_hash_table_add(used, g_strndup(copy + strlen(SOURCES_FOLDER "/"), HASH_DIGITS));
        }
    }
    g_autofree char *folder = g_build_filename(results_folder, SOURCES_FOLDER, NULL);
    g_autoptr(GDir) copies = g_dir_open(folder, 0, NULL);
    for (const char *name; copies && (name = g_dir_read_name(copies));)
        if (strspn(name, "0123456789abcdef") == HASH_DIGITS && !name[HASH_DIGITS] &&
            !g_hash_table_contains(used, name))
            scratch_remove(g_build_filename(folder, name, NULL));
}

#include "grader/course/staff_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/text/comparable.h"
#include "harness/build/includes.h"
#include "harness/findings/error.h"

enum { MAX_DEPTH = 16 };

typedef struct {
    const char *folder;
    GPtrArray *paths;
    int most_mb;
    gint64 total_bytes;
} FileList;

char *staff_read_path(JsonField field) {
    const char *written =
        json_text(field, "^[^\\x00-\\x1F\\x7F\"]{1,250}$", "a path, such as \"data/0/input.txt\"");
    char *path = includes_resolve(".", written);
    if (strchr(written, '\\'))
        json_complain(field, "must have / between its folders, and not \\");
    if (!path)
        json_complain(field, "must name something inside the exercise's folder, which \"%s\" does not",
                      written);
    return path ? path : g_strdup("");
}

static bool examine(JsonField field, const char *folder, const char *path, struct stat *status) {
    g_autofree char *full = g_build_filename(folder, path, NULL), *real = realpath(full, NULL),
                    *real_folder = realpath(folder, NULL), *inside = g_strconcat(real_folder, "/", NULL);
    if (*field.problem)
        return false;
    if (!real || !inside || stat(real, status) != 0)
        json_complain(field, "names %s, which does not exist", full);
    else if (!g_str_has_prefix(real, inside))
        json_complain(field, "names %s, which is a link that leaves the exercise's folder", full);
    else if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
        json_complain(field, "names %s, which is a device or a pipe", full);
    else
        return true;
    return false;
}

char *staff_read_file(JsonField field, const char *folder) {
    char *path = field.value ? staff_read_path(field) : NULL;
    struct stat status;
    if (!path || !examine(field, folder, path, &status))
        return path;
    if (S_ISDIR(status.st_mode))
        json_complain(field, "must name a file, and %s is a folder", path);
    if (status.st_size > (off_t)STAFF_MAX_CASE_MB << 20)
        json_complain(field, "names %s, which is past the limit of %d MiB", path, STAFF_MAX_CASE_MB);
    return path;
}

static void add_tree(FileList *list, JsonField field, const char *path, int depth) {
    struct stat status;
    if (!examine(field, list->folder, path, &status))
        return;
    if (S_ISREG(status.st_mode) && !g_ptr_array_find_with_equal_func(list->paths, path, g_str_equal, NULL)) {
        g_ptr_array_add(list->paths, g_strdup(path));
        list->total_bytes += status.st_size;
    }
    if (list->paths->len > STAFF_MAX_FILES || list->total_bytes > (gint64)list->most_mb << 20 ||
        depth > MAX_DEPTH)
        json_complain(field, "passes the limit of %d files, %d MiB or %d levels of folders, at %s",
                      STAFF_MAX_FILES, list->most_mb, MAX_DEPTH, path);
    if (S_ISREG(status.st_mode))
        return;
    g_autofree char *full = g_build_filename(list->folder, path, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(full, 0, &error);
    if (!entries)
        json_complain(field, "cannot be read: %s", error->message);
    for (const char *name; !*field.problem && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (name[0] != '.')
            add_tree(list, field, inner, depth + 1);
    }
}

GStrv staff_read_files(JsonField list, const char *folder, int most_mb) {
    FileList found = {folder, g_ptr_array_new(), most_mb, 0};
    int count = list.value ? json_length(list, 0, STAFF_MAX_FILES) : 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *path = staff_read_path(json_item(list, i));
        add_tree(&found, json_item(list, i), path, 0);
    }
    g_ptr_array_sort(found.paths, texts_in_order);
    g_ptr_array_add(found.paths, NULL);
    return (GStrv)g_ptr_array_free(found.paths, FALSE);
}

GBytes *staff_load(const char *folder, const char *path, GError **error) {
    g_autofree char *full = g_build_filename(folder, path, NULL);
    g_autoptr(GError) cause = NULL;
    char *bytes;
    gsize size;
    if (g_file_get_contents(full, &bytes, &size, &cause))
        return g_bytes_new_take(bytes, size);
    error_machine(error, "the exercise is at fault: %s", cause->message);
    return NULL;
}

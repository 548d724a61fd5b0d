#include "grader/class/download/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/class/download/archives.h"
#include "grader/class/folder/contents.h"
#include "harness/build/source.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

typedef struct {
    Listing *listing;
    const char *root;
    char *results_folder; /* resolved; NULL if it is not there yet */
} Walk;

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The results may go into the download's own folder. */
static bool is_ours(const Walk *walk, const char *folder, const char *name) {
    static const char *const ours[] = {RESULTS_ALL_NAMES, NULL};
    g_autofree char *real = g_strv_contains(ours, name) && holds(folder, WORK_FOLDER "/" LOCK_FILE)
                                ? realpath(folder, NULL)
                                : NULL;
    return real && g_strcmp0(real, walk->results_folder) == 0;
}

static bool walk_folder(const Walk *walk, const char *path, GError **error);

static void enter(const Walk *walk, char *path, const char *on_disk) {
    g_autofree char *real = realpath(on_disk, NULL);
    if (real && g_strcmp0(real, walk->results_folder) == 0) {
        g_free(path);
        return;
    }
    bool is_results =
        !strchr(path, '/') && holds(on_disk, WORK_FOLDER "/" LOCK_FILE) && holds(on_disk, OVERRIDES_FILE);
    Item *item = items_add(walk->listing->items, path, 0, is_results ? ITEM_OTHER : ITEM_FOLDER);
    g_autoptr(GError) cause = NULL;
    if (is_results)
        item_refuse(item, "is a results folder");
    else if (!walk_folder(walk, path, &cause))
        item->problem = g_error_new(SOURCE_ERROR, SOURCE_UNREADABLE, "cannot be read: %s", cause->message);
}

static void visit(const Walk *walk, const char *folder, const char *name) {
    char *path = g_build_filename(folder, name, NULL);
    g_autofree char *on_disk = g_build_filename(walk->root, path, NULL);
    struct stat status;
    int failure = lstat(on_disk, &status) == 0 ? 0 : errno;
    if (!failure && S_ISDIR(status.st_mode)) {
        enter(walk, path, on_disk);
        return;
    }
    Item *item = items_add(walk->listing->items, path, 0, item_kind_of(name));
    item->size_bytes = failure ? 0 : status.st_size;
    if (failure)
        item->problem =
            g_error_new(SOURCE_ERROR, SOURCE_UNREADABLE, "cannot be read: %s", g_strerror(failure));
    else if (S_ISLNK(status.st_mode))
        item_refuse(item, ITEM_LINK_PROBLEM);
    else if (!S_ISREG(status.st_mode))
        item_refuse(item, ITEM_DEVICE_PROBLEM);
    else if (item_is_of_use(item, walk->listing->asked_endings) && item_size_is_allowed(item, status.st_size))
        item->stored = g_steal_pointer(&on_disk);
}

static bool walk_folder(const Walk *walk, const char *path, GError **error) {
    g_autofree char *on_disk = g_build_filename(walk->root, path, NULL);
    g_autoptr(GDir) entries = g_dir_open(on_disk, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (item_name_is_junk(name))
            items_add(walk->listing->items, g_build_filename(path, name, NULL), 0, ITEM_JUNK);
        else if (!is_ours(walk, on_disk, name))
            visit(walk, path, name);
    }
    return entries != NULL;
}

static bool list_folder(Listing *listing, const char *path, const char *results_folder, GError **error) {
    g_autofree char *real_results = realpath(results_folder, NULL);
    g_autoptr(GError) cause = NULL;
    if (!walk_folder(&(Walk){listing, path, real_results}, "", &cause))
        error_usage(error, "%s", cause->message);
    return !cause;
}

static int by_path(const void *a, const void *b) {
    return strcmp((*(Item *const *)a)->path, (*(Item *const *)b)->path);
}

static GHashTable *endings_asked_by(const Course *course) {
    GHashTable *endings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < course->exercise_count; i++)
        for (char **path = course->exercises[i].submit; *path; path++)
            g_hash_table_add(endings, item_ending(*path));
    return endings;
}

Listing *listing_read(const char *path, const char *results_folder, const Course *course, unsigned at_once,
                      GError **error) {
    g_autoptr(Listing) listing = g_new0(Listing, 1);
    listing->items = items_new();
    listing->asked_endings = endings_asked_by(course);
    listing->is_archive = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    listing->spool = scratch_new(error);
    if (!listing->spool ||
        !(listing->is_archive ? archives_list_download(listing, path, error)
                              : list_folder(listing, path, results_folder, error)) ||
        !archives_open_nested(listing, at_once, error))
        return NULL;
    g_ptr_array_sort(listing->items, by_path);
    return g_steal_pointer(&listing);
}

void listing_free(Listing *listing) {
    if (!listing)
        return;
    g_ptr_array_unref(listing->items);
    g_hash_table_unref(listing->asked_endings);
    scratch_remove(listing->spool);
    g_free(listing);
}

#include "grader/class/download/download.h"

#include <string.h>

#include "grader/class/download/blackboard.h"
#include "grader/class/download/canvas.h"
#include "grader/class/download/gradescope.h"
#include "grader/class/download/recognise.h"
#include "harness/findings/error.h"

static Attempt *attempt_for(Download *download, GHashTable *attempts, const DownloadName *name,
                            const char *path) {
    /* An id alone must not join two people: Moodle, for one, numbers groups and participants separately. */
    g_autofree char *key = g_strjoin("/", name->id, name->name ? name->name : "", name->time, NULL);
    Attempt *attempt = g_hash_table_lookup(attempts, key);
    if (!attempt) {
        attempt = attempts_add(download->attempts, download->layout, name, path);
        g_hash_table_insert(attempts, g_steal_pointer(&key), attempt);
    }
    return attempt;
}

/* Where the course asks for files with this ending, such a name is no mistake. */
static void look_for_source(const Download *download, File *file) {
    g_autofree char *ending = item_ending(file->path);
    if (!g_hash_table_contains(download->listing->asked_endings, ending))
        file_look_for_source(file);
}

/* In a plain folder, NAME.txt and NAME.cpp belong to NAME only if they read like CUDA. */
static bool is_loose_and_misnamed(const Download *download, const Item *item, const char *path) {
    if (!path || layout_is_lms(download->layout) || strchr(path, '/'))
        return false;
    File file = {.item = item, .kind = item->kind, .path = path, .own_path = (char *)path};
    look_for_source(download, &file);
    return file.form == FORM_MISNAMED;
}

/* `path` is NULL for an item outside the wrapper. The name is empty if the item is nobody's. */
static DownloadName owner_of(const Download *download, const Item *item, const char *path) {
    Layout layout = download->layout;
    if (is_loose_and_misnamed(download, item, path))
        return (DownloadName){.id = g_strndup(path, strrchr(path, '.') - path), .file = g_strdup(path)};
    /* macOS and editors leave ._NAME and .NAME.swp beside the LMS's own names. */
    bool may_be_owned =
        path && (item->kind == ITEM_JUNK ? path[0] != '.' || strchr(path, '/')
                                         : layout_is_lms(layout) || item_could_be_work(item, path));
    DownloadName name = {0};
    if (may_be_owned && download_name_parse(layout, path, &name) && item->kind == ITEM_JUNK && !name.file)
        download_name_clear(&name);
    return name;
}

static void sort_unowned(Download *download, const Item *item, const char *path) {
    bool is_holder = (item->kind == ITEM_FOLDER && !item->problem) || (item->kind == ITEM_ARCHIVE && !path);
    if (item->kind == ITEM_JUNK)
        download->junk_count++;
    else if (!is_holder)
        files_add(download->unowned, item, path ? path : item->path, basename(item->path));
}

/* Clears the name. */
static void sort_item(Download *download, GHashTable *attempts, const Item *item, const NamedFile *named) {
    const char *path = named->path;
    g_auto(DownloadName) name = named->name;
    if (!name.id) {
        sort_unowned(download, item, path);
        return;
    }
    Attempt *attempt = attempt_for(download, attempts, &name, path);
    attempt->marked_late |= name.late;
    attempt->is_owner_in_doubt |= named->is_in_doubt;
    attempt->is_owner_guessed |= named->is_guessed;
    if (download->layout == LAYOUT_BLACKBOARD && !name.file) {
        attempt->receipt = item;
    } else if (item->kind != ITEM_FOLDER || item->problem) {
        File *file = files_add(attempt->files, item, path, name.file ? name.file : path);
        file->attachment_id = g_steal_pointer(&name.attachment_id);
        file->is_loose = !layout_is_lms(download->layout) && !strchr(path, '/');
        download->junk_count += file->kind == ITEM_JUNK;
        look_for_source(download, file);
    }
}

Download *download_open(const DownloadRequest *request, GError **error) {
    g_autoptr(Download) download = g_new0(Download, 1);
    download->attempts = attempts_new();
    download->unowned = files_new();
    const Listing *listing = download->listing =
        listing_read(request->path, request->results_folder, request->course, request->at_once, error);
    if (!listing)
        return NULL;

    download->wrapper = recognise_download(listing, request->course, request->layout, &download->layout);
    if (download->wrapper)
        return g_steal_pointer(&download);
    error_usage(error, "the names in %s are not those of a %s download", request->path,
                layout_names[*request->layout]);
    return NULL;
}

bool download_sort(Download *download, GHashTable *listed, GError **error) {
    const GPtrArray *items = download->listing->items;
    g_autofree NamedFile *named = g_new(NamedFile, items->len);
    for (guint i = 0; i < items->len; i++) {
        const char *path = wrapper_inside(items->pdata[i], download->wrapper);
        named[i] = (NamedFile){.path = path, .name = owner_of(download, items->pdata[i], path)};
    }
    if (download->layout == LAYOUT_CANVAS)
        canvas_settle_names(named, items->len, listed);

    const Item *metadata = download->layout == LAYOUT_GRADESCOPE
                               ? wrapper_find(download->listing, download->wrapper, GRADESCOPE_METADATA)
                               : NULL;
    g_autoptr(GHashTable) attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < items->len; i++)
        if (items->pdata[i] != metadata)
            sort_item(download, attempts, items->pdata[i], &named[i]);
    if (download->layout == LAYOUT_BLACKBOARD)
        blackboard_read_receipts(download->attempts, listed);
    return !metadata || gradescope_read_metadata(metadata, download->attempts, error);
}

void download_free(Download *download) {
    if (!download)
        return;
    g_ptr_array_unref(download->attempts);
    g_ptr_array_unref(download->unowned);
    g_free(download->wrapper);
    listing_free(download->listing);
    g_free(download);
}

#include "grader/download/download.h"

#include <string.h>

#include "grader/report/result_json.h"
#include "grader/results/folder.h"
#include "grader/sheet/sheet.h"
#include "harness/findings/error.h"

#define GRADESCOPE_METADATA "submission_metadata.yml"

Exercise *exercise_called(const Course *course, const char *name) {
    g_autofree char *plain = letters_and_digits(name);
    Exercise *found = NULL;
    for (unsigned i = 0; i < course->exercise_count; i++) {
        g_autofree char *id = letters_and_digits(course->exercises[i].id);
        if (strcmp(course->exercises[i].id, name) == 0 || (!found && strcmp(id, plain) == 0))
            found = &course->exercises[i];
    }
    return found;
}

void identity_set(cJSON *identity, const char *field, const char *value) {
    if (!value || !*value)
        return;
    /* Escaped rather than replaced, so that two names in another encoding stay apart. */
    g_autofree char *valid = g_utf8_validate(value, -1, NULL) ? g_strdup(value) : g_strescape(value, NULL);
    json_set(identity, field, cJSON_CreateString(valid));
}

/* A wrapper is "" or ends with a slash. Returns NULL for what lies outside it. */
static const char *inside(const Item *item, const char *wrapper) {
    return g_str_has_prefix(item->path, wrapper) ? item->path + strlen(wrapper) : NULL;
}

static const Item *find_item(const Listing *listing, const char *wrapper, const char *name) {
    for (guint i = 0; i < listing->items->len; i++)
        if (g_strcmp0(inside(listing->items->pdata[i], wrapper), name) == 0)
            return listing->items->pdata[i];
    return NULL;
}

/* A roster or a note that lies beside the students' work says nothing of the layout. */
static bool could_be_work(const Item *item, const char *path) {
    return path && item->kind != ITEM_GIT && path[0] != '/' && !g_str_has_prefix(path, "../") &&
           (strchr(path, '/') || (item->kind != ITEM_TEXT && item->kind != ITEM_OTHER));
}

/* The wrapper one level down, if all the work lies in one folder or archive. */
static char *inner_wrapper(const Listing *listing, const char *wrapper) {
    g_autofree char *only = NULL;
    for (guint i = 0; i < listing->items->len; i++) {
        const Item *item = listing->items->pdata[i];
        const char *path = inside(item, wrapper);
        if (!could_be_work(item, path))
            continue;
        g_autofree char *top = g_strndup(path, strcspn(path, "/"));
        if ((only && strcmp(only, top) != 0) || (item->kind == ITEM_SOURCE && !strchr(path, '/')))
            return NULL;
        if (!only)
            only = g_steal_pointer(&top);
    }
    return only ? g_strconcat(wrapper, only, "/", NULL) : NULL;
}

/* Whether the LMS named at least half of what lies at the top. */
static bool fits(const Listing *listing, const char *wrapper, Layout layout) {
    g_autoptr(GHashTable) tops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int named = 0, others = 0;
    for (guint i = 0; i < listing->items->len; i++) {
        const char *path = inside(listing->items->pdata[i], wrapper);
        if (!path || !g_hash_table_add(tops, g_strndup(path, strcspn(path, "/"))))
            continue;
        g_auto(DownloadName) name = {0};
        const Item *item = listing->items->pdata[i];
        /* Canvas makes no folders. */
        bool is_folder = item->kind == ITEM_FOLDER || strchr(path, '/');
        if (download_name_parse(layout, path, &name) && !(layout == LAYOUT_CANVAS && is_folder))
            named++;
        else
            others += could_be_work(item, path);
    }
    return named > 0 && named >= others &&
           (layout != LAYOUT_GRADESCOPE || find_item(listing, wrapper, GRADESCOPE_METADATA));
}

/* Returns the wrapper, or NULL if no LMS made the download. */
static char *find_lms(const Listing *listing, const Layout *wanted, Layout *layout) {
    for (char *wrapper = g_strdup(""); wrapper;) {
        for (*layout = LAYOUT_GRADESCOPE; *layout < LAYOUT_COUNT; ++*layout)
            if ((!wanted || *wanted == *layout) && fits(listing, wrapper, *layout))
                return wrapper;
        g_autofree char *outer = wrapper;
        wrapper = inner_wrapper(listing, outer);
    }
    return NULL;
}

static bool is_one_students(const Listing *listing, const char *folder, const Course *course) {
    for (guint i = 0; i < listing->items->len; i++) {
        const Item *item = listing->items->pdata[i];
        const char *path = inside(item, folder);
        g_autofree char *stem =
            path && !strchr(path, '/') && item->kind == ITEM_SOURCE ? item_stem(path) : NULL;
        if (stem && exercise_called(course, stem))
            return true;
    }
    return false;
}

/* Zipping a class wraps it in a folder, and so does `gh classroom clone`. */
static char *plain_wrapper(const Listing *listing, const Course *course) {
    g_autofree char *inner = inner_wrapper(listing, "");
    bool wraps = inner && (listing->is_archive || g_str_has_suffix(inner, "-submissions/")) &&
                 !is_one_students(listing, inner, course);
    return wraps ? g_steal_pointer(&inner) : g_strdup("");
}

static bool holds_clones(const Listing *listing, const char *wrapper) {
    for (guint i = 0; i < listing->items->len; i++) {
        const Item *item = listing->items->pdata[i];
        const char *path = inside(item, wrapper);
        if (item->kind == ITEM_GIT && item->within == 0 && path &&
            strcmp(path + strcspn(path, "/"), "/.git") == 0)
            return true;
    }
    return g_str_has_suffix(wrapper, "-submissions/");
}

static void file_free(void *data) {
    File *file = data;
    g_free(file->own_path);
    g_free(file->attachment_id);
    g_free(file);
}

static File *add_file(GPtrArray *files, const Item *item, const char *path, const char *own_path) {
    File *file = g_new(File, 1);
    *file = (File){.item = item,
                   .path = path,
                   .own_path = g_strdup(own_path),
                   .is_upload = item->within <= (size_t)(path - item->path)};
    g_ptr_array_add(files, file);
    return file;
}

static void attempt_free(void *data) {
    Attempt *attempt = data;
    g_free(attempt->id);
    cJSON_Delete(attempt->people);
    g_free(attempt->time);
    g_ptr_array_unref(attempt->files);
    g_free(attempt);
}

static Attempt *attempt_new(Layout layout, const DownloadName *name, const char *path) {
    static const char *const id_fields[LAYOUT_COUNT] = {[LAYOUT_MOODLE] = "moodle_participant_id",
                                                        [LAYOUT_BRIGHTSPACE] = "brightspace_user_id",
                                                        [LAYOUT_CANVAS] = "canvas_user_id"};
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){.id = g_strdup(name->id),
                         .path = path,
                         .people = cJSON_CreateArray(),
                         .time = g_strdup(name->time),
                         .files = g_ptr_array_new_with_free_func(file_free)};
    cJSON *person = cJSON_CreateObject();
    identity_set(person, "key", name->id);
    identity_set(person, "name", name->name ? name->name : name->id);
    identity_set(person, "student_number", name->student_number);
    if (id_fields[layout] && !name->id_is_name)
        identity_set(person, name->anonymous ? "canvas_anonymous_id" : id_fields[layout], name->id);
    cJSON_AddItemToArray(attempt->people, person);
    return attempt;
}

static Attempt *attempt_for(Download *download, GHashTable *attempts, const DownloadName *name,
                            const char *path) {
    /* Moodle numbers groups and participants separately, so there only the name tells them apart. */
    const char *detail = download->layout == LAYOUT_MOODLE ? name->name : name->time;
    g_autofree char *key = g_strconcat(name->id, "/", detail, NULL);
    Attempt *attempt = g_hash_table_lookup(attempts, key);
    if (!attempt) {
        attempt = attempt_new(download->layout, name, path);
        g_hash_table_insert(attempts, g_steal_pointer(&key), attempt);
        g_ptr_array_add(download->attempts, attempt);
    }
    return attempt;
}

static void sort_item(Download *download, GHashTable *attempts, const Item *item, const char *path) {
    g_auto(DownloadName) name = {0};
    bool is_lms = layout_is_lms(download->layout), is_folder = item->kind == ITEM_FOLDER;
    if (!path || (!is_lms && !could_be_work(item, path)) ||
        !download_name_parse(download->layout, path, &name)) {
        if ((!is_folder || item->problem) && (path || item->kind != ITEM_ARCHIVE))
            add_file(download->unowned, item, path ? path : item->path, last_part(item->path));
        return;
    }
    Attempt *attempt = attempt_for(download, attempts, &name, path);
    attempt->marked_late |= name.late;
    if (download->layout == LAYOUT_BLACKBOARD && !name.file) {
        attempt->receipt = item;
    } else if (name.file && !item->problem && is_junk_name(last_part(name.file))) {
        download->listing->junk_count++;
    } else if (!is_folder || item->problem) {
        File *file = add_file(attempt->files, item, path, name.file ? name.file : path);
        file->attachment_id = g_steal_pointer(&name.attachment_id);
        file->is_loose = !is_lms && !strchr(path, '/');
    }
}

Download *download_read(const DownloadRequest *request, GError **error) {
    g_autoptr(Download) download = g_new0(Download, 1);
    download->attempts = g_ptr_array_new_with_free_func(attempt_free);
    download->unowned = g_ptr_array_new_with_free_func(file_free);
    const Listing *listing = download->listing =
        listing_read(request->path, request->results_folder, request->at_once, error);
    if (!listing)
        return NULL;

    g_autofree char *wrapper = find_lms(listing, request->layout, &download->layout);
    if (!wrapper && request->layout && layout_is_lms(*request->layout)) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_USAGE, "the names in %s are not those of a %s download",
                    request->path, layout_names[*request->layout]);
        return NULL;
    }
    if (!wrapper) {
        wrapper = plain_wrapper(listing, request->course);
        download->layout = holds_clones(listing, wrapper) ? LAYOUT_GIT : LAYOUT_PLAIN;
        download->layout = request->layout ? *request->layout : download->layout;
    }

    const Item *metadata =
        download->layout == LAYOUT_GRADESCOPE ? find_item(listing, wrapper, GRADESCOPE_METADATA) : NULL;
    g_autoptr(GHashTable) attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < listing->items->len; i++) {
        const Item *item = listing->items->pdata[i];
        if (item != metadata && item->kind != ITEM_GIT)
            sort_item(download, attempts, item, inside(item, wrapper));
    }
    if (download->layout == LAYOUT_BLACKBOARD)
        blackboard_read_receipts(download->attempts);
    /* A submission with no files has no folder, but its student is to be listed. */
    g_autoptr(GPtrArray) listed = metadata ? gradescope_listed_folders(metadata) : NULL;
    for (guint i = 0; listed && i < listed->len; i++)
        attempt_for(download, attempts, &(DownloadName){.id = listed->pdata[i]}, metadata->path);
    if (metadata && !gradescope_read_metadata(metadata, download->attempts, error))
        return NULL;
    return g_steal_pointer(&download);
}

void download_free(Download *download) {
    if (!download)
        return;
    g_ptr_array_unref(download->attempts);
    g_ptr_array_unref(download->unowned);
    listing_free(download->listing);
    g_free(download);
}

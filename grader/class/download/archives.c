#include "grader/class/download/archives.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "grader/class/download/notebook.h"
#include "grader/judge/result/result_json.h"
#include "grader/judge/workers.h"
#include "harness/build/source.h"
#include "harness/findings/error.h"

enum { MAX_DEPTH = 4, MAX_PATH_BYTES = 1024, MAX_CPU_SECONDS = 60, BLOCK_BYTES = 1 << 16 };

/* Junk is never written out, so it costs only time. A zip's is not even inflated, but in any other format the
 * way to the next file may lead through it. */
enum { MAX_ENTRIES = 5000000, MAX_JUNK_LISTED = 50000, MAX_INFLATED_JUNK_GB = 16 };

/* Of all but the junk. */
typedef struct {
    int megabytes;
    unsigned items;
} Limits;

static const Limits download_limits = {64 * 1024, 400000}, student_limits = {ITEM_MAX_ARCHIVE_MB, 5000};

/* One for the download, or for a student's archive with all that it holds. */
typedef struct {
    const Limits *limits;
    GPtrArray *items;
    GHashTable *junk; /* paths */
    GHashTable *asked_endings;
    char *spool_prefix;
    gint64 bytes, inflated_junk_bytes;
    unsigned entries, spooled;
    GError *machine_fault;
} Unpacker;

static Unpacker unpacker_new(const Limits *limits, GPtrArray *items, const Listing *listing,
                             const char *name) {
    return (Unpacker){.limits = limits,
                      .items = items,
                      .junk = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .asked_endings = listing->asked_endings,
                      .spool_prefix = g_build_filename(listing->spool, name, NULL)};
}

static void unpacker_clear(Unpacker *unpacker) {
    g_hash_table_unref(unpacker->junk);
    g_free(unpacker->spool_prefix);
    g_clear_error(&unpacker->machine_fault);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unpacker, unpacker_clear)

static void note_machine_fault(Unpacker *unpacker) {
    if (!unpacker->machine_fault)
        unpacker->machine_fault =
            g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE, "cannot unpack the download in %s: %s",
                        g_get_tmp_dir(), g_strerror(errno));
}

static void refuse_as_unreadable(Item *item, struct archive *archive) {
    g_autofree char *cause =
        g_strdup(archive_error_string(archive) ? archive_error_string(archive) : "it ends early");
    if (strstr(cause, "ncrypt"))
        item_refuse(item, "is encrypted");
    else
        item_refuse(item, "is damaged, or packed in a way that cannot be read (%s)", g_strstrip(cause));
}

static char *next_spool_path(Unpacker *unpacker) {
    return g_strdup_printf("%s-%u", unpacker->spool_prefix, unpacker->spooled++);
}

/* The size that an entry declares may be a lie, so the bytes are counted. */
static gint64 spool(Unpacker *unpacker, struct archive *archive, Item *item) {
    g_autofree char *path = next_spool_path(unpacker);
    FILE *file = fopen(path, "wxe");
    bool written = file != NULL;
    char block[BLOCK_BYTES];
    gint64 total = 0;
    for (la_ssize_t size;
         written && !item->problem && (size = archive_read_data(archive, block, sizeof block));) {
        total += MAX(size, 0);
        if (size < 0)
            refuse_as_unreadable(item, archive);
        else if (item_size_is_allowed(item, total))
            written = fwrite(block, size, 1, file) == 1;
    }
    if (!file || fclose(file) != 0 || !written)
        note_machine_fault(unpacker);
    if (item->problem)
        unlink(path);
    else
        item->stored = g_steal_pointer(&path);
    return total;
}

/* Slashes, with no empty or "." part. A zip's names that are not UTF-8 are code page 437. */
static char *entry_name(struct archive_entry *entry) {
    const char *raw = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    g_autofree char *name = g_utf8_validate(raw, -1, NULL)
                                ? g_strdup(raw)
                                : g_convert(raw, -1, "UTF-8", "CP437", NULL, NULL, NULL);
    g_auto(GStrv) parts = g_strsplit_set(name ? name : "?", "/\\", 0);
    GString *clean = g_string_new(raw[0] == '/' ? "/" : "");
    for (char **part = parts; *part; part++)
        if (**part && strcmp(*part, ".") != 0)
            g_string_append_printf(clean, "%s%s", clean->len > (raw[0] == '/') ? "/" : "", *part);
    return g_string_free(clean, FALSE);
}

static bool leaves_folder(const char *name) {
    g_autofree char *enclosed = g_strconcat("/", name, "/", NULL);
    return name[0] == '/' || strstr(enclosed, "/../");
}

/* Returns whether the path lies in junk, from `start` on. A folder of junk becomes one item. */
static bool note_junk(Unpacker *unpacker, const char *path, size_t start, size_t within) {
    for (size_t length; path[start]; start += length + (path[start + length] != 0)) {
        length = strcspn(path + start, "/");
        if (start + length > MAX_PATH_BYTES)
            break;
        g_autofree char *name = g_strndup(path + start, length);
        if (!item_name_is_junk(name))
            continue;
        if (g_hash_table_size(unpacker->junk) < MAX_JUNK_LISTED &&
            g_hash_table_add(unpacker->junk, g_strndup(path, start + length)))
            items_add(unpacker->items, g_strndup(path, start + length), within, ITEM_JUNK);
        return true;
    }
    return false;
}

static bool is_within_limits(const Unpacker *unpacker, Item *holder) {
    const Limits *limits = unpacker->limits;
    if (unpacker->bytes > (gint64)limits->megabytes << 20)
        item_refuse(holder, "unpacks to more than %d MiB", limits->megabytes);
    else if (unpacker->inflated_junk_bytes > (gint64)MAX_INFLATED_JUNK_GB << 30)
        item_refuse(holder, "holds more than %d GiB of hidden files", MAX_INFLATED_JUNK_GB);
    else if (unpacker->entries > MAX_ENTRIES ||
             unpacker->items->len > limits->items + g_hash_table_size(unpacker->junk))
        item_refuse(holder, "holds more than %u files", limits->items);
    return !holder->problem;
}

static Item *add_item(Unpacker *unpacker, const char *path, size_t within, ItemKind kind) {
    bool is_too_long = strlen(path) > MAX_PATH_BYTES;
    Item *item =
        items_add(unpacker->items, is_too_long ? g_utf8_make_valid(path, MAX_PATH_BYTES) : g_strdup(path),
                  within, kind);
    if (is_too_long)
        item_refuse(item, "has a path of over %d bytes", MAX_PATH_BYTES);
    return item;
}

static void read_entry(Unpacker *unpacker, struct archive *archive, struct archive_entry *entry,
                       Item *holder) {
    size_t within = strlen(holder->path);
    g_autofree char *name = entry_name(entry),
                    *path = g_strconcat(holder->path, within ? "/" : "", name, NULL);
    bool leaves = leaves_folder(name), is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    bool is_junk = !leaves && note_junk(unpacker, path, within + (within > 0), within);
    gint64 size = CLAMP(archive_entry_size(entry), 0, (gint64)1 << 50);
    unpacker->entries++;
    if (!is_junk)
        unpacker->bytes += size;
    else if ((archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP)
        unpacker->inflated_junk_bytes += size;
    if (!is_within_limits(unpacker, holder) || is_junk || !*name || (leaves && is_folder))
        return;
    Item *item = add_item(unpacker, path, within, is_folder ? ITEM_FOLDER : item_kind_of(name));
    item->size_bytes = archive_entry_size(entry);
    if (is_folder || item->problem)
        return;
    if (leaves)
        item_refuse(item, "has a path that leaves the folder");
    else if (archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry))
        item_refuse(item, ITEM_LINK_PROBLEM);
    else if (archive_entry_filetype(entry) != AE_IFREG)
        item_refuse(item, ITEM_DEVICE_PROBLEM);
    else if (archive_entry_is_encrypted(entry))
        item_refuse(holder, "is encrypted");
    else if (item_is_of_use(item, unpacker->asked_endings) &&
             item_size_is_allowed(item, archive_entry_size(entry))) {
        gint64 undeclared = spool(unpacker, archive, item) - archive_entry_size(entry);
        unpacker->bytes += MAX(undeclared, 0);
    }
}

static struct archive *reader_new(void) {
    struct archive *archive = archive_read_new();
    /* A zip is read from its directory, so that one cut short is not taken for a smaller one. */
    archive_read_support_format_zip_seekable(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_rar(archive);
    archive_read_support_format_rar5(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    return archive;
}

static void read_archive(Unpacker *unpacker, Item *holder) {
    /* libarchive gives names in the locale's encoding. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    struct archive *archive = reader_new();
    struct archive_entry *entry;
    int status = archive_read_open_filename(archive, holder->stored, BLOCK_BYTES);
    while (status >= ARCHIVE_WARN && !holder->problem && !unpacker->machine_fault) {
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            break;
        read_entry(unpacker, archive, entry, holder);
    }
    if (status < ARCHIVE_WARN)
        refuse_as_unreadable(holder, archive);
    archive_read_free(archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

static void add_notebook_file(Unpacker *unpacker, const Item *holder, const NotebookFile *file) {
    g_autofree char *path = g_strconcat(holder->path, "/", file->path, NULL);
    Item *item = add_item(unpacker, path, strlen(holder->path), item_kind_of(file->path));
    if (!file->text)
        item_refuse(item,
                    "stands for a cell that holds a kernel, but not as a file or a program that can be read");
    if (!file->text || item->problem || !item_is_of_use(item, unpacker->asked_endings) ||
        !item_size_is_allowed(item, (gint64)file->text->len))
        return;
    item->stored = next_spool_path(unpacker);
    item->size_bytes = (gint64)file->text->len;
    unpacker->bytes += item->size_bytes;
    if (!g_file_set_contents_full(item->stored, file->text->str, (gssize)file->text->len,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        note_machine_fault(unpacker);
}

static void read_notebook(Unpacker *unpacker, Item *holder) {
    g_autofree char *text = NULL;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(holder->stored, &text, &size, &cause)) {
        holder->problem = g_error_new(SOURCE_ERROR, SOURCE_UNREADABLE, "cannot be read: %s", cause->message);
        return;
    }
    g_autoptr(GPtrArray) files = notebook_files(text, size);
    if (!files)
        item_refuse(holder, "is damaged, or is not a Jupyter notebook");
    for (guint i = 0; files && i < files->len && is_within_limits(unpacker, holder); i++)
        add_notebook_file(unpacker, holder, files->pdata[i]);
}

/* Adds all that the archive or the notebook holds, or else nothing and a problem. */
static void unpack(Unpacker *unpacker, Item *holder) {
    guint first = unpacker->items->len;
    if (item_is_notebook(holder->path, strlen(holder->path)))
        read_notebook(unpacker, holder);
    else
        read_archive(unpacker, holder);
    if (holder->problem)
        g_ptr_array_set_size(unpacker->items, (int)first);
}

bool archives_list_download(Listing *listing, const char *path, GError **error) {
    g_auto(Unpacker) unpacker = unpacker_new(&download_limits, listing->items, listing, "download");
    Item download = {.path = "", .stored = (char *)path};
    if (item_kind_of(path) == ITEM_SOURCE)
        item_refuse(&download, "is one file, which is for `check`");
    else if (item_is_notebook(path, strlen(path)))
        item_refuse(&download, "is one notebook; `grade` takes a folder or an archive");
    else
        unpack(&unpacker, &download);
    g_autoptr(GError) problem = download.problem;
    if (unpacker.machine_fault)
        g_propagate_error(error, g_error_copy(unpacker.machine_fault));
    else if (problem)
        error_usage(error, "%s %s%s", path, problem->message,
                    item_kind_of(path) == ITEM_ARCHIVE ? "" : "; `grade` takes a folder or an archive");
    return !problem && !unpacker.machine_fault;
}

static bool can_be_opened(const Item *item) {
    return item->kind == ITEM_ARCHIVE && !item->problem;
}

static void unpack_nested(Unpacker *unpacker, Item *holder, int depth) {
    if (depth > MAX_DEPTH) {
        item_refuse(holder, "lies within %d other archives, and is not opened", MAX_DEPTH);
        return;
    }
    guint first = unpacker->items->len;
    unpack(unpacker, holder);
    for (guint i = first, end = unpacker->items->len; i < end; i++)
        if (can_be_opened(unpacker->items->pdata[i]))
            unpack_nested(unpacker, unpacker->items->pdata[i], depth + 1);
}

typedef struct {
    Listing *listing;
    GPtrArray *archives; /* Item * */
    GError *machine_fault;
    bool stop;
} Opening;

static cJSON *item_to_json(const Item *item) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "path", item->path);
    cJSON_AddNumberToObject(object, "within", (double)item->within);
    cJSON_AddNumberToObject(object, "kind", item->kind);
    cJSON_AddNumberToObject(object, "size", (double)item->size_bytes);
    cJSON_AddStringToObject(object, "stored", item->stored ? item->stored : "");
    json_add_text(object, "problem", item->problem ? item->problem->message : NULL);
    return object;
}

static void fill_from_json(Item *item, const cJSON *object) {
    item->size_bytes = (gint64)CLAMP(json_number_at(object, "size"), 0, 1e18);
    if (*json_text_at(object, "problem"))
        item_refuse(item, "%s", json_text_at(object, "problem"));
    if (!item->stored && *json_text_at(object, "stored"))
        item->stored = g_strdup(json_text_at(object, "stored"));
}

static cJSON *open_in_worker(void *data, unsigned number, const char *scratch) {
    (void)scratch;
    const Opening *opening = data;
    setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_CPU_SECONDS, MAX_CPU_SECONDS});
    g_autoptr(GPtrArray) items = items_new();
    g_autofree char *name = g_strdup_printf("%u", number);
    g_auto(Unpacker) unpacker = unpacker_new(&student_limits, items, opening->listing, name);
    unpack_nested(&unpacker, opening->archives->pdata[number], 1);

    cJSON *answer = item_to_json(opening->archives->pdata[number]),
          *held = cJSON_AddArrayToObject(answer, "items");
    for (guint i = 0; i < items->len; i++)
        cJSON_AddItemToArray(held, item_to_json(items->pdata[i]));
    json_add_text(answer, "fault", unpacker.machine_fault ? unpacker.machine_fault->message : NULL);
    return answer;
}

static void take_answer(void *data, unsigned number, cJSON *answer, const GError *error) {
    Opening *opening = data;
    Item *archive = opening->archives->pdata[number];
    if (error)
        archive->problem =
            g_error_new(SOURCE_ERROR, SOURCE_UNREADABLE, "could not be opened: %s", error->message);
    fill_from_json(archive, answer);
    const cJSON *held;
    cJSON_ArrayForEach(held, cJSON_GetObjectItem(answer, "items")) {
        fill_from_json(items_add(opening->listing->items, g_strdup(json_text_at(held, "path")),
                                 json_int_at(held, "within"), json_int_at(held, "kind")),
                       held);
    }
    opening->stop |= *json_text_at(answer, "fault") != '\0';
    if (opening->stop && !opening->machine_fault)
        opening->machine_fault =
            g_error_new_literal(CUDAGRADE_ERROR, ERROR_MACHINE, json_text_at(answer, "fault"));
    cJSON_Delete(answer);
}

bool archives_open_nested(Listing *listing, unsigned at_once, GError **error) {
    g_autoptr(GPtrArray) archives = g_ptr_array_new();
    for (guint i = 0; i < listing->items->len; i++)
        if (can_be_opened(listing->items->pdata[i]))
            g_ptr_array_add(archives, listing->items->pdata[i]);
    Opening opening = {listing, archives, NULL, false};
    workers_run_until(&(Workload){open_in_worker, take_answer, &opening, archives->len, at_once},
                      &opening.stop);
    if (opening.machine_fault)
        g_propagate_error(error, opening.machine_fault);
    return !opening.machine_fault;
}

#include "grader/class/download/items.h"

#include <string.h>

#include "harness/build/source.h"

/* Canvas once put its -1 before the last extension. An editor's NAME.cu~ is junk, but it is still NAME's. */
#define SOURCE_ENDING "(\\.cu)+((-[0-9])?\\.txt)?~?"
#define NOTEBOOK_ENDING "\\.ipynb(\\.txt|\\.json)?"
#define ARCHIVE_ENDING "(\\.tar(-[0-9])?)?\\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)|" NOTEBOOK_ENDING
#define TEXT_ENDING "\\.(h|cuh|hpp|hh|hxx|inl|inc|c|cc|cpp|cxx|txt)|submission_metadata\\.yml"

/* An upload may be mostly junk, which is not unpacked. A notebook is parsed whole, in memory. */
enum { MAX_UPLOAD_MB = 4096, MAX_NOTEBOOK_MB = 32, MAX_PASTED_BYTES = 128 << 10 };

static void item_free(void *data) {
    Item *item = data;
    g_free(item->path);
    g_free(item->stored);
    g_clear_error(&item->problem);
    g_free(item);
}

GPtrArray *items_new(void) {
    return g_ptr_array_new_with_free_func(item_free);
}

Item *items_add(GPtrArray *items, char *path, size_t within, ItemKind kind) {
    Item *item = g_new0(Item, 1);
    item->path = path;
    item->within = within;
    item->kind = kind;
    g_ptr_array_add(items, item);
    return item;
}

void item_refuse(Item *item, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_clear_error(&item->problem);
    item->problem = g_error_new_valist(SOURCE_ERROR, SOURCE_UNSUITABLE, format, arguments);
    va_end(arguments);
}

static ItemKind find_ending(const char *name, int *start) {
    static GRegex *endings;
    if (!endings)
        endings =
            g_regex_new("((?<source>" SOURCE_ENDING ")|(?<archive>" ARCHIVE_ENDING ")|" TEXT_ENDING ")\\z",
                        G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(endings, name, 0, &match))
        return ITEM_OTHER;
    if (g_match_info_fetch_named_pos(match, "source", start, NULL) && *start >= 0)
        return ITEM_SOURCE;
    return g_match_info_fetch_named_pos(match, "archive", start, NULL) && *start >= 0 ? ITEM_ARCHIVE
                                                                                      : ITEM_TEXT;
}

ItemKind item_kind_of(const char *name) {
    int start;
    return find_ending(name, &start);
}

bool item_is_notebook(const char *path, size_t length) {
    static GRegex *ending;
    if (!ending)
        ending = g_regex_new(NOTEBOOK_ENDING "\\z", G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return g_regex_match_full(ending, path, (gssize)length, 0, 0, NULL, NULL);
}

char *item_stem(const char *name) {
    int start;
    ItemKind kind = find_ending(name, &start);
    return kind == ITEM_SOURCE || kind == ITEM_ARCHIVE ? g_strndup(name, start) : g_strdup(name);
}

char *item_ending(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return g_ascii_strdown(dot ? dot : "", -1);
}

bool item_is_of_use(const Item *item, GHashTable *asked_endings) {
    static const char *const pasted_into[] = {"", ".cuda", ".htm", ".html", ".md", ".py", ".rtf", NULL};
    g_autofree char *ending = item_ending(item->path);
    return item->kind != ITEM_OTHER || g_hash_table_contains(asked_endings, ending) ||
           (g_strv_contains(pasted_into, ending) && item->size_bytes <= MAX_PASTED_BYTES);
}

bool item_name_is_junk(const char *name) {
    static const char *const names[] = {"__MACOSX", "Thumbs.db", "desktop.ini", "CMakeFiles", NULL};
    /* Someone with one name is given a dot for the other, and Moodle starts their folder with it. */
    bool is_hidden = name[0] == '.' && name[1] != ' ';
    return is_hidden || g_str_has_suffix(name, "~") || g_strv_contains(names, name);
}

bool item_could_be_work(const Item *item, const char *path) {
    return path && item->kind != ITEM_JUNK && path[0] != '/' && !g_str_has_prefix(path, "../") &&
           (strchr(path, '/') || (item->kind != ITEM_TEXT && item->kind != ITEM_OTHER));
}

typedef struct {
    int megabytes;
    const char *subject;
} SizeLimit;

static SizeLimit size_limit_of(const Item *item) {
    if (item->kind == ITEM_ARCHIVE && item_is_notebook(item->path, strlen(item->path)))
        return (SizeLimit){MAX_NOTEBOOK_MB, "a notebook"};
    if (item->kind == ITEM_ARCHIVE)
        return (SizeLimit){item->within == 0 ? MAX_UPLOAD_MB : ITEM_MAX_ARCHIVE_MB, "an archive"};
    if (item->within == 0 && g_str_has_suffix(item->path, ".yml"))
        return (SizeLimit){ITEM_MAX_ARCHIVE_MB, "an LMS's records"};
    return (SizeLimit){SOURCE_MAX_BYTES >> 20, "a source file"};
}

bool item_size_is_allowed(Item *item, gint64 size_bytes) {
    SizeLimit limit = size_limit_of(item);
    if (size_bytes <= (gint64)limit.megabytes << 20)
        return true;
    item_refuse(item, "is larger than %d MiB, the limit for %s", limit.megabytes, limit.subject);
    return false;
}

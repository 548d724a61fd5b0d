#include "grader/class/download/items.h"

#include <string.h>

#include "harness/build/source.h"

/* Canvas once put its -1 before the last extension. An editor's NAME.cu~ is junk, but it is still NAME's. */
#define SOURCE_ENDING "(\\.cu)+((-[0-9])?\\.txt)?~?"
#define ARCHIVE_ENDING "(\\.tar(-[0-9])?)?\\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)"
#define TEXT_ENDING "\\.(h|cuh|hpp|hh|hxx|inl|inc|c|cc|cpp|cxx|txt)|submission_metadata\\.yml"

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
    g_autofree char *ending = item_ending(item->path);
    return item->kind != ITEM_OTHER || g_hash_table_contains(asked_endings, ending);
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

bool item_size_is_allowed(Item *item, gint64 size_bytes) {
    bool may_be_large =
        item->kind == ITEM_ARCHIVE || (item->within == 0 && g_str_has_suffix(item->path, ".yml"));
    int most_mb = item->kind == ITEM_ARCHIVE && item->within == 0 ? ITEM_MAX_UPLOAD_MB
                  : may_be_large                                  ? ITEM_MAX_ARCHIVE_MB
                                                                  : SOURCE_MAX_BYTES >> 20;
    if (size_bytes <= (gint64)most_mb << 20)
        return true;
    item_refuse(item, "is larger than %d MiB, the limit for %s", most_mb,
                may_be_large ? "an archive" : "a source file");
    return false;
}

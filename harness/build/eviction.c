#include "harness/build/eviction.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *path;
    gint64 used_ns, size_bytes;
} Stored;

static void stored_clear(void *stored) {
    g_free(((Stored *)stored)->path);
}

static int latest_first(const void *left, const void *right) {
    const Stored *a = left, *b = right;
    return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

void eviction_run(const char *folder, const char *pattern, guint most_entries, gint64 most_bytes) {
    g_autoptr(GRegex) is_entry = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Stored));
    g_array_set_clear_func(entries, stored_clear);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (!g_regex_match(is_entry, name, 0, NULL) || lstat(path, &status) != 0)
            continue;
        Stored stored = {g_steal_pointer(&path), status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
                         status.st_size};
        g_array_append_val(entries, stored);
    }
    g_array_sort(entries, latest_first);
    gint64 total_bytes = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Stored *stored = &g_array_index(entries, Stored, i);
        total_bytes += stored->size_bytes;
        if (i >= most_entries || total_bytes > most_bytes)
            unlink(stored->path);
    }
}

#include "grader/judge/cache/store.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/build/eviction.h"

char *store_open(const char *folder) {
    struct stat status;
    return g_mkdir_with_parents(folder, S_IRWXU) == 0 && stat(folder, &status) == 0 &&
                   status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO))
               ? realpath(folder, NULL)
               : NULL;
}

/* entry: CHECKSUM "\n" JSON. The checksum covers the key too, so no entry can pass for another. */
static char *entry_for(const char *key, const char *json) {
    g_autofree char *keyed = g_strconcat(key, json, NULL);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, keyed, -1);
    return g_strconcat(checksum, "\n", json, NULL);
}

cJSON *store_load(const char *store, const char *key) {
    g_autofree char *path = g_build_filename(store, key, NULL), *entry = NULL;
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > STORE_MAX_BYTES ||
        !g_file_get_contents(path, &entry, NULL, NULL))
        return NULL;
    const char *line_end = strchr(entry, '\n');
    g_autofree char *expected = line_end ? entry_for(key, line_end + 1) : NULL;
    if (g_strcmp0(entry, expected) != 0)
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return cJSON_Parse(line_end + 1);
}

void store_save(const char *store, const char *key, const cJSON *result) {
    g_autofree char *path = g_build_filename(store, key, NULL), *json = cJSON_PrintUnformatted(result);
    g_autofree char *entry = entry_for(key, json);
    /* Renamed into place, but not waited for: the checksum catches what a crash leaves. */
    g_file_set_contents_full(path, entry, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             S_IRUSR | S_IWUSR, NULL);
    /* What an interrupted save left behind also has a name that starts with a key. */
    eviction_run(store, "^[0-9a-f]{64}(?![0-9a-f])", STORE_MAX_ENTRIES, STORE_MAX_BYTES);
}

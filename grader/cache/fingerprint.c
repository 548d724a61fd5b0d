#include "grader/cache/fingerprint.h"

#include <string.h>

#include "grader/report/result_json.h"

/* With its length, so that one part cannot run into the next. */
static void add_part(GChecksum *sum, const void *bytes, gsize size) {
    g_checksum_update(sum, (const guchar *)&size, sizeof size);
    g_checksum_update(sum, bytes, (gssize)size);
}

static void add_text(GChecksum *sum, const char *text) {
    add_part(sum, text, strlen(text));
}

static void add_file(GChecksum *sum, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    add_part(sum, bytes, size);
}

static void add_json(GChecksum *sum, const cJSON *value) {
    g_autofree char *text = cJSON_PrintUnformatted(value);
    add_text(sum, text ? text : "");
}

char *fingerprint_setting(const Machine *machine, uint64_t seed) {
    const Toolchain *toolchain = machine->toolchain;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_file(sum, "/proc/self", "exe");
    add_file(sum, toolchain->shim_folder, "libshim.a");
    add_text(sum, toolchain->version);
    add_part(sum, &seed, sizeof seed);
    add_part(sum, &machine->cross_check, sizeof machine->cross_check);
    return g_strdup(g_checksum_get_string(sum));
}

char *fingerprint_submission(const char *setting, const Exercise *exercise, const Source *source,
                             const char *student) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, setting);
    add_json(sum, exercise->entry);
    add_json(sum, exercise->defaults);
    add_file(sum, exercise->folder, "oracle.c");
    add_text(sum, student ? student : "");
    add_text(sum, source->name);
    add_text(sum, source->sha256);
    g_autoptr(GList) headers = g_list_sort(g_hash_table_get_keys(source->headers), (GCompareFunc)strcmp);
    for (GList *name = headers; name; name = name->next) {
        GBytes *header = g_hash_table_lookup(source->headers, name->data);
        add_text(sum, name->data);
        add_part(sum, g_bytes_get_data(header, NULL), g_bytes_get_size(header));
    }
    return g_strdup(g_checksum_get_string(sum));
}

bool fingerprint_vouches_for(const cJSON *result, const Machine *machine) {
    /* Some timeouts count processor time, which another run may not repeat. */
    const cJSON *finding;
    cJSON_ArrayForEach(finding, cJSON_GetObjectItem(result, "findings")) {
        if (strcmp(json_text_at(finding, "id"), finding_id_name(FINDING_TIMEOUT)) == 0)
            return false;
    }
    /* When the GPU has merely gone, what it graded still stands. */
    bool on_gpu = strcmp(json_text_at(result, "device"), "gpu") == 0;
    return result_has_status(result, OUTCOME_GRADED) && (on_gpu ? !machine->cpu_by_choice : !machine->pool) &&
           strcmp(json_text_at(cJSON_GetObjectItem(result, "cross_check"), "verdict"), "skipped") != 0;
}

#include "grader/judge/cache/fingerprint.h"

#include <gnu/libc-version.h>
#include <string.h>

#include "grader/course/oracle_loader.h"
#include "grader/course/staff_files.h"
#include "grader/course/submission.h"
#include "grader/judge/result/result_json.h"
#include "harness/build/digest.h"
#include "harness/build/flags.h"
#include "harness/build/trim/trim.h"

/* Hashing whole programs would take longer than all the rest of a cached check. */
static void add_stamp(GChecksum *sum, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *stamp = toolchain_stamp(path);
    digest_add_text(sum, stamp);
}

static void add_json(GChecksum *sum, const cJSON *value) {
    g_autofree char *text = cJSON_PrintUnformatted(value);
    digest_add_text(sum, text ? text : "");
}

char *fingerprint_setting(const Machine *machine, uint64_t seed) {
    const Toolchain *toolchain = machine->toolchain;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_stamp(sum, "/proc/self", "exe");
    static const char *const own_files[] = {INSTALLED_SHIM, INSTALLED_PRELUDE, TRIM_PROGRAM,
                                            "../exercises/oracle.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(own_files); i++)
        add_stamp(sum, toolchain->shim_folder, own_files[i]);
    digest_add_text(sum, toolchain->version);
    add_stamp(sum, toolchain->nvcc, NULL);
    add_stamp(sum, toolchain->host_compiler, NULL);
    digest_add_text(sum, gnu_get_libc_version());
    digest_add_text(sum, toolchain->plan ? "fast" : "full");
    digest_add(sum, &seed, sizeof seed);
    digest_add(sum, &machine->cross_check, sizeof machine->cross_check);
    return g_strdup(g_checksum_get_string(sum));
}

/* The staff's files in it are the same for everyone, and count as the exercise's. */
static void add_source(GChecksum *sum, const SourceSet *source) {
    for (guint i = 0; source && i < source->files->len; i++) {
        const SourceFile *file = source_set_at(source, i);
        if (file->is_staffs)
            continue;
        digest_add_text(sum, file->path);
        digest_add_text(sum, file->name);
        digest_add_bytes(sum, file->bytes);
    }
    digest_add_text(sum, "");
}

/* Cases often share a large file. */
static void add_staff_file(GChecksum *sum, GHashTable *seen, const Exercise *exercise, char *path) {
    digest_add_text(sum, path ? path : "");
    g_autoptr(GBytes) bytes =
        path && g_hash_table_add(seen, path) ? staff_load(exercise->folder, path, NULL) : NULL;
    if (bytes)
        digest_add_bytes(sum, bytes);
}

static void add_staff_files(GChecksum *sum, const Exercise *exercise) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **path = exercise->support; path && *path; path++)
        add_staff_file(sum, seen, exercise, *path);
    for (const Case *c = exercise->cases; c < exercise->cases + exercise->case_count; c++) {
        add_staff_file(sum, seen, exercise, c->input);
        add_staff_file(sum, seen, exercise, c->expect.like);
        for (char **path = c->files; path && *path; path++)
            add_staff_file(sum, seen, exercise, *path);
    }
}

/* The judge learns from the reference, and from a declared starter, what is no fault of the student's. */
static void add_staff_program(GChecksum *sum, const Exercise *exercise) {
    g_autofree char *reference = exercise_reference_path(exercise),
                    *starter = exercise_starter_path(exercise);
    g_autoptr(SourceSet) source = submission_read_one(exercise, reference, NULL);
    g_autoptr(SourceSet) given = exercise->is_declared ? submission_read_one(exercise, starter, NULL) : NULL;
    digest_add_text(sum, "reference");
    add_source(sum, source);
    if (given)
        add_source(sum, given);
}

char *fingerprint_exercise(const Exercise *exercise) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *oracle = oracle_digest(exercise, NULL);
    add_json(sum, exercise->entry);
    add_json(sum, exercise->defaults);
    digest_add_text(sum, oracle);
    add_staff_files(sum, exercise);
    if (exercise->is_declared || !exercise->is_built_in)
        add_staff_program(sum, exercise);
    return g_strdup(g_checksum_get_string(sum));
}

char *fingerprint_submission(const char *setting, const char *exercise, const SourceSet *source) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add_text(sum, setting);
    digest_add_text(sum, exercise);
    add_source(sum, source);
    return g_strdup(g_checksum_get_string(sum));
}

bool fingerprint_vouches_for(const cJSON *result, const Machine *machine) {
    /* Some limits are on sampled time or memory, which another run may not repeat. */
    const cJSON *finding;
    cJSON_ArrayForEach(finding, cJSON_GetObjectItem(result, "findings")) {
        const char *id = json_text_at(finding, "id");
        if (g_str_equal(id, finding_id_name(FINDING_TIMEOUT)) ||
            g_str_equal(id, finding_id_name(FINDING_RESOURCE_LIMIT)))
            return false;
    }
    /* When the GPU has merely gone, what it graded still stands. */
    bool on_gpu = strcmp(json_text_at(result, "device"), "gpu") == 0;
    return result_has_status(result, OUTCOME_GRADED) && (on_gpu ? !machine->cpu_by_choice : !machine->pool) &&
           strcmp(json_text_at(cJSON_GetObjectItem(result, "cross_check"), "verdict"), "skipped") != 0;
}

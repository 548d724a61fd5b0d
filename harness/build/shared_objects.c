#include "harness/build/shared_objects.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/build/compilation.h"
#include "harness/build/digest.h"
#include "harness/build/eviction.h"
#include "harness/build/flags.h"
#include "harness/build/layout.h"

#define PREFIX "object-"

/* (the checksum of the rest, code, PTX or nothing) */
#define ENTRY "(sayay)"

struct SharedObject {
    char *folder, *path;
    int lock;
};

/* The host's name stands for its processor and its own headers. */
static void add_tools(GChecksum *sum, const Toolchain *toolchain) {
    g_autofree char *prelude = g_build_filename(toolchain->shim_folder, INSTALLED_PRELUDE, NULL);
    const char *const paths[] = {toolchain->nvcc, toolchain->host_compiler, prelude, "/usr/include",
                                 "/usr/local/include"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *stamp = toolchain_stamp(paths[i]);
        digest_add_text(sum, paths[i]);
        digest_add_text(sum, stamp);
    }
    digest_add_text(sum, toolchain->version);
    digest_add_text(sum, g_get_host_name());
}

static void add_beside(GChecksum *sum, const Recipe *recipe) {
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(recipe->beside), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const SourceFile *file = g_hash_table_lookup(recipe->beside, name->data);
        if (!layout_has(recipe, file, true))
            continue;
        digest_add_text(sum, name->data);
        digest_add_text(sum, file->path);
    }
}

char *shared_objects_digest(const Recipe *recipe) {
    const SourceSet *source = recipe->request->source;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_tools(sum, recipe->request->toolchain);
    for (guint i = 0; i < source->files->len; i++) {
        const SourceFile *file = source_set_at(source, i);
        if (!layout_has(recipe, file, true))
            continue;
        digest_add_text(sum, file->path);
        digest_add_bytes(sum, file->bytes);
    }
    add_beside(sum, recipe);
    return g_strdup(g_checksum_get_string(sum));
}

static char *key_of(const Recipe *recipe, const char *digest, const Unit *unit) {
    g_autoptr(GPtrArray) flags = compilation_command(&(Compilation){recipe, unit, .staffs_alone = true});
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add_text(sum, digest);
    for (guint i = 0; i < flags->len; i++)
        digest_add_text(sum, flags->pdata[i]);
    for (GTreeNode *node = g_tree_node_first(recipe->allowances->stand_ins); node;
         node = g_tree_node_next(node)) {
        digest_add_text(sum, g_tree_node_key(node));
        digest_add_text(sum, g_tree_node_value(node));
    }
    return g_strdup(g_checksum_get_string(sum));
}

SharedObject *shared_object_claim(const Recipe *recipe, const char *digest, const Unit *unit) {
    const char *folder = recipe->request->shared_objects;
    if (!folder)
        return NULL;
    /* Entries share a few locks, which then need never be deleted. */
    g_autofree char *key = key_of(recipe, digest, unit),
                    *lock_path = g_strdup_printf("%s/lock-%c", folder, key[0]);
    SharedObject *shared = g_new(SharedObject, 1);
    *shared = (SharedObject){g_strdup(folder), g_strconcat(folder, "/" PREFIX, key, NULL),
                             open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    if (shared->lock >= 0)
        flock(shared->lock, LOCK_EX);
    return shared;
}

void shared_object_release(SharedObject *shared) {
    if (!shared)
        return;
    if (shared->lock >= 0)
        close(shared->lock);
    g_free(shared->folder);
    g_free(shared->path);
    g_free(shared);
}

static char *checksum_of(GBytes *code, GBytes *ptx) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add_bytes(sum, code);
    digest_add_bytes(sum, ptx);
    return g_strdup(g_checksum_get_string(sum));
}

bool shared_object_load(const SharedObject *shared, Object *object) {
    char *bytes;
    gsize size;
    if (!g_file_get_contents(shared->path, &bytes, &size, NULL))
        return false;
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(ENTRY), bytes, size, FALSE, g_free, bytes));
    g_autoptr(GVariant) code_part = NULL, ptx_part = NULL;
    const char *recorded;
    g_variant_get(entry, "(&s@ay@ay)", &recorded, &code_part, &ptx_part);
    g_autoptr(GBytes) code = g_variant_get_data_as_bytes(code_part),
                      ptx = g_variant_get_data_as_bytes(ptx_part);
    g_autofree char *checksum = checksum_of(code, ptx);
    if (!g_str_equal(checksum, recorded))
        return false;
    utimensat(AT_FDCWD, shared->path, NULL, 0);
    *object = (Object){.code = g_bytes_ref(code), .ptx = g_bytes_get_size(ptx) > 0 ? g_bytes_ref(ptx) : NULL};
    return true;
}

void shared_object_store(const SharedObject *shared, const Object *object) {
    g_autoptr(GBytes) ptx = object->ptx ? g_bytes_ref(object->ptx) : g_bytes_new(NULL, 0);
    g_autofree char *checksum = checksum_of(object->code, ptx);
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new(
        "(s@ay@ay)", checksum, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, object->code, TRUE),
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, ptx, TRUE)));
    g_file_set_contents_full(shared->path, g_variant_get_data(entry), (gssize)g_variant_get_size(entry),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
    eviction_run(shared->folder, "^" PREFIX, G_MAXUINT, SHARED_OBJECTS_MAX_BYTES);
}

#include "grader/class/students/other_files.h"

#include <string.h>

static guint64 digest_of(const File *file) {
    g_autoptr(GBytes) bytes =
        file->kind == ITEM_SOURCE || file->kind == ITEM_TEXT ? file_read(file, NULL) : NULL;
    g_autofree char *text = g_strdup_printf("%s %" G_GINT64_FORMAT " %u", basename(file->own_path),
                                            file->item->size_bytes, bytes ? g_bytes_hash(bytes) : 0),
                    *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    sum[2 * sizeof(guint64)] = '\0';
    return g_ascii_strtoull(sum, NULL, 16);
}

char *other_files_digest(const Attempt *attempt, bool has_copy) {
    /* A sum, so that their order does not matter. */
    guint64 sum = 0;
    for (guint i = 0; i < attempt->files->len; i++) {
        const File *file = attempt->files->pdata[i];
        if (file->kind != ITEM_JUNK && file->kind != ITEM_FOLDER &&
            (file_is_document(file) || (!has_copy && file->kind != ITEM_OTHER)))
            sum += digest_of(file);
    }
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum);
}

/* Adds the parts of a key to a checksum, each with its length, so that one cannot run into the next. */
#pragma once

#include <glib.h>
#include <string.h>

static inline void digest_add(GChecksum *sum, const void *bytes, gsize size) {
    g_checksum_update(sum, (const guchar *)&size, sizeof size);
    g_checksum_update(sum, bytes, (gssize)size);
}

static inline void digest_add_text(GChecksum *sum, const char *text) {
    digest_add(sum, text, strlen(text));
}

static inline void digest_add_bytes(GChecksum *sum, GBytes *bytes) {
    digest_add(sum, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

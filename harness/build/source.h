/* A submitted file, with the student's own headers that it includes from its folder or below. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SOURCE_MAX_BYTES (1 << 20)
#define SOURCE_MAX_HEADERS 32
#define SOURCE_ERROR g_quark_from_static_string("cudagrade-source")

typedef enum {
    SOURCE_MISSING,    /* absent or empty */
    SOURCE_UNSUITABLE, /* binary, past a limit, or no plain file */
    SOURCE_UNREADABLE,
} SourceError;

typedef struct {
    char *name; /* the base name, as valid UTF-8 */
    GBytes *bytes;
    char *sha256;
    GStrv lines; /* for showing: valid UTF-8, without line ends */
    int line_count;
    GHashTable *headers; /* path from the file's folder -> GBytes */
} Source;

/* On failure, returns NULL with a SOURCE_ERROR. */
Source *source_read(const char *path, GError **error);
Source *source_from_text(const char *name, const char *text);
void source_free(Source *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* A source's or header's bytes as the compiler should see them. It refuses a string that is not UTF-8, so
 * each stray byte becomes `_`. So does the second byte of a GBK or Shift JIS character that ends a comment
 * and looks like a backslash, which would swallow the next line. The caller unrefs the result. */
GBytes *source_for_compiler(GBytes *bytes);

/* "" when there is no such line. */
const char *source_line(const Source *source, int line);

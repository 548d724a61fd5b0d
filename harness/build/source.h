/* The files that a program is built from. They are read once, and this set is passed on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "harness/findings/location.h"

#define SOURCE_MAX_BYTES (1 << 20)
#define SOURCE_MAX_HEADERS 32

#define SOURCE_ERROR g_quark_from_static_string("cudagrade-source")

typedef enum {
    SOURCE_MISSING,    /* absent or empty */
    SOURCE_UNSUITABLE, /* binary, past a limit, or no plain file */
    SOURCE_UNREADABLE,
} SourceError;

typedef struct {
    char *path;   /* where it is laid, from the build's folder */
    char *name;   /* as its author named it, in valid UTF-8 */
    char *origin; /* where it was read from, or NULL */
    GBytes *bytes;
    bool is_staffs;
    bool is_compiled; /* by itself, and not only by way of an #include */
    GStrv lines;      /* for showing: valid UTF-8, without line ends */
    int line_count;
} SourceFile;

typedef struct {
    GPtrArray *files; /* SourceFile *; the first is the student's main source */
    /* Otherwise there is one source, which includes only headers, and a location is a line in it. */
    bool names_files;
    bool is_users_own; /* not a submission: gather_program() has taken all that it includes, sources too */
} SourceSet;

SourceSet *source_set_new(bool names_files);
void source_set_free(SourceSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceSet, source_set_free)

/* A program of one source, with the headers that it includes from its folder or below.
 * On failure, returns NULL with a SOURCE_ERROR. */
SourceSet *source_set_read(const char *origin, GError **error);
SourceSet *source_set_from_text(const char *name, const char *text);

/* Adds a file, to be compiled if it is named like a source. `bytes` must have a NUL after their end. */
SourceFile *source_set_add(SourceSet *set, const char *path, GBytes *bytes, bool is_staffs);
/* Adds a student's file, which must be text and not blank. On failure, returns NULL with a SOURCE_ERROR. */
SourceFile *source_set_add_from(SourceSet *set, const char *path, const char *origin, GError **error);
/* The same for a file that may be blank. */
SourceFile *source_set_add_header(SourceSet *set, const char *path, const char *origin, GError **error);
/* Completes the set. It adds what the student's files include and it lacks, from beside them or from the
 * `include_folders`, which start at the build's folder and may be NULL. A source that another file includes
 * is then not compiled by itself. Fails with a SOURCE_ERROR. */
bool source_set_follow_includes(SourceSet *set, char *const *include_folders, GError **error);

static inline SourceFile *source_set_at(const SourceSet *set, guint index) {
    return set->files->pdata[index];
}

/* NULL when no file is laid there. */
SourceFile *source_set_find(const SourceSet *set, const char *path);

/* The location of a line in the file that is laid at `path`; 0 unless the set has a location for it. */
Location source_set_locate(const SourceSet *set, const char *path, long line);
/* The text at a location, or NULL. */
const char *source_set_text(const SourceSet *set, Location location);

/* Of the main source. The caller frees it. */
char *source_set_sha256(const SourceSet *set);

/* Whether it ends as a file of CUDA, C or C++ does that is compiled by itself. */
bool source_is_named_like_one(const char *path);
bool source_is_named_like_header(const char *path);

/* In UTF-8, if they are UTF-16, which a C string cannot hold. Other text stays as it was saved. `bytes` must
 * have a NUL after their end, and the caller unrefs the result. */
GBytes *source_narrowed(GBytes *bytes);

/* A source's or header's bytes as the compiler should see them, with the same line numbers. A notebook's own
 * lines are blank, and an #include has slashes for backslashes. The compiler refuses a string that is not
 * UTF-8, so the text is decoded, and a byte that cannot be becomes `_`. So does the second byte of a GBK or
 * Shift JIS character that ends a comment and looks like a backslash, which would swallow the next line. The
 * caller unrefs the result. */
GBytes *source_for_compiler(GBytes *bytes);

const char *source_text(const SourceFile *file);

/* "" when there is no such line. */
const char *source_line(const SourceFile *file, int line);

#include "harness/build/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static GBytes *read_text(const char *path, GError **error) {
    g_autofree char *name = g_filename_display_name(path);
    struct stat status;
    if (stat(path, &status) != 0) {
        g_set_error(error, SOURCE_ERROR, errno == ENOENT ? SOURCE_MISSING : SOURCE_UNREADABLE,
                    "cannot read %s: %s", name, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE, "%s is %s, not a .cu file", name,
                    S_ISDIR(status.st_mode) ? "a folder" : "a device or pipe");
        return NULL;
    }
    if (status.st_size > SOURCE_MAX_BYTES) {
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                    "%s is larger than 1 MiB, the limit for a source file; is it the .cu file?", name);
        return NULL;
    }
    g_autofree char *text = NULL;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, &size, &cause)) {
        g_set_error_literal(error, SOURCE_ERROR, SOURCE_UNREADABLE, cause->message);
        return NULL;
    }
    if (memchr(text, '\0', size)) {
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                    "%s is a binary file or UTF-16 text; cudagrade needs the source, saved as UTF-8", name);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&text), size);
}

/* Every GBytes that this file makes has a NUL after its end. */
static const char *text_of(GBytes *bytes) {
    const char *text = g_bytes_get_data(bytes, NULL);
    return text ? text : "";
}

/* The header's path from the source's folder, or NULL if it lies outside. */
static char *resolve_header(const char *includer, const char *name) {
    /* No name in an #include has a quotation mark, so none can leave this root and enter it again. */
    static const char root[] = "/\"/";
    g_autofree char *rooted = g_strconcat(root, includer, NULL), *folder = g_path_get_dirname(rooted);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return g_str_has_prefix(path, root) ? g_strdup(path + strlen(root)) : NULL;
}

static bool passes_link(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(name);
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
           (strcmp(parent, ".") != 0 && passes_link(folder, parent));
}

/* Takes only what is named, so a shared folder reveals nothing else. Links are not followed. One that
 * is absent is left to the compiler, but one that cannot be used is an error. */
static bool gather_headers(GHashTable *headers, const char *folder, const char *includer, GBytes *text,
                           GError **error) {
    g_autoptr(GRegex) include =
        g_regex_new("#\\s*include\\s*\"([^\"\\\\\\n]{1,250}\\.(?:h|cuh|hpp|hh|inl))\"",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text_of(text), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1), *name = resolve_header(includer, written);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (!name || g_hash_table_contains(headers, name) || lstat(path, &status) != 0)
            continue;
        if (passes_link(folder, name)) {
            g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                        "the header %s is a link, and links are not followed", name);
            return false;
        }
        if (g_hash_table_size(headers) == SOURCE_MAX_HEADERS) {
            g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                        "the file includes more than the limit of %d headers of its own", SOURCE_MAX_HEADERS);
            return false;
        }
        GBytes *header = read_text(path, error);
        if (!header)
            return false;
        g_hash_table_insert(headers, g_strdup(name), header);
        if (!gather_headers(headers, folder, name, header, error))
            return false;
    }
    return true;
}

static Source *source_new(char *name, GBytes *bytes) {
    const char *text = text_of(bytes);
    g_autofree char *shown =
        g_utf8_make_valid(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), -1);
    Source *source = g_new(Source, 1);
    source->name = name;
    source->bytes = bytes;
    source->sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    source->lines = g_regex_split_simple("\r\n|\r|\n", shown, G_REGEX_RAW, 0);
    source->line_count = (int)g_strv_length(source->lines);
    source->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return source;
}

Source *source_from_text(const char *name, const char *text) {
    return source_new(g_strdup(name), g_bytes_new_take(g_strdup(text), strlen(text)));
}

static bool is_blank(const Source *source) {
    for (int i = 0; i < source->line_count; i++)
        if (source->lines[i][strspn(source->lines[i], " \t")])
            return false;
    return true;
}

Source *source_read(const char *path, GError **error) {
    GBytes *bytes = read_text(path, error);
    if (!bytes)
        return NULL;
    g_autoptr(Source) source = source_new(g_filename_display_basename(path), bytes);
    if (is_blank(source)) {
        g_set_error(error, SOURCE_ERROR, SOURCE_MISSING, "%s is empty; was it saved?", source->name);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    return gather_headers(source->headers, folder, "source.cu", bytes, error) ? g_steal_pointer(&source)
                                                                              : NULL;
}

void source_free(Source *source) {
    if (!source)
        return;
    g_free(source->name);
    g_bytes_unref(source->bytes);
    g_free(source->sha256);
    g_strfreev(source->lines);
    g_hash_table_unref(source->headers);
    g_free(source);
}

GBytes *source_for_compiler(GBytes *bytes) {
    const char *text = text_of(bytes);
    if (g_utf8_validate(text, -1, NULL))
        return g_bytes_ref(bytes);
    g_autoptr(GRegex) joiner =
        g_regex_new("(?<![^\\r\\n])((?>[^\\r\\n]*?//)[^\\r\\n]*[\\x81-\\xFE])\\\\(?=[ \\t]*[\\r\\n])",
                    G_REGEX_RAW, 0, NULL);
    char *mended = g_regex_replace(joiner, text, -1, 0, "\\1_", 0, NULL);
    mended = mended ? mended : g_strdup(text);
    for (const char *rest = mended; !g_utf8_validate(rest, -1, &rest);)
        mended[rest - mended] = '_';
    return g_bytes_new_take(mended, strlen(mended));
}

const char *source_line(const Source *source, int line) {
    return line >= 1 && line <= source->line_count ? source->lines[line - 1] : "";
}

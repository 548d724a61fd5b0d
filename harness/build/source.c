#include "harness/build/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/build/decoding.h"
#include "harness/build/includes.h"

/* Every GBytes that this file makes has a NUL after its end. */
static const char *text_of(GBytes *bytes) {
    const char *text = g_bytes_get_data(bytes, NULL);
    return text ? text : "";
}

static bool holds_nul(GBytes *bytes) {
    return strlen(text_of(bytes)) < g_bytes_get_size(bytes);
}

GBytes *source_narrowed(GBytes *bytes) {
    return holds_nul(bytes) ? decode_text(bytes) : g_bytes_ref(bytes);
}

/* The caller frees it. */
static char *decoded(const char *text) {
    g_autoptr(GBytes) saved = g_bytes_new_static(text, strlen(text)), bytes = decode_text(saved);
    return g_strdup(text_of(bytes));
}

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
    g_autoptr(GBytes) saved = g_bytes_new_take(g_steal_pointer(&text), size), bytes = source_narrowed(saved);
    if (holds_nul(bytes)) {
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                    "%s is a binary file or UTF-16 text with no byte order mark; cudagrade needs the source, "
                    "saved as UTF-8",
                    name);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

static void file_free(void *data) {
    SourceFile *file = data;
    g_free(file->path);
    g_free(file->name);
    g_free(file->origin);
    g_bytes_unref(file->bytes);
    g_strfreev(file->lines);
    g_free(file);
}

SourceSet *source_set_new(bool names_files) {
    SourceSet *set = g_new(SourceSet, 1);
    *set = (SourceSet){g_ptr_array_new_with_free_func(file_free), names_files, false};
    return set;
}

void source_set_free(SourceSet *set) {
    if (!set)
        return;
    g_ptr_array_unref(set->files);
    g_free(set);
}

bool source_is_named_like_one(const char *path) {
    return g_regex_match_simple("\\.(?:cu|c|cc|cpp|cxx)\\z", path, G_REGEX_RAW, 0);
}

bool source_is_named_like_header(const char *path) {
    return g_regex_match_simple("\\.(?:h|cuh|hpp|hh|inl)\\z", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

SourceFile *source_set_add(SourceSet *set, const char *path, GBytes *bytes, bool is_staffs) {
    g_autofree char *text = decoded(text_of(bytes)), *shown = g_utf8_make_valid(text, -1);
    SourceFile *file = g_new(SourceFile, 1);
    *file = (SourceFile){.path = g_strdup(path),
                         .name = g_filename_display_name(path),
                         .bytes = g_bytes_ref(bytes),
                         .is_staffs = is_staffs,
                         .is_compiled = set->names_files ? source_is_named_like_one(path) : !set->files->len,
                         .lines = g_regex_split_simple("\r\n|\r|\n", shown, G_REGEX_RAW, 0)};
    file->line_count = (int)g_strv_length(file->lines);
    g_ptr_array_add(set->files, file);
    return file;
}

SourceFile *source_set_add_header(SourceSet *set, const char *path, const char *origin, GError **error) {
    g_autoptr(GBytes) bytes = read_text(origin, error);
    SourceFile *file = bytes ? source_set_add(set, path, bytes, false) : NULL;
    if (file)
        file->origin = g_strdup(origin);
    return file;
}

SourceFile *source_set_add_from(SourceSet *set, const char *path, const char *origin, GError **error) {
    SourceFile *file = source_set_add_header(set, path, origin, error);
    for (int i = 0; file && i < file->line_count; i++)
        if (file->lines[i][strspn(file->lines[i], " \t")])
            return file;
    g_autofree char *name = g_filename_display_basename(origin);
    if (file)
        g_set_error(error, SOURCE_ERROR, SOURCE_MISSING, "%s is empty; was it saved?", name);
    return NULL;
}

/* Where a file that is laid at `path` would have been read from, had it lain with `neighbour`. */
static char *origin_of(const SourceFile *neighbour, const char *path, GError **error) {
    g_autofree char *laid_in = g_path_get_dirname(neighbour->path);
    g_auto(GStrv) down = g_strsplit(strcmp(laid_in, ".") == 0 ? "" : laid_in, "/", 0),
                  parts = g_strsplit(path, "/", 0);
    guint shared = 0;
    while (down[shared] && g_strcmp0(down[shared], parts[shared]) == 0)
        shared++;
    g_autofree char *origin = g_path_get_dirname(neighbour->origin);
    /* It goes up only through the folders that the neighbour is laid in, so as to stay in the student's. */
    for (guint i = g_strv_length(down); i-- > shared;) {
        g_autofree char *whole = g_canonicalize_filename(origin, NULL), *name = g_path_get_basename(whole);
        if (strcmp(name, down[i]) != 0)
            return NULL;
        g_free(origin);
        origin = g_path_get_dirname(whole);
    }
    bool passes_link = false;
    for (guint i = shared; parts[i]; i++) {
        g_autofree char *parent = origin;
        origin = includes_find_in_any_case(parent, parts[i]);
        passes_link |= g_file_test(origin, G_FILE_TEST_IS_SYMLINK);
    }
    struct stat status;
    if (lstat(origin, &status) != 0 || S_ISDIR(status.st_mode))
        return NULL;
    if (!passes_link)
        return g_steal_pointer(&origin);
    g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE, "the header %s is a link, and links are not followed",
                path);
    return NULL;
}

/* Takes only what is named, so a shared folder reveals nothing else. One that is absent is left to the
 * compiler, but one that cannot be used is an error. */
static SourceFile *find_or_add(SourceSet *set, const SourceFile *includer, const char *path, guint *added,
                               GError **error) {
    SourceFile *known = source_set_find(set, path);
    if (known || includer->is_staffs || !includer->origin ||
        !(set->names_files || source_is_named_like_header(path)))
        return known;
    g_autofree char *origin = origin_of(includer, path, error);
    if (origin && ++*added > SOURCE_MAX_HEADERS) {
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                    "the file includes more than the limit of %d headers of its own", SOURCE_MAX_HEADERS);
        return NULL;
    }
    return origin ? source_set_add_header(set, path, origin, error) : NULL;
}

static bool follow_include(SourceSet *set, const SourceFile *includer, const Include *include,
                           char *const *include_folders, guint *added, GError **error) {

    /* In the compiler's order, in which <name> is looked for beside the file last. */
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (; include_folders && *include_folders; include_folders++)
        g_ptr_array_add(folders, *include_folders);
    g_autofree char *beside = g_path_get_dirname(includer->path);
    g_ptr_array_insert(folders, include->is_bracketed ? -1 : 0, beside);
    GError *failure = NULL;
    SourceFile *included = NULL;
    for (guint i = 0; i < folders->len && !included && !failure; i++) {
        g_autofree char *path = includes_resolve(folders->pdata[i], include->name);
        included = path ? find_or_add(set, includer, path, added, &failure) : NULL;
    }
    if (included && included != includer && set->names_files)
        included->is_compiled = false;
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool source_set_follow_includes(SourceSet *set, char *const *include_folders, GError **error) {
    guint added = 0;
    for (guint i = 0; i < set->files->len; i++) {
        const SourceFile *file = source_set_at(set, i);
        g_autoptr(GArray) includes = includes_list(file->bytes);
        for (guint k = 0; k < includes->len; k++)
            if (!follow_include(set, file, &g_array_index(includes, Include, k), include_folders, &added,
                                error))
                return false;
    }
    return true;
}

SourceSet *source_set_read(const char *origin, GError **error) {
    g_autoptr(SourceSet) set = source_set_new(false);
    g_autofree char *path = g_path_get_basename(origin);
    return source_set_add_from(set, path, origin, error) && source_set_follow_includes(set, NULL, error)
               ? g_steal_pointer(&set)
               : NULL;
}

SourceSet *source_set_from_text(const char *name, const char *text) {
    SourceSet *set = source_set_new(false);
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    source_set_add(set, name, bytes, false);
    return set;
}

SourceFile *source_set_find(const SourceSet *set, const char *path) {
    for (guint i = 0; i < set->files->len; i++)
        if (strcmp(source_set_at(set, i)->path, path) == 0)
            return source_set_at(set, i);
    return NULL;
}

Location source_set_locate(const SourceSet *set, const char *path, long line) {
    const SourceFile *file = source_set_find(set, path);
    if (!file || line > file->line_count || !(set->names_files || file == source_set_at(set, 0)))
        return 0;
    return location_in(set->names_files ? file->name : NULL, file->is_staffs, line);
}

const char *source_set_text(const SourceSet *set, Location location) {
    const char *name = location_file(location);
    for (guint i = 0; location > 0 && i < set->files->len; i++) {
        const SourceFile *file = source_set_at(set, i);
        if (!name || (strcmp(file->name, name) == 0 && file->is_staffs == location_is_staffs(location)))
            return location_line(location) <= file->line_count ? file->lines[location_line(location) - 1]
                                                               : NULL;
    }
    return NULL;
}

char *source_set_sha256(const SourceSet *set) {
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, source_set_at(set, 0)->bytes);
}

static GBytes *in_utf8(GBytes *bytes) {
    const char *text = text_of(bytes);
    if (g_utf8_validate(text, -1, NULL))
        return g_bytes_ref(bytes);
    g_autoptr(GRegex) joiner =
        g_regex_new("(?<![^\\r\\n])((?>[^\\r\\n]*?//)[^\\r\\n]*[\\x81-\\xFE])\\\\(?=[ \\t]*[\\r\\n])",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *unjoined = g_regex_replace(joiner, text, -1, 0, "\\1_", 0, NULL);
    char *mended = decoded(unjoined ? unjoined : text);
    for (const char *rest = mended; !g_utf8_validate(rest, -1, &rest);)
        mended[rest - mended] = '_';
    return g_bytes_new_take(mended, strlen(mended));
}

/* What a notebook runs itself: a cell's magic, such as %%writefile, and the commands that build and run. No
 * line of C starts so. */
#define NOTEBOOK_LINE                                                         \
    "(?:%%[a-z]\\w*(?!\\S)|%(?:(?:re)?load_ext|cd|env|pip) |! "               \
    "?(?:nvcc|nvprof|nvidia-smi|nsys|ncu|pip|apt|apt-get|compute-sanitizer) " \
    "|!\\./)"

static gboolean append_for_compiler(const GMatchInfo *match, GString *result, void *unused) {
    (void)unused;
    g_autofree char *include = g_match_info_fetch(match, 1);
    g_string_append(result, include && *include ? g_strdelimit(include, "\\", '/') : "");
    return FALSE;
}

GBytes *source_for_compiler(GBytes *bytes) {
    g_autoptr(GBytes) valid = in_utf8(bytes);
    g_autoptr(GRegex) foreign =
        g_regex_new("(?:(?<![^\\r\\n])|(?<=\\A" BYTE_ORDER_MARK "))[ \\t]*+(?:" NOTEBOOK_LINE "[^\\r\\n]*+|"
                    "(#[ \\t]*+include[ \\t]*+[<\"][^<>\"\\r\\n]++[>\"]))",
                    G_REGEX_RAW, 0, NULL);
    char *text = g_regex_replace_eval(foreign, text_of(valid), -1, 0, 0, append_for_compiler, NULL, NULL);
    return text ? g_bytes_new_take(text, strlen(text)) : g_steal_pointer(&valid);
}

const char *source_text(const SourceFile *file) {
    return text_of(file->bytes);
}

const char *source_line(const SourceFile *file, int line) {
    return line >= 1 && line <= file->line_count ? file->lines[line - 1] : "";
}

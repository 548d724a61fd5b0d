#include "grader/output/pages/listings.h"

#include <string.h>

#include "grader/output/escaping.h"
#include "grader/output/wording.h"
#include "grader/text/paths.h"

enum { MAX_LINES = 3000, MAX_FILES_READ = 100 };

int listings_index_of(const Listings *listings, ResultLocation at) {
    for (guint i = 0; i < listings->all->len; i++)
        if (!*at.file || strcmp(g_array_index(listings->all, Listing, i).name, at.file) == 0)
            return (int)i;
    return -1;
}

static void add_listing(Listings *listings, const char *name) {
    if (listings_index_of(listings, (ResultLocation){name, 0}) < 0)
        g_array_append_val(listings->all, ((Listing){name, NULL}));
}

static const SourceFile *read_within(SourceSet *sources, const char *path, const char *folder) {
    return path_lies_within(path, folder) ? source_set_add_from(sources, path, path, NULL) : NULL;
}

static bool is_misquoted(const ResultRemark *remark, const char *name, const SourceFile *file) {
    return remark->at.line > 0 && strcmp(remark->at.file, name) == 0 &&
           (remark->at.line > file->line_count ||
            !g_str_has_prefix(source_line(file, remark->at.line), remark->source));
}

/* Only the main file has a hash in the result. Of the others it knows the lines that it quotes. */
static bool has_changed(const Result *result, const char *name, const SourceFile *file) {
    bool changed = false;
    FOR_EACH(finding, result->findings) {
        changed |= is_misquoted(&finding->remark, name, file);
        FOR_EACH(related, finding->related)
            changed |= is_misquoted(related, name, file);
    }
    FOR_EACH(advice, result->advice)
        changed |= is_misquoted(advice, name, file);
    return changed;
}

/* Where the files' names start. The stored copy is either that folder, or the main file. */
static char *root_of(const char *copy, const char *main_name) {
    g_autofree char *tail = g_strconcat("/", main_name, NULL);
    return g_file_test(copy, G_FILE_TEST_IS_DIR) ? g_strdup(copy)
           : g_str_has_suffix(copy, tail)        ? g_strndup(copy, strlen(copy) - strlen(tail) + 1)
                                                 : g_path_get_dirname(copy);
}

static bool read_main_file(Listings *listings, const char *copy) {
    const Result *result = listings->result;
    g_autofree char *path =
        g_build_filename(copy, g_file_test(copy, G_FILE_TEST_IS_DIR) ? result->file : NULL, NULL);
    if (!read_within(listings->sources, path, result->folder))
        return false;
    g_autofree char *sha256 = source_set_sha256(listings->sources);
    return strcmp(sha256, result->source_sha256) == 0;
}

static void read_files(Listings *listings) {
    const Result *result = listings->result;
    g_autofree char *copy = g_build_filename(result->folder, result->submission.source, NULL),
                    *root = root_of(copy, result->file);
    if (!read_main_file(listings, copy))
        return;
    for (guint i = 0; i < MIN(listings->all->len, MAX_FILES_READ); i++) {
        Listing *listing = &g_array_index(listings->all, Listing, i);
        g_autofree char *path = g_build_filename(root, listing->name, NULL);
        const SourceFile *file = i == 0 ? source_set_at(listings->sources, 0)
                                 : path_lies_within(path, root)
                                     ? read_within(listings->sources, path, result->folder)
                                     : NULL;
        if (file && file->line_count <= MAX_LINES && !has_changed(result, listing->name, file))
            listing->file = file;
    }
}

Listings *listings_new(const Result *result, unsigned section) {
    Listings *listings = g_new(Listings, 1);
    *listings = (Listings){result, section, g_array_new(FALSE, FALSE, sizeof(Listing)), source_set_new(true)};
    add_listing(listings, result->file);
    FOR_EACH(name, result->files)
        add_listing(listings, *name);
    if (result->folder && *result->submission.source)
        read_files(listings);
    /* These need not be the student's files, so they are quoted and not read. */
    FOR_EACH(finding, result->findings)
        add_listing(listings, finding->remark.at.file);
    FOR_EACH(advice, result->advice)
        add_listing(listings, advice->at.file);
    return listings;
}

void listings_free(Listings *listings) {
    if (!listings)
        return;
    g_array_unref(listings->all);
    source_set_free(listings->sources);
    g_free(listings);
}

char *listings_anchor(const Listings *listings, int index, int line) {
    return index == 0 ? g_strdup_printf("e%u-line%d", listings->section, line)
                      : g_strdup_printf("e%u-file%d-line%d", listings->section, index, line);
}

void listings_append_link(GString *page, const Listings *listings, ResultLocation at) {
    int index = listings_index_of(listings, at);
    g_autofree char *text = wording_of_location(at), *anchor = listings_anchor(listings, index, at.line);
    if (index < 0)
        markup_append(page, "<small class=\"elsewhere\">%s</small>", text);
    else
        markup_append(page, "<a href=\"#%s\">%s</a>", anchor, text);
}

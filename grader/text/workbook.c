#include "grader/text/workbook.h"

#include <string.h>

#include "grader/text/text_file.h"
#include "harness/build/toolchain.h"
#include "harness/findings/error.h"

extern const char asset_workbook_py[];

bool workbook_is_named_like_one(const char *path) {
    return g_regex_match_simple("\\.xls[xm]\\z", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Anything before it is one of openpyxl's warnings. */
static const char *last_line(char *said) {
    const char *newline = strrchr(g_strchomp(said), '\n');
    return newline ? newline + 1 : *said ? said : "it takes too long to read";
}

GStrv workbook_read(const char *path, GError **error) {
    const char *python = g_getenv("CUDAGRADE_PYTHON");
    g_autofree char *whole = g_canonicalize_filename(path, NULL),
                    *limit = g_strdup_printf("%d", TEXT_FILE_MAX_MB);
    const char *command[] = {
        python ? python : "/usr/bin/python3", "-c", asset_workbook_py, whole, limit, NULL};
    g_autofree char *sheets = NULL, *said = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    /* Python imports from its working folder, and ours may hold students' files. */
    if (g_spawn_sync("/", (char **)command, NULL, G_SPAWN_SEARCH_PATH | SPAWN_FLAGS_FOR_TOOLS, NULL, NULL,
                     &sheets, &said, &status, &cause) &&
        status == 0) {
        g_autofree char *valid = g_utf8_make_valid(sheets, -1);
        return g_strsplit(valid, "\f", 0);
    }
    error_usage(error, "%s cannot be read as a workbook: %s; a copy saved as \"CSV UTF-8\" will do instead",
                path, cause ? cause->message : last_line(said));
    return NULL;
}

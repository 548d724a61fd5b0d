/* Any bytes may be the name of a file in a download, for any LMS. */
#include "grader/class/download/names.h"

#include "grader/class/download/moment.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *path = g_strndup(size ? (const char *)data : "", size);
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        g_auto(DownloadName) parsed = {0};
        g_assert_true(download_name_parse(layout, path, &parsed) == (parsed.id != NULL));
        g_auto(DownloadName) next = {0};
        if (layout == LAYOUT_CANVAS && parsed.id && download_name_reread(path, &parsed, &next))
            g_assert_true(g_str_has_prefix(path, next.name) && g_str_has_suffix(path, next.file));
        g_free(name_without_copy_mark(layout, path));
        g_autofree char *moment = moment_parse(parsed.time ? parsed.time : path, MOMENT_END);
        if (moment)
            moment_seconds(moment, NULL);
    }
    return 0;
}

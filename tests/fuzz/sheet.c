/* A roster is read whole, or refused with a reason. The bytes are tried as a file of text, and as what
 * openpyxl makes of a workbook. */
#include <sys/mman.h>
#include <unistd.h>

#include "grader/class/students/roster_index.h"
#include "tests/fuzz/target.h"

static char *workbook_text;

gboolean __wrap_g_spawn_sync(const char *folder G_GNUC_UNUSED, char **command G_GNUC_UNUSED,
                             char **environment G_GNUC_UNUSED, GSpawnFlags flags G_GNUC_UNUSED,
                             GSpawnChildSetupFunc setup G_GNUC_UNUSED, void *data G_GNUC_UNUSED, char **out,
                             char **err, int *status, GError **error G_GNUC_UNUSED) {
    *out = g_steal_pointer(&workbook_text);
    *err = g_strdup("");
    *status = 0;
    return TRUE;
}

static void read_roster(const char *path, Layout layout) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Roster) roster = roster_read(path, layout, &error);
    g_assert_true(!roster != !error);
    g_autoptr(RosterIndex) index = roster_index_new(roster);
    g_free(roster_unreadable_time(roster));
    for (guint i = 0; roster && i < roster->sheet->rows->len; i++) {
        GStrv cells = g_array_index(roster->sheet->rows, SheetRow, i).cells;
        g_assert_true(g_strv_length(cells) == g_strv_length(roster->sheet->header));
        for (; *cells; cells++)
            g_assert_true(g_utf8_validate(*cells, -1, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("roster", 0);
    g_assert_true(write(file, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    Layout layout = size % 2 ? LAYOUT_MOODLE : LAYOUT_PLAIN;
    read_roster(path, layout);
    workbook_text = g_strndup(size ? (const char *)data : "", size);
    read_roster("roster.xlsx", layout);
    close(file);
    return 0;
}

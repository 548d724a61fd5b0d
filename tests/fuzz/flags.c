/* Any lines may be the flags for nvcc. They are taken, or refused with a reason. */
#include "harness/build/user_flags.h"
#include "tests/fuzz/target.h"

static char *keep_path(const char *path, bool is_folder, void *data) {
    (void)is_folder, (void)data;
    return g_strdup(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) words = g_strsplit(text, "\n", 0);
    for (char **word = words; *word; word++)
        g_assert_cmpint(user_flags_word_count(word), <=, 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(UserFlags) flags = user_flags_read(words, &error);
    g_assert_true(!flags != !error);
    g_auto(GStrv) same = user_flags_change_paths(words, keep_path, NULL);
    g_assert_true(!flags || user_flags_check(same, NULL));
    g_strfreev(user_flags_include_folders(words));
    return 0;
}

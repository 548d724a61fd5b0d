/* Any text may be the comment in Moodle's worksheet. It gains our feedback, and a regrade replaces that. */
#include <string.h>

#include "grader/output/export/moodle_comment.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *cell = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size),
                    *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, cell, -1),
                    *feedback = g_strconcat("Score: 1 / 2\n", hash, NULL);
    g_autoptr(Gradebook) book = gradebook_new();
    ClassExercise exercise = {.id = "add"};
    g_ptr_array_add(book->exercises, &exercise);
    bool may_have_rest;
    g_autofree char *first = moodle_comment_renew(cell, feedback, book, &may_have_rest),
                    *second = moodle_comment_renew(first, "Score: 2 / 2", book, &may_have_rest);
    g_assert_true(strstr(first, hash) && g_utf8_validate(first, -1, NULL));
    g_assert_true(!strstr(second, hash) && strstr(second, "Score: 2 / 2") && !may_have_rest);
    return 0;
}

/* Any text is a time or has a stated problem, and a time that was read reads again as itself. */
#include "grader/class/download/moment.h"

#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autofree char *first = moment_parse(text, MOMENT_START), *last = moment_parse(text, MOMENT_END);
    g_assert_true(!first != !moment_problem(text));
    g_autofree char *again = first ? moment_parse(first, MOMENT_END) : NULL;
    g_assert_cmpstr(first, ==, again);
    g_assert_true(!first || !last || moment_seconds(first, NULL) <= moment_seconds(last, NULL));
    return 0;
}

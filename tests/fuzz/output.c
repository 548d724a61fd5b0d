/* Any bytes may be a case's right output, up to the first `|`, and a program's output after it. An output
 * agrees with itself, and one that is wrong has a reason that can be shown. */
#include <string.h>

#include "grader/judge/declared/text_output.h"
#include "tests/fuzz/target.h"

static void compare(const Expectation *expect, GBytes *right, GBytes *actual) {
    g_autoptr(GArray) times = text_output_find_times(expect, right, actual);
    g_auto(Comparison) own = text_output_compare(expect, "the output", right, times, right),
                       other = text_output_compare(expect, "the output", right, times, actual);
    g_assert_true(own.is_right);
    g_assert_true(other.is_right ? other.right_share == 1
                                 : other.right_share >= 0 && other.right_share < 1 &&
                                       g_utf8_validate(other.reason, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *bar = size ? memchr(data, '|', size) : NULL;
    size_t first = bar ? (size_t)(bar - data) : size;
    g_autoptr(GBytes) right = g_bytes_new(data, first),
                      actual = g_bytes_new(bar ? bar + 1 : NULL, bar ? size - first - 1 : 0);
    g_autoptr(GRegex) ignore = g_regex_new("^#", 0, 0, NULL);
    compare(&(Expectation){0}, right, actual);
    compare(&(Expectation){.ignore = ignore, .absolute = 0.5, .relative = 1e-3}, right, actual);
    return 0;
}

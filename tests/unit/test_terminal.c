#include <criterion/criterion.h>

#include "grader/text/terminal.h"

Test(terminal, control_characters_and_bad_bytes_become_plain_text) {
    cr_assert_str_eq(terminal_harmless("a\033[2J\tb\r\nc\xC2\x9B\xFF\xE2\x80\xAE\xE2\x80\xAC"),
                     "a\uFFFD[2J    b\uFFFD c\uFFFD\uFFFD\uFFFD\uFFFD");
    cr_assert_eq(terminal_width_of("e\u0301\u4F5C"), 3);
}

Test(terminal, a_paragraph_wraps_under_its_first_word) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    terminal_paragraph((Terminal){stream, false}, BOLD, 68, "seven eleven twelve thirteen");
    fclose(stream);
    cr_assert_str_eq(text, g_strdup_printf("seven eleven\n%68stwelve\n%68sthirteen\n", "", ""));
}

/* Any bytes may be a student's source. Its tokens stay the same when comments are put between them. */
#include <string.h>

#include "grader/judge/declared/statements.h"
#include "grader/text/code_tokens.h"
#include "harness/build/decoding.h"
#include "harness/build/includes.h"
#include "tests/fuzz/target.h"

static void check_tokens(const char *text) {
    for (CodeToken token = code_token_start(text); code_token_next(&token);) {
        g_assert_true(token.length > 0 && strnlen(token.start, token.length) == token.length);
        g_autofree char *commented = g_strdup_printf("/* \" */ // '\n%.*s", (int)token.length, token.start);
        CodeToken again = code_token_start(commented);
        g_assert_true(code_token_next(&again) && again.length == token.length && again.line == 2);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) saved =
        g_string_free_to_bytes(g_string_new_len(size ? (const char *)data : "", (gssize)size)),
                      decoded = decode_text(saved);
    const char *text = g_bytes_get_size(decoded) ? g_bytes_get_data(decoded, NULL) : "";
    g_autoptr(SourceSet) source = source_set_from_text("mine.cu", text);
    const SourceFile *file = source_set_at(source, 0);
    g_bytes_unref(source_for_compiler(file->bytes));
    g_array_unref(includes_list(file->bytes));
    check_tokens(text);
    g_autoptr(GArray) first_line = g_array_new(FALSE, FALSE, sizeof(Location));
    g_array_append_vals(first_line, &(Location){source_set_locate(source, "mine.cu", 1)}, 1);
    g_array_unref(statements_follow(source, first_line, source));
    return 0;
}

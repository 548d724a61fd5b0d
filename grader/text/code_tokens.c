#include "grader/text/code_tokens.h"

#include <glib.h>
#include <string.h>

#include "harness/build/decoding.h"

enum { MAX_DELIMITER_BYTES = 16 }; /* of a raw string, in C++ */

static bool ends_line(char c) {
    return c == '\0' || c == '\n' || c == '\r';
}

/* The length of a backslash and the line end that it cancels, or 0. */
static size_t splice_length(const char *at) {
    return at[0] != '\\' || !at[1] || !ends_line(at[1]) ? 0 : at[1] == '\r' && at[2] == '\n' ? 3 : 2;
}

static const char *end_of_line(const char *at) {
    while (!ends_line(*at))
        at += MAX(1, splice_length(at));
    return at;
}

static const char *past(const char *at, const char *closer) {
    size_t length = strlen(closer);
    while (*at && strncmp(at, closer, length) != 0)
        at++;
    return *at ? at + length : at;
}

static const char *skip_gap(const char *at) {
    for (;;) {
        if (g_ascii_isspace(*at) || *at == '\v' || splice_length(at))
            at++;
        else if (at[0] == '/' && at[1] == '/')
            at = end_of_line(at);
        else if (at[0] == '/' && at[1] == '*')
            at = past(at + 2, "*/");
        else
            return at;
    }
}

static bool is_in_word(char c) {
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

/* word: a name or a number, as in 1'000 */
static const char *end_of_word(const char *start) {
    const char *at = start;
    while (is_in_word(*at) || (*at == '\'' && g_ascii_isdigit(*start) && is_in_word(at[1])))
        at++;
    return at;
}

/* One that is never closed, as in `#error don't`, ends with its line. */
static const char *end_of_quotation(const char *start) {
    const char *at = start + 1;
    while (!ends_line(*at) && *at != *start)
        at += at[0] == '\\' && at[1] ? MAX(2, splice_length(at)) : 1;
    return at + (*at == *start);
}

/* raw string: 'R"' DELIMITER "(" any text ")" DELIMITER '"' */
static const char *end_of_raw_string(const char *quote) {
    int length = 0;
    while (length < MAX_DELIMITER_BYTES && !strchr("()\\\" \r\n", quote[1 + length]))
        length++;
    if (quote[1 + length] != '(')
        return end_of_quotation(quote);
    g_autofree char *closer = g_strdup_printf(")%.*s\"", length, quote + 1);
    return past(quote + length + 2, closer);
}

static const char *end_of_token(const char *start) {
    if (*start == '"' || *start == '\'')
        return end_of_quotation(start);
    if (!is_in_word(*start))
        return start + 1;
    const char *end = end_of_word(start);
    bool is_raw = *end == '"' && end[-1] == 'R' && start + strspn(start, "uUL8") == end - 1;
    return is_raw ? end_of_raw_string(end) : end;
}

CodeToken code_token_start(const char *text) {
    return (CodeToken){text, g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0, 1};
}

bool code_token_next(CodeToken *token) {
    const char *start = skip_gap(token->start + token->length);
    if (!*start)
        return false;
    for (const char *at = token->start; at < start; at++)
        token->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    token->start = start;
    token->length = (size_t)(end_of_token(start) - start);
    return true;
}

char *code_digest(const char *text) {
    g_autoptr(GString) code = g_string_new(NULL);
    for (CodeToken token = code_token_start(text); code_token_next(&token);) {
        for (size_t i = 0; i < token.length; i++)
            if (token.start[i] != '\r')
                g_string_append_c(code, token.start[i]);
        g_string_append_c(code, '\0');
    }
    return code->len ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, code->str, (gssize)code->len) : NULL;
}

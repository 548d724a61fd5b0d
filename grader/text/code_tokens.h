/* Splits C++, as a person wrote it, into tokens. Comments and spacing part the tokens and are passed over.
 * Each mark of punctuation is a token by itself, so `<<<` and `<< <` read alike. Any text can be read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *start;
    size_t length;
    int line; /* where it starts, from 1 */
} CodeToken;

/* What stands before the first token of the text. */
CodeToken code_token_start(const char *text);

/* Moves on to the next token. Returns false at the end of the text. */
bool code_token_next(CodeToken *token);

/* The same for all texts that have the same tokens, or NULL for one with none. The caller frees it. */
char *code_digest(const char *text);

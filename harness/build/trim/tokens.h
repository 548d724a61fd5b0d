/* Splits preprocessed C++ into tokens, with one Symbol for each spelling of a name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Declaration Declaration;
typedef struct Keyed Keyed;

/* The words that shape a declaration. */
typedef enum {
    WORD_OTHER,
    WORD_ANNOTATION, /* with the brackets after it, says nothing of what is declared */
    WORD_CLASS,
    WORD_CONSTEXPR,
    WORD_ENUM,
    WORD_EXTERN,
    WORD_INLINE,
    WORD_NAMESPACE,
    WORD_OPERATOR,
    WORD_STATIC,
    WORD_TEMPLATE,
    WORD_TYPEDEF,
} Word;

typedef struct Symbol {
    const char *text;
    size_t length;
    Word word;
    bool is_namespace;
    bool is_declared;
    bool is_needed;
    Keyed *declarations;
    struct Symbol *next; /* with the same hash */
} Symbol;

/* Any other kind is a character of punctuation. */
enum { TOKEN_END, TOKEN_NAME, TOKEN_SCOPE, TOKEN_STRING, TOKEN_PRAGMA, TOKEN_OTHER };

typedef struct {
    const char *start, *end;
    Symbol *symbol; /* of a name */
    int kind;
} Token;

/* Nothing is ever freed: the process is short. Exits if there is no memory. */
void *allocate(size_t count, size_t size);

Symbol *symbol_for(const char *text, size_t length);

/* How many characters at `text` belong to a name or a number. */
size_t word_length(const char *text);

/* Whether a line that starts with '#' holds for more than the declaration after it. */
bool directive_stands_alone(const char *line);

/* Leaves out the directives that stand alone. There is a TOKEN_END before the first and after the last. */
const Token *tokens_read(const char *text);

/* Finds the declarations at namespace scope, and for each the names that could bring it into play.
 *
 * It reads only enough of the grammar for that. Whatever it does not understand is essential. */
#pragma once

#include "harness/build/trim/tokens.h"

struct Declaration {
    const Token *first, *end;
    bool is_essential; /* it acts without being named, as a variable with a constructor does */
    bool is_alias;
    bool is_kept;
    Declaration *next;
};

/* A list of the declarations that one name brings into play. */
struct Keyed {
    Declaration *declaration;
    Keyed *next;
};

/* Returns them in order, and fills in each Symbol's list. The braces of namespaces belong to none. */
Declaration *declarations_read(const Token *tokens);

#include "grader/judge/declared/statements.h"

#include <stdint.h>
#include <string.h>

#include "grader/text/code_tokens.h"

enum { NEIGHBOURS = 12 };

typedef struct {
    uint64_t hash; /* of its code */
    const SourceFile *file;
    int first_line, last_line;
} Statement;

static void close_statement(GArray *statements, Statement *open) {
    if (open->first_line)
        g_array_append_vals(statements, open, 1);
    *open = (Statement){.file = open->file};
}

/* A statement ends at a semicolon or a brace, and a directive with its line. */
static void split(GArray *statements, const SourceFile *file) {
    Statement open = {.file = file};
    int directive_line = 0;
    for (CodeToken token = code_token_start(source_text(file)); code_token_next(&token);) {
        bool is_end = strchr(";{}", *token.start),
             is_past_directive = directive_line && token.line > directive_line;
        if (is_end || is_past_directive)
            close_statement(statements, &open);
        directive_line = *token.start == '#' ? token.line : is_past_directive ? 0 : directive_line;
        if (is_end)
            continue;
        open.first_line = open.first_line ? open.first_line : token.line;
        open.last_line = token.line;
        for (size_t i = 0; i < token.length; i++)
            open.hash = open.hash * 1000003 + (guchar)token.start[i];
    }
    close_statement(statements, &open);
}

static GArray *statements_of(const SourceSet *set) {
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    for (guint i = 0; i < set->files->len; i++)
        if (!source_set_at(set, i)->is_staffs)
            split(statements, source_set_at(set, i));
    return statements;
}

/* NULL past either end. */
static const Statement *statement_at(const GArray *statements, int index) {
    return index >= 0 && (guint)index < statements->len ? &g_array_index(statements, Statement, index) : NULL;
}

/* 0 for different code. Each neighbour that both have on the same side adds to it, and a near one most. */
static int likeness(const GArray *from, int old, const GArray *to, int other) {
    if (statement_at(from, old)->hash != statement_at(to, other)->hash)
        return 0;
    int sum = 1;
    for (int side = -1; side <= 1; side += 2)
        for (int i = 1; i <= NEIGHBOURS && statement_at(from, old + side * i); i++)
            for (int k = 1; k <= NEIGHBOURS && statement_at(to, other + side * k); k++)
                if (statement_at(from, old + side * i)->hash == statement_at(to, other + side * k)->hash) {
                    sum += NEIGHBOURS + 1 - MAX(i, k);
                    break;
                }
    return sum;
}

static bool stands_at(const SourceSet *set, const Statement *statement, const GArray *locations) {
    for (int line = statement->first_line; line <= statement->last_line; line++)
        for (guint i = 0; i < locations->len; i++)
            if (g_array_index(locations, Location, i) == source_set_locate(set, statement->file->path, line))
                return true;
    return false;
}

/* The index in `to`, or -1. */
static int counterpart(const GArray *from, int old, const GArray *to) {
    int best = -1, greatest = 0;
    for (int other = 0; statement_at(to, other); other++) {
        int alike = likeness(from, old, to, other);
        best = alike > greatest ? other : best;
        greatest = MAX(greatest, alike);
    }
    return best;
}

GArray *statements_follow(const SourceSet *from, const GArray *locations, const SourceSet *to) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Location));
    g_autoptr(GArray) olds = statements_of(from), others = statements_of(to);
    for (int old = 0; statement_at(olds, old); old++) {
        if (!stands_at(from, statement_at(olds, old), locations))
            continue;
        const Statement *same = statement_at(others, counterpart(olds, old, others));
        if (!same)
            return g_array_set_size(found, 0);
        for (int line = same->first_line; line <= same->last_line; line++)
            g_array_append_vals(found, &(Location){source_set_locate(to, same->file->path, line)}, 1);
    }
    return found;
}

/* Reads what nvcc and its stages print, and turns it into findings. */
#pragma once

#include "harness/build/source.h"
#include "harness/findings/findings.h"

typedef struct {
    Location location;
    char *message;
    char *code; /* the line that it is about, or "" */
    bool is_error;
    bool is_from_host_compiler, is_from_linker;
    bool is_about_stand_in; /* see allowances.h */
} Diagnostic;

/* What the tables' patterns are held against: its message, and on the next line its code. The caller frees
 * it. */
static inline char *diagnostic_subject(const Diagnostic *diagnostic) {
    return g_strconcat(diagnostic->message, "\n", diagnostic->code, NULL);
}

/* A pattern for each tool's message that it does not know one of `names`, which is the first group. */
#define UNKNOWN_NAME(names)                                 \
    "(?|^identifier \"(" names ")\" is undefined|^'(" names \
    ")' (?:was not declared|does not name|undeclared)"      \
    "|^(?:unknown type name '|undefined reference to `)(" names ")')"

/* An array of Diagnostic, in the log's order, which owns their texts. */
GArray *diagnostics_errors(const char *log, const SourceSet *source);

/* The start of a tool's text, in valid UTF-8. The caller frees it. */
char *diagnostics_shorten(const char *text);

/* Adds the warnings about the student's files as advice. */
void diagnostics_advise(const char *log, const SourceSet *source, Findings *findings);

/* Whether the first error has a location. */
bool diagnostics_start_in_source(const char *log, const SourceSet *source);

/* Adds one `compile-error` for the first error, with the later ones folded into it. The log must name one. */
void diagnostics_explain(const char *log, const SourceSet *source, Findings *findings);

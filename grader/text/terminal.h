/* Writing for a person: colour only on a terminal, and students' text never as control codes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum { PLAIN, BOLD, RED, GREEN, YELLOW, BLUE } Style;

typedef struct {
    FILE *stream;
    bool coloured;
} Terminal;

/* Respects NO_COLOR and TERM=dumb. */
Terminal terminal_on(FILE *stream);
bool terminal_is_interactive(FILE *stream);

/* Line ends are kept only where the format itself ends with them. */
void terminal_print(Terminal terminal, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fills lines with the text, which starts at column `indent`, and ends the last of them. */
void terminal_paragraph(Terminal terminal, Style style, int indent, const char *text);

/* Valid UTF-8 with tabs as spaces and other control characters replaced. The caller frees it. */
char *terminal_harmless(const char *text);
int terminal_width_of(const char *harmless_text);

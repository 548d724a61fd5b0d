/* Words for a command line that we suggest. */
#pragma once

#include <glib.h>

/* The text, quoted if need be. The caller frees it. */
char *shell_word(const char *text);

/* Each appends a space and a word for each text. The list may be NULL. No path can pass for an option. */
void shell_append_word(GString *line, const char *text);
void shell_append_words(GString *line, char *const *texts);
void shell_append_path(GString *line, const char *path);

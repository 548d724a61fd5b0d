/* Suggestions for a mistyped name. */
#pragma once

/* The name in a NULL-terminated list that is fewest edits from `word`, ignoring case. NULL if it is empty. */
const char *spelling_nearest(const char *word, const char *const *names);

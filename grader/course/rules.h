/* exercises/README.md, which lists the built-in exercises and then gives the rules that their tasks refer to.
 */
#pragma once

#include <glib.h>

#define RULES_FILE_NAME "README.md"

/* The page without its list, for a course that has other exercises. The caller frees it. */
char *rules_without_list(const char *page);

#include "grader/course/rules.h"

#include <string.h>

char *rules_without_list(const char *page) {
    const char *first_section = strstr(page, "\n## ");
    return first_section ? g_strconcat("# The rules of the built-in exercises\n", first_section, NULL)
                         : g_strdup(page);
}

#include "grader/text/spelling.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *spelling_nearest(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *names; names++) {
        /* A name that was only cut short is nearer than any misspelling. */
        size_t distance = *word && strstr(*names, word) ? 0 : edit_distance(word, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

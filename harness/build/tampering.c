#include "harness/build/tampering.h"

#include <string.h>

/* The attributes that exempt a function, and the sanitizer's own interface. */
static const char *const signs[] = {"no_sanitize", "no_address_safety_analysis", "__asan_"};

/* prelude.h exempts its one function. */
#define IN_PRELUDE "no_sanitize_address)) void cudagrade_fill_properties"

char *tampering_find(const char *preprocessed_path) {
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(preprocessed_path, &text, &size, NULL))
        return NULL;
    char *ours = strstr(text, IN_PRELUDE);
    if (ours)
        *ours = ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        const char *name = memmem(text, size, signs[i], strlen(signs[i]));
        if (name)
            return g_strndup(name, MIN(strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_"), 60));
    }
    return NULL;
}

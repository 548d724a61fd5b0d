/* Failures that are not the student's mistake. They travel as GError and never cost a point. */
#pragma once

#include <glib.h>

#define CUDAGRADE_ERROR g_quark_from_static_string("cudagrade")

typedef enum {
    ERROR_MACHINE,    /* our fault or the machine's: status `error` */
    ERROR_UNMODELLED, /* the program uses something we cannot judge: status `needs-review` */
    ERROR_USAGE,      /* the person running cudagrade gave it something wrong */
} ErrorKind;

static inline void error_append(GError *error, const char *text) {
    g_autofree char *start = error->message;
    error->message = g_strconcat(start, text, NULL);
}

/* Failures that are not the student's mistake. They travel as GError and never cost a point. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CUDAGRADE_ERROR g_quark_from_static_string("cudagrade")

typedef enum {
    ERROR_MACHINE,    /* our fault or the machine's: status `error` */
    ERROR_UNMODELLED, /* the program uses something we cannot judge: status `needs-review` */
    ERROR_USAGE,      /* the person running cudagrade gave it something wrong */
} ErrorKind;

/* Sets an ERROR_USAGE, and returns false. */
G_GNUC_PRINTF(2, 3) static inline bool error_usage(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CUDAGRADE_ERROR, ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

static inline void error_append(GError *error, const char *text) {
    g_autofree char *start = error->message;
    error->message = g_strconcat(start, text, NULL);
}

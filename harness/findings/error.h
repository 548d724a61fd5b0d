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

/* The usual words of an ERROR_UNMODELLED. They take a place, such as "line 7", and a feature. */
#define UNMODELLED_USE "%s uses %s, which cudagrade does not model"

/* Each sets an error of its kind, and returns false. */
bool error_machine(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_unmodelled(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether it gives the status `error`, as one of the system's own does too. Such an error is never dropped.
 */
static inline bool error_is_machines(const GError *error) {
    return error && !g_error_matches(error, CUDAGRADE_ERROR, ERROR_UNMODELLED);
}

void error_append(GError *error, const char *text);

#include "harness/findings/error.h"

#include <stdarg.h>

#define DEFINE_SETTER(name, kind)                                                               \
    bool name(GError **error, const char *format, ...) {                                        \
        va_list arguments;                                                                      \
        va_start(arguments, format);                                                            \
        g_propagate_error(error, g_error_new_valist(CUDAGRADE_ERROR, kind, format, arguments)); \
        va_end(arguments);                                                                      \
        return false;                                                                           \
    }

DEFINE_SETTER(error_machine, ERROR_MACHINE)
DEFINE_SETTER(error_unmodelled, ERROR_UNMODELLED)
DEFINE_SETTER(error_usage, ERROR_USAGE)

void error_append(GError *error, const char *text) {
    g_autofree char *start = error->message;
    error->message = g_strconcat(start, text, NULL);
}

/* Carries out one launch request in the worker's open context. Private to this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Takes a WIRE_LAUNCH and returns a floating reply. After a failure the context cannot be trusted. */
GVariant *execution_carry_out(GVariant *request, bool *failed);

/* The floating reply that says why a launch was not made. */
GVariant *execution_refusal(const char *failure);

/* The checks on host code run in the student's own process, where a program can switch them off. */
#pragma once

#include <glib.h>

/* The first name in the preprocessed file that serves to do so, or NULL. The caller frees it. */
char *tampering_find(const char *preprocessed_path);

/* What `run` gives the program: our stdin, and the files that its arguments or --input name. */
#pragma once

#include "harness/sandbox/invocation.h"

typedef struct {
    Invocation invocation; /* borrows the rest */
    char *working_folder;
    GPtrArray *originals;
    guint64 copied_bytes;
} RunInputs;

/* Any argument but the last two may be NULL. Release `inputs` with run_inputs_clear(), even after a failure.
 */
bool run_inputs_gather(char *const *arguments, char *const *input_paths, const char *save_folder,
                       RunInputs *inputs, GError **error);
void run_inputs_clear(RunInputs *inputs);

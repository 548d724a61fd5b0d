/* Compiles an exercise's oracle.c and loads it, so that a new exercise needs no rebuild. The oracle is the
 * instructor's code, and is trusted. `include_folder` holds oracle.h. */
#pragma once

#include "grader/course/course.h"

/* Sets exercise->oracle, which stays loaded until the process ends. */
bool oracle_load(Exercise *exercise, const Toolchain *toolchain, const char *include_folder, GError **error);

/* Compiles it into the shim's folder, where oracle_load() finds it for as long as its sources are the same.
 */
bool oracle_prepare(const Exercise *exercise, const Toolchain *toolchain, const char *include_folder,
                    GError **error);

/* A hash of oracle.c and the files that it includes, but for the system's. With no `include_folder`, the
 * headers that come with cudagrade are left out too. */
char *oracle_digest(const Exercise *exercise, const char *include_folder);

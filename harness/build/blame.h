/* Decides whose fault a failed build is. Private to the build. */
#pragma once

#include "harness/build/compilation.h"
#include "harness/findings/findings.h"

/* Sets `error` if it is the machine's or we cannot tell, and otherwise adds a finding. The file is blamed
 * only after a known-good one has built, which takes the place of the failed build's folder. */
void blame_failed_build(const Compilation *failed, Findings *findings, GError **error);

/* Sets an ERROR_MACHINE that quotes the tool. */
void blame_machine(const Sandbox *tool, const char *what, GError **error);

/* A source can make the compiler say or do the same, so this alone does not show that the machine is at
 * fault. */
bool blame_suspects_shortage(const Compilation *failed);

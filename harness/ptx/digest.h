/* A hash of what a module computes: its instructions and its tables. It ignores names, lines and comments. */
#pragma once

#include "harness/ptx/ptx.h"

void ptx_digest_code(const PtxModule *module, GChecksum *sum);

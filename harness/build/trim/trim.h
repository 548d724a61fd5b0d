/* What the fast build and its trimmer agree on. */
#pragma once

#define TRIM_PROGRAM "trim-headers"

/* In a preprocessed file, nothing of the student's comes before this line. */
#define TRIM_BOUNDARY "#pragma cudagrade end_of_headers"

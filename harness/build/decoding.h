/* Turns a file that a person saved into UTF-8. It is here because sources need it, as every other text does.
 */
#pragma once

#include <glib.h>

/* Reads UTF-8, UTF-16 or UTF-32 with a byte order mark, and takes any other text for Windows-1252. Bytes that
 * are none of these come back as they are. The result has a NUL after its end if `saved` has, and the caller
 * unrefs it. */
GBytes *decode_text(GBytes *saved);

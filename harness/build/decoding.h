/* Turns a file that a person saved into UTF-8. It is here because sources need it, as every other text does.
 */
#pragma once

#include <glib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Reads UTF-8, and UTF-16 or UTF-32 that has a byte order mark, and takes any other text for Windows-1252.
 * The mark is dropped. Other bytes come back as they are. The result has a NUL after its end, and the caller
 * unrefs it. */
GBytes *decode_text(GBytes *saved);

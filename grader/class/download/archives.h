/* Reads zip, tar, 7z and rar archives, and notebooks, into a listing, within limits. Only what could matter
 * is unpacked. */
#pragma once

#include "grader/class/download/listing.h"

/* A file that cannot be read marks its own item. Fails if the archive as a whole cannot be read. */
bool archives_list_download(Listing *listing, const char *path, GError **error);

/* Adds what each archive in the listing holds, or gives it a problem. Each is opened in a process of its own.
 * Fails only for a fault of the machine. */
bool archives_open_nested(Listing *listing, unsigned at_once, GError **error);

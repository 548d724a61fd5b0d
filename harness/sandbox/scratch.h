/* Private temporary folders for sandboxed children. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* The user and group id that the children of a root process run as: far above any account's. */
static inline uid_t scratch_uid(pid_t parent) {
    return 0x40000000U + (uid_t)parent;
}

/* Makes a folder in the temporary directory. Release it with scratch_remove(). */
char *scratch_new(GError **error);

/* Makes an empty folder in a scratch folder, in place of any that had the name. The caller frees the path. */
char *scratch_subfolder(const char *scratch, const char *name, GError **error);

/* Writes a file that the sandboxed child can read, with any folders that its name has. */
bool scratch_write(const char *folder, const char *name, const void *bytes, size_t size, GError **error);

/* The same, with the contents of the file at `path`. The copy may also be run. */
bool scratch_copy(const char *folder, const char *name, const char *path, GError **error);

bool scratch_is_full(const char *scratch);

/* Deletes the folder with all that is in it, and frees the path. Accepts NULL. */
void scratch_remove(char *scratch);

/* Deletes the scratch folders that this user's killed processes left on this machine. A process's first
 * scratch_new() does so too. */
void scratch_clear_abandoned(void);

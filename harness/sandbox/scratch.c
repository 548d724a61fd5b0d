#include "harness/sandbox/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/findings/error.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *scratch_new(GError **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "cudagrade-XXXXXX", NULL);
    if (!g_mkdtemp(path)) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "cannot make a temporary folder in %s: %s",
                    g_get_tmp_dir(), g_strerror(errno));
        return NULL;
    }
    return realpath(path, NULL);
}

char *scratch_subfolder(const char *scratch, const char *name, GError **error) {
    /* Let this process's separate user, and nobody else, pass through. */
    if (geteuid() == 0 && chown(scratch, 0, scratch_uid(getpid())) == 0)
        chmod(scratch, S_IRWXU | S_IXGRP);
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    remove_tree(path);
    if (mkdir(path, 0755) != 0 || chmod(path, 0755) != 0) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "cannot make %s: %s", path, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&path);
}

static bool write_with_mode(const char *folder, const char *name, const void *bytes, size_t size, mode_t mode,
                            GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, (int)mode, error))
        return false;
    chmod(path, mode); /* whatever the umask */
    return true;
}

bool scratch_write(const char *folder, const char *name, const void *bytes, size_t size, GError **error) {
    return write_with_mode(folder, name, bytes, size, 0644, error);
}

bool scratch_copy(const char *folder, const char *name, const char *path, GError **error) {
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, error) &&
           write_with_mode(folder, name, bytes, size, 0755, error);
}

bool scratch_is_full(const char *scratch) {
    enum { LEAST_FREE_BYTES = 1 << 20 };
    struct statvfs disk;
    return statvfs(scratch, &disk) == 0 &&
           (disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES || (disk.f_files > 0 && disk.f_favail == 0));
}

void scratch_remove(char *scratch) {
    if (scratch)
        remove_tree(scratch);
    g_free(scratch);
}

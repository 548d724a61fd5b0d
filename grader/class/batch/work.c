#include "grader/class/batch/work.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "grader/class/folder/contents.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

#define UNFINISHED "unfinished"
#define PLAN "plan"
#define BASELINE "baseline.json"

char *work_path(const char *folder, const char *name) {
    return g_build_filename(folder, WORK_FOLDER, name, NULL);
}

static bool refuse(const char *action, const char *path, int cause, GError **error) {
    g_set_error(error, CUDAGRADE_ERROR, cause == ENOSPC || cause == EDQUOT ? ERROR_MACHINE : ERROR_USAGE,
                "cannot %s %s: %s", action, path, g_strerror(cause));
    return false;
}

bool work_prepare(const char *folder, GError **error) {
    g_autofree char *work = work_path(folder, NULL), *scores = g_build_filename(folder, SCORES_FILE, NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return refuse("make the output folder", folder, errno, error);
    if (g_file_test(scores, G_FILE_TEST_IS_DIR))
        return refuse("write", scores, EISDIR, error);
    return (g_mkdir_with_parents(work, 0777) == 0 && access(folder, W_OK) == 0) ||
           refuse("write", scores, errno, error);
}

static bool lock_byte(int fd, struct flock lock, const char *folder, void (*on_wait)(const char *),
                      GError **error) {
    lock.l_len = 1;
    if (fcntl(fd, F_SETLK, &lock) == 0)
        return true;
    if (errno != EACCES && errno != EAGAIN)
        return refuse("lock", folder, errno, error);
    g_autofree char *message = g_strdup_printf("another cudagrade is using %s", folder);
    if (!on_wait)
        return error_usage(error, "%s; wait for it to end, or choose another --out", message);
    on_wait(message);
    return fcntl(fd, F_SETLKW, &lock) == 0 || refuse("lock", folder, errno, error);
}

/* Record locks work over NFS, and workers do not inherit them. Byte 0 stands for the folder, and byte I for
 * shard I. */
int work_lock(const char *folder, Shard shard, void (*on_wait)(const char *message), GError **error) {
    g_autofree char *path = work_path(folder, LOCK_FILE);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) {
        refuse("write", path, errno, error);
        return -1;
    }
    if (lock_byte(fd, (struct flock){.l_type = shard.index ? F_RDLCK : F_WRLCK}, folder, on_wait, error) &&
        (!shard.index ||
         lock_byte(fd, (struct flock){.l_type = F_WRLCK, .l_start = shard.index}, folder, on_wait, error)))
        return fd;
    close(fd);
    return -1;
}

static char *unfinished_path(const char *folder, const char *name) {
    return g_strconcat(folder, "/" WORK_FOLDER "/" UNFINISHED "/", name, ".json", NULL);
}

static bool save(const char *path, const cJSON *document, GError **error) {
    g_autofree char *parent = g_path_get_dirname(path), *text = cJSON_PrintUnformatted(document);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return refuse("make", parent, errno, error);
    return g_file_set_contents(path, text, -1, error);
}

static cJSON *load(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? cJSON_Parse(text) : NULL;
}

bool work_save_result(const char *folder, const char *key, const cJSON *result, GError **error) {
    g_autofree char *path = unfinished_path(folder, key);
    return save(path, result, error);
}

cJSON *work_read_result(const char *folder, const char *key) {
    g_autofree char *path = unfinished_path(folder, key);
    return load(path);
}

bool work_save_plan(const char *folder, const ClassPlan *plan, GError **error) {
    return work_save_result(folder, PLAN, plan->json, error);
}

ClassPlan *work_read_plan(const char *folder) {
    return class_plan_parse(work_read_result(folder, PLAN));
}

bool work_save_baseline(const char *folder, const cJSON *baseline, GError **error) {
    g_autofree char *path = work_path(folder, BASELINE);
    return save(path, baseline, error);
}

cJSON *work_read_baseline(const char *folder) {
    g_autofree char *path = work_path(folder, BASELINE);
    return load(path);
}

void work_drop_run(const char *folder) {
    /* The plan goes first: without it, `merge` knows that there is nothing to do. */
    g_autofree char *plan = unfinished_path(folder, PLAN);
    unlink(plan);
    scratch_remove(work_path(folder, UNFINISHED));
}

void work_finish(const char *folder) {
    g_autofree char *baseline = work_path(folder, BASELINE);
    work_drop_run(folder);
    unlink(baseline);
}

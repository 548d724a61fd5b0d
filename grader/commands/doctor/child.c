#include "grader/commands/doctor/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 1 << 16, GLANCE_MS = 10 };

/* Returns false if the deadline came first. */
static bool supervise(pid_t pid, int fd, gint64 deadline_us, GString *output, int *status) {
    bool ended = false;
    while (g_get_monotonic_time() < deadline_us) {
        char bytes[4096];
        ssize_t size = poll(&(struct pollfd){fd, POLLIN, 0}, 1, ended ? 0 : GLANCE_MS) > 0
                           ? read(fd, bytes, sizeof bytes)
                           : -1;
        if (size == 0)
            fd = -1;
        if (size > 0 && output->len < MAX_OUTPUT_BYTES)
            g_string_append_len(output, bytes, size);
        if (size <= 0 && ended)
            break;
        ended = ended || waitpid(pid, status, WNOHANG) == pid;
    }
    return ended;
}

Child child_call(void (*body)(const void *data, int fd), const void *data, int limit_seconds) {
    Child child = {.output = g_string_new(NULL)};
    int ends[2] = {-1, -1}, status = 0;
    pid_t parent = getpid(), pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(1);
        body(data, ends[1]);
        _exit(0);
    }
    if (pid < 0)
        child.mishap = g_strdup_printf("could not be started (%s)", g_strerror(errno));
    close(ends[1]);
    gint64 deadline_us = g_get_monotonic_time() + limit_seconds * G_TIME_SPAN_SECOND;
    if (pid > 0 && !supervise(pid, ends[0], deadline_us, child.output, &status)) {
        /* Not waited for, because a process that is stuck in the driver may never die. */
        kill(pid, SIGKILL);
        child.mishap = g_strdup_printf("did not finish within %d s", limit_seconds);
    } else if (WIFSIGNALED(status)) {
        child.mishap = g_strdup_printf("crashed (%s)", strsignal(WTERMSIG(status)));
    }
    close(ends[0]);
    child.succeeded = !child.mishap && status == 0;
    return child;
}

typedef struct {
    const char *const *argv;
    char *const *environment;
    const char *folder;
} Invocation;

static void become_tool(const void *data, int fd) {
    const Invocation *tool = data;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    if (chdir(tool->folder) == 0)
        execve(tool->argv[0], (char *const *)tool->argv, tool->environment);
    dprintf(fd, "cannot run %s: %s", tool->argv[0], g_strerror(errno));
    _exit(127);
}

Child child_run(const char *const *argv, char *const *environment, const char *folder, int limit_seconds) {
    Child child = child_call(become_tool, &(Invocation){argv, environment, folder}, limit_seconds);
    g_string_truncate(child.output, strlen(g_strchomp(child.output->str)));
    return child;
}

const char *child_complaint(const Child *child) {
    return child->mishap ? child->mishap : child->output->str;
}

void child_clear(Child *child) {
    g_string_free(child->output, TRUE);
    g_free(child->mishap);
}

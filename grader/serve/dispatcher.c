#include "grader/serve/dispatcher.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grader/judge/workers.h"
#include "grader/text/terminal.h"
#include "harness/build/toolchain.h"
#include "harness/findings/cores.h"
#include "harness/findings/error.h"
#include "harness/sandbox/descriptors.h"
#include "harness/sandbox/scratch.h"

typedef struct {
    pid_t pid;
    int socket; /* -1 once it is cancelled */
    char *scratch;
} JobProcess;

typedef struct {
    const Service *service;
    int door, signals;
    GArray *jobs;
} Dispatcher;

/* With no working folder GLib would use posix_spawn, and there it closes a descriptor that it has just put in
 * place. */
int dispatcher_start_web_server(const char *program, const cJSON *settings, int listener, GError **error) {
    g_autofree char *text = cJSON_PrintUnformatted(settings);
    int input = memfd_create("settings", MFD_CLOEXEC), ends[2] = {-1, -1};
    if (dprintf(input, "%s", text) < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        error_machine(error, "cannot start the web server: %s", g_strerror(errno));
    else if (!g_spawn_async_with_pipes_and_fds(
                 "/", (const char *[]){program, NULL}, NULL,
                 G_SPAWN_DO_NOT_REAP_CHILD | SPAWN_FLAGS_FOR_TOOLS | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                 input, -1, -1, (int[]){listener, ends[1]}, (int[]){WEB_LISTENER_FD, WEB_DOOR_FD}, 2, NULL,
                 NULL, NULL, NULL, error))
        descriptors_close(&ends[0]);
    descriptors_close(&input);
    descriptors_close(&ends[1]);
    descriptors_close(&listener);
    return ends[0];
}

static JobProcess *job_at(const Dispatcher *dispatcher, guint index) {
    return &g_array_index(dispatcher->jobs, JobProcess, index);
}

static _Noreturn void become_job(const Dispatcher *dispatcher, const JobProcess *job, Order order,
                                 pid_t parent) {
    close(dispatcher->door);
    close(dispatcher->signals);
    for (guint i = 0; i < dispatcher->jobs->len; i++)
        descriptors_close(&job_at(dispatcher, i)->socket);
    cores_share_among(dispatcher->jobs->len + 1);
    signal(SIGTERM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent)
        job_do(dispatcher->service, order, job->socket, job->scratch);
    _exit(0);
}

/* Returns false if the door has closed. A job that cannot start leaves its socket without an answer. */
static bool take_order(Dispatcher *dispatcher) {
    Order order = {.exercise = UINT_MAX};
    JobProcess job = {.pid = -1, .socket = descriptors_receive(dispatcher->door, &order, sizeof order)};
    if (order.exercise >= dispatcher->service->course->exercise_count)
        return false;
    g_autoptr(GError) error = NULL;
    pid_t parent = getpid();
    job.scratch = scratch_new(&error);
    if (job.scratch && (job.pid = fork()) < 0)
        error_machine(&error, "cannot start a job: %s", g_strerror(errno));
    if (job.pid == 0)
        become_job(dispatcher, &job, order, parent);
    if (!error) {
        g_array_append_val(dispatcher->jobs, job);
        return true;
    }
    terminal_print(terminal_on(stderr), RED, "cudagrade: %s\n", error->message);
    descriptors_close(&job.socket);
    scratch_remove(job.scratch);
    return true;
}

static void cancel(JobProcess *job) {
    kill(job->pid, SIGTERM);
    descriptors_close(&job->socket);
}

/* The socket closes last, so nothing of the job is left once its answer is complete. */
static void reap(Dispatcher *dispatcher, int wait_flags) {
    for (guint i = dispatcher->jobs->len; i-- > 0;) {
        JobProcess *job = job_at(dispatcher, i);
        int status = 0;
        if (waitpid(job->pid, &status, wait_flags) == 0)
            continue;
        scratch_remove(job->scratch);
        if (status != 0)
            scratch_clear_abandoned();
        descriptors_close(&job->socket);
        g_array_remove_index(dispatcher->jobs, i);
    }
}

typedef enum { GOES_ON, INTERRUPTED, DOOR_CLOSED } DispatchState;

static DispatchState take_turn(Dispatcher *dispatcher, unsigned most_jobs) {
    guint count = dispatcher->jobs->len;
    g_autofree struct pollfd *waits = g_new(struct pollfd, count + 2);
    struct pollfd *signals = &waits[count], *door = &waits[count + 1];
    for (guint i = 0; i < count; i++)
        waits[i] = (struct pollfd){job_at(dispatcher, i)->socket, POLLRDHUP, 0};
    *signals = (struct pollfd){dispatcher->signals, POLLIN, 0};
    *door = (struct pollfd){dispatcher->door, count < most_jobs ? POLLIN : 0, 0};
    poll(waits, count + 2, -1);
    for (guint i = 0; i < count; i++)
        if (waits[i].revents)
            cancel(job_at(dispatcher, i));
    struct signalfd_siginfo signal;
    while (read(dispatcher->signals, &signal, sizeof signal) > 0)
        if (signal.ssi_signo != SIGCHLD)
            return INTERRUPTED;
    reap(dispatcher, WNOHANG);
    return !door->revents || take_order(dispatcher) ? GOES_ON : DOOR_CLOSED;
}

bool dispatcher_run(const Service *service, int door, unsigned most_jobs) {
    signal(SIGPIPE, SIG_IGN);
    sigset_t awaited = workers_interrupting_signals();
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(JobProcess));
    Dispatcher dispatcher = {service, door, signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK), jobs};
    DispatchState state;
    while ((state = take_turn(&dispatcher, most_jobs)) == GOES_ON)
        continue;
    close(door);
    for (guint i = 0; i < jobs->len; i++)
        cancel(job_at(&dispatcher, i));
    reap(&dispatcher, 0);
    close(dispatcher.signals);
    return state == INTERRUPTED;
}

#include "grader/judge/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/findings/cores.h"
#include "harness/findings/error.h"
#include "harness/findings/progress.h"
#include "harness/sandbox/sandbox.h"
#include "harness/sandbox/scratch.h"

typedef struct {
    unsigned job;
    pid_t pid;
    int pipe;
    char *scratch;
    GString *answer;
} Worker;

static void on_terminate(int number) {
    sandbox_kill_running(); // NOLINT(bugprone-signal-handler,cert-sig30-c): it only calls kill()
    signal(number, SIG_DFL);
    raise(number);
}

static _Noreturn void become_worker(const Workload *workload, const Worker *worker, int pipe, pid_t parent) {
    /* SIGTERM also comes if the parent dies. A reader that stops early, such as `head`, is no failure. */
    signal(SIGTERM, on_terminate);
    signal(SIGPIPE, SIG_IGN);
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &terminate, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        _exit(1);

    cores_share_among(MIN(workload->at_once, workload->job_count));
    cJSON *result = workload->work(workload->context, worker->job, worker->scratch);
    FILE *answer = fdopen(pipe, "w");
    _exit(answer && fputs(cJSON_PrintUnformatted(result), answer) >= 0 && fclose(answer) == 0 ? 0 : 1);
}

static void start(const Workload *workload, GArray *workers, unsigned job) {
    g_autoptr(GError) error = NULL;
    Worker worker = {.job = job, .pid = -1, .scratch = scratch_new(&error)};
    int ends[2] = {-1, -1};
    pid_t parent = getpid();
    fflush(NULL);
    if (worker.scratch && (pipe2(ends, O_CLOEXEC) != 0 || (worker.pid = fork()) < 0))
        error_machine(&error, "cannot start a worker: %s", g_strerror(errno));
    if (worker.pid == 0)
        become_worker(workload, &worker, ends[1], parent);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        scratch_remove(worker.scratch);
        workload->done(workload->context, job, NULL, error);
        return;
    }
    worker.pipe = ends[0];
    worker.answer = g_string_new(NULL);
    g_array_append_val(workers, worker);
}

/* Returns its result, if it gave one. */
static cJSON *reap(Worker *worker, int *status) {
    close(worker->pipe);
    waitpid(worker->pid, status, 0);
    scratch_remove(worker->scratch);
    g_autofree char *answer = g_string_free(worker->answer, FALSE);
    return *status == 0 ? cJSON_Parse(answer) : NULL;
}

static GError *no_result(int status) {
    g_autofree char *cause = WIFSIGNALED(status) ? g_strdup(g_strsignal(WTERMSIG(status)))
                                                 : g_strdup_printf("exit status %d", WEXITSTATUS(status));
    return g_error_new(CUDAGRADE_ERROR, ERROR_MACHINE,
                       "cudagrade's worker for this file ended with no result (%s)", cause);
}

static void finish(const Workload *workload, Worker *worker) {
    int status = -1;
    cJSON *result = reap(worker, &status);
    g_autoptr(GError) error = result ? NULL : no_result(status);
    workload->done(workload->context, worker->job, result, error);
}

static void stop_all(GArray *workers) {
    for (guint i = 0; i < workers->len; i++) {
        Worker *worker = &g_array_index(workers, Worker, i);
        int status;
        kill(worker->pid, SIGTERM);
        cJSON_Delete(reap(worker, &status));
    }
    g_array_set_size(workers, 0);
}

/* Returns false if a signal came instead. It stays pending. */
static bool collect(const Workload *workload, GArray *workers, int signals) {
    g_autofree struct pollfd *waits = g_new(struct pollfd, workers->len + 1);
    for (guint i = 0; i < workers->len; i++)
        waits[i] = (struct pollfd){g_array_index(workers, Worker, i).pipe, POLLIN, 0};
    waits[workers->len] = (struct pollfd){signals, POLLIN, 0};
    poll(waits, workers->len + 1, -1);
    if (waits[workers->len].revents)
        return false;
    for (guint i = workers->len; i-- > 0;) {
        Worker *worker = &g_array_index(workers, Worker, i);
        char bytes[1 << 16];
        ssize_t size = waits[i].revents ? read(worker->pipe, bytes, sizeof bytes) : -1;
        if (size > 0)
            g_string_append_len(worker->answer, bytes, size);
        if (size == 0) {
            finish(workload, worker);
            g_array_remove_index(workers, i);
        }
    }
    return true;
}

/* A signal that is ignored, as under nohup, would still arrive once blocked. */
sigset_t workers_interrupting_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

void workers_run(const Workload *workload) {
    workers_run_until(workload, &(bool){false});
}

void workers_run_until(const Workload *workload, const bool *stop) {
    sigset_t interruptions = workers_interrupting_signals(), before;
    sigprocmask(SIG_BLOCK, &interruptions, &before);
    int signals = signalfd(-1, &interruptions, SFD_CLOEXEC);
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(Worker));
    for (unsigned next = 0; !*stop && (next < workload->job_count || workers->len > 0);) {
        if (next < workload->job_count && workers->len < workload->at_once)
            start(workload, workers, next++);
        else if (!collect(workload, workers, signals))
            break;
    }
    stop_all(workers);
    close(signals);
    /* A pending signal is about to end us. */
    if (sigpending(&interruptions) == 0 && !sigisemptyset(&interruptions))
        progress_make_way();
    sigprocmask(SIG_SETMASK, &before, NULL);
}

#include "harness/sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/findings/error.h"
#include "harness/sandbox/confine.h"
#include "harness/sandbox/usage.h"

/* A tool is several processes, which take longer to measure, and its address space has a limit of its own. */
enum { SAMPLE_MS = 20, TOOL_SAMPLE_MS = 100, STARVED_SECONDS = 300 };

typedef struct Supervision {
    pid_t pid;
    bool is_program;
    SandboxLimits limits;
    char *folder;
    bool pass_output_through;
    int pipes[STREAM_COUNT]; /* -1 once closed */
    uint64_t output_bytes;
    int sample_ms;
    gint64 next_sample_us;
    uint64_t cpu_ms;
    unsigned blocked_samples; /* in all */
    unsigned starved_samples; /* in a row */
} Supervision;

/* What the child tells its parent just before exec, and again if a step fails. */
typedef struct {
    SandboxLayers layers;
    const char *failed_step; /* a literal, so its address holds in the parent too */
    int error_number;
} StartReport;

/* Pairs of descriptors, in the order in which the child's ends are numbered from 1. */
enum { LINK_OUT, LINK_ERR, LINK_CHANNEL, LINK_REPORT, LINK_COUNT };
enum { OUR_END, CHILD_END };

/* For a signal handler. A process has one child at a time. */
static volatile sig_atomic_t running_group;

void sandbox_kill_running(void) {
    if (running_group > 0)
        kill(-running_group, SIGKILL);
}

const char *sandbox_layer_name(SandboxLayer layer) {
    static const char *const names[] = {
#define X(flag, name) name,
        SANDBOX_LAYERS(X)
#undef X
    };
    return names[layer];
}

static void close_descriptor(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Leaves the child with stdin and its ends of the links, and nothing else that we had open. */
static void arrange_descriptors(int links[LINK_COUNT][2]) {
    int moved[LINK_COUNT];
    for (int i = 0; i < LINK_COUNT; i++)
        moved[i] = fcntl(links[i][CHILD_END], F_DUPFD, LINK_COUNT + 1);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    for (int i = 0; i < LINK_COUNT; i++)
        dup2(moved[i], i + 1);
    closefrom(LINK_COUNT + 1);
    fcntl(LINK_REPORT + 1, F_SETFD, FD_CLOEXEC);
}

static _Noreturn void become_child(const SandboxCommand *command, int links[LINK_COUNT][2]) {
    setsid();
    arrange_descriptors(links);
    if (!command->with_channel)
        close(SANDBOX_CHANNEL_FD);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);

    StartReport report = {0};
    report.failed_step = confine_self(command, &report.layers);
    if (!report.failed_step && write(LINK_REPORT + 1, &report, sizeof report) > 0) {
        execve(command->argv[0], command->argv, command->environment);
        report.failed_step = "running it";
    }
    report.error_number = errno;
    _exit(write(LINK_REPORT + 1, &report, sizeof report) > 0 ? 126 : 127);
}

static bool open_links(int links[LINK_COUNT][2]) {
    return pipe2(links[LINK_OUT], O_CLOEXEC) == 0 && pipe2(links[LINK_ERR], O_CLOEXEC) == 0 &&
           socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, links[LINK_CHANNEL]) == 0 &&
           pipe2(links[LINK_REPORT], O_CLOEXEC) == 0;
}

Sandbox *sandbox_start(const SandboxCommand *command, GError **error) {
    int links[LINK_COUNT][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    pid_t pid = open_links(links) ? fork() : -1;
    if (pid == 0)
        become_child(command, links);
    running_group = pid;
    StartReport report = {.failed_step = "starting a process", .error_number = pid < 0 ? errno : ESRCH};
    for (int i = 0; i < LINK_COUNT; i++)
        close_descriptor(&links[i][CHILD_END]);
    while (pid > 0 && read(links[LINK_REPORT][OUR_END], &report, sizeof report) > 0)
        continue;
    close_descriptor(&links[LINK_REPORT][OUR_END]);

    Sandbox *sandbox = g_new0(Sandbox, 1);
    sandbox->end = pid > 0 ? SANDBOX_RUNNING : SANDBOX_STOPPED;
    sandbox->layers = report.layers;
    sandbox->channel = links[LINK_CHANNEL][OUR_END];
    if (!command->with_channel)
        close_descriptor(&sandbox->channel);
    Supervision *watch = sandbox->supervision = g_new0(Supervision, 1);
    watch->pid = pid;
    watch->is_program = command->role == SANDBOX_PROGRAM;
    watch->limits = command->limits;
    watch->folder = g_strdup(command->folder);
    watch->pass_output_through = command->pass_output_through;
    watch->sample_ms = command->role == SANDBOX_TOOL ? TOOL_SAMPLE_MS : SAMPLE_MS;
    watch->next_sample_us = g_get_monotonic_time() + watch->sample_ms * G_TIME_SPAN_MILLISECOND;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        sandbox->output[stream] = g_string_new(NULL);
        watch->pipes[stream] = links[stream][OUR_END];
        fcntl(watch->pipes[stream], F_SETFL, O_NONBLOCK);
    }
    if (!report.failed_step)
        return sandbox;
    g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "cannot start %s in the sandbox: %s failed: %s",
                command->argv[0], report.failed_step, g_strerror(report.error_number));
    sandbox_free(sandbox);
    return NULL;
}

static void end_as(Sandbox *sandbox, SandboxEnd end) {
    if (sandbox->end != SANDBOX_RUNNING)
        return;
    sandbox->end = end;
    kill(-sandbox->supervision->pid, SIGKILL);
    running_group = 0;
    waitpid(sandbox->supervision->pid, NULL, 0);
}

void sandbox_print(Sandbox *sandbox, OutputStream stream, const char *bytes, size_t size) {
    Supervision *watch = sandbox->supervision;
    size_t kept = MIN(size, watch->limits.output_bytes - watch->output_bytes);
    watch->output_bytes += kept;
    if (watch->pass_output_through) {
        FILE *ours = stream == STREAM_OUT ? stdout : stderr;
        fwrite(bytes, 1, kept, ours);
        fflush(ours);
    } else {
        g_string_append_len(sandbox->output[stream], bytes, (gssize)kept);
    }
    if (kept < size)
        end_as(sandbox, SANDBOX_TOO_MUCH_OUTPUT);
}

/* One read takes all that a pipe of the usual size holds. */
static void collect_output(Sandbox *sandbox, OutputStream stream) {
    int *pipe = &sandbox->supervision->pipes[stream];
    char bytes[1 << 16];
    ssize_t size = *pipe < 0 ? -1 : read(*pipe, bytes, sizeof bytes);
    if (size > 0)
        sandbox_print(sandbox, stream, bytes, (size_t)size);
    else if (size == 0)
        close_descriptor(pipe);
}

/* Then it is we who keep it waiting. */
static bool has_spoken(const Sandbox *sandbox) {
    const int *pipes = sandbox->supervision->pipes;
    struct pollfd waits[] = {
        {pipes[STREAM_OUT], POLLIN, 0}, {pipes[STREAM_ERR], POLLIN, 0}, {sandbox->channel, POLLIN, 0}};
    return poll(waits, G_N_ELEMENTS(waits), 0) != 0;
}

static SandboxEnd limit_passed(const Sandbox *sandbox) {
    Supervision *watch = sandbox->supervision;
    Usage usage = usage_measure(watch->pid, watch->folder);
    bool progressed = usage.cpu_ms != watch->cpu_ms;
    watch->cpu_ms = usage.cpu_ms;
    watch->blocked_samples += usage.threads > 0 && !usage.any_awake && !has_spoken(sandbox);
    watch->starved_samples = progressed ? 0 : watch->starved_samples + 1;

    if (usage.threads > SANDBOX_MAX_THREADS)
        return SANDBOX_TOO_MANY_THREADS;
    if (usage.resident_bytes > watch->limits.memory_bytes)
        return SANDBOX_OUT_OF_MEMORY;
    if (usage.files > SANDBOX_MAX_FILES || usage.file_bytes > watch->limits.file_bytes)
        return SANDBOX_TOO_MANY_FILES;
    if (usage.cpu_ms > watch->limits.cpu_seconds * 1000)
        return SANDBOX_OUT_OF_CPU;
    /* Only a program's own threads are all in view; a tool may be waiting for a child that we cannot see. */
    if (watch->blocked_samples > sandbox_blocked_seconds(watch->limits.cpu_seconds) * 1000 / SAMPLE_MS &&
        watch->is_program)
        return SANDBOX_BLOCKED;
    if (watch->starved_samples > STARVED_SECONDS * 1000U / (unsigned)watch->sample_ms)
        return SANDBOX_STARVED;
    return SANDBOX_RUNNING;
}

static SandboxEnd end_by_signal(const Supervision *watch, int number) {
    struct rlimit file_size;
    switch (number) {
    case SIGXFSZ: /* at our limit, or at a lower one of the machine's */
        getrlimit(RLIMIT_FSIZE, &file_size);
        return file_size.rlim_max > watch->limits.file_bytes ? SANDBOX_TOO_MANY_FILES : SANDBOX_STARVED;
    case SIGKILL: /* the filter does not let it send these to itself */
    case SIGTERM:
    case SIGHUP:
    case SIGQUIT:
        return SANDBOX_STARVED;
    default:
        return SANDBOX_SIGNALLED;
    }
}

static void notice_exit(Sandbox *sandbox) {
    siginfo_t child = {0};
    /* Left unreaped, so that its id cannot be reused before its process group is killed. */
    if (waitid(P_PID, (id_t)sandbox->supervision->pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        child.si_pid == 0)
        return;
    collect_output(sandbox, STREAM_OUT);
    collect_output(sandbox, STREAM_ERR);
    sandbox->status = child.si_status;
    SandboxEnd passed = limit_passed(sandbox);
    end_as(sandbox, passed != SANDBOX_RUNNING     ? passed
                    : child.si_code == CLD_EXITED ? SANDBOX_EXITED
                                                  : end_by_signal(sandbox->supervision, child.si_status));
}

static void sample_when_due(Sandbox *sandbox) {
    Supervision *watch = sandbox->supervision;
    gint64 now_us = g_get_monotonic_time();
    if (now_us < watch->next_sample_us)
        return;
    watch->next_sample_us = now_us + watch->sample_ms * G_TIME_SPAN_MILLISECOND;
    SandboxEnd passed = limit_passed(sandbox);
    if (passed != SANDBOX_RUNNING)
        end_as(sandbox, passed);
}

bool sandbox_await(Sandbox *sandbox, short events) {
    Supervision *watch = sandbox->supervision;
    watch->starved_samples = 0;
    while (sandbox->end == SANDBOX_RUNNING) {
        struct pollfd waits[] = {{watch->pipes[STREAM_OUT], POLLIN, 0},
                                 {watch->pipes[STREAM_ERR], POLLIN, 0},
                                 {sandbox->channel, events, 0}};
        /* Closed pipes mean that the exit is moments away. */
        bool closing = waits[STREAM_OUT].fd < 0 && waits[STREAM_ERR].fd < 0;
        poll(waits, G_N_ELEMENTS(waits), closing ? 1 : watch->sample_ms);
        short channel_state = waits[STREAM_COUNT].revents;
        /* Output may have arrived after poll looked at its pipe but before it looked at the channel. */
        for (int stream = 0; stream < STREAM_COUNT; stream++)
            if (waits[stream].revents || channel_state)
                collect_output(sandbox, stream);
        sample_when_due(sandbox);
        if (sandbox->end != SANDBOX_RUNNING)
            break;
        if (channel_state & (POLLHUP | POLLERR))
            close_descriptor(&sandbox->channel);
        else if (channel_state)
            return true;
        notice_exit(sandbox);
    }
    return false;
}

void sandbox_await_end(Sandbox *sandbox) {
    close_descriptor(&sandbox->channel);
    sandbox_await(sandbox, 0);
}

void sandbox_stop(Sandbox *sandbox) {
    end_as(sandbox, SANDBOX_STOPPED);
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox)
        return;
    sandbox_stop(sandbox);
    close_descriptor(&sandbox->channel);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        close_descriptor(&sandbox->supervision->pipes[stream]);
        g_string_free(sandbox->output[stream], TRUE);
    }
    g_free(sandbox->supervision->folder);
    g_free(sandbox->supervision);
    g_free(sandbox);
}

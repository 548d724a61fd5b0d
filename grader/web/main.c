/* The web server that `cudagrade serve` starts; see grader/serve/protocol.h. It has one thread, and ends when
 * its door closes. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "grader/text/json_values.h"
#include "grader/web/documents.h"
#include "grader/web/routes.h"
#include "harness/sandbox/descriptors.h"

/* Each connection takes 32 KiB. One address may have half of them. */
enum { MAX_CONNECTIONS = 2048, IDLE_SECONDS = 30 };

static cJSON *read_settings(void) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, NULL);
    return file ? cJSON_ParseWithLength(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                : NULL;
}

static unsigned connection_limit(unsigned jobs) {
    enum { OWN_DESCRIPTORS = 16 };
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, MAX_CONNECTIONS + jobs + OWN_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)MAX((int)files.rlim_cur - (int)jobs - OWN_DESCRIPTORS, 2);
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code) {
    (void)unused, (void)connection, (void)code;
    exchange_free(g_steal_pointer(state));
}

static int patience_ms(struct MHD_Daemon *daemon, const Checks *checks) {
    MHD_UNSIGNED_LONG_LONG ms;
    return checks->has_woken ? 0 : MHD_get_timeout(daemon, &ms) == MHD_YES ? (int)MIN(ms, INT_MAX) : -1;
}

/* Returns false once the door has closed. */
static bool take_turn(struct MHD_Daemon *daemon, Checks *checks) {
    checks->has_woken = false;
    MHD_run(daemon);
    for (Exchange *next; (next = queue_start_next(checks->queue));)
        exchange_start(next);

    size_t count = checks->sleepers->len;
    g_autofree struct pollfd *waits = g_new(struct pollfd, count * EXCHANGE_WAITS + 2);
    for (size_t i = 0; i < count; i++)
        exchange_list_waits(checks->sleepers->pdata[i], &waits[i * EXCHANGE_WAITS]);
    struct pollfd *door = &waits[count * EXCHANGE_WAITS];
    door[0] = (struct pollfd){WEB_DOOR_FD, POLLIN, 0};
    door[1] = (struct pollfd){MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0};
    poll(waits, count * EXCHANGE_WAITS + 2, patience_ms(daemon, checks));
    /* From the end, since one that wakes leaves the list. */
    for (size_t i = count; i-- > 0;)
        exchange_react(checks->sleepers->pdata[i], &waits[i * EXCHANGE_WAITS]);
    return !door->revents;
}

int main(void) {
    descriptors_close_from(WEB_DOOR_FD + 1); /* the dispatcher leaves that to us */
    g_autoptr(cJSON) settings = read_settings();
    if (!settings) {
        fputs("This program is a part of `cudagrade serve`, which starts it.\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGINT, SIG_IGN); /* the dispatcher gets it too, and closes the door */
    unsigned jobs = (unsigned)json_int_at(settings, "jobs"), connections = connection_limit(jobs);
    const cJSON *catalogue = cJSON_GetObjectItem(settings, "exercises");
    WebServer server = {
        {json_text_at(settings, "token"), json_text_at(settings, "origin")},
        catalogue,
        documents_new(catalogue, cJSON_GetObjectItem(settings, "findings")),
        {queue_new(jobs, (unsigned)json_int_at(settings, "queue")), g_ptr_array_new(), false}};
    struct MHD_OptionItem options[] = {{MHD_OPTION_LISTEN_SOCKET, WEB_LISTENER_FD, NULL},
                                       {MHD_OPTION_CONNECTION_LIMIT, connections, NULL},
                                       {MHD_OPTION_PER_IP_CONNECTION_LIMIT, connections / 2, NULL},
                                       {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
                                       {MHD_OPTION_END, 0, NULL}};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, routes_handle, &server,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    while (daemon && take_turn(daemon, &server.checks))
        continue;
    _exit(daemon ? 0 : 1);
}

/* cudagrade serve */
#include "grader/commands/command.h"

#include <unistd.h>

#include "grader/serve/catalogue.h"
#include "grader/serve/dispatcher.h"
#include "grader/serve/exposure.h"
#include "grader/serve/public_course.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

#define DEFAULT_PORT 8642
#define DEFAULT_QUEUE 64
#define MAX_QUEUE 500

typedef struct {
    char *port, *listen, *url, *token_file, *queue;
} ServeOptions;

static const OwnOption own_options[] = {
    {"port", "N", "The port (default: " G_STRINGIFY(DEFAULT_PORT) "); 0 takes a free one",
     offsetof(ServeOptions, port)},
    {"listen", "ADDRESS", "The IP address (default: 127.0.0.1); any but loopback needs a token",
     offsetof(ServeOptions, listen)},
    {"url", "URL", "The address that students type, if it is a name or a proxy's; it needs a token",
     offsetof(ServeOptions, url)},
    {"token-file", "FILE", "Holds the class token, which every request must then give",
     offsetof(ServeOptions, token_file)},
    {"queue", "N", "Checks that may wait (default: " G_STRINGIFY(DEFAULT_QUEUE) ")",
     offsetof(ServeOptions, queue)},
    {0},
};

static Course *open_public_course(const Options *options, GError **error) {
    g_autofree char *built_in = command_data_path(COURSE_FILE_NAME),
                    *exercises = command_data_path("exercises"), *here = g_get_current_dir();
    const char *given = options->assignments ? options->assignments : built_in;
    g_autofree char *path = g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(here, given, NULL);
    g_autoptr(Course) whole = command_open_course(options, error);
    return whole ? public_course_new(whole, path, exercises, error) : NULL;
}

/* A student who serves only themselves is warned, as by `check`. */
static bool check_confinement(const Exposure *exposure, const Course *course, const Toolchain *toolchain,
                              GError **error) {
    g_autoptr(GError) cause = NULL;
    if (exposure_check_confinement(exposure, course, toolchain, &cause))
        return true;
    if (exposure->is_shared)
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "cannot serve a class: ");
    else
        terminal_print(terminal_on(stderr), YELLOW, "cudagrade: %s\n", cause->message);
    return !exposure->is_shared;
}

/* Prints the address once it answers. Returns the door, or -1. */
static int open_to_requests(const Options *options, const Exposure *exposure, const Course *course,
                            uint64_t queue, GError **error) {
    g_autofree char *program = command_data_path(WEB_SERVER_PROGRAM), *url = NULL;
    if (access(program, X_OK) != 0) {
        error_machine(error, "this cudagrade was built without libmicrohttpd and md4c, which `serve` needs; "
                             "./quickstart installs them");
        return -1;
    }
    cJSON *catalogue = catalogue_of(course, error);
    g_autoptr(cJSON) settings = cJSON_CreateObject();
    cJSON_AddItemToObject(settings, "exercises", catalogue);
    g_autofree char *findings = command_data_path("findings");
    cJSON_AddItemToObject(settings, "findings", catalogue_of_findings(findings));
    json_add_text(settings, "token", exposure->token);
    json_add_text(settings, "origin", exposure->origin);
    cJSON_AddNumberToObject(settings, "jobs", options->jobs);
    cJSON_AddNumberToObject(settings, "queue", (double)queue);
    int listener = catalogue ? exposure_listen(exposure, &url, error) : -1;
    int door = listener < 0 ? -1 : dispatcher_start_web_server(program, settings, listener, error);
    if (door < 0)
        return -1;
    puts(url);
    fflush(stdout);
    fprintf(stderr, "cudagrade: serving %u exercise%s. Open %s in a browser; Ctrl-C stops the server.\n",
            course->exercise_count, plural(course->exercise_count),
            exposure->origin ? exposure->origin : url);
    return door;
}

static int serve(const Options *options) {
    const ServeOptions *own = options->own;
    uint64_t port = DEFAULT_PORT, queue = DEFAULT_QUEUE;
    if (!command_read_number("--port", own->port, 0, UINT16_MAX, &port) ||
        !command_read_number("--queue", own->queue, 1, MAX_QUEUE, &queue))
        return EXIT_BAD_USAGE;
    if (options->cross_check)
        return command_bad_usage("`serve` takes no --cross-check, which would open the GPU to any request");
    g_autoptr(GError) error = NULL;
    g_auto(Exposure) exposure = {0};
    if (!exposure_read(&exposure, own->listen ? own->listen : "127.0.0.1", (unsigned)port, own->url,
                       own->token_file, &error))
        return command_fail(error);
    g_autoptr(Course) course = open_public_course(options, &error);
    g_auto(Machine) machine = {.toolchain = course ? command_find_toolchain(&error) : NULL};
    if (!machine.toolchain || !check_confinement(&exposure, course, machine.toolchain, &error) ||
        !command_choose_device(options, &machine, options->jobs, &error))
        return command_fail(error);
    int door = open_to_requests(options, &exposure, course, queue, &error);
    if (door < 0)
        return command_fail(error);

    g_autofree char *include_folder = command_data_path("exercises");
    Service service = {course, &machine, include_folder, options->device, options->seed, !options->no_cache,
                       NULL};
    service_prepare(&service);
    /* The web server keeps one place to spare. */
    if (!dispatcher_run(&service, door, options->jobs + 1))
        error_machine(&error, "the web server has ended");
    g_ptr_array_unref(service.fingerprints);
    return error ? command_fail(error) : EXIT_OK;
}

const Command command_serve = {.name = "serve",
                               .operands = "",
                               .summary = "Serve the course to a browser, and as a JSON API",
                               .run = serve,
                               .takes = TAKES_COURSE | TAKES_DEVICE | TAKES_JOBS,
                               .own_options = own_options,
                               .own_size = sizeof(ServeOptions),
                               .unlisted = (const char *const[]){"cross-check", NULL}};

#include "harness/runtime/runtime.h"

#include <string.h>

#include "harness/findings/error.h"
#include "harness/findings/progress.h"
#include "harness/runtime/allocations.h"
#include "harness/runtime/graphs/graph.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/repeats.h"
#include "harness/sandbox/scratch.h"

/* Another scratch folder is closed to our separate user, so a program from there is copied. */
static char *reachable_executable(const Program *program, const RunOptions *options, GError **error) {
    if (!options->scratch || strcmp(options->scratch, program->request.scratch) == 0)
        return g_strdup(program->executable);
    g_autofree char *folder = scratch_subfolder(options->scratch, "borrowed", error);
    return folder && scratch_copy(folder, "program", program->executable, error)
               ? g_build_filename(folder, "program", NULL)
               : NULL;
}

/* What a driver reads to learn its machine. */
static const char *const machine_facts[] = {"/proc/cpuinfo", "/proc/meminfo", "/proc/version",
                                            "/sys/devices/system/cpu"};

static GStrv program_environment(const Toolchain *toolchain, const RunOptions *options) {
    GStrv environment = g_environ_setenv(g_strdupv(toolchain->environment), "TMPDIR", ".", TRUE);
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", G_STRINGIFY(SHIM_PROCESSORS), TRUE);
    /* The sanitizer would report only the first piece that a loop reads; see fetches.h. */
    if (options->fetched_bytes)
        environment = g_environ_setenv(environment, "ASAN_OPTIONS", "suppress_equal_pcs=0", TRUE);
    /* Threads that spin would use up the processor time, most of all on a busy machine. */
    return g_environ_setenv(environment, "OMP_WAIT_POLICY", "passive", TRUE);
}

static Sandbox *start_process(const Program *program, const RunOptions *options, const char *folder,
                              GError **error) {
    g_autofree char *executable = reachable_executable(program, options, error);
    if (!executable)
        return NULL;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    /* One name for all, since a driver may print it. */
    g_ptr_array_add(argv, "./a.out");
    for (char *const *argument = options->invocation.arguments; argument && *argument; argument++)
        g_ptr_array_add(argv, *argument);
    g_ptr_array_add(argv, NULL);
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    g_ptr_array_extend(readable, program->request.toolchain->library_paths, NULL, NULL);
    g_ptr_array_add(readable, executable);
    for (size_t i = 0; i < G_N_ELEMENTS(machine_facts); i++)
        g_ptr_array_add(readable, (void *)machine_facts[i]);
    g_auto(GStrv) environment = program_environment(program->request.toolchain, options);

    const RunLimits *limits = &options->limits;
    SandboxCommand command = {.role = SANDBOX_PROGRAM,
                              .executable = executable,
                              .argv = (char *const *)argv->pdata,
                              .environment = environment,
                              .folder = folder,
                              .readable = readable,
                              .limits = {.cpu_seconds = limits->cpu_seconds,
                                         .memory_bytes = limits->memory_mb * MEBIBYTE,
                                         .output_bytes = limits->output_mb * MEBIBYTE,
                                         .file_bytes = limits->output_mb * MEBIBYTE},
                              .with_channel = true,
                              .invocation = options->invocation};
    return sandbox_start(&command, error);
}

/* Serves a call, and notes in its record what it added to the memory. */
static Status serve_and_describe(Runtime *runtime, const ShimMessage *message) {
    const Run *run = runtime->run;
    const GPtrArray *allocations = memory_allocations(run->memory);
    guint calls_before = run->calls->len, allocations_before = allocations->len;
    sandbox_begin_service(runtime->host.sandbox);
    Status status = calls_serve(runtime, message);
    sandbox_end_service(runtime->host.sandbox);
    if (run->calls->len == calls_before)
        return status;
    CallRecord *call = &g_array_index(run->calls, CallRecord, calls_before);
    call->shown_location = runtime->location;
    if (allocations->len > allocations_before && call->kind == CALL_ALLOCATE)
        call->size_bytes = ((Allocation *)allocations->pdata[allocations->len - 1])->size_bytes;
    return status;
}

static uint64_t answer(Runtime *runtime, const ShimMessage *message) {
    runtime->site = site_of(runtime->program, message);
    if (sites_learn(runtime->sites, &runtime->site))
        allocations_rename(runtime);
    runtime->location = sites_location(runtime->sites, &runtime->site);

    switch ((MessageKind)message->kind) {
    case MESSAGE_HELLO:
        if (!runtime->started) {
            runtime->started = module_load(runtime);
            arguments_watch(runtime, message->values[0], message->values[1]);
        }
        return runtime->options->limits.host_steps;
    case MESSAGE_CALL:
        /* The shim always says hello first, so this is something else on its socket. */
        if (!runtime->started)
            return host_give_up(&runtime->host);
        return serve_and_describe(runtime, message);
    case MESSAGE_SIGNAL:
        host_faults_signal(runtime, message);
        break;
    case MESSAGE_SANITIZER:
        host_faults_sanitizer(runtime, message);
        break;
    case MESSAGE_HOST_FREE:
        frees_report_host_free(runtime, message->values[0]);
        break;
    case MESSAGE_OPEN_FAILED:
        files_note_failed_open(runtime, message);
        break;
    case MESSAGE_WANTS_INPUT:
        input_relay(runtime, message->values[0]);
        break;
    case MESSAGE_NO_INPUT:
        return input_note_request(runtime);
    case MESSAGE_WAITS_FOR_KEY:
        return input_answer_wait(runtime);
    case MESSAGE_CLOCK:
        ordering_read_clock(runtime);
        break;
    case MESSAGE_WRONG_RELEASE:
        host_faults_wrong_release(runtime, message);
        break;
    case MESSAGE_NEGATIVE_SIZE:
        host_faults_negative_size(runtime, message);
        break;
    case MESSAGE_FORK_REFUSED:
        findings_advise(runtime->run->findings, "fork-refused", runtime->location,
                        "fork() fails here, because the limit is one process; threads are allowed");
        break;
    case MESSAGE_OUT_OF_STEPS:
        endings_out_of_steps(runtime, message->values[0]);
        break;
    case MESSAGE_AWAITS_THREADS:
        return sandbox_await_sleep(runtime->host.sandbox);
    case MESSAGE_ANSWER:
        break;
    }
    return 0;
}

/* After that the rehearsal can show nothing, and the program may print an error for every element. */
static bool has_used_injected_null(const Runtime *runtime) {
    if (!runtime->injected || !runtime->options->injection->nulls_pointer)
        return false;
    const GArray *calls = runtime->run->calls;
    CallKind latest = g_array_index(calls, CallRecord, calls->len - 1).kind;
    return latest == CALL_COPY || latest == CALL_LAUNCH;
}

/* A program that fails, or whose answer is a file, may have wanted what the machine had run out of. Its word
 * is not taken for that. */
static void blame_shortage(const Runtime *runtime, const char *folder) {
    Run *run = runtime->run;
    if (run->error)
        return;
    const bool may_want_threads = run->status != 0 && strstr(runtime->host.sandbox->output[STREAM_ERR]->str,
                                                             "Resource temporarily unavailable");
    if ((run->status != 0 || runtime->options->invocation.output_file) && scratch_is_full(folder))
        error_machine(&run->error, "the disk that holds %s is full", g_get_tmp_dir());
    else if (may_want_threads && !sandbox_has_room_for_threads())
        error_machine(&run->error, "the machine would not start the program's threads; see `ulimit -u`, or "
                                   "the container's limit on processes");
    if (run->error)
        run->end = RUN_UNDECIDED;
}

static void serve(const Program *program, const RunOptions *options, Run *run, Sandbox *sandbox,
                  const char *folder) {
    g_autoptr(GArray) in_flight = in_flight_new(), unfetched = spans_new();
    g_autoptr(GHashTable) owners = allocations_new_owners(), kernels = g_hash_table_new(NULL, NULL),
                          symbols = g_hash_table_new(NULL, NULL), opted_in = g_hash_table_new(NULL, NULL),
                          unset_copies = g_hash_table_new(NULL, NULL),
                          last_errors = g_hash_table_new(NULL, NULL),
                          current_devices = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) registered = g_ptr_array_new();
    g_autoptr(GArray) unwritten = g_array_new(FALSE, FALSE, sizeof(Unwritten));
    g_autoptr(GString) printed = g_string_new(NULL), asserted = g_string_new(NULL);
    Runtime runtime = {.program = program,
                       .options = options,
                       .run = run,
                       .host = {.sandbox = sandbox},
                       .sites = sites_new(program->request.source),
                       .ordering = ordering_new(),
                       .in_flight = in_flight,
                       .unfetched = unfetched,
                       .graphs = graphs_new(),
                       .known_launches = repeats_new(),
                       .owners = owners,
                       .kernels = kernels,
                       .symbols = symbols,
                       .opted_in_shared_bytes = opted_in,
                       .unset_copies = unset_copies,
                       .last_errors = last_errors,
                       .current_devices = current_devices,

                       .registered = registered,
                       .unwritten = unwritten,
                       .kernel_printed = printed,
                       .kernel_asserted = asserted,
                       .repeats = findings_new()};

    for (ShimMessage message; !has_used_injected_null(&runtime) && host_receive(&runtime.host, &message);)
        host_command(&runtime.host, COMMAND_RETURN, answer(&runtime, &message), 0);
    if (has_used_injected_null(&runtime))
        runtime_end(&runtime, RUN_CUT_SHORT);
    run->started = runtime.started || runtime.ended_by_us;
    endings_explain(&runtime);
    allocations_explain_empty(&runtime);
    files_keep(&runtime, folder);
    blame_shortage(&runtime, folder);
    for (guint i = 0; run->trace && i < run->trace->steps->len; i++) {
        TraceStep *step = run->trace->steps->pdata[i];
        step->awaited = ordering_host_has_awaited(runtime.ordering, step->ticket);
    }

    g_clear_pointer(&runtime.library_handles, g_array_unref);
    sites_free(runtime.sites);
    ordering_free(runtime.ordering);
    graphs_free(runtime.graphs);
    repeats_free(runtime.known_launches);
    findings_free(runtime.repeats);
    g_free(runtime.failure);
    g_free(runtime.latest_failure);
}

Run *run_program(const Program *program, const RunOptions *options) {
    Run *run = g_new0(Run, 1);
    run->end = RUN_UNDECIDED;
    run->findings = findings_new();
    run->aftermath = findings_new();
    run->unset_reads = findings_new();
    run->calls = g_array_new(FALSE, FALSE, sizeof(CallRecord));
    run->whole_launches = g_array_new(FALSE, FALSE, sizeof(Launch));
    run->uploaded_patterns = spans_new();
    run->guessed_meant = spans_new();
    run->guessed_unset = spans_new();
    run->unopened_files = g_array_new(FALSE, FALSE, sizeof(UnopenedFile));
    run->memory = memory_new();
    if (options->tolerates_unset)
        memory_tolerate_unset(run->memory, options->unset_disguise);
    run->trace = options->trace_mb ? trace_new(options->trace_mb) : NULL;
    run->efficiency = efficiency_new();
    /* A fresh folder, so that no run can leave word for the next. */
    g_autofree char *folder = scratch_subfolder(run_scratch(program, options), "run", &run->error);
    Sandbox *sandbox = folder ? start_process(program, options, folder, &run->error) : NULL;
    if (sandbox) {
        run->layers = sandbox->layers;
        progress_describe(PROGRESS_OF_HOST_CODE);
        serve(program, options, run, sandbox, folder);
    }
    if (!run->started && options->machine_can_start) {
        g_clear_error(&run->error);
        error_unmodelled(
            &run->error,
            "the program ends or hangs before the CUDA runtime has started, although other programs "
            "start here; look for huge global arrays, or for code that runs before main");
    }
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        run->output[stream] =
            sandbox ? g_string_new_len(sandbox->output[stream]->str, (gssize)sandbox->output[stream]->len)
                    : g_string_new(NULL);
    run->unset_reached_host = options->tolerates_unset && memory_tolerance(run->memory)->reached_host;
    if (sandbox && sandbox->relayed_input)
        run->relayed_input = g_byte_array_free_to_bytes(g_steal_pointer(&sandbox->relayed_input));
    sandbox_free(sandbox);
    return run;
}

void run_free(Run *run) {
    if (!run)
        return;
    g_clear_error(&run->error);
    findings_free(run->findings);
    findings_free(run->aftermath);
    findings_free(run->unset_reads);
    g_free(run->refusal);
    g_free(run->stopping_failure);
    g_free(run->refused_file);
    for (guint i = 0; i < run->unopened_files->len; i++)
        g_free(g_array_index(run->unopened_files, UnopenedFile, i).name);
    g_array_unref(run->unopened_files);
    g_clear_pointer(&run->output_file, g_bytes_unref);
    g_clear_pointer(&run->written_files, g_hash_table_unref);
    g_clear_pointer(&run->relayed_input, g_bytes_unref);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        g_string_free(run->output[stream], TRUE);
    g_array_unref(run->calls);
    g_array_unref(run->whole_launches);
    g_array_unref(run->uploaded_patterns);
    g_array_unref(run->guessed_meant);
    g_array_unref(run->guessed_unset);
    trace_free(run->trace);
    efficiency_free(run->efficiency);
    memory_free(run->memory);
    g_free(run->variable_addresses);
    g_clear_pointer(&run->textures, g_array_unref);
    g_free(run);
}

const char *run_lacked_file(const Run *run) {
    return run->refused_file || run->unopened_files->len == 0
               ? run->refused_file
               : g_array_index(run->unopened_files, UnopenedFile, 0).name;
}

Invocation run_repetition(const Run *run, Invocation invocation) {
    if (run->relayed_input)
        invocation.input = run->relayed_input;
    invocation.passes_streams_through = false;
    return invocation;
}

unsigned run_count_calls(const Run *run, CallKind kind) {
    unsigned count = 0;
    for (guint i = 0; i < run->calls->len; i++)
        count += g_array_index(run->calls, CallRecord, i).kind == kind;
    return count;
}

bool run_attempted_work(const Run *run) {
    return run_count_calls(run, CALL_LAUNCH) > 0 &&
           (run_count_calls(run, CALL_ALLOCATE) > 0 || run->has_device_variables);
}

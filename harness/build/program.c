#include "harness/build/program.h"

#include <string.h>
#include <sys/stat.h>

#include "harness/build/diagnostics.h"
#include "harness/build/fast_build.h"
#include "harness/build/flags.h"
#include "harness/build/tampering.h"
#include "harness/build/trim/trim.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

#define TOOL_OUTPUT_BYTES (64 * MEBIBYTE)
#define TOOL_FILE_BYTES (512 * MEBIBYTE)

/* A file that needs longer gains little, and one that never ends should not take the whole limit twice. */
#define FAST_BUILD_CPU_SECONDS 10

static const char known_good[] =
    "#include <iostream>\n#include <vector>\n"
    "__global__ void set(int *p) { *p = 1; }\n"
    "int main() { set<<<1, 1>>>(std::vector<int>(1).data()); std::cout << 1; }\n";

typedef struct {
    const BuildRequest *request;
    char *folder;
    char *stem;
    char *built_name;
    Sandbox *compiler;
} Build;

static void build_clear(Build *build) {
    g_free(build->folder);
    g_free(build->stem);
    g_free(build->built_name);
    sandbox_free(build->compiler);
    *build = (Build){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

/* nvcc pastes file names into shell commands, so only a plain one is kept. */
static char *safe_stem(const char *name) {
    return g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_-]{0,60}\\.cu\\z", name, 0, 0)
               ? g_strndup(name, strlen(name) - strlen(".cu"))
               : g_strdup("submission");
}

static bool write_bytes(const char *folder, const char *name, GBytes *bytes, GError **error) {
    g_autoptr(GBytes) text = source_for_compiler(bytes);
    return scratch_write(folder, name, g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);
}

static bool copy_from_shim(const Build *build, const char *name, const char *new_name, GError **error) {
    g_autofree char *path = g_build_filename(build->request->toolchain->shim_folder, name, NULL);
    return scratch_copy(build->folder, new_name, path, error);
}

static bool leaves_room(const Build *build, const char *header, GError **error) {
    g_autofree char *first = g_strndup(header, strcspn(header, "/"));
    if (!strchr(header, '/') ||
        !g_strv_contains((const char *[]){build->built_name, BUILD_PRELUDE, BUILD_SHIM, NULL}, first))
        return true;
    g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                "a folder of headers is called %s, a name that the build needs", first);
    return false;
}

static bool lay_out_files(Build *build, const BuildRequest *request, const char *folder_name,
                          GError **error) {
    const Source *source = request->source;
    build_clear(build);
    build->request = request;
    build->stem = safe_stem(source->name);
    build->built_name = g_strconcat(build->stem, ".cu", NULL);
    build->folder = scratch_subfolder(request->scratch, folder_name, error);
    if (!build->folder)
        return false;
    GHashTableIter headers;
    g_hash_table_iter_init(&headers, source->headers);
    for (void *name, *bytes; g_hash_table_iter_next(&headers, &name, &bytes);)
        if (!leaves_room(build, name, error) || !write_bytes(build->folder, name, bytes, error))
            return false;
    return write_bytes(build->folder, build->built_name, source->bytes, error) &&
           copy_from_shim(build, "prelude.h", BUILD_PRELUDE, error) &&
           copy_from_shim(build, "libshim.a", BUILD_SHIM, error);
}

static SandboxCommand tool_command(const Build *build, const char *const *argv) {
    const BuildRequest *request = build->request;
    return (SandboxCommand){.role = SANDBOX_TOOL,
                            .argv = (char *const *)argv,
                            .environment = request->toolchain->environment,
                            .folder = build->folder,
                            .readable = request->toolchain->tool_paths,
                            .limits = {.cpu_seconds = request->limits.cpu_seconds,
                                       .memory_bytes = request->limits.memory_mb * MEBIBYTE,
                                       .output_bytes = TOOL_OUTPUT_BYTES,
                                       .file_bytes = TOOL_FILE_BYTES}};
}

static Sandbox *run_command(SandboxCommand command, GError **error) {
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv((char **)command.environment), "TMPDIR", ".", TRUE);
    /* Page faults are half the time of nvcc's front end, unless malloc asks for huge pages. */
    environment = g_environ_setenv(environment, "GLIBC_TUNABLES",
                                   "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216", TRUE);
    command.environment = environment;
    Sandbox *tool = sandbox_start(&command, error);
    if (tool)
        sandbox_await_end(tool);
    return tool;
}

static Sandbox *run_tool(const Build *build, const char *const *argv, GError **error) {
    return run_command(tool_command(build, argv), error);
}

static bool succeeded(const Sandbox *tool) {
    return tool->end == SANDBOX_EXITED && tool->status == 0;
}

static const char *log_of(const Sandbox *tool) {
    return tool->output[STREAM_ERR]->str;
}

/* Returns false only if the compiler could not be started. */
static bool compile(Build *build, const BuildRequest *request, GError **error) {
    if (!lay_out_files(build, request, "build", error))
        return false;
    const Toolchain *toolchain = request->toolchain;
    g_auto(GStrv) argv = flags_for_nvcc(toolchain->nvcc, build->built_name, toolchain->fills_locals, NULL);
    build->compiler = run_tool(build, (const char *const *)argv, error);
    return build->compiler != NULL;
}

/* Returns whether it built. Why it did not is for the full build to say. */
static bool compile_fast(Build *build, const BuildRequest *request) {
    const Toolchain *toolchain = request->toolchain;
    if (!fast_build_suits(toolchain, request->source) || !lay_out_files(build, request, "fast-build", NULL))
        return false;
    /* Nothing in the build's own folder may be run, and a separate user may not reach our data folder. */
    g_autofree char *tools = scratch_subfolder(request->scratch, "tools", NULL);
    g_autofree char *script =
        tools ? fast_build_prepare(toolchain, request->source, build->stem, build->folder, tools, NULL)
              : NULL;
    if (!script)
        return false;
    g_autofree char *trimmer = g_build_filename(tools, TRIM_PROGRAM, NULL);
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    g_ptr_array_extend(readable, toolchain->tool_paths, NULL, NULL);
    g_ptr_array_add(readable, trimmer);
    const char *const argv[] = {"/bin/sh", "-c", script, "sh", trimmer, NULL};
    SandboxCommand command = tool_command(build, argv);
    command.environment = toolchain->plan->environment;
    command.readable = readable;
    command.limits.cpu_seconds = MIN(command.limits.cpu_seconds, FAST_BUILD_CPU_SECONDS);
    build->compiler = run_command(command, NULL);
    return build->compiler && succeeded(build->compiler);
}

static void blame_machine(const Sandbox *tool, const char *what, GError **error) {
    g_autofree char *log = g_utf8_make_valid(log_of(tool), (gssize)strnlen(log_of(tool), 600));
    g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "%s: %s", what,
                tool->end == SANDBOX_EXITED ? g_strstrip(log) : "it was stopped before it finished");
}

static bool machine_can_build(const Build *failed, GError **error) {
    Source *source = source_from_text("known-good.cu", known_good);
    BuildRequest request = *failed->request;
    request.source = source;
    g_auto(Build) build = {0};
    /* An error anywhere else could lie in a part of the toolkit that the fast build leaves out. */
    bool started = (diagnostics_start_in_source(log_of(failed->compiler), failed->built_name) &&
                    compile_fast(&build, &request)) ||
                   compile(&build, &request, error);
    source_free(source);
    if (started && !succeeded(build.compiler))
        blame_machine(build.compiler, "this machine cannot build even a correct CUDA program", error);
    return started && succeeded(build.compiler);
}

/* A source can make the compiler say or do the same, so this alone does not show that the machine is at
 * fault. */
static bool seems_short_of_resources(const Sandbox *compiler) {
    return compiler->end == SANDBOX_BLOCKED ||
           g_regex_match_simple("^(?!.*#error)(?! ).*(No space left on device|Disk quota exceeded|^Killed)",
                                log_of(compiler), G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static bool was_stopped_from_outside(const Sandbox *tool) {
    return tool->end == SANDBOX_STARVED || tool->end == SANDBOX_SIGNALLED;
}

static void explain_failure(const Build *build, Findings *findings, GError **error) {
    const Sandbox *compiler = build->compiler;
    if (was_stopped_from_outside(compiler) || scratch_is_full(build->folder)) {
        blame_machine(compiler, "the machine ran short while compiling", error);
        return;
    }
    if (!machine_can_build(build, error))
        return;
    if (seems_short_of_resources(compiler)) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_UNMODELLED,
                    "the compiler twice %s, although other files build here",
                    compiler->end == SANDBOX_BLOCKED ? "waited past the limit for input that never came"
                                                     : "reported a lack of disk space or memory");
        return;
    }
    if (compiler->end == SANDBOX_EXITED) {
        diagnostics_explain(log_of(compiler), build->built_name, build->request->source, findings, error);
        return;
    }
    const BuildLimits *limits = &build->request->limits;
    Finding *finding =
        compiler->end == SANDBOX_OUT_OF_CPU
            ? findings_add(findings, FINDING_RESOURCE_LIMIT, 0,
                           "compiling took more than the limit of %" G_GUINT64_FORMAT " s of processor time",
                           limits->cpu_seconds)
        : compiler->end == SANDBOX_OUT_OF_MEMORY
            ? findings_add(findings, FINDING_RESOURCE_LIMIT, 0,
                           "compiling took more than the limit of %" G_GUINT64_FORMAT " MiB of memory",
                           limits->memory_mb)
            : findings_add(
                  findings, FINDING_RESOURCE_LIMIT, 0, "compiling wrote more than the limit of %d MiB",
                  (int)((compiler->end == SANDBOX_TOO_MUCH_OUTPUT ? TOOL_OUTPUT_BYTES : TOOL_FILE_BYTES) /
                        MEBIBYTE));
    finding_hint(finding, "look for a huge array with an initialiser, or a macro or template that expands "
                          "without end");
}

static LineTable *read_lines(const Build *build, GError **error) {
    const char *const argv[] = {build->request->toolchain->readelf, "--wide", "--debug-dump=decodedline",
                                BUILD_EXECUTABLE, NULL};
    Sandbox *reader = run_tool(build, argv, error);
    LineTable *lines = NULL;
    if (reader && succeeded(reader))
        lines = line_table_parse(reader->output[STREAM_OUT]->str, build->built_name);
    else if (reader && was_stopped_from_outside(reader))
        blame_machine(reader, "readelf cannot read the program's line numbers", error);
    else if (reader) /* inline assembly can spoil them */
        g_set_error_literal(error, CUDAGRADE_ERROR, ERROR_UNMODELLED,
                            "readelf cannot read the program's line numbers");
    sandbox_free(reader);
    return lines;
}

static bool read_module(Program *program, const Build *build, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.ptx", build->folder, build->stem);
    gsize length;
    return g_file_get_contents(path, &program->ptx, &length, error) &&
           (program->module = ptx_parse(program->ptx, length, build->built_name, error));
}

Program *program_build(const BuildRequest *request, Findings *findings, SandboxLayers *layers,
                       GError **error) {
    g_auto(Build) build = {0};
    bool was_fast = compile_fast(&build, request);
    if (!was_fast && !compile(&build, request, error))
        return NULL;
    /* A shortage may pass. */
    if (!succeeded(build.compiler) && seems_short_of_resources(build.compiler) &&
        !compile(&build, request, error))
        return NULL;
    *layers = build.compiler->layers;
    if (!succeeded(build.compiler)) {
        explain_failure(&build, findings, error);
        return NULL;
    }
    diagnostics_advise(log_of(build.compiler), build.built_name, findings);

    Program *program = g_new0(Program, 1);
    program->request = *request;
    program->was_built_fast = was_fast;
    program->folder = g_strdup(build.folder);
    program->built_name = g_strdup(build.built_name);
    program->executable = g_build_filename(build.folder, BUILD_EXECUTABLE, NULL);
    chmod(program->executable, 0755); /* which the sandbox did not let the linker do */
    g_autofree char *host_text = g_strdup_printf("%s/%s.cpp4.ii", build.folder, build.stem);
    program->tampering = tampering_find(host_text);
    program->lines = read_lines(&build, error);
    if (program->lines && read_module(program, &build, error))
        return program;
    program_free(program);
    return NULL;
}

void program_free(Program *program) {
    if (!program)
        return;
    g_free(program->folder);
    g_free(program->built_name);
    g_free(program->executable);
    g_free(program->ptx);
    g_free(program->tampering);
    ptx_module_free(program->module);
    line_table_free(program->lines);
    g_free(program);
}

char *program_compile_again(const Program *program, const char *const *flags, const char *output,
                            GError **error) {
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    const char *const start[] = {program->request.toolchain->nvcc, program->built_name, "--output-file",
                                 output};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_ptr_array_add(argv, (void *)start[i]);
    do
        g_ptr_array_add(argv, (void *)*flags);
    while (*flags++);
    g_auto(Build) build = {.request = &program->request, .folder = g_strdup(program->folder)};
    build.compiler = run_tool(&build, (const char *const *)argv->pdata, error);
    if (build.compiler && !succeeded(build.compiler))
        blame_machine(build.compiler, "nvcc cannot build the program for the GPU", error);
    if (!build.compiler || !succeeded(build.compiler))
        return NULL;
    char *path = g_build_filename(program->folder, output, NULL);
    chmod(path, 0755);
    return path;
}

bool program_probe_sandbox(const Toolchain *toolchain, SandboxLayers *layers, GError **error) {
    char *scratch = scratch_new(error);
    BuildRequest request = {.toolchain = toolchain, .limits = {.cpu_seconds = 10, .memory_mb = 512}};
    g_auto(Build) build = {.request = &request};
    build.folder = scratch ? scratch_subfolder(scratch, "probe", error) : NULL;
    if (build.folder)
        build.compiler = run_tool(&build, (const char *const[]){"/bin/sh", "-c", ":", NULL}, error);
    scratch_remove(scratch);
    if (build.compiler)
        *layers = build.compiler->layers;
    return build.compiler != NULL;
}

#include "harness/build/program.h"

#include <sys/stat.h>

#include "harness/build/blame.h"
#include "harness/build/compilation.h"
#include "harness/build/diagnostics.h"
#include "harness/build/flags.h"
#include "harness/build/tampering.h"
#include "harness/findings/error.h"

static LineTable *read_lines(const Compilation *compilation, GError **error) {
    static const char failure[] = "readelf cannot read the program's line numbers";
    const BuildRequest *request = compilation->request;
    const char *const argv[] = {request->toolchain->readelf, "--wide", "--debug-dump=decodedline",
                                BUILD_EXECUTABLE, NULL};
    g_autoptr(Sandbox) reader = compilation_run_tool(request, compilation->folder, argv, error);
    if (!reader)
        return NULL;
    if (compilation_tool_succeeded(reader))
        return line_table_parse(reader->output[STREAM_OUT]->str, compilation->built_name);
    if (blame_is_outside_stop(reader))
        blame_machine(reader, failure, error);
    else /* inline assembly can spoil them */
        error_unmodelled(error, "%s", failure);
    return NULL;
}

static bool read_module(Program *program, const Compilation *compilation, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.ptx", compilation->folder, compilation->stem);
    gsize length;
    return g_file_get_contents(path, &program->ptx, &length, error) &&
           (program->module = ptx_parse(program->ptx, length, compilation->built_name, error));
}

Program *program_build(const BuildRequest *request, Findings *findings, SandboxLayers *layers,
                       GError **error) {
    g_auto(Compilation) compilation = {0};
    bool was_fast = compilation_try_fast(&compilation, request);
    if (!was_fast && !compilation_run_full(&compilation, request, error))
        return NULL;
    /* A shortage may pass. */
    if (!compilation_tool_succeeded(compilation.compiler) && blame_suspects_shortage(&compilation) &&
        !compilation_run_full(&compilation, request, error))
        return NULL;
    *layers = compilation.compiler->layers;
    if (!compilation_tool_succeeded(compilation.compiler)) {
        blame_failed_build(&compilation, findings, error);
        return NULL;
    }
    diagnostics_advise(compilation_log(&compilation), compilation.built_name, findings);

    Program *program = g_new0(Program, 1);
    program->request = *request;
    program->was_built_fast = was_fast;
    program->folder = g_strdup(compilation.folder);
    program->built_name = g_strdup(compilation.built_name);
    program->executable = g_build_filename(compilation.folder, BUILD_EXECUTABLE, NULL);
    chmod(program->executable, 0755); /* which the sandbox did not let the linker do */
    g_autofree char *host_text = g_strdup_printf("%s/%s.cpp4.ii", compilation.folder, compilation.stem);
    program->tampering = tampering_find(host_text);
    program->lines = read_lines(&compilation, error);
    if (program->lines && read_module(program, &compilation, error))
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
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, program->request.toolchain->nvcc);
    g_strv_builder_add(arguments, program->built_name);
    g_strv_builder_add(arguments, "--output-file");
    g_strv_builder_add(arguments, output);
    for (; *flags; flags++)
        g_strv_builder_add(arguments, *flags);
    g_auto(GStrv) argv = g_strv_builder_end(arguments);
    g_autoptr(Sandbox) nvcc =
        compilation_run_tool(&program->request, program->folder, (const char *const *)argv, error);
    if (!nvcc)
        return NULL;
    if (!compilation_tool_succeeded(nvcc)) {
        blame_machine(nvcc, "nvcc cannot build the program for the GPU", error);
        return NULL;
    }
    char *path = g_build_filename(program->folder, output, NULL);
    chmod(path, 0755);
    return path;
}

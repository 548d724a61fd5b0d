#include "harness/build/compilation.h"

#include <string.h>

#include "harness/build/fast_build.h"
#include "harness/build/flags.h"
#include "harness/build/layout.h"
#include "harness/build/tampering.h"
#include "harness/build/trim/trim.h"
#include "harness/sandbox/scratch.h"

/* A file that needs longer gains little, and one that never ends should not take the whole limit twice. */
#define FAST_BUILD_CPU_SECONDS 10

void compilation_clear(Compilation *compilation) {
    g_clear_pointer(&compilation->folder, g_free);
    g_clear_pointer(&compilation->compiler, sandbox_free);
}

static bool links(const Compilation *compilation) {
    return compilation->unit == recipe_unit(compilation->recipe, 0);
}

static char *object_path(guint index) {
    return g_strdup_printf(BUILD_OBJECTS "/%u.o", index);
}

static bool lay_out_files(Compilation *compilation, const char *folder_name, GError **error) {
    const Recipe *recipe = compilation->recipe;
    compilation_clear(compilation);
    compilation->folder =
        layout_make(recipe, links(compilation) ? folder_name : "unit", compilation->staffs_alone, error);
    if (!compilation->folder || !links(compilation))
        return compilation->folder != NULL;
    for (guint i = 1; i < recipe->units->len; i++) {
        g_autofree char *path = object_path(i);
        GBytes *code = compilation->objects[i].code;
        if (!scratch_write(compilation->folder, path, g_bytes_get_data(code, NULL), g_bytes_get_size(code),
                           error))
            return false;
    }
    g_autofree char *shim = g_build_filename(recipe->request->toolchain->shim_folder, INSTALLED_SHIM, NULL);
    return scratch_copy(compilation->folder, BUILD_SHIM, shim, error);
}

GPtrArray *compilation_flags(const Recipe *recipe, bool staffs_alone) {
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    flags_append(flags, recipe->flags->compile);
    if (staffs_alone || g_hash_table_size(recipe->beside) > 0)
        g_ptr_array_add(flags, g_strdup("-Xcompiler=-idirafter," LAYOUT_BESIDE));
    flags_append(flags, recipe->allowances->compile);
    return flags;
}

GPtrArray *compilation_link_flags(const Recipe *recipe, const char *linker_prefix) {
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    flags_append(flags, recipe->flags->link);
    flags_append(flags, recipe->allowances->link);
    /* The C library's start-up code then calls the entry, whether or not there is a `main`. */
    if (recipe->request->entry)
        g_ptr_array_add(flags, g_strconcat(linker_prefix, "--wrap=main,--defsym=__wrap_main=",
                                           recipe->request->entry, NULL));
    return flags;
}

/* What the first unit is linked with. */
static GPtrArray *link_arguments(const Recipe *recipe, const char *linker_prefix) {
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 1; i < recipe->units->len; i++)
        g_ptr_array_add(arguments, object_path(i));
    g_ptr_array_extend_and_steal(arguments, compilation_link_flags(recipe, linker_prefix));
    return arguments;
}

static SandboxCommand tool_command(const BuildRequest *request, const char *folder, const char *const *argv) {
    return (SandboxCommand){.role = SANDBOX_TOOL,
                            .argv = (char *const *)argv,
                            .environment = request->toolchain->environment,
                            .folder = folder,
                            .readable = request->toolchain->tool_paths,
                            .limits = {.cpu_seconds = request->limits.cpu_seconds,
                                       .memory_bytes = request->limits.memory_mb * MEBIBYTE,
                                       .output_bytes = COMPILATION_OUTPUT_BYTES,
                                       .file_bytes = COMPILATION_FILE_BYTES}};
}

static Sandbox *run_command(SandboxCommand command, GError **error) {
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv((char **)command.environment), "TMPDIR", ".", TRUE);
    /* Page faults are half the time of nvcc's front end, unless malloc asks for huge pages. */
    environment = g_environ_setenv(environment, "GLIBC_TUNABLES",
                                   "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216", TRUE);
    command.environment = environment;
    Sandbox *tool = sandbox_start(&command, error);
    if (!tool)
        return NULL;
    sandbox_await_end(tool);
    /* The signal went to one of its stages, and gcc has deleted the file before the supervisor could see it.
     */
    if (tool->end == SANDBOX_EXITED && tool->status != 0 &&
        g_regex_match_simple("^(?:\\S+: internal compiler error: )?File size limit exceeded",
                             tool->output[STREAM_ERR]->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        tool->end = sandbox_end_at_file_size(command.limits.file_bytes);
    return tool;
}

Sandbox *compilation_run_tool(const BuildRequest *request, const char *folder, const char *const *argv,
                              GError **error) {
    return run_command(tool_command(request, folder, argv), error);
}

GPtrArray *compilation_command(const Compilation *compilation) {
    const Recipe *recipe = compilation->recipe;
    const Toolchain *toolchain = recipe->request->toolchain;
    GPtrArray *argv = flags_for_nvcc((NvccCall){.nvcc = toolchain->nvcc,
                                                .file = compilation->unit->name,
                                                .fills_locals = toolchain->fills_locals,
                                                .is_host_only = !compilation->unit->is_cuda,
                                                .is_relocatable = recipe_is_relocatable(recipe),
                                                .capability = recipe->allowances->capability,
                                                .includes_thrust = compilation->unit->includes_thrust,
                                                .stops_at_object = !links(compilation)});
    g_ptr_array_extend_and_steal(argv, compilation_flags(recipe, compilation->staffs_alone));
    if (links(compilation))
        g_ptr_array_extend_and_steal(argv, link_arguments(recipe, "-Xlinker="));
    return argv;
}

bool compilation_run_full(Compilation *compilation, GError **error) {
    if (!lay_out_files(compilation, "build", error))
        return false;
    g_autoptr(GPtrArray) argv = compilation_command(compilation);
    g_ptr_array_add(argv, NULL);
    compilation->compiler = compilation_run_tool(compilation->recipe->request, compilation->folder,
                                                 (const char *const *)argv->pdata, error);
    return compilation->compiler != NULL;
}

bool compilation_try_fast(Compilation *compilation) {
    const Recipe *recipe = compilation->recipe;
    const BuildRequest *request = recipe->request;
    const Toolchain *toolchain = request->toolchain;
    if (!fast_build_suits(recipe, compilation->unit))
        return false;
    g_autoptr(GPtrArray) flags = compilation_flags(recipe, compilation->staffs_alone);
    g_autoptr(Plan) own_plan = flags->len > 0 ? toolchain_plan(toolchain, flags) : NULL;
    const Plan *plan = flags->len > 0 ? own_plan : toolchain->plan;
    if (!plan || !lay_out_files(compilation, "fast-build", NULL))
        return false;
    /* Nothing in the build's own folder may be run, and a separate user may not reach our data folder. */
    g_autofree char *tools = scratch_subfolder(request->scratch, "tools", NULL);
    g_autoptr(GPtrArray) linked = links(compilation) ? link_arguments(recipe, "-Wl,") : NULL;
    FastBuild build = {recipe, compilation->unit, plan, linked, compilation->folder, tools};
    g_autofree char *script = tools ? fast_build_prepare(&build, NULL) : NULL;
    if (!script)
        return false;
    g_autofree char *trimmer = g_build_filename(tools, TRIM_PROGRAM, NULL);
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    g_ptr_array_extend(readable, toolchain->tool_paths, NULL, NULL);
    g_ptr_array_add(readable, trimmer);
    const char *const argv[] = {"/bin/sh", "-c", script, "sh", trimmer, NULL};
    SandboxCommand command = tool_command(request, compilation->folder, argv);
    command.environment = plan->environment;
    command.readable = readable;
    command.limits.cpu_seconds = MIN(command.limits.cpu_seconds, FAST_BUILD_CPU_SECONDS);
    compilation->compiler = run_command(command, NULL);
    return compilation->compiler && compilation_tool_succeeded(compilation->compiler);
}

static char *output_path(const Compilation *compilation, const char *extension) {
    return g_strconcat(compilation->folder, "/", compilation->unit->stem, extension, NULL);
}

static GBytes *read_output(const Compilation *compilation, const char *extension, GError **error) {
    g_autofree char *path = output_path(compilation, extension);
    char *bytes;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, error) ? g_bytes_new_take(bytes, size) : NULL;
}

bool compilation_collect(const Compilation *compilation, Object *object, GError **error) {
    const Unit *unit = compilation->unit;
    object_clear(object);
    if (!compilation->staffs_alone) {
        g_autofree char *host_text = output_path(compilation, unit->is_cuda ? ".cpp4.ii"
                                                              : g_str_has_suffix(unit->name, ".c") ? ".i"
                                                                                                   : ".ii");
        object->tampering = tampering_find(host_text);
        object->log = g_strdup(compilation_log(compilation));
    }
    return (links(compilation) || (object->code = read_output(compilation, ".o", error))) &&
           (!unit->is_cuda || (object->ptx = read_output(compilation, ".ptx", error)));
}

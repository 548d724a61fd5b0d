#include "grader/doctor/tools.h"

#include <string.h>
#include <unistd.h>

#include "grader/course/oracle_loader.h"
#include "grader/doctor/child.h"
#include "grader/doctor/sample.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

enum { TOOL_SECONDS = 60 };

cJSON *examine_nvcc(const Toolchain *toolchain, const GError *error) {
    if (!toolchain)
        return check_diagnosed("nvcc", "no-nvcc", "%s", error->message);
    g_autofree char *on_path = g_find_program_in_path("nvcc");
    if (!on_path)
        return check_diagnosed("nvcc", "nvcc-not-on-path", "CUDA %s at %s, which is not on PATH",
                               toolchain->version, toolchain->nvcc);
    return check_passed("nvcc", "CUDA %s at %s", toolchain->version, toolchain->nvcc);
}

/* The one that nvcc would look for. */
static char *host_compiler_name(void) {
    const char *chosen = g_getenv("NVCC_CCBIN");
    if (chosen && g_file_test(chosen, G_FILE_TEST_IS_DIR))
        return g_build_filename(chosen, "g++", NULL);
    return g_strdup(chosen ? chosen : "g++");
}

cJSON *examine_host_compiler(const Toolchain *toolchain) {
    g_autofree char *name = toolchain ? g_strdup(toolchain->host_compiler) : host_compiler_name();
    g_autofree char *path = g_find_program_in_path(name);
    if (!path)
        return check_diagnosed("host-compiler", "no-host-compiler", "cannot find %s", name);
    g_auto(Child) version = child_run((const char *const[]){path, "-dumpfullversion", "-dumpversion", NULL},
                                      environ, "/", TOOL_SECONDS);
    if (!version.succeeded)
        return check_diagnosed("host-compiler", "no-host-compiler", "%s does not work: %.300s", path,
                               child_complaint(&version));
    return check_passed("host-compiler", "version %.20s at %s", version.output->str, path);
}

cJSON *examine_temporary_folder(void) {
    static const char script[] = "#!/bin/sh\n";
    g_autoptr(GError) error = NULL;
    char *scratch = scratch_new(&error);
    g_autofree char *path = scratch ? g_build_filename(scratch, "trial", NULL) : NULL;
    bool written = path && g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, &error);
    bool can_run = written && access(path, X_OK) == 0;
    scratch_remove(scratch);
    if (!written)
        return check_diagnosed("temporary-folder", "no-temporary-space", "%s", error->message);
    if (!can_run)
        return check_diagnosed("temporary-folder", "no-temporary-space", "programs in %s may not be run",
                               g_get_tmp_dir());
    return check_passed("temporary-folder", "%s", g_get_tmp_dir());
}

/* Starts a program that every machine has, so that the answer does not depend on nvcc. */
static Sandbox *start_in_sandbox(const char *scratch, GError **error) {
    static const char *const system_paths[] = {"/bin", "/lib", "/lib64", "/usr", "/etc/ld.so.cache"};
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        g_ptr_array_add(readable, (void *)system_paths[i]);
    g_autofree char *folder = scratch_subfolder(scratch, "probe", error);
    SandboxCommand command = {.role = SANDBOX_TOOL,
                              .argv = (char *[]){"/bin/sh", "-c", ":", NULL},
                              .environment = (char *[]){NULL},
                              .folder = folder,
                              .readable = readable,
                              .limits = {.cpu_seconds = 10,
                                         .memory_bytes = 512 * MEBIBYTE,
                                         .output_bytes = MEBIBYTE,
                                         .file_bytes = MEBIBYTE}};
    return folder ? sandbox_start(&command, error) : NULL;
}

cJSON *examine_sandbox(const char *scratch) {
    g_autoptr(GError) error = NULL;
    Sandbox *sandbox = start_in_sandbox(scratch, &error);
    if (!sandbox)
        return check_diagnosed("sandbox", "sandbox-broken", "%s", error->message);
    SandboxLayers layers = sandbox->layers;
    sandbox_free(sandbox);

    g_autoptr(GString) names = g_string_new(NULL);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (layers & 1U << layer)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", sandbox_layer_name(layer));
    return sandbox_confines_files(layers)
               ? check_passed("sandbox", "%s", names->str)
               : check_diagnosed("sandbox", "files-unconfined", "%s, but neither Landlock nor namespaces",
                                 names->str);
}

static void blame_first_finding(const Findings *findings, const char *otherwise, GError **error) {
    g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "a correct program is found faulty: %.300s",
                findings->mistakes->len > 0 ? ((Finding *)findings->mistakes->pdata[0])->message : otherwise);
}

static void run_sample(const Program *program, const Exercise *exercise, GError **error) {
    Run *run = run_program(program, &(RunOptions){.limits = exercise->run_limits});
    run_settle(run);
    if (run->error)
        g_propagate_error(error, g_steal_pointer(&run->error));
    else if (run->findings->mistakes->len > 0 || strcmp(run->output[STREAM_OUT]->str, SAMPLE_RIGHT "\n") != 0)
        blame_first_finding(run->findings,
                            run->output[run->output[STREAM_OUT]->len > 0 ? STREAM_OUT : STREAM_ERR]->str,
                            error);
    run_free(run);
}

/* Under the exercise's limits. */
static void try_sample(const Toolchain *toolchain, const Exercise *exercise, const char *scratch,
                       GError **error) {
    Source *source = source_from_text(SAMPLE_NAME, sample_source);
    Findings *findings = findings_new();
    SandboxLayers layers;
    Program *program = program_build(&(BuildRequest){source, toolchain, scratch, exercise->build_limits},
                                     findings, &layers, error);
    if (program)
        run_sample(program, exercise, error);
    else if (!*error)
        blame_first_finding(findings, "it does not build", error);
    program_free(program);
    findings_free(findings);
    source_free(source);
}

/* By what the compilers say, in the C locale. */
static const char *diagnose_grading(const char *complaint) {
    static const char *const signs[][2] = {
        {"unsupported (GNU|clang) version", "unsupported-host-compiler"},
        {"cannot find \\S*(libasan|-lasan)|libasan\\S*: cannot open", "no-address-sanitizer"},
        {"No space left on device|Disk quota exceeded", "no-temporary-space"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_regex_match_simple(signs[i][0], complaint, G_REGEX_RAW, 0))
            return signs[i][1];
    return "grading-broken";
}

cJSON *examine_grading(const Toolchain *toolchain, const char *data_folder, const char *scratch) {
    g_autofree char *path = g_build_filename(data_folder, "assignments.json", NULL);
    g_autofree char *exercises = g_build_filename(data_folder, "exercises", NULL);
    g_autoptr(GError) error = NULL;
    Course *course = course_read(path, exercises, &error);
    /* The fast build can work where nvcc itself, which explains every compile error, does not. */
    Toolchain without_plan = *toolchain;
    without_plan.plan = NULL;
    if (course && oracle_load(course->exercises, toolchain, exercises, &error))
        try_sample(&without_plan, course->exercises, scratch, &error);
    course_free(course);
    return error ? check_diagnosed("grading", diagnose_grading(error->message), "%s", error->message)
                 : check_passed("grading", "a small program builds and runs right under the checkers");
}

#include "harness/build/toolchain.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/build/flags.h"
#include "harness/findings/error.h"

#define OLDEST_CUDA 12000
#define FIRST_GCC_TO_FILL_LOCALS 120000

static const char *const system_libraries[] = {"/lib",
                                               "/lib64",
                                               "/usr/lib",
                                               "/usr/lib64",
                                               "/usr/local/lib",
                                               "/usr/local/lib64",
                                               "/etc/ld.so.cache",
                                               "/etc/localtime",
                                               "/dev/urandom",
                                               "/dev/random",
                                               NULL};

/* Not all of /usr: a course, with its references, may well live in /usr/src or /usr/local/share. */
static const char *const system_tools[] = {"/bin",
                                           "/usr/bin",
                                           "/usr/libexec",
                                           "/usr/include",
                                           "/usr/local/bin",
                                           "/usr/local/libexec",
                                           "/usr/local/include",
                                           "/etc/alternatives",
                                           "/etc/nvcc.profile",
                                           "/sys/kernel/mm/transparent_hugepage", /* for malloc */
                                           NULL};

static char *find_nvcc(GError **error) {
    const char *chosen = g_getenv("CUDAGRADE_NVCC");
    char *nvcc = g_find_program_in_path(chosen ? chosen : "nvcc");
    if (!nvcc && !chosen)
        nvcc = g_find_program_in_path(CONFIGURED_NVCC);
    if (!nvcc && chosen)
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE,
                    "cannot find nvcc: CUDAGRADE_NVCC names %s, which is not a program", chosen);
    else if (!nvcc)
        g_set_error_literal(error, CUDAGRADE_ERROR, ERROR_MACHINE,
                            "cannot find nvcc, the CUDA compiler; run ./quickstart to install it (no GPU is "
                            "needed), or put it on PATH");
    return nvcc;
}

/* Returns whether it succeeded; `complaint` is its stderr. */
static bool ask(const char *const *argv, GStrv environment, char **complaint) {
    int status;
    return g_spawn_sync("/", (char **)argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                        complaint, &status, NULL) &&
           status == 0;
}

static char *capture(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static int version_part(const char *plan, const char *part) {
    g_autofree char *pattern = g_strdup_printf("__CUDACC_VER_%s__=(\\d+)", part);
    g_autofree char *digits = capture(plan, pattern);
    return digits ? (int)strtol(digits, NULL, 10) : 0;
}

static char *find_in(const char *search_path, const char *program) {
    if (g_path_is_absolute(program))
        return g_find_program_in_path(program);
    g_auto(GStrv) folders = g_strsplit(search_path, ":", 0);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, program, NULL);
        if (g_path_is_absolute(path) && access(path, X_OK) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static GStrv clean_environment(void) {
    g_autofree char *path = g_strconcat(g_getenv("PATH") ? g_getenv("PATH") : "", ":/usr/bin:/bin", NULL);
    GStrv environment = g_environ_setenv(NULL, "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    static const char *const kept[] = {"LD_LIBRARY_PATH", "NVCC_CCBIN"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), TRUE);
    return environment;
}

static void add_all(GPtrArray *paths, const char *const *more) {
    for (; *more; more++)
        g_ptr_array_add(paths, g_strdup(*more));
}

char *toolchain_stamp(const char *path) {
    struct stat status;
    return stat(path, &status) == 0
               ? g_strdup_printf("%jd@%jd", (intmax_t)status.st_size, (intmax_t)status.st_mtime)
               : g_strdup("absent");
}

void toolchain_add_installation(GPtrArray *paths, const char *program) {
    static const char *const parts[] = {"bin",
                                        "lib",
                                        "lib64",
                                        "libexec",
                                        "include",
                                        "nvvm",
                                        "targets",
                                        "compute-sanitizer",
                                        "x86_64-conda-linux-gnu"};
    g_autofree char *real = realpath(program, NULL);
    g_autofree char *bin = g_path_get_dirname(real ? real : program);
    g_autofree char *root = g_path_get_dirname(bin);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_add(paths, g_build_filename(root, parts[i], NULL));
}

static void list_paths(Toolchain *toolchain) {
    add_all(toolchain->library_paths, system_libraries);
    toolchain_add_installation(toolchain->library_paths, toolchain->host_compiler);
    add_all(toolchain->tool_paths, system_libraries);
    add_all(toolchain->tool_paths, system_tools);
    toolchain_add_installation(toolchain->tool_paths, toolchain->nvcc);
    toolchain_add_installation(toolchain->tool_paths, toolchain->host_compiler);
    toolchain_add_installation(toolchain->tool_paths, toolchain->readelf);
}

static bool dry_run(const Toolchain *toolchain, const char *nvcc, char **plan) {
    g_auto(GStrv) argv = flags_for_nvcc(nvcc, PLAN_STEM ".cu", toolchain->fills_locals, "--dryrun");
    return ask((const char *const *)argv, toolchain->environment, plan);
}

/* The first dry run serves, unless it had a flag too many or went through a wrapper that may add its own. */
static void plan_fast_build(Toolchain *toolchain, const char *nvcc, const char *first_plan) {
    g_autofree char *gcc = capture(first_plan, "--gnu_version=(\\d+)");
    toolchain->fills_locals = !gcc || strtol(gcc, NULL, 10) >= FIRST_GCC_TO_FILL_LOCALS;
    g_autofree char *plan = NULL;
    if (g_strcmp0(g_getenv("CUDAGRADE_BUILD"), "full") == 0)
        return;
    if (toolchain->fills_locals && strcmp(nvcc, toolchain->nvcc) == 0)
        toolchain->plan = plan_read(first_plan, toolchain->environment);
    else if (dry_run(toolchain, toolchain->nvcc, &plan))
        toolchain->plan = plan_read(plan, toolchain->environment);
}

/* nvcc's dry run tells where it really lives, behind any wrapper script, and which tools it would use. */
static bool read_plan(Toolchain *toolchain, const char *found, GError **error) {
    /* The plan repeats this folder, and the sandbox may not have the links that lead to it. */
    g_autofree char *folder = g_path_get_dirname(found), *name = g_path_get_basename(found);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *nvcc = g_build_filename(real_folder ? real_folder : folder, name, NULL);
    g_autofree char *plan = NULL;
    toolchain->fills_locals = true;
    bool ran = dry_run(toolchain, nvcc, &plan);
    g_autofree char *home = ran ? capture(plan, "^#\\$ _HERE_=(.+)$") : NULL;
    g_autofree char *search_path = ran ? capture(plan, "^#\\$ PATH=(.+)$") : NULL;
    if (!home || !search_path) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "%s does not work (is g++ installed?): %.300s",
                    found, plan ? g_strstrip(plan) : "it could not be started");
        return false;
    }
    g_autofree char *real_nvcc = g_build_filename(home, "nvcc", NULL);
    toolchain->nvcc = realpath(real_nvcc, NULL);
    int major = version_part(plan, "MAJOR"), minor = version_part(plan, "MINOR");
    toolchain->version = g_strdup_printf("%d.%d.%d", major, minor, version_part(plan, "BUILD"));
    toolchain->cuda_version = major * 1000 + minor * 10;
    const char *chosen = g_getenv("NVCC_CCBIN");
    toolchain->host_compiler = chosen && g_file_test(chosen, G_FILE_TEST_IS_DIR)
                                   ? find_in(chosen, "g++")
                                   : find_in(search_path, chosen ? chosen : "g++");
    toolchain->readelf = find_in(search_path, "readelf");
    g_autofree char *gold = find_in(search_path, "ld.gold");
    toolchain->has_gold = gold != NULL;

    if (toolchain->cuda_version < OLDEST_CUDA)
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE,
                    "%s is CUDA %s; cudagrade needs 12 or later, which ./quickstart installs", nvcc,
                    toolchain->version);
    else if (!toolchain->nvcc || !toolchain->host_compiler || !toolchain->readelf)
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "cannot find %s; ./quickstart installs it",
                    !toolchain->nvcc      ? real_nvcc
                    : !toolchain->readelf ? "readelf (binutils)"
                                          : "g++");
    else {
        plan_fast_build(toolchain, nvcc, plan);
        return true;
    }
    return false;
}

Toolchain *toolchain_find(const char *shim_folder, GError **error) {
    Toolchain *toolchain = g_new0(Toolchain, 1);
    toolchain->shim_folder = g_strdup(shim_folder);
    toolchain->environment = clean_environment();
    toolchain->tool_paths = g_ptr_array_new_with_free_func(g_free);
    toolchain->library_paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *nvcc = find_nvcc(error);
    if (!nvcc || !read_plan(toolchain, nvcc, error)) {
        toolchain_free(toolchain);
        return NULL;
    }
    list_paths(toolchain);
    return toolchain;
}

void toolchain_free(Toolchain *toolchain) {
    if (!toolchain)
        return;
    g_free(toolchain->nvcc);
    g_free(toolchain->version);
    g_free(toolchain->host_compiler);
    g_free(toolchain->readelf);
    plan_free(toolchain->plan);
    g_free(toolchain->shim_folder);
    g_strfreev(toolchain->environment);
    g_ptr_array_unref(toolchain->tool_paths);
    g_ptr_array_unref(toolchain->library_paths);
    g_free(toolchain);
}

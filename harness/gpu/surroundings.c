#include "harness/gpu/surroundings.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "harness/gpu/driver.h"

static bool exists(const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    return access(path, F_OK) == 0;
}

static bool starts_with(const char *folder, const char *name, const char *prefix) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_str_has_prefix(text, prefix);
}

static bool has_card(const char *root) {
    g_autofree char *pattern = g_build_filename(root, "sys/bus/pci/devices/*", NULL);
    glob_t devices = {0};
    glob(pattern, 0, NULL, &devices);
    bool found = false;
    /* NVIDIA's vendor number, and the class of display and 3D controllers. */
    for (size_t i = 0; i < devices.gl_pathc && !found; i++)
        found = starts_with(devices.gl_pathv[i], "vendor", "0x10de") &&
                starts_with(devices.gl_pathv[i], "class", "0x03");
    globfree(&devices);
    return found;
}

/* Returns whether any file matches. One usable match is enough, as a job may hold one card of several. */
static bool look_at_device_files(GpuSurroundings *around, const char *root, const char *name) {
    g_autofree char *pattern = g_build_filename(root, "dev", name, NULL);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    size_t refused = 0, count = files.gl_pathc;
    for (size_t i = 0; i < count; i++)
        refused += access(files.gl_pathv[i], R_OK | W_OK) != 0 && (errno == EACCES || errno == EPERM);
    if (count > 0 && refused == count)
        g_snprintf(around->refused_file, sizeof around->refused_file, "/dev%s",
                   strrchr(files.gl_pathv[0], '/'));
    globfree(&files);
    return count > 0;
}

static bool any_is_set(const char *const *variables) {
    for (; *variables; variables++)
        if (g_getenv(*variables))
            return true;
    return false;
}

#define ANY_IS_SET(...) any_is_set((const char *const[]){__VA_ARGS__, NULL})

GpuSurroundings surroundings_read(const char *root) {
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    GpuSurroundings around = {
        .has_card = has_card(root),
        .has_kernel_module = exists(root, "proc/driver/nvidia") || exists(root, "sys/module/nvidia"),
        .in_container = exists(root, ".dockerenv") || exists(root, "run/.containerenv") ||
                        ANY_IS_SET("KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER"),
        .is_remote = ANY_IS_SET("XRDP_SESSION", "VNCDESKTOP", "X2GO_SESSION", "CHROME_REMOTE_DESKTOP_SESSION",
                                "SSH_CONNECTION"),
        .has_slurm = sbatch != NULL,
        .in_slurm_job = ANY_IS_SET("SLURM_JOB_ID"),
        .job_has_gpu = ANY_IS_SET("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"),
        .visible_devices = g_getenv("CUDA_VISIBLE_DEVICES"),
    };
    around.has_device_files = look_at_device_files(&around, root, "nvidia[0-9]*");
    look_at_device_files(&around, root, "nvidia-uvm");
    look_at_device_files(&around, root, "nvidiactl");
    return around;
}

/* A list that starts with device 0 hides nothing from a machine that has a GPU. */
static bool list_hides_devices(const char *list) {
    return list && strcmp(list, "0") != 0 && !g_str_has_prefix(list, "0,");
}

/* Returns false, with a diagnosis, if we are somewhere that is not meant to have a GPU. */
static bool place_offers_gpu(GpuHealth *health, const GpuSurroundings *around, bool has_library) {
    if (around->in_slurm_job && !around->job_has_gpu)
        return gpu_diagnose(health, CAUSE_JOB_WITHOUT_GPU, "this Slurm job was given no GPU");
    if (around->has_slurm && !around->in_slurm_job && (!around->has_card || *around->refused_file))
        return gpu_diagnose(health, CAUSE_LOGIN_NODE,
                            "this looks like a cluster's login node, which offers no GPU");
    if (around->in_container && (around->has_card || around->has_kernel_module) &&
        !(around->has_device_files && has_library))
        return gpu_diagnose(health, CAUSE_CONTAINER_WITHOUT_GPU,
                            "the machine has an NVIDIA GPU, but this container was started without it");
    return true;
}

void surroundings_explain(GpuHealth *health, int status, const GpuSurroundings *around) {
    bool has_library = status != GPU_NO_LIBRARY && status != DRIVER_STUB_LIBRARY;
    bool found_none = status == DRIVER_NO_DEVICE || status == DRIVER_INVALID_DEVICE;
    if (status == DRIVER_SYSTEM_DRIVER_MISMATCH || status == DRIVER_COMPAT_NOT_SUPPORTED)
        gpu_diagnose(health, CAUSE_DRIVER_MISMATCH,
                     "the NVIDIA driver's library and its kernel module are of different versions");
    else if (!place_offers_gpu(health, around, has_library))
        return;
    else if (status == DRIVER_STUB_LIBRARY)
        gpu_diagnose(health, CAUSE_STUB_DRIVER,
                     "libcuda.so.1 is the toolkit's empty stub, not an NVIDIA driver");
    else if (!has_library)
        gpu_diagnose(health, CAUSE_NO_DRIVER, "no NVIDIA driver is installed%s",
                     around->has_card ? ", although there is an NVIDIA card" : "");
    else if (*around->refused_file && around->is_remote)
        gpu_diagnose(health, CAUSE_REMOTE_SESSION, "this remote session may not open %s",
                     around->refused_file);
    else if (*around->refused_file)
        gpu_diagnose(health, CAUSE_NOT_PERMITTED, "this user may not open %s", around->refused_file);
    else if (status == DRIVER_NOT_PERMITTED)
        gpu_diagnose(health, CAUSE_NOT_PERMITTED, "the driver does not permit this user to use the GPU");
    else if (found_none && list_hides_devices(around->visible_devices))
        gpu_diagnose(health, CAUSE_HIDDEN_BY_VARIABLE,
                     "CUDA_VISIBLE_DEVICES is \"%.100s\", which selects no GPU", around->visible_devices);
    else if (around->has_card && !around->has_kernel_module && !around->has_device_files)
        gpu_diagnose(health, CAUSE_DRIVER_NOT_LOADED,
                     "the NVIDIA driver is installed, but it is not running");
    else if (found_none)
        gpu_diagnose(health, CAUSE_NO_DEVICE, "the NVIDIA driver finds no GPU");
    else
        gpu_diagnose(health, CAUSE_BROKEN, "the NVIDIA driver does not start (%s)",
                     driver_status_name(status));
}

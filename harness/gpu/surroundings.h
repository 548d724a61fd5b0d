/* Explains a driver that will not start, from what the machine says about its GPUs without the driver's help.
 */
#pragma once

#include "harness/gpu/health.h"

typedef struct {
    bool has_card;          /* an NVIDIA GPU is on the PCI bus */
    bool has_kernel_module; /* which a container sees even when it was given no GPU */
    bool has_device_files;
    char refused_file[32]; /* a device file that CUDA needs and we may not open, or "" */
    bool in_container, is_remote;
    bool has_slurm, in_slurm_job, job_has_gpu;
    const char *visible_devices; /* CUDA_VISIBLE_DEVICES, or NULL */
} GpuSurroundings;

/* Reads the environment, and /dev, /proc and /sys under `root`. */
GpuSurroundings surroundings_read(const char *root);

/* Stands for cuInit's status when there is no library to ask. */
enum { GPU_NO_LIBRARY = -1 };

/* The driver gives one status for many causes, so the surroundings decide. */
void surroundings_explain(GpuHealth *health, int status, const GpuSurroundings *around);

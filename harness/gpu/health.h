/* Opens a GPU, and tells the ways apart in which that can fail. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Why a GPU cannot be used, and that cause's name in reports. The doctor has a remedy for each. */
#define GPU_CAUSES(X)                                       \
    X(CAUSE_NONE, "healthy")                                \
    X(CAUSE_NO_DRIVER, "no-driver")                         \
    X(CAUSE_STUB_DRIVER, "stub-driver")                     \
    X(CAUSE_DRIVER_NOT_LOADED, "driver-not-loaded")         \
    X(CAUSE_DRIVER_TOO_OLD, "driver-too-old")               \
    X(CAUSE_DRIVER_MISMATCH, "driver-mismatch")             \
    X(CAUSE_NO_DEVICE, "no-device")                         \
    X(CAUSE_HIDDEN_BY_VARIABLE, "hidden-by-variable")       \
    X(CAUSE_LOGIN_NODE, "login-node")                       \
    X(CAUSE_JOB_WITHOUT_GPU, "job-without-gpu")             \
    X(CAUSE_CONTAINER_WITHOUT_GPU, "container-without-gpu") \
    X(CAUSE_NOT_PERMITTED, "not-permitted")                 \
    X(CAUSE_REMOTE_SESSION, "remote-session")               \
    X(CAUSE_COMPUTE_PROHIBITED, "compute-prohibited")       \
    X(CAUSE_CARD_TOO_OLD, "card-too-old")                   \
    X(CAUSE_BUSY, "gpu-busy")                               \
    X(CAUSE_FULL, "gpu-full")                               \
    X(CAUSE_WRONG_ANSWERS, "wrong-answers")                 \
    X(CAUSE_BROKEN, "gpu-broken")

typedef enum {
#define X(cause, name) cause,
    GPU_CAUSES(X)
#undef X
        CAUSE_COUNT
} GpuCause;

/* The kernel that gpu_open() runs. */
#define GPU_SELF_TEST_KERNEL "cudagrade_self_test"

/* Plain data, so that it can cross a pipe. Whatever could not be learnt is 0. */
typedef struct {
    GpuCause cause;
    char problem[256];  /* one clause, such as "no NVIDIA driver is installed"; empty when healthy */
    int driver_version; /* 13000 */
    int device_count;   /* visible ones */
    char name[128];
    int capability; /* 90 */
    int multiprocessors;
    bool has_managed_memory; /* by attribute */
    uint64_t free_bytes, total_bytes;
} GpuHealth;

static inline bool gpu_is_healthy(const GpuHealth *health) {
    return health->cause == CAUSE_NONE;
}

/* Sets the cause and the problem. Returns false, for the step that has failed. */
bool gpu_diagnose(GpuHealth *health, GpuCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* How long to wait for gpu_open(). */
enum { GPU_OPENING_SECONDS = 60 };

/* Loads the driver, makes the context of one visible device current, and has it compute something.
 * `toolkit_version` is as in Toolchain. A broken driver may hang or crash, so call it in a child. */
GpuHealth gpu_open(int ordinal, int toolkit_version);

/* Runs gpu_open()'s computation again, in the open context. */
bool gpu_computes_right(void);

const char *gpu_cause_name(GpuCause cause);

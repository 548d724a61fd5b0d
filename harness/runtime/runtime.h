/* The state of the runtime model during one run, and the parts that work on it. Private to this folder. */
#pragma once

#include "harness/device/gpu_limits.h"
#include "harness/runtime/host.h"
#include "harness/runtime/run.h"
#include "harness/runtime/sites.h"
#include "harness/runtime/status.h"

#define U64 "%" G_GUINT64_FORMAT

/* What the program has set, and can ask for again. */
typedef struct {
    uint64_t stack_bytes, printf_bytes; /* 0 until set */
    uint64_t persisting_bytes;
    uint32_t device_flags, cache_config;
    bool heap_is_fixed, printf_is_fixed; /* a kernel has used it */
} Settings;

typedef struct Ordering Ordering;
typedef struct Repeats Repeats;

/* main's, and the first that the program read although it was not given. */
typedef struct {
    uint64_t count, list;
    uint64_t missing_index;
    Location missing_location;
} Arguments;

/* GPU memory that the host got to see, although some of it was never written. */
typedef struct {
    const Allocation *allocation;
    Location location;
    uint64_t offset;
    size_t printed_bytes; /* of stdout, until then */
} Unwritten;

typedef struct {
    const Program *program;
    const RunOptions *options;
    Run *run;
    Host host;
    Sites *sites;
    Ordering *ordering;
    GArray *in_flight;
    GArray *unfetched; /* Span; see fetches.h */
    struct Graphs *graphs;
    Repeats *known_launches;
    guint known_step; /* in a rehearsal; see trace_reenact() */

    GHashTable *owners;                /* Allocation * -> Ownership *, for all but the kernels' heap */
    GHashTable *kernels;               /* host address -> PtxFunction * */
    GHashTable *symbols;               /* host address -> the variable's index + 1 */
    GHashTable *opted_in_shared_bytes; /* PtxFunction * -> size */

    GHashTable *unset_copies; /* an allocation's address -> the line that copied unset host values to it */
    uint64_t allocated_bytes, moved_bytes;
    GString *kernel_printed, *kernel_asserted; /* shown when the host next waits */

    size_t registering_unit; /* of the module */
    Settings settings;
    uint64_t texture_destructions;
    GArray *library_handles;  /* see libraries/handles.h; NULL until one is made */
    Allocation *grid_barrier; /* made for the first cooperative launch */

    GHashTable *current_devices;       /* host thread -> int */
    unsigned peers[RUN_MAX_GPUS];      /* the devices that each may reach, a bit for each */
    unsigned pool_peers[RUN_MAX_GPUS]; /* likewise, those whose memory pool it may reach */

    GHashTable *last_errors; /* host thread -> Status */
    /* The latest call that failed through no mistake, and the words for it. `failure` has them from when the
     * program is told until it next does some work, or that call succeeds. */
    const char *failed_call;
    char *latest_failure, *failure;
    Status unseen_fault;          /* a kernel's, until the host next waits */
    Status sticky_error;          /* that fault from then on, until a reset */
    bool refused_allocation;      /* after that fault, so some pointers are stale or unset */
    Status injected_sticky_error; /* reported likewise, but the calls still do their work */
    bool injected;
    bool started; /* the shim has said hello, and the module is loaded */
    bool ended_by_us;

    bool host_memory_damaged; /* by an overrun, so a later crash is an echo */
    bool refused_negative_size;
    Location negative_malloc; /* where the host's own allocation was given one, or 0 */
    bool watches_pages;       /* so a write to shared memory may fault although it is in order */
    unsigned keys_pressed, waits_answered;
    Arguments arguments;
    GPtrArray *registered;     /* Allocation *, live; see registered.h */
    GArray *unwritten;         /* Unwritten */
    Location empty_allocation; /* the last that asked for 0 bytes */
    Findings *repeats;         /* takes the findings that are folded away */

    /* The call being served. */
    const char *name;
    unsigned thread;
    int device;       /* that thread's current one */
    uint64_t busy_ns; /* see ShimMessage */
    const char *why;  /* static: see runtime_refuse() */
    Site site;
    Location location;
    bool mistaken;           /* it has a finding, so a rehearsal hides its failure */
    bool injecting;          /* it is the one that must report failure */
    uint64_t grid_workspace; /* the barrier's address during a cooperative launch, else 0 */
} Runtime;

/* `arguments` are the call's, each widened to 64 bits with unspecified upper bits. */
typedef Status CallHandler(Runtime *runtime, const uint64_t *arguments);

/* Or a later one. It changed the arguments and the statuses of some calls. */
static inline bool runtime_has_cuda_13(const Runtime *runtime) {
    return runtime->program->request.toolchain->cuda_version >= 13000;
}

static inline bool runtime_has_input(const Runtime *runtime) {
    GBytes *input = runtime->options->invocation.input;
    const GByteArray *relayed = runtime->host.sandbox->relayed_input;
    return (input && g_bytes_get_size(input) > 0) || (relayed && relayed->len > 0);
}

/* calls.c */

Status calls_serve(Runtime *runtime, const ShimMessage *message);

/* The present call does no work now, since it only describes a node of a graph. */
void calls_defer(Runtime *runtime);

/* Records a running node as a call of its own. Returns false, having ended the run, past the limit. */
bool calls_record_node(Runtime *runtime, CallKind kind);

/* runtime.c */

/* Adds a finding at the present call and returns it for the caller to complete. `allocation` may be NULL.
 * A repeat, by line or by allocation, is returned too, but not kept. */
Finding *runtime_mistake(Runtime *runtime, FindingId id, const Allocation *allocation, const char *format,
                         ...) G_GNUC_PRINTF(4, 5);

/* Likewise for a use after free. `user` and `verb` begin its message, as in "the host reads". */
Finding *runtime_use_after_free(Runtime *runtime, const Allocation *allocation, const char *user,
                                const char *verb);

/* Fails the present call where that is no mistake in itself. `why` is static, and completes "cudaSetDevice
 * fails:". */
Status runtime_refuse(Runtime *runtime, Status status, const char *why);

/* Refuses unless `flags` are among `known`. */
Status runtime_check_flags(Runtime *runtime, uint64_t flags, uint32_t known);

/* A size that was negative until it became a size_t. The texts explain one, and mend it. */
static inline bool is_negative_size(uint64_t size_bytes) {
    return (int64_t)size_bytes < 0;
}

#define NEGATIVE_SIZE_CAUSE "an int overflows, and turns negative, when a product passes 2147483647"
#define NEGATIVE_SIZE_REPAIR                                                                              \
    "make the first factor a size_t, as in `size_t count = (size_t)rows * columns`, and check that each " \
    "factor is set"

/* If the size is negative, makes the finding say so. Returns whether it was. */
bool runtime_explain_size(Finding *finding, uint64_t size_bytes);

/* Reports a pointer argument, such as "its destination", that leads nowhere. */
Status runtime_bad_pointer(Runtime *runtime, const char *role, uint64_t address);

/* Reads host memory through such an argument. Returns false, having reported it, if it leads nowhere. */
bool runtime_get(Runtime *runtime, const char *role, uint64_t address, void *bytes, size_t size);

/* Stores a call's result through one of its pointer arguments. */
Status runtime_put(Runtime *runtime, uint64_t address, const void *bytes, size_t size);
#define RUNTIME_PUT(runtime, address, type, value) runtime_put(runtime, address, &(type){value}, sizeof(type))

/* Counts bytes that we copy or fill for the program. Returns false, having ended the run, past its limit. */
bool runtime_afford(Runtime *runtime, uint64_t size_bytes);

/* These end the run as RUN_UNDECIDED. The first takes the error; `what` completes "line 7 uses". */
Status runtime_undecided(Runtime *runtime, GError *error);
Status runtime_unmodelled(Runtime *runtime, const char *what);

/* Stops the process. Only the first ending counts. */
void runtime_end(Runtime *runtime, RunEnd end);

/* allocations.c */

CallHandler call_malloc, call_malloc_async, call_malloc_from_pool, call_malloc_managed, call_malloc_host,
    call_host_alloc, call_malloc_pitch, call_malloc_3d, call_host_get_device_pointer, call_host_get_flags,
    call_pointer_get_attributes;

/* Once the run has ended: a refused allocation is no mistake unless the program went on to use it. */
void allocations_excuse_refusals(Runtime *runtime);

/* arrays.c */

CallHandler call_malloc_array, call_malloc_3d_array, call_array_get_info, call_get_channel_description,
    call_memcpy_to_array, call_memcpy_from_array, call_memcpy_between_arrays, call_memcpy_2d_to_array,
    call_memcpy_2d_from_array, call_memcpy_2d_between_arrays;

/* textures.c */

CallHandler call_create_texture, call_create_surface, call_destroy_texture;

/* registered.c */

CallHandler call_host_register, call_host_unregister;

/* hints.c */

CallHandler call_prefetch, call_prefetch_to_location, call_advise, call_advise_on_location, call_attach,
    call_stream_set_attribute, call_stream_get_attribute;

/* input.c */

/* The program waits for up to `size` bytes of our own stdin. */
void input_relay(Runtime *runtime, uint64_t size);

/* Its stdin has turned out empty. Returns whether to press Enter for it. */
bool input_note_request(Runtime *runtime);

/* It loops on the end of that input. Returns likewise, or ends the run if Enter is not the key. */
bool input_answer_wait(Runtime *runtime);

/* Once the run has ended. */
void input_settle(Runtime *runtime);

/* arguments.c */

void arguments_watch(Runtime *runtime, uint64_t count, uint64_t list);

/* Returns false if the address is not that of a missing argument. */
bool arguments_note_access(Runtime *runtime, uint64_t address);

/* Puts a crash on a null pointer down to a missing argument, if one was read. */
void arguments_explain(const Runtime *runtime, Finding *crash);

/* unwritten.c */

/* The host can now see that part of the allocation. */
void unwritten_note(Runtime *runtime, const Allocation *allocation, Span span, Location location);

/* Once the run has ended, advises if it printed any of it. */
void unwritten_advise(Runtime *runtime);

/* frees.c */

CallHandler call_free, call_free_async, call_free_host, call_free_array, call_device_reset;

/* The host's own free or delete was given a device address. */
void frees_report_host_free(Runtime *runtime, uint64_t address);
void frees_report_leaks(Runtime *runtime);

/* copies.c */

CallHandler call_memcpy, call_memcpy_async, call_memcpy_2d, call_memcpy_2d_async, call_memcpy_to_symbol,
    call_memcpy_to_symbol_async, call_memcpy_from_symbol, call_memcpy_from_symbol_async, call_memset,
    call_memset_async, call_memset_2d, call_memset_2d_async, call_memcpy_3d, call_memcpy_3d_async,
    call_memset_3d, call_memset_3d_async;

/* unset.c */

/* As allocation_write(), but a word that the host never set stays unset. */
void unset_upload(Runtime *runtime, Allocation *target, uint64_t to, const uint8_t *bytes, uint64_t size);

/* Adds to a kernel's finding the copy that left its value unset, if there was one. Returns false, having
 * ended the run, if the value may have been set after all. */
bool unset_explain(Runtime *runtime, Finding *finding);

/* module.c */

CallHandler call_register_function, call_register_variable, call_register_managed_variable,
    call_end_registration, call_get_symbol_address, call_get_symbol_size;

/* Places the variables. Returns false, having ended the run, if they do not fit. */
bool module_load(Runtime *runtime);

/* The addresses of the variables on the current device. */
const uint64_t *module_variables(const Runtime *runtime);

/* NULL unless the host address stands for one of the program's kernels. */
const PtxFunction *module_kernel(const Runtime *runtime, uint64_t address);

/* NULL, with a finding, unless the host address stands for a __device__ or __constant__ variable. */
Allocation *module_symbol(Runtime *runtime, uint64_t address);

/* launches.c */

CallHandler call_launch_kernel, call_function_get_attributes, call_function_set_attribute,
    call_function_set_hint;

/* Runs a launch that has been checked. `parameters` takes the place of its own, and may be changed. */
Status launches_start(Runtime *runtime, Launch *launch, uint8_t *parameters, uint64_t stream);

Status launches_refusal_status(const Runtime *runtime);
uint64_t launches_max_dynamic_shared_bytes(const Runtime *runtime, const PtxFunction *kernel);

/* For a call that is given something else where it needs a kernel. */
Status launches_refuse_function(Runtime *runtime);

/* ordering.c */

CallHandler call_stream_create, call_stream_create_with_flags, call_stream_destroy, call_stream_synchronize,
    call_stream_wait_event, call_event_create, call_event_create_with_flags, call_event_destroy,
    call_event_record, call_event_synchronize, call_event_elapsed_time, call_device_synchronize,
    call_stream_get_flags, call_stream_get_priority, call_stream_create_with_priority, call_stream_query,
    call_event_query, call_event_record_with_flags, call_host_function;

/* occupancy.c */

CallHandler call_occupancy, call_launch_cooperative_kernel;

/* queries.c */

enum { MULTIPROCESSORS = 4, MULTIPROCESSOR_THREADS = 1024, MULTIPROCESSOR_BLOCKS = 16 };
enum { GREATEST_STREAM_PRIORITY = -5 };
enum { MAX_PERSISTING_BYTES = 768 << 10, MAX_POLICY_WINDOW_BYTES = 128 << 20 };

CallHandler call_get_zero, call_get_device_properties, call_device_get_attribute, call_memory_get_info,
    call_get_version, call_stream_priority_range;

/* settings.c */

enum { LAST_CACHE_CONFIG = 3 }; /* cudaFuncCache */

CallHandler call_device_get_limit, call_device_set_limit, call_get_device_flags, call_set_device_flags,
    call_get_cache_config, call_set_cache_config;

void settings_reset(Runtime *runtime);

/* pools.c */

CallHandler call_get_memory_pool, call_tune_memory_pool, call_pool_set_access, call_pool_get_access;

/* Refuses a handle that is no pool's. */
Status pools_find(Runtime *runtime, uint64_t pool, int *device);

/* files.c */

void files_note_failed_open(Runtime *runtime, const ShimMessage *message);

/* Once the process has ended. */
void files_keep(Runtime *runtime, const char *folder);

/* endings.c */

/* Decides how the run ended, once the process has. */
void endings_explain(Runtime *runtime);
void endings_report_limit(Runtime *runtime, SandboxEnd end);
void endings_out_of_steps(Runtime *runtime, uint64_t loop_address);

/* host_faults.c */

/* Ends the run, unless the program can go on. */
void host_faults_signal(Runtime *runtime, const ShimMessage *message);
void host_faults_sanitizer(Runtime *runtime, const ShimMessage *message);

void host_faults_wrong_release(Runtime *runtime, const ShimMessage *message);
void host_faults_negative_size(Runtime *runtime, const ShimMessage *message);

typedef struct {
    uint64_t address;
    bool is_write;
    uint64_t instruction; /* its address, if the processor faulted; 0 if the sanitizer saw it coming */
    uint64_t size_bytes;  /* known only to the sanitizer */
} HostAccess;

/* Reports that the host touched a device address. Returns whether the access could be tried again. */
bool host_faults_device_access(Runtime *runtime, HostAccess access);

/* Reports a copy of `size_bytes` that leaves the host buffer which `inspection` describes. */
void host_faults_copy(Runtime *runtime, const ShimMessage *inspection, uint64_t address, uint64_t size_bytes,
                      bool is_write);

/* The record of the call that is being served. */
static inline CallRecord *runtime_call(const Runtime *runtime) {
    return &g_array_index(runtime->run->calls, CallRecord, runtime->run->calls->len - 1);
}

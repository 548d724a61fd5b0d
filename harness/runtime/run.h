/* Runs a built program once, with the harness as its CUDA runtime and its GPU. */
#pragma once

#include "harness/build/program.h"
#include "harness/gpu/gpu.h"
#include "harness/runtime/data_tap.h"
#include "harness/runtime/timeline.h"
#include "harness/runtime/trace.h"
#include "harness/tracer/tracer.h"

typedef struct {
    uint64_t host_steps; /* basic blocks of the student's host code */
    uint64_t cpu_seconds;
    uint64_t memory_mb;
    uint64_t device_memory_mb;
    uint64_t output_mb;
    uint64_t cuda_calls;
    uint64_t thread_steps; /* instructions by one GPU thread in one launch */
    uint64_t kernel_steps; /* in all launches together; see LaunchLimits */
    uint64_t gpu_seconds;  /* one launch on a real GPU, before the watchdog stops it */
    uint64_t gpus;         /* virtual ones; 0 counts as 1 */
} RunLimits;

enum { RUN_MAX_INPUT_MB = 1024, RUN_MAX_GPUS = 8 };

typedef enum { CALL_OTHER, CALL_ALLOCATE, CALL_COPY, CALL_LAUNCH, CALL_WAIT, CALL_FREE } CallKind;

typedef struct {
    const char *name; /* static */
    CallKind kind;
    uint64_t site;     /* stands for the whole call stack; the same in every run of one program */
    Location location; /* the innermost in the student's files or, if there is none, in the staff's */
    bool is_staffs;    /* it is written in a staff's file, whoever called that */
    bool can_fail;     /* a real GPU could make this call fail through no fault of the program */
    bool has_failed;   /* by itself, and not because we made it */
    size_t printed_bytes[STREAM_COUNT]; /* before the call */

    /* For showing. */
    Location shown_location; /* the one that the student would look at */
    uint64_t size_bytes;     /* allocated, copied or filled */
    const char *kernel;      /* the program's */
    uint64_t blocks, threads;
} CallRecord;

/* Makes the first call from one site report failure, although it does its work. */
typedef struct {
    uint64_t site;
    bool nulls_pointer; /* an allocation also hands back NULL */
} Injection;

typedef struct {
    RunLimits limits;
    Invocation invocation;
    const char *scratch; /* where it runs; NULL for where the program was built */
    /* An unset value is a finding only if it decides a branch or an address. See Run.unset_reads. */
    bool tolerates_unset;
    uint32_t unset_disguise;   /* unless 0, what every unset word then holds when the host gets to see it */
    const Findings *inherited; /* leaks at its lines are reported apart from the others; may be NULL */
    bool keeps_warps_in_step;  /* see LaunchOptions */
    bool may_hurry;            /* likewise */
    bool runs_backwards;       /* likewise */
    Technique spoiled;         /* likewise; such a run must have no `gpu` */
    Observer observer;         /* of every launch, besides the run's own; may be empty */
    Tracer *tracer;            /* the run is cut short once it is done; may be NULL */
    Timeline *timeline;        /* is given the copies and launches; may be NULL */
    uint64_t *fetched_bytes;   /* counts what the host takes from the device; may be NULL */
    uint64_t trace_mb;         /* unless 0, a trace of up to so much data is kept */
    const DataTap *tap;        /* may be NULL */
    unsigned uncredited_libraries; /* their work counts as the host's; see libraries/credit.h */
    bool has_other_clocks; /* launches seem to take far longer, which shows what in an output is a time */
    Gpu *gpu;              /* may be NULL */
    const GpuPool *pool;   /* without `gpu`, it takes just the launches that are too large; may be NULL */
    /* For studying how the program reacts: no kernel checkers, and its own mistakes report success. */
    bool rehearsal;
    const Trace *known; /* a rehearsal copies a launch from here instead of repeating it; may be NULL */
    const Injection *injection; /* may be NULL */

    /* What running_start() has learnt from other runs. */
    bool machine_can_start;       /* so a program that does not start is itself the cause */
    const GArray *meant_patterns; /* Span: where the pattern of unset locals is the program's data; or NULL */
} RunOptions;

static inline const char *run_scratch(const Program *program, const RunOptions *options) {
    return options->scratch ? options->scratch : program->request.scratch;
}

typedef enum {
    RUN_EXITED,    /* by itself, with `status` */
    RUN_ABORTED,   /* by itself: abort(), a failed assert or an uncaught exception */
    RUN_CRASHED,   /* with a finding */
    RUN_CUT_SHORT, /* at a limit, with a finding; or in a rehearsal, once it has used an injected NULL */
    RUN_UNDECIDED, /* `error` says why */
} RunEnd;

typedef struct {
    char *name; /* as the program gave it, but valid UTF-8 */
    Location location;
    bool is_write;
} UnopenedFile;

/* The first read of a stdin that had nothing in it. */
typedef struct {
    bool was_made;
    bool is_pause; /* its work was over by then, or had failed, and it only went on to its end */
    Location location;
    guint calls_before, findings_before;
} InputRequest;

/* Borrows the program. */
typedef struct {
    RunEnd end;
    bool started; /* it got as far as the shim's first message */
    int status;   /* as a shell would give it */
    GError *error;
    Findings *findings;
    /* How it ended: an abort, or leaks. After the program has stopped on a check of its own these are
     * echoes, so they are kept apart. */
    Findings *aftermath;
    char *refusal; /* the first call that failed through no mistake that we know of, or NULL */
    /* Such a failure, if the program stopped on its own check of it: the call, its line and why. Or NULL. */
    char *stopping_failure;
    InputRequest input_request;
    /* The first file that the sandbox may have refused it, or NULL; one that is merely missing is not. The
     * name is the program's own text. */
    char *refused_file;
    Location refused_file_location;
    GArray *unopened_files; /* UnopenedFile: refused or missing */
    unsigned launch_count;  /* those that ran */
    bool too_large;         /* a launch was, to simulate */
    GArray *whole_launches; /* Launch, without its parameters: such launches that the GPU took over */
    double whole_seconds;   /* that those took */
    bool was_told_of_error;
    bool data_went_astray; /* a copy or launch was refused or cut short, so later missing data is an echo */
    bool has_device_variables;
    bool has_threads; /* more than one made runtime calls */
    bool kernel_used_memory;
    Location library_uses[LIBRARY_COUNT]; /* where the student's own code first had each compute something */
    Location
        result_given_to_library; /* with a trace: where an uncredited one first read what a kernel wrote */
    uint64_t kernel_steps;       /* as if every launch had run, repeats too */
    GArray *uploaded_patterns;   /* Span: fresh memory that was given the pattern of unset locals */
    GArray *guessed_meant, *guessed_unset; /* Span: what it took that for, without `meant_patterns` */
    SandboxLayers layers;
    GString *output[STREAM_COUNT];
    GBytes *output_file;       /* NULL unless it was asked for, and the program left it */
    GHashTable *written_files; /* path -> GBytes; NULL unless they were asked for, and it ended by itself */
    GBytes *relayed_input;     /* what it read of our own stdin; NULL unless it had that */
    /* The `uninitialized-read`s that were tolerated, and whether any unset value came into the host's sight.
     */
    Findings *unset_reads;
    bool unset_reached_host;
    GArray *calls; /* CallRecord */
    DeviceMemory *memory;
    GArray *textures;             /* Texture, by handle; NULL before the first */
    uint64_t *variable_addresses; /* for each device in turn */
    Trace *trace;                 /* NULL unless asked for */
    Efficiency *efficiency;
} Run;

/* The grader calls running_start() instead. */
Run *run_program(const Program *program, const RunOptions *options);
void run_free(Run *run);

/* The file that it was refused or, failing that, the first that it could not open; or NULL. */
const char *run_lacked_file(const Run *run);

/* For running it again on the same input, without our own streams. It borrows from the run. */
Invocation run_repetition(const Run *run, Invocation invocation);

static inline const CallRecord *run_call(const Run *run, guint index) {
    return &g_array_index(run->calls, CallRecord, index);
}

unsigned run_count_calls(const Run *run, CallKind kind);

/* Whether the program had GPU memory, and at least tried to launch a kernel. */
bool run_attempted_work(const Run *run);

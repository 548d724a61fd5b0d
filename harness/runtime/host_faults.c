/* Explains what went wrong in the host code: signals, and AddressSanitizer's reports. */
#include "harness/runtime/runtime.h"

#include <signal.h>
#include <string.h>

#include "harness/findings/error.h"
#include "harness/runtime/in_flight.h"
#include "harness/runtime/registered.h"

#define NULL_REGION_BYTES (1 << 20)
#define STACK_FRAME_REACH (256 * MEBIBYTE)
#define USER_ADDRESS_END (1ULL << 47)

static const char *verb_for(bool is_write) {
    return is_write ? "writes" : "reads";
}

/* Returns whether it is registered memory that was closed to the host, and may now be touched. */
static bool touches_registered(Runtime *runtime, HostAccess access) {
    uint64_t address = registered_translate(runtime, access.address);
    if (address == access.address)
        return false;
    access.address = address;
    return in_flight_host_access(runtime, memory_find_near(runtime->run->memory, address), access);
}

bool host_faults_device_access(Runtime *runtime, HostAccess access) {
    const uint64_t address = access.address;
    const bool is_write = access.is_write;
    const Allocation *allocation = memory_find_near(runtime->run->memory, address);
    g_autofree char *name = allocation ? allocation_describe(allocation) : g_strdup("an address");
    Finding *finding;
    if (registered_host_address(runtime, allocation, address) != address) {
        runtime_unmodelled(runtime, "a kernel's pointer to memory from cudaHostRegister");
    } else if (!allocation || !is_shared_with_host(allocation)) {
        finding = runtime_mistake(runtime, FINDING_HOST_TOUCHES_DEVICE, allocation,
                                  "the host %s %s, which is in the GPU's memory", verb_for(is_write), name);
        finding_label(finding, "crashes here");
        finding_hint(finding, "host code can pass a cudaMalloc pointer around, but not look through it; %s",
                     is_write ? "fill a host array, and send it with cudaMemcpy"
                              : "bring the values into a host variable with cudaMemcpy first");
    } else if (allocation->freed) {
        finding = runtime_use_after_free(runtime, allocation, "the host", verb_for(is_write));
        finding_label(finding, "crashes here");
    } else if (allocation_holds(allocation, address, 1) &&
               in_flight_host_access(runtime, allocation, access)) {
        return true;
    } else {
        finding = runtime_mistake(
            runtime, FINDING_HOST_OVERRUN, allocation,
            "the host %s byte %" G_GINT64_FORMAT " of %s, which holds only " U64 " bytes", verb_for(is_write),
            (int64_t)(address - allocation->address), name, allocation->size_bytes);
        finding_label(finding, "outside the allocation");
        finding_hint(finding,
                     "the size of an allocation is in bytes, and the last index of n elements is n - 1");
        runtime->host_memory_damaged = true;
    }
    return false;
}

static char *describe_buffer(const ShimMessage *inspection, uint64_t address, Location allocation_location) {
    /* Between two variables, the sanitizer names whichever comes next. */
    uint64_t offset = address - inspection->values[INSPECT_START];
    if (g_ascii_isalpha(inspection->name[0]) && offset <= inspection->values[INSPECT_SIZE])
        return g_strdup_printf("`%s`", inspection->name);
    return allocation_location
               ? g_strdup_printf("the host buffer allocated on %s", location_text(allocation_location))
               : NULL;
}

static void report_stale_buffer(Runtime *runtime, Location allocation_location, bool is_write) {
    Finding *finding =
        runtime_mistake(runtime, FINDING_USE_AFTER_FREE, NULL,
                        "this line %s host memory that is no longer there", verb_for(is_write));
    finding_label(finding, "used here");
    finding_relate(finding, allocation_location, "allocated here");
    finding_hint(finding, allocation_location
                              ? "free memory only after its last use"
                              : "a local array ends with its function or block; allocate it with "
                                "malloc, or declare it further out");
}

/* One finding for each buffer, however many lines run past it. */
static Finding *report_overrun(Runtime *runtime, const ShimMessage *inspection, uint64_t address,
                               char *action) {
    Location allocation_location = site_of(runtime->program, inspection).locations[0];
    g_autofree char *name = describe_buffer(inspection, address, allocation_location);
    Allocation buffer = {.address = inspection->values[INSPECT_START],
                         .size_bytes = inspection->values[INSPECT_SIZE],
                         .location = allocation_location};
    Finding *finding =
        name ? runtime_mistake(runtime, FINDING_HOST_OVERRUN, &buffer,
                               "%s %s, which holds only " U64 " bytes", action, name, buffer.size_bytes)
             : runtime_mistake(runtime, FINDING_HOST_OVERRUN, NULL, "this line reaches outside a host array");
    finding_label(finding, "outside the buffer");
    runtime->host_memory_damaged = true;
    g_free(action);
    return finding;
}

void host_faults_copy(Runtime *runtime, const ShimMessage *inspection, uint64_t address, uint64_t size_bytes,
                      bool is_write) {
    if (inspection->values[INSPECT_IS_FREED]) {
        report_stale_buffer(runtime, site_of(runtime->program, inspection).locations[0], is_write);
        return;
    }
    Finding *finding =
        report_overrun(runtime, inspection, address,
                       g_strdup_printf("%s %s " U64 " bytes %s", runtime->name, verb_for(is_write),
                                       size_bytes, is_write ? "to" : "from"));
    if (!runtime_explain_size(finding, size_bytes))
        finding_hint(finding,
                     "the host buffer must hold all that is copied; sizes are in bytes, and a pointer is "
                     "passed without `&`");
}

static void report_bad_access(Runtime *runtime, const ShimMessage *message) {
    uint64_t address = message->values[SANITIZER_ADDRESS], size = message->values[SANITIZER_SIZE];
    bool is_write = message->values[SANITIZER_IS_WRITE];
    ShimMessage inspection;
    HostAccess access = {.address = address, .is_write = is_write, .size_bytes = size};
    if (is_device_address(address)) {
        host_faults_device_access(runtime, access);
    } else if (touches_registered(runtime, access) || arguments_note_access(runtime, address) ||
               !host_inspect(&runtime->host, address, MAX(size, 1), &inspection)) {
        return;
    } else if (strstr(message->name, "use-after")) {
        report_stale_buffer(runtime, site_of(runtime->program, &inspection).locations[0], is_write);
    } else {
        int64_t offset = (int64_t)(address - inspection.values[INSPECT_START]);
        bool is_element = size > 0 && size <= sizeof(double) && offset % (int64_t)size == 0;
        Finding *finding = report_overrun(runtime, &inspection, address,
                                          g_strdup_printf("the host %s %s %" G_GINT64_FORMAT " of",
                                                          verb_for(is_write), is_element ? "element" : "byte",
                                                          is_element ? offset / (int64_t)size : offset));
        /* The C library's functions on text report a whole string as one access. */
        bool may_end_string =
            (size == 1 || !is_element) && (uint64_t)offset == inspection.values[INSPECT_SIZE];
        finding_hint(finding, "the last index of n elements is n - 1, and malloc's size is in bytes%s",
                     may_end_string
                         ? "; a string needs one byte more than its length, for the '\\0' that ends it"
                         : "");
    }
}

void host_faults_sanitizer(Runtime *runtime, const ShimMessage *message) {
    const char *fault = message->name;
    if (strstr(fault, "param-overlap") || strstr(fault, "mismatch")) {
        findings_advise(runtime->run->findings, "host-undefined-behaviour", runtime->location,
                        "this line has undefined behaviour (%s)", fault);
    } else if (strcmp(fault, "double-free") == 0 || strcmp(fault, "bad-free") == 0) {
        bool twice = fault[0] == 'd';
        Finding *finding =
            runtime_mistake(runtime, twice ? FINDING_DOUBLE_FREE : FINDING_INVALID_FREE, NULL, "%s",
                            twice ? "host memory is freed twice"
                                  : "free or delete is given memory that malloc or new did not return");
        finding_label(finding, "freed here");
        finding_hint(finding,
                     "free only what malloc or new returned, once, with the pointer that it began with");
    } else if (g_regex_match_simple("too-big|out-of-memory|alloc.*overflow", fault, 0, 0)) {
        Finding *finding = runtime_mistake(runtime, FINDING_RESOURCE_LIMIT, NULL,
                                           "the program asks for an impossible amount of memory");
        finding_note(finding, "its size may be negative; " NEGATIVE_SIZE_CAUSE);
        finding_hint(finding, NEGATIVE_SIZE_REPAIR);
        runtime_end(runtime, RUN_CRASHED);
    } else {
        report_bad_access(runtime, message);
    }
}

void host_faults_wrong_release(Runtime *runtime, const ShimMessage *message) {
    static const char *const allocators[] = {"malloc", "new", "new[]"}, *const releasers[] = {
                                                                            "free", "delete", "delete[]"};
    uint64_t made = message->values[0], released = message->values[1];
    if (made < HOST_ALLOCATOR_COUNT && released < HOST_ALLOCATOR_COUNT)
        findings_advise(runtime->run->findings, "mismatched-free", runtime->location,
                        "memory from `%s` is released with `%s`, which is undefined behaviour; use `%s`",
                        allocators[made], releasers[released], releasers[made]);
}

void host_faults_negative_size(Runtime *runtime, const ShimMessage *message) {
    runtime->negative_malloc = runtime->location;
    findings_advise(runtime->run->findings, "call-failed", runtime->location,
                    "%s returns NULL, because it is asked for %" G_GINT64_FORMAT
                    " bytes; " NEGATIVE_SIZE_CAUSE ", so " NEGATIVE_SIZE_REPAIR,
                    message->name, (int64_t)message->values[0]);
}

static void explain_null(const Runtime *runtime, Finding *crash) {
    if (runtime->negative_malloc) {
        finding_relate(crash, runtime->negative_malloc, "this returns NULL, because its size is negative");
        finding_note(crash, NEGATIVE_SIZE_CAUSE);
        finding_hint(crash, NEGATIVE_SIZE_REPAIR);
    }
    arguments_explain(runtime, crash);
}

/* The C++ library names an uncaught exception as it aborts. */
static void explain_exception(const Runtime *runtime, Finding *crash) {
    const GString *errors = runtime->host.sandbox->output[STREAM_ERR];
    const char *last_words = errors->str + errors->len - MIN(errors->len, 300);
    if (strstr(last_words, "std::length_error") || strstr(last_words, "std::bad_array_new_length")) {
        finding_note(crash, "an array or a vector is given an impossible length; " NEGATIVE_SIZE_CAUSE);
        finding_hint(crash, NEGATIVE_SIZE_REPAIR);
    } else if (strstr(last_words, "null not valid") || strstr(last_words, "from null")) {
        arguments_explain(runtime, crash);
    }
}

static void report_abort(Runtime *runtime) {
    Finding *finding = findings_add(runtime->run->aftermath, FINDING_CRASH, runtime->location,
                                    "the program aborts: a failed assert, an uncaught exception or abort()");
    finding_label(finding, "stopped here");
    sites_relate(runtime->sites, &runtime->site, finding);
    finding_hint(finding, "find out why this line gives up; `cudagrade run` shows what the program printed");
    explain_exception(runtime, finding);
}

static void report_crash(Runtime *runtime, const ShimMessage *message) {
    uint64_t number = message->values[SIGNAL_NUMBER], address = message->values[SIGNAL_ADDRESS];
    uint64_t stack = message->values[SIGNAL_STACK_POINTER];
    const char *what = "it uses memory that is not its own";
    const char *hint = "check that each pointer on this line is set, and that each index is in range";
    if (number == SIGFPE) {
        what = "it divides an integer by zero";
        hint = "check the divisor on this line";
    } else if (number == SIGILL || number == SIGTRAP) {
        what = "it reaches code that cannot run";
        hint = "check that every function that promises a value ends with `return`";
    } else if (address < NULL_REGION_BYTES) {
        what = message->values[SIGNAL_IS_WRITE] ? "it writes through a null pointer"
                                                : "it reads through a null pointer";
        hint = "give the pointer its memory before this line; a function that takes a pointer by value sets "
               "only its own copy";
    } else if (address >= USER_ADDRESS_END) {
        what = "it uses a pointer that was never set";
    } else if (address + SHIM_PAGE_BYTES >= stack && address < stack + STACK_FRAME_REACH) {
        if (sandbox_stack_is_cut()) {
            runtime_undecided(runtime,
                              g_error_new_literal(CUDAGRADE_ERROR, ERROR_MACHINE,
                                                  "the program runs out of stack, of which the machine gives "
                                                  "it less than the usual 10 MiB; see `ulimit -Hs`"));
            return;
        }
        const bool is_deep = message->frame_count == SHIM_MAX_FRAMES;
        what = is_deep ? "it runs out of stack, because its calls nest too deeply"
                       : "it runs out of stack, because a local array is too large";
        hint = is_deep
                   ? "check that the recursion reaches its base case; a large local array in it needs malloc"
                   : "the stack holds only a few megabytes, so allocate a large local array with malloc, or "
                     "declare it `static`";
    }
    Finding *finding = runtime_mistake(runtime, FINDING_CRASH, NULL, "the program crashes: %s", what);
    finding_label(finding, "crashes here");
    finding_hint(finding, "%s", hint);
    if (number == SIGSEGV && address < NULL_REGION_BYTES)
        explain_null(runtime, finding);
}

void host_faults_signal(Runtime *runtime, const ShimMessage *message) {
    uint64_t number = message->values[SIGNAL_NUMBER], address = message->values[SIGNAL_ADDRESS];
    HostAccess access = {.address = address,
                         .is_write = message->values[SIGNAL_IS_WRITE],
                         .instruction = message->values[SIGNAL_INSTRUCTION]};
    if (number == SIGSEGV && touches_registered(runtime, access))
        return;
    if (number == SIGSEGV && is_device_address(address)) {
        if (host_faults_device_access(runtime, access))
            return;
    } else if (number == SIGABRT) {
        report_abort(runtime);
    } else if (!runtime->host_memory_damaged) {
        report_crash(runtime, message);
        /* The fault may be meant, and its handler may mend it. */
        if (message->values[SIGNAL_HAS_HANDLER])
            runtime_unmodelled(runtime, "a signal handler to catch a crash");
    }
    runtime->run->status = 128 + (int)(number % NSIG);
    runtime_end(runtime, number == SIGABRT ? RUN_ABORTED : RUN_CRASHED);
}

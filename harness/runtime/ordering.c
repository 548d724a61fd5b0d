#include "harness/runtime/ordering.h"

#include "harness/runtime/devices.h"
#include "harness/runtime/graphs/capture.h"
#include "harness/runtime/in_flight.h"

#define MAX_EVENTS 4096

/* Past the last two, threads or a graph's branches share a stream, which can only let a mistake pass. */
enum { MAX_STREAMS = 256, MAX_THREAD_STREAMS = 64, MAX_BRANCHES = 48 };

/* The streams that the program does not create get a slot when they are first used. Their resolved handles
 * are one of these, plus a device's number in the low byte, plus a thread's or a branch's above that. */
#define HIDDEN_LEGACY (1ULL << 60)
#define HIDDEN_PER_THREAD (2ULL << 60)
#define HIDDEN_BRANCH (3ULL << 60)
#define HIDDEN_KIND(handle) ((handle)&15ULL << 60)

enum { FIRST_HANDLE = 0x1000, MAX_REMEMBERED_HANDLES = 100000 };
enum { FLAG_NON_BLOCKING = 1, FLAG_DISABLE_TIMING = 2, FLAG_INTERPROCESS = 4, EVENT_FLAGS = 7 };

/* Once the host has been busy for so long, work that it has not waited for may well be finished. */
#define WORK_DURATION_NS 200000

/* Made-up but repeatable event times. */
#define MS_PER_TICKET 0.005
#define MS_PER_KERNEL_STEP 1e-6

/* For each stream, the number of its last ticket that is known to be finished. */
struct Clock {
    uint64_t finished[MAX_STREAMS];
};

typedef struct {
    uint64_t number; /* of its ticket, or 0 */
    Location location, innermost;
    bool is_launch;
} TimedWork;

typedef struct {
    uint64_t handle; /* 0 in a free slot */
    bool non_blocking;
    int priority, device;
    PolicyWindow policy_window;
    unsigned devices; /* of all the streams that have had this slot, a bit for each */
    TimedWork timed;  /* its latest since the host last read a clock */
    Clock clock;      /* what will be finished when its last ticket is */
} Stream;

typedef struct {
    bool recorded, timed;
    int device;
    double time_ms;
    uint64_t waits_before;
    Clock clock;
} Event;

typedef struct {
    Location location;
    bool by_reset;
} Destruction;

struct Ordering {
    Stream streams[MAX_STREAMS];
    unsigned stream_count; /* slots ever used */
    GHashTable *events;    /* handle -> Event * */
    GHashTable *destroyed; /* handle -> Destruction * */
    GHashTable *polls;     /* the sites whose last query was told to come back later */
    Clock host;
    uint64_t tickets, handles, waits;
    uint64_t enqueued_ns; /* the host's time at the latest ticket */
    bool clock_was_read;
};

Ordering *ordering_new(void) {
    Ordering *ordering = g_new0(Ordering, 1);
    ordering->stream_count = 1;
    ordering->streams[0] = (Stream){.handle = HIDDEN_LEGACY, .devices = 1};
    ordering->events = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ordering->destroyed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ordering->polls = g_hash_table_new(NULL, NULL);
    ordering->handles = FIRST_HANDLE;
    return ordering;
}

void ordering_free(Ordering *ordering) {
    g_hash_table_unref(ordering->events);
    g_hash_table_unref(ordering->destroyed);
    g_hash_table_unref(ordering->polls);
    g_free(ordering);
}

void ordering_join(const Ordering *ordering, Clock *clock, const Clock *other) {
    for (unsigned i = 0; i < ordering->stream_count; i++)
        clock->finished[i] = MAX(clock->finished[i], other->finished[i]);
}

static const Destruction *destruction_of(const Runtime *runtime, uint64_t handle) {
    return g_hash_table_lookup(runtime->ordering->destroyed, GSIZE_TO_POINTER(handle));
}

static void note_destroyed(Runtime *runtime, uint64_t handle, bool by_reset) {
    if (g_hash_table_size(runtime->ordering->destroyed) < MAX_REMEMBERED_HANDLES)
        g_hash_table_insert(runtime->ordering->destroyed, GSIZE_TO_POINTER(handle),
                            g_memdup2(&(Destruction){runtime->location, by_reset}, sizeof(Destruction)));
}

static Status bad_handle(Runtime *runtime, uint64_t handle, bool is_stream) {
    const char *kind = is_stream ? "a stream" : "an event",
               *creator = is_stream ? "cudaStreamCreate" : "cudaEventCreate";
    const Destruction *end = destruction_of(runtime, handle);
    /* Stands for the handle, so that its later uses are folded in. */
    const Allocation same_handle = {.address = handle};
    Finding *finding =
        runtime_mistake(runtime, FINDING_INVALID_POINTER, end ? &same_handle : NULL,
                        "this call is given %s that %s", kind, end ? "no longer exists" : "does not exist");
    finding_label(finding, end ? "used after it is destroyed" : "never created");
    if (end)
        finding_relate(finding, end->location,
                       end->by_reset ? "this destroys every stream and event" : "destroyed here");
    if (end && end->by_reset)
        finding_hint(finding, "make it anew with %s after cudaDeviceReset, or reset only at the very end",
                     creator);
    else if (end)
        finding_hint(finding, "destroy it once, after its last use");
    else
        finding_hint(finding, "make it with %s before this line", creator);
    return end && end->by_reset && !is_stream ? STATUS_DEVICE_UNINITIALIZED : STATUS_INVALID_HANDLE;
}

/* Usually a destructor that runs after main has reset the device. No harm comes of it. */
static bool is_destroyed_after_reset(Runtime *runtime, uint64_t handle) {
    const Destruction *end = destruction_of(runtime, handle);
    if (end && end->by_reset)
        runtime->why = "cudaDeviceReset has already destroyed every stream and event";
    return end && end->by_reset;
}

uint64_t ordering_resolve(const Runtime *runtime, uint64_t stream_handle) {
    const uint64_t device = (uint64_t)runtime->device;
    if (stream_handle == HANDLE_PER_THREAD ||
        (stream_handle == 0 && runtime->program->has_per_thread_streams))
        return HIDDEN_PER_THREAD | runtime->thread % MAX_THREAD_STREAMS << CHAR_BIT | device;
    return stream_handle <= HANDLE_LEGACY ? HIDDEN_LEGACY | device : stream_handle;
}

static Stream *stream_with(Ordering *ordering, uint64_t resolved_handle) {
    for (unsigned i = 0; i < ordering->stream_count; i++)
        if (ordering->streams[i].handle == resolved_handle)
            return &ordering->streams[i];
    return NULL;
}

/* A slot is reused last, because its next stream inherits its order. */
static Status add_stream(Runtime *runtime, uint64_t handle, Stream **stream) {
    Ordering *ordering = runtime->ordering;
    *stream = ordering->stream_count < MAX_STREAMS ? &ordering->streams[ordering->stream_count++]
                                                   : stream_with(ordering, 0);
    if (!*stream) {
        runtime_unmodelled(runtime, "more than 250 streams at once");
        return STATUS_INVALID_VALUE;
    }
    **stream = (Stream){.handle = handle,
                        .device = runtime->device,
                        .devices = (*stream)->devices | 1U << runtime->device,
                        .clock = (*stream)->clock};
    return STATUS_SUCCESS;
}

static Status find_stream(Runtime *runtime, uint64_t handle, Stream **stream) {
    const uint64_t resolved = ordering_resolve(runtime, handle);
    *stream = stream_with(runtime->ordering, resolved);
    if (*stream)
        return STATUS_SUCCESS;
    return resolved != handle ? add_stream(runtime, resolved, stream) : bad_handle(runtime, handle, true);
}

/* For something that takes its turn in the stream now. */
static Status use_stream(Runtime *runtime, uint64_t handle, Stream **stream) {
    Status status = find_stream(runtime, handle, stream);
    return status ? status : capture_check_work(runtime, handle);
}

static Status find_event(Runtime *runtime, uint64_t handle, Event **event) {
    *event = g_hash_table_lookup(runtime->ordering->events, GSIZE_TO_POINTER(handle));
    return *event ? STATUS_SUCCESS : bad_handle(runtime, handle, false);
}

Status ordering_check_stream(Runtime *runtime, uint64_t handle) {
    return find_stream(runtime, handle, &(Stream *){NULL});
}

Status ordering_check_event(Runtime *runtime, uint64_t handle) {
    return find_event(runtime, handle, &(Event *){NULL});
}

PolicyWindow *ordering_policy_window(Runtime *runtime, uint64_t stream_handle) {
    Stream *stream = NULL;
    return find_stream(runtime, stream_handle, &stream) ? NULL : &stream->policy_window;
}

bool ordering_is_recorded(const Runtime *runtime, uint64_t event_handle) {
    const Event *event = g_hash_table_lookup(runtime->ordering->events, GSIZE_TO_POINTER(event_handle));
    return event && event->recorded;
}

bool ordering_is_legacy(const Runtime *runtime, uint64_t stream_handle) {
    return HIDDEN_KIND(ordering_resolve(runtime, stream_handle)) == HIDDEN_LEGACY;
}

int ordering_device_of(const Runtime *runtime, uint64_t stream_handle) {
    const Stream *stream = stream_with(runtime->ordering, ordering_resolve(runtime, stream_handle));
    return stream ? stream->device : runtime->device;
}

void ordering_reset(Runtime *runtime) {
    Ordering *ordering = runtime->ordering;
    for (unsigned i = 0; i < ordering->stream_count; i++) {
        Stream *stream = &ordering->streams[i];
        if (!stream->handle || HIDDEN_KIND(stream->handle) || stream->device != runtime->device)
            continue;
        note_destroyed(runtime, stream->handle, true);
        stream->handle = 0;
    }
    GHashTableIter events;
    g_hash_table_iter_init(&events, ordering->events);
    for (void *handle, *event; g_hash_table_iter_next(&events, &handle, &event);) {
        if (((const Event *)event)->device != runtime->device)
            continue;
        note_destroyed(runtime, GPOINTER_TO_SIZE(handle), true);
        g_hash_table_iter_remove(&events);
    }
}

/* A device's legacy default stream and its ordinary streams each wait for the other's earlier work. */
static bool are_tied(const Stream *a, const Stream *b) {
    return (HIDDEN_KIND(a->handle) == HIDDEN_LEGACY || HIDDEN_KIND(b->handle) == HIDDEN_LEGACY) &&
           a->device == b->device && !a->non_blocking && !b->non_blocking;
}

bool ordering_waits_implicitly(const Runtime *runtime, uint64_t stream_handle, uint64_t other_handle) {
    const Stream *stream = stream_with(runtime->ordering, ordering_resolve(runtime, stream_handle)),
                 *other = stream_with(runtime->ordering, other_handle);
    return stream && other && are_tied(stream, other);
}

static void follow_earlier_work(Ordering *ordering, Stream *stream) {
    ordering_join(ordering, &stream->clock, &ordering->host);
    for (unsigned i = 0; i < ordering->stream_count; i++)
        if (are_tied(stream, &ordering->streams[i]))
            ordering_join(ordering, &stream->clock, &ordering->streams[i].clock);
}

Clock *ordering_clock_new(void) {
    return g_new0(Clock, 1);
}

Status ordering_note_progress(Runtime *runtime, uint64_t stream_handle, Clock *clock) {
    Stream *stream = NULL;
    Status status = use_stream(runtime, stream_handle, &stream);
    if (status != STATUS_SUCCESS)
        return status;
    follow_earlier_work(runtime->ordering, stream);
    ordering_join(runtime->ordering, clock, &stream->clock);
    return STATUS_SUCCESS;
}

Status ordering_hold_back(Runtime *runtime, uint64_t stream_handle, const Clock *clock) {
    Stream *stream = NULL;
    Status status = find_stream(runtime, stream_handle, &stream);
    if (status == STATUS_SUCCESS)
        ordering_join(runtime->ordering, &stream->clock, clock);
    return status;
}

/* A branch is free for any node that comes after its last work. */
Status ordering_open_branch(Runtime *runtime, const Clock *after, uint64_t *stream_handle) {
    Ordering *ordering = runtime->ordering;
    Stream *branch = NULL;
    uint64_t count = 0;
    bool is_free = false;
    for (unsigned i = 0; i < ordering->stream_count && !is_free; i++) {
        if (HIDDEN_KIND(ordering->streams[i].handle) != HIDDEN_BRANCH)
            continue;
        branch = &ordering->streams[i];
        is_free = branch->clock.finished[i] <= after->finished[i];
        count++;
    }
    if (is_free)
        branch->clock = *after;
    else if (count < MAX_BRANCHES &&
             add_stream(runtime, HIDDEN_BRANCH | count << CHAR_BIT, &branch) != STATUS_SUCCESS)
        return STATUS_INVALID_VALUE;
    branch->non_blocking = true;
    branch->device = runtime->device;
    branch->devices |= 1U << runtime->device;
    ordering_join(ordering, &branch->clock, after);
    *stream_handle = branch->handle;
    return STATUS_SUCCESS;
}

bool ordering_is_in_graph(const Ordering *ordering, Ticket ticket) {
    return HIDDEN_KIND(ordering->streams[ticket.stream].handle) == HIDDEN_BRANCH;
}

Status ordering_follow(Runtime *runtime, uint64_t stream_handle) {
    Stream *stream = NULL;
    Status status = use_stream(runtime, stream_handle, &stream);
    if (status == STATUS_SUCCESS)
        follow_earlier_work(runtime->ordering, stream);
    return status;
}

Status ordering_enqueue(Runtime *runtime, uint64_t stream_handle, Ticket *ticket) {
    Ordering *ordering = runtime->ordering;
    Stream *stream = NULL;
    Status status = use_stream(runtime, stream_handle, &stream);
    if (status != STATUS_SUCCESS)
        return status;
    follow_earlier_work(ordering, stream);
    *ticket = (Ticket){(unsigned)(stream - ordering->streams), ++ordering->tickets};
    stream->clock.finished[ticket->stream] = ticket->number;
    ordering->enqueued_ns = runtime->busy_ns;
    return STATUS_SUCCESS;
}

Status ordering_enqueue_across(Runtime *runtime, uint64_t stream_handle, unsigned devices, Ticket *ticket) {
    Ordering *ordering = runtime->ordering;
    const int own = runtime->device;
    const unsigned others = ordering_is_legacy(runtime, stream_handle) ? devices & ~(1U << own) : 0;
    if (!others)
        return ordering_enqueue(runtime, stream_handle, ticket);
    Clock before = {0};
    for (runtime->device = 0; runtime->device < RUN_MAX_GPUS; runtime->device++)
        if (others & 1U << runtime->device)
            ordering_note_progress(runtime, HANDLE_LEGACY, &before);
    runtime->device = own;
    Status status = ordering_hold_back(runtime, stream_handle, &before);
    status = status ? status : ordering_enqueue(runtime, stream_handle, ticket);
    for (runtime->device = 0; status == STATUS_SUCCESS && runtime->device < RUN_MAX_GPUS; runtime->device++)
        if (others & 1U << runtime->device)
            ordering_hold_back(runtime, HANDLE_LEGACY, &ordering->streams[ticket->stream].clock);
    runtime->device = own;
    return status;
}

void ordering_note_timed(Runtime *runtime, Ticket ticket, bool is_launch) {
    runtime->ordering->streams[ticket.stream].timed =
        (TimedWork){ticket.number, runtime->location, runtime->site.locations[0], is_launch};
}

void ordering_read_clock(Runtime *runtime) {
    Ordering *ordering = runtime->ordering;
    for (unsigned i = 0; i < ordering->stream_count; i++) {
        TimedWork *work = &ordering->streams[i].timed;
        /* The repair then lies inside the function that this line calls. */
        bool is_one_call = work->location == runtime->location;
        if (ordering->clock_was_read && work->number > ordering->host.finished[i])
            findings_advise(
                runtime->run->findings, "timing-without-wait",
                is_one_call ? runtime->site.locations[0] : runtime->location,
                "the clock is read before the host has waited for the %s on %s, so only its start is "
                "timed; call cudaDeviceSynchronize() before this line",
                work->is_launch ? "kernel" : "copy",
                location_text(is_one_call ? work->innermost : work->location));
        work->number = 0;
    }
    ordering->clock_was_read = true;
}

static bool has_awaited_all(const Ordering *ordering, const Clock *clock) {
    for (unsigned i = 0; i < ordering->stream_count; i++)
        if (clock->finished[i] > ordering->host.finished[i])
            return false;
    return true;
}

static void show(Runtime *runtime, OutputStream stream, GString *text) {
    sandbox_print(runtime->host.sandbox, stream, text->str, text->len);
    g_string_truncate(text, 0);
}

/* A wait is when the host learns what the GPU printed, and whether a kernel failed. */
void ordering_wait_for(Runtime *runtime, const Clock *clock) {
    runtime->ordering->waits++;
    ordering_join(runtime->ordering, &runtime->ordering->host, clock);
    in_flight_retire(runtime);
    show(runtime, STREAM_OUT, runtime->kernel_printed);
    show(runtime, STREAM_ERR, runtime->kernel_asserted);
    if (!runtime->sticky_error)
        runtime->sticky_error = runtime->unseen_fault;
}

/* Work is unfinished the first time that a line asks, unless the host has been busy meanwhile, and finished
 * the second. So a loop that polls ends, and a query whose answer is ignored is no wait. */
static Status poll_for(Runtime *runtime, const Clock *clock) {
    Ordering *ordering = runtime->ordering;
    void *site = GSIZE_TO_POINTER(runtime->site.identity + runtime->thread);
    if (!g_hash_table_remove(ordering->polls, site) && !has_awaited_all(ordering, clock) &&
        runtime->busy_ns - ordering->enqueued_ns < WORK_DURATION_NS) {
        g_hash_table_add(ordering->polls, site);
        return runtime_refuse(runtime, STATUS_NOT_READY,
                              "the GPU had not finished, and the host did not wait for it");
    }
    ordering_wait_for(runtime, clock);
    return STATUS_SUCCESS;
}

void ordering_wait(Runtime *runtime, Ticket ticket) {
    ordering_wait_for(runtime, &runtime->ordering->streams[ticket.stream].clock);
}

static void wait_for_devices(Runtime *runtime, unsigned devices) {
    Clock all = {0};
    for (unsigned i = 0; i < runtime->ordering->stream_count; i++)
        if (runtime->ordering->streams[i].devices & devices)
            ordering_join(runtime->ordering, &all, &runtime->ordering->streams[i].clock);
    ordering_wait_for(runtime, &all);
}

void ordering_wait_for_all(Runtime *runtime) {
    wait_for_devices(runtime, UINT_MAX);
}

bool ordering_host_has_awaited(const Ordering *ordering, Ticket ticket) {
    return ticket.number <= ordering->host.finished[ticket.stream];
}

bool ordering_has_unawaited_work(const Ordering *ordering) {
    for (unsigned i = 0; i < ordering->stream_count; i++)
        if (ordering->streams[i].clock.finished[i] > ordering->host.finished[i])
            return true;
    return false;
}

bool ordering_precedes(const Ordering *ordering, Ticket earlier, Ticket later) {
    return earlier.number <= ordering->streams[later.stream].clock.finished[earlier.stream];
}

Status call_device_synchronize(Runtime *runtime, const uint64_t *arguments) {
    (void)arguments;
    wait_for_devices(runtime, 1U << runtime->device);
    return STATUS_SUCCESS;
}

/* (stream *, flags, priority) */
Status call_stream_create_with_priority(Runtime *runtime, const uint64_t *arguments) {
    Stream *stream = NULL;
    Status status = runtime_check_flags(runtime, arguments[1], FLAG_NON_BLOCKING);
    status = status ? status : add_stream(runtime, ++runtime->ordering->handles, &stream);
    if (status != STATUS_SUCCESS)
        return status;
    stream->non_blocking = arguments[1] & FLAG_NON_BLOCKING;
    stream->priority = CLAMP((int)arguments[2], GREATEST_STREAM_PRIORITY, 0);
    return RUNTIME_PUT(runtime, arguments[0], uint64_t, stream->handle);
}

Status call_stream_create_with_flags(Runtime *runtime, const uint64_t *arguments) {
    return call_stream_create_with_priority(runtime, (const uint64_t[]){arguments[0], arguments[1], 0});
}

Status call_stream_create(Runtime *runtime, const uint64_t *arguments) {
    return call_stream_create_with_flags(runtime, (const uint64_t[]){arguments[0], 0});
}

/* (stream, flags *) */
Status call_stream_get_flags(Runtime *runtime, const uint64_t *arguments) {
    Stream *stream = NULL;
    Status status = find_stream(runtime, arguments[0], &stream);
    return status ? status : RUNTIME_PUT(runtime, arguments[1], unsigned, stream->non_blocking);
}

/* (stream, priority *) */
Status call_stream_get_priority(Runtime *runtime, const uint64_t *arguments) {
    Stream *stream = NULL;
    Status status = find_stream(runtime, arguments[0], &stream);
    return status ? status : RUNTIME_PUT(runtime, arguments[1], int, stream->priority);
}

Status call_stream_destroy(Runtime *runtime, const uint64_t *arguments) {
    if (HIDDEN_KIND(ordering_resolve(runtime, arguments[0])) && !ordering_check_stream(runtime, arguments[0]))
        return runtime_refuse(runtime, STATUS_INVALID_HANDLE, "a default stream cannot be destroyed");
    if (is_destroyed_after_reset(runtime, arguments[0]))
        return STATUS_INVALID_HANDLE;
    Stream *stream = NULL;
    Status status = find_stream(runtime, arguments[0], &stream);
    if (status != STATUS_SUCCESS)
        return status;
    stream->handle = 0;
    note_destroyed(runtime, arguments[0], false);
    return STATUS_SUCCESS;
}

/* What a wait for the stream covers. Only the legacy stream's reaches further than what was put into it. */
static Status find_stream_clock(Runtime *runtime, uint64_t handle, const Clock **clock) {
    Stream *stream = NULL;
    Status status = use_stream(runtime, handle, &stream);
    if (status != STATUS_SUCCESS)
        return status;
    if (HIDDEN_KIND(stream->handle) == HIDDEN_LEGACY)
        follow_earlier_work(runtime->ordering, stream);
    *clock = &stream->clock;
    return STATUS_SUCCESS;
}

Status call_stream_synchronize(Runtime *runtime, const uint64_t *arguments) {
    const Clock *clock = NULL;
    Status status = find_stream_clock(runtime, arguments[0], &clock);
    if (status == STATUS_SUCCESS)
        ordering_wait_for(runtime, clock);
    return status;
}

Status call_stream_query(Runtime *runtime, const uint64_t *arguments) {
    const Clock *clock = NULL;
    Status status = find_stream_clock(runtime, arguments[0], &clock);
    return status ? status : poll_for(runtime, clock);
}

/* (stream, function). The shim runs it once this succeeds. It may wake the host, so it counts as a wait. */
Status call_host_function(Runtime *runtime, const uint64_t *arguments) {
    if (!arguments[1])
        return runtime_refuse(runtime, STATUS_INVALID_VALUE, "its function is NULL");
    Status status = ordering_follow(runtime, arguments[0]);
    return status ? status : call_stream_synchronize(runtime, arguments);
}

/* (stream, event, flags) */
Status call_stream_wait_event(Runtime *runtime, const uint64_t *arguments) {
    Stream *stream = NULL;
    Event *event = NULL;
    Status status = use_stream(runtime, arguments[0], &stream);
    status = status ? status : find_event(runtime, arguments[1], &event);
    status = status ? status : runtime_check_flags(runtime, arguments[2], FLAG_EXTERNAL);
    if (status == STATUS_SUCCESS)
        ordering_join(runtime->ordering, &stream->clock, &event->clock);
    return status;
}

/* (event *, flags) */
Status call_event_create_with_flags(Runtime *runtime, const uint64_t *arguments) {
    Ordering *ordering = runtime->ordering;
    bool is_timed = !(arguments[1] & FLAG_DISABLE_TIMING);
    Status status =
        runtime_check_flags(runtime, arguments[1], is_timed ? EVENT_FLAGS & ~FLAG_INTERPROCESS : EVENT_FLAGS);
    if (status != STATUS_SUCCESS)
        return status;
    if (g_hash_table_size(ordering->events) == MAX_EVENTS)
        return runtime_unmodelled(runtime, "more than " G_STRINGIFY(MAX_EVENTS) " events at once");
    Event *event = g_new0(Event, 1);
    event->timed = is_timed;
    event->device = runtime->device;
    g_hash_table_insert(ordering->events, GSIZE_TO_POINTER(++ordering->handles), event);
    return RUNTIME_PUT(runtime, arguments[0], uint64_t, ordering->handles);
}

Status call_event_create(Runtime *runtime, const uint64_t *arguments) {
    return call_event_create_with_flags(runtime, (const uint64_t[]){arguments[0], 0});
}

Status call_event_destroy(Runtime *runtime, const uint64_t *arguments) {
    if (is_destroyed_after_reset(runtime, arguments[0]))
        return STATUS_DEVICE_UNINITIALIZED;
    Event *event = NULL;
    Status status = find_event(runtime, arguments[0], &event);
    if (status != STATUS_SUCCESS)
        return status;
    g_hash_table_remove(runtime->ordering->events, GSIZE_TO_POINTER(arguments[0]));
    note_destroyed(runtime, arguments[0], false);
    return STATUS_SUCCESS;
}

/* (event, stream) */
Status call_event_record(Runtime *runtime, const uint64_t *arguments) {
    Stream *stream = NULL;
    Event *event = NULL;
    Status status = find_event(runtime, arguments[0], &event);
    status = status ? status : use_stream(runtime, arguments[1], &stream);
    if (status != STATUS_SUCCESS)
        return status;
    if (event->device != stream->device && HIDDEN_KIND(stream->handle) != HIDDEN_BRANCH)
        return devices_refuse_pair(runtime, "an event", event->device, "a stream", stream->device);
    follow_earlier_work(runtime->ordering, stream);
    capture_forget_event(runtime, arguments[0]);
    event->recorded = true;
    event->waits_before = runtime->ordering->waits;
    event->clock = stream->clock;
    event->time_ms = (double)++runtime->ordering->tickets * MS_PER_TICKET +
                     (double)runtime->run->kernel_steps * MS_PER_KERNEL_STEP;
    return STATUS_SUCCESS;
}

/* (event, stream, flags) */
Status call_event_record_with_flags(Runtime *runtime, const uint64_t *arguments) {
    Status status = runtime_check_flags(runtime, arguments[2], FLAG_EXTERNAL);
    return status ? status : call_event_record(runtime, arguments);
}

Status call_event_synchronize(Runtime *runtime, const uint64_t *arguments) {
    Event *event = NULL;
    Status status = find_event(runtime, arguments[0], &event);
    if (status == STATUS_SUCCESS)
        ordering_wait_for(runtime, &event->clock);
    return status;
}

Status call_event_query(Runtime *runtime, const uint64_t *arguments) {
    Event *event = NULL;
    Status status = find_event(runtime, arguments[0], &event);
    return status ? status : poll_for(runtime, &event->clock);
}

/* (milliseconds *, start, end) */
Status call_event_elapsed_time(Runtime *runtime, const uint64_t *arguments) {
    Event *start = NULL, *end = NULL;
    Status status = find_event(runtime, arguments[1], &start);
    status = status ? status : find_event(runtime, arguments[2], &end);
    if (status != STATUS_SUCCESS)
        return status;
    if (start->device != end->device)
        return devices_refuse_pair(runtime, "an event", start->device, "another", end->device);
    if (!start->recorded || !end->recorded)
        return runtime_refuse(runtime, STATUS_INVALID_HANDLE, "both events need a cudaEventRecord first");
    if (!start->timed || !end->timed)
        return runtime_refuse(runtime, STATUS_INVALID_HANDLE,
                              "an event that is made with cudaEventDisableTiming has no time");
    Clock both = start->clock;
    ordering_join(runtime->ordering, &both, &end->clock);
    /* Even an idle GPU takes a moment to record an event, though the call is let succeed then. */
    if (!has_awaited_all(runtime->ordering, &both) || end->waits_before == runtime->ordering->waits)
        findings_advise(
            runtime->run->findings, "timing-without-wait", runtime->location,
            "the host has not waited for these events, so while the GPU is busy this call returns "
            "cudaErrorNotReady and gives no time; call cudaEventSynchronize on the %s event before this line",
            has_awaited_all(runtime->ordering, &end->clock) && !has_awaited_all(runtime->ordering, &both)
                ? "first"
                : "second");
    status = poll_for(runtime, &both);
    double elapsed_ms = end->time_ms - start->time_ms;
    return status ? status
                  : RUNTIME_PUT(
                        runtime, arguments[0], float,
                        (float)(runtime->options->has_other_clocks ? (elapsed_ms + 1) * 137 : elapsed_ms));
}

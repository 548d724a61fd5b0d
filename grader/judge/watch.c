#include "grader/judge/watch.h"

enum { GROUP_THREADS = 32 };

typedef struct {
    size_t elements;
    int line;
} Workload;

/* Neighbouring threads come in runs, so a group saves most look-ups. */
typedef struct WorkloadGroup {
    uint64_t first_thread;
    Workload written[GROUP_THREADS], read[GROUP_THREADS];
} WorkloadGroup;

void sharing_clear(Sharing *sharing) {
    g_free(sharing->writer.thread);
    g_free(sharing->reader.thread);
}

Watch *watch_new(const Binding *binding, size_t size) {
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.binding = binding,
                     .size = size,
                     .follows_reads = arrays_are_reduced(binding->arrays),
                     .writes = g_new0(Write, size),
                     .workloads = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    return watch;
}

void watch_free(Watch *watch) {
    if (!watch)
        return;
    sharing_clear(&watch->sharing);
    g_hash_table_unref(watch->workloads);
    g_free(watch->writes);
    g_free(watch);
}

static WorkloadGroup *group_of(Watch *watch, uint64_t thread) {
    uint64_t first = thread - thread % GROUP_THREADS;
    if (!watch->latest || watch->latest->first_thread != first)
        watch->latest = g_hash_table_lookup(watch->workloads, &first);
    if (!watch->latest) {
        watch->latest = g_new0(WorkloadGroup, 1);
        watch->latest->first_thread = first;
        g_hash_table_insert(watch->workloads, &watch->latest->first_thread, watch->latest);
    }
    return watch->latest;
}

static bool is_in_allocation_of(const Place *place, const GlobalAccess *access) {
    return place->allocation && place->allocation->address == access->allocation->address;
}

/* An element counts when its first byte is written. */
static void note_write(Watch *watch, const GlobalAccess *access) {
    const Place *output = &watch->binding->output;
    for (size_t i = place_index_from(output, access->address);
         i < watch->size && place_element(output, i).start < access->address + access->size_bytes; i++) {
        Write *write = &watch->writes[i];
        bool rewrites_own = write->launch == watch->launch && write->thread == access->thread;
        *write = (Write){access->thread, access->line, watch->launch};
        Workload *workload = &group_of(watch, access->thread)->written[access->thread % GROUP_THREADS];
        *workload = (Workload){workload->elements + !rewrites_own, access->line};
        watch->writes_by_new_thread += !rewrites_own;
    }
}

static void note_read(Watch *watch, const GlobalAccess *access) {
    size_t elements = 1;
    for (unsigned i = 0; i < watch->binding->input_count; i++) {
        const Place *input = &watch->binding->inputs[i];
        if (is_in_allocation_of(input, access) && access->size_bytes > input->stride)
            elements = access->size_bytes / input->stride;
    }
    Workload *workload = &group_of(watch, access->thread)->read[access->thread % GROUP_THREADS];
    *workload = (Workload){workload->elements + elements, access->line};
}

static void watch_access(void *watcher, const GlobalAccess *access) {
    Watch *watch = watcher;
    bool is_output = is_in_allocation_of(&watch->binding->output, access);
    if (access->is_write && is_output)
        note_write(watch, access);
    else if (!access->is_write && watch->follows_reads)
        note_read(watch, access);
}

static void watch_stray(void *watcher, const GlobalAccess *access) {
    Watch *watch = watcher;
    const Place *output = &watch->binding->output;
    if (!access->is_write || !is_in_allocation_of(output, access) || watch->stray_count == MAX_STRAYS)
        return;
    int64_t index =
        access->address < output->address
            ? -(int64_t)((output->address - access->address + output->stride - 1) / output->stride)
            : (int64_t)place_index_from(output, access->address);
    watch->strays[watch->stray_count++] = (Stray){index, access->thread, access->line};
}

void watch_begin_launch(Watch *watch, LaunchOptions *options) {
    watch->launch++;
    options->on_global_access = watch_access;
    options->on_stray_access = watch_stray;
    options->watcher = watch;
}

typedef struct {
    Workload workload;
    uint64_t thread;
} Leader;

static void challenge(Leader *leader, Workload workload, uint64_t thread) {
    if (workload.elements > leader->workload.elements ||
        (workload.elements == leader->workload.elements && thread < leader->thread))
        *leader = (Leader){workload, thread};
}

static void crown(Busiest *busiest, Leader leader, const Launch *launch) {
    if (leader.workload.elements <= busiest->elements)
        return;
    g_free(busiest->thread);
    *busiest = (Busiest){leader.workload.elements, leader.workload.line,
                         launch_describe_thread(launch, leader.thread)};
}

void watch_end_launch(Watch *watch, const Launch *launch) {
    Leader writer = {0}, reader = {0};
    uint64_t writers = 0;
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, watch->workloads);
    for (void *value; g_hash_table_iter_next(&groups, NULL, &value);) {
        const WorkloadGroup *group = value;
        for (unsigned i = 0; i < GROUP_THREADS; i++) {
            challenge(&writer, group->written[i], group->first_thread + i);
            challenge(&reader, group->read[i], group->first_thread + i);
            writers += group->written[i].elements > 0;
        }
    }
    g_hash_table_remove_all(watch->workloads);
    watch->latest = NULL;

    Sharing *sharing = &watch->sharing;
    writer.workload.elements = MIN(writer.workload.elements, watch->size);
    crown(&sharing->writer, writer, launch);
    crown(&sharing->reader, reader, launch);
    sharing->most_writers = MAX(sharing->most_writers, writers);
    sharing->times_computed = watch->writes_by_new_thread / watch->size / watch->launch;
}

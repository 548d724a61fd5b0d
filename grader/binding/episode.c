#include "grader/binding/episode.h"

#include <string.h>

/* Of a long timing loop, only the first and last rounds are looked at. */
enum { ROUNDS_AT_EACH_END = 12, MAX_PIPELINE_LAUNCHES = 8 };

static Episode *episode_new(const Trace *trace) {
    Episode *episode = g_new0(Episode, 1);
    episode->trace = trace;
    episode->launches = g_ptr_array_new();
    episode->reads = spans_new();
    episode->writes = spans_new();
    return episode;
}

static void episode_free(void *data) {
    Episode *episode = data;
    g_ptr_array_unref(episode->launches);
    g_array_unref(episode->reads);
    g_array_unref(episode->writes);
    g_clear_pointer(&episode->before, g_array_unref);
    g_clear_pointer(&episode->after, g_array_unref);
    g_free(episode);
}

static void add_launch(Episode *episode, const Step *launch) {
    g_autoptr(GArray) inputs = spans_without(launch->reads, episode->writes);
    spans_add_all(episode->reads, inputs);
    spans_add_all(episode->writes, launch->writes);
    g_ptr_array_add(episode->launches, (void *)launch);
}

/* A private copy of every allocation that any of the launches saw, as the first of them saw it. */
static GArray *first_sightings(const Episode *episode) {
    GArray *snapshot = snapshot_new();
    for (guint i = 0; i < episode->launches->len; i++) {
        const GArray *seen = episode_launch(episode, i)->before;
        for (guint j = 0; j < seen->len; j++) {
            Contents contents = g_array_index(seen, Contents, j);
            if (snapshot_find(snapshot, contents.allocation->address))
                continue;
            contents.bytes =
                g_bytes_new(g_bytes_get_data(contents.bytes, NULL), g_bytes_get_size(contents.bytes));
            g_array_append_val(snapshot, contents);
        }
    }
    return snapshot;
}

static void patch(GArray *private_snapshot, const GArray *source, const GArray *spans) {
    for (guint i = 0; i < spans->len; i++) {
        Span span = spans_at(spans, i);
        memcpy((void *)snapshot_bytes(private_snapshot, span), snapshot_bytes(source, span), span_size(span));
    }
}

static void compose_snapshots(Episode *episode) {
    if (episode->launches->len == 1) {
        episode->before = g_array_ref(episode_launch(episode, 0)->before);
        episode->after = g_array_ref(episode_launch(episode, 0)->after);
        return;
    }
    episode->before = first_sightings(episode);
    episode->after = first_sightings(episode);
    g_autoptr(GArray) touched = spans_new();
    for (guint i = 0; i < episode->launches->len; i++) {
        const Step *launch = episode_launch(episode, i);
        g_autoptr(GArray) inputs = spans_without(launch->reads, touched);
        patch(episode->before, launch->before, inputs);
        patch(episode->after, launch->after, launch->writes);
        spans_add_all(touched, launch->reads);
        spans_add_all(touched, launch->writes);
    }
}

static bool are_equal(const GArray *snapshot, const GArray *other, const GArray *spans) {
    for (guint i = 0; i < spans->len; i++) {
        Span span = spans_at(spans, i);
        const uint8_t *bytes = snapshot_bytes(snapshot, span), *others = snapshot_bytes(other, span);
        if (!bytes || !others || memcmp(bytes, others, span_size(span)) != 0)
            return false;
    }
    return true;
}

/* A launch that redoes a round's work starts a new round. One that builds on the round's untouched output
 * belongs to it, so adding 10 twice is seen as adding 20. */
static bool continues(const Episode *round, const Step *launch) {
    g_autoptr(GArray) rewritten = spans_common(round->writes, launch->writes),
                      replaced = spans_without(rewritten, launch->reads);
    const GArray *left = episode_last_launch(round)->after;
    if (rewritten->len == 0)
        return true;
    if (replaced->len > 0 || !are_equal(left, launch->before, rewritten))
        return false;
    /* Where the round changed nothing, as on zeros, a reset looks untouched. Then only new inputs continue
     * it. */
    g_autoptr(GArray) inputs = spans_without(launch->reads, rewritten),
                      reread = spans_common(inputs, round->reads);
    return !are_equal(episode_launch(round, 0)->before, left, rewritten) ||
           (inputs->len > 0 && reread->len == 0);
}

static GPtrArray *writing_launches(const Trace *trace) {
    GPtrArray *launches = g_ptr_array_new();
    for (guint i = 0; i < trace->steps->len; i++) {
        const Step *step = trace_step(trace, i);
        if (step->kind == STEP_LAUNCH && step->writes->len > 0)
            g_ptr_array_add(launches, (void *)step);
    }
    return launches;
}

static void add_rounds(GPtrArray *episodes, const Trace *trace, const GPtrArray *launches) {
    g_autoptr(GHashTable) open_rounds = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < launches->len; i++) {
        const Step *launch = launches->pdata[i];
        Episode *round = g_hash_table_lookup(open_rounds, launch->launch.kernel);
        if (!round || !continues(round, launch)) {
            round = episode_new(trace);
            g_hash_table_insert(open_rounds, (void *)launch->launch.kernel, round);
            g_ptr_array_insert(episodes, 0, round);
        }
        add_launch(round, launch);
    }
    if (episodes->len > 2 * ROUNDS_AT_EACH_END)
        g_ptr_array_remove_range(episodes, ROUNDS_AT_EACH_END, episodes->len - 2 * ROUNDS_AT_EACH_END);
}

static bool is_repeat(const Step *first, const Step *again) {
    const PtxFunction *kernel = first->launch.kernel;
    return again->launch.kernel == kernel && memcmp(first->launch.parameters, again->launch.parameters,
                                                    ptx_kernel_info(kernel)->parameter_bytes) == 0;
}

/* Runs of different launches: one that copies and one that accumulates, or passes between two buffers. */
static void add_pipelines(GPtrArray *episodes, const Trace *trace, const GPtrArray *launches) {
    for (guint first = launches->len - MIN(launches->len, MAX_PIPELINE_LAUNCHES); first < launches->len;
         first++) {
        bool mixed = false;
        for (guint last = first + 1; last < launches->len; last++) {
            mixed |= !is_repeat(launches->pdata[first], launches->pdata[last]);
            if (!mixed)
                continue;
            Episode *pipeline = episode_new(trace);
            for (guint i = first; i <= last; i++)
                add_launch(pipeline, launches->pdata[i]);
            g_ptr_array_add(episodes, pipeline);
        }
    }
}

GPtrArray *episode_launches_behind(const GPtrArray *launches, const GArray *spans) {
    GPtrArray *behind = g_ptr_array_new();
    GArray *wanted = g_array_copy((GArray *)spans);
    for (guint i = launches->len; i-- > 0;) {
        const Step *launch = launches->pdata[i];
        g_autoptr(GArray) rest = spans_without(wanted, launch->writes);
        if (spans_total(rest) == spans_total(wanted))
            continue;
        g_ptr_array_insert(behind, 0, (void *)launch);
        spans_add_all(rest, launch->reads);
        g_array_unref(wanted);
        wanted = g_steal_pointer(&rest);
    }
    g_array_unref(wanted);
    return behind;
}

/* A reduction may take more passes than a pipeline has. A launch that reads nothing only sets values up. */
static void add_long_chain(GPtrArray *episodes, const Trace *trace, const GPtrArray *launches) {
    if (launches->len <= MAX_PIPELINE_LAUNCHES)
        return;
    g_autoptr(GPtrArray) behind =
        episode_launches_behind(launches, ((Step *)launches->pdata[launches->len - 1])->writes);
    Episode *chain = episode_new(trace);
    bool mixed = false;
    for (guint i = 0; i < behind->len; i++) {
        const Step *launch = behind->pdata[i];
        if (launch->reads->len == 0)
            continue;
        add_launch(chain, launch);
        mixed |= !is_repeat(episode_launch(chain, 0), launch);
    }
    if (mixed)
        g_ptr_array_add(episodes, chain);
    else
        episode_free(chain);
}

GPtrArray *episodes_find(const Trace *trace) {
    g_autoptr(GPtrArray) launches = writing_launches(trace);
    GPtrArray *episodes = g_ptr_array_new_with_free_func(episode_free);
    add_rounds(episodes, trace, launches);
    add_pipelines(episodes, trace, launches);
    add_long_chain(episodes, trace, launches);
    for (guint i = 0; i < episodes->len; i++)
        compose_snapshots(episodes->pdata[i]);
    return episodes;
}

static Episode *episode_of_one(const Trace *trace, const Step *launch) {
    Episode *episode = episode_new(trace);
    add_launch(episode, launch);
    compose_snapshots(episode);
    return episode;
}

GPtrArray *episodes_of_single_launches(const Trace *trace, const PtxFunction *kernel) {
    g_autoptr(GPtrArray) launches = writing_launches(trace);
    GPtrArray *episodes = g_ptr_array_new_with_free_func(episode_free);
    for (guint i = 0; i < launches->len; i++) {
        const Step *launch = launches->pdata[i];
        if (launch->launch.kernel == kernel)
            g_ptr_array_add(episodes, episode_of_one(trace, launch));
    }
    return episodes;
}

GPtrArray *episodes_of_idle_launches(const Trace *trace) {
    GPtrArray *episodes = g_ptr_array_new_with_free_func(episode_free);
    for (guint i = trace->steps->len; i-- > 0 && episodes->len < ROUNDS_AT_EACH_END;) {
        const Step *step = trace_step(trace, i);
        if (step->kind == STEP_LAUNCH && step->finished && step->writes->len == 0)
            g_ptr_array_add(episodes, episode_of_one(trace, step));
    }
    return episodes;
}

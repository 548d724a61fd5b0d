/* A launch is known again in one of two ways.
 *
 * It may directly follow itself, with nothing but waits in between, and have left its own inputs as they
 * were. Then nothing needs to be compared, or stored.
 *
 * Otherwise the memory that it touches must have the digest that it had before an earlier run. A launch's
 * first run shows which memory that is. Digests are taken only at runs 2, 3, 5, 9 and so on, so that a loop
 * whose data keep changing pays for few. */
#include "harness/runtime/repeats.h"

#include <string.h>

#include "harness/device/heap.h"
#include "harness/runtime/words.h"

enum { MAX_KNOWN_LAUNCHES = 1024, MAX_KEPT_BYTES = 64 << 20 };

/* A digest takes about as long as a step for so many bytes, so an endless loop still meets the limit. */
enum { DIGESTED_BYTES_PER_STEP = 512 };

/* Half of printf's smallest buffer. Below it, nothing that is printed is lost. */
enum { SAFELY_PRINTED_BYTES = 1 << 19 };

typedef struct {
    uint64_t runs;
    LaunchEffects *effects; /* of the latest run, or NULL if that cannot be repeated */
    GArray *touched;        /* Span: its reads and writes */
    uint64_t kept_bytes;
    /* They change when memory is allocated or freed, and with it what a stray access is taken for. */
    uint64_t allocation_count, allocated_bytes;
    bool is_settled; /* another run, straight after it, would do the same and change nothing */
    bool has_digest;
    Digest before;
    uint8_t *stored; /* what its writes hold afterwards; NULL if they held that before */
} KnownLaunch;

struct Repeats {
    GHashTable *known;   /* GBytes -> KnownLaunch * */
    KnownLaunch *latest; /* NULL if the latest launch is of a kind that is never repeated */
    guint calls_until_latest;
    uint64_t kept_bytes, spared_steps, digest_steps;
};

LaunchEffects *launch_effects_new(void) {
    LaunchEffects *effects = g_rc_box_new(LaunchEffects);
    *effects = (LaunchEffects){.reads = spans_new(),
                               .writes = spans_new(),
                               .findings = findings_new(),
                               .unset_reads = findings_new(),
                               .printed = g_string_new(NULL),
                               .efficiency = efficiency_new()};
    return effects;
}

static void launch_effects_clear(void *data) {
    LaunchEffects *effects = data;
    g_array_unref(effects->reads);
    g_array_unref(effects->writes);
    findings_free(effects->findings);
    findings_free(effects->unset_reads);
    g_string_free(effects->printed, TRUE);
    efficiency_free(effects->efficiency);
}

void launch_effects_release(LaunchEffects *effects) {
    g_rc_box_release_full(effects, launch_effects_clear);
}

static void forget_run(KnownLaunch *known) {
    g_clear_pointer(&known->effects, launch_effects_release);
    g_clear_pointer(&known->touched, g_array_unref);
    g_free(known->stored);
    *known = (KnownLaunch){.runs = known->runs};
}

static void known_launch_free(void *known) {
    forget_run(known);
    g_free(known);
}

Repeats *repeats_new(void) {
    Repeats *repeats = g_new0(Repeats, 1);
    repeats->known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, known_launch_free);
    return repeats;
}

void repeats_free(Repeats *repeats) {
    g_hash_table_unref(repeats->known);
    g_free(repeats);
}

uint64_t repeats_steps_left(const Runtime *runtime) {
    const Repeats *repeats = runtime->known_launches;
    uint64_t limit = runtime->options->limits.kernel_steps,
             used = runtime->run->kernel_steps - repeats->spared_steps + repeats->digest_steps;
    return limit - MIN(used, limit);
}

static bool leaves_memory_alone(const CallRecord *call) {
    return call->kind == CALL_WAIT || g_str_has_prefix(call->name, "cudaEvent") ||
           g_str_has_suffix(call->name, "LastError");
}

static bool is_plain_launch(const CallRecord *call) {
    return g_str_equal(call->name, "cudaLaunchKernel");
}

bool repeats_device_was_idle(const Runtime *runtime) {
    const Run *run = runtime->run;
    const guint start = runtime->known_launches->calls_until_latest;
    bool was_idle = start > 0 && !runtime->options->tap && is_plain_launch(run_call(run, start - 1)) &&
                    is_plain_launch(runtime_call(runtime));
    for (guint i = start; was_idle && i + 1 < run->calls->len; i++)
        was_idle = leaves_memory_alone(run_call(run, i));
    return was_idle;
}

/* In memory that the host shares, an unset word is mostly known by its value alone. */
static bool values_tell_all(const Allocation *allocation, Span span) {
    return (is_shared_with_host(allocation) && !allocation->cells->tolerance) ||
           cells_touch(allocation->cells, span.start - allocation->address, span_size(span));
}

/* Returns false if some byte is freed or unset, which its value would not show. */
static bool take_digest(Runtime *runtime, const GArray *spans, Digest *digest) {
    *digest = (Digest){0};
    for (guint i = 0; i < spans->len; i++) {
        const Span span = spans_at(spans, i);
        const Allocation *holder = span_holder(runtime->run->memory, span);
        if (!holder || !values_tell_all(holder, span))
            return false;
        runtime->known_launches->digest_steps += span_size(span) / DIGESTED_BYTES_PER_STEP + 1;
        words_digest(digest, holder->cells->bytes + (span.start - holder->address), span_size(span));
    }
    return true;
}

static bool same_digest(const Digest *a, const Digest *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static void move_stored(DeviceMemory *memory, const KnownLaunch *known, bool to_memory) {
    const GArray *writes = known->effects->writes;
    uint8_t *bytes = known->stored;
    for (guint i = 0; i < writes->len; bytes += span_size(spans_at(writes, i++))) {
        const Span span = spans_at(writes, i);
        if (to_memory)
            allocation_write(span_holder(memory, span), span.start, bytes, span_size(span));
        else
            allocation_read(span_holder(memory, span), span.start, bytes, span_size(span));
    }
}

static KnownLaunch *look_up(Repeats *repeats, const Launch *launch) {
    const uint64_t shape[] = {(uintptr_t)launch->kernel,
                              launch->grid.x,
                              launch->grid.y,
                              launch->grid.z,
                              launch->block.x,
                              launch->block.y,
                              launch->block.z,
                              launch->dynamic_shared_bytes,
                              (uint64_t)launch->location,
                              launch->grid_workspace,
                              launch->textures.destructions,
                              (uintptr_t)launch->variable_addresses};
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)shape, sizeof shape);
    g_byte_array_append(bytes, launch->parameters, ptx_kernel_info(launch->kernel)->parameter_bytes);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(bytes);
    KnownLaunch *known = g_hash_table_lookup(repeats->known, key);
    if (known)
        return known;
    if (g_hash_table_size(repeats->known) == MAX_KNOWN_LAUNCHES) {
        g_hash_table_remove_all(repeats->known);
        repeats->kept_bytes = 0;
        repeats->latest = NULL;
    }
    known = g_new0(KnownLaunch, 1);
    g_hash_table_insert(repeats->known, g_steal_pointer(&key), known);
    return known;
}

/* These launches depend on more than the memory that they touch, or do more than their effects say. */
static bool is_never_repeated(const Runtime *runtime, const Launch *launch) {
    return runtime->options->observer.context || heap_is_used(launch->module) ||
           ptx_has(launch->module, PTX_HAS_SYSTEM_SCOPE);
}

static bool prints_in_full(const Runtime *runtime, const LaunchEffects *effects) {
    return runtime->kernel_printed->len + effects->printed->len < SAFELY_PRINTED_BYTES;
}

static bool surroundings_are_same(const Runtime *runtime, const KnownLaunch *known) {
    return known->allocation_count == memory_allocations(runtime->run->memory)->len &&
           known->allocated_bytes == runtime->allocated_bytes && prints_in_full(runtime, known->effects);
}

static bool host_can_store_in(const DeviceMemory *memory, const GArray *spans) {
    for (guint i = 0; i < spans->len; i++)
        if (is_shared_with_host(memory_find_near(memory, spans_at(spans, i).start)))
            return true;
    return false;
}

/* If not, it may leave a digest of the memory as it is now. */
static bool digest_matches(Runtime *runtime, KnownLaunch *known) {
    const bool is_due = (known->runs & (known->runs - 1)) == 0, had_digest = known->has_digest;
    const Digest then = known->before;
    known->has_digest = (had_digest || is_due) && repeats_steps_left(runtime) > 0 &&
                        take_digest(runtime, known->touched, &known->before);
    if (had_digest && known->has_digest && same_digest(&then, &known->before))
        return true;
    known->has_digest &= is_due;
    return false;
}

LaunchEffects *repeats_recall(Runtime *runtime, const Launch *launch) {
    Repeats *repeats = runtime->known_launches;
    KnownLaunch *known = is_never_repeated(runtime, launch) || tracer_wants(runtime->options->tracer, launch)
                             ? NULL
                             : look_up(repeats, launch);
    const bool follows_itself = known == repeats->latest && repeats_device_was_idle(runtime);
    repeats->latest = known;
    /* A trace may leave a library's kernel out. */
    repeats->calls_until_latest = ptx_kernel_info(launch->kernel)->is_thrusts ? 0 : runtime->run->calls->len;
    if (!known || !known->effects)
        return NULL;
    if (!surroundings_are_same(runtime, known)) {
        known->has_digest = false;
        return NULL;
    }
    if (!follows_itself || !known->is_settled || host_can_store_in(runtime->run->memory, known->touched)) {
        if (!digest_matches(runtime, known))
            return NULL;
        if (known->stored)
            move_stored(runtime->run->memory, known, true);
    }
    repeats->spared_steps += known->effects->outcome.steps;
    return g_rc_box_acquire(known->effects);
}

/* What is checked in part has only a part of its footprint. */
static bool can_repeat(const Runtime *runtime, const LaunchEffects *effects) {
    for (guint i = 0; i < effects->findings->advice->len; i++)
        if (g_str_equal(((const Advice *)effects->findings->advice->pdata[i])->id, "partly-checked"))
            return false;
    return effects->outcome.end == LAUNCH_FINISHED && findings_count(effects->unset_reads) == 0 &&
           prints_in_full(runtime, effects);
}

/* What is said of a race may depend on what the written memory held before. */
static bool ignores_own_output(const LaunchEffects *effects) {
    g_autoptr(GArray) in_place = spans_common(effects->reads, effects->writes);
    return in_place->len == 0 && findings_count(effects->findings) == 0 &&
           effects->findings->advice->len == 0;
}

static bool reserve(Repeats *repeats, KnownLaunch *known, uint64_t size_bytes) {
    if (repeats->kept_bytes + size_bytes > MAX_KEPT_BYTES)
        return false;
    repeats->kept_bytes += size_bytes;
    known->kept_bytes += size_bytes;
    return true;
}

static void keep_digest(Runtime *runtime, KnownLaunch *known, Digest before) {
    Digest after;
    if (!take_digest(runtime, known->touched, &after))
        return;
    const uint64_t written_bytes = spans_total(known->effects->writes);
    if (same_digest(&before, &after)) {
        known->is_settled = true;
    } else if (reserve(runtime->known_launches, known, written_bytes)) {
        known->stored = g_malloc(written_bytes);
        move_stored(runtime->run->memory, known, false);
    } else {
        return;
    }
    known->before = before;
    known->has_digest = true;
}

void repeats_remember(Runtime *runtime, LaunchEffects *effects) {
    Repeats *repeats = runtime->known_launches;
    KnownLaunch *known = repeats->latest;
    if (!known)
        return;
    g_autoptr(GArray) touched = g_array_copy(effects->reads);
    spans_add_all(touched, effects->writes);
    const Digest before = known->before;
    const bool digest_covers_it =
        known->has_digest && touched->len == known->touched->len &&
        (touched->len == 0 || memcmp(touched->data, known->touched->data, touched->len * sizeof(Span)) == 0);
    repeats->kept_bytes -= known->kept_bytes;
    forget_run(known);
    known->runs++;
    const uint64_t span_count = (uint64_t)touched->len + effects->reads->len + effects->writes->len;
    if (!can_repeat(runtime, effects) ||
        !reserve(repeats, known, span_count * sizeof(Span) + effects->printed->len))
        return;
    known->effects = g_rc_box_acquire(effects);
    known->touched = g_steal_pointer(&touched);
    known->allocation_count = memory_allocations(runtime->run->memory)->len;
    known->allocated_bytes = runtime->allocated_bytes;
    known->is_settled = ignores_own_output(effects);
    if (digest_covers_it)
        keep_digest(runtime, known, before);
}

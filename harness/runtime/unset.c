/* Host values that were never set. Copying one to the GPU is harmless, but leaves the target without a value,
 * so that a kernel which reads it gets `uninitialized-read`. They are known by the patterns in protocol.h. */
#include "harness/runtime/runtime.h"

#include <string.h>

/* The pattern for local variables is one byte repeated, which in an image or in text is a value like any
 * other. */
static bool kernels_read_bytes(Runtime *runtime) {
    if (!runtime->has_looked_for_byte_loads)
        runtime->has_byte_loads = g_regex_match_simple("\\sld(?!\\.param)[.\\w:]*\\.[bsu](8|16)\\s",
                                                       runtime->program->ptx, G_REGEX_RAW, 0);
    runtime->has_looked_for_byte_loads = true;
    return runtime->has_byte_loads;
}

static bool is_unset_word(Runtime *runtime, const uint8_t *host_bytes, const uint8_t *device_bytes) {
    uint32_t host, device;
    memcpy(&host, host_bytes, sizeof host);
    memcpy(&device, device_bytes, sizeof device);
    return device == MEMORY_POISON_WORD &&
           (host == SHIM_UNSET_HEAP_WORD || (host == SHIM_UNSET_LOCAL_WORD && !kernels_read_bytes(runtime)));
}

void unset_upload(Runtime *runtime, Allocation *target, uint64_t to, const uint8_t *bytes, uint64_t size) {
    g_autofree uint8_t *old = g_malloc(size);
    allocation_read(target, to, old, size);
    uint64_t done = 0;
    for (uint64_t i = 0; i + sizeof(uint32_t) <= size && !runtime->wanted_input; i += sizeof(uint32_t)) {
        if (!is_unset_word(runtime, bytes + i, old + i))
            continue;
        allocation_write(target, to + done, bytes + done, i - done);
        done = i + sizeof(uint32_t);
    }
    if (done > 0)
        g_hash_table_insert(runtime->unset_copies, GSIZE_TO_POINTER(target->address),
                            GINT_TO_POINTER(runtime->line));
    allocation_write(target, to + done, bytes + done, size - done);
}

void unset_explain(const Runtime *runtime, Finding *finding) {
    int line =
        GPOINTER_TO_INT(g_hash_table_lookup(runtime->unset_copies, GSIZE_TO_POINTER(finding->allocation)));
    if (finding->id != FINDING_UNINITIALIZED_READ || !line)
        return;
    finding_relate(finding, line, "this copies host values that were never set");
    finding_hint(finding, "give every element of the host array its value before copying it");
}

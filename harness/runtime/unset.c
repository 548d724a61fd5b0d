/* Host values that were never set. Copying one to the GPU is harmless, but leaves the target without a value,
 * so that a kernel which reads it gets `uninitialized-read`. They are known by the patterns in protocol.h. */
#include "harness/runtime/runtime.h"

#include <string.h>

#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

static bool kernels_read_bytes(Runtime *runtime) {
    if (runtime->has_byte_loads == NOT_ASKED)
        runtime->has_byte_loads = g_regex_match_simple("\\sld(?!\\.param)[.\\w:]*\\.[bsu](8|16)\\s",
                                                       runtime->program->ptx, G_REGEX_RAW, 0)
                                      ? YES
                                      : NO;
    return runtime->has_byte_loads == YES;
}

/* The pattern for local variables is one byte repeated, which a program may well mean. If it does, it uploads
 * the same when it is built without the pattern. That takes a whole build, so it is asked only when it
 * matters. */
static bool means_local_pattern(Runtime *runtime) {
    if (runtime->means_local_pattern != NOT_ASKED)
        return runtime->means_local_pattern == YES;
    BuildRequest request = runtime->program->request;
    Toolchain unfilling = *request.toolchain;
    unfilling.fills_locals = false;
    unfilling.plan = NULL;
    g_autofree char *scratch = scratch_subfolder(request.scratch, "unfilled", NULL);
    request.toolchain = &unfilling;
    request.scratch = scratch;
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(GError) error = NULL;
    Program *program = scratch ? program_build(&request, findings, &(SandboxLayers){0}, &error) : NULL;
    RunOptions options = {
        .limits = runtime->options->limits, .arguments = runtime->options->arguments, .rehearsal = true};
    Run *run = program ? run_program(program, &options) : NULL;
    runtime->means_local_pattern = !run || run->error || run->uploaded_local_pattern ? YES : NO;
    run_free(run);
    program_free(program);
    return runtime->means_local_pattern == YES;
}

/* Among bytes the pattern is likely to be meant. Among words it is not, and many upload an unset output. */
static bool is_unset_local(Runtime *runtime) {
    runtime->run->uploaded_local_pattern = true;
    if (!runtime->program->request.toolchain->fills_locals)
        return false;
    return !kernels_read_bytes(runtime) || (!runtime->options->rehearsal && !means_local_pattern(runtime));
}

static bool is_unset_word(Runtime *runtime, const uint8_t *host_bytes, const uint8_t *device_bytes) {
    uint32_t host, device;
    memcpy(&host, host_bytes, sizeof host);
    memcpy(&device, device_bytes, sizeof device);
    return device == MEMORY_POISON_WORD &&
           (host == SHIM_UNSET_HEAP_WORD || (host == SHIM_UNSET_LOCAL_WORD && is_unset_local(runtime)));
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

bool unset_explain(Runtime *runtime, Finding *finding) {
    int line =
        GPOINTER_TO_INT(g_hash_table_lookup(runtime->unset_copies, GSIZE_TO_POINTER(finding->allocation)));
    if (finding->id != FINDING_UNINITIALIZED_READ || !line)
        return true;
    if (runtime->run->uploaded_local_pattern && !kernels_read_bytes(runtime) &&
        means_local_pattern(runtime)) {
        GError *error = NULL;
        error_unmodelled(&error,
                         "line %d may copy words of 0x%X on purpose, which cudagrade cannot tell from values "
                         "that were never set",
                         line, SHIM_UNSET_LOCAL_WORD);
        runtime_undecided(runtime, error);
        return false;
    }
    finding_relate(finding, line, "this copies host values that were never set");
    finding_hint(finding, "give every element of the host array its value before copying it");
    return true;
}

#include "harness/runtime/libraries/operands.h"

#include <string.h>

#include "harness/runtime/libraries/credit.h"
#include "harness/runtime/registered.h"

/* The library's kernel faults, and the host learns of it when it next waits. */
static void fault(Runtime *runtime, Status status) {
    if (!runtime->options->rehearsal && !runtime->unseen_fault)
        runtime->unseen_fault = status;
}

static bool locate_on_host(Runtime *runtime, const Operand *operand) {
    ShimMessage inspection;
    char first_byte;
    g_autofree char *role = g_strdup_printf("`%s`", operand->name);
    if (!runtime_get(runtime, role, operand->address, &first_byte, 1)) {
        if (!operand->is_on_host && operand->address)
            fault(runtime, STATUS_ILLEGAL_ADDRESS);
        return false;
    }
    if (!operand->is_on_host) {
        Finding *finding = runtime_mistake(runtime, FINDING_HOST_POINTER_IN_KERNEL, NULL,
                                           "%s is given host memory as %s", runtime->name, role);
        finding_label(finding, "the library's kernels cannot reach it");
        finding_hint(finding, "%s", operand->wrong_side_hint);
        fault(runtime, STATUS_ILLEGAL_ADDRESS);
        return false;
    }
    const uint64_t extent = MIN(operand->extent_bytes, runtime->options->limits.memory_mb * MEBIBYTE);
    if (!host_inspect(&runtime->host, operand->address, extent, &inspection))
        return false;
    if (inspection.values[INSPECT_VALID_BYTES] >= operand->extent_bytes)
        return true;
    host_faults_copy(runtime, &inspection, operand->address, operand->extent_bytes, operand->is_written);
    return false;
}

static void report_overrun(Runtime *runtime, const Operand *operand, const char *name, const char *shape) {
    const Allocation *allocation = operand->allocation;
    const int64_t size = (int64_t)operand->element_bytes,
                  start = (int64_t)(operand->address - allocation->address) / size;
    g_autofree char *from =
        start ? g_strdup_printf(" from element %" G_GINT64_FORMAT " on", start) : g_strdup("");
    Finding *finding = runtime_mistake(runtime, FINDING_OUT_OF_BOUNDS, allocation,
                                       "%s %s outside %s, which it is given as `%s`", runtime->name,
                                       operand->is_written ? "writes" : "reads", name, operand->name);
    finding_label(finding, "goes out of bounds");
    finding_note(finding, "`%s` is %s, so it needs " U64 " elements of %zu bytes%s, but %s holds " U64,
                 operand->name, shape, operand->extent_bytes / operand->element_bytes, operand->element_bytes,
                 from, name, allocation->size_bytes / operand->element_bytes);
    finding_hint(finding, "%s", operand->too_short_hint);
}

static bool locate_in_allocation(Runtime *runtime, const Operand *operand, char *(*shape)(const void *),
                                 const void *context) {
    const Allocation *allocation = operand->allocation;
    const bool is_wrong_side = operand->is_on_host && !is_shared_with_host(allocation),
               fits = allocation_holds(allocation, operand->address, operand->extent_bytes);
    if (!allocation->freed && !is_wrong_side && fits &&
        operand->address % MIN(operand->element_bytes, 8) == 0)
        return true;
    g_autofree char *name = allocation_describe(allocation), *layout = shape(context);
    Finding *finding;
    if (allocation->freed) {
        finding = runtime_use_after_free(runtime, allocation, runtime->name,
                                         operand->is_written ? "writes" : "reads");
        finding_label(finding, "used here, as `%s`", operand->name);
    } else if (is_wrong_side) {
        finding = runtime_mistake(runtime, FINDING_HOST_TOUCHES_DEVICE, allocation,
                                  "%s %s `%s` on the host, but is given GPU memory (%s)", runtime->name,
                                  operand->is_written ? "writes" : "reads", operand->name, name);
        finding_label(finding, "with a real GPU, the program crashes here");
        finding_hint(finding, "%s", operand->wrong_side_hint);
    } else if (!fits) {
        report_overrun(runtime, operand, name, layout);
    } else {
        finding = runtime_mistake(runtime, FINDING_MISALIGNED, allocation,
                                  "%s is given a pointer into the middle of an element of %s as `%s`",
                                  runtime->name, name, operand->name);
        finding_label(finding, "its elements have %zu bytes", operand->element_bytes);
        finding_hint(finding, "count the offset in elements, on a pointer of their type");
        fault(runtime, STATUS_MISALIGNED_ADDRESS);
    }
    return false;
}

bool operand_locate(Runtime *runtime, Operand *operand, char *(*shape)(const void *), const void *context) {
    if (!operand->is_on_host)
        operand->address = registered_translate(runtime, operand->address);
    operand->allocation = memory_find_near(runtime->run->memory, operand->address);
    bool is_usable = operand->allocation ? locate_in_allocation(runtime, operand, shape, context)
                                         : locate_on_host(runtime, operand);
    runtime->run->data_went_astray |= !is_usable;
    return is_usable;
}

static void report_unset(Runtime *runtime, const Operand *operand, uint64_t address) {
    const Allocation *allocation = operand->allocation;
    Findings *kept = runtime->options->tolerates_unset ? runtime->run->unset_reads : runtime->run->findings;
    if (runtime->options->rehearsal || findings_find(kept, FINDING_UNINITIALIZED_READ, runtime->location))
        return;
    g_autofree char *name = allocation_describe(allocation);
    g_autoptr(Findings) found = findings_new();
    Finding *finding =
        findings_add(found, FINDING_UNINITIALIZED_READ, runtime->location,
                     "%s reads element " U64 " of %s, which was never given a value", runtime->name,
                     (address - allocation->address) / operand->element_bytes, name);
    finding->allocation = allocation->address;
    finding->cause = site_cause(&runtime->site);
    finding->is_in_kernel = true;
    finding->follows_lost_data = runtime->run->data_went_astray;
    finding_label(finding, "read here, as `%s`", operand->name);
    finding_relate(finding, allocation->location, "allocated here");
    finding_hint(
        finding,
        operand->is_written
            ? "the call also reads what it updates, unless it has a `beta` of 0; set that memory first"
            : "new GPU memory does not start at zero; copy every element into it first");
    if (unset_explain(runtime, finding))
        findings_merge(kept, found);
}

/* Where unset values are tolerated, the judge learns whether they matter by disguising them. */
static void follow_unset(Runtime *runtime, const Operand *operand, Span part, uint8_t *bytes) {
    const Cells *cells = operand->allocation->cells;
    UnsetTolerance *tolerance = memory_tolerance(runtime->run->memory);
    const uint64_t offset = part.start - operand->allocation->address;
    bool is_first = true;
    for (uint64_t i = 0; i < span_size(part) && (is_first || (tolerance && tolerance->disguise)); i++) {
        if (cells_mark(cells, offset + i) == MARK_DEFINED)
            continue;
        if (is_first)
            report_unset(runtime, operand, part.start + i);
        is_first = false;
        if (tolerance)
            tolerance->reached_host = true;
        if (tolerance && tolerance->disguise)
            bytes[i] = (uint8_t)(tolerance->disguise >> 8 * ((offset + i) % sizeof(uint32_t)));
    }
}

void operand_read(Runtime *runtime, LibraryWork *work, const Operand *operand, Span part, bool must_be_set,
                  void *bytes) {
    Allocation *allocation = operand->allocation;
    if (!allocation) {
        host_read(&runtime->host, part.start, bytes, span_size(part));
        return;
    }
    registered_load(runtime, allocation, part);
    allocation_read(allocation, part.start, bytes, span_size(part));
    if (operand->is_on_host)
        return;
    spans_add(work->reads, part);
    if (must_be_set && !cells_touch(allocation->cells, part.start - allocation->address, span_size(part)))
        follow_unset(runtime, operand, part, bytes);
}

void operand_write(Runtime *runtime, LibraryWork *work, const Operand *operand, Span part,
                   const void *bytes) {
    g_assert(work || operand->is_on_host);
    const DataTap *tap = runtime->options->tap;
    g_autofree uint8_t *shown = NULL;
    if (work && operand->is_on_host && tap && tap->on_library_result &&
        !credit_is_withheld(runtime, work->library)) {
        bytes = shown = g_memdup2(bytes, span_size(part));
        tap->on_library_result(tap->self, part, shown);
    }
    if (!operand->allocation) {
        host_write(&runtime->host, part.start, bytes, span_size(part));
        return;
    }
    allocation_write(operand->allocation, part.start, bytes, span_size(part));
    if (runtime->registered->len > 0) {
        g_autoptr(GArray) written = spans_of(part);
        registered_store(runtime, operand->allocation, written);
    }
    if (!operand->is_on_host)
        spans_add(work->writes, part);
}

#include "grader/judge/inferred/binding/candidates.h"

#include <math.h>
#include <string.h>

enum { MAX_PLACES = 32, MAX_FIELDS = 4, MAX_FIELD_STRIDE = 16, LEAST_PADDING = 8, MOST_PADDING = 512 };

typedef struct {
    const Episode *episode;
    const Arrays *arrays;
    const Array *array;
    bool is_output;
    uint64_t element_bytes, array_bytes;
    GArray *places;
} Search;

static void add_place(const Search *search, Place place) {
    place.array = search->array;
    for (guint i = 0; i < search->places->len; i++)
        if (memcmp(&g_array_index(search->places, Place, i), &place, sizeof place) == 0)
            return;
    if (search->places->len < MAX_PLACES)
        g_array_append_val(search->places, place);
}

static void add_layout(const Search *search, uint64_t address, uint64_t stride, uint64_t pitch) {
    const Contents *contents = snapshot_find(search->episode->before, address);
    if (!contents)
        return;
    Place place = {search->array, address, stride, pitch, contents->allocation, NULL};
    Span last = place_element(&place, search->array->follows_size ? 0 : search->array->count - 1);
    if (allocation_holds(contents->allocation, address, last.end - address))
        add_place(search, place);
}

static void add_address(const Search *search, uint64_t address) {
    add_layout(search, address, search->element_bytes, 0);
}

/* The fields of an array of structs that starts here. */
static void add_fields(const Search *search, Span first, uint64_t stride) {
    if (search->array_bytes == search->element_bytes || stride > MAX_FIELD_STRIDE * search->element_bytes)
        return;
    for (uint64_t field = first.start; field < first.end; field += search->element_bytes)
        add_layout(search, field, stride, 0);
}

/* Rows with gaps: as cudaMallocPitch leaves them, or padded to whole tiles and then touched throughout. */
static void add_pitches(const Search *search, const Allocation *allocation, const GArray *spans) {
    uint64_t row_bytes = search->array_bytes / search->array->shape[0], start = spans_at(spans, 0).start;
    if (spans->len > 1 && spans_at(spans, 1).start - start > row_bytes)
        add_layout(search, start, search->element_bytes, spans_at(spans, 1).start - start);
    for (uint64_t unit = LEAST_PADDING; unit <= MOST_PADDING; unit *= 2) {
        uint64_t pitch = (row_bytes + unit - 1) / unit * unit;
        if (pitch > row_bytes && allocation->size_bytes % pitch == 0)
            add_layout(search, allocation->address, search->element_bytes, pitch);
    }
}

/* Several arrays behind one pointer: end to end, or interleaved. */
static void add_packed(const Search *search, Span touched) {
    for (uint64_t arrays = 2; arrays <= MAX_FIELDS; arrays++) {
        if (span_size(touched) != arrays * search->array_bytes)
            continue;
        for (uint64_t i = 1; i < arrays; i++)
            add_address(search, touched.start + i * search->array_bytes);
        add_fields(search, span_at(touched.start, arrays * search->element_bytes),
                   arrays * search->element_bytes);
    }
    if (search->arrays->resizable || search->is_output ||
        span_size(touched) != arrays_input_bytes(search->arrays))
        return;
    add_address(search, touched.end - search->array_bytes);
    for (unsigned i = 0; i < search->arrays->input_count; i++)
        add_address(search, touched.start + array_bytes(&search->arrays->inputs[i]));
}

/* `spans` are all in the allocation. */
static void add_from_touched(const Search *search, const Allocation *allocation, const GArray *spans) {
    Span first = spans_at(spans, 0);
    for (guint i = 0; i < MIN(spans->len, MAX_FIELDS); i++)
        add_address(search, spans_at(spans, i).start);
    add_packed(search, first);
    if (spans->len > 1)
        add_fields(search, first, spans_at(spans, 1).start - first.start);
    if (search->array->rank > 1)
        add_pitches(search, allocation, spans);
    /* A halo at each end. */
    uint64_t spare = span_size(first) - MIN(span_size(first), search->array_bytes);
    if (!search->is_output && spare < search->array_bytes && spare % (2 * search->element_bytes) == 0)
        add_address(search, first.start + spare / 2);
}

static void add_from_footprint(const Search *search, const GArray *footprint) {
    const GArray *snapshot = search->episode->before;
    for (guint i = 0; i < snapshot->len; i++) {
        const Allocation *allocation = g_array_index(snapshot, Contents, i).allocation;
        g_autoptr(GArray) whole = spans_of(span_of_allocation(allocation));
        g_autoptr(GArray) touched = spans_common(whole, footprint);
        if (touched->len == 0)
            continue;
        add_address(search, allocation->address);
        add_from_touched(search, allocation, touched);
    }
}

/* A copy of exactly one array's size marks it out, even inside a larger scratch area. */
static void add_from_copies(const Search *search, const GArray *footprint) {
    const GPtrArray *steps = search->episode->trace->steps;
    for (guint i = 0; i < steps->len; i++) {
        const TraceStep *step = steps->pdata[i];
        Span copied = span_at(search->is_output ? step->from : step->to, step->size_bytes);
        if (step->kind == STEP_COPY && step->size_bytes == search->array_bytes &&
            spans_cover(footprint, copied) > 0)
            add_address(search, copied.start);
    }
}

static bool is_pointer_parameter(const Search *search, const Launch *launch, uint32_t offset,
                                 uint64_t *address) {
    offset -= offset % sizeof *address;
    if (offset + sizeof *address > ptx_kernel_info(launch->kernel)->parameter_bytes)
        return false;
    memcpy(address, launch->parameters + offset, sizeof *address);
    return snapshot_find(search->episode->before, *address) != NULL;
}

static void add_value(const Search *search, const Launch *launch, PtxParameter parameter, uint32_t offset,
                      const ElementType *type) {
    double value = element_load(type, launch->parameters + offset);
    /* A length, read as a float, is subnormal. */
    bool is_length =
        type->is_floating && !(parameter.is_floating && parameter.size_bytes == type->size_bytes) &&
        (type->size_bytes == sizeof(float) ? fpclassify((float)value) : fpclassify(value)) == FP_SUBNORMAL;
    /* A whole array among the parameters is a struct, which no rule forbids. */
    if (!search->is_output && !is_length &&
        (search->array->by_value || search->array_bytes > search->element_bytes))
        add_place(search, (Place){.address = offset, .stride = type->size_bytes, .launch = launch});
}

/* Looks inside structs too. A kernel may be given an array and, by mistake, never touch it. */
static void add_from_parameters(const Search *search, const Launch *launch) {
    const PtxKernelInfo *kernel = ptx_kernel_info(launch->kernel);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        PtxParameter parameter = kernel->parameters[i];
        uint64_t address;
        uint32_t end = parameter.offset + parameter.size_bytes;
        for (uint32_t offset = parameter.offset; offset + search->element_bytes <= end;
             offset += search->element_bytes) {
            if (is_pointer_parameter(search, launch, offset, &address))
                add_address(search, address);
            else if ((offset - parameter.offset) % search->array_bytes == 0 &&
                     offset + search->array_bytes <= end)
                add_value(search, launch, parameter, offset, search->array->type);
        }
        if (search->array->by_value && search->array->type == &element_types[TYPE_FLOAT] &&
            parameter.size_bytes == sizeof(double) &&
            !is_pointer_parameter(search, launch, parameter.offset, &address))
            add_value(search, launch, parameter, parameter.offset, &element_types[TYPE_DOUBLE]);
    }
}

GArray *candidates_find(const Episode *episode, const Arrays *arrays, const Array *array, size_t size) {
    Search search = {episode,
                     arrays,
                     array,
                     array == &arrays->output,
                     array->type->size_bytes,
                     array_count(array, size) * array->type->size_bytes,
                     g_array_new(FALSE, FALSE, sizeof(Place))};
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < episode->launches->len; i++)
        if (g_hash_table_add(kernels, (void *)episode_launch(episode, i)->launch.kernel))
            add_from_parameters(&search, &episode_launch(episode, i)->launch);
    /* The first may only have warmed the kernel up, on other data. */
    add_from_parameters(&search, &episode_last_launch(episode)->launch);
    add_from_footprint(&search, search.is_output ? episode->writes : episode->reads);
    add_from_copies(&search, search.is_output ? episode->writes : episode->reads);
    return search.places;
}

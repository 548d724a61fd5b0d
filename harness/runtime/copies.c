/* cudaMemcpy, cudaMemset and their relatives: each call's arguments, as a Transfer. `stream` points at an
 * asynchronous call's stream, and is NULL for the others. */
#include <string.h>

#include "harness/runtime/arrays.h"

static Transfer in_stream(Transfer transfer, const uint64_t *stream) {
    transfer.is_async = stream != NULL;
    transfer.stream = stream ? *stream : 0;
    return transfer;
}

static Status copy(Runtime *runtime, Transfer transfer, const uint64_t *stream) {
    return transfer_copy(runtime, in_stream(transfer, stream));
}

static Transfer one_row(uint64_t to, uint64_t from, uint64_t size_bytes, uint64_t direction) {
    return (Transfer){.to = {.address = to, .pitch = size_bytes},
                      .from = {.address = from, .pitch = size_bytes},
                      .width = size_bytes,
                      .height = 1,
                      .depth = 1,
                      .direction = (uint32_t)direction};
}

/* (to, pitch, from, pitch, width, height, direction) */
static Transfer rows(const uint64_t *arguments) {
    return (Transfer){.to = {.address = arguments[0], .pitch = arguments[1]},
                      .from = {.address = arguments[2], .pitch = arguments[3]},
                      .width = arguments[4],
                      .height = arguments[5],
                      .depth = 1,
                      .direction = (uint32_t)arguments[6]};
}

Status call_memcpy(Runtime *runtime, const uint64_t *arguments) {
    return copy(runtime, one_row(arguments[0], arguments[1], arguments[2], arguments[3]), NULL);
}

Status call_memcpy_async(Runtime *runtime, const uint64_t *arguments) {
    return copy(runtime, one_row(arguments[0], arguments[1], arguments[2], arguments[3]), &arguments[4]);
}

Status call_memcpy_2d(Runtime *runtime, const uint64_t *arguments) {
    return copy(runtime, rows(arguments), NULL);
}

Status call_memcpy_2d_async(Runtime *runtime, const uint64_t *arguments) {
    return copy(runtime, rows(arguments), &arguments[7]);
}

/* One side of a cudaMemcpy3DParms. */
typedef struct {
    uint64_t array, x, y, z; /* x counts an array's elements, and otherwise bytes */
    PitchedPointer pointer;
} Corner;

static Side side_from(Corner corner) {
    PitchedPointer pointer = corner.pointer;
    return (Side){.address =
                      pointer.address + (corner.z * pointer.rows + corner.y) * pointer.pitch + corner.x,
                  .pitch = pointer.pitch,
                  .slice_rows = pointer.rows};
}

static bool place_in_array(Runtime *runtime, const Array *array, Corner corner, const Transfer *transfer,
                           Side *side) {
    if (corner.pointer.address) {
        arrays_refuse(runtime, STATUS_INVALID_VALUE, "is given both an array and a pointer for one side",
                      "begin with `cudaMemcpy3DParms parameters = {0};`, so that unused fields are zero");
        return false;
    }
    const uint64_t start[] = {MIN(corner.x, UINT32_MAX) * texel_bytes(array->image.format), corner.y,
                              corner.z};
    return arrays_side(runtime, array, start,
                       (const uint64_t[]){transfer->width, transfer->height, transfer->depth}, side);
}

static Status copy_box(Runtime *runtime, uint64_t parameters_address, const uint64_t *stream) {
    struct {
        Corner from, to;
        Extent extent;
        uint32_t direction;
    } box;
    if (!runtime_get(runtime, "its parameters", parameters_address, &box, sizeof box))
        return STATUS_INVALID_VALUE;
    const Array *from = box.from.array ? arrays_find(runtime, box.from.array) : NULL;
    const Array *to = box.to.array ? arrays_find(runtime, box.to.array) : NULL;
    if ((box.from.array && !from) || (box.to.array && !to))
        return STATUS_INVALID_VALUE;
    const uint64_t unit = to || from ? texel_bytes((to ? to : from)->image.format) : 1;
    Transfer transfer = {.to = side_from(box.to),
                         .from = side_from(box.from),
                         .width = to || from ? MIN(box.extent.width_bytes, UINT32_MAX) * unit
                                             : box.extent.width_bytes,
                         .height = box.extent.height,
                         .depth = box.extent.depth,
                         .direction = box.direction};
    if ((from && !place_in_array(runtime, from, box.from, &transfer, &transfer.from)) ||
        (to && !place_in_array(runtime, to, box.to, &transfer, &transfer.to)))
        return STATUS_INVALID_VALUE;
    return copy(runtime, transfer, stream);
}

Status call_memcpy_3d(Runtime *runtime, const uint64_t *arguments) {
    return copy_box(runtime, arguments[0], NULL);
}

Status call_memcpy_3d_async(Runtime *runtime, const uint64_t *arguments) {
    return copy_box(runtime, arguments[0], &arguments[1]);
}

/* (to, from, size, offset, direction), where one of the first two is a symbol */
static Status copy_symbol(Runtime *runtime, const uint64_t *arguments, bool to_symbol,
                          const uint64_t *stream) {
    if (arguments[2] == 0)
        return STATUS_SUCCESS;
    const Allocation *symbol = module_symbol(runtime, arguments[to_symbol ? 0 : 1]);
    if (!symbol) {
        runtime->run->data_went_astray = true;
        return STATUS_INVALID_SYMBOL;
    }
    uint32_t direction = (uint32_t)arguments[4];
    if (direction < ANY_DIRECTION && !(direction & (to_symbol ? HOST_TO_DEVICE : DEVICE_TO_HOST))) {
        Finding *finding =
            runtime_mistake(runtime, FINDING_COPY_DIRECTION, NULL,
                            "the direction says that the symbol is on the host, but it is on the GPU");
        finding_label(finding, "refused, so nothing is copied");
        finding_hint(finding, "name %s, or leave the direction out",
                     to_symbol ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost");
        runtime->run->data_went_astray = true;
        return STATUS_INVALID_DIRECTION;
    }
    const Allocation *other = memory_find_near(runtime->run->memory, arguments[to_symbol ? 1 : 0]);
    if (other && !is_shared_with_host(other) && direction < DEVICE_TO_DEVICE) {
        /* That is the direction of a call which names none, and NVIDIA's runtime goes by the pointer. */
        findings_advise(runtime->run->findings, "symbol-direction", runtime->location,
                        "both sides of this copy are on the GPU, but its direction, which is the default, "
                        "names the host; a GPU copies all the same, and cudaMemcpyDeviceToDevice as the "
                        "fifth argument says what is meant");
        direction = DEVICE_TO_DEVICE;
    }
    uint64_t address = symbol->address + arguments[3];
    return copy(runtime,
                one_row(to_symbol ? address : arguments[0], to_symbol ? arguments[1] : address, arguments[2],
                        direction),
                stream);
}

Status call_memcpy_to_symbol(Runtime *runtime, const uint64_t *arguments) {
    return copy_symbol(runtime, arguments, true, NULL);
}

Status call_memcpy_to_symbol_async(Runtime *runtime, const uint64_t *arguments) {
    return copy_symbol(runtime, arguments, true, &arguments[5]);
}

Status call_memcpy_from_symbol(Runtime *runtime, const uint64_t *arguments) {
    return copy_symbol(runtime, arguments, false, NULL);
}

Status call_memcpy_from_symbol_async(Runtime *runtime, const uint64_t *arguments) {
    return copy_symbol(runtime, arguments, false, &arguments[5]);
}

/* A small number is a byte, but is rarely meant as one where no kernel reads bytes. Larger ones, such as
 * 0x7F, are a known way to make every element huge. */
static void advise_on_value(Runtime *runtime, int value, uint64_t width_bytes) {
    enum { LEAST_HUGE_BYTE = 0x3F };
    const uint8_t byte = (uint8_t)value;
    const uint32_t word = byte * 0x01010101U;
    bool is_byte = value >= INT8_MIN && value <= UINT8_MAX;
    bool is_for_words = value < LEAST_HUGE_BYTE && width_bytes % sizeof word == 0 &&
                        !ptx_has(runtime->program->module, PTX_LOADS_BYTES);
    if ((uint32_t)value == word || (is_byte && !is_for_words))
        return;
    float as_float;
    memcpy(&as_float, &word, sizeof as_float);
    findings_advise(
        runtime->run->findings, "memset-value", runtime->location,
        "%s sets every byte to %u, and not every element to %d: an int becomes %d, and a float %g. To give "
        "elements a value other than 0, set them in a kernel, or copy them from a host array",
        runtime->name, byte, value, (int)word, (double)as_float);
}

/* (to, pitch, value, width, height, depth, rows from one slice to the next) */
static Status fill(Runtime *runtime, const uint64_t *arguments, const uint64_t *stream) {
    Transfer transfer = {.to = {.address = arguments[0], .pitch = arguments[1], .slice_rows = arguments[6]},
                         .width = arguments[3],
                         .height = arguments[4],
                         .depth = arguments[5]};
    advise_on_value(runtime, (int)arguments[2], transfer.width);
    return transfer_fill(runtime, in_stream(transfer, stream), (uint8_t)arguments[2]);
}

/* (to, value, size) */
static Status fill_row(Runtime *runtime, const uint64_t *arguments, const uint64_t *stream) {
    return fill(runtime, (const uint64_t[]){arguments[0], arguments[2], arguments[1], arguments[2], 1, 1, 0},
                stream);
}

/* (to, pitch, value, width, height) */
static Status fill_rows(Runtime *runtime, const uint64_t *arguments, const uint64_t *stream) {
    return fill(
        runtime,
        (const uint64_t[]){arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], 1, 0},
        stream);
}

Status call_memset(Runtime *runtime, const uint64_t *arguments) {
    return fill_row(runtime, arguments, NULL);
}

Status call_memset_async(Runtime *runtime, const uint64_t *arguments) {
    return fill_row(runtime, arguments, &arguments[3]);
}

Status call_memset_2d(Runtime *runtime, const uint64_t *arguments) {
    return fill_rows(runtime, arguments, NULL);
}

Status call_memset_2d_async(Runtime *runtime, const uint64_t *arguments) {
    return fill_rows(runtime, arguments, &arguments[5]);
}

Status call_memset_3d(Runtime *runtime, const uint64_t *arguments) {
    return fill(runtime, arguments, NULL);
}

Status call_memset_3d_async(Runtime *runtime, const uint64_t *arguments) {
    return fill(runtime, arguments, &arguments[7]);
}

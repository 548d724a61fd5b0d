/* Making cudaArrays, asking about them, and copying to and from them. */
#include "harness/runtime/arrays.h"

#include "harness/runtime/allocations.h"

enum { LAYERED = 1, SURFACE = 2, CUBEMAP = 4, GATHER = 8, LAST_PLAIN_KIND = 3 };

Status arrays_refuse(Runtime *runtime, Status status, const char *deed, const char *hint) {
    Finding *finding = runtime_mistake(runtime, FINDING_BAD_TEXTURE, NULL, "%s %s", runtime->name, deed);
    finding_label(finding, "refused");
    finding_hint(finding, "%s", hint);
    runtime->run->data_went_astray = true;
    return status;
}

Status arrays_read_format(Runtime *runtime, const ChannelDescription *description, TexelFormat *format) {
    enum { LAST_KIND = 63 };
    if (description->kind > LAST_PLAIN_KIND && description->kind <= LAST_KIND) {
        runtime_unmodelled(runtime, "a compressed or other special format of texels");
        return STATUS_INVALID_CHANNELS;
    }
    const int32_t bits = description->bits[0];
    const uint8_t channels = description->bits[2] ? 4 : description->bits[1] ? 2 : 1;
    bool is_valid = (uint32_t)description->kind <= CHANNEL_FLOAT &&
                    (bits == 16 || bits == 32 || (bits == 8 && description->kind != CHANNEL_FLOAT));
    for (unsigned i = 1; i < MAX_CHANNELS; i++)
        is_valid &= description->bits[i] == (i < channels ? bits : 0);
    *format = (TexelFormat){(ChannelKind)description->kind, channels, (uint8_t)(bits / 8)};
    return is_valid
               ? STATUS_SUCCESS
               : arrays_refuse(
                     runtime, STATUS_INVALID_CHANNELS, "is given a channel format that no GPU has",
                     "a texel has 1, 2 or 4 channels, each of 8, 16 or 32 bits; make the format with "
                     "cudaCreateChannelDesc<T>(), for a T such as float or uchar4, but not double or float3");
}

static bool is_possible_shape(const uint64_t *extent, uint32_t flags) {
    const uint64_t width = extent[0], height = extent[1], depth = extent[2];
    if (width == 0 || (flags & GATHER && (height == 0 || depth > 0)))
        return false;
    if (flags & CUBEMAP)
        return width == height && width <= MAX_LAYER_SIZE && depth > 0 && depth % CUBE_FACES == 0 &&
               depth / CUBE_FACES <= (flags & LAYERED ? MAX_LAYERS : 1);
    if (flags & LAYERED)
        return MAX(width, height) <= MAX_LAYER_SIZE && depth > 0 && depth <= MAX_LAYERS;
    if (depth > 0)
        return height > 0 && MAX(width, height) <= MAX_VOLUME_SIZE && depth <= MAX_LAYER_SIZE;
    return width <= MAX_TEXTURE_WIDTH && height <= MAX_TEXTURE_HEIGHT;
}

static ImageShape shape_of(const Array *array) {
    if (array->flags & CUBEMAP)
        return IMAGE_CUBEMAP;
    if (array->flags & LAYERED)
        return array->extent[1] ? IMAGE_PLANES : IMAGE_ROWS;
    return array->extent[2] ? IMAGE_VOLUME : IMAGE_PLANES;
}

/* (array *, format *, width, height, depth, flags) */
Status call_malloc_3d_array(Runtime *runtime, const uint64_t *arguments) {
    Array array = {.extent = {arguments[2], arguments[3], arguments[4]}, .flags = (uint32_t)arguments[5]};
    Image *image = &array.image;
    if (!runtime_get(runtime, "its channel format", arguments[1], &array.description,
                     sizeof array.description))
        return STATUS_INVALID_VALUE;
    Status status = arrays_read_format(runtime, &array.description, &image->format);
    status =
        status ? status : runtime_check_flags(runtime, array.flags, LAYERED | SURFACE | CUBEMAP | GATHER);
    if (status != STATUS_SUCCESS)
        return status;
    if (!is_possible_shape(array.extent, array.flags))
        return arrays_refuse(
            runtime, STATUS_INVALID_VALUE, "is given a size that such an array cannot have",
            "the sizes count elements, and a dimension that the array lacks is 0; a layered array's depth "
            "is its number of layers, and a cubemap is square with a depth of 6");
    image->shape = shape_of(&array);
    image->is_array = true;
    for (unsigned axis = 0; axis < 3; axis++)
        image->sizes[axis] = (uint32_t)MAX(array.extent[axis], 1);
    image->pitch_bytes = array.extent[0] * texel_bytes(image->format);
    return allocations_make_array(runtime, arguments[0],
                                  image->pitch_bytes * image->sizes[1] * image->sizes[2], &array);
}

/* (array *, format *, width, height, flags) */
Status call_malloc_array(Runtime *runtime, const uint64_t *arguments) {
    return call_malloc_3d_array(
        runtime, (const uint64_t[]){arguments[0], arguments[1], arguments[2], arguments[3], 0, arguments[4]});
}

const Array *arrays_find(Runtime *runtime, uint64_t handle) {
    const Allocation *allocation = allocations_of_array(runtime, handle);
    if (allocation && !allocation->freed)
        return allocations_ownership(runtime, allocation)->array;
    runtime->run->data_went_astray = true;
    if (allocation) {
        Finding *finding = runtime_use_after_free(runtime, allocation, runtime->name, "uses");
        finding_hint(finding, "free an array only after its last use");
        return NULL;
    }
    Finding *finding = runtime_mistake(runtime, FINDING_INVALID_POINTER, NULL,
                                       "%s is given a cudaArray that does not exist", runtime->name);
    finding_label(finding, "refused");
    finding_hint(
        finding,
        "an array comes from cudaMallocArray or cudaMalloc3DArray; fill a struct of parameters with zeros "
        "first, as in `cudaMemcpy3DParms parameters = {0};`, so that unused fields are zero");
    return NULL;
}

/* (format *, extent *, flags *, array), of which the first three may be NULL */
Status call_array_get_info(Runtime *runtime, const uint64_t *arguments) {
    const Array *array = arrays_find(runtime, arguments[3]);
    if (!array)
        return STATUS_INVALID_HANDLE;
    const void *const parts[] = {&array->description, array->extent, &array->flags};
    const size_t sizes[] = {sizeof array->description, sizeof array->extent, sizeof array->flags};
    Status status = STATUS_SUCCESS;
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && status == STATUS_SUCCESS; i++)
        status = arguments[i] ? runtime_put(runtime, arguments[i], parts[i], sizes[i]) : STATUS_SUCCESS;
    return status;
}

/* (format *, array) */
Status call_get_channel_description(Runtime *runtime, const uint64_t *arguments) {
    return call_array_get_info(runtime, (const uint64_t[]){arguments[0], 0, 0, arguments[1]});
}

static bool refuse_overrun(Runtime *runtime, const Array *array, const uint64_t *size) {
    const Image *image = &array->image;
    Finding *finding = runtime_mistake(
        runtime, FINDING_COPY_OVERRUN, memory_find_near(runtime->run->memory, image->address),
        "%s copies " U64 " bytes by " U64 " by " U64 ", which from that offset do not fit an array of " U64
        " bytes by %u by %u",
        runtime->name, size[0], size[1], size[2], image->pitch_bytes, image->sizes[1], image->sizes[2]);
    finding_label(finding, "refused, because it would run past the end");
    finding_hint(
        finding,
        "cudaMemcpy2DToArray and its like take the width in bytes, but cudaMallocArray and the extent of a "
        "cudaMemcpy3D with an array take it in elements");
    runtime->run->data_went_astray = true;
    return false;
}

bool arrays_side(Runtime *runtime, const Array *array, const uint64_t start[3], const uint64_t size[3],
                 Side *side) {
    const Image *image = &array->image;
    const uint64_t limits[] = {image->pitch_bytes, image->sizes[1], image->sizes[2]};
    for (unsigned axis = 0; axis < 3 && size[0] && size[1] && size[2]; axis++)
        if (start[axis] > limits[axis] || size[axis] > limits[axis] - start[axis])
            return refuse_overrun(runtime, array, size);
    *side = (Side){.address = image->address + (start[2] * image->sizes[1] + start[1]) * image->pitch_bytes +
                              start[0],
                   .pitch = image->pitch_bytes,
                   .slice_rows = image->sizes[1]};
    return true;
}

/* `corner` is (array, x in bytes, y). A transfer that `runs_on` is one row, which goes on in the array's
 * next. */
static Status place_side(Runtime *runtime, Transfer *transfer, Side *side, const uint64_t *corner,
                         bool runs_on) {
    const Array *array = arrays_find(runtime, corner[0]);
    if (!array)
        return STATUS_INVALID_HANDLE;
    const uint64_t pitch = array->image.pitch_bytes;
    uint64_t size[] = {transfer->width, transfer->height, 1};
    if (runs_on && corner[1] < pitch && size[0] > pitch - corner[1]) {
        size[1] = (size[0] - (pitch - corner[1]) - 1) / pitch + 2;
        size[0] = pitch - corner[1];
    }
    if (!arrays_side(runtime, array, (const uint64_t[]){corner[1], corner[2], 0}, size, side))
        return STATUS_INVALID_VALUE;
    side->pitch = runs_on ? transfer->width : pitch;
    if (transfer->direction >= ANY_DIRECTION ||
        transfer->direction & (side == &transfer->to ? HOST_TO_DEVICE : DEVICE_TO_HOST))
        return STATUS_SUCCESS;
    Finding *finding =
        runtime_mistake(runtime, FINDING_COPY_DIRECTION, NULL,
                        "the direction says that the array is on the host, but it is on the GPU");
    finding_label(finding, "refused, so nothing is copied");
    finding_hint(finding, "name the direction in which the data goes, or cudaMemcpyDefault");
    runtime->run->data_went_astray = true;
    return STATUS_INVALID_DIRECTION;
}

/* Either corner may be NULL. So is `stream`, unless the call is asynchronous. */
static Status copy(Runtime *runtime, Transfer transfer, const uint64_t *to, const uint64_t *from,
                   bool runs_on, const uint64_t *stream) {
    transfer.depth = 1;
    transfer.is_async = stream != NULL;
    transfer.stream = stream ? *stream : 0;
    Status status = to ? place_side(runtime, &transfer, &transfer.to, to, runs_on) : STATUS_SUCCESS;
    if (status == STATUS_SUCCESS && from)
        status = place_side(runtime, &transfer, &transfer.from, from, runs_on);
    return status ? status : transfer_copy(runtime, transfer);
}

static const uint64_t *stream_if_async(const Runtime *runtime, const uint64_t *argument) {
    return g_str_has_suffix(runtime->name, "Async") ? argument : NULL;
}

/* (array, x, y, from, pitch, width, height, direction, stream) */
Status call_memcpy_2d_to_array(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {.from = {.address = arguments[3], .pitch = arguments[4]},
                               .width = arguments[5],
                               .height = arguments[6],
                               .direction = (uint32_t)arguments[7]};
    return copy(runtime, transfer, arguments, NULL, false, stream_if_async(runtime, &arguments[8]));
}

/* (to, pitch, array, x, y, width, height, direction, stream) */
Status call_memcpy_2d_from_array(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {.to = {.address = arguments[0], .pitch = arguments[1]},
                               .width = arguments[5],
                               .height = arguments[6],
                               .direction = (uint32_t)arguments[7]};
    return copy(runtime, transfer, NULL, &arguments[2], false, stream_if_async(runtime, &arguments[8]));
}

/* (array, x, y, array, x, y, width, height, direction) */
Status call_memcpy_2d_between_arrays(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {
        .width = arguments[6], .height = arguments[7], .direction = (uint32_t)arguments[8]};
    return copy(runtime, transfer, arguments, &arguments[3], false, NULL);
}

/* (array, x, y, from, size, direction, stream) */
Status call_memcpy_to_array(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {.from = {.address = arguments[3]},
                               .width = arguments[4],
                               .height = 1,
                               .direction = (uint32_t)arguments[5]};
    return copy(runtime, transfer, arguments, NULL, true, stream_if_async(runtime, &arguments[6]));
}

/* (to, array, x, y, size, direction, stream) */
Status call_memcpy_from_array(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {.to = {.address = arguments[0]},
                               .width = arguments[4],
                               .height = 1,
                               .direction = (uint32_t)arguments[5]};
    return copy(runtime, transfer, NULL, &arguments[1], true, stream_if_async(runtime, &arguments[6]));
}

/* (array, x, y, array, x, y, size, direction) */
Status call_memcpy_between_arrays(Runtime *runtime, const uint64_t *arguments) {
    const Transfer transfer = {.width = arguments[6], .height = 1, .direction = (uint32_t)arguments[7]};
    return copy(runtime, transfer, arguments, &arguments[3], true, NULL);
}

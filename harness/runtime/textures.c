/* Making and destroying texture and surface objects. */
#include <math.h>

#include "harness/device/short_floats.h"
#include "harness/runtime/arrays.h"

enum { RESOURCE_ARRAY, RESOURCE_MIPMAPS, RESOURCE_LINEAR, RESOURCE_PITCHED };

/* cudaResourceDesc */
typedef struct {
    uint32_t type;
    uint64_t address; /* or an array */
    ChannelDescription format;
    uint64_t width, height, pitch_bytes; /* for linear memory, only the first, and in bytes */
} Resource;

/* cudaTextureDesc */
typedef struct {
    uint32_t address_modes[3], filter_mode, read_mode, is_srgb;
    float border[MAX_CHANNELS];
    uint32_t has_normalized_coordinates, for_mipmaps[6], is_seamless;
} Sampling;

static Status refuse_unset_field(Runtime *runtime) {
    return arrays_refuse(
        runtime, STATUS_INVALID_VALUE, "is given a description with a field that is not valid",
        "fill each description with zeros before setting its fields, as in `cudaTextureDesc how = {};`");
}

static Status image_in_memory(Runtime *runtime, const Resource *resource, Image *image) {
    const Status status = arrays_read_format(runtime, &resource->format, &image->format);
    if (status != STATUS_SUCCESS)
        return status;
    if (!memory_find_near(runtime->run->memory, resource->address))
        return arrays_refuse(runtime, STATUS_INVALID_VALUE, "is given a devPtr that is not in GPU memory",
                             "set devPtr to a pointer from cudaMalloc or cudaMallocPitch");
    const bool is_pitched = resource->type == RESOURCE_PITCHED;
    if (resource->address % TEXTURE_ALIGNMENT != 0 ||
        (is_pitched && resource->pitch_bytes % TEXTURE_PITCH_ALIGNMENT != 0))
        return arrays_refuse(
            runtime, STATUS_INVALID_VALUE, "is given memory that is not aligned for a texture",
            "devPtr must be a multiple of 512 bytes, and a pitch of 32; cudaMallocPitch sees to both");
    const uint64_t width = is_pitched ? resource->width : resource->width / texel_bytes(image->format);
    if (is_pitched ? width > MAX_TEXTURE_WIDTH || resource->height > MAX_TEXTURE_HEIGHT
                   : width > MAX_LINEAR_TEXTURE_WIDTH)
        return refuse_unset_field(runtime);
    *image = (Image){.shape = is_pitched ? IMAGE_PLANES : IMAGE_ROWS,
                     .format = image->format,
                     .address = resource->address,
                     .pitch_bytes = is_pitched ? resource->pitch_bytes : 0,
                     .sizes = {(uint32_t)width, is_pitched ? (uint32_t)resource->height : 1, 1}};
    return STATUS_SUCCESS;
}

static Status read_resource(Runtime *runtime, uint64_t address, Texture *texture) {
    Resource resource;
    if (!runtime_get(runtime, "its resource description", address, &resource, sizeof resource))
        return STATUS_INVALID_VALUE;
    if (resource.type == RESOURCE_MIPMAPS)
        return runtime_unmodelled(runtime, "a mipmapped array");
    if (resource.type > RESOURCE_PITCHED)
        return refuse_unset_field(runtime);
    if (resource.type != RESOURCE_ARRAY)
        return texture->is_surface
                   ? arrays_refuse(runtime, STATUS_INVALID_VALUE, "is given memory that is not an array",
                                   "a surface needs a cudaArray, from cudaMallocArray")
                   : image_in_memory(runtime, &resource, &texture->image);
    const Array *array = arrays_find(runtime, resource.address);
    if (array)
        texture->image = array->image;
    return array ? STATUS_SUCCESS : STATUS_INVALID_HANDLE;
}

/* A texture that gives integers takes the colour's bits as they are. */
static uint32_t border_bits(const Texture *texture, float colour) {
    const TexelFormat format = texture->image.format;
    const uint32_t mask = UINT32_MAX >> (32 - 8 * format.channel_bytes);
    if (format.kind == CHANNEL_FLOAT && format.channel_bytes == 2)
        return short_float_bits(colour, format_of(TYPE_F16), ROUND_ZERO);
    if (!texture->has_normalized_values)
        return exact_bits_of_f32(colour) & mask;
    const bool is_signed = format.kind == CHANNEL_SIGNED;
    return (uint32_t)lrintf(fminf(fmaxf(colour, is_signed ? -1 : 0), 1) * (float)(mask >> is_signed)) & mask;
}

static Status check_modes(Runtime *runtime, const Texture *texture) {
    const TexelFormat format = texture->image.format;
    if (texture->is_filtered && format.kind != CHANNEL_FLOAT &&
        (!texture->has_normalized_values || format.channel_bytes == 4))
        return arrays_refuse(
            runtime, STATUS_INVALID_FILTER, "is asked to filter a texture that gives integers",
            "only floats can be blended: use cudaFilterModePoint, or for 8 or 16 bits set readMode to "
            "cudaReadModeNormalizedFloat");
    if (texture->has_normalized_values && (format.kind == CHANNEL_FLOAT || format.channel_bytes == 4))
        return arrays_refuse(
            runtime, STATUS_INVALID_NORMALIZATION,
            "is asked to normalise texels that are not integers of 8 or 16 bits",
            "set readMode to cudaReadModeElementType; coordinates from 0 to 1 come from normalizedCoords");
    return STATUS_SUCCESS;
}

static Status read_sampling(Runtime *runtime, uint64_t address, Texture *texture) {
    Sampling sampling;
    if (!runtime_get(runtime, "its texture description", address, &sampling, sizeof sampling))
        return STATUS_INVALID_VALUE;
    const Image *image = &texture->image;
    if (sampling.is_srgb == 1 || (image->shape == IMAGE_CUBEMAP && sampling.is_seamless == 1))
        return runtime_unmodelled(runtime, "an sRGB texture or a seamless cubemap");
    texture->has_normalized_values = sampling.read_mode == 1;
    texture->has_normalized_coordinates = sampling.has_normalized_coordinates;
    texture->is_filtered = sampling.filter_mode == 1;
    const Status status = check_modes(runtime, texture);
    /* Linear memory is only indexed, and is zero outside. */
    if (status != STATUS_SUCCESS || (image->shape == IMAGE_ROWS && !image->is_array))
        return status;
    if (sampling.filter_mode > 1)
        return refuse_unset_field(runtime);
    for (unsigned axis = 0; axis < 3; axis++) {
        const bool is_used =
            axis == 0 || (image->sizes[axis] > 1 && (axis == 1 || image->shape == IMAGE_VOLUME));
        if (is_used && sampling.address_modes[axis] > ADDRESS_BORDER)
            return refuse_unset_field(runtime);
        texture->address_modes[axis] =
            sampling.address_modes[axis] > ADDRESS_BORDER ? ADDRESS_CLAMP : sampling.address_modes[axis];
    }
    for (unsigned i = 0; i < MAX_CHANNELS; i++)
        texture->border[i] = border_bits(texture, sampling.border[i]);
    return STATUS_SUCCESS;
}

static Status add_object(Runtime *runtime, uint64_t result_address, Texture texture) {
    Run *run = runtime->run;
    if (!run->textures)
        run->textures = g_array_new(FALSE, FALSE, sizeof(Texture));
    texture.location = runtime->location;
    g_array_append_val(run->textures, texture);
    return RUNTIME_PUT(runtime, result_address, uint64_t, FIRST_TEXTURE_HANDLE + run->textures->len - 1);
}

/* (object *, resource *, sampling *, view *) */
Status call_create_texture(Runtime *runtime, const uint64_t *arguments) {
    if (arguments[3])
        return runtime_unmodelled(runtime, "a resource view of a texture");
    Texture texture = {0};
    Status status = read_resource(runtime, arguments[1], &texture);
    status = status ? status : read_sampling(runtime, arguments[2], &texture);
    return status ? status : add_object(runtime, arguments[0], texture);
}

/* (object *, resource *) */
Status call_create_surface(Runtime *runtime, const uint64_t *arguments) {
    Texture surface = {.is_surface = true};
    const Status status = read_resource(runtime, arguments[1], &surface);
    return status ? status : add_object(runtime, arguments[0], surface);
}

/* A GPU accepts any handle here, even one that is already destroyed. */
Status call_destroy_texture(Runtime *runtime, const uint64_t *arguments) {
    Texture *texture = textures_find(runtime->run->textures, arguments[0]);
    if (texture && !texture->destroyed_at) {
        texture->destroyed_at = ++runtime->texture_destructions;
        texture->destroyed_location = runtime->location;
    }
    return STATUS_SUCCESS;
}

/* Fetches from textures, and reads and writes of surfaces. Each texel is an access to global memory, so all
 * the checkers see it. */
#include "harness/device/filter.h"
#include "harness/device/floats.h"
#include "harness/device/parcel.h"

/* The lanes of one instruction that name the same object. */
typedef struct {
    Step *step;
    const WideOperands *wide;
    const Texture *texture;
    LaneMask lanes;
} TextureCall;

static Register *listed_register(const TextureCall *call, unsigned index) {
    return &call->step->frame->registers[call->wide->registers[index]];
}

/* The layer if there is one, and then the coordinates. */
static Register *place_register(const TextureCall *call, unsigned index) {
    return listed_register(call, call->wide->destination_count + index);
}

static unsigned place_count(const TextureForm *form) {
    return form->is_layered + (form->is_cubemap ? 3U : form->dimensions);
}

static void notify_misuse(const TextureCall *call, LaneMask lanes, TextureMisuse misuse) {
    misuse.texture = call->texture;
    misuse.is_for_surface = call->step->instruction->opcode >= OP_SULD;
    NOTIFY(call->step->simulator, on_texture_misuse, call->step->warp->id, lanes, call->step->location,
           misuse);
}

/* As with any read that is refused, nothing that follows from it is blamed. */
static void drop(const TextureCall *call, TextureMisuse misuse) {
    notify_misuse(call, call->lanes, misuse);
    for (unsigned i = 0; i < call->wide->destination_count; i++) {
        FOR_EACH_LANE(lane, call->lanes) {
            register_drop(call->step->simulator, listed_register(call, i), lane);
        }
    }
}

/* `unset` is NULL if the value is set. */
static void set_result(const TextureCall *call, unsigned index, unsigned lane, uint64_t value,
                       const Origin *unset) {
    Register *result = listed_register(call, index);
    result->lanes[lane] = value;
    register_define(result, lane_bit(lane));
    if (unset)
        register_set_taint(call->step->simulator, result, lane,
                           &(Taint){low_bits(type_bits(call->step->instruction->type)), *unset});
}

static uint64_t row_address(const Image *image, uint64_t y, uint64_t z) {
    return image->address + (z * image->sizes[1] + y) * image->pitch_bytes;
}

static unsigned find_taps(const TextureCall *call, unsigned lane, Tap *taps) {
    const TextureForm *form = &call->wide->texture;
    const Texture *texture = call->texture;
    const uint32_t *sizes = texture->image.sizes;
    const Instruction *instruction = call->step->instruction;
    if (instruction->second_type == TYPE_S32) {
        const uint32_t index = (uint32_t)place_register(call, 0)->lanes[lane];
        taps[0] = (Tap){.place = {index}, .is_border = index >= sizes[0], .weight = FULL_WEIGHT};
        return 1;
    }
    float coordinates[3] = {0};
    for (unsigned i = form->is_layered; i < place_count(form); i++)
        coordinates[i - form->is_layered] = f32_of(place_register(call, i)->lanes[lane]);
    const uint32_t faces = form->is_cubemap ? CUBE_FACES : 1;
    uint32_t slice = form->is_layered
                         ? MIN((uint32_t)place_register(call, 0)->lanes[lane], sizes[2] / faces - 1) * faces
                         : 0;
    slice += form->is_cubemap ? filter_find_face(coordinates) : 0;
    /* A fetch of one dimension is one of two, at y = 0. Only in a layered array is it along the row's middle.
     */
    if (texture->image.shape == IMAGE_ROWS)
        coordinates[1] = 0.5F;
    const bool is_gather = instruction->opcode == OP_TLD4;
    const unsigned count = filter_find_taps(texture, coordinates, MAX(form->dimensions, 2),
                                            texture->is_filtered || is_gather, taps);
    for (unsigned i = 0; i < count; i++) {
        taps[i].place[2] += slice;
        taps[i].weight |= is_gather;
    }
    return count;
}

/* What the lanes' taps hold. */
typedef struct {
    unsigned count;
    Tap taps[WARP_SIZE][MAX_TAPS];
    Parcel texels[MAX_TAPS];
} Fetch;

static void load_texels(const TextureCall *call, Fetch *fetch) {
    const Image *image = &call->texture->image;
    for (unsigned i = 0; i < fetch->count; i++) {
        Parcel *parcel = &fetch->texels[i];
        parcel->lanes = 0;
        parcel->size_bytes = texel_bytes(image->format);
        parcel->space = SPACE_GLOBAL;
        parcel->is_tiled = image->is_array;
        FOR_EACH_LANE(lane, call->lanes) {
            const Tap *tap = &fetch->taps[lane][i];
            if (tap->is_border || !tap->weight)
                continue;
            parcel->lanes |= lane_bit(lane);
            parcel->addresses[lane] = row_address(image, tap->place[1], tap->place[2]) +
                                      (uint64_t)tap->place[0] * parcel->size_bytes;
        }
        parcel_load(call->step, parcel);
    }
}

/* Sets *unset if the channel is. */
static uint32_t channel_of(const TextureCall *call, const Parcel *texels, unsigned lane, unsigned channel,
                           const Origin **unset) {
    const TexelFormat format = call->texture->image.format;
    const unsigned first = channel * format.channel_bytes;
    if (channel >= format.channels)
        return 0;
    if (!has_lane(texels->lanes, lane))
        return call->texture->border[channel];
    uint32_t bits = 0;
    memcpy(&bits, texels->bytes[lane] + first, MIN(format.channel_bytes, sizeof bits));
    if (texels->unset[lane] >> first & low_bits(format.channel_bytes))
        *unset = &texels->origins[lane];
    return bits;
}

static void give_results(const TextureCall *call, const Fetch *fetch, unsigned lane) {
    static const unsigned gathered_taps[MAX_CHANNELS] = {2, 3, 1, 0};
    const bool is_gather = call->step->instruction->opcode == OP_TLD4;
    for (unsigned i = 0; i < MAX_CHANNELS; i++) {
        const Origin *unset = NULL;
        if (is_gather || fetch->count == 1 || i >= call->texture->image.format.channels) {
            const uint32_t bits = channel_of(call, &fetch->texels[is_gather ? gathered_taps[i] : 0], lane,
                                             is_gather ? call->wide->texture.gathered_channel : i, &unset);
            set_result(call, i, lane, filter_read(call->texture, bits), unset);
            continue;
        }
        uint32_t bits[MAX_TAPS];
        for (unsigned tap = 0; tap < fetch->count; tap++)
            bits[tap] = channel_of(call, &fetch->texels[tap], lane, i, &unset);
        set_result(call, i, lane, filter_blend(call->texture, fetch->taps[lane], bits, fetch->count), unset);
    }
}

static ImageShape shape_wanted(const TextureCall *call) {
    const TextureForm *form = &call->wide->texture;
    if (form->is_cubemap || form->dimensions == 3)
        return form->is_cubemap ? IMAGE_CUBEMAP : IMAGE_VOLUME;
    return form->dimensions == 1 && (form->is_layered || call->step->instruction->second_type == TYPE_S32)
               ? IMAGE_ROWS
               : IMAGE_PLANES;
}

/* A whole word may be read as the other kind on purpose, for its bits. */
static bool has_wanted_type(const TextureCall *call) {
    const TexelFormat format = call->texture->image.format;
    const bool gives_floats = format.kind == CHANNEL_FLOAT || call->texture->has_normalized_values;
    return format.channel_bytes == 4 || gives_floats == (call->step->instruction->type == TYPE_F32);
}

static void fetch_texels(const TextureCall *call) {
    if (shape_wanted(call) != call->texture->image.shape) {
        drop(call, (TextureMisuse){.kind = MISUSE_SHAPE});
        return;
    }
    if (!has_wanted_type(call))
        notify_misuse(call, call->lanes, (TextureMisuse){.kind = MISUSE_TYPE});
    Fetch fetch;
    fetch.count = 0;
    FOR_EACH_LANE(lane, call->lanes) {
        fetch.count = find_taps(call, lane, fetch.taps[lane]);
    }
    load_texels(call, &fetch);
    FOR_EACH_LANE(lane, call->lanes) {
        give_results(call, &fetch, lane);
    }
}

/* Its x is in bytes. Returns false for a place outside that is let pass, or when the launch stops. */
static bool find_on_surface(const TextureCall *call, unsigned lane, Parcel *parcel) {
    const TextureForm *form = &call->wide->texture;
    const Image *image = &call->texture->image;
    const int64_t size = parcel->size_bytes;
    const int64_t last[3] = {((int64_t)image->pitch_bytes / size - 1) * size, image->sizes[1] - 1,
                             image->sizes[2] - 1};
    TextureMisuse misuse = {.size_bytes = parcel->size_bytes};
    int64_t *place = misuse.place;
    for (unsigned axis = 0; axis < form->dimensions; axis++)
        place[axis] = (int32_t)place_register(call, form->is_layered + axis)->lanes[lane];
    if (form->is_layered)
        place[2] = (uint32_t)place_register(call, 0)->lanes[lane];
    bool is_inside = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (form->boundary == BOUNDARY_CLAMP && (axis > 0 || place[0] % size == 0))
            place[axis] = MAX(MIN(place[axis], last[axis]), 0);
        is_inside &= place[axis] >= 0 && place[axis] <= last[axis];
    }
    const bool is_aligned = place[0] % size == 0;
    if (!is_aligned || (!is_inside && form->boundary == BOUNDARY_TRAP)) {
        misuse.kind = is_aligned ? MISUSE_OUTSIDE : MISUSE_COLUMN;
        notify_misuse(call, lane_bit(lane), misuse);
        step_stop(call->step, is_aligned ? LAUNCH_ILLEGAL_ADDRESS : LAUNCH_MISALIGNED);
        return false;
    }
    parcel->addresses[lane] = row_address(image, (uint64_t)place[1], (uint64_t)place[2]) + (uint64_t)place[0];
    return is_inside;
}

static void pack_values(const TextureCall *call, Parcel *parcel, size_t element_bytes) {
    const unsigned count = call->wide->texture.value_count;
    for (unsigned i = 0; i < count; i++) {
        Register *value = listed_register(call, call->wide->count - count + i);
        FOR_EACH_LANE(lane, parcel->lanes) {
            const Taint *taint =
                has_lane(value->undefined, lane) ? register_taint(call->step, value, lane) : NULL;
            if (taint && (taint->bits & low_bits(8 * (unsigned)element_bytes))) {
                parcel->unset[lane] |= low_bits((unsigned)element_bytes) << i * element_bytes;
                parcel->origins[lane] = taint->origin;
            }
            memcpy(parcel->bytes[lane] + i * element_bytes, &value->lanes[lane], element_bytes);
        }
    }
}

static void use_surface(const TextureCall *call) {
    const size_t element_bytes = type_bits(call->step->instruction->type) / 8;
    Parcel parcel = {.size_bytes = (uint32_t)element_bytes * call->wide->texture.value_count,
                     .space = SPACE_GLOBAL,
                     .is_tiled = true};
    FOR_EACH_LANE(lane, call->lanes) {
        parcel.lanes |= (LaneMask)find_on_surface(call, lane, &parcel) << lane;
        if (call->step->simulator->stopped)
            return;
    }
    if (call->step->instruction->opcode == OP_SUST) {
        pack_values(call, &parcel, element_bytes);
        parcel_store(call->step, &parcel);
        return;
    }
    parcel_load(call->step, &parcel);
    FOR_EACH_LANE(lane, call->lanes) {
        for (unsigned i = 0; i < call->wide->destination_count; i++) {
            uint64_t value = 0;
            memcpy(&value, parcel.bytes[lane] + i * element_bytes, element_bytes);
            const bool is_unset = parcel.unset[lane] >> i * element_bytes & low_bits((unsigned)element_bytes);
            set_result(call, i, lane, value, is_unset ? &parcel.origins[lane] : NULL);
        }
    }
}

void exec_texture(Step *step) {
    const Textures *textures = &step->simulator->launch->textures;
    const bool is_for_surface = step->instruction->opcode >= OP_SULD;
    TextureCall call = {.step = step,
                        .wide = instruction_wide_operands(step->frame->function, step->instruction)};
    step_require_addresses(step);
    for (unsigned i = 0; i < place_count(&call.wide->texture); i++)
        step_require_defined(step, place_register(&call, i), step->active, USE_ADDRESS);
    const uint64_t *handles = step->operands[0]->lanes;
    for (LaneMask rest = step->active; rest && !step->simulator->stopped; rest &= ~call.lanes) {
        const uint64_t handle = handles[first_lane(rest)];
        call.lanes = 0;
        FOR_EACH_LANE(lane, rest) {
            call.lanes |= (LaneMask)(handles[lane] == handle) << lane;
        }
        call.texture = textures_find(textures->objects, handle);
        if (!call.texture || call.texture->is_surface != is_for_surface)
            drop(&call, (TextureMisuse){.kind = MISUSE_HANDLE});
        else if (call.texture->destroyed_at && call.texture->destroyed_at <= textures->destructions)
            drop(&call, (TextureMisuse){.kind = MISUSE_DESTROYED});
        else
            (is_for_surface ? use_surface : fetch_texels)(&call);
    }
}

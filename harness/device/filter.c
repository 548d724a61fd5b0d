/* A position has eight bits of fraction. Floats are blended exactly, once each is cut off four bits below the
 * last place of the largest in its plane, and integers are blended as fractions of 16 bits. All of this is
 * fitted to a GPU's answers; docs/coverage.md says where it still differs. */
#include "harness/device/filter.h"

#include "harness/device/approximate.h"
#include "harness/device/short_floats.h"

enum { GUARD_BITS = 4 };

/* How much of a normalised coordinate's fraction is kept. */
static int coordinate_bits(uint32_t size) {
    return size <= 1 << 13 ? 21 : size <= 1 << 16 ? 22 : 23;
}

/* In texels. Wrapping and mirroring repeat every two, so a coordinate can be brought near to the texture. */
static double position_of(float coordinate, uint32_t size, bool is_normalized, AddressMode mode) {
    double position =
        isnan(coordinate) ? 0 : f32_of(flush_subnormal(exact_bits_of_f32(coordinate), TYPE_F32));
    position = CLAMP(position, -0x1p30, 0x1p30);
    if (!is_normalized)
        return position;
    position = mode == ADDRESS_WRAP || mode == ADDRESS_MIRROR ? fmod(position, 2) : CLAMP(position, -2, 2);
    const double unit = power_of_two(-coordinate_bits(size));
    return floor(position / unit) * unit * size;
}

/* Returns -1 for the border. */
static int64_t index_within(int64_t index, int64_t size, AddressMode mode) {
    if (index >= 0 && index < size)
        return index;
    if (mode == ADDRESS_BORDER || size == 0)
        return -1;
    if (mode == ADDRESS_CLAMP)
        return index < 0 ? 0 : size - 1;
    index = (index % (2 * size) + 2 * size) % (2 * size);
    return index < size ? index : mode == ADDRESS_WRAP ? index - size : 2 * size - 1 - index;
}

static uint32_t share_of(uint32_t weight, uint32_t fraction) {
    return (weight * fraction + FULL_WEIGHT / 2) / FULL_WEIGHT;
}

/* The weight is split by z, then by x and then by y, and rounded each time. */
static void weigh_plane(uint32_t weight, const uint32_t *fractions, Tap *taps) {
    const uint32_t right = share_of(weight, fractions[0]), left = weight - right;
    taps[0].weight = share_of(left, FULL_WEIGHT - fractions[1]);
    taps[3].weight = share_of(right, fractions[1]);
    taps[1].weight = right - taps[3].weight;
    taps[2].weight = left - taps[0].weight;
}

unsigned filter_find_taps(const Texture *texture, const float *coordinates, unsigned dimensions,
                          bool is_filtered, Tap *taps) {
    const bool is_normalized = texture->has_normalized_coordinates || texture->image.shape == IMAGE_CUBEMAP;
    const unsigned count = is_filtered ? 1U << dimensions : 1;
    uint32_t fractions[3] = {0};
    for (unsigned i = 0; i < count; i++)
        taps[i] = (Tap){.weight = FULL_WEIGHT};
    for (unsigned axis = 0; axis < dimensions; axis++) {
        const uint32_t size = texture->image.sizes[axis];
        AddressMode mode = texture->address_modes[axis];
        if (!is_normalized && mode != ADDRESS_BORDER)
            mode = ADDRESS_CLAMP;
        double position = position_of(coordinates[axis], size, is_normalized, mode);
        if (is_filtered)
            position = floor((position - 0.5) * FULL_WEIGHT + 0.5) / FULL_WEIGHT;
        fractions[axis] = (uint32_t)((position - floor(position)) * FULL_WEIGHT);
        if (mode == ADDRESS_CLAMP && (position < 0 || position >= size - 1))
            fractions[axis] = 0;
        for (unsigned i = 0; i < count; i++) {
            const int64_t index = index_within((int64_t)floor(position) + (i >> axis & 1), size, mode);
            taps[i].place[axis] = (uint32_t)index;
            taps[i].is_border |= index < 0;
        }
    }
    for (unsigned first = 0; is_filtered && first < count; first += TAPS_IN_PLANE)
        weigh_plane(first ? fractions[2] : FULL_WEIGHT - fractions[2], fractions, taps + first);
    return count;
}

unsigned filter_find_face(float *coordinates) {
    const float x = coordinates[0], y = coordinates[1], z = coordinates[2];
    const unsigned axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2 : fabsf(y) >= fabsf(x) ? 1 : 0;
    const unsigned face = 2 * axis + (coordinates[axis] < 0);
    const float across[CUBE_FACES] = {-z, z, x, x, x, -x}, down[CUBE_FACES] = {-y, -y, z, -z, -y, -y};
    const float scale = approximate_rcp(fabsf(coordinates[axis])) / 2;
    coordinates[0] = fmaf(across[face], scale, 1.5F) - 1;
    coordinates[1] = fmaf(down[face], scale, 1.5F) - 1;
    return face;
}

static int64_t integer_of(TexelFormat format, uint32_t bits) {
    const int64_t sign = format.kind == CHANNEL_SIGNED ? 1LL << (8 * format.channel_bytes - 1) : 0;
    return (bits ^ sign) - sign;
}

static double largest_integer(ChannelKind kind, unsigned bytes) {
    return power_of_two(8 * (int)bytes - (kind == CHANNEL_SIGNED)) - 1;
}

static uint32_t normalized(double value, double largest) {
    return exact_bits_of_f32((float)MAX(value / largest, -1));
}

/* A half's NaN keeps its sign and its fraction. */
static uint32_t widened(uint32_t half) {
    const double value = short_float_value(half, format_of(TYPE_F16));
    return isnan(value) ? half >> 15 << 31 | 0x7F800000 | (half & 0x3FF) << 13
                        : exact_bits_of_f32((float)value);
}

uint32_t filter_read(const Texture *texture, uint32_t bits) {
    const TexelFormat format = texture->image.format;
    if (format.kind == CHANNEL_FLOAT)
        return format.channel_bytes == 2 ? widened(bits) : bits;
    if (!texture->has_normalized_values)
        return (uint32_t)integer_of(format, bits);
    return normalized((double)integer_of(format, bits), largest_integer(format.kind, format.channel_bytes));
}

static uint32_t blend_integers(TexelFormat format, const Tap *taps, const uint32_t *bits, unsigned count) {
    double sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += (double)integer_of(format, bits[i]) * taps[i].weight;
    const double largest = largest_integer(format.kind, 2);
    return normalized(
        floor(sum * largest / largest_integer(format.kind, format.channel_bytes) / FULL_WEIGHT + 0.5),
        largest);
}

static double blend_plane(PtxType type, const Tap *taps, const uint32_t *bits) {
    const FloatFormat format = format_of(type);
    int exponent = format_least_exponent(format);
    for (unsigned i = 0; i < TAPS_IN_PLANE; i++)
        exponent = taps[i].weight ? MAX(exponent, short_float_exponent(bits[i], format)) : exponent;
    const double unit = power_of_two(exponent - (int)format.fraction_bits - GUARD_BITS);
    double sum = -0.0;
    for (unsigned i = 0; i < TAPS_IN_PLANE; i++) {
        const double value =
            short_float_value(type == TYPE_F32 ? flush_subnormal(bits[i], type) : bits[i], format);
        if (taps[i].weight)
            sum += trunc(value / unit) * unit * taps[i].weight / FULL_WEIGHT;
    }
    return sum;
}

uint32_t filter_blend(const Texture *texture, const Tap *taps, const uint32_t *bits, unsigned count) {
    if (texture->image.format.kind != CHANNEL_FLOAT)
        return blend_integers(texture->image.format, taps, bits, count);
    const PtxType type = texture->image.format.channel_bytes == 2 ? TYPE_F16 : TYPE_F32;
    double sum = -0.0;
    for (unsigned first = 0; first < count; first += TAPS_IN_PLANE)
        sum += blend_plane(type, taps + first, bits + first);
    /* A tie rounds away from zero. */
    if (isfinite(sum) && sum != 0)
        sum = nextafter(sum, copysign(INFINITY, sum));
    const uint32_t rounded = short_float_bits(sum, format_of(type), ROUND_NEAREST);
    return filter_read(texture, type == TYPE_F32 ? (uint32_t)flush_subnormal(rounded, type) : rounded);
}

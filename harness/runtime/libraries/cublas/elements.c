#include "harness/runtime/libraries/cublas/elements.h"

#include <math.h>

#include "harness/device/short_floats.h"

size_t data_type_bytes(DataType type) {
    static const uint8_t bytes[] = {[DATA_FLOAT] = 4, [DATA_DOUBLE] = 8,        [DATA_HALF] = 2,
                                    [DATA_INT8] = 1,  [DATA_COMPLEX_FLOAT] = 8, [DATA_COMPLEX_DOUBLE] = 16,
                                    [DATA_INT32] = 4, [DATA_BFLOAT16] = 2,      [DATA_INT64] = 8};
    return (size_t)type < sizeof bytes ? bytes[type] : 0;
}

static int64_t to_integer(double value) {
    return fabs(value) < 0x1p63 ? (int64_t)value : 0;
}

#define EACH(statement)                  \
    for (size_t i = 0; i < count; i++) { \
        statement;                       \
    }                                    \
    break

void elements_widen(DataType type, const void *elements, size_t count, size_t width, double *values) {
    if (data_type_is_complex(type)) {
        count *= 2;
        width = 1;
    }
    switch (data_type_part(type)) {
    case DATA_FLOAT:
        EACH(values[i * width] = ((const float *)elements)[i]);
    case DATA_HALF:
        EACH(values[i * width] = short_float_value(((const uint16_t *)elements)[i], format_of(TYPE_F16)));
    case DATA_BFLOAT16:
        EACH(values[i * width] = short_float_value(((const uint16_t *)elements)[i], format_of(TYPE_BF16)));
    case DATA_INT8:
        EACH(values[i * width] = ((const int8_t *)elements)[i]);
    case DATA_INT32:
        EACH(values[i * width] = ((const int32_t *)elements)[i]);
    case DATA_INT64:
        EACH(values[i * width] = (double)((const int64_t *)elements)[i]);
    default:
        EACH(values[i * width] = ((const double *)elements)[i]);
    }
}

void elements_narrow(DataType type, const double *values, size_t count, size_t width, void *elements) {
    if (data_type_is_complex(type)) {
        count *= 2;
        width = 1;
    }
    switch (data_type_part(type)) {
    case DATA_FLOAT:
        EACH(((float *)elements)[i] = (float)values[i * width]);
    case DATA_HALF:
        EACH(((uint16_t *)elements)[i] =
                 (uint16_t)short_float_bits(values[i * width], format_of(TYPE_F16), ROUND_NEAREST));
    case DATA_BFLOAT16:
        EACH(((uint16_t *)elements)[i] =
                 (uint16_t)short_float_bits(values[i * width], format_of(TYPE_BF16), ROUND_NEAREST));
    case DATA_INT8:
        EACH(((uint8_t *)elements)[i] = (uint8_t)to_integer(values[i * width]));
    case DATA_INT32:
        EACH(((uint32_t *)elements)[i] = (uint32_t)to_integer(values[i * width]));
    case DATA_INT64:
        EACH(((int64_t *)elements)[i] = to_integer(values[i * width]));
    default:
        EACH(((double *)elements)[i] = values[i * width]);
    }
}

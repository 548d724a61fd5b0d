#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *in = call->inputs[0];
    float *out = call->outputs[0];
    size_t rows = call->dimensions[0], columns = call->dimensions[1];
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            out[column * rows + row] = in[row * columns + column];
}

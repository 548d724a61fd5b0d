#include "oracle.h"

enum { RADIUS = 3 };

void oracle(const OracleCall *call) {
    const unsigned *in = call->inputs[0];
    unsigned *out = call->outputs[0];
    for (size_t i = 0; i < call->size; i++)
        for (size_t j = i < RADIUS ? 0 : i - RADIUS; j <= i + RADIUS && j < call->size; j++)
            out[i] += in[j];
}

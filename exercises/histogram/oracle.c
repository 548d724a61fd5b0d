#include "oracle.h"

void oracle(const OracleCall *call) {
    const unsigned char *data = call->inputs[0];
    unsigned *counts = call->outputs[0];
    for (size_t i = 0; i < call->dimensions[0]; i++)
        counts[data[i]]++;
}

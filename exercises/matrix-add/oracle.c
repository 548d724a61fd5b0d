#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *a = call->inputs[0], *b = call->inputs[1];
    float *c = call->outputs[0];
    for (size_t i = 0; i < call->size; i++)
        c[i] = a[i] + b[i];
}

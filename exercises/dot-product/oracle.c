#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *a = call->inputs[0], *b = call->inputs[1];
    float *result = call->outputs[0];
    OracleSum sum = {0};
    for (size_t i = 0; i < call->dimensions[0]; i++)
        oracle_sum_add(&sum, a[i], b[i]);
    *result = (float)sum.value;
    call->tolerances[0] = oracle_sum_tolerance(&sum);
}

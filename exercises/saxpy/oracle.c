#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *a = call->inputs[0], *x = call->inputs[1], *y = call->inputs[2];
    float *new_y = call->outputs[0];
    for (size_t i = 0; i < call->size; i++) {
        OracleSum sum = {0};
        oracle_sum_add(&sum, *a, x[i]);
        oracle_sum_add(&sum, 1, y[i]);
        new_y[i] = (float)sum.value;
        call->tolerances[i] = oracle_sum_tolerance(&sum);
    }
}

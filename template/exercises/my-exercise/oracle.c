/* Computes the right answer on the CPU. Take every size from the call. */
#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *a = call->inputs[0], *b = call->inputs[1];
    float *c = call->outputs[0];
    for (size_t i = 0; i < call->size; i++) {
        /* A sum of products knows how far float rounding can move it. Integers need no tolerance. */
        OracleSum sum = {0};
        oracle_sum_add(&sum, a[i], a[i]);
        oracle_sum_add(&sum, b[i], 1);
        c[i] = (float)sum.value;
        call->tolerances[i] = oracle_sum_tolerance(&sum);
    }
}

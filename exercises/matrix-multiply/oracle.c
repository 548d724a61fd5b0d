#include "oracle.h"

void oracle(const OracleCall *call) {
    const float *a = call->inputs[0], *b = call->inputs[1];
    float *c = call->outputs[0];
    size_t rows = call->dimensions[0], inner = call->dimensions[1], columns = call->dimensions[2];
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            OracleSum sum = {0};
            for (size_t k = 0; k < inner; k++)
                oracle_sum_add(&sum, a[row * inner + k], b[k * columns + column]);
            c[row * columns + column] = (float)sum.value;
            call->tolerances[row * columns + column] = oracle_sum_tolerance(&sum);
        }
    }
}

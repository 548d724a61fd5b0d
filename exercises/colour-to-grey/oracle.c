#include "oracle.h"

void oracle(const OracleCall *call) {
    const unsigned char *colour = call->inputs[0];
    unsigned char *grey = call->outputs[0];
    for (size_t i = 0; i < call->size; i++) {
        const unsigned char *pixel = &colour[3 * i];
        grey[i] = (unsigned char)((299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000);
        /* Truncating each term loses up to 3 levels. Weights in hundredths or 256ths lose less. */
        call->tolerances[i] = 3;
    }
}

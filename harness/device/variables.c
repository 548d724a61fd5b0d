#include "harness/device/variables.h"

void variables_initialise(const PtxModule *module, const uint64_t *addresses, DeviceMemory *memory) {
    for (size_t i = 0; i < ptx_variable_count(module); i++) {
        const uint64_t size_bytes = ptx_variable_info(module, i)->size_bytes;
        g_autofree void *bytes = g_malloc(size_bytes);
        ptx_variable_first_value(module, i, addresses, bytes);
        allocation_write(memory_find_near(memory, addresses[i]), addresses[i], bytes, size_bytes);
    }
}

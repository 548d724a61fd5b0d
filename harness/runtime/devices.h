/* Several virtual GPUs, all alike, any of which may be another's peer. Memory, streams and events belong to
 * the one that was current when they were made. */
#pragma once

#include "harness/runtime/transfer.h"

enum { LOCATION_DEVICE = 1 }; /* cudaMemLocationType */

CallHandler call_get_device_count, call_get_device, call_set_device, call_init_device, call_can_access_peer,
    call_get_peer_attribute, call_enable_peer_access, call_disable_peer_access, call_memcpy_peer,
    call_memcpy_peer_async;

static inline int devices_count(const Runtime *runtime) {
    return (int)CLAMP(runtime->options->limits.gpus, 1, RUN_MAX_GPUS);
}

/* Refuses a device that is not there. */
Status devices_check(Runtime *runtime, uint64_t device);

/* A kernel is launched into a stream of the current device. */
Status devices_check_launch(Runtime *runtime, uint64_t stream);

/* Reports the memory of another device that a kernel or a library's function has used without peer access,
 * which faults. */
void devices_check_reach(Runtime *runtime, const char *user, const GArray *reads, const GArray *writes);

/* Fails a call that needs two things from one device. `first` and `second` are such as "an event". */
Status devices_refuse_pair(Runtime *runtime, const char *first, int first_device, const char *second,
                           int second_device);

/* The devices whose memory a transfer uses, a bit for each. */
unsigned devices_of_transfer(const Runtime *runtime, const Transfer *transfer);

#include "harness/gpu/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/findings/error.h"

enum { ALIGNMENT = 256, LEAST_MAPPED_BYTES = 1 << 20, PIECE_BYTES = 1 << 16 };

/* Some programs keep a pointer a little outside its buffer, in order to count from 1. */
#define POINTER_SLACK ((uint64_t)1 << 20)

void staging_reset(Staging **staging) {
    /* A process that has been forked must not write in its parent's pages. */
    if (*staging && (*staging)->owner != getpid())
        g_clear_pointer(staging, staging_free);
    if (!*staging)
        *staging = g_memdup2(&(Staging){.fd = memfd_create("staging", MFD_CLOEXEC),
                                        .owner = getpid(),
                                        .buffers = g_array_new(FALSE, FALSE, sizeof(StagedBuffer))},
                             sizeof(Staging));
    (*staging)->half_bytes = 0;
    g_array_set_size((*staging)->buffers, 0);
}

void staging_free(Staging *staging) {
    if (!staging)
        return;
    if (staging->bytes)
        munmap(staging->bytes, staging->mapped_bytes);
    /* A worker may still have the pages mapped. */
    if (staging->owner == getpid())
        fallocate(staging->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)staging->mapped_bytes);
    close(staging->fd);
    g_array_unref(staging->buffers);
    g_free(staging);
}

bool staging_extend(Staging *staging, uint64_t size_bytes, uint64_t *offset, GError **error) {
    const uint64_t half_bytes = staging->half_bytes + (size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!staging->bytes || 2 * half_bytes > staging->mapped_bytes) {
        const uint64_t mapped_bytes = MAX(4 * half_bytes, LEAST_MAPPED_BYTES);
        void *bytes = ftruncate(staging->fd, (off_t)mapped_bytes) != 0 ? MAP_FAILED
                      : staging->bytes
                          ? mremap(staging->bytes, staging->mapped_bytes, mapped_bytes, MREMAP_MAYMOVE)
                          : mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, staging->fd, 0);
        if (bytes == MAP_FAILED)
            return error_machine(error, "cannot set memory aside for the GPU: %s", g_strerror(errno));
        staging->bytes = bytes;
        staging->mapped_bytes = mapped_bytes;
    }
    *offset = staging->half_bytes;
    staging->half_bytes = half_bytes;
    return true;
}

const char *staging_variable_at(const Launch *launch, uint64_t address) {
    const PtxVariableInfo *variable = launch_variable_at(launch, address);
    return variable && ptx_unit_sees(launch->module, ptx_kernel_info(launch->kernel)->unit, variable->unit)
               ? variable->mangled_name
               : "";
}

static bool is_near(uint64_t word, uint64_t address, uint64_t size_bytes) {
    return word - address + POINTER_SLACK <= size_bytes + 2 * POINTER_SLACK;
}

typedef struct {
    const DeviceMemory *memory;
    GPtrArray *found; /* Allocation * */
    GHashTable *are_found;
} Search;

static void find(Search *search, Allocation *allocation) {
    if (allocation && !allocation->freed && g_hash_table_add(search->are_found, allocation))
        g_ptr_array_add(search->found, allocation);
}

/* Returns whether any aligned word points at an allocation. */
static bool follow_pointers(Search *search, const uint8_t *bytes, uint64_t size_bytes, bool however_far) {
    bool has_pointers = false;
    for (uint64_t offset = 0, word; offset + sizeof word <= size_bytes; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        if (G_LIKELY(!is_device_address(word)))
            continue;
        Allocation *target = memory_find_near(search->memory, word);
        if (target && (however_far || is_near(word, target->address, target->size_bytes))) {
            find(search, target);
            has_pointers = true;
        }
    }
    return has_pointers;
}

static int by_address(const void *a, const void *b) {
    return ((const StagedBuffer *)a)->address < ((const StagedBuffer *)b)->address ? -1 : 1;
}

bool staging_gather(Staging *staging, const Launch *launch, const DeviceMemory *memory, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) are_found = g_hash_table_new(NULL, NULL);
    Search search = {memory, found, are_found};
    for (size_t i = 0; i < ptx_variable_count(launch->module); i++)
        if (*staging_variable_at(launch, launch->variable_addresses[i]))
            find(&search, memory_find_near(memory, launch->variable_addresses[i]));
    follow_pointers(&search, launch->parameters, ptx_kernel_info(launch->kernel)->parameter_bytes, true);
    for (guint i = 0; i < found->len; i++) {
        const Allocation *allocation = found->pdata[i];
        StagedBuffer buffer = {allocation->address, allocation->size_bytes,
                               .variable = staging_variable_at(launch, allocation->address)};
        if (!staging_extend(staging, buffer.size_bytes, &buffer.offset, error))
            return false;
        /* In pieces, so that each is searched while it is still in the cache. */
        for (uint64_t done = 0, size; done < buffer.size_bytes; done += size) {
            size = MIN(buffer.size_bytes - done, PIECE_BYTES);
            uint8_t *piece = staging_before(staging, buffer.offset + done);
            allocation_read(allocation, buffer.address + done, piece, size);
            buffer.has_pointers |= follow_pointers(&search, piece, size, false);
        }
        g_array_append_val(staging->buffers, buffer);
    }
    g_array_sort(staging->buffers, by_address);
    return true;
}

static int against_buffer(const void *word, const void *element) {
    const StagedBuffer *buffer = element;
    if (is_near(*(const uint64_t *)word, buffer->address, buffer->size_bytes))
        return 0;
    return *(const uint64_t *)word < buffer->address ? -1 : 1;
}

uint64_t staged_pointer_on_gpu(const GArray *buffers, uint64_t word) {
    const StagedBuffer *buffer =
        is_device_address(word) && buffers->len > 0
            ? bsearch(&word, buffers->data, buffers->len, sizeof(StagedBuffer), against_buffer)
            : NULL;
    return buffer && buffer->on_gpu ? word - buffer->address + buffer->on_gpu : word;
}

uint64_t staged_pointer_on_cpu(const GArray *buffers, uint64_t word) {
    for (guint i = 0; i < buffers->len; i++) {
        const StagedBuffer *buffer = staged_buffer(buffers, i);
        if (buffer->on_gpu && word - buffer->on_gpu <= buffer->size_bytes)
            return word - buffer->on_gpu + buffer->address;
    }
    return word;
}

/* cuBLAS's functions that compute nothing, and the finding of any by its symbol. */
#include <string.h>

#include "harness/runtime/libraries/cublas/cublas.h"
#include "harness/runtime/ordering.h"
#include "harness/runtime/transfer.h"

static void handle_free(void *data) {
    BlasHandle *handle = data;
    g_clear_pointer(&handle->recent_result, g_bytes_unref);
    g_free(handle);
}

const HandleKind blas_handle_kind = {"handle", "cublasCreate", handle_free};

LIBRARY_HANDLER(create) {
    return !runtime->sticky_error &&
                   handles_create(runtime, &blas_handle_kind, g_new0(BlasHandle, 1), arguments[0])
               ? BLAS_SUCCESS
               : BLAS_NOT_INITIALIZED;
}

LIBRARY_HANDLER(destroy) {
    if (!handles_destroy(runtime, &blas_handle_kind, arguments[0]))
        return BLAS_NOT_INITIALIZED;
    ordering_wait_for_all(runtime);
    return BLAS_SUCCESS;
}

static int answer(Runtime *runtime, uint64_t address, const void *value, size_t size) {
    return runtime_put(runtime, address, value, size) == STATUS_SUCCESS ? BLAS_SUCCESS : BLAS_INVALID_VALUE;
}

/* The toolkit's, as 130000 for 13.0. */
static int version(const Runtime *runtime) {
    return runtime->program->request.toolchain->cuda_version * 10;
}

LIBRARY_HANDLER(get_version) {
    return answer(runtime, arguments[1], &(int){version(runtime)}, sizeof(int));
}

LIBRARY_HANDLER(get_property) {
    const int parts[] = {version(runtime) / 10000, version(runtime) / 100 % 100, 0};
    return (uint32_t)arguments[0] < G_N_ELEMENTS(parts)
               ? answer(runtime, arguments[1], &parts[(uint32_t)arguments[0]], sizeof(int))
               : BLAS_INVALID_VALUE;
}

LIBRARY_HANDLER(set_hint) {
    return handles_find(runtime, &blas_handle_kind, arguments[0]) ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;
}

#define SETTING(name, field, Type)                                                          \
    LIBRARY_HANDLER(set_##name) {                                                           \
        BlasHandle *handle = handles_find(runtime, &blas_handle_kind, arguments[0]);        \
        if (handle)                                                                         \
            handle->field = (Type)arguments[1];                                             \
        return handle ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;                                \
    }                                                                                       \
    LIBRARY_HANDLER(get_##name) {                                                           \
        const BlasHandle *handle = handles_find(runtime, &blas_handle_kind, arguments[0]);  \
        return handle ? answer(runtime, arguments[1], &(Type){handle->field}, sizeof(Type)) \
                      : BLAS_NOT_INITIALIZED;                                               \
    }

SETTING(stream, stream, uint64_t)
SETTING(pointer_mode, has_scalars_on_device, uint32_t)
SETTING(math_mode, math_mode, uint32_t)
SETTING(atomics_mode, atomics_mode, uint32_t)

/* (rows, columns, elemSize, from, its leading dimension, to, its leading dimension, stream) */
static int copy_columns(Runtime *runtime, const LibraryCall *call, const uint64_t *words, bool is_vector) {
    const int rows = (int)words[0], columns = (int)words[1], size = (int)words[2],
              from_stride = (int)words[4], to_stride = (int)words[6], stride = MIN(from_stride, to_stride);
    if (rows < 0 || columns < 0 || size <= 0 || stride <= 0) {
        finding_hint(library_call_refuse(runtime, INVALID_VALUE, "a size or a stride that is not positive"),
                     "the order is %s",
                     is_vector ? "the length, sizeof one element, and then the source and the "
                                 "destination, each with its increment, which is usually 1"
                               : "the rows, the columns, sizeof one element, and then the source "
                                 "and the destination, each with its leading dimension");
        return BLAS_INVALID_VALUE;
    }
    if (stride < rows) {
        finding_hint(library_call_refuse(runtime, "CUBLAS_STATUS_MAPPING_ERROR",
                                         "a leading dimension of %d, but the matrix has %d rows", stride,
                                         rows),
                     COLUMN_MAJOR_HINT);
        return BLAS_MAPPING_ERROR;
    }
    const bool is_dense = from_stride == rows && to_stride == rows,
               is_async = g_str_has_suffix(call->name, "Async");
    uint64_t dense_bytes;
    if (!g_uint64_checked_mul(&dense_bytes, (uint64_t)rows * (uint64_t)columns, (uint64_t)size))
        dense_bytes = INT64_MAX;
    const Transfer transfer = {
        .from = {.address = words[3],
                 .pitch = is_dense ? dense_bytes : (uint64_t)from_stride * (uint64_t)size},
        .to = {.address = words[5], .pitch = is_dense ? dense_bytes : (uint64_t)to_stride * (uint64_t)size},
        .width = is_dense ? dense_bytes : (uint64_t)rows * (uint64_t)size,
        .height = is_dense ? 1 : (uint64_t)columns,
        .depth = 1,
        .direction = strstr(call->name, "Set") ? HOST_TO_DEVICE : DEVICE_TO_HOST,
        .is_async = is_async,
        .stream = is_async ? words[7] : 0};
    runtime_call(runtime)->kind = CALL_COPY;
    return !runtime->sticky_error && transfer_copy(runtime, transfer) == STATUS_SUCCESS &&
                   !runtime->sticky_error
               ? BLAS_SUCCESS
               : BLAS_MAPPING_ERROR;
}

enum { COPY_WORDS = 8 };

LIBRARY_HANDLER(copy_matrix) {
    uint64_t words[COPY_WORDS];
    return library_call_words(runtime, arguments, COPY_WORDS, words)
               ? copy_columns(runtime, call, words, false)
               : BLAS_INVALID_VALUE;
}

/* A vector is a matrix of one row. */
LIBRARY_HANDLER(copy_vector) {
    uint64_t words[COPY_WORDS] = {1};
    return library_call_words(runtime, arguments, COPY_WORDS - 1, words + 1)
               ? copy_columns(runtime, call, words, true)
               : BLAS_INVALID_VALUE;
}

static void add_routine(const BlasFunction *function, void *calls) {
    BlasFunction *kept = g_memdup2(function, sizeof *function);
    const LibraryCall call = {kept->symbol, kept->name, blas_call_routine, kept};
    g_hash_table_insert(calls, kept->symbol, g_memdup2(&call, sizeof call));
}

const LibraryCall *cublas_call_find(const char *symbol) {
#define X(name, ending, handler) {"cublas" #name ending, "cublas" #name, handler, NULL},
    static const LibraryCall helpers[] = {CUBLAS_HELPERS(X)};
#undef X
    static GHashTable *calls; /* symbol -> LibraryCall *, for as long as the process lasts */
    if (!calls) {
        calls = g_hash_table_new(g_str_hash, g_str_equal);
        routines_each_function(add_routine, calls);
        for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
            g_hash_table_insert(calls, (void *)helpers[i].symbol, (void *)&helpers[i]);
    }
    return g_hash_table_lookup(calls, symbol);
}

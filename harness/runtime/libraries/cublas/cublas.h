/* cuBLAS. A routine's call is decoded and checked by its row (arguments.c). Its arrays are then gathered as
 * compact doubles (routine_call.c), computed with (methods.c), and scattered back. Private to this folder. */
#pragma once

#include "harness/runtime/libraries/cublas/elements.h"
#include "harness/runtime/libraries/cublas/routines.h"
#include "harness/runtime/libraries/handles.h"
#include "harness/runtime/libraries/operands.h"

/* cublasStatus_t */
enum {
    BLAS_SUCCESS = 0,
    BLAS_NOT_INITIALIZED = 1,
    BLAS_INVALID_VALUE = 7,
    BLAS_MAPPING_ERROR = 11,
    BLAS_EXECUTION_FAILED = 13,
    BLAS_NOT_SUPPORTED = 15,
};

#define INVALID_VALUE "CUBLAS_STATUS_INVALID_VALUE"

enum { BLAS_OP_N = 0, BLAS_OP_C = 2, SIDE_LEFT = 0, FILL_UPPER = 1, DIAGONAL_UNIT = 1 };

typedef struct {
    uint64_t stream;
    bool has_scalars_on_device;
    uint32_t math_mode, atomics_mode;
    /* The latest costly product, since a timing loop asks for it again and again. */
    uint64_t recent_digest;
    GBytes *recent_result;
} BlasHandle;

extern const HandleKind blas_handle_kind;

/* What one pointer argument leads to. A vector is a matrix of one row, with its increment as the stride. */
typedef struct {
    Parameter parameter, stride_parameter; /* the second may be P_NONE */
    ArrayRule rule;
    DataType type;
    uint64_t pointer;
    int64_t batch_stride;
    uint64_t rows, columns, stride; /* as it is stored */
    uint64_t above, below;          /* a band's diagonals */
    Operand operand;                /* of the present member of the batch */
    double *values;                 /* `rows` by `columns`, with no gaps */
} BlasArray;

enum { MAX_ARRAYS = 6 };

typedef struct {
    const BlasFunction *function;
    int64_t values[PARAMETER_COUNT]; /* of the parameters that are no pointers */
    int64_t batch_count;
    size_t width; /* doubles to a value */
    BlasArray arrays[MAX_ARRAYS];
    unsigned array_count;
} BlasCall;

/* NULL if the routine has no such pointer. */
static inline const BlasArray *blas_array(const BlasCall *call, Parameter parameter) {
    for (unsigned i = 0; i < call->array_count; i++)
        if (call->arrays[i].parameter == parameter)
            return &call->arrays[i];
    return NULL;
}

/* arguments.c */

/* Returns a status, and has reported any but success. */
int blas_arguments_read(Runtime *runtime, const uint64_t *arguments, BlasCall *call);

/* For a finding about a leading dimension that is too small for a matrix with so many rows. */
#define COLUMN_MAJOR_HINT                                                                                  \
    "cuBLAS stores a matrix column by column, so its leading dimension is its number of rows, as it lies " \
    "in memory; a row-major matrix of C or C++ is its transpose, whose leading dimension is the length "   \
    "of a row"

/* routine_call.c */

LibraryHandler blas_call_routine;

/* methods.c */

/* Works on the arrays' values. Returns false, having ended the run, if OpenBLAS is needed and absent. */
bool blas_compute(Runtime *runtime, const BlasCall *call);

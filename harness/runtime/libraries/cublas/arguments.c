/* Decodes a routine's arguments, and refuses those that cuBLAS does. */
#include "harness/runtime/libraries/cublas/cublas.h"

#define I64 "%" G_GINT64_FORMAT

enum { MAX_WORDS = 24 };

/* A walk over the arguments. Without `words`, it only counts them. */
typedef struct {
    const uint64_t *words;
    size_t taken;
    bool is_wide;
} Cursor;

static uint64_t take(Cursor *cursor) {
    cursor->taken++;
    return cursor->words ? cursor->words[cursor->taken - 1] : 0;
}

static int64_t take_size(Cursor *cursor) {
    return cursor->is_wide ? (int64_t)take(cursor) : (int32_t)take(cursor);
}

static BlasArray *take_array(Cursor *cursor, BlasCall *call, Parameter parameter) {
    static const DataType types[] = {DATA_FLOAT, DATA_DOUBLE, DATA_COMPLEX_FLOAT, DATA_COMPLEX_DOUBLE,
                                     DATA_HALF};
    const BlasFunction *function = call->function;
    BlasArray *array = &call->arrays[call->array_count++];
    *array = (BlasArray){.parameter = parameter, .rule = {.use = READ}, .pointer = take(cursor)};
    for (const ArrayRule *rule = function->routine->rules; rule < function->routine->rules + MAX_RULES;
         rule++)
        if (rule->pointer == parameter)
            array->rule = *rule;
    const unsigned typed =
        FORM_VECTOR_EX | (parameter_kind(parameter) == KIND_ARRAY ? FORM_TYPED | FORM_GEMM_EX : 0);
    array->type = function->form & typed      ? (DataType)(uint32_t)take(cursor)
                  : array->rule.use & INTEGER ? (function->is_wide ? DATA_INT64 : DATA_INT32)
                  : array->rule.use & REAL    ? data_type_part(types[function->prefix])
                                              : types[function->prefix];
    return array;
}

/* Returns the type of computing, if it has one. */
static uint32_t decode(Cursor *cursor, BlasCall *call) {
    const unsigned form = call->function->form;
    const Parameter *parameters = call->function->routine->parameters;
    BlasArray *latest = call->arrays;
    call->array_count = 0;
    take(cursor);
    for (size_t i = 0; i < MAX_PARAMETERS && parameters[i]; i++) {
        const ParameterKind kind = parameter_kind(parameters[i]);
        if (kind >= KIND_SCALAR)
            latest = take_array(cursor, call, parameters[i]);
        else
            call->values[parameters[i]] = kind < KIND_SIZE ? (int32_t)take(cursor) : take_size(cursor);
        if (kind == KIND_LEADING || kind == KIND_INCREMENT) {
            latest->stride_parameter = parameters[i];
            latest->batch_stride = form & FORM_STRIDED ? (int64_t)take(cursor) : 0;
        }
    }
    call->batch_count = form & (FORM_BATCHED | FORM_STRIDED) ? take_size(cursor) : 1;
    return form & FORM_GEMM_EX ? (uint32_t)take(cursor) : 0;
}

/* The type of alpha and beta for a cublasComputeType_t, or for the cudaDataType that C programs give. */
static DataType scalar_type(uint32_t computing, bool is_complex) {
    enum { HALF = 64, DOUBLE = 70, EMULATED_DOUBLE = 79, INTEGERS = 72, PEDANTIC = 1 };
    if ((computing & ~PEDANTIC) == HALF)
        return DATA_HALF;
    if ((computing & ~PEDANTIC) == INTEGERS)
        return DATA_INT32;
    if ((computing & ~PEDANTIC) == DOUBLE || computing == EMULATED_DOUBLE)
        return is_complex ? DATA_COMPLEX_DOUBLE : DATA_DOUBLE;
    return computing < HALF ? (DataType)computing : is_complex ? DATA_COMPLEX_FLOAT : DATA_FLOAT;
}

static bool multiplies(DataType factors, DataType product, DataType scalars) {
    const bool is_narrow = factors == DATA_HALF || factors == DATA_BFLOAT16;
    if (factors == DATA_INT8)
        return product == scalars && (product == DATA_INT32 || product == DATA_FLOAT);
    if (is_narrow && scalars == DATA_FLOAT)
        return product == factors || product == DATA_FLOAT;
    return factors == product && product == scalars && factors != DATA_BFLOAT16 && factors != DATA_INT32 &&
           factors != DATA_INT64;
}

static int settle_types(Runtime *runtime, BlasCall *call, uint32_t computing) {
    const unsigned form = call->function->form;
    const BlasArray *a = blas_array(call, P_A), *b = blas_array(call, P_B), *c = blas_array(call, P_C);
    call->width = 1;
    for (BlasArray *array = call->arrays; array < call->arrays + call->array_count; array++) {
        if (form & FORM_GEMM_EX && parameter_kind(array->parameter) == KIND_SCALAR)
            array->type = scalar_type(computing, data_type_is_complex(c->type));
        if (data_type_bytes(array->type) == 0) {
            g_autofree char *what =
                g_strdup_printf("%s with the cudaDataType %u", runtime->name, array->type);
            runtime_unmodelled(runtime, what);
            return BLAS_NOT_SUPPORTED;
        }
        call->width = MAX(call->width, data_type_is_complex(array->type) ? 2U : 1U);
    }
    if (!(form & (FORM_TYPED | FORM_GEMM_EX)) ||
        (a->type == b->type && multiplies(a->type, c->type, blas_array(call, P_ALPHA)->type)))
        return BLAS_SUCCESS;
    finding_hint(
        library_call_refuse(runtime, "CUBLAS_STATUS_NOT_SUPPORTED", "types that do not go together"),
        "A and B need the same type. C has that type, or CUDA_R_32F; and the type of computing must suit "
        "them, as CUBLAS_COMPUTE_32F suits floats and halves");
    return BLAS_NOT_SUPPORTED;
}

static bool is_of_level_one(const BlasCall *call) {
    return !blas_array(call, P_A) && !blas_array(call, P_AP);
}

/* Whether an increment may be 0. cuBLAS's manual forbids that for gemv, but the library takes it. */
static bool may_stand_still(const BlasCall *call) {
    const Routine *routine = call->function->routine;
    return is_of_level_one(call) || routine->method == BY_DGMM || g_str_equal(routine->name, "gemv");
}

static bool check_value(Runtime *runtime, BlasCall *call, Parameter parameter) {
    static const struct {
        int64_t greatest;
        const char *example;
    } choices[] = {[KIND_OPERATION] = {BLAS_OP_C, "CUBLAS_OP_N or CUBLAS_OP_T"},
                   [KIND_SIDE] = {1, "CUBLAS_SIDE_LEFT"},
                   [KIND_FILL] = {1, "CUBLAS_FILL_MODE_LOWER"},
                   [KIND_DIAGONAL] = {1, "CUBLAS_DIAG_NON_UNIT"}};
    const ParameterKind kind = parameter_kind(parameter);
    const int64_t value = call->values[parameter];
    if (kind == KIND_SIZE && value < 0 && is_of_level_one(call))
        call->values[parameter] = 0;
    const bool is_valid = kind < KIND_SIZE    ? value >= 0 && value <= choices[kind].greatest
                          : kind == KIND_SIZE ? call->values[parameter] >= 0
                                              : kind != KIND_INCREMENT || value != 0 || may_stand_still(call);
    if (is_valid)
        return true;
    Finding *finding =
        library_call_refuse(runtime, INVALID_VALUE, I64 " as `%s`", value, parameter_name(parameter));
    if (kind < KIND_SIZE)
        finding_hint(finding, "pass a name such as %s", choices[kind].example);
    else
        finding_hint(finding, kind == KIND_SIZE
                                  ? "a size cannot be negative; check the order of the arguments"
                                  : "the increment is the step from one element to the next, usually 1");
    return false;
}

static void derive_sizes(BlasCall *call) {
    int64_t *values = call->values;
    if (call->function->routine->needs_forward_steps && values[P_INCX] <= 0)
        values[P_N] = 0;
    const int64_t m = values[P_M], n = values[P_N];
    values[P_NONE] = values[P_ONE] = 1;
    values[P_FIVE] = 5;
    values[P_ORDER] = values[P_SIDE] == SIDE_LEFT ? m : n;
    values[P_X_LENGTH] = values[P_TRANS] == BLAS_OP_N ? n : m;
    values[P_Y_LENGTH] = values[P_TRANS] == BLAS_OP_N ? m : n;
    values[P_PACKED] = n <= INT32_MAX ? n * (n + 1) / 2 : INT64_MAX;
}

static bool is_turned(const BlasCall *call, const BlasArray *array) {
    return array->rule.turned_by && call->values[array->rule.turned_by] != BLAS_OP_N;
}

static void settle_shape(const BlasCall *call, BlasArray *array) {
    const ArrayRule *rule = &array->rule;
    const int64_t *values = call->values, stride = values[array->stride_parameter];
    const bool turned = is_turned(call, array);
    array->stride = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    array->rows = rule->columns ? (uint64_t)values[turned ? rule->columns : rule->rows] : 1;
    array->columns = (uint64_t)values[turned || !rule->columns ? rule->rows : rule->columns];
    if (!(rule->use & BAND))
        return;
    const bool is_upper = values[P_UPLO] == FILL_UPPER;
    array->above = (uint64_t)(rule->use & TRIANGLE ? values[P_K] * is_upper : values[P_KU]);
    array->below = (uint64_t)(rule->use & TRIANGLE ? values[P_K] * !is_upper : values[P_KL]);
    array->rows = array->above + array->below + 1;
}

static bool check_leading_dimension(Runtime *runtime, const BlasCall *call, const BlasArray *array) {
    const int64_t given = call->values[array->stride_parameter];
    if (!array->rule.columns || (given >= 0 && (uint64_t)given >= array->rows))
        return true;
    const char *name = parameter_name(array->parameter), *leading = parameter_name(array->stride_parameter);
    Finding *finding = library_call_refuse(runtime, INVALID_VALUE,
                                           "a leading dimension `%s` of " I64 ", but `%s` has " U64 " row%s",
                                           leading, given, name, array->rows, plural(array->rows));
    const bool turned = is_turned(call, array);
    const Parameter rows = turned ? array->rule.columns : array->rule.rows;
    if (array->rule.turned_by)
        finding_note(finding, "`%s` says that `%s` is %stransposed, so `%s` must be at least `%s`",
                     parameter_name(array->rule.turned_by), name, turned ? "" : "not ", leading,
                     parameter_name(rows));
    else if (parameter_name(rows) && !(array->rule.use & BAND))
        finding_note(finding, "`%s` must be at least `%s`", leading, parameter_name(rows));
    finding_hint(finding, COLUMN_MAJOR_HINT);
    return false;
}

/* geam may work in place, but only where each element stays where it is. */
static bool check_in_place(Runtime *runtime, const BlasCall *call, const BlasArray *array) {
    const BlasArray *c = blas_array(call, P_C);
    if (call->function->routine->method != BY_GEAM || !array->rule.turned_by ||
        array->pointer != c->pointer || (!is_turned(call, array) && array->stride == c->stride))
        return true;
    finding_hint(library_call_refuse(runtime, INVALID_VALUE,
                                     "the same memory as `%s` and as `C`, in another layout",
                                     parameter_name(array->parameter)),
                 "a matrix cannot be transposed in place; give the result memory of its own");
    return false;
}

int blas_arguments_read(Runtime *runtime, const uint64_t *arguments, BlasCall *call) {
    const Parameter *parameters = call->function->routine->parameters;
    uint64_t words[MAX_WORDS];
    Cursor counter = {0};
    decode(&counter, call);
    if (!library_call_words(runtime, arguments, counter.taken, words))
        return BLAS_INVALID_VALUE;
    const uint32_t computing = decode(&(Cursor){.words = words, .is_wide = call->function->is_wide}, call);
    for (size_t i = 0; i < MAX_PARAMETERS && parameters[i]; i++)
        if (!check_value(runtime, call, parameters[i]))
            return BLAS_INVALID_VALUE;
    if (call->batch_count < 0) {
        finding_hint(library_call_refuse(runtime, INVALID_VALUE, I64 " as `batchCount`", call->batch_count),
                     "a size cannot be negative; check the order of the arguments");
        return BLAS_INVALID_VALUE;
    }
    derive_sizes(call);
    for (unsigned i = 0; i < call->array_count; i++)
        settle_shape(call, &call->arrays[i]);
    for (unsigned i = 0; i < call->array_count; i++)
        if (!check_leading_dimension(runtime, call, &call->arrays[i]) ||
            !check_in_place(runtime, call, &call->arrays[i]))
            return BLAS_INVALID_VALUE;
    return settle_types(runtime, call, computing);
}

/* cuRAND's host API. A generator's first draw decides whether its values are our own, or the toolkit's. */
#include <string.h>

#include "harness/runtime/libraries/curand/functions.h"
#include "harness/runtime/libraries/curand/toolkit.h"
#include "harness/runtime/libraries/handles.h"
#include "harness/runtime/libraries/operands.h"
#include "harness/runtime/ordering.h"

/* curandStatus_t */
enum {
    RAND_SUCCESS = 0,
    RAND_NOT_INITIALIZED = 101,
    RAND_TYPE_ERROR = 103,
    RAND_OUT_OF_RANGE = 104,
    RAND_LENGTH_NOT_MULTIPLE = 105,
    RAND_LAUNCH_FAILURE = 201,
    RAND_PREEXISTING_FAILURE = 202,
    RAND_INTERNAL_ERROR = 999,
};

enum { ORDERING_BEST = 100, ORDERING_DEFAULT = 101, FIRST_QUASI_TYPE = 200 };
enum { VALUES_PER_STEP = 2, STEPS_TO_SEED = 200000, VERSION = 10400 };

typedef struct {
    uint32_t type;
    bool is_on_host;
    uint64_t stream, seed, offset;
    uint64_t position; /* at which the next sequence starts */
    Sequence *sequence;
    bool has_drawn_its_own;
    void *toolkits; /* a generator of the toolkit's that takes its place, or NULL */
} Generator;

static void generator_free(void *data) {
    Generator *generator = data;
    if (generator->toolkits)
        toolkit_call("curandDestroyGenerator", (uintptr_t)generator->toolkits, 0);
    sequence_free(generator->sequence);
    g_free(generator);
}

static const HandleKind kind = {"generator", "curandCreateGenerator", generator_free};

/* Reports any status but success, and returns it. */
static int explain(Runtime *runtime, int status) {
    static const struct {
        int status;
        const char *name, *what, *hint;
    } causes[] = {
        {RAND_TYPE_ERROR, "CURAND_STATUS_TYPE_ERROR", "a type of generator that does not suit it",
         "a seed needs a pseudorandom generator, such as CURAND_RNG_PSEUDO_DEFAULT; dimensions need a "
         "quasirandom one; and only the 64-bit Sobol generators give `long long`s"},
        {RAND_LENGTH_NOT_MULTIPLE, "CURAND_STATUS_LENGTH_NOT_MULTIPLE",
         "a count that is no multiple of its group",
         "normal values come in pairs, so round the count, and the array's size, up to an even number; a "
         "quasirandom generator needs a multiple of its dimensions"},
        {RAND_OUT_OF_RANGE, "CURAND_STATUS_OUT_OF_RANGE", "a value that is out of range",
         "an ordering must suit the generator, the dimensions are from 1 to 20000, and lambda is above 0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (causes[i].status == status)
            finding_hint(library_call_refuse(runtime, causes[i].name, "%s", causes[i].what), "%s",
                         causes[i].hint);
    return status;
}

static bool has_toolkit(Runtime *runtime) {
    if (toolkit_load(runtime->program->request.toolchain))
        return true;
    g_autofree char *what = g_strconcat(runtime->name, " in a way that needs the toolkit's libcurand", NULL);
    runtime_unmodelled(runtime, what);
    return false;
}

static int hand_to_toolkit(Runtime *runtime, Generator *generator) {
    if (generator->toolkits)
        return RAND_SUCCESS;
    if (generator->has_drawn_its_own) {
        g_autofree char *what =
            g_strconcat(runtime->name, " on a generator that has given other values", NULL);
        runtime_unmodelled(runtime, what);
        return RAND_INTERNAL_ERROR;
    }
    if (!has_toolkit(runtime))
        return RAND_INTERNAL_ERROR;
    int status = toolkit_call("curandCreateGeneratorHost", (uintptr_t)&generator->toolkits, generator->type);
    if (status == RAND_SUCCESS && sequence_has_type(generator->type)) {
        toolkit_call("curandSetPseudoRandomGeneratorSeed", (uintptr_t)generator->toolkits, generator->seed);
        toolkit_call("curandSetGeneratorOffset", (uintptr_t)generator->toolkits, generator->offset);
    }
    return explain(runtime, status);
}

static int set_in_toolkit(Runtime *runtime, const LibraryCall *call, Generator *generator, uint64_t value) {
    int status = hand_to_toolkit(runtime, generator);
    return status ? status
                  : explain(runtime, toolkit_call(call->symbol, (uintptr_t)generator->toolkits, value));
}

LIBRARY_HANDLER(create) {
    Generator *generator = g_new0(Generator, 1);
    generator->type = (uint32_t)arguments[1];
    generator->is_on_host = g_str_has_suffix(call->name, "Host");
    int status = sequence_has_type(generator->type) ? RAND_SUCCESS
                 : generator->type == 0             ? explain(runtime, RAND_TYPE_ERROR)
                                                    : hand_to_toolkit(runtime, generator);
    if (status == RAND_SUCCESS)
        return handles_create(runtime, &kind, generator, arguments[0]) ? RAND_SUCCESS : RAND_NOT_INITIALIZED;
    generator_free(generator);
    return status;
}

LIBRARY_HANDLER(destroy) {
    if (!handles_destroy(runtime, &kind, arguments[0]))
        return RAND_NOT_INITIALIZED;
    /* It frees its state, and a free waits. */
    ordering_wait_for_all(runtime);
    return RAND_SUCCESS;
}

LIBRARY_HANDLER(get_version) {
    return RUNTIME_PUT(runtime, arguments[0], int, VERSION) == STATUS_SUCCESS ? RAND_SUCCESS
                                                                              : RAND_OUT_OF_RANGE;
}

LIBRARY_HANDLER(set_stream) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    if (generator)
        generator->stream = arguments[1];
    return generator ? RAND_SUCCESS : RAND_NOT_INITIALIZED;
}

/* On a GPU, Philox moves on by one for each block that it has finished, except within its very first. */
static uint64_t philox_restart(uint64_t start, uint64_t reached) {
    return reached < PHILOX_WORDS ? reached : start + reached / PHILOX_WORDS - start / PHILOX_WORDS;
}

/* The generator goes on from where it is, in the new sequence. */
LIBRARY_HANDLER(set_seed) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    if (!generator || generator->toolkits)
        return generator ? set_in_toolkit(runtime, call, generator, arguments[1]) : RAND_NOT_INITIALIZED;
    generator->seed = arguments[1];
    if (generator->sequence) {
        const uint64_t reached = sequence_position(generator->sequence);
        generator->position =
            generator->type == RNG_PHILOX ? philox_restart(generator->position, reached) : reached;
    }
    g_clear_pointer(&generator->sequence, sequence_free);
    return RAND_SUCCESS;
}

LIBRARY_HANDLER(set_offset) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    if (!generator || generator->toolkits)
        return generator ? set_in_toolkit(runtime, call, generator, arguments[1]) : RAND_NOT_INITIALIZED;
    generator->position = generator->offset = arguments[1];
    g_clear_pointer(&generator->sequence, sequence_free);
    return RAND_SUCCESS;
}

LIBRARY_HANDLER(set_ordering) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    const uint32_t ordering = (uint32_t)arguments[1];
    if (!generator)
        return RAND_NOT_INITIALIZED;
    return !generator->toolkits && (ordering == ORDERING_BEST || ordering == ORDERING_DEFAULT)
               ? RAND_SUCCESS
               : set_in_toolkit(runtime, call, generator, ordering);
}

LIBRARY_HANDLER(set_dimensions) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    if (!generator)
        return RAND_NOT_INITIALIZED;
    return generator->type < FIRST_QUASI_TYPE
               ? explain(runtime, RAND_TYPE_ERROR)
               : set_in_toolkit(runtime, call, generator, (uint32_t)arguments[1]);
}

/* It only does sooner what the first draw would. */
LIBRARY_HANDLER(generate_seeds) {
    return handles_find(runtime, &kind, arguments[0]) ? RAND_SUCCESS : RAND_NOT_INITIALIZED;
}

static double floating_argument(uint64_t bits, bool is_double) {
    union {
        uint64_t bits;
        float as_float;
        double as_double;
    } value = {bits};
    return is_double ? value.as_double : value.as_float;
}

static int prepare_draw(Runtime *runtime, Generator *generator, Draw draw, uint64_t count) {
    if (generator->toolkits || draw.distribution == DRAW_POISSON)
        return hand_to_toolkit(runtime, generator);
    if (draw.distribution == DRAW_LONG_BITS)
        return explain(runtime, RAND_TYPE_ERROR);
    if (draw_is_paired(draw) && count % 2 && generator->type != RNG_PHILOX)
        return explain(runtime, RAND_LENGTH_NOT_MULTIPLE);
    if (!generator->sequence && !library_work_afford(runtime, STEPS_TO_SEED))
        return RAND_INTERNAL_ERROR;
    if (!generator->sequence)
        generator->sequence = sequence_new(generator->type, generator->seed, generator->position);
    generator->has_drawn_its_own = true;
    return RAND_SUCCESS;
}

static char *describe_output(const void *count) {
    return g_strdup_printf("to be given " U64 " values", *(const uint64_t *)count);
}

static int fill(Runtime *runtime, const LibraryCall *call, Generator *generator, const uint64_t *arguments,
                Draw draw, LibraryWork *work) {
    const uint64_t count = arguments[2];
    Operand output = {
        .name = "outputPtr",
        .address = arguments[1],
        .element_bytes = draw.is_double ? sizeof(double) : sizeof(float),
        .is_on_host = generator->is_on_host,
        .is_written = true,
        .wrong_side_hint =
            generator->is_on_host
                ? "a generator from curandCreateGeneratorHost fills host memory; for GPU memory, use "
                  "curandCreateGenerator"
                : "a generator from curandCreateGenerator fills GPU memory: pass a pointer from "
                  "cudaMalloc, and copy the values back",
        .too_short_hint =
            "the count is of values, not of bytes; cudaMalloc needs the count times sizeof one value"};
    if (!g_uint64_checked_mul(&output.extent_bytes, count, output.element_bytes))
        output.extent_bytes = UINT64_MAX;
    if (count == 0 || !operand_locate(runtime, &output, describe_output, &count) ||
        !library_work_afford(runtime, (double)count / VALUES_PER_STEP))
        return RAND_SUCCESS;
    g_autofree void *values = g_malloc(output.extent_bytes);
    int status = RAND_SUCCESS;
    if (generator->toolkits)
        status = explain(runtime, toolkit_draw(call->symbol, generator->toolkits, draw, count, values));
    else
        sequence_draw(generator->sequence, draw, count, values);
    if (status == RAND_SUCCESS)
        operand_write(runtime, work, &output, span_at(output.address, output.extent_bytes), values);
    return status;
}

/* (generator, output, count), and up to two floating numbers */
LIBRARY_HANDLER(generate) {
    Generator *generator = handles_find(runtime, &kind, arguments[0]);
    Draw draw = *(const Draw *)call->detail;
    draw.mean =
        floating_argument(arguments[LIBRARY_FLOATING], draw.is_double || draw.distribution == DRAW_POISSON);
    draw.deviation = floating_argument(arguments[LIBRARY_FLOATING + 1], draw.is_double);
    int status = generator ? prepare_draw(runtime, generator, draw, arguments[2]) : RAND_NOT_INITIALIZED;
    if (status != RAND_SUCCESS)
        return status;
    if (generator->is_on_host)
        return fill(runtime, call, generator, arguments, draw, NULL);
    LibraryWork work;
    if (!library_work_begin(runtime, LIBRARY_CURAND, generator->stream, &work))
        return runtime->sticky_error ? RAND_PREEXISTING_FAILURE
               : work.ticket.number  ? RAND_SUCCESS
                                     : RAND_LAUNCH_FAILURE;
    status = fill(runtime, call, generator, arguments, draw, &work);
    library_work_end(runtime, &work);
    return status;
}

/* (where the table's address goes, set). The shim has made room for the table, and passes that too. */
LIBRARY_HANDLER(get_table) {
    const void *table = NULL;
    int status = has_toolkit(runtime)
                     ? explain(runtime, toolkit_call(call->symbol, (uintptr_t)&table, (uint32_t)arguments[1]))
                     : RAND_INTERNAL_ERROR;
    const uint64_t size_bytes = SHIM_SOBOL_DIMENSIONS * GPOINTER_TO_SIZE(call->detail);
    return status ? status
           : runtime_afford(runtime, size_bytes) &&
                   host_write(&runtime->host, arguments[2], table, size_bytes) &&
                   RUNTIME_PUT(runtime, arguments[0], uint64_t, arguments[2]) == STATUS_SUCCESS
               ? RAND_SUCCESS
               : RAND_INTERNAL_ERROR;
}

const LibraryCall *curand_call_find(const char *symbol) {
#define DRAW_OF(name, kind, is_wide) \
    static const Draw draw_of_##name = {.distribution = DRAW_##kind, .is_double = is_wide};
    CURAND_DRAWS(DRAW_OF)
#define HELPER(name, handler) {"curand" #name, "curand" #name, handler, NULL},
#define DRAW(name, kind, is_wide) {"curand" #name, "curand" #name, generate, &draw_of_##name},
#define TABLE(name, bytes) {"curand" #name, "curand" #name, get_table, GSIZE_TO_POINTER(bytes)},
    static const LibraryCall calls[] = {CURAND_HELPERS(HELPER) CURAND_DRAWS(DRAW) CURAND_TABLES(TABLE)};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (strcmp(calls[i].symbol, symbol) == 0)
            return &calls[i];
    return NULL;
}

#include "grader/judge/declared/function_data.h"

#include <string.h>

#include "grader/course/oracle_guard.h"
#include "harness/findings/error.h"
#include "harness/memory/cells.h"

struct FunctionData {
    const Exercise *exercise;
    Case sized; /* a copy, since oracle_generate() may lower its dimensions; it owns nothing */
    void *inputs[FUNCTION_MAX_ARRAYS], *outputs[FUNCTION_MAX_ARRAYS];
    double *tolerances[FUNCTION_MAX_ARRAYS];
    size_t lengths[FUNCTION_MAX_ARRAYS];
};

static size_t bytes_of(const FunctionData *data, const FunctionArray *array) {
    return function_extent(array, &data->sized).count * array->type->size_bytes;
}

static void *guarded_zeros(size_t size_bytes) {
    return oracle_guard_lay(g_malloc0(size_bytes + ORACLE_GUARD_BYTES), size_bytes);
}

static void draw_values(const FunctionArray *input, uint8_t *bytes, size_t size_bytes,
                        const OracleInputs *call) {
    for (size_t at = 0; at < size_bytes; at += input->type->size_bytes) {
        uint64_t random = oracle_random(call), least = (uint64_t)(int64_t)input->min;
        if (input->type->is_floating) {
            element_store(input->type, bytes + at,
                          input->min + (input->max - input->min) * 0x1p-53 * (double)(random >> 11));
            continue;
        }
        uint64_t value = least + random % ((uint64_t)(int64_t)input->max - least + 1);
        memcpy(bytes + at, &value, input->type->size_bytes);
    }
}

/* Each of these two returns what is wrong with the oracle, or NULL. */
static char *make_inputs(FunctionData *data, const Case *c, uint64_t seed) {
    const Function *function = data->exercise->function;
    const Oracle *oracle = &data->exercise->oracle;
    uint64_t random = seed << 32 ^ seed >> 32 ^ g_str_hash(c->id);
    OracleInputs call = {data->inputs, data->sized.dimensions, &random};
    size_t sizes[FUNCTION_MAX_ARRAYS] = {0};
    for (unsigned i = 0; i < function->input_count; i++) {
        const FunctionArray *input = &function->inputs[i];
        data->inputs[i] = guarded_zeros(sizes[i] = bytes_of(data, input));
        if (!input->is_generated)
            draw_values(input, data->inputs[i], sizes[i], &call);
        else if (!oracle->generate)
            return g_strdup_printf("has no oracle_generate(), so the input `%s` needs a `min` and a `max`",
                                   input->name);
    }
    if (oracle->generate)
        oracle->generate(&call);
    for (unsigned i = 0; i < c->dimension_count; i++)
        if (data->sized.dimensions[i] > c->dimensions[i])
            return g_strdup_printf("raises the dimension `%s`, which it may only lower",
                                   c->dimension_names[i]);
    for (unsigned i = 0; i < function->input_count; i++)
        if (!oracle_guard_holds(data->inputs[i], sizes[i]) || bytes_of(data, &function->inputs[i]) > sizes[i])
            return g_strdup_printf("writes past the end of the input `%s`", function->inputs[i].name);
    return NULL;
}

static OracleCall call_of(const FunctionData *data) {
    const Case *c = &data->sized;
    return (OracleCall){.size = c->dimension_count == 1
                                    ? c->dimensions[0]
                                    : function_extent(&data->exercise->function->outputs[0], c).count,
                        .inputs = (const void *const *)data->inputs,
                        .outputs = data->outputs,
                        .dimensions = c->dimensions,
                        .tolerances = data->tolerances[0],
                        .output_tolerances = data->tolerances,
                        .lengths = (size_t *)data->lengths};
}

static char *solve(FunctionData *data) {
    const Function *function = data->exercise->function;
    for (unsigned i = 0; i < function->output_count; i++) {
        data->lengths[i] = function_extent(&function->outputs[i], &data->sized).count;
        data->outputs[i] = guarded_zeros(bytes_of(data, &function->outputs[i]));
        data->tolerances[i] = guarded_zeros(data->lengths[i] * sizeof(double));
    }
    OracleCall call = call_of(data);
    data->exercise->oracle.answer(&call);
    for (unsigned i = 0; i < function->output_count; i++) {
        const FunctionArray *output = &function->outputs[i];
        size_t count = function_extent(output, &data->sized).count;
        if (data->lengths[i] > count || !oracle_guard_holds(data->outputs[i], bytes_of(data, output)) ||
            !oracle_guard_holds(data->tolerances[i], count * sizeof(double)))
            return g_strdup_printf("goes past the %zu value%s of the output `%s`", count, plural(count),
                                   output->name);
        for (size_t k = 0; k < count; k++)
            if (!(data->tolerances[i][k] >= 0))
                return g_strdup_printf("gives the output `%s` the tolerance %g", output->name,
                                       data->tolerances[i][k]);
    }
    return NULL;
}

FunctionData *function_data_new(const Exercise *exercise, const Case *c, uint64_t seed, GError **error) {
    FunctionData *data = g_new0(FunctionData, 1);
    data->exercise = exercise;
    data->sized = *c;
    g_autofree char *fault = make_inputs(data, c, seed);
    if (!fault)
        fault = solve(data);
    if (!fault)
        return data;
    error_machine(error, "the oracle %s/oracle.c %s, in the case \"%s\"", exercise->folder, fault, c->id);
    function_data_free(data);
    return NULL;
}

void function_data_free(FunctionData *data) {
    for (size_t i = 0; data && i < FUNCTION_MAX_ARRAYS; i++) {
        g_free(data->inputs[i]);
        g_free(data->outputs[i]);
        g_free(data->tolerances[i]);
    }
    g_free(data);
}

GBytes *function_data_input_file(const FunctionData *data) {
    const Function *function = data->exercise->function;
    GString *file = g_string_new(NULL);
    for (guint i = 0; i < function->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(function->parameters, Parameter, i);
        uint64_t size = parameter->dimension >= 0 ? parameter->type->size_bytes
                        : parameter->input >= 0   ? bytes_of(data, &function->inputs[parameter->input])
                                                  : bytes_of(data, &function->outputs[parameter->output]);
        g_string_append_len(file, (const char *)&size, sizeof size);
        if (parameter->input >= 0)
            g_string_append_len(file, data->inputs[parameter->input], (gssize)size);
        if (parameter->dimension < 0)
            continue;
        uint8_t value[sizeof(uint64_t)];
        element_store(parameter->type, value, (double)data->sized.dimensions[parameter->dimension]);
        g_string_append_len(file, (const char *)value, (gssize)size);
    }
    return g_string_free_to_bytes(file);
}

InputSize function_data_input_size(const FunctionData *data) {
    return function_input_size(data->exercise->function, &data->sized);
}

size_t function_data_output_bytes(const FunctionData *data) {
    size_t total = 0;
    for (unsigned i = 0; i < data->exercise->function->output_count; i++)
        total += bytes_of(data, &data->exercise->function->outputs[i]);
    return total;
}

GBytes *function_data_answer(const FunctionData *data) {
    GString *file = g_string_new(NULL);
    for (unsigned i = 0; i < data->exercise->function->output_count; i++)
        g_string_append_len(file, data->outputs[i],
                            (gssize)bytes_of(data, &data->exercise->function->outputs[i]));
    return g_string_free_to_bytes(file);
}

GBytes *function_data_device_input(const FunctionData *data, unsigned input) {
    const FunctionArray *array = &data->exercise->function->inputs[input];
    return array->is_by_value ? NULL : g_bytes_new(data->inputs[input], bytes_of(data, array));
}

static char *name_element(const FunctionData *data, const FunctionArray *array, size_t index) {
    ArraySize extent = function_extent(array, &data->sized);
    return element_name(array->is_by_value ? "the returned value" : array->name, extent.sides, extent.rank,
                        index);
}

/* As a float, fresh memory is near enough to 0 to pass some tolerances. */
static bool is_unwritten(const ElementType *type, const uint8_t *bytes) {
    const uint64_t poison = MEMORY_POISON_PAIR;
    return type->size_bytes >= sizeof(uint32_t) && memcmp(bytes, &poison, type->size_bytes) == 0;
}

static bool is_right(const FunctionData *data, unsigned output, size_t index, const uint8_t *answer) {
    const ElementType *type = data->exercise->function->outputs[output].type;
    const uint8_t *expected = (const uint8_t *)data->outputs[output] + index * type->size_bytes,
                  *actual = answer + index * type->size_bytes;
    return memcmp(expected, actual, type->size_bytes) == 0 ||
           (!is_unwritten(type, actual) &&
            comparison_is_close(&data->sized.expect, element_load_exactly(type, expected),
                                element_load_exactly(type, actual), data->tolerances[output][index]));
}

static Comparison describe(const FunctionData *data, unsigned output, size_t index, const uint8_t *answer,
                           size_t right, size_t count) {
    const FunctionArray *array = &data->exercise->function->outputs[output];
    size_t at = index * array->type->size_bytes;
    return comparison_differs(
        name_element(data, array, index),
        element_format(array->type,
                       element_load_exactly(array->type, (const uint8_t *)data->outputs[output] + at)),
        is_unwritten(array->type, answer + at)
            ? g_strdup("a value that was never set")
            : element_format(array->type, element_load_exactly(array->type, answer + at)),
        right, count);
}

static Comparison compare_elements(const FunctionData *data, void *const *answers) {
    size_t count = 0, right = 0, first_index = 0;
    unsigned first_output = 0;
    for (unsigned i = data->exercise->function->output_count; i-- > 0;)
        for (size_t k = data->lengths[i]; k-- > 0; count++) {
            if (is_right(data, i, k, answers[i]))
                right++;
            else
                first_output = i, first_index = k;
        }
    return right == count ? comparison_right()
                          : describe(data, first_output, first_index, answers[first_output], right, count);
}

Comparison function_data_compare(const FunctionData *data, GBytes *outputs) {
    const Function *function = data->exercise->function;
    if (!outputs)
        return comparison_wrong("the program ends inside %s, which must return", function->name);
    if (g_bytes_get_size(outputs) != function_data_output_bytes(data))
        return comparison_wrong(
            "the outputs of %s cannot be copied back, because a kernel failed or they were freed",
            function->name);
    /* Copies, so that each is aligned for the oracle. */
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func(g_free);
    const uint8_t *next = g_bytes_get_data(outputs, NULL);
    for (unsigned i = 0; i < function->output_count; i++) {
        size_t size = bytes_of(data, &function->outputs[i]);
        g_ptr_array_add(answers, g_memdup2(next, size));
        next += size;
    }
    if (!data->exercise->oracle.accept)
        return compare_elements(data, answers->pdata);
    OracleCall call = call_of(data);
    const char *complaint = data->exercise->oracle.accept(&call, (const void *const *)answers->pdata);
    return complaint ? comparison_wrong("%s", complaint) : comparison_right();
}

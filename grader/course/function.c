#include "grader/course/function.h"

#include <string.h>

#include "grader/course/fields.h"
#include "grader/course/side.h"

#define MAX_BYTES ((size_t)FUNCTION_MAX_MB << 20)

static void parameter_clear(void *parameter) {
    g_free(((Parameter *)parameter)->name);
}

static Parameter *find_parameter(const Function *function, const char *name) {
    for (guint i = 0; i < function->parameters->len; i++)
        if (strcmp(g_array_index(function->parameters, Parameter, i).name, name) == 0)
            return &g_array_index(function->parameters, Parameter, i);
    return NULL;
}

/* The count stops just past the limit. */
static ArraySize measure(const FunctionArray *array, JsonField shape, const Case *c) {
    ArraySize extent = {.count = 1};
    if (shape.value)
        extent.rank = (unsigned)json_length(shape, 0, FUNCTION_MAX_RANK);
    else if (!array->is_by_value && (c->dimension_count == 0 || c->dimension_count > FUNCTION_MAX_RANK))
        json_complain(shape, "is missing; it is needed unless the cases have 1 to %d dimensions",
                      FUNCTION_MAX_RANK);
    else if (!array->is_by_value)
        extent.rank = c->dimension_count;
    for (unsigned axis = 0; axis < extent.rank; axis++) {
        extent.sides[axis] =
            shape.value ? side_evaluate(json_item(shape, (int)axis), c) : c->dimensions[axis];
        extent.count = g_size_checked_mul(&extent.count, extent.count, extent.sides[axis])
                           ? MIN(extent.count, MAX_BYTES + 1)
                           : MAX_BYTES + 1;
    }
    return extent;
}

ArraySize function_extent(const FunctionArray *array, const Case *c) {
    g_autofree char *problem = NULL;
    return measure(array, (JsonField){array->sides, "", &problem}, c);
}

InputSize function_input_size(const Function *function, const Case *c) {
    InputSize size = {0};
    for (const FunctionArray *input = function->inputs; input < function->inputs + function->input_count;
         input++) {
        size_t count = input->is_by_value ? 0 : function_extent(input, c).count;
        size.total_bytes += count * input->type->size_bytes;
        size.most_elements = MAX(size.most_elements, count);
    }
    return size;
}

/* `field` may be a name alone. Returns the array's parameter, or NULL. */
static Parameter *read_array(FunctionArray *array, const Function *function, JsonField field,
                             bool is_output) {
    JsonField name = cJSON_IsObject(field.value) ? json_member(field, "name") : field,
              type = json_member(field, "type");
    array->name = json_text(name, "^[A-Za-z_]\\w*$", "the name of one of the function's parameters");
    array->sides = json_member(field, "shape").value;
    array->replaces = -1;
    Parameter *parameter = find_parameter(function, array->name);
    bool is_returned = is_output && function->returns && strcmp(array->name, RETURNED_NAME) == 0;
    array->type = parameter ? parameter->type : is_returned ? function->returns : &element_types[TYPE_INT];
    g_assert(array->type);
    array->is_by_value = !parameter || !parameter->is_pointer;
    if (!parameter && !is_returned)
        json_complain(name, "is \"%s\", but `function` has no such %s: %s", array->name,
                      strcmp(array->name, RETURNED_NAME) == 0 ? "value" : "parameter", function->declaration);
    const ElementType *named =
        type.value ? element_type_named(json_text(type, ".", "a type, such as \"float\"")) : NULL;
    if (type.value && (!named || !element_types_agree(named, array->type)))
        json_complain(type, "does not match `function`, where %s is of the type %s", array->name,
                      array->type->name);
    JsonField memory = json_member(field, "memory");
    array->is_pinned = memory.value && json_choice(memory, JSON_KEYS("device", "pinned"));
    if (memory.value && array->is_by_value)
        json_complain(memory, "is for a pointer, but `function` has %s as a single value", array->name);
    return parameter;
}

static void read_range(FunctionArray *input, JsonField field) {
    JsonField min = json_member(field, "min"), max = json_member(field, "max");
    const ElementType *type = input->type;
    input->min = type->is_floating ? json_number(min, type->least / 2, type->most / 2)
                                   : (double)json_integer(min, (int64_t)type->least, (int64_t)type->most);
    input->max = type->is_floating ? json_number(max, input->min, type->most / 2)
                                   : (double)json_integer(max, (int64_t)input->min, (int64_t)type->most);
}

static void read_inputs(Function *function, JsonField list) {
    function->input_count = list.value ? (unsigned)json_length(list, 0, FUNCTION_MAX_ARRAYS) : 0;
    for (unsigned i = 0; i < function->input_count; i++) {
        JsonField field = json_item(list, (int)i);
        json_object_of(field, JSON_KEYS("name", "type", "shape", "min", "max", "by_value", "memory"));
        Parameter *parameter = read_array(&function->inputs[i], function, field, false);
        if (json_member(field, "min").value || json_member(field, "max").value)
            read_range(&function->inputs[i], field);
        else
            function->inputs[i].is_generated = true;
        if (parameter && parameter->input >= 0)
            json_complain(json_member(field, "name"), "repeats \"%s\"", parameter->name);
        if (parameter)
            parameter->input = (int)i;
    }
}

static void read_output(Function *function, unsigned index, JsonField field) {
    FunctionArray *output = &function->outputs[index];
    if (cJSON_IsObject(field.value))
        json_object_of(field, JSON_KEYS("name", "type", "shape", "zeroed", "accumulated", "memory"));
    Parameter *parameter = read_array(output, function, field, true);
    output->is_zeroed = field_flag(field, "zeroed");
    for (unsigned earlier = 0; earlier < index; earlier++)
        if (strcmp(function->outputs[earlier].name, output->name) == 0)
            json_complain(field, "repeats \"%s\"", output->name);
    if (!parameter)
        return;
    if (!parameter->is_pointer || parameter->is_const)
        json_complain(field, "is an output, but `function` cannot write through %s: %s", parameter->name,
                      function->declaration);
    parameter->output = (int)index;
    output->replaces = parameter->input;
    if (output->replaces < 0)
        return;
    const cJSON *sides = function->inputs[output->replaces].sides;
    if (output->is_zeroed || json_member(field, "memory").value ||
        (output->sides && !cJSON_Compare(output->sides, sides, true)))
        json_complain(field, "replaces the input \"%s\", so it must be that name alone", output->name);
    output->sides = sides;
}

static void match_other_parameters(Function *function, JsonField declaration, const Case *cases,
                                   unsigned count) {
    for (guint i = 0; i < function->parameters->len; i++) {
        Parameter *parameter = &g_array_index(function->parameters, Parameter, i);
        if (parameter->input >= 0 || parameter->output >= 0)
            continue;
        parameter->dimension = parameter->is_pointer ? -1 : case_find_dimension(cases, parameter->name);
        if (parameter->dimension < 0)
            json_complain(declaration, "has the parameter %s, which is not among the %s", parameter->name,
                          parameter->is_pointer ? "`inputs` or `outputs`"
                                                : "`inputs` or the cases' `dimensions`");
        for (unsigned k = 0; k < count && parameter->dimension >= 0; k++)
            if ((double)cases[k].dimensions[parameter->dimension] > parameter->type->most)
                json_complain(declaration,
                              "has the parameter %s, which cannot hold its value in the case \"%s\"",
                              parameter->name, cases[k].id);
    }
}

static size_t check_extents(const FunctionArray *arrays, unsigned count, JsonField list, const Case *c) {
    size_t total_bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        if (arrays[i].replaces >= 0)
            continue;
        JsonField shape = json_member(json_item(list, (int)i), "shape");
        ArraySize extent = measure(&arrays[i], shape, c);
        if (arrays[i].is_by_value && extent.count != 1)
            json_complain(shape, "must be [], because `function` has %s as a single value", arrays[i].name);
        total_bytes += extent.count * arrays[i].type->size_bytes;
    }
    return total_bytes;
}

Function *function_read(JsonField exercise, const Case *cases, unsigned case_count) {
    JsonField declaration = json_member(exercise, "function"), inputs = json_member(exercise, "inputs"),
              outputs = json_member(exercise, "outputs");
    Function *function = g_new0(Function, 1);
    function->parameters = g_array_new(FALSE, FALSE, sizeof(Parameter));
    g_array_set_clear_func(function->parameters, parameter_clear);
    function_read_signature(function, declaration);
    read_inputs(function, inputs);
    function->output_count = (unsigned)json_length(outputs, 1, FUNCTION_MAX_ARRAYS);
    for (unsigned i = 0; i < function->output_count; i++)
        read_output(function, i, json_item(outputs, (int)i));
    match_other_parameters(function, declaration, cases, case_count);
    for (unsigned i = 0; i < case_count && !*exercise.problem; i++)
        if (check_extents(function->inputs, function->input_count, inputs, &cases[i]) +
                check_extents(function->outputs, function->output_count, outputs, &cases[i]) >
            MAX_BYTES)
            json_complain(json_item(json_member(exercise, "cases"), (int)i),
                          "has arrays that together pass the limit of %d MiB", FUNCTION_MAX_MB);
    return function;
}

void function_free(Function *function) {
    if (!function)
        return;
    g_free(function->name);
    g_array_unref(function->parameters);
    g_free(function);
}

#include "grader/course/arrays.h"

#include <string.h>

#include "grader/course/fields.h"

#define NAME_PATTERN "^[A-Za-z_]\\w*$"

static const char *read_name(JsonField field) {
    return json_text(field, NAME_PATTERN, "a name as in C, such as \"a\"");
}

static void add_dimension(Arrays *arrays, const char *name, JsonField field) {
    arrays->dimension_names[arrays->dimension_count] = name;
    arrays->dimensions[arrays->dimension_count++] = (size_t)json_integer(field, 1, MAX_ELEMENTS);
}

static void read_dimensions(Arrays *arrays, JsonField exercise) {
    JsonField size = json_member(exercise, "size"), dimensions = json_member(exercise, "dimensions");
    int count = cJSON_IsObject(dimensions.value) ? cJSON_GetArraySize(dimensions.value) : 0;
    if (dimensions.value && size.value)
        json_complain(dimensions, "cannot stand beside \"size\"");
    if (dimensions.value && (count < 1 || count > MAX_DIMENSIONS))
        json_complain(dimensions,
                      "must be an object of 1 to %d sizes, such as {\"rows\": 40, \"columns\": 72}",
                      MAX_DIMENSIONS);
    if (!dimensions.value || *exercise.problem) {
        add_dimension(arrays, "size", size);
        return;
    }
    for (const cJSON *member = dimensions.value->child; member; member = member->next)
        add_dimension(arrays, member->string, json_member(dimensions, member->string));
    json_object_of(dimensions, arrays->dimension_names);
}

static void read_shape(Array *array, const Arrays *arrays, JsonField shape) {
    if (!shape.value && arrays->dimension_count > MAX_RANK)
        json_complain(shape, "is missing; it is needed with more than %d dimensions", MAX_RANK);
    array->rank =
        shape.value ? (unsigned)json_length(shape, 0, MAX_RANK) : MIN(arrays->dimension_count, MAX_RANK);
    for (int axis = 0; axis < (int)array->rank; axis++) {
        JsonField side = json_item(shape, axis);
        bool is_number = cJSON_IsNumber(side.value);
        array->dimension_of_axis[axis] = !shape.value ? axis
                                         : is_number  ? -1
                                                      : json_choice(side, arrays->dimension_names);
        if (is_number)
            array->shape[axis] = (size_t)json_integer(side, 1, MAX_ELEMENTS);
    }
}

/* `field` may be a name alone. */
static void read_array(Array *array, const Arrays *arrays, JsonField field) {
    const char *type_names[TYPES_OF_COURSES + 1] = {NULL};
    for (int i = 0; i < TYPES_OF_COURSES; i++)
        type_names[i] = element_types[i].name;
    JsonField type = json_member(field, "type");
    array->name = read_name(cJSON_IsObject(field.value) ? json_member(field, "name") : field);
    array->type = &element_types[type.value ? json_choice(type, type_names) : TYPE_INT];
    read_shape(array, arrays, json_member(field, "shape"));
}

static void read_range(Array *input, JsonField field) {
    JsonField min = json_member(field, "min"), max = json_member(field, "max");
    const ElementType *type = input->type;
    if (!type->is_floating) {
        input->min = (double)json_integer(min, (int64_t)type->least, (int64_t)type->most - 1);
        input->max = (double)json_integer(max, (int64_t)input->min + 1, (int64_t)type->most);
        return;
    }
    input->min = json_number(min, type->least / 2, type->most / 2);
    input->max = json_number(max, type->least / 2, type->most / 2);
    if (input->max <= input->min)
        json_complain(max, "must be greater than min");
}

static void read_inputs(Arrays *arrays, JsonField inputs) {
    arrays->input_count = (unsigned)json_length(inputs, 1, MAX_INPUTS);
    for (unsigned i = 0; i < arrays->input_count; i++) {
        JsonField field = json_item(inputs, (int)i);
        json_object_of(field, JSON_KEYS("name", "type", "shape", "min", "max", "by_value"));
        Array *input = &arrays->inputs[i];
        read_array(input, arrays, field);
        read_range(input, field);
        input->by_value = field_flag(field, "by_value");
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (strcmp(arrays->inputs[earlier].name, input->name) == 0)
                json_complain(json_member(field, "name"), "repeats \"%s\"", input->name);
    }
}

static bool have_same_form(const Array *a, const Array *b) {
    return a->type == b->type && a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0 &&
           memcmp(a->dimension_of_axis, b->dimension_of_axis, sizeof a->dimension_of_axis) == 0;
}

static void read_output(Arrays *arrays, JsonField field) {
    if (cJSON_IsObject(field.value))
        json_object_of(field, JSON_KEYS("name", "type", "shape", "accumulated"));
    read_array(&arrays->output, arrays, field);
    arrays->accumulated = field_flag(field, "accumulated");
    arrays->in_place_input = -1;
    for (unsigned i = 0; i < arrays->input_count; i++) {
        const Array *input = &arrays->inputs[i];
        if (strcmp(input->name, arrays->output.name) != 0)
            continue;
        arrays->in_place_input = (int)i;
        if (!cJSON_IsObject(field.value))
            arrays->output = *input;
        else if (!have_same_form(input, &arrays->output) || arrays->accumulated)
            json_complain(field, "replaces the input \"%s\", so it must be that name alone", input->name);
    }
}

static bool is_plain_row(const Array *array) {
    return array->rank == 1 && array->dimension_of_axis[0] == 0;
}

static void decide_resizable(Arrays *arrays) {
    arrays->resizable = arrays->dimension_count == 1 && is_plain_row(&arrays->output) && !arrays->accumulated;
    for (unsigned i = 0; i < arrays->input_count; i++)
        arrays->resizable &= arrays->inputs[i].rank == 0 || is_plain_row(&arrays->inputs[i]);
    arrays->output.follows_size = arrays->resizable;
    for (unsigned i = 0; i < arrays->input_count; i++)
        arrays->inputs[i].follows_size = arrays->resizable && arrays->inputs[i].rank > 0;
}

void arrays_read(Arrays *arrays, JsonField exercise) {
    JsonField inputs = json_member(exercise, "inputs");
    read_dimensions(arrays, exercise);
    read_inputs(arrays, inputs);
    read_output(arrays, json_member(exercise, "output"));
    decide_resizable(arrays);
    if (!arrays_set_dimensions(arrays, arrays->dimensions))
        json_complain(exercise, "has an array of more than %d elements", MAX_ELEMENTS);
    for (unsigned i = 0; i < arrays->input_count; i++)
        if (arrays->inputs[i].by_value && arrays->inputs[i].count != 1)
            json_complain(json_member(json_item(inputs, (int)i), "by_value"),
                          "needs a size of 1, or the shape []");
}

static bool set_shape(Array *array, const size_t *dimensions) {
    array->count = 1;
    for (unsigned axis = 0; axis < array->rank; axis++) {
        if (array->dimension_of_axis[axis] >= 0)
            array->shape[axis] = dimensions[array->dimension_of_axis[axis]];
        array->count = MIN(array->count * array->shape[axis], (size_t)MAX_ELEMENTS + 1);
    }
    return array->count >= 1 && array->count <= MAX_ELEMENTS;
}

bool arrays_set_dimensions(Arrays *arrays, const size_t *dimensions) {
    memmove(arrays->dimensions, dimensions, arrays->dimension_count * sizeof *dimensions);
    bool fits = set_shape(&arrays->output, dimensions);
    for (unsigned i = 0; i < arrays->input_count; i++)
        fits &= set_shape(&arrays->inputs[i], dimensions);
    return fits;
}

uint64_t arrays_input_bytes(const Arrays *arrays) {
    uint64_t total = 0;
    for (unsigned i = 0; i < arrays->input_count; i++)
        total += array_bytes(&arrays->inputs[i]);
    return total;
}

uint64_t arrays_input_bytes_in_memory(const Arrays *arrays) {
    uint64_t total = 0;
    for (unsigned i = 0; i < arrays->input_count; i++)
        total += arrays->inputs[i].by_value ? 0 : array_bytes(&arrays->inputs[i]);
    return total;
}

size_t arrays_largest_input(const Arrays *arrays) {
    size_t largest = 0;
    for (unsigned i = 0; i < arrays->input_count; i++)
        largest = MAX(largest, arrays->inputs[i].count);
    return largest;
}

char *arrays_describe_dimensions(const Arrays *arrays) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < arrays->dimension_count; i++)
        g_string_append_printf(text, "%s%s = %zu",
                               i == 0                            ? ""
                               : i + 1 < arrays->dimension_count ? ", "
                                                                 : " and ",
                               arrays->dimension_names[i], arrays->dimensions[i]);
    return g_string_free(text, FALSE);
}

char *array_name_element(const Array *array, size_t index) {
    return element_name(array->name, array->shape, array->count > 1 || index > 0 ? array->rank : 0, index);
}
